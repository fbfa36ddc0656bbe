"""A k-cardinality tree within its graph."""

from typing import cast

import networkx as nx
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from antroute.drawing.style import PALETTE, figure
from antroute.solver.api import SolveResult
from antroute.solver.problems.k_tree.problem import KTree

_MOST_LAID_OUT, _MOST_LABELLED = 400, 40


def draw(result: SolveResult) -> Figure:
    """Nodes stand at their `pos`. Of a large graph without these, only the tree is shown."""
    problem = cast(KTree, result.problem)
    graph, places = problem.graph, nx.get_node_attributes(problem.graph, "pos")
    if len(places) < len(graph):
        if len(graph) > _MOST_LAID_OUT:
            graph = graph.edge_subgraph(result.solution)
        steps = 300 if len(graph) <= _MOST_LAID_OUT else 30
        places = nx.spring_layout(
            graph, pos=nx.spectral_layout(graph, None), iterations=steps, weight=None, seed=1
        )
    with figure(7, 6) as fig:
        axes = fig.subplots()
        for edges, colour, width in (
            (graph.edges, "#cccccc", 0.8),
            (result.solution, PALETTE[0], 2.5),
        ):
            lines = [(places[one][:2], places[other][:2]) for one, other in edges]
            axes.add_collection(LineCollection(lines, colors=colour, linewidths=width))
        if graph.number_of_edges() <= _MOST_LABELLED:
            box = {"facecolor": "white", "edgecolor": "#777777", "boxstyle": "round"}
            for node in graph:
                x, y = places[node][:2]
                axes.text(x, y, str(node), ha="center", va="center", bbox=box)
            for one, other, weight in graph.edges(data="weight"):
                x, y = ((places[one][axis] + places[other][axis]) / 2 for axis in (0, 1))
                axes.text(x, y, f"{weight:g}", color=PALETTE[1], va="bottom")
        axes.autoscale()
        axes.set_axis_off()
        axes.set_title(f"{problem.name}: a tree of {problem.k} edges, weighing {result.cost:,.10g}")
    return fig
