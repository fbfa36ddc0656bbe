"""A search that never allows a clash: a vertex takes a colour by evicting its neighbours from it.

Each eviction makes a vertex dearer to evict again, so the hard ones settle first. This is the
conflict optimiser of Crombez, da Fonseca, Gerard and Gonzalez-Lorenzo. It suits graphs with large
cliques, on which tabu search circles among the last few clashes.
"""

import numpy as np

from antroute.jit import kernel
from antroute.solver.problems.graphs import Graph
from antroute.streams import uniform

_WHIM = 0.3  # how far chance may raise the cost of a colour


@kernel
def evict(
    graph: Graph,
    colours: np.ndarray,
    evictions: np.ndarray,
    k: int,
    steps: int,
    random: np.ndarray,
) -> None:
    """Try for so many steps to give every vertex coloured k one of the colours below k.

    `colours` and `evictions` are left for the next call to resume.
    """
    size, starts = graph.size, graph.starts
    weights, costs = 1 + evictions**2, np.empty(k + 1)
    queue, head, waiting = np.empty(size, np.int64), 0, 0
    for vertex in range(size):
        queue[waiting] = vertex
        waiting += colours[vertex] == k
    for _ in range(steps):
        if waiting == 0:
            break
        vertex, head, waiting = queue[head], (head + 1) % size, waiting - 1
        neighbours = graph.neighbours[starts[vertex] : starts[vertex + 1]]
        costs[:] = 0
        for other in neighbours:
            costs[colours[other]] += weights[other]
        chosen, least = 0, np.inf
        for colour in range(k):
            if costs[colour] < least:
                cost = costs[colour] * (1 + _WHIM * uniform(random))
                if cost < least:
                    chosen, least = colour, cost
        colours[vertex] = chosen
        for other in neighbours:
            if colours[other] == chosen:
                colours[other], queue[(head + waiting) % size] = k, other
                evictions[other] += 1
                weights[other] = 1 + evictions[other] ** 2
                waiting += 1
