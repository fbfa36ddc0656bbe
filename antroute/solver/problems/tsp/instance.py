"""A travelling salesman instance, however it was given."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from antroute.errors import InputError
from antroute.solver.problems.arrays import check_range
from antroute.solver.problems.tsp.metric import Metric

MOST_CITIES = 1_000_000
MOST_TABLED = 10_000


@dataclass(frozen=True)
class Instance:
    """Cities are numbered from 0 in the order given; `labels` holds the user's names for them."""

    name: str
    labels: list[Any]
    metric: Metric
    distances: str  # how they are measured, in words
    fixed: np.ndarray = field(default_factory=lambda: np.zeros((0, 2), np.int64))
    display: np.ndarray | None = None  # x and y, for drawing
    via: np.ndarray | None = None  # in an incomplete graph, each shortest path's last city but one
    missing: float = np.inf  # or else the length that stands for a missing edge

    def __post_init__(self) -> None:
        if not 1 <= len(self.labels) <= MOST_CITIES:
            raise self._error(f"has {len(self.labels):,} cities; give from 1 to {MOST_CITIES:,}")
        check_range(self.metric.points, f"{self.name}: the coordinates")
        check_range(self.metric.table, f"{self.name}: the distances")
        if len(self.fixed) and not self._fixed_edges_fit():
            raise self._error("no tour can hold all the fixed edges; remove a repeat, fork or loop")

    @cached_property
    def directed(self) -> bool:
        return not np.array_equal(self.metric.table, self.metric.table.T)

    @property
    def numbered(self) -> bool:
        return all(isinstance(label, int) and label >= 0 for label in self.labels)

    def tour(self, labels: Sequence[Any]) -> np.ndarray:
        """The cities that these labels name, provided that they form a valid tour."""
        index = {label: city for city, label in enumerate(self.labels)}
        visits = Counter(labels)
        for label in [*visits, *index]:
            if visits[label] != 1 or label not in index:
                raise self._error(
                    f"the tour visits {label!r} {visits[label]} time(s); "
                    "it must list each of the instance's cities once, and no other"
                )
        cities = np.array([index[label] for label in labels])
        if self.broken(cities):
            raise self._error("the tour leaves out a fixed edge; give one that has them all")
        return cities

    def broken(self, cities: np.ndarray) -> bool:
        """Whether a tour leaves out any fixed edge."""
        after = np.empty_like(cities)
        after[cities] = np.roll(cities, -1)
        a, b = self.fixed.T
        return not ((after[a] == b) | ((after[b] == a) & (not self.directed))).all()

    def _fixed_edges_fit(self) -> bool:
        from scipy.sparse import coo_array
        from scipy.sparse.csgraph import connected_components

        size, (a, b) = len(self.labels), self.fixed.T
        ends = np.r_[a, a, b + size, b + size] if self.directed else np.r_[a, b]
        pieces = connected_components(coo_array((np.ones(len(a)), (a, b)), (size, size)))[0]
        return np.bincount(ends).max() <= 2 and pieces == max(size - len(a), 1)

    def _error(self, message: str) -> InputError:
        return InputError(f"{self.name}: {message}")
