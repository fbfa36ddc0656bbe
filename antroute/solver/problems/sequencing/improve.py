"""Local search: move one to three neighbouring jobs elsewhere, while that helps and is on time."""

import math

import numpy as np

from antroute.jit import kernel, no_alloc
from antroute.solver.problems.sequencing.walk import Machine


@no_alloc
def cost_of(machine: Machine, order: np.ndarray) -> float:
    """A whole sequence's cost, or infinity if a job is late."""
    now, total = machine.earliest[0], 0.0
    for at in range(len(order)):
        last, job = order[at], order[at + 1] if at + 1 < len(order) else 0
        now = max(now + machine.gaps[last, job], machine.earliest[job])
        total += machine.costs[last, job]
        if now > machine.latest[job]:
            return math.inf
    return now if machine.makespan else total


@kernel
def relocate(machine: Machine, given: np.ndarray) -> np.ndarray:
    order, trial, cost = given.copy(), given.copy(), cost_of(machine, given)
    idle = step = 0
    while idle < 3 * (len(order) - 1):
        first, length = 1 + step // 3 % (len(order) - 1), 1 + step % 3
        idle, step = idle + 1, step + 1
        if first + length > len(order):
            continue
        for direction in (-1, 1):
            better = _slide(machine, order, trial, first, first + length, direction, cost)
            if better < cost:
                order, trial, cost, idle = trial, order, better, 0
                break
    return order


@no_alloc
def _slide(
    machine: Machine,
    order: np.ndarray,
    trial: np.ndarray,
    first: int,
    end: int,
    direction: int,
    cost: float,
) -> float:
    """Move order[first:end] ever further one way. The first gain is left in `trial`."""
    size, costs = len(order), machine.costs
    nearest, beyond = (first - 1, 0) if direction < 0 else (end + 1, size + 1)
    for far in range(nearest, beyond, direction):
        # The move swaps the stretches order[a:b] and order[b:c].
        a, b, c = (far, first, end) if direction < 0 else (first, end, far)
        early, late = (order[a], order[b]) if direction < 0 else (order[a], order[c - 1])
        if machine.earliest[late] + machine.reach[late, early] > machine.latest[early]:
            break
        before, after = order[a - 1], order[c] if c < size else 0
        change = (
            costs[before, order[b]] + costs[order[c - 1], order[a]] + costs[order[b - 1], after]
        )
        change -= (
            costs[before, order[a]] + costs[order[b - 1], order[b]] + costs[order[c - 1], after]
        )
        if change < 0:
            for at in range(size):
                trial[at] = order[at]
            for at in range(c - a):
                trial[a + at] = order[a + (at + b - a) % (c - a)]
            better = cost_of(machine, trial)
            if better < cost:
                return better
    return cost
