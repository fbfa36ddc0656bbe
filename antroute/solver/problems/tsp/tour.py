"""A tour that can be changed by any exchange of edges.

An exchange of k edges lists 2k `ends`, of which 2i and 2i + 1 are the nodes of a removed edge.
Each end is then joined to the end that `mates` names.
"""

from dataclasses import dataclass

import numpy as np

from antroute.casts import signed, unsigned
from antroute.jit import inline, no_alloc
from antroute.record import Record
from antroute.solver.problems.tsp.graph import Graph, price

MOST_EDGES = 256  # in one exchange
_END = 2 * MOST_EDGES - 1
_SHIFT = _END.bit_length()


@dataclass(frozen=True, eq=False)
class Tour(Record):
    """A tour, with the working space of the one thread that changes it."""

    graph: Graph
    order: np.ndarray
    place: np.ndarray  # each node's index in `order`
    links: np.ndarray  # each node's two neighbours, either way round
    spans: np.ndarray  # the prices of those edges; −∞ if fixed, so that no removal ever gains
    ends: np.ndarray
    mates: np.ndarray
    keys: np.ndarray  # for each removed edge, its earlier end and that end's place
    cuts: np.ndarray  # the keys, sorted
    across: np.ndarray  # for each end, the one at the far side of its piece of the tour
    spare: np.ndarray
    queue: np.ndarray  # a ring of the nodes that local search has yet to look at
    queued: np.ndarray
    counts: np.ndarray  # see below
    gains: np.ndarray  # local search's stack
    tried: np.ndarray
    kept: np.ndarray


HEAD, WAITING = range(2)


def blank(graph: Graph) -> Tour:
    size, ends = len(graph.near), 2 * MOST_EDGES
    return Tour(
        graph=graph,
        order=np.zeros(size, np.uint32),
        place=np.zeros(size, np.int32),
        links=np.zeros((size, 2), np.uint32),
        spans=np.zeros((size, 2)),
        ends=np.zeros(ends, np.uint32),
        mates=np.zeros(ends, np.uint32),
        keys=np.zeros(MOST_EDGES, np.int64),
        cuts=np.zeros(MOST_EDGES, np.int64),
        across=np.zeros(ends, np.uint32),
        spare=np.zeros(size, np.uint32),
        queue=np.zeros(size, np.uint32),
        queued=np.zeros(size, np.bool_),
        counts=np.zeros(16, np.int64),  # padded, lest two threads share a cache line
        gains=np.zeros(MOST_EDGES),
        tried=np.zeros(MOST_EDGES, np.int64),
        kept=np.zeros(ends, np.uint32),
    )


@no_alloc
def lay_out(tour: Tour, order: np.ndarray) -> None:
    """Become the tour that visits nodes in `order`."""
    graph, size = tour.graph, len(order)
    for at in range(size):
        node = order[at]
        tour.order[at], tour.place[node] = node, at
        for side in range(2):
            other = order[at + 1 - size] if side else order[at - 1]
            fixed = graph.fixed[node, 0] == other or graph.fixed[node, 1] == other
            tour.links[node, side] = other
            tour.spans[node, side] = -np.inf if fixed else price(graph, node, other)


@no_alloc
def wake_all(tour: Tour, nodes: np.ndarray) -> None:
    for node in nodes:
        wake(tour, node)


@inline
def wake(tour: Tour, node: int) -> None:
    """Have local search look at a node."""
    if not tour.queued[node]:
        tour.queued[node] = True
        tour.queue[_wrap(tour.counts[HEAD] + tour.counts[WAITING], len(tour.queue))] = node
        tour.counts[WAITING] += 1


@inline
def next_awake(tour: Tour) -> int:
    node = tour.queue[tour.counts[HEAD]]
    tour.counts[HEAD] = _wrap(tour.counts[HEAD] + 1, len(tour.queue))
    tour.counts[WAITING] -= 1
    tour.queued[node] = False
    return node


@inline
def linked(tour: Tour, a: int, b: int) -> bool:
    return (tour.links[a, 0] == b) | (tour.links[a, 1] == b)


@no_alloc
def split(tour: Tour, count: int) -> bool:
    """Find the pieces left by removing the first `count` edges. False if one is listed twice."""
    keys, cuts, size = tour.keys, tour.cuts, len(tour.order)
    for edge in range(count):
        a, b = (
            signed(tour.place[tour.ends[2 * edge]]),
            signed(tour.place[tour.ends[2 * edge + 1]]),
        )
        backward = (a - b == 1) | (b - a == size - 1)
        keys[edge] = (b if backward else a) << _SHIFT | 2 * edge + backward
    for edge in range(count):
        rank = 0
        for other in range(count):
            rank += keys[other] < keys[edge]
        cuts[rank] = keys[edge]
    before = cuts[count - 1]
    for at in range(count):
        if cuts[at] >> _SHIFT == before >> _SHIFT:
            return False
        first, last = before & _END ^ 1, cuts[at] & _END
        tour.across[first], tour.across[last] = last, first
        before = cuts[at]
    return True


@inline
def piece(tour: Tour, end: int) -> tuple[int, int]:
    """After `split`, the first place and the size of the piece of the tour that has this end."""
    start, stop = tour.place[tour.ends[end]], tour.place[tour.ends[tour.across[end]]]
    if tour.keys[end >> 1] & _END == end:
        start, stop = stop, start
    return signed(start), _wrap(stop - start + len(tour.order), len(tour.order)) + 1


@no_alloc
def is_tour(tour: Tour, count: int) -> bool:
    """Whether the exchange of `count` edges leaves one cycle."""
    if not split(tour, count):
        return False
    end, pieces = tour.mates[tour.across[0]], 1
    while end != 0:
        end, pieces = tour.mates[tour.across[end]], pieces + 1
    return pieces == count


@no_alloc
def exchange(tour: Tour, count: int) -> None:
    """Make the exchange that `is_tour` has just accepted, and wake its nodes."""
    _reorder(tour, count)
    ends = tour.ends
    for end in range(2 * count):
        tour.across[end] = tour.links[ends[end], 1] == ends[end ^ 1]
    for end in range(2 * count):
        node, other, side = ends[end], ends[tour.mates[end]], tour.across[end]
        tour.links[node, side], tour.spans[node, side] = other, price(tour.graph, node, other)
        wake(tour, node)


@no_alloc
def _reorder(tour: Tour, count: int) -> None:
    """Leave the longest piece where it is, and write the others after it in their new order."""
    order, place, size, cuts = tour.order, tour.place, len(tour.order), tour.cuts
    longest, last = 0, 0
    for at in range(count):
        nodes = _wrap(
            (cuts[at] >> _SHIFT) - (cuts[at - 1 if at else count - 1] >> _SHIFT) + size, size
        )
        if nodes > longest:
            longest, last = nodes, cuts[at] & _END
    written, end = 0, signed(tour.mates[last])
    for _ in range(count - 1):
        far = signed(tour.across[end])
        start, stop = signed(place[tour.ends[end]]), signed(place[tour.ends[far]])
        step = -1 if tour.keys[end >> 1] & _END == end else 1
        left = _wrap((stop - start) * step + size, size) + 1
        while left > 0:  # twice, if the piece wraps round the array
            run = min(left, size - start if step > 0 else start + 1)
            if step > 0:
                for at in range(run):
                    tour.spare[unsigned(written + at)] = order[unsigned(start + at)]
            else:
                for at in range(run):
                    tour.spare[unsigned(written + at)] = order[unsigned(start - at)]
            written, left, start = written + run, left - run, 0 if step > 0 else size - 1
        end = signed(tour.mates[far])
    start, done = _wrap(place[tour.ends[last]] + 1, size), 0
    while done < written:
        run = min(written - done, size - start)
        for at in range(run):
            node = tour.spare[unsigned(done + at)]
            order[unsigned(start + at)], place[node] = node, start + at
        start, done = 0, done + run


@inline
def _wrap(index: int, size: int) -> int:
    return index - size if index >= size else index
