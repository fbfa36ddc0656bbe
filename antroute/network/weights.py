"""OSPF weights tuned to a traffic matrix, after Fortz and Thorup (INFOCOM 2000).

The cost is theirs up to 95% utilisation, and so are the two moves: change one weight, or even out a
router's paths to one destination. The search starts from weights that follow the load, and anneals.
"""

import math

import numpy as np

from antroute.jit import no_alloc
from antroute.network.bounds import routable
from antroute.network.model import Network
from antroute.network.paths import ecmp_load
from antroute.network.reroute import WORK, Routing, reroute, start, undo
from antroute.streams import below, exponential, stream, uniform

# The heaviest weight, and the median at the start. Few values give many even splits, and many
# give fine control; either can win, so the search runs in both ranges.
RANGES = ((250, 16), (20, 5))

# The cost of an arc's load climbs at these slopes from these utilisations on. Fortz and Thorup's
# slope stays at 70 up to 1, which lets a link run almost full and its queue grow long.
_KNEES = np.array([0, 1 / 3, 2 / 3, 0.9, 0.95, 1])
_SLOPES = np.array([1.0, 3, 10, 70, 500, 5000])
_BENDS = np.diff(_SLOPES, prepend=0)
_OPENING_ROUNDS = 50
_HEAT, _COOLING = 0.2, 40.0  # the first temperature, in mean costs of an arc, and its fall


def tuned_weights(network: Network, demand: np.ndarray, seed: int = 0) -> np.ndarray:
    """Whole-number costs by arc under which ECMP carries `demand`, in bit/s, at a low cost."""
    demand = routable(network, demand)
    if not demand.any():
        return np.ones(network.arcs)
    # The budget counts arcs visited, so the result does not depend on the machine.
    size = network.size * network.arcs
    work = min(6000 * size * math.sqrt(network.arcs), 1.5e8 + 50 * size)

    def search(heaviest: int, typical: int) -> tuple[float, np.ndarray]:
        best = _opening(network, demand, heaviest, typical)
        routing, scratch = start(network, demand, best), np.empty(network.arcs)
        return _anneal(routing, network.capacity, best, scratch, stream(seed), work, heaviest), best

    return min((search(*limits) for limits in RANGES), key=lambda found: found[0])[1]


@no_alloc
def congestion(load: np.ndarray, capacity: np.ndarray) -> float:
    """The cost of these loads."""
    total = 0.0
    for piece in range(len(_KNEES)):
        for arc in range(len(load)):
            excess = load[arc] - _KNEES[piece] * capacity[arc]
            total += _BENDS[piece] * excess if excess > 0 else 0.0
    return total


def _opening(network: Network, demand: np.ndarray, heaviest: int, typical: int) -> np.ndarray:
    """The best of inverse capacities, equal weights, and weights eased toward the cost's slope."""
    capacity = network.capacity
    tried = []

    def utilisation(level: np.ndarray) -> np.ndarray:
        weights = np.clip(np.round(typical * np.exp(level - np.median(level))), 1, heaviest)
        load = ecmp_load(network, weights, demand)
        tried.append((congestion(load, capacity), weights))
        return load / capacity

    utilisation(-np.log(capacity))
    level = np.zeros(network.arcs)
    middles = (_KNEES + np.append(_KNEES[1:], 1.5)) / 2
    for count in range(_OPENING_ROUNDS):
        level += (np.interp(utilisation(level), middles, np.log(_SLOPES)) - level) / (
            20 + 6 * count
        )
    return min(tried, key=lambda pair: pair[0])[1]


@no_alloc
def _anneal(
    routing: Routing,
    capacity: np.ndarray,
    best: np.ndarray,
    before: np.ndarray,
    random: np.ndarray,
    work: float,
    heaviest: int,
) -> float:
    """Leaves the best weights found in `best`, and returns their cost."""
    weights, load = routing.weights, routing.load
    cost = least = congestion(load, capacity)
    while routing.counters[WORK] < work:
        arc = below(random, len(weights))
        crowded = uniform(random) < 0.3
        for _ in range(8 * crowded):
            rival = below(random, len(weights))
            if load[rival] * capacity[arc] > load[arc] * capacity[rival]:
                arc = rival
        router = routing.target[routing.reverse[arc]]
        first, ports = routing.first[router], routing.first[router + 1] - routing.first[router]
        for port in range(ports):
            before[port] = weights[first + port]
        if uniform(random) < 0.3:
            _even_out(routing, router, arc, random, heaviest)
        else:
            step = 1 + int(exponential(random) * weights[arc] / 5)
            weight = weights[arc] + (step if uniform(random) < (0.7 if crowded else 0.5) else -step)
            weights[arc] = 1 if weight < 1 else heaviest if weight > heaviest else weight
        reroute(routing, router, before)

        trial = congestion(load, capacity)
        temperature = _HEAT * least / len(weights) / _COOLING ** (routing.counters[WORK] / work)
        if trial > cost + temperature * exponential(random):
            undo(routing)
            for port in range(ports):
                weights[first + port] = before[port]
        elif (cost := trial) < least:
            least = cost
            for each in range(len(weights)):
                best[each] = weights[each]
    return least


@no_alloc
def _even_out(routing: Routing, router: int, arc: int, random: np.ndarray, heaviest: int) -> None:
    """Make `arc` and another of the router's ports begin shortest paths to some destination."""
    distance = routing.distance[below(random, len(routing.distance))]
    if not 0 < distance[router] < np.inf:
        return
    goal = distance[router]
    if uniform(random) < 0.3:
        goal = routing.weights[arc] + distance[routing.target[arc]]
    first, last = routing.first[router], routing.first[router + 1]
    other = first + below(random, last - first)
    for port in range(first, last):
        weight = goal - distance[routing.target[port]]
        chosen = (port == arc) | (port == other)
        if 1 <= weight <= heaviest and (chosen or weight > routing.weights[port]):
            routing.weights[port] = weight
