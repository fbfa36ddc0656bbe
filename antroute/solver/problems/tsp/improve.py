"""Lin and Kernighan's local search, with steps of several edges as in Helsgaun's version.

A chain removes only edges of the present tour, so it is tested by `is_tour` without being made.
The tour changes only when it gets shorter.
"""

import numpy as np

from antroute.casts import signed, unsigned
from antroute.jit import inline, no_alloc
from antroute.solver.problems.tsp.graph import price
from antroute.solver.problems.tsp.tour import WAITING, Tour, exchange, is_tour, linked, next_awake
from antroute.streams import below

_STROLL = 6  # steps; an even number, so that a walk from a city's exit ends at another exit


@no_alloc
def improve(tour: Tour, stride: int, depth: int, looks: int) -> None:
    """Look at up to `looks` waiting nodes.

    Each step of a chain tries every way to exchange `stride` more edges, up to `depth` in all.
    """
    while tour.counts[WAITING] > 0 and looks > 0:
        node, looks = next_awake(tour), looks - 1
        for side in range(2):
            tour.ends[0], tour.ends[1] = node, tour.links[node, side]
            tour.gains[1] = tour.spans[node, side]
            gain, count = 0.0, signed(1)
            while gain == 0 and count < depth:
                gain = _step(tour, count, count + stride)
                count += stride
            if gain > 0:
                break


@no_alloc
def kick(tour: Tour, stream: np.ndarray, tries: int) -> None:
    """Make changes that local search cannot easily undo: swap two stretches of the tour.

    The three edges that go lie a short random walk apart. About half of the `tries` succeed.
    """
    near, size = tour.graph.near, len(tour.order)
    for _ in range(tries):
        node, free = below(stream, size), True
        for end in range(0, 6, 2):
            onward, mate = tour.order[(tour.place[node] + 1) % size], (end + 3) % 6
            tour.ends[end], tour.ends[end + 1] = node, onward
            tour.mates[end], tour.mates[mate] = mate, end
            free &= tour.spans[node, int(tour.links[node, 1] == onward)] > -np.inf
            for _ in range(_STROLL):
                node = signed(near[node, below(stream, near.shape[1])])
        if free and is_tour(tour, 3):
            exchange(tour, 3)


@no_alloc
def _step(tour: Tour, first: int, last: int) -> float:
    """Extend a chain of `first` removed edges to at most `last`.

    Makes the first exchange that gains, and returns the gain. Failing that, returns 0 with the
    most promising valid chain of `last` edges in place, or -1 if there is none.
    """
    graph, ends, gains, tried = tour.graph, tour.ends, tour.gains, tour.tried
    options, tolerance = 2 * graph.near.shape[1], graph.tolerance
    most, level, option = -np.inf, first, 0
    while True:
        tail, slot = ends[unsigned(2 * level - 1)], unsigned(option >> 1)
        gain = gains[level] - graph.prices[tail, slot] if option < options else 0.0
        if gain <= tolerance:  # candidates only get dearer
            if level == first:
                break
            level -= 1
            option = tried[level]
            continue
        joined, side = graph.near[tail, slot], unsigned(option & 1)
        if linked(tour, tail, joined):
            option += 2
            continue
        option += 1
        freed = tour.links[joined, side]
        gain += tour.spans[joined, side]
        onward = gain - graph.prices[freed, 0] > tolerance
        if gain == -np.inf:
            continue
        ends[unsigned(2 * level)], ends[unsigned(2 * level + 1)] = joined, freed
        closed = gain - price(graph, freed, ends[0])
        if closed > tolerance and _closes(tour, level + 1):
            exchange(tour, level + 1)
            return closed
        if not onward:
            continue
        if level + 1 < last:
            if not _repeats(tour, level):
                tried[level], gains[level + 1] = option, gain
                level, option = level + 1, 0
        elif gain > most and closed > -np.inf and _closes(tour, last):
            most = gain
            for end in range(2 * first, 2 * last):
                tour.kept[end] = ends[end]
    for end in range(2 * first, 2 * last):
        ends[end] = tour.kept[end]
    gains[last] = most
    return 0.0 if most > -np.inf else -1.0


@inline
def _repeats(tour: Tour, edge: int) -> bool:
    """Whether the chain has removed this edge before."""
    ends, found = tour.ends, False
    a, b = ends[2 * edge], ends[2 * edge + 1]
    for end in range(2 * edge):
        found |= (ends[unsigned(end)] == a) & (ends[unsigned(end ^ 1)] == b)
    return found


@inline
def _closes(tour: Tour, count: int) -> bool:
    """Whether joining the chain's two loose ends gives a tour."""
    for edge in range(1, count):
        tour.mates[2 * edge - 1], tour.mates[2 * edge] = 2 * edge, 2 * edge - 1
    tour.mates[0], tour.mates[2 * count - 1] = 2 * count - 1, 0
    return is_tour(tour, count)
