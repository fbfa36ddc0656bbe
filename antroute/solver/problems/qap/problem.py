"""Quadratic assignment by MAX-MIN ants, after Stützle and Hoos. Trails lie on (item, place)."""

import math
from typing import Any

import numpy as np

from antroute.jit import kernel
from antroute.solver.ant import Ant, pick
from antroute.solver.problem import Problem
from antroute.solver.problems.arrays import plain
from antroute.solver.problems.qap.tabu import swap_search
from antroute.solver.search import Search
from antroute.solver.settings import Stop
from antroute.streams import below

_STEPS_PER_ITEM = 4
_MOST_WORK = 200_000_000  # steps × items² in one tabu search, so that time limits are kept
_TENURE_PER_ITEM = 0.3
_IDLE = 100  # iterations without progress, after which a colony gives way to a new one


class QuadraticAssignment(Problem):
    """Minimise the sum of flows[i, j] × distances[place of i, place of j]."""

    def __init__(self, name: str, flows: np.ndarray, distances: np.ndarray) -> None:
        self.name, self.flows, self.distances = name, flows, distances
        self.shape, self.size = flows.shape, len(flows)
        if min(flows.min(), distances.min()) < 0:
            self.cancelling = np.abs(flows).max() * np.abs(distances).max()
        self._steps = min(_STEPS_PER_ITEM * self.size, _MOST_WORK // self.size**2)
        self._tenure = max(int(_TENURE_PER_ITEM * self.size), 3)

    def defaults(self, algorithm: str) -> dict[str, Any]:
        return {"ants": 5} | ({"evaporation": 0.05} if algorithm == "max-min" else {})

    def plan(self, search: Search) -> None:
        search.repeat(Stop(stagnation=_IDLE) if search.settings.local_search else None)

    def construct(self, ant: Ant) -> np.ndarray:
        return _assign(ant, self.size)

    def improve(self, value: np.ndarray, ant: Ant) -> np.ndarray:
        return swap_search(self.flows, self.distances, value, self._steps, self._tenure, ant.stream)

    def cost(self, value: np.ndarray) -> float:
        return float(np.vdot(self.flows, self.distances.take(value, 0).take(value, 1)))

    def components(self, value: np.ndarray) -> np.ndarray:
        return np.arange(self.size) * self.size + value

    def check(self, answer: list[int]) -> float:
        if sorted(answer) != list(range(self.size)):
            raise ValueError("the answer does not give each item a place of its own")
        return plain(math.fsum((self.flows * self.distances[np.ix_(answer, answer)]).flat))

    def describe(self) -> dict[str, Any]:
        symmetric = all(np.array_equal(matrix, matrix.T) for matrix in (self.flows, self.distances))
        return {"name": self.name, "items": self.size, "symmetric": symmetric}

    def files(self, answer: list[int]) -> dict[str, str]:
        places = " ".join(str(place + 1) for place in answer)
        return {".sln": f"{self.size} {self.check(answer)}\n{places}\n"}


@kernel
def _assign(ant: Ant, size: int) -> np.ndarray:
    """Take the items in random order, and give each a free place by its trails."""
    items, free, places = np.arange(size), np.arange(size), np.empty(size, np.int64)
    blind = np.ones(size)
    for left in range(size, 0, -1):
        at = below(ant.stream, left)
        item, items[at] = items[at], items[left - 1]
        at = pick(ant, item * size + free[:left], blind[:left])
        places[item], free[at] = free[at], free[left - 1]
    return places
