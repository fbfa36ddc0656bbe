"""OSPF weights tuned to a traffic matrix, after Fortz and Thorup (INFOCOM 2000).

The two moves are theirs: change one weight, or even out a router's paths to one destination. The
search starts from weights that follow the load, and anneals.
"""

import logging
import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from antroute.jit import inline, no_alloc
from antroute.network.bounds import routable
from antroute.network.model import Network
from antroute.network.objectives import (
    DELAY,
    FAILURE,
    KNEES,
    LOAD,
    OBJECTIVES,
    SLOPES,
    Objective,
    total_cost,
)
from antroute.network.paths import bridges, distances, ecmp_load
from antroute.network.reroute import LOGGED, WORK, Routing, reroute, start, undo
from antroute.streams import below, exponential, stream, uniform

# The heaviest weight, and the median at the start. Few values give many even splits, and many
# give fine control; either can win, so the search runs in both ranges.
RANGES = ((1000, 60), (20, 5))

_RUGGED = 60  # routers
_SLOW = 900_000  # routers × arcs
_OPENING_ROUNDS = 50
_HEAT, _COOLING = 0.2, 40.0  # the first temperature, in mean costs of an arc, and its fall
_FAILURE_ROUNDS, _NEW_FAILURES = 5, 3  # each round adds the worst few to those that are searched


def tuned_weights(
    network: Network, demand: np.ndarray, objective: str = "load", packet_bits: float = 4096
) -> np.ndarray:
    """Whole-number costs by arc under which ECMP carries `demand`, in bit/s, at a low cost."""
    demand = routable(network, demand)
    if not demand.any():
        return np.ones(network.arcs)
    if network.size * network.arcs > _SLOW / (1 + 4 * (objective == "failure")):
        logging.getLogger("antroute").warning("Tuning OSPF's weights will take a minute or more.")
    trips = distances(network, network.delay + packet_bits / network.capacity)
    trip = float(trips.T[demand > 0].mean())
    goal = Objective(
        OBJECTIVES.index(objective), network.capacity, network.delay, packet_bits, trip
    )
    intact = replace(goal, kind=LOAD) if goal.kind == FAILURE else goal
    found = []
    for heaviest, typical in RANGES:
        weights = _opening(network, demand, intact, heaviest, typical)
        if network.size > _RUGGED:  # a smooth cost of the peaks leads past the worst local optima
            _search(network, demand, replace(goal, kind=FAILURE), weights, heaviest)
        found.append((_search(network, demand, intact, weights, heaviest), weights))
    best = min(found, key=lambda pair: pair[0])[1]
    return _for_failures(network, demand, goal, best) if goal.kind == FAILURE else best


def _opening(
    network: Network, demand: np.ndarray, objective: Objective, heaviest: int, typical: int
) -> np.ndarray:
    """The best of inverse capacities, of an empty network's marginal costs, and of those costs
    eased toward the slope of Fortz and Thorup's."""
    tried = []

    def utilisation(level: np.ndarray) -> np.ndarray:
        weights = np.clip(np.round(typical * np.exp(level - np.median(level))), 1, heaviest)
        load = ecmp_load(network, weights, demand)
        tried.append((total_cost(objective, load), weights))
        return load / network.capacity

    utilisation(-np.log(network.capacity))
    trips = np.log(network.delay + objective.packet_bits / network.capacity)
    middles = (KNEES + np.append(KNEES[1:], 1.5)) / 2
    for base in [0.0, trips][: 1 + (objective.kind == DELAY)]:
        level = np.zeros(network.arcs)
        for count in range(_OPENING_ROUNDS):
            slopes = np.interp(utilisation(base + level), middles, np.log(SLOPES))
            level += (slopes - level) / (20 + 6 * count)
    return min(tried, key=lambda pair: pair[0])[1]


def _for_failures(
    network: Network, demand: np.ndarray, objective: Objective, tuned: np.ndarray
) -> np.ndarray:
    """Lower the peak utilisation after the worst failure of a link that is not a bridge."""
    links = np.setdiff1d(network.links, bridges(network))
    most = max(int(3e7 / (network.size * network.arcs)), 20)  # only the busiest, if there are more
    tried = []

    def worst_first(weights: np.ndarray) -> list[int]:
        load = ecmp_load(network, weights, demand)
        cuts = sorted(links.tolist(), key=lambda arc: -load[arc] - load[network.reverse[arc]])[
            :most
        ]
        loads = [load, *(ecmp_load(network, _without(network, weights, c), demand) for c in cuts)]
        peaks = (loads / network.capacity).max(axis=1)
        tried.append((peaks.max(), weights.copy(), [cuts[i] for i in np.argsort(-peaks[1:])]))
        return tried[-1][2]

    usual = network.weight if (network.weight > 0).all() else 1 / network.capacity
    heaviest, searched = 65535, list[int]()
    for weights in tuned, np.minimum(np.round(10 * usual / usual.min()), heaviest):
        worst_first(weights)
    _, weights, cuts = min(tried, key=lambda trial: trial[0])
    weights = weights.copy()
    for _ in range(_FAILURE_ROUNDS):
        searched += [cut for cut in cuts if cut not in searched][:_NEW_FAILURES]
        _search(network, demand, objective, weights, heaviest, searched)
        cuts = worst_first(weights)
    return min(tried, key=lambda trial: trial[0])[1]


def _without(network: Network, weights: np.ndarray, arc: int) -> np.ndarray:
    weights = weights.copy()
    weights[[arc, network.reverse[arc]]] = np.inf
    return weights


def _search(
    network: Network,
    demand: np.ndarray,
    objective: Objective,
    weights: np.ndarray,
    heaviest: int,
    cuts: Sequence[int] = (),
) -> float:
    """Improve `weights` for the intact network and for each cut together. Returns their cost."""
    # The budget counts arcs visited, so the result does not depend on the machine.
    size = network.size * network.arcs
    work = min(6000 * size * math.sqrt(network.arcs), 1e8 + 500 * size, 1e9)
    states = np.array([weights, *(_without(network, weights, cut) for cut in cuts)])
    routing, random = start(network, demand, states), stream(len(cuts))
    trial, kept, before = np.empty((3, network.arcs))
    return _anneal(routing, objective, weights, trial, kept, before, random, work, heaviest)


@no_alloc
def _anneal(
    routing: Routing,
    objective: Objective,
    best: np.ndarray,
    weights: np.ndarray,
    kept: np.ndarray,
    before: np.ndarray,
    random: np.ndarray,
    work: float,
    heaviest: int,
) -> float:
    """Leaves the best weights found in `best`, and returns their cost."""
    load, capacity, arcs = routing.load, objective.capacity, len(best)
    heat = _HEAT * (5 if objective.kind == FAILURE else 1)
    _copy(best, weights, 0, arcs)
    cost = least = total_cost(objective, load)
    while routing.counters[WORK] < work:
        place = below(random, len(load))  # an arc, in one of the network's states
        crowded = uniform(random) < 0.3
        for _ in range(crowded * max(8, len(load) // 25)):
            rival = below(random, len(load))
            if load[rival] * capacity[place % arcs] > load[place] * capacity[rival % arcs]:
                place = rival
        arc = place % arcs
        router = routing.target[routing.reverse[arc]]
        first, last = routing.first[router], routing.first[router + 1]
        _copy(weights, kept, first, last)
        if uniform(random) < 0.3:
            _even_out(routing, weights, place, random, heaviest)
        else:
            step = 1 + int(exponential(random) * weights[arc] / 5)
            weight = weights[arc] + (step if uniform(random) < (0.7 if crowded else 0.5) else -step)
            weights[arc] = 1 if weight < 1 else heaviest if weight > heaviest else weight
        routing.counters[LOGGED] = 0
        _set_weights(routing, weights, router, before, True)

        trial = total_cost(objective, load)
        temperature = heat * least / len(load) / _COOLING ** (routing.counters[WORK] / work)
        routing.counters[WORK] += len(load) // 8
        if trial > cost + temperature * exponential(random):
            undo(routing)
            _copy(kept, weights, first, last)
            _set_weights(routing, weights, router, before, False)
        elif (cost := trial) < least:
            least = cost
            _copy(weights, best, 0, arcs)
    return least


@no_alloc
def _set_weights(
    routing: Routing, weights: np.ndarray, router: int, before: np.ndarray, follow: bool
) -> None:
    """Give a router its weights in every state, except on a link that has failed there."""
    first, last = routing.first[router], routing.first[router + 1]
    for state in range(len(routing.weights) // len(weights)):
        for arc in range(first, last):
            before[arc - first] = routing.weights[state * len(weights) + arc]
            if before[arc - first] < np.inf:
                routing.weights[state * len(weights) + arc] = weights[arc]
        if follow:
            reroute(routing, routing.target[routing.reverse[state * len(weights) + first]], before)


@no_alloc
def _even_out(
    routing: Routing, weights: np.ndarray, place: int, random: np.ndarray, heaviest: int
) -> None:
    """Make an arc and another of its router's ports begin shortest paths to some destination."""
    distance = routing.distance[below(random, len(routing.distance))]
    router = routing.target[routing.reverse[place]]
    if not 0 < distance[router] < np.inf:
        return
    goal = distance[router]
    if uniform(random) < 0.3:
        goal = routing.weights[place] + distance[routing.target[place]]
    first, last = routing.first[router], routing.first[router + 1]
    other = first + below(random, last - first)
    for port in range(first, last):
        weight = goal - distance[routing.target[port]]
        chosen = (port == place) | (port == other)
        if 1 <= weight <= heaviest and (chosen or weight > routing.weights[port]):
            weights[port % len(weights)] = weight


@inline
def _copy(source: np.ndarray, out: np.ndarray, first: int, last: int) -> None:
    for arc in range(first, last):
        out[arc] = source[arc]
