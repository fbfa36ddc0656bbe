"""Where a router sends its ants: to each destination in proportion to its recent data."""

from dataclasses import dataclass

import numpy as np

from antroute import pheromone
from antroute.engine.router import Router
from antroute.jit import no_alloc
from antroute.record import Record

MEMORY = 5.0  # seconds


@dataclass(frozen=True, eq=False)
class RecentDemand(Record):
    originated: np.ndarray
    counted: np.ndarray
    recent: np.ndarray
    last: np.ndarray  # the time of the latest choice
    home: int

    @classmethod
    def of(cls, router: Router) -> "RecentDemand":
        counted, recent = np.zeros((2, len(router.originated)))
        return cls(router.originated, counted, recent, np.zeros(1), router.index)


@no_alloc
def pick_destination(demand: RecentDemand, now: float, draw: float) -> int:
    """A router that has sent nothing picks among all the others alike."""
    pheromone.evaporate(demand.recent, pheromone.retention(1 / MEMORY, now - demand.last[0]))
    demand.last[0] = now
    for target in range(len(demand.recent)):
        demand.recent[target] += demand.originated[target] - demand.counted[target]
        demand.counted[target] = demand.originated[target]
    chosen = pheromone.choose(demand.recent, draw)
    if chosen < 0:
        chosen = int(draw * (len(demand.recent) - 1))
        chosen += chosen >= demand.home
    return chosen


@no_alloc
def recent_rates(demand: RecentDemand) -> tuple[float, float]:
    """The bit/s in all, and to the destination of a typical bit, as of the latest choice."""
    total = squares = 0.0
    for bits in demand.recent:
        total, squares = total + bits, squares + bits * bits
    seconds = min(demand.last[0] + 1e-9, MEMORY)
    return total / seconds, squares / (total + 1) / seconds
