"""The symmetric graph that local search works on: a few promising edges at each node.

An asymmetric instance of n cities becomes 2n nodes: city c is entered at node c and left at node
n + c, and a fixed edge joins the two.
"""

from dataclasses import dataclass

import numpy as np

from antroute.jit import inline, kernel, no_alloc
from antroute.record import Record
from antroute.solver.problems.tsp.casts import signed
from antroute.solver.problems.tsp.metric import Metric, detour_slack, distance


@dataclass(frozen=True, eq=False)
class Graph(Record):
    """An edge's price is its length, or ∞ between two entries or two exits."""

    metric: Metric
    twins: int  # n if every city is two nodes, else 0
    fixed: np.ndarray  # two partners for each node, or -1
    near: np.ndarray  # each node's candidates, cheapest first; spare places name the node itself
    prices: np.ndarray  # of those; spare places cost ∞
    tolerance: float  # a gain below this may be rounding

    def nodes(self, tour: np.ndarray) -> np.ndarray:
        """A tour of cities as one of nodes."""
        return np.c_[tour, tour + self.twins].ravel() if self.twins else tour

    def cities(self, order: np.ndarray) -> np.ndarray:
        """A tour of nodes as a new tour of cities."""
        if not self.twins:
            return order.copy()
        entries = order[order < self.twins]
        forward = order[(np.argmax(order == 0) + 1) % len(order)] == self.twins
        return entries if forward else entries[::-1].copy()


@inline
def price(graph: Graph, a: int, b: int) -> float:
    source, target = signed(a), signed(b)
    if graph.twins:
        source, target = max(source, target) - graph.twins, min(source, target)
        if source < 0 or target >= graph.twins:
            return np.inf
    return distance(graph.metric, source, target)


@kernel
def greedy(graph: Graph, edges: np.ndarray, ranking: np.ndarray) -> np.ndarray:
    """Take edges in turn while they form paths, then walk from each path to the nearest other."""
    size = len(graph.near)
    links, parents = np.empty((size, 2), np.int64), np.empty(size, np.int64)
    for node in range(size):
        links[node, 0], links[node, 1], parents[node] = -1, -1, node
    for edge in ranking:
        a, b = signed(edges[edge, 0]), signed(edges[edge, 1])
        if links[a, 1] < 0 and links[b, 1] < 0 and _root(parents, a) != _root(parents, b):
            parents[_root(parents, a)] = _root(parents, b)
            links[a, int(links[a, 0] >= 0)] = b
            links[b, int(links[b, 0] >= 0)] = a
    tips, count = np.empty(size, np.int64), 0
    for node in range(size):
        tips[count] = node
        count += links[node, 1] < 0
    blocks, radii = _blocks(graph, tips[:count])
    floors = np.empty(len(blocks))
    tour, done, node = np.empty(size, np.int32), 0, tips[0]
    while done < size:
        behind = -1
        while node >= 0:
            tour[done], parents[node] = node, -1
            node = links[node, 0] + links[node, 1] - behind
            behind, done = tour[done], done + 1
        node = _nearest_tip(graph, signed(tour[done - 1]), blocks, radii, floors, parents)
    return tour


@inline
def _root(parents: np.ndarray, node: int) -> int:
    """The representative of a node's set, in a union-find forest."""
    while parents[node] != node:
        parents[node] = parents[parents[node]]
        node = parents[node]
    return node


@kernel
def _blocks(graph: Graph, tips: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The tips in rows, and how much cheaper than the distance to its first a row's tips can be.

    Cities with coordinates are numbered so that each row lies close together.
    """
    width, slack = int(np.sqrt(len(tips))), detour_slack(graph.metric)
    blocks = np.empty((-(-len(tips) // width), width), np.int64)
    radii = np.empty(len(blocks))
    for row in range(len(blocks)):
        first, radii[row] = tips[row * width], -np.inf
        for at in range(width):
            blocks[row, at] = tip = tips[min(row * width + at, len(tips) - 1)]
            apart = distance(graph.metric, first, tip) if slack < np.inf else 0.0
            radii[row] = max(radii[row], apart * (1 + 1e-9) + slack)
    return blocks, radii


@no_alloc
def _nearest_tip(
    graph: Graph,
    node: int,
    blocks: np.ndarray,
    radii: np.ndarray,
    floors: np.ndarray,
    parents: np.ndarray,
) -> int:
    """The cheapest tip that still has a parent, or -1. Rows that lie too far off are skipped."""
    likeliest = 0
    for row in range(len(blocks)):
        apart = distance(graph.metric, node, blocks[row, 0]) if abs(radii[row]) < np.inf else 0.0
        floors[row] = apart * (1 - 1e-9) - radii[row]
        likeliest = row if floors[row] < floors[likeliest] else likeliest
    nearest, lowest = -1, np.inf
    for turn in range(len(blocks)):
        row = (likeliest + turn) % len(blocks)
        if floors[row] > lowest or floors[row] == np.inf:
            continue
        spent = True
        for tip in blocks[row]:
            if parents[tip] >= 0:
                spent, step = False, price(graph, node, tip)
                if (step, tip) < (lowest, nearest):
                    nearest, lowest = tip, step
        if spent:
            radii[row] = -np.inf
    return nearest
