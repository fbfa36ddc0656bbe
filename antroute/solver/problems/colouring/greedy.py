"""What can be had without search: a first colouring, a lower bound, and the easy vertices."""

import heapq

import numpy as np

from antroute.jit import kernel
from antroute.solver.problems.graphs import Graph

_CLIQUE_EFFORT = 30_000_000  # neighbours visited


@kernel
def dsatur(graph: Graph, by_degree: np.ndarray) -> np.ndarray:
    """Brélaz's colouring: always take a vertex that sees the most colours, ties `by_degree`."""
    size, starts = graph.size, graph.starts
    colours, keys = np.full(size, -1), np.empty(size, np.int64)
    seen = np.zeros(len(graph.neighbours), np.bool_)  # a flag for each colour below the degree
    for rank in range(size):
        keys[by_degree[rank]] = rank
    heap = list(range(size))
    while heap:
        vertex = by_degree[heapq.heappop(heap) % size]
        if colours[vertex] >= 0:
            continue
        colours[vertex] = colour = _first_free(seen[starts[vertex] : starts[vertex + 1]])
        for other in graph.neighbours[starts[vertex] : starts[vertex + 1]]:
            flag = starts[other] + colour
            if flag < starts[other + 1]:
                if seen[flag]:
                    continue
                seen[flag] = True
            if colours[other] < 0:
                keys[other] -= size
                heapq.heappush(heap, int(keys[other]))
    return colours


@kernel
def peel(graph: Graph) -> tuple[np.ndarray, np.ndarray]:
    """Remove a vertex of least degree again and again. Returns the order and the core numbers.

    A vertex whose core number is below k can always be given one of k colours afterwards.
    """
    size, starts = graph.size, graph.starts
    degrees, order, cores = np.empty(size, np.int64), np.empty(size, np.int64), np.full(size, -1)
    heap = list(range(size))
    for vertex in range(size):
        degrees[vertex] = starts[vertex + 1] - starts[vertex]
        heap[vertex] += degrees[vertex] * size
    heapq.heapify(heap)
    core = removed = 0
    while removed < size:
        vertex = heapq.heappop(heap) % size
        if cores[vertex] >= 0:
            continue
        cores[vertex] = core = max(core, degrees[vertex])
        order[removed] = vertex
        removed += 1
        for other in graph.neighbours[starts[vertex] : starts[vertex + 1]]:
            if cores[other] < 0 and degrees[other] > core:
                degrees[other] -= 1
                heapq.heappush(heap, degrees[other] * size + other)
    return order, cores


@kernel
def first_fit(graph: Graph, order: np.ndarray, colours: np.ndarray) -> None:
    """Give each vertex of `order`, so far coloured -1, the lowest colour that is free."""
    for vertex in order:
        neighbours = graph.neighbours[graph.starts[vertex] : graph.starts[vertex + 1]]
        seen = np.zeros(len(neighbours), np.bool_)
        for other in neighbours:
            if 0 <= colours[other] < len(seen):
                seen[colours[other]] = True
        colours[vertex] = _first_free(seen)


@kernel
def clique_size(graph: Graph, order: np.ndarray) -> int:
    """The largest clique met by growing one from each vertex of `order`, within a fixed effort."""
    starts, joined = graph.starts, np.zeros(graph.size, np.int64)
    largest = effort = 0
    for first in order:
        around = graph.neighbours[starts[first] : starts[first + 1]]
        # `joined` counts the members that a neighbour of the first is adjacent to.
        members, member = 0, first
        for other in around:
            joined[other] = 0
        while member >= 0 and len(around) >= largest:
            members += 1
            for other in graph.neighbours[starts[member] : starts[member + 1]]:
                joined[other] += 1
            effort += starts[member + 1] - starts[member] + len(around)
            member, most = -1, 0
            for other in around:
                if joined[other] == members and starts[other + 1] - starts[other] > most:
                    member, most = np.int64(other), starts[other + 1] - starts[other]
        largest = max(largest, members)
        if effort > _CLIQUE_EFFORT:
            break
    return largest


@kernel
def _first_free(seen: np.ndarray) -> int:
    colour = 0
    while colour < len(seen) and seen[colour]:
        colour += 1
    return colour
