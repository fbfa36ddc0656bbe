"""Shortest paths that are set once and never change, whatever fails."""

from antroute.engine.router import Protocol
from antroute.protocols.options import Metric


class Static(Protocol):
    class Options(Protocol.Options):
        metric: Metric = "hops"

    def start(self) -> None:
        router = self.router
        router.routes[:] = router.plan.routes(self.options.metric)[:, router.arcs]
