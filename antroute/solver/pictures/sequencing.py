"""A machine's sequence, with each job inside its time window."""

from typing import cast

import numpy as np
from matplotlib.figure import Figure

from antroute.drawing.style import PALETTE, figure
from antroute.solver.api import SolveResult
from antroute.solver.problems.sequencing.problem import Sequencing


def draw(result: SolveResult) -> Figure:
    """A row for each job, in the order of the sequence."""
    jobs, order = cast(Sequencing, result.problem).jobs, result.solution
    starts, rows = np.array(result.details["starts"]), np.arange(len(order))
    previous, end = [0, *order[:-1]], result.details["makespan"]
    freed = np.r_[jobs.releases[0], starts[:-1]] + jobs.durations[previous]
    opens, closes = jobs.releases[order], np.minimum(jobs.deadlines[order], 1.05 * end)
    with figure(9, min(2.2 + 0.14 * len(order), 9)) as fig:
        axes = fig.subplots()
        axes.barh(rows, closes - opens, left=opens, color="#e2e2e2", label="window")
        setups = jobs.setups[previous, order]
        axes.barh(rows, setups, 0.4, freed, color=PALETTE[5], label="set-up")
        if jobs.durations.any():
            axes.barh(rows, jobs.durations[order], left=starts, color=PALETTE[0], label="job")
        else:
            axes.plot(starts, rows, "o", markersize=3, label="start")
        every = 1 + len(order) // 55
        axes.set_yticks(rows[::every], order[::every], fontsize=7)
        axes.set(xlabel="time", ylabel="job", ylim=(len(order), -1))
        axes.set_title(
            f"{jobs.name}: set-up time {result.details['setup_time']:,.10g}, makespan {end:,.10g}"
        )
        fig.legend(loc="outside lower center", ncols=3)
    return fig
