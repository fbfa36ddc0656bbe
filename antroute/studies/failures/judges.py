"""What a failure leaves once routing has settled: computed, or at best.

A judge is given several cases at once, each as a mask of the arcs that are up, so that it can do
its work on the intact network once for them all.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np

from antroute.engine.plan import Plan
from antroute.engine.setup import Setup
from antroute.network import bounds, paths
from antroute.network.model import Network
from antroute.network.overrides import link_state
from antroute.protocols.ospf import Ospf
from antroute.protocols.ospf_lfa import OspfLfa
from antroute.protocols.ospf_tuned import OspfTuned
from antroute.protocols.static import Static
from antroute.protocols.ties import keep_one
from antroute.studies.failures.overflow import overflow

SHORTEST_PATH: tuple[Any, ...] = Static, Ospf, OspfLfa, OspfTuned  # a subclass may do anything

_EXACT_UP_TO = 10_000  # routers × arcs
_AFFORDABLE = 30_000_000  # routers × arcs × cases


class Judge(Protocol):
    @property
    def batch(self) -> int:
        """How many cases make one task."""

    def __call__(self, cases: Iterable[np.ndarray]) -> Iterator[Any]: ...


class Verdict(NamedTuple):
    peak_utilisation: float
    bottleneck: int  # the arc that has it
    loss: float  # of all the demand
    settled: bool = True
    simulated_s: float | None = None

    @staticmethod
    def of(utilisation: np.ndarray, loss: float, *rest: Any) -> "Verdict":
        return Verdict(float(utilisation.max()), int(utilisation.argmax()), float(loss), *rest)


@dataclass(frozen=True, eq=False)
class Optimum:
    network: Network
    demand: np.ndarray
    intact: float

    @property
    def batch(self) -> int:
        return _batch(self.network, 500_000)

    @property
    def affordable(self) -> int:
        """How many cases take about a minute."""
        return max(_AFFORDABLE // (self.network.size * self.network.arcs), 5)

    def __call__(self, cases: Iterable[np.ndarray]) -> Iterator[float]:
        network, demand = self.network, self.demand
        tolerance = 0.0 if network.size * network.arcs <= _EXACT_UP_TO else 1e-3
        already = cut_off(network, demand, np.ones(network.arcs, bool))
        for up in cases:
            # Only a failure that cuts traffic off can lower the peak.
            floor = self.intact if cut_off(network, demand, up) == already else 0.0
            yield (
                self.intact
                if up.all()
                else bounds.least_peak_utilisation(
                    network, demand, network.capacity * up, tolerance=tolerance, at_least=floor
                )
            )


class Computed:
    """A protocol whose settled routes are the shortest paths under costs fixed beforehand."""

    def __init__(self, setup: Setup, demand: np.ndarray, protocol: Any, options: Any) -> None:
        self._network, self._demand, self._buffer = (
            setup.network,
            demand,
            setup.buffer.room(setup.network.capacity, setup.traffic.mean_bits(0, setup.duration)),
        )
        plan = Plan(setup, link_state(setup.network, (), 0.0))
        self._costs = protocol.planned_costs(plan, options)
        self._reroutes, self._multipath = protocol is not Static, options.multipath
        self.batch = _batch(setup.network, 100_000_000)

    def __call__(self, cases: Iterable[np.ndarray]) -> Iterator[Verdict]:
        network, demand = self._network, self._demand
        flows, orders = self._route(self._costs, np.arange(network.size))
        for up in cases:
            known = up | (not self._reroutes)
            # Traffic that avoided the dead links stays put, unless a hash picks among its paths.
            ends = np.flatnonzero(flows[:, ~known].any(axis=1) | (not self._multipath))
            intact = flows[ends], orders[ends]
            flows[ends], orders[ends] = self._route(np.where(known, self._costs, np.inf), ends)
            offered, lost = overflow(network, flows, orders, up, self._buffer)
            flows[ends], orders[ends] = intact
            loss = (cut_off(network, demand, known) + lost) / demand.sum()
            yield Verdict.of(offered * up / network.capacity, loss)

    def _route(self, costs: np.ndarray, ends: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        network = self._network
        routes, orders = paths.ecmp_toward(network, costs, ends)
        for router in range(0 if self._multipath else network.size):
            keep_one(routes[:, network.first[router] : network.first[router + 1]], router)
        return paths.fill_routes(network, routes, orders, self._demand.T[ends]), orders


def cut_off(network: Network, demand: np.ndarray, up: np.ndarray) -> float:
    """The bit/s that have no path."""
    part = paths.components(network, up)
    return float(demand[part[:, None] != part].sum()) if part.any() else 0.0


def _batch(network: Network, entries: int) -> int:
    return min(max(entries // (network.size * network.arcs), 1), 100)
