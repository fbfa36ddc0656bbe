"""Held and Karp's penalties, and Helsgaun's α-nearness, on a list of edges.

A 1-tree is a spanning tree of all nodes but node 0, plus two edges at node 0. Penalties push the
cheapest 1-tree toward being a tour, and change every tour's cost alike. An edge's α is what it
costs to force it into that 1-tree. Edges are rows (low node, high node); fixed ones cost −∞.
"""

from collections.abc import Callable, Iterator

import numpy as np

from antroute.jit import inline, kernel, no_alloc
from antroute.solver.problems.tsp.casts import signed


def ascend(
    edges: np.ndarray,
    costs: np.ndarray,
    penalties: np.ndarray,
    scale: np.ndarray,
    hurry: Callable[[], bool],
) -> np.ndarray:
    """Better penalties, by subgradient steps in proportion to each node's `scale`.

    Clusters also step as one. Node by node, their penalties would take thousands of rounds to
    grow to the size of the gaps between them.
    """
    best, best_bound = penalties, -np.inf
    drift = np.zeros(len(penalties))
    levels = list(_clusters(edges, costs, len(penalties), scale.mean()))
    for step in np.geomspace(2, 0.01, 100):
        if hurry():
            break
        bound, excess = relax(edges, costs, penalties)
        if bound > best_bound:
            best, best_bound = penalties, bound
        push = scale * excess
        for clusters, reach in levels:
            push += (0.1 * reach * np.bincount(clusters, excess).clip(-1, 1))[clusters]
        drift = 0.7 * drift + 0.3 * push
        penalties = penalties + step * drift
    return best


def relax(edges: np.ndarray, costs: np.ndarray, penalties: np.ndarray) -> tuple[float, np.ndarray]:
    """The cheapest 1-tree's bound on a tour's unfixed edges, and each node's degree less 2."""
    tree = _one_tree(edges, costs, penalties)
    excess = np.bincount(edges.take(tree, axis=0).ravel(), minlength=len(penalties)) - 2.0
    lengths = costs[tree]
    return lengths[lengths > -np.inf].sum() + (penalties * excess).sum(), excess


def _clusters(
    edges: np.ndarray, costs: np.ndarray, size: int, reach: float
) -> Iterator[tuple[np.ndarray, float]]:
    """Each node's cluster, when edges up to an ever greater reach join them."""
    parents, joined = np.arange(size), -np.inf
    while True:
        reach *= 1.5
        _join(parents, edges[(costs >= joined) & (costs < reach)])
        if parents.min() == parents.max():
            return
        yield np.unique(parents, return_inverse=True)[1], (joined := reach)


@no_alloc
def _join(parents: np.ndarray, edges: np.ndarray) -> None:
    for edge in range(len(edges)):
        a, b = root(parents, signed(edges[edge, 0])), root(parents, signed(edges[edge, 1]))
        parents[a] = b
    for node in range(len(parents)):
        parents[node] = root(parents, node)


def nearness(edges: np.ndarray, costs: np.ndarray, penalties: np.ndarray) -> np.ndarray:
    """Each edge's α."""
    tree = _one_tree(edges, costs, penalties)
    prices = costs + penalties[edges[:, 0]] + penalties[edges[:, 1]]
    alphas = np.zeros(len(edges))
    _alphas(edges, prices, tree[np.argsort(prices[tree])], np.arange(len(penalties)), alphas)
    return alphas


@inline
def root(parents: np.ndarray, node: int) -> int:
    """The representative of a node's set, in a union-find forest."""
    while parents[node] != node:
        parents[node] = parents[parents[node]]
        node = parents[node]
    return node


@kernel
def _one_tree(edges: np.ndarray, costs: np.ndarray, penalties: np.ndarray) -> np.ndarray:
    """The cheapest 1-tree's edges, by Borůvka's method."""
    size = len(penalties)
    tree, parents, cheapest = (
        np.empty(size, np.int64),
        np.empty(size, np.int64),
        np.empty(size, np.int64),
    )
    live = np.empty((len(edges), 3), np.uint32)  # two components and the edge between them
    prices, lowest = np.empty(len(edges)), np.empty(size)
    count, first, second = 0, np.inf, np.inf
    for edge in range(len(edges)):
        a, b = edges[edge, 0], edges[edge, 1]
        price = costs[edge] + penalties[a] + penalties[b]
        if a > 0:
            live[count, 0], live[count, 1], live[count, 2], prices[count] = a, b, edge, price
            count += 1
        elif price < first:
            tree[0], tree[1], first, second = edge, tree[0], price, first
        elif price < second:
            tree[1], second = edge, price
    found = 2
    for node in range(size):
        parents[node] = node
    while count > 0:
        for node in range(size):
            lowest[node] = np.inf
        for at in range(count):
            for part in (live[at, 0], live[at, 1]):
                better = prices[at] < lowest[part]
                cheapest[part] = at if better else cheapest[part]
                lowest[part] = min(prices[at], lowest[part])
        for node in range(size):
            if lowest[node] < np.inf:
                at = cheapest[node]
                a, b = root(parents, signed(live[at, 0])), root(parents, signed(live[at, 1]))
                if a != b:
                    parents[a], tree[found] = b, live[at, 2]
                    found += 1
        for node in range(size):
            if lowest[node] < np.inf:
                parents[node] = root(parents, node)
        kept = 0
        for at in range(count):
            a, b = parents[live[at, 0]], parents[live[at, 1]]
            live[kept, 0], live[kept, 1], live[kept, 2] = a, b, live[at, 2]
            prices[kept] = prices[at]
            kept += a != b
        count = kept
    return tree


@kernel
def _alphas(
    edges: np.ndarray, prices: np.ndarray, tree: np.ndarray, parents: np.ndarray, alphas: np.ndarray
) -> None:
    """Join the tree's edges, cheapest first. The join that connects two nodes is their dearest."""
    size = len(parents)
    joined, heights = np.empty(size, np.int64), np.empty(size, np.int64)
    for node in range(size):
        joined[node], heights[node] = size, 0
    dearest_at_zero = 0
    for turn in range(size):
        a, b = signed(edges[tree[turn], 0]), signed(edges[tree[turn], 1])
        if a == 0:
            dearest_at_zero = turn
            continue
        while parents[a] != a:
            a = parents[a]
        while parents[b] != b:
            b = parents[b]
        if heights[a] > heights[b]:
            a, b = b, a
        parents[a], joined[a], heights[b] = b, turn, max(heights[b], heights[a] + 1)
    for edge in range(len(edges)):
        a, b, turn = signed(edges[edge, 0]), signed(edges[edge, 1]), dearest_at_zero
        while a != b and a != 0:
            if joined[a] > joined[b]:
                a, b = b, a
            turn, a = joined[a], parents[a]
        if prices[edge] > prices[tree[turn]]:
            alphas[edge] = prices[edge] - prices[tree[turn]]
