"""The picture of a quadratic assignment."""

from typing import cast

import numpy as np
from matplotlib.figure import Figure

from antroute.drawing.geometry import flatten
from antroute.drawing.style import PALETTE, figure
from antroute.solver.api import SolveResult
from antroute.solver.pictures.graphs import draw_edges
from antroute.solver.problems.qap.problem import QuadraticAssignment


def draw(result: SolveResult) -> Figure:
    """The items where they were placed, joined by their heaviest flows."""
    problem = cast(QuadraticAssignment, result.problem)
    places = np.array(result.solution)
    flows, distances = problem.flows, problem.distances[np.ix_(places, places)]
    labels = np.arange(problem.size)
    if np.count_nonzero(flows) > np.count_nonzero(distances):  # QAPLIB often has distances first
        flows, distances, labels = distances, flows, places
    points, between = flatten(distances + distances.T), np.triu(np.abs(flows + flows.T), 1)
    heaviest = np.argsort(between, axis=None)[-5 * problem.size :]
    pairs = np.column_stack(np.unravel_index(heaviest, between.shape))
    widths = 4 * (between.flat[heaviest] / (between.max() or 1)) ** 2
    with figure(7, 5.5) as fig:
        axes = fig.subplots()
        draw_edges(axes, points, pairs, linewidths=widths, color=PALETTE[0], alpha=0.5, zorder=1)
        named = problem.size <= 100
        axes.scatter(
            points[:, 0], points[:, 1], s=230 if named else 12, color="white", edgecolor=PALETTE[1]
        )
        for label, (x, y) in zip(labels if named else [], points, strict=False):
            axes.text(x, y, str(label), ha="center", va="center", fontsize=8)
        axes.set_title(f"{problem.name}: cost {result.cost:,.10g}; heavy flows should be short")
    return fig
