"""Pictures of a colouring."""

from typing import cast

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from scipy.cluster.hierarchy import leaves_list, linkage

from antroute.drawing.style import figure
from antroute.solver.api import SolveResult
from antroute.solver.pictures.graphs import draw_classes, layout, tints
from antroute.solver.problems.colouring.problem import Colouring


def draw(result: SolveResult) -> Figure | None:
    """A sparse graph itself; of a dense one, the adjacency matrix sorted by colour."""
    problem = cast(Colouring, result.problem)
    given, edges = problem.given, problem.graph.edges()
    if not given.size:
        return None
    colours, clashing = given.unlabel(result.solution), problem.clashing_edges(result.solution)
    with figure(6, 6) as fig:
        axes = fig.subplots()
        if len(edges) <= 5 * given.size or given.positions:
            draw_classes(axes, layout(given, problem.graph), edges, colours, clashing)
        else:
            _draw_matrix(axes, edges, colours)
        clashes = f"; clashing edges: {len(clashing)}" if len(clashing) else ""
        axes.set_title(f"{problem.name}: {colours.max() + 1} colours{clashes}")
    return fig


def draw_trails(result: SolveResult) -> Figure | None:
    """The trails of the last colony, with the vertices that they join placed side by side."""
    if result.trails is None or not result.trails.size:
        return None
    apart = result.trails.max() - result.trails[np.triu_indices(len(result.trails), 1)]
    order = leaves_list(linkage(apart, "average"))
    with figure(6, 5) as fig:
        axes = fig.subplots()
        image = axes.imshow(result.trails[np.ix_(order, order)], cmap="Oranges")
        fig.colorbar(image, label="trail")
        axes.set(title=f"{result.problem.name}: final trails", xlabel="vertex, clustered")
    return fig


def _draw_matrix(axes: Axes, edges: np.ndarray, colours: np.ndarray) -> None:
    size, members = len(colours), np.bincount(colours)
    rows, columns = np.argsort(np.argsort(colours, kind="stable"))[edges].T
    counts = np.histogram2d(rows, columns, bins=min(size, 600), range=[(0, size)] * 2)[0]
    dots = np.ma.masked_equal(np.sign(counts + counts.T), 0)
    axes.imshow(dots, cmap="Greys", vmin=0, vmax=2.5, extent=(0, size, size, 0))
    for end, side, tint in zip(np.cumsum(members), members, tints(len(members)), strict=True):
        axes.add_patch(Rectangle((end - side, end - side), side, side, color=tint, zorder=-1))
    axes.set(xlabel="vertex, sorted by colour; a dot is an edge")
