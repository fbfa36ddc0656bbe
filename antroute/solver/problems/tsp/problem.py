"""What every TSP algorithm shares: numbering, costs, and answers in the user's terms."""

import itertools
from collections.abc import Sequence
from importlib import import_module
from typing import Any

import numpy as np

from antroute.errors import InputError
from antroute.solver.colony import Solution
from antroute.solver.problem import Problem
from antroute.solver.problems.arrays import plain
from antroute.solver.problems.tsp.instance import Instance
from antroute.solver.problems.tsp.metric import (
    TABLE,
    between,
    embedding,
    from_points,
    from_table,
    length,
    sites,
    tabulate,
)
from antroute.solver.problems.tsp.tsplib import tour_text
from antroute.solver.search import Search

_TABULATED = 1000  # up to this many cities, distances are looked up


class Salesman(Problem):
    """A solution is an array of cities, in an inner numbering that keeps neighbours together."""

    measure = "tour length"
    near: np.ndarray  # the city or node that each trail leads to

    def __init__(self, instance: Instance, given: Sequence[Any] | None = None) -> None:
        self.instance, self.given, self.name = instance, given, instance.name
        self.size, self.directed = len(instance.labels), instance.directed
        self.cancelling = -instance.metric.table.min(initial=0)

    def plan(self, search: Search) -> None:
        with search.clock.paused():
            if self.size > _TABULATED:
                import_module("scipy.spatial")
        self.renumber(merge=True)
        if self.size <= 3:
            tours = [np.array(t, np.uint32) for t in itertools.permutations(range(self.size))]
            valid = [t for t in tours if not self.instance.broken(self._outer(t))]
            best = min(valid, key=self.cost)
            self.bound = self.cost(best) if len(self.instance.labels) > 1 else 0
            search.offer(Solution(best, self.bound))
            return
        self.begin(search)
        start = None if self.start is None else Solution(self.start, self.cost(self.start))
        search.run(self, start=start)

    def begin(self, search: Search) -> None:
        """Set `shape`, and whatever else the ants need."""
        raise NotImplementedError

    def cost(self, tour: np.ndarray) -> float:
        return length(self.metric, tour) + self.stays

    def answer(self, tour: np.ndarray) -> list[Any]:
        cities = self._outer(tour)
        cities = np.roll(cities, -np.argmin(cities))
        if not self.directed and cities[1:2].sum() > cities[-1]:
            cities[1:] = cities[:0:-1].copy()
        if (
            between(self.instance.metric, cities, np.roll(cities, -1)) >= self.instance.missing
        ).any():
            raise InputError(
                f"{self.name}: found no tour that visits each city just once; "
                "allow more time, or leave revisits on"
            )
        return [self.instance.labels[city] for city in cities.tolist()]

    def check(self, answer: Sequence[Any]) -> float:
        cities = self.instance.tour(answer)
        steps = between(self.instance.metric, cities, np.roll(cities, -1))
        return plain(steps.sum()) if len(cities) > 1 else 0

    def details(self, answer: Sequence[Any]) -> dict[str, Any]:
        if self.instance.via is None:
            return {}
        cities, walk = self.instance.tour(answer).tolist(), []
        for source, target in zip(cities, cities[1:] + cities[:1], strict=True):
            leg = []
            while target != source:
                leg.append(target := self.instance.via[source, target])
            walk += reversed(leg)
        return {"walk": [self.instance.labels[city] for city in [*walk, cities[0]]]}

    def files(self, answer: Sequence[Any]) -> dict[str, str]:
        """A TSPLIB tour. Cities with names go by their place in the input, from 1."""
        numbers = (
            list(answer) if self.instance.numbered else (self.instance.tour(answer) + 1).tolist()
        )
        return {".tour": tour_text(self.name, numbers)}

    def describe(self) -> dict[str, Any]:
        facts = {
            "name": self.name,
            "cities": len(self.instance.labels),
            "symmetric": not self.directed,
            "distances": self.instance.distances,
            "fixed_edges": len(self.instance.fixed),
        }
        return facts | ({} if self.given is None else {"tour_cost": self.check(self.given)})

    def renumber(self, merge: bool = False) -> None:
        """Set the inner numbering, and the size, metric, fixed edges and start in its terms.

        With `merge`, cities at one place become one, since a tour loses nothing by visiting them
        together. Coordinates alone then decide the numbering, whatever their order.
        """
        self.metric = metric = self.instance.metric
        self.cities = np.arange(metric.size)  # the instance's number for each of ours
        self._ours = np.arange(metric.size)  # and ours for each of the instance's
        if merge and not len(self.instance.fixed):
            self.cities, self._ours = sites(metric)
        repeats = np.delete(np.arange(metric.size), self.cities)
        self.stays = float(between(metric, repeats, repeats).sum())  # GEO puts a city 1 from itself
        self.size = len(self.cities)
        if metric.kind == TABLE and len(repeats):
            self.metric = from_table(metric.table[np.ix_(self.cities, self.cities)])
        elif metric.kind != TABLE:
            self.metric = from_points(metric.kind, metric.points[self.cities])
            if self.size <= _TABULATED:
                self.metric = from_table(tabulate(self.metric))
            else:
                from scipy.spatial import KDTree

                order = KDTree(embedding(self.metric)).indices
                self.cities, self._ours = self.cities[order], np.argsort(order)[self._ours]
                self.metric = from_points(metric.kind, metric.points[self.cities])
        # Where every edge is fixed, the last one follows from the rest.
        self.fixed = self._ours[self.instance.fixed[: self.size - 1]]
        self.start = None
        if self.given is not None:
            visits = self._ours[self.instance.tour(self.given)].tolist()
            self.start = np.array(list(dict.fromkeys(visits)), np.uint32)

    def _outer(self, tour: np.ndarray) -> np.ndarray:
        """A tour in the instance's numbering, with its repeated cities."""
        return np.argsort(np.argsort(tour)[self._ours], kind="stable")
