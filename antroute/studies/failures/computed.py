"""The effects of failures on protocols whose routes are shortest paths under fixed costs."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from antroute.engine.plan import Plan
from antroute.engine.setup import Setup
from antroute.network import paths
from antroute.network.overrides import link_state
from antroute.network.walks import longest, push, using
from antroute.protocols.ospf import Ospf
from antroute.protocols.ospf_lfa import OspfLfa
from antroute.protocols.ospf_tilfa import OspfTiLfa
from antroute.protocols.ospf_tuned import OspfTuned
from antroute.protocols.static import Static
from antroute.studies.failures.cases import Failure
from antroute.studies.failures.day import Day
from antroute.studies.failures.effects import ROUNDING, Effect
from antroute.studies.failures.overflow import overflow
from antroute.studies.failures.routes import ShortestPaths

# Only these classes themselves, since a subclass may do anything.
SHORTEST_PATH: tuple[Any, ...] = Static, Ospf, OspfLfa, OspfTiLfa, OspfTuned


def planned_paths(setup: Setup, protocol: Any, options: Any) -> ShortestPaths:
    """The protocol's costs. Tuned ones may differ within a bundle, and then the least counts."""
    plan = Plan(setup, link_state(setup.network, (), 0.0))
    costs = plan.bundles.least(protocol.planned_costs(plan, options))
    return ShortestPaths(setup.network, costs, protocol is not Static, options.multipath)


@dataclass(frozen=True, eq=False)
class Computed:
    """A case reroutes only the destinations whose routes it touches, for all matrices at once."""

    routing: ShortestPaths
    day: Day
    buffers: np.ndarray | None = None  # by arc: the packets that it holds; None leaves loss out

    @property
    def batch(self) -> int:
        return 100

    def __call__(self, failures: Iterable[Failure]) -> Iterator[Effect]:
        network, routing, demand = self.routing.network, self.routing, self.day.demand
        every, all_up = np.arange(network.size), np.ones(network.arcs)
        flows = routing.flows(Failure(), every)
        load_of = partial(push, network, flows)
        longest_of = partial(longest, network, flows)
        intact_load = load_of(every, demand, all_up, 0 * every)
        intact_delay = longest_of(every, network.delay)[0]
        for failure in failures:
            capacity = failure.capacity(network)
            up, part = np.sign(capacity), paths.components(network, capacity > 0)
            touched = using(flows, capacity < network.capacity)
            # A hash that picks among equal paths may pick anew when an unused one fails.
            ends = touched if routing.multipath else every
            load = intact_load - load_of(ends, demand, all_up, 0 * every)
            load[load < 1e-12 * intact_load] = 0
            intact, flows[ends] = flows[ends], routing.flows(failure, ends)
            load += load_of(ends, demand, up, part)
            utilisation = load / np.where(up, capacity, np.inf)[:, None]

            delay = intact_delay.copy()
            delay[ends] = longest_of(ends, np.where(up, network.delay, np.inf))[0]
            overloaded = utilisation.max(axis=1) > 1 + ROUNDING
            congested, rows = np.zeros(delay.shape, bool), using(flows, overloaded)
            congested[rows] = longest_of(rows, 1.0 * overloaded)[0] > 0

            excess = np.maximum(load - capacity[:, None], 0).sum(axis=0)
            matrix = int((excess if excess.any() else utilisation.max(axis=0)).argmax())
            offer = partial(self._offer, flows, matrix, part)
            buffers = self.buffers
            lost = 0.0 if buffers is None else overflow(load[:, matrix], capacity, buffers, offer)
            flows[ends] = intact
            yield Effect(utilisation, matrix, lost, delay, congested)

    def _offer(
        self, flows: np.ndarray, matrix: int, part: np.ndarray, arcs: np.ndarray
    ) -> partial[np.ndarray]:
        """The load of the destinations that use these arcs, as a function of what arcs admit."""
        demand = np.ascontiguousarray(self.day.demand[:, :, matrix, None])
        return partial(push, self.routing.network, flows, using(flows, arcs), demand, part=part)
