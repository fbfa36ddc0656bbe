"""Carrying the good parts of one tour over to another.

The edges in which two tours differ form cycles that alternate between them. A *change* lists each
cycle's nodes, starting with an edge to remove, and ends each cycle with -1.
"""

import numpy as np

from antroute.jit import inline, kernel, no_alloc
from antroute.solver.problems.tsp.casts import signed
from antroute.solver.problems.tsp.graph import price
from antroute.solver.problems.tsp.tour import (
    MOST_EDGES,
    TOUCHED,
    WAITING,
    Tour,
    exchange,
    is_tour,
    linked,
    next_awake,
    touch,
)

_NEARBY = 100  # how far along a change a cycle's partner is sought


@no_alloc
def revert(tour: Tour, source: Tour, change: np.ndarray) -> int:
    """Undo the edits that led from `source` to `tour`, and write them as a `change`.

    Returns its length. Only the nodes in `tour.touched` may differ.
    """
    written = 0
    for at in range(tour.counts[TOUCHED]):
        first = signed(tour.touched[at])
        tour.dirty[first] = False
        while _spare_side(source, tour, first) >= 0:
            node, begin = first, written
            while node != first or written == begin:
                # Swap each added edge's half for a removed edge's half, so that none is met twice.
                other = signed(source.links[node, _spare_side(source, tour, node)])
                change[written], change[written + 1] = node, other
                side = _spare_side(tour, source, other)
                onward = signed(tour.links[other, side])
                tour.links[other, side] = node
                if written > begin:
                    tour.links[node, int(tour.links[node, 1] == change[written - 1])] = other
                node, written = onward, written + 2
            tour.links[first, int(tour.links[first, 1] == change[written - 1])] = change[begin + 1]
            change[written] = -1
            written += 1
    for at in range(tour.counts[TOUCHED]):
        node = signed(tour.touched[at])
        for side in range(2):
            tour.links[node, side], tour.spans[node, side] = (
                source.links[node, side],
                source.spans[node, side],
            )
    tour.counts[TOUCHED] = 0
    for at in range(len(tour.order)):
        tour.order[at] = source.order[at]
    for at in range(len(tour.order)):
        tour.place[at] = source.place[at]
    return written


@no_alloc
def compare(tour: Tour, source: Tour) -> None:
    """Touch the nodes whose links differ from those in `source`."""
    for node in range(len(tour.order)):
        if _spare_side(source, tour, node) >= 0:
            touch(tour, node)


@kernel
def adopt(tour: Tour, change: np.ndarray, slack: float) -> float:
    """Make the cycles that gain alone or in pairs; then the rest, if it loses less than `slack`.

    Returns the gain. Cycles that no longer fit the tour are left out.
    """
    starts, gains = np.empty(len(change) // 5, np.int64), np.empty(len(change) // 5)
    count, at = 0, 0
    while at < len(change):
        starts[count], gains[count] = at, 0.0
        while change[at] >= 0:
            onward = change[at + 2] if change[at + 2] >= 0 else change[starts[count]]
            gains[count] += price(tour.graph, signed(change[at]), signed(change[at + 1]))
            gains[count] -= price(tour.graph, signed(change[at + 1]), signed(onward))
            at += 2
        count, at = count + 1, at + 1
    gained, tolerance, none = 0.0, tour.graph.tolerance, signed(0)
    for one in range(count):
        if gains[one] > tolerance and _make(tour, _load(tour, change, starts[one], none)):
            gained, gains[one] = gained + gains[one], -np.inf
    for one in range(count):
        for other in range(
            max(one - _NEARBY, 0), min(one + _NEARBY, count) if gains[one] > 0 else 0
        ):
            if one != other and gains[one] + gains[other] > tolerance:
                edges = _load(tour, change, starts[other], _load(tour, change, starts[one], none))
                if _make(tour, edges):
                    gained += gains[one] + gains[other]
                    gains[one] = gains[other] = -np.inf
    rest, edges = 0.0, none
    for one in range(count):
        if gains[one] > -np.inf:
            rest, edges = rest + gains[one], _load(tour, change, starts[one], edges)
    if rest > -slack and _make(tour, edges):
        gained += rest
    while tour.counts[WAITING]:
        next_awake(tour)
    return gained


@inline
def _spare_side(tour: Tour, other: Tour, node: int) -> int:
    """A side of `node` whose edge is in `tour` but not in `other`, or -1."""
    if not linked(other, node, tour.links[node, 0]):
        return 0
    return -1 if linked(other, node, tour.links[node, 1]) else 1


@no_alloc
def _load(tour: Tour, change: np.ndarray, at: int, edges: int) -> int:
    """Add a cycle to an exchange of `edges` edges. Returns the new count, or -1 if it cannot."""
    first = 2 * edges
    while change[at] >= 0:
        if not 0 <= edges < MOST_EDGES or not linked(tour, change[at], change[at + 1]):
            return -1
        end = 2 * edges
        tour.ends[end], tour.ends[end + 1] = change[at], change[at + 1]
        onward = end + 2 if change[at + 2] >= 0 else first
        tour.mates[end + 1], tour.mates[onward] = onward, end + 1
        edges, at = edges + 1, at + 2
    return edges


@no_alloc
def _make(tour: Tour, edges: int) -> bool:
    if edges <= 0 or not is_tour(tour, edges):
        return False
    exchange(tour, edges)
    return True
