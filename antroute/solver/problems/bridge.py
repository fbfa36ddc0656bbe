"""The double bridge: one decision between branches of different lengths."""

from pathlib import Path
from typing import Any

import numpy as np

from antroute.errors import InputError
from antroute.solver.ant import Ant, pick
from antroute.solver.problem import Problem
from antroute.solver.problems.arrays import amounts, plain
from antroute.solver.problems.reading import read_rows

MOST_BRANCHES = 1000


class Bridge(Problem):
    """The ants cannot see the lengths. The answer is a branch, counted from 1."""

    name, algorithm, patience = "bridge", "ant-system", 100

    def __init__(self, lengths: np.ndarray) -> None:
        self.lengths, self.shape = lengths, (1, len(lengths))
        self._branches, self._blind = np.arange(len(lengths)), np.ones(len(lengths))

    def defaults(self, algorithm: str) -> dict[str, Any]:
        return {"ants": 10, "evaporation": 0.1} if algorithm == self.algorithm else {}

    def choices(self, taken: tuple[int, ...]) -> range:
        return range(0 if taken else len(self.lengths))

    def construct(self, ant: Ant) -> np.ndarray:
        return self._branches[pick(ant, self._branches, self._blind), None]

    def cost(self, value: np.ndarray) -> float:
        return self.lengths[value[0]]

    def components(self, value: np.ndarray) -> np.ndarray:
        return value

    def answer(self, value: np.ndarray) -> int:
        return int(value[0]) + 1

    def check(self, answer: int) -> float:
        return dict(enumerate(plain(self.lengths), 1))[answer]

    def describe(self) -> dict[str, Any]:
        return {"name": self.name, "branches": len(self.lengths)}


def load(source: Any) -> Bridge:
    """The branches' lengths, as a list or a file of numbers."""
    where = source if isinstance(source, Path) else "bridge"
    if isinstance(source, Path):
        rows = read_rows(source, MOST_BRANCHES, f"{MOST_BRANCHES:,} branches")
        source = np.concatenate([row.values for row in rows])
    lengths = amounts(source, f"{where}: the lengths", 1)
    if not 2 <= len(lengths) <= MOST_BRANCHES or not lengths.all():
        raise InputError(f"{where}: give 2 to {MOST_BRANCHES:,} lengths, each above 0")
    return Bridge(lengths)
