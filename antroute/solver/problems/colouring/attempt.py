"""The colony's task: colour a graph with k colours and as few clashes as it can.

Trails lie on pairs of vertices that share a colour. An ant builds one class at a time from the
vertices that earlier ants kept together, so it recombines their colourings whatever the colours
were called.
"""

import numpy as np

from antroute.jit import inline, kernel, no_alloc
from antroute.pheromone import attraction, strongest
from antroute.solver.ant import Ant, decide
from antroute.solver.colony import Task
from antroute.solver.problems.colouring.tabu import adjacency, new_workspace, repair
from antroute.solver.problems.graphs import Graph
from antroute.streams import below, uniform

_STEPS_PER_VERTEX = 16
_MOST_WORK = 1_000_000_000  # steps × vertices in one tabu search, so that time limits are kept
_TENURE = 10
_FAINT = 1e-3  # the pull of vertices that no ant has put together
_WHIM = 0.5  # how far chance may raise a vertex's claim to start a class


class Attempt(Task):
    """`effort` multiplies the length of each ant's tabu search."""

    bound = 0

    def __init__(self, graph: Graph, k: int) -> None:
        self.graph, self.k, self.effort = graph, k, 1
        self.shape = graph.size, graph.size
        self._adjacent = adjacency(graph)

    def construct(self, ant: Ant) -> np.ndarray:
        return _build(ant, self.graph, self.k)

    def improve(self, value: np.ndarray, ant: Ant) -> np.ndarray:
        return self.repaired(value, self.effort, ant.stream)

    def repaired(self, colours: np.ndarray, effort: int, random: np.ndarray) -> np.ndarray:
        size, colours = self.graph.size, colours.copy()
        steps = min(_STEPS_PER_VERTEX * size * effort, _MOST_WORK // max(size, 1))
        work = new_workspace(self.graph, self._adjacent, self.k)
        repair(work, colours, self.k, steps, _TENURE, random)
        return colours

    def cost(self, value: np.ndarray) -> int:
        return clashes(self.graph, value)

    def components(self, value: np.ndarray) -> np.ndarray:
        colours = value.astype(np.int16)
        return np.flatnonzero(colours[:, None] == colours)

    def quality(self, cost: float, reference: float) -> float:
        return 1.0


@kernel
def _build(ant: Ant, graph: Graph, k: int) -> np.ndarray:
    size, starts = graph.size, graph.starts
    colours, barred = np.full(size, -1), np.full(size, -1)
    options, components = np.empty(size, np.int64), np.empty(size, np.int64)
    # For each vertex: its trails to uncoloured vertices, to the class, and its uncoloured degree.
    company, pull, degrees = np.zeros(size), np.zeros(size), np.empty(size, np.int64)
    weights, urgency, unit = np.empty(size), np.empty(size), 1e-300
    for vertex in range(size):
        _add(company, ant.trails[vertex * size : (vertex + 1) * size], 1.0)
        degrees[vertex] = starts[vertex + 1] - starts[vertex]
        unit = max(unit, ant.trails[vertex * size + vertex])
    for degree in range(size):
        urgency[degree] = attraction(1.0, degree + 1.0, 1.0, ant.beta)
    for colour in range(k):
        count = members = 0
        for vertex in range(size):
            if colours[vertex] < 0:
                options[count] = vertex
                claim = (company[vertex] / unit + _FAINT) * (1 + _WHIM * uniform(ant.stream))
                weights[count] = _weight(claim, ant.alpha, urgency[degrees[vertex]])
                count += 1
        chosen = strongest(weights[:count])
        first = options[chosen]
        pull[:] = 0
        while chosen >= 0:
            vertex = options[chosen]
            colours[vertex] = barred[vertex] = colour
            members += 1
            row = ant.trails[vertex * size : (vertex + 1) * size]
            _add(company, row, -1.0)
            _add(pull, row, 1.0)
            for other in graph.neighbours[starts[vertex] : starts[vertex + 1]]:
                barred[other] = colour
                degrees[other] -= 1
            kept = 0
            for at in range(count):
                options[kept] = options[at]
                kept += barred[options[at]] != colour
            count = kept
            for at in range(count):
                option = options[at]
                trail = pull[option] / (members * unit) + _FAINT
                weights[at] = _weight(trail, ant.alpha, urgency[degrees[option]])
                components[at] = first * size + option
            chosen = decide(ant, components[:count], weights[:count])
    for vertex in range(size):
        if colours[vertex] < 0:
            colours[vertex] = below(ant.stream, k)
    return colours


@inline
def _weight(trail: float, alpha: float, urgency: float) -> float:
    """Like `attraction`, but a whole power takes only a few multiplications."""
    return urgency * (trail ** int(alpha) if alpha == int(alpha) else trail**alpha)


@no_alloc
def clashes(graph: Graph, colours: np.ndarray) -> int:
    """How many edges have one colour at both ends."""
    ends = 0
    for vertex in range(graph.size):
        for other in graph.neighbours[graph.starts[vertex] : graph.starts[vertex + 1]]:
            ends += colours[other] == colours[vertex]
    return ends // 2


@no_alloc
def _add(sums: np.ndarray, row: np.ndarray, sign: float) -> None:
    for at in range(len(sums)):
        sums[at] += sign * row[at]
