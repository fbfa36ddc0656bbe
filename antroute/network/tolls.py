"""The searches for the least peak utilisation and the least mean delay.

Both improve a flow while they adjust a toll on each arc, by the method of multipliers. The flow
gives an upper bound, shortest paths under the tolls give a lower one, and the search ends when the
two agree. Demand is routable and sums to 1, and `room` is capacity in the same unit, 0 if dead.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from antroute.network.flows import Flow
from antroute.network.model import Network

_MOST_PASSES = 4_000
_PASSES_PER_CHECK = 8
_PASSES_TO_FIT = 48  # after which it is worth asking whether the demand fits at all
_FIRMEST = 4.0


@dataclass(frozen=True, eq=False)
class Search:
    """Where a search ended. One for a similar problem can start there."""

    lower: float
    upper: float
    flow: Flow
    tolls: np.ndarray
    prices: np.ndarray  # by arc: what a little more flow would pay


def search_peak(
    network: Network,
    demand: np.ndarray,
    room: np.ndarray,
    tolerance: float,
    lower: float = 0.0,
    start: Search | None = None,
) -> Search:
    """Bracket the least peak utilisation, given that it is at least `lower`."""
    alive = room > 0
    hop = np.where(alive, 1 / room.sum(), np.inf)
    # A thin link's toll falls on little flow, so it has to start more gently than a thick one's.
    room = np.where(alive, room, room.max())
    least_toll = np.sqrt(room) / np.sqrt(room).sum()
    tolls = start.tolls * alive if start else np.zeros(network.arcs)  # for a unit of utilisation
    flow = Flow(
        network, demand, hop + (tolls if start else 1) / room, start.flow if start else None
    )
    upper, firmness = np.inf, _FIRMEST
    for step in range(_MOST_PASSES):
        used = flow.load / room
        upper = min(upper, used.max())
        stiffness = firmness * (tolls + least_toll) / upper
        if step % _patience(step) == 0:
            tolls = np.maximum(_level(tolls + stiffness * used, stiffness), 0)
        if step % _PASSES_PER_CHECK == 0:
            paid = flow.cheapest(np.where(alive, tolls / room, np.inf))
            lower = max(lower, paid / tolls.sum())
            firmness = _adapt(firmness, step, tolls @ used - paid, used.max() - tolls @ used)
            if upper <= lower * (1 + tolerance):
                break
        offset = _level(tolls + stiffness * used, stiffness) - stiffness * used
        # A charge for each hop keeps flow off needless detours. It fades, or it would outbid the
        # tolls and keep flow off needed ones.
        charge = 0.1 * max(1 - lower / upper, 1e-9) / (1 + step / 32) * hop
        flow.rebalance(charge, (offset / room, stiffness / room**2))
    return Search(lower, upper, flow, tolls, 1e-3 * hop + tolls / room)


def search_delay(
    network: Network,
    demand: np.ndarray,
    room: np.ndarray,
    packet: float,
    delay: np.ndarray,
    tolerance: float,
    fits: Callable[[], bool],
    ceiling: float = 1.0,
    start: Search | None = None,
) -> Search | None:
    """Bracket the least mean delay with no utilisation above `ceiling`. None if that fails.

    `packet` is the mean size, in the demand's unit times seconds. `fits` says whether any routing
    stays under the ceiling, and is called only when that is in doubt.
    """
    alive = room > 0
    room = np.where(alive, room, room.max())
    service = packet / room
    base = np.where(alive, delay + service, np.inf)
    tolls = start.tolls * alive if start else np.zeros(network.arcs)  # marginal queueing delay
    flow = Flow(network, demand, base + tolls, start.flow if start else None)
    hop = flow.load[alive] @ base[alive] / flow.load.sum()
    # Loads approach their limit from both sides, so aim just under a ceiling.
    aim = ceiling if ceiling == 1 else ceiling * (1 - 1e-3)
    stiffness = tolls + hop
    lower, upper, firmness = 0.0, np.inf, _FIRMEST
    for step in range(_MOST_PASSES):
        used = flow.load / room
        if step % _PASSES_PER_CHECK == 0:
            typical = hop + tolls + tolls @ flow.load / flow.load.sum()
            stiffness = np.sqrt(stiffness * typical * firmness)
        if step % _patience(step) == 0:
            push = tolls + stiffness * used
            tolls = np.maximum(_queue_toll(service, push, stiffness)[0], push - stiffness * aim)
        now = flow.load @ (delay + service / (1 - used)) if used.max() < ceiling else np.inf
        upper = min(upper, now)
        if step % _PASSES_PER_CHECK == 0:
            paid = flow.cheapest(base + tolls)
            idle = np.maximum(np.sqrt(service / (tolls + service)), 1 - aim)
            collected = (1 - idle) * (tolls + service - service / idle)
            lower = max(lower, paid - room @ collected)
            # With a ceiling the flow is what is wanted, so it must itself be the good one.
            if (upper if ceiling == 1 else now) <= lower * (1 + tolerance):
                return Search(lower, upper, flow, tolls, base + tolls)
            detours = flow.load[alive] @ (base + tolls)[alive] - paid
            firmness = _adapt(firmness, step, detours, (tolls * room) @ np.abs(used - 1 + idle))
        if step == _PASSES_TO_FIT and upper == np.inf:
            # Even on its cheapest paths, would it pay more than full links collect?
            beyond = flow.cheapest(np.where(alive, tolls, np.inf)) > ceiling * tolls @ room
            if beyond or not fits():
                break
        ahead, slope = _queue_toll(service, tolls + stiffness * used, stiffness)
        queue = ahead - slope * used, slope / room
        flow.rebalance(base, queue, (tolls - stiffness * aim, stiffness / room))
    return None


def _patience(step: int) -> int:
    """Passes for each change of the tolls. More are slower, but end any oscillation."""
    return min(2 ** (step // 128), _PASSES_PER_CHECK)


def _adapt(firmness: float, step: int, detours: float, mismatch: float) -> float:
    """Firm tolls settle sooner, but oscillate if they move faster than the flow can follow.

    So balance what the flow overpays against how far its loads are from those the tolls expect.
    """
    return (
        firmness / 2 if detours > mismatch else min(firmness * 1.5, _FIRMEST * _patience(step) ** 2)
    )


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
