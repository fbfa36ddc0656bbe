"""Mending an exchange of edges that would leave several loops, so that it leaves one tour.

`cut[node, side]` is the end of the exchange that a node's link has become, or -1.
"""

import numpy as np

from antroute.casts import signed, unsigned
from antroute.jit import inline, no_alloc
from antroute.solver.problems.tsp.graph import price
from antroute.solver.problems.tsp.tour import MOST_EDGES, Tour, piece, split

_REACH = 500  # a join is sought among so many nodes at each end of each piece of a loop


@inline
def sever(tour: Tour, cut: np.ndarray, count: int, node: int, side: int) -> int:
    """Add a node's link to an exchange of `count` edges, unless it is there. Returns the count.

    The link's two ends start as each other's mates, which changes nothing yet.
    """
    if cut[node, side] >= 0:
        return count
    end, other = 2 * count, tour.links[node, side]
    tour.ends[end], tour.ends[end + 1] = node, other
    tour.mates[end], tour.mates[end + 1] = end + 1, end
    cut[node, side], cut[other, int(tour.links[other, 1] == node)] = end, end + 1
    return count + 1


@no_alloc
def splice(
    tour: Tour, cut: np.ndarray, inside: np.ndarray, count: int, gain: float
) -> tuple[int, float]:
    """Join the smallest loop to another, again and again, while the exchange still gains.

    Returns its new count of edges and its new gain. `inside` is a false flag for each place.
    """
    while gain > tour.graph.tolerance:
        split(tour, count)
        first = _smallest_loop(tour, count)
        if first < 0:
            return count, gain
        if count + 2 > MOST_EDGES:
            break
        _flag(tour, inside, first, True)
        loss, one, other = _cheapest_join(tour, cut, inside, first)
        _flag(tour, inside, first, False)
        gain -= loss
        if gain > tour.graph.tolerance:
            count = sever(tour, cut, count, one >> 1, one & 1)
            count = sever(tour, cut, count, other >> 1, other & 1)
            a, b = cut[one >> 1, one & 1], cut[other >> 1, other & 1]
            c, d = tour.mates[a], tour.mates[b]
            tour.mates[a], tour.mates[b], tour.mates[c], tour.mates[d] = b, a, d, c
    return count, 0.0


@inline
def _smallest_loop(tour: Tour, count: int) -> int:
    """An end on the loop with the fewest nodes, or -1 if there is only one loop."""
    seen, smallest, fewest = tour.kept, -1, len(tour.order)
    for end in range(2 * count):
        seen[end] = False
    for first in range(2 * count):
        end, nodes = signed(first), 0
        while not seen[end]:
            seen[end] = seen[tour.across[end]] = True
            nodes += piece(tour, end)[1]
            end = signed(tour.mates[tour.across[end]])
        if 0 < nodes < fewest:
            smallest, fewest = first, nodes
    return smallest


@no_alloc
def _flag(tour: Tour, inside: np.ndarray, first: int, value: bool) -> None:
    """Set the flags of the places on the loop through the end `first`."""
    end, size = first, len(inside)
    while True:
        start, nodes = piece(tour, end)
        for at in range(start, min(start + nodes, size)):
            inside[unsigned(at)] = value
        for at in range(start + nodes - size):
            inside[unsigned(at)] = value
        end = signed(tour.mates[tour.across[end]])
        if end == first:
            return


@no_alloc
def _cheapest_join(
    tour: Tour, cut: np.ndarray, inside: np.ndarray, first: int
) -> tuple[float, int, int]:
    """The least loss in swapping a link on the loop and one off it for two between them.

    Also returns those links, each as 2 × node + side. Their nodes are to be joined.
    """
    graph, end, size = tour.graph, first, len(inside)
    least, one, other = np.inf, 0, 0
    while True:
        start, nodes = piece(tour, end)
        for step in range(min(nodes, 2 * _REACH)):
            at = start + (step if step < _REACH else nodes - 1 - (step - _REACH))
            a = signed(tour.order[unsigned(at - size if at >= size else at)])
            for slot in range(graph.near.shape[1]):
                b = graph.near[unsigned(a), slot]
                if inside[unsigned(tour.place[b])]:
                    continue
                for side in range(2):
                    c, saved = _link(tour, cut, a, side)
                    for far_side in range(2):
                        d, also = _link(tour, cut, signed(b), far_side)
                        loss = graph.prices[a, slot] + price(graph, c, d) - saved - also
                        if loss < least:
                            least, one, other = loss, 2 * a + side, 2 * signed(b) + far_side
        end = signed(tour.mates[tour.across[end]])
        if end == first:
            return least, one, other


@inline
def _link(tour: Tour, cut: np.ndarray, node: int, side: int) -> tuple[int, float]:
    """A node's neighbour once the exchange is made, and the price of the edge to it."""
    end = cut[unsigned(node), side]
    if end < 0:
        return signed(tour.links[unsigned(node), side]), tour.spans[unsigned(node), side]
    other = signed(tour.ends[tour.mates[end]])
    return other, price(tour.graph, node, other)
