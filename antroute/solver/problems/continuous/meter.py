"""The user's function, behind a counter that ends the search when the budget is spent."""

import math
from collections.abc import Callable

import numpy as np

from antroute.solver.colony import Solution
from antroute.solver.search import Search


class Spent(Exception):
    """No more evaluations may be made."""


class Meter:
    """Costs of points in the unit cube. Each better point goes to the search and to `halts`."""

    def __init__(
        self,
        costs: Callable[[np.ndarray], np.ndarray],
        search: Search,
        halts: Callable[[Solution], bool],
    ) -> None:
        self._costs, self._search, self._halts = costs, search, halts
        self.budget = 0
        self.halted = False  # by anything but the budget

    def __call__(self, points: np.ndarray) -> np.ndarray:
        search = self._search
        costs = self._costs(points[: self.budget - search.solutions])
        search.solutions += len(costs)
        best = costs.argmin()
        if costs[best] < (search.best.cost if search.best else math.inf):
            search.offer(better := Solution(points[best].copy(), float(costs[best])))
            self.halted = self._halts(better) or search.reason() == "target"
        self.halted |= search.expired()
        if self.halted or search.solutions == self.budget:
            raise Spent
        return costs
