"""A function to be minimised within bounds."""

import math
import warnings
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np

from antroute.errors import InputError
from antroute.solver.colony import Solution
from antroute.solver.problem import Problem
from antroute.solver.problems.arrays import floats
from antroute.solver.problems.continuous import orthogonal, recursive
from antroute.solver.problems.continuous.meter import Meter, Spent
from antroute.solver.search import Search
from antroute.solver.settings import require, require_word

MOST_PARAMETERS = 10_000
_METHODS = {"orthogonal": orthogonal.explore, "recursive": recursive.explore}


class Continuous(Problem):
    """The colonies work in the unit cube. The answer is a point within the bounds."""

    name, seconds, patience = "function", None, None  # the evaluations are the limit

    def __init__(
        self,
        function: Callable[[np.ndarray], Any],
        bounds: Any,
        *,
        method: str = "orthogonal",
        evaluations: int | None = None,
        x0: Any = None,
        vectorized: bool = False,
        callback: Callable[[np.ndarray, float], Any] | None = None,
    ) -> None:
        require_word("method", method, _METHODS)
        self.function, self.method, self._vectorized = function, method, vectorized
        self.low, self.high = _limits(bounds)
        self.shape = len(self.low), recursive.BINS
        self.algorithm = orthogonal.Orthogonal if method == "orthogonal" else "rank"
        self.evaluations = 10_000 * len(self.low) if evaluations is None else evaluations
        require("the number of evaluations", self.evaluations, 2, whole=True)
        self._start = None if x0 is None else self._unit(x0)
        self._callback, self._found = callback, math.nan

    def defaults(self, algorithm: str) -> dict[str, Any]:
        return {"ants": 20, "evaporation": 0.3} if algorithm == "rank" else {}

    def costs(self, points: np.ndarray, expired: Callable[[], bool] = lambda: False) -> np.ndarray:
        """The function at each row of `points`, which it may alter. NaN counts as infinity.

        Once time has `expired`, the remaining points are left out.
        """
        if self._vectorized:
            values, count = self.function(points.T), len(points)
        else:
            values = []
            for point in points:
                values.append(self.function(point))
                if expired():
                    break
            count = len(values)
        costs = np.asarray(values)
        if costs.size != count or costs.dtype.kind not in "fiub":
            raise InputError("the function must return one real number for each point")
        return np.fmin(costs.ravel(), math.inf, dtype=float)

    def plan(self, search: Search) -> None:
        meter = Meter(
            lambda unit: self.costs(self._scale(unit), search.expired), search, self._halts
        )
        budget = self.evaluations - 1  # the last is saved for the check
        meter.budget = budget - budget // 10 * search.settings.local_search
        with suppress(Spent):
            _METHODS[self.method](search, meter, len(self.low), self._start)
        meter.budget = budget
        if search.settings.local_search and search.best and not meter.halted:
            with suppress(Spent):
                _polish(meter, search.best.value, budget - search.solutions)
        self._found = search.progress().cost

    def _halts(self, better: Solution) -> bool:
        return bool(self._callback and self._callback(self._scale(better.value), better.cost))

    def answer(self, value: np.ndarray) -> list[float]:
        return self._scale(value).tolist()

    def check(self, answer: list[float]) -> float:
        if not ((self.low <= answer) & (answer <= self.high)).all():
            raise ValueError("the point lies outside the bounds")
        cost = float(self.costs(np.array([answer]))[0])
        if math.isnan(self._found) or math.isclose(cost, self._found, rel_tol=1e-6, abs_tol=1e-9):
            return cost
        warnings.warn(
            f"the function is noisy: at the best point it gave {self._found:g} and then {cost:g}",
            stacklevel=2,
        )
        return self._found

    def describe(self) -> dict[str, Any]:
        return {"name": self.name, "parameters": len(self.low), "evaluations": self.evaluations}

    def _scale(self, unit: np.ndarray) -> np.ndarray:
        return np.minimum(self.low + unit * (self.high - self.low), self.high)

    def _unit(self, x0: Any) -> np.ndarray:
        point, span = floats(x0), self.high - self.low
        if point.shape != span.shape or not ((self.low <= point) & (point <= self.high)).all():
            raise InputError(f"x0 must be {len(span)} numbers, each within its bounds")
        return (point - self.low) / np.where(span > 0, span, 1)


def _polish(meter: Meter, point: np.ndarray, evaluations: int) -> None:
    """Descend by L-BFGS-B, for as long as the function stays finite."""
    from scipy.optimize import minimize

    def cost(unit: np.ndarray) -> float:
        if not math.isfinite(value := meter(unit.clip(0, 1)[None])[0]):
            raise Spent
        return value

    if evaluations:
        limits = {"ftol": 1e-15, "gtol": 0, "maxfun": evaluations}
        minimize(cost, point, jac="3-point", bounds=[(0, 1)] * len(point), options=limits)


def _limits(bounds: Any) -> tuple[np.ndarray, np.ndarray]:
    """From (low, high) pairs, or SciPy's `Bounds`."""
    try:
        pairs = np.column_stack([bounds.lb, bounds.ub]) if hasattr(bounds, "lb") else list(bounds)
        low, high = np.array(pairs, float).T
    except (TypeError, ValueError):
        low = high = np.empty(0)
    if low.ndim != 1 or not 0 < len(low) <= MOST_PARAMETERS:
        raise InputError(
            f"bounds must be a (low, high) pair for each of 1 to {MOST_PARAMETERS:,} parameters"
        )
    for at, (least, most) in enumerate(zip(low.tolist(), high.tolist(), strict=True)):
        if not 0 <= most - least < math.inf:
            raise InputError(
                f"bounds[{at}] is ({least:g}, {most:g}); give finite limits, low first"
            )
    return low, high
