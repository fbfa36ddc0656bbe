"""Shortest paths that are set once and never change, whatever fails."""

from typing import Any

import numpy as np

from antroute.engine.plan import Plan
from antroute.engine.router import Protocol
from antroute.protocols.options import Metric
from antroute.protocols.ties import keep_one


class Static(Protocol):
    usual_split = "flow"

    class Options(Protocol.Options):
        metric: Metric = "auto"
        multipath: bool = True

    @classmethod
    def planned_costs(cls, plan: Plan, options: Any) -> np.ndarray:
        """Every arc's cost at time 0."""
        return plan.costs(options.metric)

    def start(self) -> None:
        router = self.router
        router.routes[:] = router.plan.routes(self.options.metric)[:, router.arcs]
        if not self.options.multipath:
            keep_one(router.routes, router.index)
