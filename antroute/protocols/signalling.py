"""What `trail` and `gallager` may spend on distance vectors, and how both notice a silent link.

A vector goes to a neighbour, and holds a router's cost to every destination.
"""

from dataclasses import dataclass

import numpy as np

from antroute import pheromone
from antroute.engine.plan import Plan
from antroute.engine.router import Router
from antroute.jit import inline

TICK = 0.1  # seconds
ROWS_PER_SECOND = 3000  # that a router refreshes at most, so a large network ticks more slowly
VECTOR_BUDGET = 0.0015  # of each link
MISSED_VECTORS = 3.5  # a longer silence closes a port
LOSS_MEMORY = 50  # vectors

# What a router knows of a port from the vectors that come in by it.
HEARING = np.dtype(
    [
        ("heard", "f8"),  # when the last one came
        ("patience", "f8"),  # how long a silence closes the port
        ("expected", "i8"),  # the number of the next one
        ("loss", "f8"),  # the smoothed share of them that followed a lost one
    ]
)


@inline
def vector_bytes(rows: int, row_bytes: int = 3) -> int:
    return 24 + row_bytes * rows


@dataclass(frozen=True)
class Budget:
    typical_trip: float  # seconds, through the empty network
    tick: float
    vector_ticks: np.ndarray  # by arc: a vector leaves on every so many ticks

    @classmethod
    def of(
        cls, plan: Plan, tick: float | None = None, share: float = VECTOR_BUDGET, row_bytes: int = 3
    ) -> "Budget":
        """The pace at which vectors take no more than `share` of any link."""

        def work_out() -> Budget:
            network = plan.network
            period = tick or max(TICK, network.size / ROWS_PER_SECOND)
            gap = 8 * vector_bytes(network.size, row_bytes) / (share * network.capacity)
            return cls(mean_trip(plan, "time"), period, np.ceil(gap / period).astype(np.int64))

        return plan.once(("budget", tick, share, row_bytes), work_out)

    def first_hearing(self, router: Router) -> np.ndarray:
        """A `HEARING` row for each port."""
        network = router.plan.network
        hearing, inward = np.zeros(len(router.ports), HEARING), network.reverse[router.arcs]
        hearing["heard"] = network.delay[inward]
        hearing["patience"] = MISSED_VECTORS * self.tick * self.vector_ticks[inward]
        return hearing


def mean_trip(plan: Plan, metric: str) -> float:
    """The mean length of the shortest paths between routers."""
    distances = plan.distances(metric)
    trips = distances[(distances > 0) & (distances < np.inf)]
    return float(trips.mean()) if len(trips) else 1.0


@inline
def note_vector(hearing: np.void, number: int, now: float) -> None:
    """Vectors are numbered, so that a gap shows loss that no port reports."""
    missed = 1.0 if number > hearing["expected"] else 0.0
    hearing["loss"] = pheromone.faded(hearing["loss"], 1 - 1 / LOSS_MEMORY, missed)
    hearing["heard"], hearing["expected"] = now, number + 1


@inline
def expect_vector(hearing: np.void, delay: float, now: float) -> None:
    """A link has come up or grown longer, so the next vector may take its whole `delay`."""
    hearing["heard"] = max(hearing["heard"], now + delay)


@inline
def is_silent(hearing: np.void, now: float) -> bool:
    """A link that is known to lose some vectors may lose several in a row, and is given longer."""
    return now - hearing["heard"] > hearing["patience"] * (1 + 10 * hearing["loss"])
