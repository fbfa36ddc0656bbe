"""Fiduccia and Mattheyses' local search, for any number of parts.

A pass moves one vertex after another, each once, and returns to the best state that it met. A move
may overload a part; the next then leaves that part, so full parts can still trade vertices.
"""

from dataclasses import dataclass

import numpy as np

from antroute.jit import inline, no_alloc
from antroute.record import Record
from antroute.solver.problems.partition.coarsen import Level
from antroute.streams import below

_PASSES = 6
# Typed, so that `_pass` is compiled once and not for each value.
_PATIENCE = np.int64(60)  # moves without a gain that end a pass over the whole border,
_LOCAL_PATIENCE = np.int64(15)  # and one that starts from a single vertex
_FORCED = np.int64(0)
_QUEUED, _MOVED = 0, 1  # added to a pass's number, to mark a vertex
_MARK, _NODES, _BORDER, _PARTS = range(4)  # the pass's number, and how many of each are in use


@dataclass(frozen=True, eq=False)
class Workspace(Record):
    """One ant's working memory, large enough for every level."""

    parts: np.ndarray
    spare: np.ndarray  # by part: its capacity less its load
    members: np.ndarray
    pull: np.ndarray  # scratch, by part
    marks: np.ndarray
    hopes: np.ndarray  # no less than a queued vertex's best gain
    roots: np.ndarray  # by part: a skew heap of its queued vertices
    keys: np.ndarray  # by heap node
    nodes: np.ndarray  # vertex, left, right
    moves: np.ndarray  # vertex, the part that it left
    border: np.ndarray  # lists every vertex with a neighbour in another part, and maybe more
    listed: np.ndarray
    counts: np.ndarray  # see `_MARK`


def new_workspace(level: Level, k: int) -> Workspace:
    size = len(level.masses)
    nodes = 2 * size + len(level.neighbours)
    return Workspace(
        parts=np.zeros(size, np.uint16),
        spare=np.zeros(k),
        members=np.zeros(k, np.int64),
        pull=np.zeros(k),
        marks=np.zeros(size, np.int64),
        hopes=np.zeros(size),
        roots=np.zeros(k, np.int64),
        keys=np.zeros(nodes),
        nodes=np.zeros((nodes, 3), np.int32),
        moves=np.zeros((size, 2), np.int64),
        border=np.zeros(size, np.int64),
        listed=np.zeros(size, np.bool_),
        counts=np.zeros(4, np.int64),
    )


@no_alloc
def refine(
    level: Level,
    work: Workspace,
    parts: np.ndarray,
    capacities: np.ndarray,
    rounds: int,
    random: np.ndarray,
) -> None:
    """Bring `parts` within their capacities if that can be done, and lower the cut.

    After the passes over the whole border come so many `rounds` from single vertices.
    """
    _start(level, work, parts, capacities)
    for _ in range(_PASSES):
        _shuffle_border(work, random)
        gained = _pass(level, work, work.border[: work.counts[_BORDER]], _PATIENCE)
        if _overload(work) > 0:
            for vertex in range(len(parts)):
                if work.spare[work.parts[vertex]] < 0:
                    _enlist(work, vertex)
            gained |= _pass(level, work, work.border[: work.counts[_BORDER]], _FORCED)
        if not gained:
            break
    for _ in range(rounds):
        _shuffle_border(work, random)
        begun, gained = work.counts[_MARK], False
        for at in range(work.counts[_BORDER]):
            mark = work.marks[work.border[at]]
            if mark <= begun + _MOVED or mark % 2 == _QUEUED:
                gained |= _pass(level, work, work.border[at : at + 1], _LOCAL_PATIENCE)
        if not gained:
            break
    for vertex in range(len(parts)):
        parts[vertex] = work.parts[vertex]


@inline
def _start(level: Level, work: Workspace, parts: np.ndarray, capacities: np.ndarray) -> None:
    work.counts[_BORDER], work.counts[_PARTS] = 0, len(capacities)
    for part in range(len(capacities)):
        work.spare[part], work.members[part] = capacities[part], 0
    for vertex in range(len(parts)):
        work.parts[vertex], work.listed[vertex] = parts[vertex], False
        work.spare[parts[vertex]] -= level.masses[vertex]
        work.members[parts[vertex]] += 1
        foreign = False
        for arc in range(level.starts[vertex], level.starts[vertex + 1]):
            foreign |= parts[level.neighbours[arc]] != parts[vertex]
        if foreign:
            _enlist(work, vertex)


@no_alloc
def _pass(level: Level, work: Workspace, seeds: np.ndarray, patience: np.int64) -> bool:
    """Search outward from the seeds, and say if it gained.

    A `_FORCED` pass only sheds overload, if need be into parts that are not adjacent.
    """
    work.counts[_MARK] += 2
    work.counts[_NODES], work.roots[: work.counts[_PARTS]] = 0, -1
    mark, forced = work.counts[_MARK], patience == _FORCED
    for vertex in seeds:
        gain, target = _best_target(level, work, vertex, forced)
        if target >= 0:
            _queue(work, vertex, gain)
    overload = least_overload = _overload(work)
    total = best_total = 0.0
    made = kept = 0
    while overload > 0 if forced else made - kept < patience:
        part = _next_part(work, overload > 0)
        if part < 0:
            break
        node = work.roots[part]
        vertex = int(work.nodes[node, 0])
        work.roots[part] = _merge(work, work.nodes[node, 1], work.nodes[node, 2])
        if work.marks[vertex] != mark or work.hopes[vertex] != work.keys[node]:
            continue
        gain, target = _best_target(level, work, vertex, forced)
        if target < 0 or work.members[part] == 1:
            work.marks[vertex] = 0
            continue
        if gain < work.keys[node]:
            _queue(work, vertex, gain)
            continue
        work.moves[made, 0], work.moves[made, 1], work.marks[vertex] = vertex, part, mark + _MOVED
        _shift(level, work, vertex, target)
        _wake_neighbours(level, work, vertex, part, forced)
        made, total, overload = made + 1, total + gain, _overload(work)
        if overload < least_overload or (overload == least_overload and total > best_total):
            least_overload, best_total, kept = overload, total, made
    for at in range(made - 1, kept - 1, -1):
        _shift(level, work, work.moves[at, 0], work.moves[at, 1])
    for vertex in work.moves[:kept, 0]:
        _enlist(work, vertex)
        for other in level.neighbours[level.starts[vertex] : level.starts[vertex + 1]]:
            _enlist(work, other)
    return kept > 0


@inline
def _best_target(level: Level, work: Workspace, vertex: int, forced: bool) -> tuple[float, int]:
    """The greatest fall in the cut from moving a vertex, and the part to move to, or -1."""
    parts, pull, spare, own = work.parts, work.pull, work.spare, work.parts[vertex]
    first, last, mass = level.starts[vertex], level.starts[vertex + 1], level.masses[vertex]
    for arc in range(first, last):
        pull[parts[level.neighbours[arc]]] += level.weights[arc]
    staying, most, target = pull[own], 0.0, -1
    for arc in range(first, last):
        part = parts[level.neighbours[arc]]
        allowed = part != own and (not forced or spare[part] >= mass)
        if allowed and (target < 0 or (pull[part], spare[part]) > (most, spare[target])):
            most, target = pull[part], int(part)
        pull[part] = 0.0
    if forced and target < 0:
        target = int(np.argmax(spare[: work.counts[_PARTS]]))
    return most - staying, -1 if target == own else target


@inline
def _wake_neighbours(level: Level, work: Workspace, vertex: int, left: int, forced: bool) -> None:
    mark = work.counts[_MARK]
    for arc in range(level.starts[vertex], level.starts[vertex + 1]):
        other = level.neighbours[arc]
        if work.marks[other] == mark + _MOVED or work.parts[other] == work.parts[vertex]:
            continue
        if work.marks[other] == mark:
            gain = work.hopes[other] + level.weights[arc] * (1 + (work.parts[other] == left))
        else:
            gain = _best_target(level, work, other, forced)[0]
        _queue(work, other, gain)


@inline
def _next_part(work: Workspace, overloaded: bool) -> int:
    """The part with the most hopeful vertex, among the overloaded parts if there are any."""
    chosen, most = -1, -np.inf
    for part in range(work.counts[_PARTS]):
        root = work.roots[part]
        if root >= 0 and (not overloaded or work.spare[part] < 0) and work.keys[root] > most:
            chosen, most = part, work.keys[root]
    return chosen


@inline
def _overload(work: Workspace) -> float:
    total = 0.0
    for spare in work.spare[: work.counts[_PARTS]]:
        total += max(-spare, 0.0)
    return total


@inline
def _shift(level: Level, work: Workspace, vertex: int, target: int) -> None:
    source, work.parts[vertex] = work.parts[vertex], target
    work.spare[source] += level.masses[vertex]
    work.spare[target] -= level.masses[vertex]
    work.members[source] -= 1
    work.members[target] += 1


@inline
def _enlist(work: Workspace, vertex: int) -> None:
    if not work.listed[vertex]:
        work.border[work.counts[_BORDER]], work.listed[vertex] = vertex, True
        work.counts[_BORDER] += 1


@no_alloc
def _shuffle_border(work: Workspace, random: np.ndarray) -> None:
    border = work.border[: work.counts[_BORDER]]
    for at in range(len(border)):
        other = below(random, at + 1)
        border[at], border[other] = border[other], border[at]


@no_alloc
def _queue(work: Workspace, vertex: int, gain: float) -> None:
    node, part = work.counts[_NODES], work.parts[vertex]
    if node < len(work.keys):
        work.counts[_NODES] += 1
        work.marks[vertex], work.hopes[vertex] = work.counts[_MARK] + _QUEUED, gain
        work.keys[node] = gain
        work.nodes[node, 0], work.nodes[node, 1], work.nodes[node, 2] = vertex, -1, -1
        work.roots[part] = _merge(work, node, work.roots[part])


@inline
def _merge(work: Workspace, one: int, other: int) -> int:
    """Join two heaps. Of equal keys the newer comes first, which keeps a search in one place."""
    keys, nodes, root, parent = work.keys, work.nodes, -1, -1
    while True:
        if one < 0 or (other >= 0 and (keys[other], other) > (keys[one], one)):
            one, other = other, one
        if parent < 0:
            root = one
        else:
            nodes[parent, 1] = one
        if other < 0:
            return root
        parent, one = one, nodes[one, 2]
        nodes[parent, 2] = nodes[parent, 1]
