"""Pictures of a partition."""

from typing import cast

import numpy as np
from matplotlib.figure import Figure

from antroute.drawing.style import figure
from antroute.solver.api import SolveResult
from antroute.solver.pictures.graphs import draw_classes, draw_edges, layout
from antroute.solver.problems.partition.problem import Partition


def draw(result: SolveResult) -> Figure:
    """The parts in colour and the cut edges in black."""
    problem = cast(Partition, result.problem)
    parts, edges = problem.given.unlabel(result.solution), problem.graph.edges()
    with figure(7, 5.5) as fig:
        axes = fig.subplots()
        cut = edges[np.not_equal(*parts[edges].T)]
        draw_classes(axes, layout(problem.given, problem.graph), edges, parts, cut)
        axes.set_title(f"{problem.name}: {problem.k} parts, cut {result.cost:,.10g}")
    return fig


def draw_trails(result: SolveResult) -> Figure | None:
    """Where the last colony would cut: the edges, darker as their trails are weaker."""
    problem = cast(Partition, result.problem)
    edges = problem.graph.edges()
    if result.trails is None or not len(edges):
        return None
    shown = np.argsort(-result.trails[:, 0], kind="stable")[-100_000:]
    with figure(7, 5.5) as fig:
        axes = fig.subplots()
        points, trails = layout(problem.given, problem.graph), result.trails[shown, 0]
        lines = draw_edges(axes, points, edges[shown], array=trails, cmap="copper", linewidth=0.7)
        fig.colorbar(lines, label="trail")
        axes.set_title(f"{problem.name}: final trails")
    return fig
