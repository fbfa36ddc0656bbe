"""The best that any routing could do: the least peak utilisation and the least mean delay.

Both improve a flow while they adjust a toll on each arc. The flow gives an upper bound, shortest
paths under the tolls give a lower one, and the search ends when the two agree.
"""

import numpy as np

from antroute.network.flows import Flow
from antroute.network.model import Network
from antroute.network.paths import components

_EXACT_UP_TO = 60_000  # routers × arcs
_FINE_UP_TO = 2_000_000
_MOST_PASSES = 4_000
_PASSES_PER_CHECK = 8
_PASSES_TO_FIT = 48  # after which it is worth asking whether the demand fits at all
_FIRMEST = 4.0
_FULL = 0.99995


def routable(
    network: Network, demand: np.ndarray, capacity: np.ndarray | None = None
) -> np.ndarray:
    """The demand without the pairs that are cut off. A capacity of 0 marks a dead link."""
    part = components(network, _capacity(network, capacity) > 0)
    return np.where((part[:, None] == part) & ~np.eye(network.size, dtype=bool), demand, 0.0)


def peak_tolerance(network: Network) -> float:
    """The share by which `least_peak_utilisation` may lie below the true value."""
    size = network.size * network.arcs
    return 0.0 if size <= _EXACT_UP_TO else 1e-3 if size <= _FINE_UP_TO else 1e-2


def delay_tolerance(network: Network) -> float:
    """The share by which `optimal_delay` may lie above the true value."""
    return peak_tolerance(network) or 1e-4


def least_peak_utilisation(
    network: Network,
    demand: np.ndarray,
    capacity: np.ndarray | None = None,
    *,
    tolerance: float = 0.0,
    at_least: float = 0.0,
) -> float:
    """The lowest utilisation of the busiest arc that any routing of the routable demand reaches.

    It comes sooner with a `tolerance` above `peak_tolerance`, or a known lower bound `at_least`.
    """
    capacity = _capacity(network, capacity)
    demand = routable(network, demand, capacity)
    if not (total := demand.sum()):
        return 0.0
    alive = capacity > 0
    room = np.where(alive, capacity / capacity.max(), 1.0)
    length = np.where(alive, 1 / room, np.inf)
    flow = Flow(network, demand / total, length)
    tolerance = max(tolerance, peak_tolerance(network))
    tolls = np.zeros(network.arcs)  # for a unit of utilisation; they sum to 1
    lower, upper, firmness = at_least * capacity.max() / total, np.inf, _FIRMEST
    for step in range(_MOST_PASSES):
        used = flow.load / room
        upper = min(upper, used.max())
        stiffness = firmness * (tolls + 1 / network.arcs) / upper
        tolls = np.maximum(_level(tolls + stiffness * used, stiffness), 0)
        if step % _PASSES_PER_CHECK == 0:
            paid = flow.cheapest(np.where(alive, tolls / room, np.inf))
            lower = max(lower, paid)
            firmness = _adapt(firmness, tolls @ used - paid, used.max() - tolls @ used)
            if upper <= lower * (1 + (tolerance or 1e-3)):
                break
        offset = _level(tolls + stiffness * used, stiffness) - stiffness * used
        # A charge for length, fading with the gap, keeps flow off needless detours.
        base = 0.1 * (1 - lower / upper) / network.arcs * length
        flow.rebalance(base, (offset / room, stiffness / room**2))
    if upper > lower * (1 + (tolerance or 1e-12)):
        from antroute.network.simplex import polish

        lower = polish(flow, room * alive, lower)
    return float(lower * total / capacity.max())


def optimal_delay(
    network: Network,
    demand: np.ndarray,
    packet_bits: float,
    capacity: np.ndarray | None = None,
    delay: np.ndarray | None = None,
) -> float | None:
    """The mean delay of a packet under the best fixed split, with M/M/1 links and propagation.

    None if there is no routable demand, more than the network can carry, or so nearly that much
    that no value can be certified.
    """
    capacity = _capacity(network, capacity)
    demand = routable(network, demand, capacity)
    if not (total := demand.sum()):
        return None
    alive = capacity > 0
    room = np.where(alive, capacity, capacity.max()) / total
    service = packet_bits / total / room
    delay = network.delay if delay is None else delay
    base = np.where(alive, delay + service, np.inf)
    flow = Flow(network, demand / total, base)
    hop = flow.load[alive] @ base[alive] / flow.load.sum()
    tolls = np.zeros(network.arcs)  # marginal queueing delay
    stiffness = tolls + hop
    lower, upper, firmness = 0.0, np.inf, _FIRMEST
    for step in range(_MOST_PASSES):
        used = flow.load / room
        if step % _PASSES_PER_CHECK == 0:
            typical = hop + tolls + tolls @ flow.load / flow.load.sum()
            stiffness = np.sqrt(stiffness * typical * firmness)
        tolls, _ = _queue_toll(service, tolls + stiffness * used, stiffness)
        if used.max() < 1:
            upper = min(upper, flow.load @ (delay + service / (1 - used)))
        if step % _PASSES_PER_CHECK == 0:
            paid = flow.cheapest(base + tolls)
            lower = max(lower, paid - room @ (np.sqrt(tolls + service) - np.sqrt(service)) ** 2)
            if upper <= lower * (1 + delay_tolerance(network)):
                return float(upper)
            expected = 1 - np.sqrt(service / (tolls + service))
            detours = flow.load[alive] @ (base + tolls)[alive] - paid
            firmness = _adapt(firmness, detours, (tolls * room) @ np.abs(used - expected))
        if step == _PASSES_TO_FIT and upper == np.inf:
            if flow.cheapest(np.where(alive, tolls, np.inf)) > tolls @ room:
                break  # even on its cheapest paths it would pay more than full links collect
            peak = least_peak_utilisation(network, demand, capacity)
            if peak * (1 + peak_tolerance(network)) > _FULL:
                break
        ahead, slope = _queue_toll(service, tolls + stiffness * used, stiffness)
        flow.rebalance(
            base, (ahead - slope * used, slope / room), (tolls - stiffness, stiffness / room)
        )
    return None


def _adapt(firmness: float, detours: float, mismatch: float) -> float:
    """Firm tolls settle sooner, but oscillate if they move faster than the flow can follow.

    So balance what the flow overpays against how far its loads are from those the tolls expect.
    """
    return firmness / 2 if detours > mismatch else min(firmness * 1.5, _FIRMEST)


def _level(push: np.ndarray, stiffness: np.ndarray) -> np.ndarray:
    """`push − stiffness × peak`, with the peak at which the positive results sum to 1."""
    order = np.argsort(-push / stiffness)
    peak = ((np.cumsum(push[order]) - 1) / np.cumsum(stiffness[order])).max()
    return push - stiffness * peak


def _queue_toll(
    service: np.ndarray, push: np.ndarray, stiffness: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Solve toll(u) + stiffness × u = push, where toll(u) = service / (1 − u)² − service.

    Returns the toll, and its slope with respect to the utilisation behind `push`.
    """
    excess = push + service - stiffness
    # Newton's method on the idle share, 1 − u, rises to the root from this start.
    crowded = np.sqrt(service / 2 / np.maximum(excess, 1e-200))
    idle = np.maximum(np.minimum(np.cbrt(service / stiffness / 2), crowded), -excess / stiffness)
    for _ in range(6):
        toll = service / (idle * idle)
        idle += (toll - stiffness * idle - excess) / (2 * toll / idle + stiffness)
    toll = service / (idle * idle)
    return np.maximum(toll - service, 0), 1 / (1 / stiffness + idle / toll / 2)


def _capacity(network: Network, capacity: np.ndarray | None) -> np.ndarray:
    """A link that is dead in one direction is dead in both."""
    if capacity is None:
        return network.capacity
    return np.where(capacity[network.reverse] > 0, capacity, 0.0)
