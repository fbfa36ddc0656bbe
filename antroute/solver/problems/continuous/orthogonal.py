"""The continuous orthogonal ant colony: ants pick a region, and probe it by an orthogonal array."""

import itertools
import math
from typing import ClassVar

import numpy as np

from antroute.jit import no_alloc
from antroute.pheromone import deposit, evaporate
from antroute.solver.ant import Ant, pick
from antroute.solver.colony import Colony, Rule, Solution, Task
from antroute.solver.problems.continuous.meter import Meter
from antroute.solver.search import Search
from antroute.streams import below, uniform

REGIONS, KEPT = 30, 3
RADIUS, SHRINK, EXHAUSTED = 0.3, 0.8, 1e-12  # radii are shares of each parameter's range


def explore(search: Search, meter: Meter, dimensions: int, start: np.ndarray | None) -> None:
    search.run(Regions(meter, dimensions, search.settings.seed, start))


def orthogonal_array(factors: int) -> np.ndarray:
    """Levels −1, 0 and 1, such that any two columns show each pair of levels equally often.

    It has 3, 9, 27 or 81 rows, of which the first is all 0, and up to 40 columns.
    """
    power = next((power for power in (1, 2, 3) if 3**power > 2 * factors), 4)
    rows = np.array(list(itertools.product(range(3), repeat=power)))
    columns = [row for row in rows[1:] if row[row > 0][0] == 1]
    return np.ascontiguousarray((rows @ np.transpose(columns) + 1) % 3 - 1)


class Regions(Task):
    """Boxes that move, grow and shrink. A solution is a visit to one of them."""

    shape = 1, REGIONS

    def __init__(self, meter: Meter, dimensions: int, seed: int, start: np.ndarray | None) -> None:
        self._meter, self._random = meter, np.random.default_rng(seed)
        self._levels = orthogonal_array(dimensions)
        self._centres = self._random.random((REGIONS, dimensions))
        if start is not None:
            self._centres[0] = start
        self._radii = np.full(REGIONS, RADIUS)
        self._costs = meter(self._centres)
        self._points = np.empty((len(self._levels), dimensions))
        self._factors, self._steps = np.arange(dimensions), np.empty(dimensions)
        self.elite = np.empty(0, np.int64)

    def build(self, colony: Colony) -> list[Solution]:
        regions, blind, visits = np.arange(REGIONS), np.ones(REGIONS), []
        for ant in colony.ants:
            self._probe(ant, region := pick(ant, regions, blind))
            visits.append(Solution(region, self._costs[region], ant.number))
        ranked = np.argsort(self._costs, kind="stable")
        self.elite = ranked[self._radii[ranked] > EXHAUSTED][:KEPT]
        rest = np.delete(regions, self.elite)
        self._centres[rest] = self._random.random(self._centres[rest].shape)
        self._radii[rest], self._costs[rest] = RADIUS, self._meter(self._centres[rest])
        return visits

    def _probe(self, ant: Ant, region: int) -> None:
        centre, radius, points = self._centres[region], self._radii[region], self._points
        _spread(ant.stream, self._levels, centre, radius, self._factors, self._steps, points)
        costs = np.concatenate([self._costs[region, None], self._meter(points[1:])])
        _predict(self._levels, costs, self._factors, self._steps, points[0])
        costs[0] = self._meter(points[:1])[0]
        best = costs.argmin()
        if improved := costs[best] < self._costs[region]:
            centre[:], self._costs[region] = points[best], costs[best]
        self._radii[region] = min(radius / SHRINK, 1.0) if improved else radius * SHRINK

    def components(self, value: int) -> np.ndarray:
        return np.array([value])

    def quality(self, cost: float, reference: float) -> float:
        return 1.0


class Orthogonal(Rule):
    """The best regions gain by rank and by visits. The others are new, and start again at 1."""

    defaults: ClassVar = {"ants": 20, "greed": 0.7, "evaporation": 0.3}

    def update(self, solutions: list[Solution]) -> None:
        regions, trails = self.colony.problem, self.colony.flat
        assert isinstance(regions, Regions)
        visits = np.bincount([visit.value for visit in solutions], minlength=REGIONS)
        evaporate(trails, 1 - self.evaporation, 0.0)
        for rank, region in enumerate(regions.elite.tolist()):
            deposit(trails, region, self.evaporation * (KEPT - rank + visits[region]))
        trails[np.delete(np.arange(REGIONS), regions.elite)] = self.initial()


@no_alloc
def _spread(
    stream: np.ndarray,
    levels: np.ndarray,
    centre: np.ndarray,
    radius: float,
    factors: np.ndarray,
    steps: np.ndarray,
    points: np.ndarray,
) -> None:
    """Deal the array's columns to random parameters, and set a point for each row."""
    for column in range(len(factors)):
        other = column + below(stream, len(factors) - column)
        factors[column], factors[other] = factors[other], factors[column]
        factor = factors[column]
        steps[factor] = radius * (2 * uniform(stream) - 1)
        for row in range(len(levels)):
            level = levels[row, column] if column < levels.shape[1] else 0
            points[row, factor] = min(max(centre[factor] + level * steps[factor], 0.0), 1.0)


@no_alloc
def _predict(
    levels: np.ndarray, costs: np.ndarray, factors: np.ndarray, steps: np.ndarray, point: np.ndarray
) -> None:
    """Move each parameter of the centre `point` to the level whose rows cost least in all."""
    for column in range(min(len(factors), levels.shape[1])):
        factor, best, least = factors[column], 0, math.inf
        for level in (0, -1, 1):
            total = 0.0
            for row in range(len(levels)):
                total += costs[row] if levels[row, column] == level else 0.0
            if total < least:
                best, least = level, total
        point[factor] = min(max(point[factor] + best * steps[factor], 0.0), 1.0)
