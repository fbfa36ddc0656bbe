"""What OSPF's weights may be tuned for, as a cost of each arc's load."""

from dataclasses import dataclass

import numpy as np

from antroute.jit import inline, no_alloc
from antroute.record import Record

OBJECTIVES = "load", "delay", "failure"
LOAD, DELAY, FAILURE = range(len(OBJECTIVES))

# Fortz and Thorup's cost climbs at these slopes from these utilisations on. Their slope stays at
# 70 up to 1, which lets a link run almost full and its queue grow long.
KNEES = np.array([0, 1 / 3, 2 / 3, 0.9, 0.95, 1])
SLOPES = np.array([1.0, 3, 10, 70, 500, 5000])
_BENDS = np.diff(SLOPES, prepend=0)
_CEILING = 0.9  # a fast link has no queue to speak of until it overflows, so more is penalised
_FULLEST = 0.98  # beyond this a queue's cost follows its tangent


@dataclass(frozen=True, eq=False)
class Objective(Record):
    kind: int
    capacity: np.ndarray
    delay: np.ndarray
    packet_bits: float
    typical_trip: float  # seconds


@no_alloc
def total_cost(objective: Objective, load: np.ndarray) -> float:
    """`load` is by arc, for one state of the network or for several in turn."""
    total, arcs = 0.0, len(objective.capacity)
    for first in range(0, len(load), arcs):
        for arc in range(arcs):
            total += _cost(objective, arc, load[first + arc])
    return total


@inline
def _cost(objective: Objective, arc: int, load: float) -> float:
    capacity = objective.capacity[arc]
    used = load / capacity
    if objective.kind == FAILURE:  # the busiest arcs all but decide the sum
        return used**8
    if objective.kind == DELAY:  # bits on their way, and so mean delay by Little's law
        idle = 1 - min(used, _FULLEST)
        queued = 1 / idle - 1 + max(used - _FULLEST, 0.0) / (idle * idle)
        penalty = 100 * objective.typical_trip * capacity * max(used - _CEILING, 0.0) ** 2
        return load * objective.delay[arc] + objective.packet_bits * queued + penalty
    cost = 0.0
    for piece in range(len(KNEES)):
        cost += _BENDS[piece] * max(used - KNEES[piece], 0.0)
    return cost * capacity
