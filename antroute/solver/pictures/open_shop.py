"""An open shop schedule as a Gantt chart."""

from typing import cast

import numpy as np
from matplotlib import colormaps
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from antroute.drawing.style import figure
from antroute.solver.api import SolveResult
from antroute.solver.problems.open_shop.problem import OpenShop


def draw(result: SolveResult) -> Figure:
    """A row for each machine, and a colour and number for each job."""
    shop, starts = cast(OpenShop, result.problem), np.array(result.solution)
    jobs, machines = shop.times.shape
    colours = colormaps["tab20"](np.arange(jobs) % 20)
    with figure(10, min(1.6 + 0.33 * machines, 11)) as fig:
        axes = fig.subplots()
        for machine in range(machines):
            spells = np.column_stack([starts[:, machine], shop.times[:, machine]])
            band = machine + 0.6, 0.8
            axes.broken_barh(spells.tolist(), band, color=colours, edgecolor="white", lw=0.4)
            for job, (start, time) in enumerate(spells, 1):
                if time > 0.009 * len(str(job)) * result.cost and machines <= 40:
                    axes.text(start + time / 2, machine + 1, str(job), ha="center", va="center")
        axes.axvline(shop.lower_bound, color="black", linestyle=":", linewidth=1)
        axes.yaxis.set_major_locator(MaxNLocator(25, integer=True, min_n_ticks=1))
        axes.set(xlabel="time", ylabel="machine", ylim=(machines + 0.6, 0.4))
        axes.set_xlim(0, 1.01 * result.cost or 1)
        axes.set_title(
            f"{shop.name}: makespan {result.cost:,.10g}; the dotted lower bound is "
            f"{shop.lower_bound:,.10g}. Numbers are jobs."
        )
    return fig
