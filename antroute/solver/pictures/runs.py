"""Pictures of the static solver's results: the answer, convergence and trails."""

from collections.abc import Sequence
from importlib import import_module
from importlib.util import find_spec

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator

from antroute.drawing.style import PALETTE, figure
from antroute.solver.api import SolveResult, grouped


def pictures(results: SolveResult | Sequence[SolveResult]) -> dict[str, Figure]:
    """The convergence of every run, and the best run's solution and trails, by name."""
    runs = [results] if isinstance(results, SolveResult) else list(results)
    best = min(runs, key=lambda run: run.cost)
    if best.solution is None:
        return {}
    home, own = type(best.problem).__module__.split("."), {}
    if home[:3] == ["antroute", "solver", "problems"]:
        name = f"antroute.solver.pictures.{home[3]}"
        own = vars(import_module(name)) if find_spec(name) else {}
    drawn = {"convergence": convergence(runs)}
    if "draw" in own:
        drawn["solution"] = own["draw"](best)
    if best.trails is not None and best.trails.size:
        drawn["trails"] = own.get("draw_trails", trails)(best)
    if "draw_evaporation" in own:
        drawn["evaporation"] = own["draw_evaporation"](grouped(runs))
    return {name: picture for name, picture in drawn.items() if picture is not None}


def convergence(runs: Sequence[SolveResult]) -> Figure:
    """The best cost so far against time, in one colour for runs that differ only in seed."""
    with figure() as fig:
        axes = fig.subplots()
        for number, (label, group) in enumerate(grouped(runs).items()):
            for run in group:
                seconds = [entry.seconds for entry in run.history] + [run.seconds]
                costs = [entry.cost for entry in run.history] + [run.cost]
                (line,) = axes.step(
                    seconds, costs, "o-", where="post", markevery=[-1], markersize=4
                )
                line.set_color(PALETTE[number % len(PALETTE)])
            line.set_label(label)
        axes.set(xscale="log", xlabel="seconds", ylabel=f"best {runs[0].problem.measure} so far")
        if all(isinstance(run.cost, int) for run in runs):
            axes.locator_params(axis="y", integer=True, min_n_ticks=1)
        axes.xaxis.set_major_locator(
            LogLocator(subs=(1, 3) if np.ptp(np.log10(axes.get_xlim())) < 3 else (1,))
        )
        axes.xaxis.set_major_formatter("{x:g}")
        axes.xaxis.set_minor_formatter("")
        axes.set_title(f"{runs[0].problem.name}: convergence")
        axes.ticklabel_format(axis="y", useOffset=False)
        axes.grid()
        axes.legend()
    return fig


def trails(result: SolveResult) -> Figure:
    """The table of trails as the search left it."""
    assert result.trails is not None
    with figure(6, 5) as fig:
        axes = fig.subplots()
        fig.colorbar(axes.imshow(result.trails, aspect="auto", cmap="Oranges"), label="trail")
        axes.set(title=f"{result.problem.name}: final trails", xlabel="column", ylabel="row")
    return fig
