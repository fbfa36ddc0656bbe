"""Choosing each node's candidate edges."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from antroute.jit import inline, kernel
from antroute.solver.problems.tsp.graph import Graph, greedy
from antroute.solver.problems.tsp.metric import TABLE, Metric, between, nearest
from antroute.solver.problems.tsp.onetree import ascend, nearness, relax
from antroute.streams import scramble

_ALL_PAIRS = 1000  # up to this many cities, every edge is considered
_ASSIGNED = 2000  # up to this many, asymmetric instances also try the assignment problem's dual
_WIDTH = 6  # candidates by α-nearness; a long edge is added, and three more if asymmetric


def survey(
    metric: Metric, directed: bool, fixed: np.ndarray, hurry: Callable[[], bool]
) -> tuple[Graph, np.ndarray]:
    """An instance's graph, and a greedy tour of its nodes. Once in a `hurry`, it does the least."""
    twins = metric.size if directed else 0
    size, leaving = metric.size + twins, np.array([twins, 0])
    fixed = np.r_[fixed, np.arange(twins).repeat(2).reshape(-1, 2)] + leaving
    blank = np.zeros((0, 0))
    graph = Graph(
        metric,
        twins,
        np.zeros(size),
        _partners(fixed, size),
        blank.astype(np.uint32),
        blank,
        blank,
        1.0,
        0.0,
    )

    def keys(pairs: np.ndarray) -> np.ndarray:
        a, b = pairs.astype(np.int64).T
        return np.minimum(a, b) * size + np.maximum(a, b)

    def costed(listed: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        listed = np.sort(np.r_[listed, keys(fixed)])
        listed = listed[np.r_[True, listed[1:] != listed[:-1]]]
        edges = np.c_[np.divmod(listed, size)]
        costs = between(metric, edges[:, 1] - twins, edges[:, 0])
        costs[np.isin(listed, keys(fixed))] = -np.inf
        return edges.astype(np.uint32), costs

    # With a tour's edges among them, the graph is connected and its penalties stay bounded.
    listed = keys(_pairs(metric, directed) + leaving)
    edges, costs = costed(listed)
    tour = greedy(graph, edges, np.argsort(costs))
    ring = keys(np.c_[tour, np.roll(tour, 1)])
    edges, costs = costed(np.r_[listed, ring])
    on_ring = np.isin(keys(edges), ring)
    lengths = costs[on_ring & (costs > 0)]
    typical = float(lengths.clip(max=10 * np.median(lengths)).mean()) if len(lengths) else 1.0

    penalties = graph.penalties
    for damping in (1, 0.5) if size < 5000 else (1,):
        chosen = _best_at_each(edges, nearness(edges, costs, penalties), costs, size, 8)
        kept = on_ring.copy()
        kept[chosen[chosen >= 0]] = True
        scale = (costs[chosen].clip(0, 10 * typical).mean(axis=1) + typical / 5) * damping / 1.2
        penalties = ascend(edges[kept], costs[kept], penalties, scale, hurry)
    if directed and twins <= _ASSIGNED:
        rivals = penalties, _assignment_penalties(metric.table)
        penalties = max(rivals, key=lambda rival: relax(edges, costs, rival)[0])

    graph = replace(graph, penalties=penalties, typical=typical)
    prices = costs + penalties[edges[:, 0]] + penalties[edges[:, 1]]
    return _with_candidates(graph, edges, costs, prices), greedy(graph, edges, np.argsort(prices))


def _with_candidates(
    graph: Graph, edges: np.ndarray, costs: np.ndarray, prices: np.ndarray
) -> Graph:
    size, typical = len(graph.penalties), graph.typical
    alphas = np.where(costs > -np.inf, nearness(edges, costs, graph.penalties), np.inf)
    chosen = _best_at_each(edges, alphas, prices, size, _WIDTH + 3 * bool(graph.twins))
    # Inside a cluster, short edges crowd out the way to the next one.
    bridges = np.where(costs > 2 * typical, alphas / costs.clip(min=typical), np.inf)
    bridges[chosen[chosen >= 0]] = np.inf
    chosen = np.c_[chosen, _best_at_each(edges, bridges, prices, size, 1)]
    prices, alphas = np.r_[prices, np.inf], np.r_[alphas, np.inf]  # for the spare places, at -1
    chosen = np.take_along_axis(chosen, np.argsort(prices[chosen], kind="stable"), axis=1)
    own = np.arange(size)[:, None]
    near = np.where(chosen < 0, own, edges.astype(np.int64).sum(axis=1)[chosen] - own)
    return replace(
        graph,
        near=near.astype(np.uint32),
        prices=prices[chosen],
        alphas=alphas[chosen],
        tolerance=1e-12 * np.abs(prices[np.isfinite(prices)]).max(initial=typical),
    )


def _assignment_penalties(table: np.ndarray) -> np.ndarray:
    """The dual of giving each city a successor: those edges then cost 0, and no edge less."""
    from scipy.optimize import linear_sum_assignment

    lengths = table + np.diag(np.full(len(table), np.inf))
    cities, successors = linear_sum_assignment(lengths)
    entering, moved = np.zeros(len(table)), np.ones(len(table), bool)
    for _ in cities:  # Bellman and Ford's rounds
        leaving = -lengths[cities, successors] - entering[successors]
        rows = moved[successors]
        least = -(lengths[rows] + leaving[rows, None]).min(axis=0, initial=np.inf)
        moved, entering = least > entering + 1e-12 * np.abs(least), np.maximum(least, entering)
        if not moved.any():
            break
    return np.r_[entering, leaving]


def _partners(pairs: np.ndarray, size: int) -> np.ndarray:
    table = np.full((size, 2), -1, np.int32)
    for a, b in pairs.tolist():
        table[a, int(table[a, 0] >= 0)] = b
        table[b, int(table[b, 0] >= 0)] = a
    return table


def _pairs(metric: Metric, directed: bool) -> np.ndarray:
    """Pairs of cities among which a good tour's edges are sought."""
    size = metric.size
    if size <= _ALL_PAIRS:
        return np.argwhere(~np.eye(size, dtype=bool) if directed else np.tri(size, k=-1))
    near = nearest(metric, 60 if metric.kind == TABLE else 8)
    pairs = np.c_[np.arange(size).repeat(near.shape[1]), near.ravel()]
    if metric.kind == TABLE:
        return pairs
    from scipy.spatial import Delaunay

    # A triangulation bridges clusters. Jitter parts repeated and collinear points.
    points = metric.points[:, :2] - metric.points[:, :2].mean(axis=0)
    jitter = np.random.default_rng(0).normal(0, 1e-6, points.shape)
    triangles = Delaunay(points / (np.ptp(points) or 1) + jitter).simplices
    return np.r_[pairs, np.c_[triangles.ravel(), np.roll(triangles, 1, axis=1).ravel()]]


@inline
def _precedes(scores: np.ndarray, ties: np.ndarray, a: int, b: int) -> bool:
    if scores[a] != scores[b]:
        return scores[a] < scores[b]
    if ties[a] != ties[b]:
        return ties[a] < ties[b]
    # Among equals, every node would otherwise choose the same few.
    return scramble(np.uint64(a)) < scramble(np.uint64(b))


@kernel
def _best_at_each(
    edges: np.ndarray, scores: np.ndarray, ties: np.ndarray, size: int, width: int
) -> np.ndarray:
    """Each node's edges with the lowest finite scores, or -1."""
    best = np.empty((size, width), np.int64)
    for node in range(size):
        for at in range(width):
            best[node, at] = -1
    for edge in range(len(edges)):
        for node in (edges[edge, 0], edges[edge, 1]):
            at = width if scores[edge] < np.inf else 0
            while at > 0:
                rival = best[node, at - 1]
                if rival >= 0 and _precedes(scores, ties, rival, edge):
                    break
                if at < width:
                    best[node, at] = rival
                at -= 1
                best[node, at] = edge
    return best
