"""OSPF: link state with configured costs and equal-cost multipath."""

import numpy as np

from antroute.protocols.link_state import LinkState
from antroute.protocols.options import Metric
from antroute.settings import Timer


class Ospf(LinkState):
    class Options(LinkState.Options):
        metric: Metric = "hops"
        refresh: Timer = 1800.0

    def planned_costs(self) -> np.ndarray:
        return self.router.plan.costs(self.options.metric)

    def own_costs(self) -> np.ndarray:
        return self.router.costs(self.options.metric)

    def start(self) -> None:
        super().start()
        self.router.every(self.options.refresh, self.advertise)
