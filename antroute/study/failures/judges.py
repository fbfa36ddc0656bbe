"""What a failure leaves once routing has settled: computed, simulated, or at best."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from antroute.engine.offered import offered_by_tables
from antroute.engine.plan import Plan
from antroute.engine.router import Protocol
from antroute.engine.setup import Setup
from antroute.engine.simulation import Simulation
from antroute.errors import located
from antroute.network import bounds, paths
from antroute.network.conditions import Condition, link_state
from antroute.network.model import Network
from antroute.protocols.ospf import Ospf
from antroute.protocols.ospf_lfa import OspfLfa
from antroute.protocols.ospf_tuned import OspfTuned
from antroute.protocols.static import Static
from antroute.protocols.ties import keep_one
from antroute.study.user_code import blamed

SHORTEST_PATH: tuple[Any, ...] = Static, Ospf, OspfLfa, OspfTuned  # a subclass may do anything

LEAD = 30.0  # seconds at least on the intact network, before the failure
WINDOW = 10.0
MOST_WINDOWS = 18
SAMPLES = 5  # of the tables, in each window
LOSS_BAND, PEAK_BAND = 0.001, 0.02  # within which three windows must stay

_MOST_ITERATIONS = 2000
_NOTHING = 1e-100  # the share that a dead arc admits, so that what it was offered can be read back


class Verdict(NamedTuple):
    peak_utilisation: float
    bottleneck: int  # the arc that has it
    loss: float  # of all the demand
    settled: bool = True
    simulated_s: float | None = None


@dataclass(frozen=True, eq=False)
class Optimum:
    network: Network
    demand: np.ndarray

    def __call__(self, up: np.ndarray) -> float:
        return bounds.least_peak_utilisation(self.network, self.demand, self.network.capacity * up)


class Computed:
    """A protocol whose settled routes are the shortest paths under costs fixed beforehand."""

    def __init__(self, setup: Setup, demand: np.ndarray, protocol: Any, options: Any) -> None:
        self._network, self._demand, self._buffer = setup.network, demand, setup.buffer
        plan = Plan(setup, link_state(setup.network, (), 0.0))
        self._costs = protocol.planned_costs(plan, options)
        self._reroutes, self._multipath = protocol is not Static, options.multipath

    def __call__(self, up: np.ndarray) -> Verdict:
        network, demand = self._network, self._demand
        known = up | (not self._reroutes)
        routes = paths.ecmp_routes(network, np.where(known, self._costs, np.inf))
        for router in range(0 if self._multipath else network.size):
            keep_one(routes[:, network.first[router] : network.first[router + 1]], router)
        unrouted = (demand - bounds.routable(network, demand, network.capacity * known)).sum()

        admitted = np.where(up, 1.0, _NOTHING)
        offered = paths.offered_load(network, routes * admitted, demand) / admitted
        utilisation = offered * up / network.capacity
        # What a queue drops loads no later link. Ever shorter moves keep rings from oscillating.
        for iteration in range(_MOST_ITERATIONS):
            wanted = np.where(up, _room(offered / network.capacity, self._buffer), _NOTHING)
            if offered @ np.abs(wanted - admitted) <= 1e-8 * demand.sum():
                break
            admitted += (wanted - admitted) / (1.5 + iteration / 20)
            offered = paths.offered_load(network, routes * admitted, demand) / admitted
        return _verdict(utilisation, (unrouted + offered @ (1 - wanted)) / demand.sum())


@dataclass(frozen=True, eq=False)
class Simulated:
    """Any other protocol. It meets the failure at `setup.warmup`, and runs until it settles."""

    setup: Setup
    demand: np.ndarray
    protocol: type[Protocol]
    options: Protocol.Options
    where: str  # for messages

    def __call__(self, up: np.ndarray) -> Verdict:
        failure = Condition(np.flatnonzero(~up), {"up": False}, self.setup.warmup)
        with blamed(self.where), located(self.where):
            setup = replace(self.setup, conditions=[failure])
            return self._settle(Simulation(setup, self.protocol, self.options))

    def _settle(self, simulation: Simulation) -> Verdict:
        plane, start = simulation.plane, self.setup.warmup
        simulation.env.run_to(start)
        totals, utilisations = [_totals(plane.tally)], []
        for window in range(MOST_WINDOWS):
            load = np.zeros(len(plane.links))
            for sample in range(1, SAMPLES + 1):
                simulation.env.run_to(start + WINDOW * (window + sample / SAMPLES))
                load += offered_by_tables(plane, self.demand) / SAMPLES
            plane.check()
            totals.append(_totals(plane.tally))
            utilisations.append(load / plane.links["capacity"])
            sent, delivered, dropped = np.diff(totals[-4:], axis=0).T
            settled = bool(
                window >= 2
                and np.ptp(dropped / sent) <= LOSS_BAND
                and np.ptp(np.max(utilisations[-3:], axis=1)) <= PEAK_BAND
                and abs(1 - (delivered + dropped)[1:].sum() / sent[1:].sum()) <= LOSS_BAND
            )
            if settled:
                break
        verdict = _verdict(np.mean(utilisations[-2:], axis=0), dropped[1:].sum() / sent[1:].sum())
        return verdict._replace(settled=settled, simulated_s=WINDOW * len(utilisations))


def _totals(tally: np.ndarray) -> list[float]:
    return [tally[field].sum() for field in ("sent", "delivered", "dropped")]


def _room(load: np.ndarray, buffer: int) -> np.ndarray:
    """The chance that a packet finds room in an M/M/1/K queue."""
    slope = np.maximum(np.abs(np.log(np.maximum(load, 1e-300))), 1e-15)
    return np.expm1(-slope * buffer) / np.expm1(-slope * (buffer + 1)) / np.maximum(load, 1)


def _verdict(utilisation: np.ndarray, loss: float) -> Verdict:
    return Verdict(float(utilisation.max()), int(utilisation.argmax()), float(loss))
