"""What evaporation does for a salesman whose map keeps changing."""

import numpy as np
from matplotlib.figure import Figure

from antroute.drawing.style import PALETTE, figure
from antroute.solver.api import SolveResult
from antroute.solver.pictures.tsp import draw, draw_trails
from antroute.solver.problems.dynamic_tsp import DynamicSalesman

__all__ = ["draw", "draw_evaporation", "draw_trails"]


def draw_evaporation(groups: dict[str, list[SolveResult]]) -> Figure:
    """For each group of runs: the mean recovery after a change, and the offline performance."""
    with figure(10, 4.2) as fig:
        recovery, offline = fig.subplots(1, 2)
        for row, (label, runs) in enumerate(groups.items()):
            colour = PALETTE[row % len(PALETTE)]
            problems = [run.problem for run in runs if isinstance(run.problem, DynamicSalesman)]
            since = np.concatenate([np.arange(len(p.curve)) % p.interval for p in problems])
            mean = np.bincount(since, np.concatenate([p.curve for p in problems])) / np.bincount(
                since
            )
            tours = (np.arange(len(mean)) + 1) * runs[0].settings.ants
            recovery.plot(tours, mean, color=colour, marker="o" * (len(mean) < 3) or None)
            scores = [run.details["offline_performance"] for run in runs]
            offline.plot(scores, [label.replace(", ", "\n")] * len(scores), "o", color=colour)
        recovery.set(xlabel="tours built since the change", ylabel="best length since the change")
        recovery.set_title(f"{runs[0].problem.name}: mean recovery after a change")
        recovery.grid()
        offline.set(title="Offline performance, a dot for each seed", xlabel="mean best length")
        offline.invert_yaxis()
        offline.grid()
    return fig
