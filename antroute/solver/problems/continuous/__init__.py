"""Minimising a function of real parameters, by the orthogonal or the recursive colony."""

import runpy
from pathlib import Path
from typing import Any

from antroute.errors import InputError, located
from antroute.solver.problems.continuous.problem import Continuous


def load(source: Any, *, method: str = "orthogonal", evaluations: int | None = None) -> Continuous:
    """A pair (function, bounds), or a Python file that defines `objective` and `bounds`."""
    if not isinstance(source, Path):
        if not (isinstance(source, tuple | list) and len(source) == 2 and callable(source[0])):
            raise InputError("give (function, bounds), or a Python file")
        return Continuous(source[0], source[1], method=method, evaluations=evaluations)
    with located(source):
        try:
            names = runpy.run_path(str(source))
        except Exception as error:
            raise InputError(f"running it raised {error!r}; correct it") from None
        if not callable(function := names.get("objective")) or "bounds" not in names:
            raise InputError("define a function objective(x), and bounds = [(low, high), …]")

        def objective(x: Any) -> Any:
            try:
                return function(x)
            except Exception as error:
                raise InputError(f"{source}: objective raised {error!r} at x = {x}") from error

        problem = Continuous(objective, names["bounds"], method=method, evaluations=evaluations)
    problem.name = source.stem
    return problem
