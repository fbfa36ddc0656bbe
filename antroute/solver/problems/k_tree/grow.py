"""Growing a tree edge by edge, and cutting a larger tree down to its lightest k edges."""

import math
from dataclasses import dataclass

import numpy as np

from antroute.jit import kernel, no_alloc
from antroute.pheromone import attraction
from antroute.record import Record
from antroute.solver.ant import Ant, decide


@dataclass(frozen=True, eq=False)
class Edges(Record):
    ends: np.ndarray  # two vertices for each edge
    weights: np.ndarray
    lightness: np.ndarray  # the heuristic
    seeds: np.ndarray  # the edges whose part of the graph is large enough for the tree
    starts: np.ndarray  # vertex v is an end of incident[starts[v] : starts[v + 1]]
    incident: np.ndarray


@kernel
def grow(ant: Ant, edges: Edges, k: int) -> np.ndarray:
    """Any first edge, and then always one that leads out of the tree."""
    tree, inside = np.empty(k, np.int64), np.zeros(len(edges.starts), np.bool_)
    frontier, weights = np.empty(len(edges.weights), np.int64), np.empty(len(edges.weights))
    count, known = len(edges.seeds), 0
    for at in range(count):
        frontier[at] = edges.seeds[at]
    for step in range(k):
        for at in range(known, count):
            edge = frontier[at]
            weights[at] = attraction(ant.trails[edge], edges.lightness[edge], ant.alpha, ant.beta)
        tree[step] = frontier[max(decide(ant, frontier[:count], weights[:count]), 0)]
        known, count = _absorb(edges, tree[step], inside, frontier, weights, count if step else 0)
    return tree


@kernel
def regrow(edges: Edges, tree: np.ndarray, size: int) -> np.ndarray:
    """The lightest tree on the same vertices, grown greedily to `size` edges if it can be."""
    inside, wanted = np.zeros((2, len(edges.starts)), np.bool_)
    for edge in tree:
        wanted[edges.ends[edge, 0]] = wanted[edges.ends[edge, 1]] = True
    frontier, keys = np.empty(len(edges.weights), np.int64), np.empty(len(edges.weights))
    larger, count = np.empty(size, np.int64), 0
    chosen = tree[0]
    for edge in tree:
        chosen = edge if edges.weights[edge] < edges.weights[chosen] else chosen
    for step in range(size):
        larger[step] = chosen
        known, count = _absorb(edges, chosen, inside, frontier, keys, count)
        if count == 0:
            return larger[: step + 1]
        for at in range(known, count):
            edge = frontier[at]
            within = wanted[edges.ends[edge, 0]] and wanted[edges.ends[edge, 1]]
            keys[at] = edges.lightness[edge] if within else -1 / edges.lightness[edge]
        chosen = frontier[keys[:count].argmax()]
    return larger


@no_alloc
def _absorb(
    edges: Edges, edge: int, inside: np.ndarray, frontier: np.ndarray, keys: np.ndarray, count: int
) -> tuple[int, int]:
    """Add an edge to the tree. Returns how many frontier edges stay, and how many there now are."""
    one, other = edges.ends[edge, 0], edges.ends[edge, 1]
    fresh = -1 if inside[one] else one, -1 if inside[other] else other
    inside[one] = inside[other] = True
    kept = 0
    for at in range(count):
        frontier[kept], keys[kept] = frontier[at], keys[at]
        kept += inside[edges.ends[frontier[at], 0]] != inside[edges.ends[frontier[at], 1]]
    count = kept
    for vertex in fresh:
        if vertex >= 0:
            for new in edges.incident[edges.starts[vertex] : edges.starts[vertex + 1]]:
                if inside[edges.ends[new, 0]] != inside[edges.ends[new, 1]]:
                    frontier[count] = new
                    count += 1
    return kept, count


@kernel
def prune(edges: Edges, tree: np.ndarray, k: int) -> np.ndarray:
    """The lightest subtree with k edges, of a tree in the order grown. Dynamic programming."""
    # Node 0 is the root, and node i the vertex that edge i - 1 brought in.
    node, parent = np.full(len(edges.starts), -1), np.zeros(len(tree) + 1, np.int64)
    node[edges.ends[tree[0], 0]] = 0
    for child in range(1, len(parent)):
        one, other = edges.ends[tree[child - 1], 0], edges.ends[tree[child - 1], 1]
        parent[child] = max(node[one], node[other])
        node[other if node[other] < 0 else one] = child
    least = np.full((len(parent), k + 1), math.inf)  # [node, edges in a subtree that it tops]
    given = np.zeros((len(parent), k + 1), np.int32)  # of its parent's edges, those through it
    reach, top = np.zeros(len(parent), np.int64), 0
    least[:, 0] = 0.0
    for child in range(len(tree), 0, -1):
        above = parent[child]
        for had in range(min(reach[above], k - 1), -1, -1):
            for more in range(min(reach[child] + 1, k - had)):
                weight = least[above, had] + edges.weights[tree[child - 1]] + least[child, more]
                if weight < least[above, had + more + 1]:
                    least[above, had + more + 1], given[child, had + more + 1] = weight, more + 1
        reach[above] += reach[child] + 1
        top = above if least[above, k] < least[top, k] else top
    kept, count, owed = np.empty(k, np.int64), 0, np.zeros(len(parent), np.int64)
    owed[top] = k
    for child in range(top + 1, len(parent)):
        through = given[child, owed[parent[child]]]
        if through > 0:
            owed[parent[child]] -= through
            owed[child], kept[count], count = through - 1, tree[child - 1], count + 1
    return kept
