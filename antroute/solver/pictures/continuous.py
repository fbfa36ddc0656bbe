"""A function along each of its parameters, through the best point."""

from typing import cast

import numpy as np
from matplotlib.figure import Figure

from antroute.drawing.style import PALETTE, figure
from antroute.solver.api import SolveResult
from antroute.solver.problems.continuous.problem import Continuous

_MOST_PANELS, _MOST_POINTS = 12, 200


def draw(result: SolveResult) -> Figure | None:
    """This evaluates the function again, at no more than a fifth as many points as the search."""
    problem, best = cast(Continuous, result.problem), np.array(result.solution)
    shown = min(len(best), _MOST_PANELS)
    count = min(_MOST_POINTS, result.solutions // (5 * shown))
    if count < 5:
        return None
    rows = -(-shown // 4)
    with figure(9, 0.8 + 2.3 * rows) as fig:
        for axis in range(shown):
            points = np.tile(best, (count, 1))
            points[:, axis] = along = np.linspace(problem.low[axis], problem.high[axis], count)
            at = np.searchsorted(along, best[axis])
            costs = np.insert(problem.costs(points), at, result.cost)
            axes = fig.add_subplot(rows, -(-shown // rows), axis + 1)
            axes.plot(np.insert(along, at, best[axis]), costs, color=PALETTE[1])
            axes.plot(best[axis], result.cost, "o", color=PALETTE[0])
            axes.set_xlabel(f"x[{axis}] = {best[axis]:.6g}")
        fig.suptitle(f"{problem.name}: slices through the least value found, {result.cost:.6g}")
    return fig
