"""OSPF with weights tuned beforehand to the traffic matrix."""

from dataclasses import dataclass, field, replace
from functools import lru_cache
from hashlib import sha256
from typing import Any

import numpy as np

from antroute.engine.plan import Plan
from antroute.network.model import Network
from antroute.network.weights import tuned_weights
from antroute.protocols.link_state import LinkState


class OspfTuned(LinkState):
    @classmethod
    def planned_costs(cls, plan: Plan, options: Any) -> np.ndarray:
        return np.where(plan.links["up"], _weights(plan), np.inf)

    def own_costs(self) -> np.ndarray:
        return _weights(self.router.plan)[self.router.arcs]


def _weights(plan: Plan) -> np.ndarray:
    def look_up() -> np.ndarray:
        network, up, demand = plan.network, plan.links["up"], plan.demand()
        inputs = network.source, network.target, network.capacity, up, demand
        digest = sha256(b"".join(array.tobytes() for array in inputs)).digest()
        return _tune(_Task(digest, network, up, demand))

    return plan.once("tuned weights", look_up)


@dataclass(frozen=True)
class _Task:
    """Runs with the same digest share one tuning."""

    digest: bytes
    network: Network = field(compare=False)
    up: np.ndarray = field(compare=False)
    demand: np.ndarray = field(compare=False)


@lru_cache(maxsize=32)
def _tune(task: _Task) -> np.ndarray:
    """A link that starts down takes no part, and is given the median weight."""
    network, up = task.network, task.up
    if not up.any():
        return np.ones(network.arcs)
    by_arc: dict[str, Any] = {
        name: getattr(network, name)[up]
        for name in ("source", "target", "capacity", "delay", "weight")
    }
    working = replace(network, reverse=(np.cumsum(up) - 1)[network.reverse[up]], **by_arc)
    tuned = tuned_weights(working, task.demand)
    weights = np.full(network.arcs, np.median(tuned).round())
    weights[up] = tuned
    return weights
