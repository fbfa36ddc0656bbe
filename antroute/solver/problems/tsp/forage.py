"""The focused ant, which improves its own tour with edges from a guide's tour.

The edges in which two tours differ form cycles that alternate between them. An ant walks these
cycles, and swapping the edges of one makes a new tour: Nagata and Kobayashi's edge assembly.
A trail is the share of the colony's tours that hold an edge. Of several swaps that gain, the ant
makes the one that gains most for the variety that it takes from the trails.
"""

import math
from dataclasses import dataclass

import numpy as np

from antroute.casts import signed
from antroute.jit import inline, no_alloc
from antroute.pheromone import attraction, deposit
from antroute.record import Record
from antroute.solver.ant import Ant
from antroute.solver.problems.tsp.graph import price
from antroute.solver.problems.tsp.splice import sever, splice
from antroute.solver.problems.tsp.tour import MOST_EDGES, Tour, exchange, linked, split
from antroute.streams import below

_NO_LOSS = 1e-9  # stands for the loss of variety in a swap that loses none


@dataclass(frozen=True, eq=False)
class Forager(Record):
    """One thread's working space."""

    leads: np.ndarray  # where each trail leads, from the lower-numbered node of its edge
    unshared: np.ndarray  # [node, own or guide's, side]: a neighbour yet to be walked to, or -1
    starts: np.ndarray  # the nodes at which the tours differ
    path: np.ndarray  # from an even step the ant takes its own edge, from an odd one the guide's
    steps: np.ndarray  # [node, even or odd]: its step on the path, or -1
    cut: np.ndarray  # these two are for `splice`
    inside: np.ndarray
    chosen: np.ndarray  # the ends and mates of the best swap so far


def forager(leads: np.ndarray) -> Forager:
    size = len(leads)
    return Forager(
        leads,
        unshared=np.full((size, 2, 2), -1, np.int32),
        starts=np.zeros(size, np.int32),
        path=np.zeros(2 * size + 1, np.int32),
        steps=np.full((size, 2), -1, np.int32),
        cut=np.full((size, 2), -1, np.int32),
        inside=np.zeros(size, np.bool_),
        chosen=np.zeros((2, 2 * MOST_EDGES), np.uint32),
    )


@no_alloc
def forage(
    work: Forager, ant: Ant, tour: Tour, guide: np.ndarray, share: float, choice: int
) -> tuple[float, int]:
    """Walk every cycle between a tour and the `guide`'s links, and swap one of every `choice`.

    `share` is one tour's part of a trail. Returns the gain and the number of cycles.
    """
    gained, cycles, last = 0.0, 0, signed(0)
    most, best_gain, best_count = 0.0, 0.0, signed(0)
    left = _next_start(work, ant, _compare(work, tour, guide))
    while left:
        first, last = _walk(work, ant, last)
        count, gain = _swap(work, tour, first, last)
        cycles, last = cycles + 1, first
        left = left if last else _next_start(work, ant, left)
        if gain > 0:
            loss = max(_variety_lost(work, ant, tour, count, share), _NO_LOSS)
            appeal = attraction(1 / loss, gain, ant.alpha, 1.0)
            if appeal > most:
                most, best_gain, best_count = appeal, gain, count
                for end in range(2 * count):
                    work.chosen[0, end], work.chosen[1, end] = tour.ends[end], tour.mates[end]
        if most > 0 and (cycles % choice == 0 or not left):
            for end in range(2 * best_count):
                tour.ends[end], tour.mates[end] = work.chosen[0, end], work.chosen[1, end]
            split(tour, best_count)
            exchange(tour, best_count)
            gained, most = gained + best_gain, 0.0
    return gained, cycles


@no_alloc
def relay(
    trails: np.ndarray, leads: np.ndarray, old: np.ndarray, new: np.ndarray, share: float
) -> None:
    """Move a tour's `share` of trail from its `old` links to its `new` ones."""
    width = leads.shape[1]
    for node in range(len(leads)):
        if old[node, 0] == new[node, 0] and old[node, 1] == new[node, 1]:
            continue
        for links, amount in (old, -share), (new, share):
            for other in links[node, 0], links[node, 1]:
                if other <= node:
                    continue
                trail = _trail(leads, node, signed(other))
                for slot in range(width if trail < 0 < amount else 0):
                    if trails[node * width + slot] < share / 2:  # a place that has fallen free
                        trail, leads[node, slot] = node * width + slot, other
                        break
                if trail >= 0:
                    deposit(trails, trail, max(amount, -trails[trail]))


@no_alloc
def _compare(work: Forager, tour: Tour, guide: np.ndarray) -> int:
    """Note the edges that only one of the tours has. Returns how many nodes have any."""
    count = 0
    for node in range(len(guide)):
        a, b, c, d = tour.links[node, 0], tour.links[node, 1], guide[node, 0], guide[node, 1]
        work.starts[count] = node
        count += not (((a == c) & (b == d)) | ((a == d) & (b == c)))
    for node in work.starts[:count]:
        for side in range(2):
            own, guided = tour.links[node, side], guide[node, side]
            shared = (own == guide[node, 0]) | (own == guide[node, 1])
            work.unshared[node, 0, side] = -1 if shared else signed(own)
            work.unshared[node, 1, side] = -1 if linked(tour, node, guided) else signed(guided)
    return count


@no_alloc
def _next_start(work: Forager, ant: Ant, left: int) -> int:
    """Begin the path at a node with edges yet to walk. Returns how many starts are `left`."""
    while left:
        at = below(ant.stream, left)
        work.path[0] = node = work.starts[at]
        if work.unshared[node, 0, 0] >= 0 or work.unshared[node, 0, 1] >= 0:
            break
        left -= 1
        work.starts[at] = work.starts[left]
    return left


@inline
def _walk(work: Forager, ant: Ant, last: int) -> tuple[int, int]:
    """Go on from the path's `last` step until it closes a cycle. Returns that cycle's steps."""
    node, unshared = signed(work.path[last]), work.unshared
    while True:
        whose = last & 1
        work.steps[node, whose] = last
        side = int(unshared[node, whose, 0] < 0)
        if not side and unshared[node, whose, 1] >= 0:
            side = below(ant.stream, 2)
        other = signed(unshared[node, whose, side])
        unshared[node, whose, side] = -1
        unshared[other, whose, int(unshared[other, whose, 1] == node)] = -1
        node, last = other, last + 1
        work.path[last] = node
        first = signed(work.steps[node, last & 1])
        if first >= 0:
            for step in range(first, last):
                work.steps[work.path[step], step & 1] = -1
            return first, last


@inline
def _swap(work: Forager, tour: Tour, first: int, last: int) -> tuple[int, float]:
    """Set out a cycle as an exchange that leaves one tour. Returns its edges and its gain, or 0."""
    path, gain, count = work.path, 0.0, signed(0)
    for step in range(first, last):
        a, b = path[step], path[step + 1]
        if linked(tour, a, b) == step & 1:  # an earlier swap has changed this edge
            return count, 0.0
        gain += (-1 if step & 1 else 1) * price(tour.graph, a, b)
    if gain <= tour.graph.tolerance or last - first > 2 * MOST_EDGES:
        return count, 0.0
    for step in range(first + (first & 1), last, 2):
        node = signed(path[step])
        count = sever(tour, work.cut, count, node, int(tour.links[node, 1] == path[step + 1]))
    for edge in range(count):
        onward = (2 * edge + 2) % (2 * count)
        tour.mates[2 * edge + 1], tour.mates[onward] = onward, 2 * edge + 1
    count, gain = splice(tour, work.cut, work.inside, count, gain)
    for end in range(2 * count):
        work.cut[tour.ends[end], 0] = work.cut[tour.ends[end], 1] = -1
    return count, gain


@inline
def _variety_lost(work: Forager, ant: Ant, tour: Tour, count: int, share: float) -> float:
    """How far an exchange would lower the entropy of the trails."""
    lost = 0.0
    for end in range(2 * count):
        node = signed(tour.ends[end])
        old, new = signed(tour.ends[end ^ 1]), signed(tour.ends[tour.mates[end]])
        for other, change in (old, -share), (new, share):
            if node < other and old != new:
                trail = _trail(work.leads, node, other)
                level = ant.trails[trail] if trail >= 0 else max(-change, 0.0)
                lost += _entropy(level) - _entropy(level + change)
    return lost


@inline
def _entropy(level: float) -> float:
    return -level * math.log(level) if level > 0 else 0.0


@inline
def _trail(leads: np.ndarray, low: int, high: int) -> int:
    """The component of the edge between two nodes, or -1 if it has no trail."""
    for slot in range(leads.shape[1]):
        if leads[low, slot] == high:
            return low * leads.shape[1] + slot
    return -1
