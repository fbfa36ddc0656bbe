"""A salesman's tour, and the trails on his map."""

from typing import cast

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure

from antroute.drawing.geometry import flatten
from antroute.drawing.style import PALETTE, figure
from antroute.solver.api import SolveResult
from antroute.solver.problems.tsp.metric import between
from antroute.solver.problems.tsp.problem import Salesman

_MOST_LINES = 300_000
_FAINTEST = 0.02  # of the trails that are drawn, as a share of the range


def draw(result: SolveResult) -> Figure:
    problem = cast(Salesman, result.problem)
    tour = problem.instance.tour(result.solution)
    if "walk" in result.details:
        index = {label: city for city, label in enumerate(problem.instance.labels)}
        tour = np.array([index[label] for label in result.details["walk"]])
    with figure(7, 6.5) as fig:
        axes = fig.subplots()
        places = _chart(axes, problem, f"a tour of length {result.cost:,.10g}")
        x, y = places[np.r_[tour, tour[:1]]].T
        axes.plot(x, y, color=PALETTE[1], linewidth=_pen(problem), zorder=1)
    return fig


def draw_trails(result: SolveResult) -> Figure:
    problem, trails = cast(Salesman, result.problem), result.trails
    assert trails is not None
    # The weakest trail is the level that no ant has raised, which most edges share.
    strength = (trails.ravel() - trails.min()) / (np.ptp(trails) or 1)
    shown = np.argsort(strength)[-min(_MOST_LINES, 8 * len(trails)) :]
    shown = shown[strength[shown] > _FAINTEST]
    ends = np.c_[shown // trails.shape[1], problem.near.ravel()[shown]] % problem.size
    with figure(7, 6.5) as fig:
        axes = fig.subplots()
        key = "the stronger, the darker" if len(shown) else "all are equal"
        places = _chart(axes, problem, f"final trails; {key}")
        colours = np.c_[np.tile(to_rgb(PALETTE[0]), (len(shown), 1)), strength[shown]]
        lines = list(places[problem.cities[ends]])
        axes.add_collection(LineCollection(lines, colors=colours, linewidths=_pen(problem)))
    return fig


def _pen(problem: Salesman) -> float:
    return min(1.6, 40 / problem.size**0.5 + 0.1)


def _chart(axes: Axes, problem: Salesman, title: str) -> np.ndarray:
    """Draw the cities, and return their places."""
    places = problem.instance.display
    if places is None:
        places, title = _laid_out(problem), f"{title}\n(places estimated from the distances)"
    if problem.size <= 5000:
        axes.plot(*places.T, "o", markersize=2 * _pen(problem), markeredgewidth=0, color="black")
    else:
        axes.update_datalim(places)
        axes.autoscale_view()
    if len(places) <= 40:
        for label, place in zip(problem.instance.labels, places, strict=True):
            axes.annotate(str(label), place, xytext=(4, 4), textcoords="offset points", fontsize=8)
    axes.set_title(f"{problem.name}: {title}")
    axes.set_aspect("equal", adjustable="datalim")
    axes.set_axis_off()
    return places


def _laid_out(problem: Salesman) -> np.ndarray:
    """Places whose separations resemble the distances, by scaling from up to 200 landmarks."""
    metric, cities = problem.instance.metric, np.arange(problem.size)[:, None]
    landmarks = cities[:: problem.size // 200 + 1, 0]
    lengths = between(metric, cities, landmarks) + between(metric, landmarks, cities)
    return flatten(lengths / (np.abs(lengths).max() or 1))
