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
    """Find the least value of a function within bounds. Returns SciPy's `OptimizeResult`.

    The result's `search` is the `SolveResult`, with the history.

    Args:
        fun: The function, called as `fun(x, *args)`. NaN counts as infinity.
        bounds: A finite (low, high) pair for each parameter, or `scipy.optimize.Bounds`.
        args: Further arguments for `fun`.
        method: The colony, "orthogonal" or "recursive".
        x0: A first point to try.
        maxfev: The most points to evaluate; by default 10,000 for each parameter.
        maxiter: The most iterations of the colony.
        polish: Whether to keep the last tenth of the evaluations for L-BFGS-B.
        vectorized: Whether `fun` takes many points at once, as the columns of an array.
        callback: Is given each better point as an `OptimizeResult`. It stops the search by
            returning True or raising StopIteration.
        rng: A seed or generator. Without one the seed is 1, so that a call repeats.
        **options: Those of `solve`, such as `time` and `target`.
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
