"""Local search: take an operation out of the order, and put it back where it does no harm.

Any order of the operations is a schedule, if each in turn starts as early as it can.
"""

import numpy as np

from antroute.jit import inline, kernel, no_alloc
from antroute.solver.problems.open_shop.beam import Shop
from antroute.streams import below


@kernel
def reinsert(shop: Shop, order: np.ndarray, moves: int, stream: np.ndarray) -> np.ndarray:
    """Start times after this many moves, none of which lengthens the schedule."""
    held = np.empty((len(shop.times), 2), np.uint32)
    for operation in order:
        held[operation, 0] = operation % shop.machines
        held[operation, 1] = shop.machines + operation // shop.machines
    busy, spans = np.empty(shop.jobs + shop.machines), np.empty(len(order))
    places = np.empty(len(order), np.int64)
    for _ in range(moves):
        at = below(stream, len(order))
        moved = order[at]
        for place in range(at, len(order) - 1):
            order[place] = order[place + 1]
        _spans(shop.times, held, order[:-1], moved, busy, spans)
        count = 0
        for place in range(len(order)):
            places[count] = place
            count += spans[place] <= spans[at]
        at = places[below(stream, count)]
        for place in range(len(order) - 1, at, -1):
            order[place] = order[place - 1]
        order[at] = moved
    starts = np.zeros(len(shop.times))
    busy[:] = 0.0
    for operation in order:
        starts[operation] = _occupy(shop.times, held, operation, busy)
    return starts


@no_alloc
def _spans(
    times: np.ndarray,
    held: np.ndarray,
    others: np.ndarray,
    moved: int,
    busy: np.ndarray,
    spans: np.ndarray,
) -> None:
    """The makespan with `moved` at each place among the others, from one pass each way."""
    machine, job = held[moved, 0], held[moved, 1]
    busy[:] = spans[len(others)] = without = 0.0
    for place in range(len(others) - 1, -1, -1):
        without = max(without, _occupy(times, held, others[place], busy) + times[others[place]])
        spans[place] = max(busy[machine], busy[job])
    busy[:] = 0.0
    for place in range(len(spans)):
        spans[place] = max(without, max(busy[machine], busy[job]) + times[moved] + spans[place])
        if place < len(others):
            _occupy(times, held, others[place], busy)


@inline
def _occupy(times: np.ndarray, held: np.ndarray, operation: int, busy: np.ndarray) -> float:
    """Start an operation once its machine and job are free. Returns that time."""
    machine, job = held[operation, 0], held[operation, 1]
    start = max(busy[machine], busy[job])
    busy[machine] = busy[job] = start + times[operation]
    return start
