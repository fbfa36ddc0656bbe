"""Tabu search that removes the clashes from a colouring, after Hertz and de Werra's TabuCol.

A step is a few passes over rows of small numbers, which compile to vector instructions. Each
vertex carries an optimistic figure for its best move, and only a winner's figure is verified.
"""

from dataclasses import dataclass

import numpy as np

from antroute.jit import inline, no_alloc
from antroute.record import Record
from antroute.solver.problems.graphs import Graph
from antroute.streams import below

_TENURE_PER_CLASH = 1.2
_CLOCK = 1024  # no move stays barred for this many steps
_VERTEX_BITS = 22
_STUCK = 255  # a change in clashes beyond this counts as this


@dataclass(frozen=True, eq=False)
class Workspace(Record):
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
    """The matrix for `Workspace.adjacent`. Its rows are padded to whole vectors."""
    size = graph.size
    dense = size < 2**14 and len(graph.neighbours) * 30 > size * size
    matrix = np.zeros((size * dense, -(-size // 64) * 64), np.int8)
    if dense:
        matrix[graph.tails(), graph.neighbours] = 1
    return matrix


def new_workspace(graph: Graph, adjacent: np.ndarray, colours: int) -> Workspace:
    """Working memory for up to so many colours."""
    width = adjacent.shape[1]
    counter, bar = (np.int16, 2**14) if np.all(graph.degrees() < 2**14) else (np.int32, 2**22)
    return Workspace(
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


@no_alloc
def repair(
    work: Workspace, colouring: np.ndarray, k: int, steps: int, tenure: int, random: np.ndarray
) -> int:
    """Leave in `colouring` the best k-colouring met in so many steps, and return its clashes.

    A move may not be undone for up to `tenure` steps, and longer while there are many clashes.
    """
    clashes = fewest = _start(work, colouring, k)
    unsaved = False
    for step in range(steps):
        if clashes == 0:
            break
        _lift_bans(work, step)
        vertex, new = _best_move(work, k, random)
        if new < 0:
            continue
        change = int(work.near[new, vertex]) - int(work.clashes[vertex])
        if unsaved and change > 0:
            _save(work.colours, colouring)
            unsaved = False
        length = 2 + below(random, tenure) + int(_TENURE_PER_CLASH * clashes)
        _ban(work, vertex, work.colours[vertex], step, step + min(length, _CLOCK - 1))
        _move(work, vertex, new)
        clashes += change
        if clashes <= fewest:
            fewest, unsaved = clashes, True
    if unsaved:
        _save(work.colours, colouring)
    return fewest


@no_alloc
def _paint(work: Workspace, vertex: int, colour: int) -> None:
    """Tell a vertex's neighbours that it has taken a colour."""
    row, graph = work.near[colour], work.graph
    if len(work.adjacent):
        adjacent = work.adjacent[vertex]
        for other in range(len(adjacent)):
            row[other] += adjacent[other]
    else:
        for other in graph.neighbours[graph.starts[vertex] : graph.starts[vertex + 1]]:
            row[other] += 1


@no_alloc
def _start(work: Workspace, colouring: np.ndarray, k: int) -> int:
    work.near[:k] = 0
    work.hope[:] = 0
    work.ending[:] = -1
    for vertex in range(len(colouring)):
        work.colours[vertex] = colouring[vertex]
        _paint(work, vertex, colouring[vertex])
    ends = 0
    for vertex in range(len(colouring)):
        work.clashes[vertex] = work.near[colouring[vertex], vertex]
        ends += int(work.clashes[vertex])
        work.near[colouring[vertex], vertex] += work.bar
    return ends // 2


@inline
def _save(colours: np.ndarray, colouring: np.ndarray) -> None:
    for vertex in range(len(colouring)):
        colouring[vertex] = colours[vertex]


@inline
def _ban(work: Workspace, vertex: int, colour: int, start: int, end: int) -> None:
    ban = work.bans[start % _CLOCK]
    ban[0], ban[1], ban[2] = vertex, colour, work.ending[end % _CLOCK]
    work.ending[end % _CLOCK] = start % _CLOCK


@inline
def _lift_bans(work: Workspace, step: int) -> None:
    ban, work.ending[step % _CLOCK] = work.ending[step % _CLOCK], -1
    while ban >= 0:
        vertex, colour, ban = work.bans[ban, 0], work.bans[ban, 1], work.bans[ban, 2]
        work.near[colour, vertex] -= work.bar
        work.hope[vertex] = min(work.hope[vertex], work.near[colour, vertex])


@inline
def _best_move(work: Workspace, k: int, random: np.ndarray) -> tuple[int, int]:
    """The clashing vertex and the colour of a best allowed move. The colour is -1 if none is."""
    lots = below(random, 1 << 52)
    while True:
        vertex = _most_hopeful(work, lots & (1 << _VERTEX_BITS) - 1)
        if work.clashes[vertex] == 0 or work.hope[vertex] >= work.bar:
            return vertex, -1
        best, shuffle = np.int64(1 << 62), lots >> 32 & 0xFFFF
        for colour in range(k):
            best = min(best, np.int64(work.near[colour, vertex]) << 16 | colour ^ shuffle)
        if best >> 16 == work.hope[vertex]:
            return vertex, int(best & 0xFFFF ^ shuffle)
        work.hope[vertex] = best >> 16


@no_alloc
def _most_hopeful(work: Workspace, shuffle: int) -> int:
    """The clashing vertex that hopes to gain most. Ties go to the lowest number ^ `shuffle`."""
    hope, clashes, best = work.hope, work.clashes, np.int32(2**31 - 1)
    for vertex in range(len(hope)):
        change = np.int32(hope[vertex] - clashes[vertex])
        change = min(max(change, np.int32(-_STUCK)), np.int32(_STUCK))
        change = change if clashes[vertex] else np.int32(_STUCK + 1)
        best = min(best, np.int32(change << _VERTEX_BITS | vertex ^ shuffle))
    return int(best) & (1 << _VERTEX_BITS) - 1 ^ shuffle


@inline
def _move(work: Workspace, vertex: int, new: int) -> None:
    graph, old = work.graph, work.colours[vertex]
    work.colours[vertex], work.clashes[vertex] = new, work.near[new, vertex]
    work.near[new, vertex] += work.bar
    _paint(work, vertex, new)
    if len(work.adjacent):
        adjacent = work.adjacent[vertex]
        for other in range(len(adjacent)):
            _notice(work, other, old, np.int16(new), adjacent[other])
    else:
        for other in graph.neighbours[graph.starts[vertex] : graph.starts[vertex + 1]]:
            _notice(work, other, old, np.int16(new), np.int8(1))


@inline
def _notice(work: Workspace, vertex: int, old: int, new: np.int16, joined: np.int8) -> None:
    """Let a vertex know that another, which may be `joined` to it, has changed colour."""
    row, colour = work.near[old], work.colours[vertex]
    row[vertex] -= joined
    work.hope[vertex] = min(work.hope[vertex], row[vertex])
    work.clashes[vertex] += (joined if colour == new else 0) - (joined if colour == old else 0)
