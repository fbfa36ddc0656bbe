"""ECMP loads kept up to date while one router's weights change, with a way back.

Only the routers whose distance or flow changes are visited, after Ramalingam and Reps.
Weights are whole numbers, so distances compare exactly.
"""

from dataclasses import dataclass

import numpy as np

from antroute.jit import inline, no_alloc
from antroute.network.heap import pop, push
from antroute.network.model import Network
from antroute.network.paths import distances
from antroute.record import Record

LOGGED, WORK, _STAMP = range(3)  # the counters


@dataclass(frozen=True, eq=False)
class Routing(Record):
    first: np.ndarray
    target: np.ndarray
    reverse: np.ndarray
    weights: np.ndarray
    demand: np.ndarray  # [destination, router]
    distance: np.ndarray  # [destination, router]
    flow: np.ndarray  # [destination, arc]
    load: np.ndarray
    log_place: np.ndarray  # what to undo: the destination, and an arc or ~router
    log_value: np.ndarray
    counters: np.ndarray
    moved: np.ndarray  # the routers whose distance changed
    stamps: np.ndarray  # by router: marks those in `moved`, then those queued for new flows
    keys: np.ndarray
    items: np.ndarray


def start(network: Network, demand: np.ndarray, weights: np.ndarray) -> Routing:
    """The routing of `demand[source, target]` under these weights.

    Each row of weights gets a copy of the network, whose routers and arcs follow the last one's.
    """
    ends, states = np.flatnonzero(demand.any(axis=0)), np.atleast_2d(weights)
    size, arcs = len(states) * network.size, states.size
    copies = np.arange(len(states))[:, None]
    most_changes = 2 * len(ends) * (size + arcs)
    routing = Routing(
        np.append(network.first[:-1] + copies * network.arcs, arcs),
        np.ravel(network.target + copies * network.size),
        np.ravel(network.reverse + copies * network.arcs),
        states.astype(float).ravel(),
        np.ascontiguousarray(np.tile(demand.T[ends], len(states))),
        np.hstack([distances(network, state, ends) for state in states]),
        np.zeros((len(ends), arcs)),
        np.zeros(arcs),
        np.empty((most_changes, 2), np.int32),
        np.empty(most_changes),
        np.zeros(3, np.int64),
        np.arange(size),
        np.zeros(size, np.int64),
        np.empty(size + arcs),
        np.empty(size + arcs, np.int64),
    )
    _load_all(routing)
    return routing


@no_alloc
def reroute(routing: Routing, router: int, before: np.ndarray) -> None:
    """Follow a change in the router's weights, which were `before` (by port)."""
    first = routing.first[router]
    for end in range(len(routing.distance)):
        distance = routing.distance[end]
        if not 0 < distance[router] < np.inf:
            continue
        least, changed = np.inf, False
        for arc in range(first, routing.first[router + 1]):
            beyond = distance[routing.target[arc]]
            through = routing.weights[arc] + beyond
            least = through if through < least else least
            changed |= (through <= distance[router]) != (
                before[arc - first] + beyond == distance[router]
            )
        if changed or least != distance[router]:
            routing.moved[0] = router
            count = 1 if least == distance[router] else _new_distances(routing, end, router, least)
            _new_flows(routing, end, count)
    routing.counters[WORK] += len(routing.distance) // 4


@no_alloc
def undo(routing: Routing) -> None:
    """Take back what is logged. The weights are the caller's to restore."""
    for entry in range(routing.counters[LOGGED] - 1, -1, -1):
        end, place = routing.log_place[entry, 0], routing.log_place[entry, 1]
        if place < 0:
            routing.distance[end, ~place] = routing.log_value[entry]
        else:
            routing.load[place] += routing.log_value[entry] - routing.flow[end, place]
            routing.flow[end, place] = routing.log_value[entry]


@no_alloc
def _load_all(routing: Routing) -> None:
    for end in range(len(routing.distance)):
        routing.counters[LOGGED] = 0
        _new_flows(routing, end, len(routing.moved))
    routing.counters[WORK] = routing.counters[LOGGED] = 0


@no_alloc
def _new_distances(routing: Routing, end: int, router: int, least: float) -> int:
    """List the routers whose distance changes in `moved`, set their distances, and count them."""
    first, target, reverse = routing.first, routing.target, routing.reverse
    distance, weights, moved = routing.distance[end], routing.weights, routing.moved
    keys, items, stamps = routing.keys, routing.items, routing.stamps
    routing.counters[_STAMP] += 1
    stamp = stamps[router] = routing.counters[_STAMP]
    count, size = 1, 0
    _log(routing, end, ~router, distance[router])
    if least < distance[router]:
        distance[router] = least
        size = push(keys, items, size, least, router)
    else:
        # Forget the distance of every router whose shortest paths all lead through this one.
        distance[router] = np.inf
        done = 0
        while done < count:
            for out in range(first[moved[done]], first[moved[done] + 1]):
                near = target[out]
                if 0 < distance[near] < np.inf and _best(routing, end, near) > distance[near]:
                    _log(routing, end, ~near, distance[near])
                    distance[near], stamps[near], moved[count] = np.inf, stamp, near
                    count += 1
            done += 1
        for lost in moved[:count]:
            distance[lost] = _best(routing, end, lost)
            if distance[lost] < np.inf:
                size = push(keys, items, size, distance[lost], lost)
    while size:
        key, settled = keys[0], items[0]
        size = pop(keys, items, size)
        if key > distance[settled]:
            continue
        for out in range(first[settled], first[settled + 1]):
            near, through = target[out], key + weights[reverse[out]]
            if through < distance[near]:
                if stamps[near] != stamp:
                    _log(routing, end, ~near, distance[near])
                    stamps[near], moved[count] = stamp, near
                    count += 1
                distance[near] = through
                size = push(keys, items, size, through, near)
    routing.counters[WORK] += 2 * count
    return count


@no_alloc
def _new_flows(routing: Routing, end: int, count: int) -> None:
    """Split afresh at the moved routers and their neighbours, and pass the changes downstream."""
    first, target, reverse = routing.first, routing.target, routing.reverse
    distance, flow, weights = routing.distance[end], routing.flow[end], routing.weights
    routing.counters[_STAMP] += 1
    size = 0
    for router in routing.moved[:count]:
        for out in range(first[router], first[router + 1]):
            near, back = target[out], reverse[out]
            # Flow leaves an arc that is no longer on a shortest path, and may enter a new one.
            for arc, tail, head in ((out, router, near), (back, near, router)):
                shortest = distance[tail] == weights[arc] + distance[head]
                if shortest != (flow[arc] > 0):
                    size = _queue(routing, end, tail, size)
                    if not shortest:
                        _set_flow(routing, end, arc, 0.0)
                        size = _queue(routing, end, head, size)
    while size:
        router = routing.items[0]
        size = pop(routing.keys, routing.items, size)
        total, ways = routing.demand[end, router], 0
        for arc in range(first[router], first[router + 1]):
            total += flow[reverse[arc]]
            ways += distance[router] == weights[arc] + distance[target[arc]]
        for arc in range(first[router], first[router + 1]):
            shortest = distance[router] == weights[arc] + distance[target[arc]]
            if shortest and flow[arc] != total / ways:
                _set_flow(routing, end, arc, total / ways)
                size = _queue(routing, end, target[arc], size)
        routing.counters[WORK] += first[router + 1] - first[router]


@inline
def _best(routing: Routing, end: int, router: int) -> float:
    least = np.inf
    for arc in range(routing.first[router], routing.first[router + 1]):
        through = routing.weights[arc] + routing.distance[end, routing.target[arc]]
        least = through if through < least else least
    return least


@inline
def _queue(routing: Routing, end: int, router: int, size: int) -> int:
    """Queue a router once, farthest first."""
    distance = routing.distance[end, router]
    if routing.stamps[router] == routing.counters[_STAMP] or not 0 < distance < np.inf:
        return size
    routing.stamps[router] = routing.counters[_STAMP]
    return push(routing.keys, routing.items, size, -distance, router)


@inline
def _set_flow(routing: Routing, end: int, arc: int, value: float) -> None:
    _log(routing, end, arc, routing.flow[end, arc])
    routing.load[arc] += value - routing.flow[end, arc]
    routing.flow[end, arc] = value


@inline
def _log(routing: Routing, end: int, place: int, value: float) -> None:
    entry = routing.counters[LOGGED]
    routing.log_place[entry, 0], routing.log_place[entry, 1] = end, place
    routing.log_value[entry] = value
    routing.counters[LOGGED] += 1
