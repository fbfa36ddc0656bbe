"""Balanced graph partitioning. An edge's trail says that good partitions leave it uncut.

An ant sees each edge's weight multiplied by its trail. So it merges last, and cuts first, the
edges that earlier ants cut, and may piece together the best stretches of their borders.
"""

import math
from collections import defaultdict
from functools import partial
from threading import get_ident
from typing import Any

import numpy as np

from antroute.errors import InputError
from antroute.solver.ant import Ant
from antroute.solver.problem import Problem
from antroute.solver.problems.arrays import plain
from antroute.solver.problems.graphs import GivenGraph
from antroute.solver.problems.partition.coarsen import Level
from antroute.solver.problems.partition.multilevel import Splitter, cut
from antroute.solver.problems.partition.refine import Workspace, new_workspace
from antroute.solver.search import Search
from antroute.solver.settings import Stop

_IDLE = 15  # iterations without progress, after which a colony gives way to a new one
_FAINT = 1e-3  # the least share of its weight that an edge seems to have


class Partition(Problem):
    """Minimise the weight of the edges between `k` parts, none empty or over `capacity`."""

    measure = "cut"
    bound = 0
    patience = 300
    scorable = False

    def __init__(self, given: GivenGraph, k: int, imbalance: float, depth: int) -> None:
        self.given, self.name, self.k, self.depth = given, given.name, k, depth
        masses, self.graph = given.vertex_weights, given.compact()
        if k > given.size:
            raise InputError(f"{self.name}: {given.size} vertices cannot fill {k} parts")
        whole = not np.any(masses % 1)
        self.even = math.ceil(masses.sum() / k) if whole else masses.sum() / k
        self.capacity = self.even * (1 + imbalance) * (1 + 1e-12)
        if whole:
            self.capacity = math.floor(self.capacity)
        if not masses.any():
            raise InputError(f"{self.name}: every vertex weighs 0; give weights to balance")
        if masses.max() > self.capacity:
            raise InputError(
                f"{self.name}: a vertex weighs {masses.max():g} but a part holds "
                f"{self.capacity:g}; give fewer parts, more imbalance or other weights"
            )
        self._level = Level(self.graph.starts, self.graph.neighbours, self.graph.weights, masses)
        self._capacities = np.full(k, float(self.capacity))
        ends = np.sort(np.column_stack([self.graph.tails(), self.graph.neighbours]))
        self._edge_of = np.unique(ends @ [given.size, 1], return_inverse=True)[1]
        self._edges = self.graph.edges().T.copy()
        self._workspaces: dict[int, Workspace] = defaultdict(partial(new_workspace, self._level, k))
        self.shape = max(self._edges.shape[1], 1), 1

    def defaults(self, algorithm: str) -> dict[str, Any]:
        return {"ants": 4, "evaporation": 0.1, "floor": 0.02}

    def plan(self, search: Search) -> None:
        search.repeat(Stop(stagnation=_IDLE))

    def construct(self, ant: Ant) -> np.ndarray | None:
        pulls = (ant.trails / max(ant.trails.max(), 1e-300)).clip(min=_FAINT) ** ant.alpha
        seen = self._level._replace(weights=pulls[self._edge_of] * self._level.weights)
        parts = self._split(ant, seen, None)
        for empty in np.flatnonzero(np.bincount(parts, minlength=self.k) == 0):
            parts[np.argmax(parts == np.bincount(parts).argmax())] = empty
        return parts if self._is_balanced(parts) else None

    def improve(self, value: np.ndarray, ant: Ant) -> np.ndarray:
        parts = self._split(ant, self._level, value)
        return parts if self._is_balanced(parts) and self.cost(parts) <= self.cost(value) else value

    def _split(self, ant: Ant, level: Level, start: np.ndarray | None) -> np.ndarray:
        work = self._workspaces[get_ident()]
        return Splitter(ant, work, self.depth).split(level, self._capacities, start)

    def _is_balanced(self, parts: np.ndarray) -> bool:
        return max(self._loads(parts)) <= self.capacity

    def cost(self, value: np.ndarray) -> float:
        return cut(self._level, value)

    def components(self, value: np.ndarray) -> np.ndarray:
        return np.flatnonzero(np.equal(*value[self._edges]))

    def answer(self, value: np.ndarray) -> Any:
        return self.given.label(value)

    def check(self, answer: Any) -> float:
        parts = self.given.unlabel(answer)
        if set(parts.tolist()) != set(range(self.k)) or max(self._loads(parts)) > self.capacity:
            raise ValueError(f"the answer is not {self.k} parts of at most {self.capacity:g}")
        return plain(math.fsum(self.given.edge_weights[np.not_equal(*parts[self.given.edges].T)]))

    def _loads(self, parts: np.ndarray) -> list[float]:
        return np.bincount(parts, self.given.vertex_weights).tolist()

    def details(self, answer: Any) -> dict[str, Any]:
        loads = self._loads(self.given.unlabel(answer))
        imbalance = round(max(loads) / self.even - 1, 6)
        return {"parts": self.k, "imbalance": imbalance, "capacity": self.capacity, "loads": loads}

    def describe(self) -> dict[str, Any]:
        return self.given.describe()

    def files(self, answer: Any) -> dict[str, str]:
        return {f".part.{self.k}": "".join(f"{part}\n" for part in self.given.unlabel(answer))}
