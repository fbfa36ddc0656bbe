"""How often ants and scouts leave, so that overhead stays small at any size and link rate."""

from dataclasses import dataclass

import numpy as np

from antroute.engine.plan import Plan

TICK = 0.1  # seconds
ROWS_PER_SECOND = 3000  # that a router refreshes at most, so a large network ticks more slowly
SCOUT_BUDGET = 0.0015  # of each link
ANT_BUDGET = 0.001  # of all links together
USUAL_HOPS = 4  # where trips are longer, ants are fewer in proportion


def ant_bytes(hops: float) -> float:
    return 26 + 2 * hops


def scout_bytes(routers: int) -> int:
    return 24 + 3 * routers


@dataclass(frozen=True)
class Pace:
    typical_trip: float  # seconds, through the empty network
    tick: float
    ant_interval: float
    scout_ticks: np.ndarray  # by arc: a scout leaves on every so many ticks


def pace(plan: Plan, tick: float | None) -> Pace:
    network = plan.network
    tick = tick or max(TICK, network.size / ROWS_PER_SECOND)
    trip, hops = (_mean_trip(plan.distances(metric)) for metric in ("time", "hops"))
    round_of_ants = network.size * 2 * hops * 8 * ant_bytes(hops / 2)
    affordable = round_of_ants / (ANT_BUDGET * network.capacity.sum())
    scout_interval = 8 * scout_bytes(network.size) / (SCOUT_BUDGET * network.capacity)
    return Pace(
        typical_trip=trip,
        tick=tick,
        ant_interval=max(tick, tick * hops / USUAL_HOPS, affordable),
        scout_ticks=np.ceil(scout_interval / tick).astype(np.int64),
    )


def _mean_trip(distances: np.ndarray) -> float:
    trips = distances[(distances > 0) & (distances < np.inf)]
    return float(trips.mean()) if len(trips) else 1.0
