"""OSPF with topology-independent fast reroute (RFC 9855) and avoidance of micro-loops."""

from typing import Any

import numpy as np

from antroute.engine.router import Port, Router
from antroute.protocols.ospf import Ospf
from antroute.protocols.tunnels import Tunnels


class OspfTiLfa(Ospf):
    def __init__(self, router: Router, options: Any) -> None:
        super().__init__(router, options)
        self.tunnels = Tunnels.of(router, options.metric, options.multipath)

    def neighbour_changed(self, port: Port, was_usable: bool) -> None:
        self.tunnels.costs[self.router.arcs] = self.advertised_costs()
        super().neighbour_changed(port, was_usable)

    def withdraw(self, port: Port) -> None:
        """Tunnel what has no next hop left along the path that it will take after convergence."""
        super().withdraw(port)
        self.tunnels.repair(self.router)

    def install(self, costs: np.ndarray) -> None:
        """New routes are tunnelled too, past the routers that have not converged yet."""
        routes = self.shortest_routes(self.tunnels.working_costs())
        self.tunnels.divert(self.router, (routes != self.router.routes).any(axis=1))
