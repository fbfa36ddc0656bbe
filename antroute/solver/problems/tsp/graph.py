"""The symmetric graph that local search works on: a few promising edges at each node.

An asymmetric instance of n cities becomes 2n nodes: city c is entered at node c and left at node
n + c, and a fixed edge joins the two.
"""

from dataclasses import dataclass

import numpy as np

from antroute.casts import signed
from antroute.jit import inline, kernel, no_alloc
from antroute.record import Record
from antroute.solver.problems.tsp.metric import TABLE, Metric, distance

_REACH = 2000  # the nearest path is sought among so many tips on either side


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
    tips = np.flatnonzero(links[:, 1] < 0)
    # Cities with coordinates are numbered so that close numbers lie close together.
    reach = size if graph.metric.kind == TABLE else _REACH
    tour, done, node, paths = np.empty(size, np.int32), 0, tips[0], 0
    while done < size:
        behind = -1
        while node >= 0:
            tour[done], parents[node] = node, -1
            node = links[node, 0] + links[node, 1] - behind
            behind, done = tour[done], done + 1
        last, paths = signed(tour[done - 1]), paths + 1
        if paths % (_REACH // 8) == 0:
            tips = tips[parents[tips] >= 0]
        at = np.searchsorted(tips, last)
        node = _nearest_tip(graph, last, tips[max(at - reach, 0) : at + reach], parents)
    return tour


@inline
def _root(parents: np.ndarray, node: int) -> int:
    """The representative of a node's set, in a union-find forest."""
    while parents[node] != node:
        parents[node] = parents[parents[node]]
        node = parents[node]
    return node


@no_alloc
def _nearest_tip(graph: Graph, node: int, tips: np.ndarray, parents: np.ndarray) -> int:
    """The cheapest of the `tips` that still have a parent, or -1."""
    nearest, lowest = -1, np.inf
    for tip in tips:
        if parents[tip] >= 0 and price(graph, node, tip) < lowest:
            nearest, lowest = tip, price(graph, node, tip)
    return nearest
