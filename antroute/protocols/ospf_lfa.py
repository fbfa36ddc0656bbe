"""OSPF with loop-free alternates (RFC 5286) and a local convergence delay (RFC 8333)."""

from typing import Any

import numpy as np

from antroute.engine.router import Port, Router
from antroute.network.model import Network
from antroute.network.paths import distances
from antroute.protocols.ospf import Ospf
from antroute.settings import Seconds

_MARGIN = 1 + 1e-9  # an inequality must hold by more than rounding


class OspfLfa(Ospf):
    class Options(Ospf.Options):
        local_delay: Seconds = 0.2  # how long repaired traffic stays on its alternate

    def __init__(self, router: Router, options: Any) -> None:
        super().__init__(router, options)
        self._repairs: dict[int, int] = {}  # the alternate in use, by destination
        self._costs = self.database  # of the routes that are installed

    def withdraw(self, port: Port) -> None:
        """Move what has no next hop left to its alternate.

        The alternates come from the costs of the last SPF run, as if computed then.
        """
        router, routes = self.router, self.router.routes
        affected = routes[:, port.index] > 0
        super().withdraw(port)
        stranded = np.flatnonzero(affected & ~routes.any(axis=1))
        if not len(stranded):
            return
        network = router.plan.network
        backup = alternates(network, self._costs, port.arc, np.array(self.usable))
        self._repairs = repairs = {d: backup[d] for d in stranded.tolist() if backup[d] >= 0}
        self._expected = self._costs.copy()
        self._expected[[port.arc, port.far_end.arc]] = np.inf
        self._apply_repairs()
        self.env.timeout(self.options.local_delay).callbacks.append(
            lambda _: self._release(repairs)
        )

    def install(self, costs: np.ndarray) -> None:
        super().install(costs)
        self._costs = costs
        if self._repairs and not np.array_equal(self._costs, self._expected):
            self._repairs = {}  # more than one link has changed, so they may loop
        self._apply_repairs()

    def _apply_repairs(self) -> None:
        for destination, port in self._repairs.items():
            self.router.routes[destination] = 0
            self.router.routes[destination, port] = 1

    def _release(self, repairs: dict[int, int]) -> None:
        if self._repairs is repairs:
            self._repairs = {}
            self.spf.request()


def alternates(network: Network, costs: np.ndarray, arc: int, usable: np.ndarray) -> np.ndarray:
    """By destination, the port that backs up an arc without a loop, or -1.

    One that also avoids the arc's far router is preferred, and then the shortest.
    """
    home, far = network.source[arc], network.target[arc]
    arcs = np.arange(network.first[home], network.first[home + 1])
    origins = np.array([home, far, *network.target[arcs]])
    from_home, from_far, *rows = distances(network, costs[network.reverse], origins)
    from_neighbour = np.array(rows)  # by port and destination
    loop_free = from_neighbour * _MARGIN < from_neighbour[:, [home]] + from_home
    avoids_far = from_neighbour * _MARGIN < from_neighbour[:, [far]] + from_far
    allowed = loop_free & (usable & (arcs != arc) & (costs[arcs] < np.inf))[:, None]
    allowed &= avoids_far | ~(allowed & avoids_far).any(axis=0)
    lengths = np.where(allowed, costs[arcs, None] + from_neighbour, np.inf)
    return np.where(allowed.any(axis=0), lengths.argmin(axis=0), -1)
