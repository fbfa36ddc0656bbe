"""OSPF: link state with configured costs and equal-cost multipath."""

from typing import Any

import numpy as np

from antroute.engine.plan import Plan
from antroute.protocols.link_state import LinkState
from antroute.protocols.options import Metric


class Ospf(LinkState):
    class Options(LinkState.Options):
        metric: Metric = "auto"

    @classmethod
    def planned_costs(cls, plan: Plan, options: Any) -> np.ndarray:
        return plan.costs(options.metric)

    def own_costs(self) -> np.ndarray:
        return self.router.costs(self.options.metric)
