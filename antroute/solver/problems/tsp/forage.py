"""The focused ant: it rebuilds one region of a good tour, and costs about as much as it changes."""

from dataclasses import dataclass

import numpy as np

from antroute.jit import inline, no_alloc
from antroute.pheromone import attraction
from antroute.record import Record
from antroute.solver.ant import Ant, decide
from antroute.solver.problems.tsp.casts import signed
from antroute.solver.problems.tsp.graph import price
from antroute.solver.problems.tsp.improve import improve
from antroute.solver.problems.tsp.merge import revert
from antroute.solver.problems.tsp.tour import Tour, exchange, linked, split
from antroute.streams import below, uniform

SQUAD = 8  # ants that walk in one call, drawing from one stream
_CUTS = 40  # edges cut in a region
_SCOUTS = 1 / 3  # the share of ants that instead reconnect a few far-flung cuts at random


@dataclass(frozen=True, eq=False)
class Forager(Record):
    """One thread's copy of the source tour, and its working space."""

    tour: Tour
    source: Tour
    heuristics: np.ndarray  # of each node's candidates, raised to β
    cut: np.ndarray  # for each side of each node, the end that it has become, or -1
    free: np.ndarray  # by end
    options: np.ndarray
    components: np.ndarray
    weights: np.ndarray
    changes: np.ndarray  # the squad's changes, one after another
    stops: np.ndarray  # where each ant's ends


def forager(tour: Tour, source: Tour, heuristics: np.ndarray) -> Forager:
    size, width = heuristics.shape
    return Forager(
        tour,
        source,
        heuristics,
        cut=np.full((size, 2), -1, np.int32),
        free=np.zeros(2 * _CUTS, np.bool_),
        options=np.zeros(width, np.int64),
        components=np.zeros(width, np.int64),
        weights=np.zeros(width),
        changes=np.empty(3 * size * SQUAD, np.int32),
        stops=np.zeros(SQUAD, np.int64),
    )


@no_alloc
def forage(work: Forager, ant: Ant, ants: int, stride: int, depth: int) -> None:
    """Let each ant edit and improve the source tour, and write down what it changed."""
    written = 0
    for number in range(ants):
        if _rebuild(work, ant):
            improve(work.tour, stride, depth, signed(1 << 60), work.source.links)
            written += revert(work.tour, work.source, work.changes[written:])
        work.stops[number] = written


@no_alloc
def _rebuild(work: Forager, ant: Ant) -> bool:
    """Cut the tour in several places and walk the pieces in a new order, if one turns up."""
    tour = work.tour
    scout = uniform(ant.stream) < _SCOUTS
    wanted, hops = _CUTS, 1
    if scout:
        wanted, hops = 4 + below(ant.stream, 3), int(4 * 50 ** uniform(ant.stream))
    count = _cut(work, ant, wanted, hops)
    changed = False
    if count > 1:
        split(tour, count)
        for _ in range(5):
            changed = changed or _reconnect(work, ant, count, scout)
    for end in range(2 * count):
        work.cut[tour.ends[end], 0] = work.cut[tour.ends[end], 1] = -1
    if changed:
        exchange(tour, count)
    return changed


@inline
def _cut(work: Forager, ant: Ant, wanted: int, hops: int) -> int:
    """Wander from a random node, cutting an edge every few `hops`. Returns how many were cut."""
    tour, near = work.tour, work.tour.graph.near
    node, count, width = below(ant.stream, len(near)), 0, near.shape[1]
    for _ in range(8 * wanted):
        side = below(ant.stream, 2)
        other = tour.links[node, side]
        if tour.spans[node, side] > -np.inf and work.cut[node, side] < 0:
            tour.ends[2 * count], tour.ends[2 * count + 1] = node, other
            work.cut[node, side] = 2 * count
            work.cut[other, int(tour.links[other, 1] == node)] = 2 * count + 1
            count += 1
            if count == wanted:
                break
        for _ in range(hops):
            way = below(ant.stream, width + 2)
            node = signed(near[node, way] if way < width else tour.links[node, way - width])
    return count


@inline
def _reconnect(work: Forager, ant: Ant, count: int, scout: bool) -> bool:
    """From the far end of each piece, choose the next piece. Returns whether any edge is new."""
    tour, changed = work.tour, False
    for end in range(2 * count):
        work.free[end] = True
    entry = 0
    for left in range(count - 1, -1, -1):
        out = signed(tour.across[entry])
        work.free[entry] = work.free[out] = False
        entry = 0 if left == 0 else -1 if scout else _follow_trails(work, ant, tour.ends[out])
        if entry < 0:
            entry = _fall_back(work, ant, out, count, scout)
        tour.mates[out], tour.mates[entry] = entry, out
        changed |= not linked(tour, tour.ends[out], tour.ends[entry])
    return changed


@inline
def _follow_trails(work: Forager, ant: Ant, node: int) -> int:
    """A free end at one of the node's candidates, or -1."""
    near = work.tour.graph.near
    width, count = near.shape[1], 0
    for slot in range(width):
        end = work.cut[near[node, slot], 0]
        if end < 0 or not work.free[end]:
            end = work.cut[near[node, slot], 1]
        if end >= 0 and work.free[end]:
            component = signed(node) * width + slot
            weight = attraction(ant.trails[component], work.heuristics[node, slot], ant.alpha, 1.0)
            work.options[count], work.components[count], work.weights[count] = (
                end,
                component,
                weight,
            )
            count += 1
    chosen = decide(ant, work.components[:count], work.weights[:count])
    return work.options[chosen] if chosen >= 0 else -1


@inline
def _fall_back(work: Forager, ant: Ant, out: int, count: int, scout: bool) -> int:
    """The nearest free end; for a scout, any but the one that was cut from `out`."""
    tour, chosen, lowest = work.tour, 0, np.inf
    for end in range(2 * count):
        if work.free[end]:
            score = price(tour.graph, tour.ends[out], tour.ends[end])
            if scout and score < np.inf:
                score = uniform(ant.stream) + (end == out ^ 1)
            if score < lowest:
                chosen, lowest = end, score
    return chosen
