"""OSPF with weights tuned beforehand to the traffic matrix."""

from dataclasses import dataclass, field, replace
from functools import lru_cache
from hashlib import sha256
from typing import Annotated, Any, Literal

import numpy as np

from antroute.engine.plan import Plan
from antroute.network.model import Network
from antroute.network.weights import tuned_weights
from antroute.protocols.link_state import LinkState
from antroute.settings import Word

_BY_ARC = "capacity", "delay", "weight"


class OspfTuned(LinkState):
    class Options(LinkState.Options):
        objective: Annotated[Literal["load", "delay", "failure"], Word] = "load"
        matrix: Annotated[Literal["mean", "opening"], Word] = "mean"

    @classmethod
    def planned_costs(cls, plan: Plan, options: Any) -> np.ndarray:
        return np.where(plan.links["up"], _weights(plan, options), np.inf)

    def own_costs(self) -> np.ndarray:
        return _weights(self.router.plan, self.options)[self.router.arcs]


def _weights(plan: Plan, options: Any) -> np.ndarray:
    """A link that starts down takes no part, and is given the median weight."""

    def look_up() -> np.ndarray:
        network, routers, arcs = _in_order_of_name(plan.network, plan.links["up"])
        known = plan.demand() if options.matrix == "mean" else plan.opening_demand()
        fraction, exponent = np.frexp(known[np.ix_(routers, routers)])
        demand = np.ldexp(fraction.round(4), exponent)  # its last digits depend on the order too
        inputs = [demand, *(getattr(network, name) for name in ("source", "target", *_BY_ARC))]
        digest = sha256(b"".join(array.tobytes() for array in inputs)).digest()
        tuned = _tune(_Task(digest, options.objective, plan.packet_bits, network, demand))
        weights = np.full(plan.network.arcs, np.median(tuned).round() if len(tuned) else 1.0)
        weights[arcs] = tuned
        return weights

    return plan.once(("tuned weights", options.objective, options.matrix), look_up)


def _in_order_of_name(network: Network, up: np.ndarray) -> tuple[Network, np.ndarray, np.ndarray]:
    """The working network in an order that no file has set, and its routers' and arcs' numbers."""
    routers = np.argsort(network.names)
    source, target = (np.argsort(routers)[ends] for ends in (network.source, network.target))
    link = np.minimum(np.arange(network.arcs), network.reverse)
    arcs = np.lexsort([link, *(getattr(network, name) for name in _BY_ARC), target, source])
    arcs = arcs[up[arcs]]
    place = np.zeros(network.arcs, np.int64)
    place[arcs] = np.arange(len(arcs))
    by_arc: dict[str, Any] = {name: getattr(network, name)[arcs] for name in _BY_ARC}
    by_arc |= {
        "source": source[arcs],
        "target": target[arcs],
        "reverse": place[network.reverse[arcs]],
    }
    return replace(network, **by_arc), routers, arcs


@dataclass(frozen=True)
class _Task:
    """Runs with the same digest and aim share one tuning."""

    digest: bytes
    objective: str
    packet_bits: float
    network: Network = field(compare=False)
    demand: np.ndarray = field(compare=False)


@lru_cache(maxsize=32)
def _tune(task: _Task) -> np.ndarray:
    return tuned_weights(task.network, task.demand, task.objective, task.packet_bits)
