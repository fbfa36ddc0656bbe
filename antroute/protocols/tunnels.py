"""Segment-routed tunnels, as changes to the tables of the routers that they pass.

A packet cannot carry labels here. So a router that would tunnel past neighbours whose own routes
lead back to it rewrites their rows instead, as far as the first router whose routes do not. The
tables then never hold a loop.
"""

import numpy as np

from antroute.engine.router import Router
from antroute.jit import kernel
from antroute.network.paths import ecmp_toward
from antroute.protocols.ties import keep_one_way


class Tunnels:
    """One for the whole network. They avoid every link that any router has found dead, as
    repairs do that were prepared for the right link, router or shared risk."""

    def __init__(self, router: Router, costs: np.ndarray, multipath: bool) -> None:
        self._plane, self._network = router.env.plane, router.plan.network
        self._multipath = multipath
        self.costs = costs.copy()  # by arc; each router keeps its own up to date

    @classmethod
    def of(cls, router: Router, metric: str, multipath: bool = True) -> "Tunnels":
        plan = router.plan
        return plan.once("tunnels", lambda: cls(router, plan.costs(metric), multipath))

    def working_costs(self) -> np.ndarray:
        working = (self.costs < np.inf) & self._plane.known["up"]
        return np.where(working & working[self._network.reverse], self.costs, np.inf)

    def divert(self, router: Router, destinations: np.ndarray) -> None:
        """Put the router's traffic for the destinations that are marked on shortest paths."""
        network, ends = self._network, np.flatnonzero(destinations)
        shortest = ecmp_toward(network, self.working_costs(), ends)[0]
        graph = network.first, network.target, network.reverse
        for end, row in zip(ends.tolist(), shortest, strict=True):
            _divert(*graph, self._plane.routes, end, row, router.index, self._multipath)

    def repair(self, router: Router) -> None:
        """Divert what has no next hop left."""
        self.divert(router, router.routes.sum(axis=1) == 0)


@kernel
def _divert(
    first: np.ndarray,
    target: np.ndarray,
    reverse: np.ndarray,
    routes: np.ndarray,
    end: int,
    shortest: np.ndarray,
    origin: int,
    multipath: bool,
) -> None:
    row, upstream, stack = routes[end], np.zeros(len(routes), np.bool_), [origin]
    while stack:
        router = stack.pop()
        for arc in range(first[router], first[router + 1]):
            if row[reverse[arc]] > 0 and not upstream[target[arc]] and target[arc] != origin:
                upstream[target[arc]] = True
                stack.append(target[arc])
    stack.append(origin)
    while stack:
        router = stack.pop()
        for arc in range(first[router], first[router + 1]):
            row[arc] = shortest[arc] > 0
        if not multipath:
            keep_one_way(routes[:, first[router] : first[router + 1]], router, end)
        for arc in range(first[router], first[router + 1]):
            if row[arc] > 0 and upstream[target[arc]]:
                upstream[target[arc]] = False
                stack.append(target[arc])
