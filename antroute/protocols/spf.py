"""SPF: link state with costs that follow the load, as on the ARPANET."""

from typing import Any

import numpy as np

from antroute.engine.plan import Plan
from antroute.engine.router import Router
from antroute.protocols.link_state import LinkState
from antroute.protocols.load_cost import LoadCost, LoadCostOptions, measure
from antroute.settings import Seconds, Timer


class Spf(LinkState):
    class Options(LinkState.Options, LoadCostOptions):
        acknowledge: bool = False
        refresh: Timer = 50.0
        installation_delay: Seconds = 0.0  # like the other protocols that follow the load
        up_hold: Seconds = 0.0

    @classmethod
    def planned_costs(cls, plan: Plan, options: Any) -> np.ndarray:
        return plan.costs("hops")  # an idle link costs 1

    def __init__(self, router: Router, options: Any) -> None:
        super().__init__(router, options)
        self.load = LoadCost.of(router, options)

    def own_costs(self) -> np.ndarray:
        return self.load.costs

    def start(self) -> None:
        super().start()
        moved = self.load.bind(measure)
        self.router.every(self.options.interval, lambda: self.advertise() if moved() else None)
