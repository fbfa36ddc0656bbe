"""`minimize`, which is called like SciPy's `differential_evolution`."""

import math
import sys
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.optimize import OptimizeResult

from antroute.solver.api import solve
from antroute.solver.problems.continuous.problem import Continuous

_MESSAGES = {
    "finished": "The budget of evaluations was used.",
    "iterations": "The limit of iterations was reached.",
    "stagnation": "The best value stopped improving.",
    "target": "The target was reached.",
    "time": "The time limit was reached.",
    "interrupted": "The search was interrupted.",
    "callback": "The callback asked to stop.",
    "nothing": "The function was not finite at any point tried.",
}


def minimize(
    fun: Callable[..., Any],
    bounds: Any,
    args: tuple[Any, ...] = (),
    *,
    method: str = "orthogonal",
    x0: Any = None,
    maxfev: int | None = None,
    maxiter: int | None = None,
    polish: bool = True,
    vectorized: bool = False,
    callback: Callable[[OptimizeResult], Any] | None = None,
    rng: int | np.random.Generator | None = None,
    **options: Any,
) -> OptimizeResult:
    """Find the least `fun(x, *args)` within `bounds`, by the "orthogonal" or "recursive" colony.

    At most `maxfev` points are evaluated: 10,000 for each parameter unless given. `callback` sees
    each better point, and stops the search by returning True or raising StopIteration. `options`
    are those of `solve`, such as seed, time and target. The result's `search` is `solve`'s.
    """
    halted = False

    def notify(x: np.ndarray, cost: float) -> bool:
        nonlocal halted
        try:
            halted = bool(callback and callback(OptimizeResult(x=x, fun=cost)))
        except StopIteration:
            halted = True
        return halted

    problem = Continuous(
        (lambda x: fun(x, *args)) if args else fun,
        bounds,
        method=method,
        evaluations=int(maxfev) if isinstance(maxfev, float) and maxfev.is_integer() else maxfev,
        x0=x0,
        vectorized=vectorized,
        callback=notify,
    )
    if rng is not None:
        options["seed"] = int(np.random.default_rng(rng).integers(2**62))
    options.setdefault("iterations", sys.maxsize if maxiter is None else maxiter)
    options.setdefault("local_search", polish)
    search = solve(problem, **options)
    found = search.solution is not None
    reason = "callback" if halted else search.stopped_by if found else "nothing"
    return OptimizeResult(
        x=np.array(search.solution) if found else np.full(len(problem.low), math.nan),
        fun=search.cost,
        success=reason not in ("callback", "interrupted", "nothing"),
        message=_MESSAGES[reason],
        nfev=search.solutions + found,
        nit=search.iterations,
        search=search,
    )
