"""Choosing each node's candidate edges: the shortest few, and some that lead other ways."""

from dataclasses import replace

import numpy as np

from antroute.jit import kernel
from antroute.solver.problems.tsp.graph import Graph, price
from antroute.solver.problems.tsp.metric import TABLE, Metric, embedding
from antroute.streams import scramble

_NEAREST, _WIDTH = 5, 8  # candidates chosen by length alone, and in all
_ALL_PAIRS = 100  # among up to this many cities with coordinates, every edge is considered
_POOL = 10  # among more, so many nearest cities, and as many that a triangulation joins


def survey(metric: Metric, directed: bool, fixed: np.ndarray) -> Graph:
    """An instance's graph."""
    twins = metric.size if directed else 0
    pairs = np.r_[fixed, np.arange(twins).repeat(2).reshape(-1, 2)] + np.array([twins, 0])
    tied = partners(np.r_[pairs, pairs[:, ::-1]], metric.size + twins)
    blank = np.zeros((0, 0))
    graph = Graph(metric, twins, tied, blank.astype(np.uint32), blank, 0.0)
    return among(graph, np.arange(len(tied)))


def partners(arcs: np.ndarray, size: int) -> np.ndarray:
    """For each of `size` nodes, up to two that the `arcs` lead to, or -1."""
    found = np.full((size, 2), -1, np.int32)
    for a, b in arcs.tolist():
        found[a, int(found[a, 0] >= 0)] = b
    return found


def among(graph: Graph, nodes: np.ndarray) -> Graph:
    """The graph in which only these nodes have candidates, and all of those are among them."""
    size, metric = len(graph.fixed), graph.metric
    near = np.arange(size, dtype=np.uint32).repeat(_WIDTH).reshape(size, _WIDTH)
    prices = np.full(near.shape, np.inf)
    few = metric.kind == TABLE or len(nodes) <= _ALL_PAIRS
    pools = nodes[None] if few else nodes[_neighbours(embedding(metric)[nodes])]
    _choose(graph, nodes, pools, near, prices)
    tolerance = 1e-12 * np.abs(prices[np.isfinite(prices)]).max(initial=0)
    return replace(graph, near=near, prices=prices, tolerance=max(tolerance, graph.tolerance))


def _neighbours(points: np.ndarray) -> np.ndarray:
    """A row for each point, of those nearest to it and those that bridge the gaps around it."""
    from scipy.spatial import Delaunay, KDTree

    flat = points[:, :2] - points[:, :2].mean(axis=0)
    jitter = np.random.default_rng(0).normal(0, 1e-6, flat.shape)  # parts collinear points
    starts, joined = Delaunay(flat / (np.ptp(flat) or 1) + jitter).vertex_neighbor_vertices
    places = np.minimum(starts[:-1, None] + np.arange(_POOL), starts[1:, None] - 1)
    return np.c_[KDTree(points).query(points, _POOL + 1)[1], joined[places]]


@kernel
def _choose(
    graph: Graph, nodes: np.ndarray, pools: np.ndarray, near: np.ndarray, prices: np.ndarray
) -> None:
    """Fill in the nodes' candidates from their `pools`, or from one pool that they share.

    Inside a cluster, short edges would crowd out the way to the next one. So the last places go
    to nodes that are not *hidden*: no candidate so far is nearer to them than this node is.
    """
    count = pools.shape[1]
    costs, hidden = np.empty(count), np.empty(count, np.bool_)
    for row in range(len(nodes)):
        node, pool = nodes[row], pools[row % len(pools)]
        for at in range(count):
            other, hidden[at] = pool[at], False
            barred = other == node or other == graph.fixed[node, 0] or other == graph.fixed[node, 1]
            costs[at] = np.inf if barred else price(graph, node, other)
        for slot in range(_WIDTH):
            # Among equals, every node would choose the same few if all began at one place.
            begin = int(count * scramble(np.uint64(node * _WIDTH + slot)))
            best, lowest = 0, (True, np.inf)
            for turn in range(begin - count, begin):
                rank = hidden[turn] and slot >= _NEAREST, costs[turn]
                if costs[turn] < np.inf and rank < lowest:
                    best, lowest = turn, rank
            if lowest[1] == np.inf:
                break
            chosen, at = pool[best], slot
            while at > 0 and prices[node, at - 1] > lowest[1]:
                near[node, at], prices[node, at] = near[node, at - 1], prices[node, at - 1]
                at -= 1
            near[node, at], prices[node, at] = chosen, lowest[1]
            for at in range(count):
                if pool[at] == chosen:
                    costs[at] = np.inf
                elif not hidden[at]:
                    apart = price(graph, chosen, pool[at])
                    hidden[at] = apart < costs[at] or apart == 0
