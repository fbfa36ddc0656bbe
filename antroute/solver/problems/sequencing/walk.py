"""An ant that appends jobs to a machine's sequence, while propagation narrows their windows.

Node 0 is the machine before its first job and after its last.
"""

from dataclasses import dataclass

import numpy as np

from antroute.jit import inline, kernel, no_alloc
from antroute.pheromone import attraction
from antroute.record import Record
from antroute.solver.ant import Ant, decide


@dataclass(frozen=True, eq=False)
class Machine(Record):
    size: int  # jobs, and node 0
    gaps: np.ndarray  # [i, j]: the least time from the start of i to that of j, if j comes next
    reach: np.ndarray  # the same, with any jobs between them
    costs: np.ndarray  # [i, j]: what j adds to the cost if it comes next
    earliest: np.ndarray  # start times
    latest: np.ndarray
    lead: np.ndarray  # each job's least gap after any other node
    by_deadline: np.ndarray  # the jobs
    unit: float  # a typical gap
    makespan: bool  # whether the cost is the finishing time, in place of `costs`


@kernel
def sequence(ant: Ant, machine: Machine, root: np.ndarray, propagation: bool) -> np.ndarray:
    """Node 0 and the jobs that the ant placed. `root` holds the earliest and latest starts."""
    size = machine.size
    windows, trial, waiting = root.copy(), root.copy(), machine.by_deadline.copy()
    order, stale = np.zeros(size, np.int64), np.zeros(size, np.bool_)
    components, weights = np.empty(size, np.int64), np.empty(size)
    now = machine.earliest[0]
    for step in range(1, size):
        last, left = order[step - 1], waiting[: size - step]
        count = _weigh(ant, machine, windows, left, last, now, propagation, components, weights)
        while True:
            if count == 0:
                return order[:step]
            at = max(decide(ant, components[:count], weights[:count]), 0)
            job = components[at] - last * size
            start = max(now + machine.gaps[last, job], machine.earliest[job])
            if not propagation or _post(machine, windows, trial, left, job, start, stale):
                break
            count -= 1
            components[at], weights[at] = components[count], weights[count]
        if propagation:
            windows, trial = trial, windows
        order[step], now, kept = job, start, 0
        for other in left:
            left[kept] = other
            kept += other != job
    return order if now + machine.gaps[order[-1], 0] <= machine.latest[0] else order[:-1]


@no_alloc
def _weigh(
    ant: Ant,
    machine: Machine,
    windows: np.ndarray,
    left: np.ndarray,
    last: int,
    now: float,
    propagation: bool,
    components: np.ndarray,
    weights: np.ndarray,
) -> int:
    """List the jobs that could start next. The heuristic favours the cheap and the urgent."""
    count = 0
    for job in left:
        arrival = now + machine.gaps[last, job]
        start = max(arrival, machine.earliest[job])
        if start > windows[1, job] or (
            propagation and _strands(machine, windows, left, job, start)
        ):
            continue
        spent = (machine.costs[last, job] + start - arrival) / machine.unit
        urgency = 1 / (1 + (machine.latest[job] - machine.latest[left[0]]) / machine.unit)
        components[count] = component = last * machine.size + job
        heuristic = np.sqrt(urgency) / (0.2 + spent)
        weights[count] = attraction(ant.trails[component], heuristic, ant.alpha, ant.beta)
        count += 1
    return count


@inline
def _strands(
    machine: Machine, windows: np.ndarray, left: np.ndarray, job: int, start: float
) -> bool:
    """Whether this start would make one of the three most urgent jobs late: a quick first test."""
    late = False
    for other in left[:3]:
        late |= other != job and start + machine.reach[job, other] > windows[1, other]
    return late


@no_alloc
def _post(
    machine: Machine,
    windows: np.ndarray,
    trial: np.ndarray,
    left: np.ndarray,
    job: int,
    start: float,
    stale: np.ndarray,
) -> bool:
    """Put in `trial` the windows that remain if `job` is next. False if it leads nowhere."""
    busy_until = start
    for other in left:
        stale[other] = False
        if other != job:
            trial[0, other] = max(windows[0, other], start + machine.reach[job, other])
            trial[1, other] = windows[1, other]
            stale[other] = trial[0, other] > windows[0, other]
            busy_until += machine.lead[other]  # all the jobs due by this one's deadline must fit
            if trial[0, other] > trial[1, other] or busy_until > machine.latest[other]:
                return False
    return narrow(machine, trial, left, job, stale)


@no_alloc
def narrow(
    machine: Machine, windows: np.ndarray, left: np.ndarray, placed: int, stale: np.ndarray
) -> bool:
    """Where only one order of two jobs fits, shrink both windows. False if a window closes."""
    again = True
    while again:
        again = False
        for one in left:
            if not stale[one]:
                continue
            stale[one] = False
            for other in left:
                if (other == one) | (other == placed):
                    continue
                for first, second in ((one, other), (other, one)):
                    if windows[0, second] + machine.reach[second, first] <= windows[1, first]:
                        continue
                    gap = machine.reach[first, second]
                    if windows[0, first] + gap > windows[1, second]:
                        return False
                    if windows[0, first] + gap > windows[0, second]:
                        windows[0, second] = windows[0, first] + gap
                        stale[second] = again = True
                    if windows[1, second] - gap < windows[1, first]:
                        windows[1, first] = windows[1, second] - gap
                        stale[first] = again = True
    return True
