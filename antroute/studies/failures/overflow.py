"""What fixed routes lose at dead links and in full queues.

What an arc drops loads no later arc, so the losses are a fixed point. Only the destinations that
use an arc which can drop take part in the search for it.
"""

import math
from collections.abc import Callable

import numpy as np

from antroute.engine.fluid.queueing import stationary
from antroute.jit import kernel

_NEGLIGIBLE = 1e-12  # as a share of an arc's load
_TOLERANCE = 1e-9  # as a share of the load on the arcs that drop
_MEMORY = 8
_MOST_ITERATIONS = 2000


def overflow(
    load: np.ndarray,
    capacity: np.ndarray,
    buffers: np.ndarray,
    offer: Callable[[np.ndarray], Callable[[np.ndarray], np.ndarray]],
) -> float:
    """The bit/s lost, given the `load` on each arc if only dead links dropped.

    `offer(arcs)` gives the load of the destinations that use those arcs, as a function of the
    share that each arc admits.
    """
    admitted = np.sign(capacity)
    room = _room(load / np.where(admitted, capacity, np.inf), buffers)
    if not (drops := room < 1 - _NEGLIGIBLE).any():
        return float(load @ (1 - admitted))
    affected = offer(drops)
    unaffected = load - affected(admitted).ravel()

    def offered(shares: np.ndarray) -> np.ndarray:
        admitted[drops] = shares
        return np.maximum(unaffected + affected(admitted).ravel(), 0)

    def admit(shares: np.ndarray) -> np.ndarray:
        return _room(offered(shares)[drops] / capacity[drops], buffers[drops])

    return float(offered(_fixed_point(admit, room[drops], load[drops])) @ (1 - admitted))


@kernel
def _room(loads: np.ndarray, buffers: np.ndarray) -> np.ndarray:
    """For each queue, the chance that a packet finds room."""
    room = np.empty(len(loads))
    for queue, load in enumerate(loads):
        room[queue] = stationary(math.log(max(load, 1e-100)), buffers[queue])[-1]
    return room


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
