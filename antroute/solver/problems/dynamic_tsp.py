"""A travelling salesman whose distances or cities keep changing, after Mavrovouniotis."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from antroute.errors import InputError
from antroute.solver.colony import Colony, Solution
from antroute.solver.problem import Problem
from antroute.solver.problems import tsp
from antroute.solver.problems.tsp.instance import Instance
from antroute.solver.problems.tsp.metric import TABLE, from_points, from_table, tabulate
from antroute.solver.problems.tsp.textbook import TextbookSalesman
from antroute.solver.rules import Population, Restarting
from antroute.solver.search import Search
from antroute.solver.settings import Settings, Stop, require, require_word

_MOST_CITIES = 3000


@dataclass(frozen=True)
class Changes:
    kind: str  # "weights" or "cities"
    magnitude: float
    period: int  # tours built between changes
    count: int
    restart: bool
    seed: int


def load(
    source: Any,
    *,
    change: str = "weights",
    magnitude: float = 0.25,
    period: int | None = None,
    changes: int = 100,
    on_change: str = "keep",
    environment: int = 0,
) -> "DynamicSalesman":
    """An instance that changes every `period` tours, by default 2.5 for each city.

    The `environment` seed alone decides the changes, so that every run meets the same ones.
    """
    instance = tsp.load(source).instance
    size = len(instance.labels)
    period = math.ceil(2.5 * size) if period is None else period
    require(f"{instance.name}: the number of cities", size, 4, _MOST_CITIES, whole=True)
    require("magnitude", magnitude, 0, 1)
    require("period", period, 1, whole=True)
    require("changes", changes, 1, whole=True)
    require("environment", environment, 0, whole=True)
    require_word("change", change, ["weights", "cities"])
    require_word("on_change", on_change, ["keep", "restart"])
    if change == "cities" and instance.metric.kind == TABLE:
        raise InputError(f"{instance.name}: has no coordinates to change; use change=weights")
    if instance.via is not None or len(instance.fixed):
        raise InputError(f"{instance.name}: has missing or fixed edges; give a plain instance")
    return DynamicSalesman(
        instance, Changes(change, magnitude, period, changes, on_change == "restart", environment)
    )


class DynamicSalesman(TextbookSalesman):
    """The result's tour and cost are those of the last environment."""

    seconds = patience = None

    def __init__(self, instance: Instance, changes: Changes) -> None:
        super().__init__(instance)
        self.original, self.changes = instance, changes
        self.curve: list[float] = []  # for each iteration, the best cost since the last change

    def defaults(self, algorithm: str) -> dict[str, Any]:
        own = {"evaporation": 0.8} if algorithm == "max-min" else {}
        ants = 25 if self.changes.kind == "weights" else 5
        return own | {"ants": ants, "beta": 5.0, "local_search": False}

    def prepare(self, settings: Settings) -> Problem:
        return DynamicSalesman(self.original, self.changes)

    def plan(self, search: Search) -> None:
        self._search, self._random = search, np.random.default_rng(self.changes.seed)
        if self.changes.kind == "cities":
            self._points = self.original.metric.points.copy()
            box = self._points.min(axis=0), self._points.max(axis=0)
            self._spares = self._random.uniform(*box, self._points.shape)
        else:
            self._table = self._usual = tabulate(self.original.metric)
        self.interval = math.ceil(self.changes.period / search.settings.ants)
        self._change()
        self.renumber()
        self.begin(search)
        search.run(self, until=Stop(iterations=self.interval * self.changes.count))
        del self._search

    def build(self, colony: Colony) -> list[Solution]:
        if colony.iteration and colony.iteration % self.interval == 0:
            self._adjust(colony)
        solutions = super().build(colony)
        self.curve.append(min(each.cost for each in (*solutions, colony.best) if each))
        return solutions

    def details(self, answer: Sequence[Any]) -> dict[str, Any]:
        return {"offline_performance": float(np.mean(self.curve))}

    def _change(self) -> np.ndarray:
        """Move to the next environment. Returns the cities that were replaced."""
        random, size, share = self._random, self.size, self.changes.magnitude
        moved, display = np.zeros(0, np.int64), self.original.display
        if self.changes.kind == "cities":
            moved, spare = (random.permutation(size)[: round(share * size)] for _ in range(2))
            self._points[moved], self._spares[spare] = self._spares[spare], self._points[moved]
            self._table = tabulate(from_points(self.original.metric.kind, self._points))
            display = self._points[:, :2].copy()
        else:
            noise = 0.2 * random.normal(size=(size, size))
            drawn = random.random((size, size)) < share
            if not self.original.directed:
                noise, drawn = np.triu(noise) + np.triu(noise, 1).T, drawn | drawn.T
            factors = 1 + np.where(noise > -1, noise, -noise)
            self._table = np.where(drawn, self._usual * factors, self._table)
        self.instance = replace(self.original, metric=from_table(self._table), display=display)
        self.metric = self.instance.metric
        return moved

    def _adjust(self, colony: Colony) -> None:
        """Make a change, and carry over what the colony knows."""
        by_pair = np.full((self.size, self.size), colony.trails.min())
        np.put_along_axis(by_pair, self.near, colony.trails, axis=1)
        moved = self._change()
        self.begin(self._search)
        colony.trails[:] = np.take_along_axis(by_pair, self.near, axis=1)

        def priced(tour: np.ndarray) -> Solution:
            return Solution(tour, self.cost(tour))

        assert colony.best is not None
        rule, best = colony.rule, priced(colony.best.value)
        colony.best = best
        if self.changes.restart:
            colony.best = None
            rule.reset()
        elif isinstance(rule, Restarting) and rule.restart_best:
            rule.restart_best = priced(rule.restart_best.value)
        elif isinstance(rule, Population):
            for at, member in enumerate(list(rule.members)):
                rule.members[at] = priced(self._repaired(member.value, moved))
            rule.recount()
        self._search.restate(best)

    def _repaired(self, tour: np.ndarray, moved: np.ndarray) -> np.ndarray:
        """The tour with each moved city put back where it adds least."""
        table, tour = self._table, tour[~np.isin(tour, moved)]
        for city in moved:
            before = np.concatenate((tour[-1:], tour[:-1]))
            added = table[before, city] + table[city, tour] - table[before, tour]
            tour = np.insert(tour, added.argmin() if len(tour) else 0, city)
        return tour
