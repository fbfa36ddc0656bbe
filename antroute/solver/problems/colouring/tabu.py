"""Tabu search that removes the clashes from a colouring, after Hertz and de Werra's TabuCol.

A step is a few passes over rows of small numbers, which compile to vector instructions. Each
vertex carries an optimistic figure for its best move, and only a winner's figure is verified.
"""

from dataclasses import dataclass

import numpy as np

from antroute.jit import inline, lean
from antroute.record import Record
from antroute.solver.problems.graphs import Graph
from antroute.streams import below

_TENURE_PER_CLASH = 1.2
_CLOCK = 1024  # no move stays barred for this many steps
_VERTEX_BITS = 22
_STUCK = 255  # a change in clashes beyond this counts as this


@dataclass(frozen=True, eq=False)
class Search(Record):
    """One ant's working memory."""

    graph: Graph
    adjacent: np.ndarray  # [vertex, vertex] as 0 or 1; no rows if the graph is sparse
    near: np.ndarray  # [colour, vertex]: the neighbours of that colour, plus `bar` if it is barred
    bar: int  # more than any degree; a vertex's own colour is barred too
    colours: np.ndarray
    clashes: np.ndarray  # of each vertex
    hope: np.ndarray  # no more than the least figure in a vertex's column of `near`
    bans: np.ndarray  # by the step of its start: vertex, colour, another ban that ends with it
    ending: np.ndarray  # by step: a ban that ends then, or -1


def adjacency(graph: Graph) -> np.ndarray:
    """The matrix for `Search.adjacent`. Its rows are padded to whole vectors."""
    size = graph.size
    dense = size < 2**14 and len(graph.neighbours) * 30 > size * size
    matrix = np.zeros((size * dense, -(-size // 64) * 64), np.int8)
    if dense:
        matrix[graph.tails(), graph.neighbours] = 1
    return matrix


def new_search(graph: Graph, adjacent: np.ndarray, colours: int) -> Search:
    """Working memory for up to so many colours."""
    width = adjacent.shape[1]
    counter, bar = (np.int16, 2**14) if np.all(graph.degrees() < 2**14) else (np.int32, 2**22)
    return Search(
        graph,
        adjacent,
        near=np.zeros((colours, width + 32), counter),  # an odd stride spreads over the cache
        bar=bar,
        colours=np.zeros(width, np.int16),
        clashes=np.zeros(width, counter),
        hope=np.zeros(width, counter),
        bans=np.zeros((_CLOCK, 3), np.int64),
        ending=np.zeros(_CLOCK, np.int64),
    )


@lean
def repair(
    search: Search, colouring: np.ndarray, k: int, steps: int, tenure: int, random: np.ndarray
) -> int:
    """Leave in `colouring` the best k-colouring met in so many steps, and return its clashes.

    A move may not be undone for up to `tenure` steps, and longer while there are many clashes.
    """
    clashes = fewest = _start(search, colouring, k)
    unsaved = False
    for step in range(steps):
        if clashes == 0:
            break
        _lift_bans(search, step)
        vertex, new = _best_move(search, k, random)
        if new < 0:
            continue
        change = int(search.near[new, vertex]) - int(search.clashes[vertex])
        if unsaved and change > 0:
            _save(search.colours, colouring)
            unsaved = False
        length = 2 + below(random, tenure) + int(_TENURE_PER_CLASH * clashes)
        _ban(search, vertex, search.colours[vertex], step, step + min(length, _CLOCK - 1))
        _move(search, vertex, new)
        clashes += change
        if clashes <= fewest:
            fewest, unsaved = clashes, True
    if unsaved:
        _save(search.colours, colouring)
    return fewest


@lean
def _paint(search: Search, vertex: int, colour: int) -> None:
    """Tell a vertex's neighbours that it has taken a colour."""
    row, graph = search.near[colour], search.graph
    if len(search.adjacent):
        adjacent = search.adjacent[vertex]
        for other in range(len(adjacent)):
            row[other] += adjacent[other]
    else:
        for other in graph.neighbours[graph.starts[vertex] : graph.starts[vertex + 1]]:
            row[other] += 1


@lean
def _start(search: Search, colouring: np.ndarray, k: int) -> int:
    search.near[:k] = 0
    search.hope[:] = 0
    search.ending[:] = -1
    for vertex in range(len(colouring)):
        search.colours[vertex] = colouring[vertex]
        _paint(search, vertex, colouring[vertex])
    ends = 0
    for vertex in range(len(colouring)):
        search.clashes[vertex] = search.near[colouring[vertex], vertex]
        ends += int(search.clashes[vertex])
        search.near[colouring[vertex], vertex] += search.bar
    return ends // 2


@inline
def _save(colours: np.ndarray, colouring: np.ndarray) -> None:
    for vertex in range(len(colouring)):
        colouring[vertex] = colours[vertex]


@inline
def _ban(search: Search, vertex: int, colour: int, start: int, end: int) -> None:
    ban = search.bans[start % _CLOCK]
    ban[0], ban[1], ban[2] = vertex, colour, search.ending[end % _CLOCK]
    search.ending[end % _CLOCK] = start % _CLOCK


@inline
def _lift_bans(search: Search, step: int) -> None:
    ban, search.ending[step % _CLOCK] = search.ending[step % _CLOCK], -1
    while ban >= 0:
        vertex, colour, ban = search.bans[ban, 0], search.bans[ban, 1], search.bans[ban, 2]
        search.near[colour, vertex] -= search.bar
        search.hope[vertex] = min(search.hope[vertex], search.near[colour, vertex])


@inline
def _best_move(search: Search, k: int, random: np.ndarray) -> tuple[int, int]:
    """The clashing vertex and the colour of a best allowed move. The colour is -1 if none is."""
    lots = below(random, 1 << 52)
    while True:
        vertex = _most_hopeful(search, lots & (1 << _VERTEX_BITS) - 1)
        if search.clashes[vertex] == 0 or search.hope[vertex] >= search.bar:
            return vertex, -1
        best, shuffle = np.int64(1 << 62), lots >> 32 & 0xFFFF
        for colour in range(k):
            best = min(best, np.int64(search.near[colour, vertex]) << 16 | colour ^ shuffle)
        if best >> 16 == search.hope[vertex]:
            return vertex, int(best & 0xFFFF ^ shuffle)
        search.hope[vertex] = best >> 16


@lean
def _most_hopeful(search: Search, shuffle: int) -> int:
    """The clashing vertex that hopes to gain most. Ties go to the lowest number ^ `shuffle`."""
    hope, clashes, best = search.hope, search.clashes, np.int32(2**31 - 1)
    for vertex in range(len(hope)):
        change = np.int32(hope[vertex] - clashes[vertex])
        change = min(max(change, np.int32(-_STUCK)), np.int32(_STUCK))
        change = change if clashes[vertex] else np.int32(_STUCK + 1)
        best = min(best, np.int32(change << _VERTEX_BITS | vertex ^ shuffle))
    return int(best) & (1 << _VERTEX_BITS) - 1 ^ shuffle


@inline
def _move(search: Search, vertex: int, new: int) -> None:
    graph, old = search.graph, search.colours[vertex]
    search.colours[vertex], search.clashes[vertex] = new, search.near[new, vertex]
    search.near[new, vertex] += search.bar
    _paint(search, vertex, new)
    if len(search.adjacent):
        adjacent = search.adjacent[vertex]
        for other in range(len(adjacent)):
            _notice(search, other, old, np.int16(new), adjacent[other])
    else:
        for other in graph.neighbours[graph.starts[vertex] : graph.starts[vertex + 1]]:
            _notice(search, other, old, np.int16(new), np.int8(1))


@inline
def _notice(search: Search, vertex: int, old: int, new: np.int16, joined: np.int8) -> None:
    """Let a vertex know that another, which may be `joined` to it, has changed colour."""
    row, colour = search.near[old], search.colours[vertex]
    row[vertex] -= joined
    search.hope[vertex] = min(search.hope[vertex], row[vertex])
    search.clashes[vertex] += (joined if colour == new else 0) - (joined if colour == old else 0)
