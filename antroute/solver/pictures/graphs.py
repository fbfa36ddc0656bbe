"""Drawing a graph whose vertices fall into classes."""

from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from scipy.sparse import csgraph, csr_array

from antroute.drawing.geometry import flatten
from antroute.drawing.style import PALETTE
from antroute.solver.problems.graphs import GivenGraph, Graph

_PIVOTS = 30
_TINTS = [tint for tint in PALETTE if tint != "#000000"]  # black is for marked edges


def tints(count: int) -> np.ndarray:
    """So many colours, as rows of red, green, blue and alpha."""
    if count <= len(_TINTS):
        return mpl.colors.to_rgba_array(_TINTS)[:count]
    return mpl.colormaps["turbo"](np.arange(count) * 0.618034 % 1)


def layout(given: GivenGraph, graph: Graph) -> np.ndarray:
    """The nodes' own positions if all have one; otherwise a layout by distances in the graph."""
    try:
        return np.array(given.positions, float).reshape(given.size, -1)[:, [0, 1]]
    except (TypeError, ValueError, IndexError):
        pass
    links = csr_array(
        (np.ones(len(graph.weights)), graph.neighbours, graph.starts), (graph.size,) * 2
    )
    if graph.size <= 300:
        import networkx as nx

        return np.array(list(nx.spring_layout(nx.Graph(links), iterations=200, seed=1).values()))
    hops, nearest = [], np.full(graph.size, np.inf)
    for _ in range(_PIVOTS):
        row = csgraph.dijkstra(links, indices=nearest.argmax())
        hops.append(np.nan_to_num(row, posinf=row[np.isfinite(row)].max() + 2))
        nearest = np.minimum(nearest, hops[-1])
    return flatten(np.array(hops).T)


def draw_edges(axes: Axes, points: np.ndarray, edges: np.ndarray, **style: Any) -> LineCollection:
    lines = LineCollection(list(points[edges]), **style)
    axes.add_collection(lines)
    axes.set_aspect("equal", adjustable="datalim")
    axes.autoscale()
    axes.set_axis_off()
    return lines


def draw_classes(
    axes: Axes, points: np.ndarray, edges: np.ndarray, classes: np.ndarray, marked: np.ndarray
) -> None:
    """Vertices in their classes' colours, with the `marked` edges in black."""
    if len(edges) <= 100_000:
        draw_edges(axes, points, edges, color="#aaaaaa", linewidth=0.5, zorder=1)
    area = min(60, 40_000 / len(points))
    x, y = points.T
    axes.scatter(x, y, c=tints(classes.max() + 1)[classes], s=area, linewidth=0, zorder=2)
    draw_edges(axes, points, marked, color="black", linewidth=1, zorder=3)
