"""An ant that is a beam: many partial schedules, extended at random and thinned by a bound.

Operation job × machines + machine holds two resources: its machine, and resource machines + job.
Its row of trails has a column for each resource, which names the rival operation: the one of the
same job on that machine, or of that job on the same machine. A trail means "before that rival".
"""

import math
from dataclasses import dataclass

import numpy as np

from antroute.jit import inline, kernel, no_alloc
from antroute.pheromone import attraction
from antroute.record import Record
from antroute.solver.ant import Ant, decide
from antroute.streams import uniform

WAITING = -1.0  # in place of a start time
BROOD = 3  # children of each member of a full beam
MOST_GUIDED = 0.7  # of a sweep's steps


@dataclass(frozen=True, eq=False)
class Shop(Record):
    jobs: int
    machines: int
    times: np.ndarray  # by operation
    salts: np.ndarray  # random, by resource, to tell partial schedules apart
    unit: float  # the mean time of an operation


@dataclass(frozen=True, eq=False)
class Pool(Record):
    """Partial schedules, one in each row."""

    starts: np.ndarray  # by operation
    weakest: np.ndarray  # by operation: the column that `_weakest` last gave, or -1
    ready: np.ndarray  # by resource: the earliest start of any operation that waits for it
    left: np.ndarray  # by resource: the work still to do
    ends: np.ndarray  # when the last scheduled operation ends
    ranks: np.ndarray  # the lowest look best


@dataclass(frozen=True, eq=False)
class Options(Record):
    """The operations that may come next, each with the trail that speaks for it and its weight."""

    operations: np.ndarray
    components: np.ndarray
    weights: np.ndarray


@dataclass(frozen=True, eq=False)
class Guide(Record):
    """The trails as one sweep reads them. Sweeping backward, it reads "before" as "after"."""

    components: np.ndarray  # the trail that stands in each place
    trails: np.ndarray  # by place
    pulls: np.ndarray  # by place: trail^α
    steps: int  # at the start, in which the beam keeps to the strong trails


def sweep(ant: Ant, shop: Shop, width: int) -> np.ndarray:
    """The operations that take time, in the order of the best schedule that the beam ends with."""
    size, rows = len(shop.times), BROOD * width if width > 1 else 1
    pools = [
        Pool(
            np.empty((rows, size)),
            np.empty((rows, size), np.int16),
            *np.empty((2, rows, shop.jobs + shop.machines)),
            *np.empty((2, rows)),
        )
        for _ in range(2)
    ]
    options = Options(np.empty(size, np.int64), np.empty(size, np.int64), np.empty(size))
    real, backward = np.flatnonzero(shop.times), uniform(ant.stream) < 0.5
    components = _mirror(shop) if backward else np.arange(len(ant.trails))
    trails, guided = ant.trails[components], int(uniform(ant.stream) * MOST_GUIDED * len(real))
    guide = Guide(components, trails, trails**ant.alpha, guided)
    row = _sweep(ant, shop, pools[0], pools[1], options, guide, width, len(real))
    order = real[np.argsort(pools[len(real) % 2].starts[row, real], kind="stable")]
    return order[::-1].copy() if backward else order


def _mirror(shop: Shop) -> np.ndarray:
    """For each trail, the one that orders the same two operations the other way."""
    table = np.arange(len(shop.times) * len(shop.salts)).reshape(shop.jobs, shop.machines, -1)
    within_job, within_machine = np.split(table, [shop.machines], axis=2)
    return np.concatenate([within_job.swapaxes(1, 2), within_machine.swapaxes(0, 2)], 2).ravel()


@kernel
def _sweep(
    ant: Ant,
    shop: Shop,
    parents: Pool,
    children: Pool,
    options: Options,
    guide: Guide,
    width: int,
    steps: int,
) -> int:
    # Large shops do best if nothing waits without need; small ones often need such a wait.
    haste = uniform(ant.stream) * min(1.0, len(shop.times) / 200) ** 2
    beam, members = np.zeros(width, np.int64), 1
    _begin(shop, parents)
    for step in range(steps):
        born = 0
        for parent in beam[:members]:
            count = _offer(ant, shop, parents, parent, options, guide, uniform(ant.stream) < haste)
            if step < guide.steps:
                count = _keep_strong(ant, options, count)
            for _ in range(len(children.ranks) // members):
                at = max(decide(ant, options.components[:count], options.weights[:count]), 0)
                _extend(shop, parents, parent, options.operations[at], children, born)
                born += 1
                count = _keep_rivals(shop, options, count, options.operations[at])
                if count == 0:
                    break
        members = 0
        for child in np.argsort(children.ranks[:born]):
            twin = members > 0 and children.ranks[child] == children.ranks[beam[members - 1]]
            if members < width and not twin:
                beam[members] = child
                members += 1
        parents, children = children, parents
    return beam[0]


@no_alloc
def _begin(shop: Shop, pool: Pool) -> None:
    """Put the empty schedule in the first row. Operations that take no time are done at once."""
    for resource in range(shop.jobs + shop.machines):
        pool.ready[0, resource] = pool.left[0, resource] = 0.0
    pool.ends[0] = 0.0
    for operation, time in enumerate(shop.times):
        pool.starts[0, operation] = WAITING if time > 0 else 0.0
        pool.weakest[0, operation] = -1
        pool.left[0, operation % shop.machines] += time
        pool.left[0, shop.machines + operation // shop.machines] += time


@no_alloc
def _offer(
    ant: Ant, shop: Shop, pool: Pool, row: int, options: Options, guide: Guide, hasty: bool
) -> int:
    """List the operations that could start before any could end; if `hasty`, only the soonest."""
    machines, starts, ready = shop.machines, pool.starts[row], pool.ready[row]
    soonest = math.inf
    for machine in range(machines):
        soonest = min(soonest, ready[machine])
    horizon = soonest if hasty else _first_end(shop, starts, ready)
    horizon = max(horizon, np.nextafter(soonest, math.inf))
    count = 0
    for job in range(shop.jobs):
        if ready[machines + job] >= horizon:
            continue
        for machine in range(machines):
            operation = job * machines + machine
            if ready[machine] < horizon and starts[operation] == WAITING:
                delay = (max(ready[machine], ready[machines + job]) - soonest) / shop.unit
                column = int(pool.weakest[row, operation])
                if column < 0 or starts[_rival(shop, job, machine, column)] != WAITING:
                    column = _weakest(shop, starts, guide.trails, job, machine)
                    pool.weakest[row, operation] = column
                place = operation * len(ready) + column
                weight = attraction(guide.pulls[place], 1 / (1 + delay), 1.0, ant.beta)
                options.operations[count], options.weights[count] = operation, weight
                options.components[count] = guide.components[place]
                count += 1
    return count


@inline
def _first_end(shop: Shop, starts: np.ndarray, ready: np.ndarray) -> float:
    """The earliest time at which a waiting operation could end."""
    first, machines = math.inf, shop.machines
    for job in range(shop.jobs):
        if ready[machines + job] < first:
            for machine in range(machines):
                operation = job * machines + machine
                end = max(ready[machine], ready[machines + job]) + shop.times[operation]
                first = min(first, end if starts[operation] == WAITING else math.inf)
    return first


@inline
def _rival(shop: Shop, job: int, machine: int, column: int) -> int:
    if column < shop.machines:
        return job * shop.machines + column
    return (column - shop.machines) * shop.machines + machine


@inline
def _weakest(shop: Shop, starts: np.ndarray, trails: np.ndarray, job: int, machine: int) -> int:
    """The column of an operation's weakest trail against a waiting rival, or else on itself."""
    machines = shop.machines
    first = (job * machines + machine) * (machines + shop.jobs)
    weakest, least = machine, math.inf
    for other in range(machines):
        rival = (starts[job * machines + other] == WAITING) & (other != machine)
        if rival & (trails[first + other] < least):
            weakest, least = other, trails[first + other]
    for other in range(shop.jobs):
        rival = (starts[other * machines + machine] == WAITING) & (other != job)
        if rival & (trails[first + machines + other] < least):
            weakest, least = machines + other, trails[first + machines + other]
    return weakest


@no_alloc
def _keep_strong(ant: Ant, options: Options, count: int) -> int:
    """Keep the options whose trail is at least a third of the strongest."""
    kept, strongest = 0, 0.0
    for component in options.components[:count]:
        strongest = max(strongest, ant.trails[component])
    for at in range(count):
        if ant.trails[options.components[at]] >= strongest / 3:
            kept = _keep(options, at, kept)
    return kept


@no_alloc
def _keep_rivals(shop: Shop, options: Options, count: int, chosen: int) -> int:
    """Keep the options that share a job or machine with `chosen`: others could still follow it."""
    kept, machines = 0, shop.machines
    for at in range(count):
        other = options.operations[at]
        if (other // machines == chosen // machines) != (other % machines == chosen % machines):
            kept = _keep(options, at, kept)
    return kept


@inline
def _keep(options: Options, at: int, kept: int) -> int:
    options.operations[kept] = options.operations[at]
    options.components[kept], options.weights[kept] = options.components[at], options.weights[at]
    return kept + 1


@no_alloc
def _extend(shop: Shop, parents: Pool, parent: int, chosen: int, pool: Pool, row: int) -> None:
    """Copy a partial schedule, start one more operation as early as it can, and rank the result."""
    machines = shop.machines
    starts, ready, left = pool.starts[row], pool.ready[row], pool.left[row]
    for operation in range(len(starts)):
        starts[operation] = parents.starts[parent, operation]
    for operation in range(len(starts)):
        pool.weakest[row, operation] = parents.weakest[parent, operation]
    for resource in range(len(ready)):
        ready[resource] = parents.ready[parent, resource]
        left[resource] = parents.left[parent, resource]
    held = chosen % machines, machines + chosen // machines
    starts[chosen] = max(ready[held[0]], ready[held[1]])
    end = starts[chosen] + shop.times[chosen]
    for resource in held:
        ready[resource] = end
        left[resource] -= shop.times[chosen]
    pool.ends[row] = bound = max(parents.ends[parent], end)
    total = signature = finished = 0.0
    for resource in range(len(ready)):
        ready[resource] = _ready(shop, starts, ready, resource)
        if ready[resource] < math.inf:
            bound = max(bound, ready[resource] + left[resource])
            total += ready[resource] + left[resource]
            signature += shop.salts[resource] * (ready[resource] + math.pi * left[resource])
        else:
            finished += 1
    # The bound ties for most of a sweep. Idle time breaks ties, and only twins share a signature.
    mean = (total + finished * bound) / len(ready)
    signature /= shop.unit
    pool.ranks[row] = bound + 0.1 * mean + 1e-7 * shop.unit * (signature - math.floor(signature))


@inline
def _ready(shop: Shop, starts: np.ndarray, ready: np.ndarray, resource: int) -> float:
    """When a resource can next work: once it and the partner in some waiting operation are free."""
    machines = shop.machines
    if resource < machines:
        first, stride, partner, partners = resource, machines, machines, shop.jobs
    else:
        first, stride, partner, partners = (resource - machines) * machines, 1, 0, machines
    soonest = math.inf
    for other in range(partners):
        waits = starts[first + other * stride] == WAITING
        soonest = min(soonest, ready[partner + other] if waits else math.inf)
    return max(soonest, ready[resource])
