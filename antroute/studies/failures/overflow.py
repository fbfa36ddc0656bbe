"""What fixed, loop-free flows lose at dead links and in full queues.

What an arc drops loads no later arc, so the losses are a fixed point. Only the traffic at or beyond
an arc that can drop takes part in the search for it.
"""

from collections.abc import Callable

import numpy as np

from antroute.jit import no_alloc
from antroute.network.model import Network

# One destination's traffic on one arc. `tail` and `head` number that destination's routers.
_STEP = np.dtype([("flow", "f8"), ("share", "f8"), ("arc", "i4"), ("tail", "i4"), ("head", "i4")])
_NEGLIGIBLE = 1e-12  # as a share of an arc's load
_TOLERANCE = 1e-9  # as a share of the load on the arcs that drop
_MEMORY = 8
_MOST_ITERATIONS = 2000


def overflow(
    network: Network, flows: np.ndarray, orders: np.ndarray, up: np.ndarray, buffer: np.ndarray
) -> tuple[np.ndarray, float]:
    """The bit/s offered to each arc if only dead links dropped, and the bit/s really lost.

    `flows` and `orders` are as for `paths.fill_routes`.
    """
    load = flows.sum(axis=0)

    def room(offered: np.ndarray) -> np.ndarray:
        return up * _room(offered / network.capacity, buffer)

    drops = load * (1 - room(load)) > _NEGLIGIBLE * load
    rows = np.flatnonzero(flows[:, drops].any(axis=1))
    steps = np.empty(len(rows) * network.arcs, _STEP)
    marks = np.empty(network.size, np.int32)
    count, routers = _trace(network.first, network.target, flows, orders, rows, drops, marks, steps)

    def offered(admitted: np.ndarray) -> np.ndarray:
        left = load.copy()
        _withhold(steps[:count], admitted, np.zeros(routers), left)
        return np.where(left > _NEGLIGIBLE * load, left, 0.0)

    def admit(shares: np.ndarray) -> np.ndarray:
        admitted[drops] = shares
        return room(offered(admitted))[drops]

    admitted = up.astype(float)
    unqueued = offered(admitted)
    admitted[drops] = _fixed_point(admit, room(unqueued)[drops], load[drops])
    return unqueued, float(offered(admitted) @ (1 - admitted))


def _room(load: np.ndarray, buffer: np.ndarray) -> np.ndarray:
    """The chance that a packet finds room in an M/M/1/K queue."""
    slope = np.maximum(np.abs(np.log(np.maximum(load, 1e-300))), 1e-15)
    return np.expm1(-slope * buffer) / np.expm1(-slope * (buffer + 1)) / np.maximum(load, 1)


def _fixed_point(
    update: Callable[[np.ndarray], np.ndarray], shares: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """Anderson's acceleration, of moves that grow ever shorter so that rings cannot oscillate."""
    tried: list[np.ndarray] = []
    misses: list[np.ndarray] = []
    for iteration in range(_MOST_ITERATIONS):
        miss = update(shares) - shares
        if weights @ np.abs(miss) <= _TOLERANCE * weights.sum():
            break
        tried, misses = [*tried[-_MEMORY:], shares], [*misses[-_MEMORY:], miss]
        moves, changes = np.diff(tried, axis=0).T, np.diff(misses, axis=0).T
        mix = np.linalg.lstsq(changes, miss, rcond=1e-8)[0]
        shares = np.clip(
            shares - moves @ mix + (miss - changes @ mix) / (1.5 + iteration / 20), 0, 1
        )
    return shares


@no_alloc
def _trace(
    first: np.ndarray,
    target: np.ndarray,
    flows: np.ndarray,
    orders: np.ndarray,
    rows: np.ndarray,
    drops: np.ndarray,
    marks: np.ndarray,
    steps: np.ndarray,
) -> tuple[int, int]:
    """List the steps at or beyond an arc that drops, upstream first. Counts them and their routers.

    Number 0 stands for every router that nothing is withheld from.
    """
    count, routers = 0, 1
    for row in rows:
        marks[:] = 0
        for router in orders[row, :0:-1]:
            through, matters = 0.0, marks[router] > 0
            for arc in range(first[router], first[router + 1]):
                through += flows[row, arc]
                matters |= drops[arc]
            for arc in range(first[router], first[router + 1] if matters else 0):
                if flows[row, arc] > 0 and (marks[router] or drops[arc]):
                    if not marks[target[arc]]:
                        marks[target[arc]] = routers
                        routers += 1
                    step = steps[count]
                    step["flow"], step["share"] = flows[row, arc], flows[row, arc] / through
                    step["arc"], step["tail"], step["head"] = arc, marks[router], marks[target[arc]]
                    count += 1
    return count, routers


@no_alloc
def _withhold(
    steps: np.ndarray, admitted: np.ndarray, missing: np.ndarray, load: np.ndarray
) -> None:
    """Take from each arc's load what was dropped on the way to it."""
    for step in steps:
        absent = step["share"] * missing[step["tail"]]
        load[step["arc"]] -= absent
        missing[step["head"]] += step["flow"] - (step["flow"] - absent) * admitted[step["arc"]]
