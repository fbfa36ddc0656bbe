"""One ant's work: coarsen, split the small graph, and refine the split on the way back up."""

from typing import NamedTuple

import numpy as np

from antroute.jit import no_alloc
from antroute.solver.ant import Ant
from antroute.solver.problems.partition.coarsen import Level, contract, match
from antroute.solver.problems.partition.refine import Workspace, refine
from antroute.streams import below

_COARSEST = 20  # vertices for each part
_TRIES = 3  # at each bisection of a coarsest graph
_ROUNDS = 2  # of searches from single vertices, on each level of an improvement


class Splitter(NamedTuple):
    """An ant that works on at most `depth` levels."""

    ant: Ant
    work: Workspace
    depth: int

    def split(
        self, level: Level, capacities: np.ndarray, start: np.ndarray | None = None
    ) -> np.ndarray:
        """A new partition, or an improvement on `start`."""
        levels, groupings = [level], []
        parts = np.zeros(len(level.masses), np.int64) if start is None else start.copy()
        total, few = level.masses.sum(), _COARSEST * len(capacities)
        while len(parts) > few and len(levels) < self.depth:
            groups = match(levels[-1], parts, 1.5 * (total or 1) / few, self.ant)
            count = int(groups.max()) + 1
            if count > 0.95 * len(parts):
                break
            levels.append(contract(levels[-1], groups, count))
            groupings.append(groups)
            finer, parts = parts, np.empty(count, np.int64)
            parts[groups] = finer
        if start is None:
            parts = self._first_split(levels[-1], capacities)
        even, rounds = (
            capacities * (total / (capacities.sum() or 1)),
            0 if start is None else _ROUNDS,
        )
        while groupings:
            coarse = levels.pop()
            # Coarse vertices cannot balance exactly; the finer levels will see to it.
            limits = np.maximum(capacities, even + coarse.masses.max())
            refine(coarse, self.work, parts, limits, rounds, self.ant.stream)
            parts = parts[groupings.pop()]
        refine(level, self.work, parts, capacities, rounds, self.ant.stream)
        return parts

    def _first_split(self, level: Level, capacities: np.ndarray) -> np.ndarray:
        """Recursive bisection."""
        size, k = len(level.masses), len(capacities)
        if size <= k or k == 1:
            return np.arange(size) % k
        if k == 2:
            limits = capacities + level.masses.max() / 2
            tries = [self._grow(level, limits) for _ in range(_TRIES)]
            return min(tries, key=lambda parts: cut(level, parts))
        halves = np.arange(k // 2), np.arange(k // 2, k)
        most = np.array([capacities[half].sum() for half in halves])
        even = most * (level.masses.sum() / (most.sum() or 1))
        sides = self.split(level, (most + even) / 2)  # the rest of the slack is for later splits
        parts = np.empty(size, np.int64)
        for side, half in enumerate(halves):
            inside = sides == side
            piece = contract(level, np.where(inside, np.cumsum(inside) - 1, -1), int(inside.sum()))
            limits = np.maximum(capacities[half], piece.masses.sum() / len(half))
            parts[inside] = half[0] + (self.split(piece, limits) if len(half) > 1 else 0)
        return parts

    def _grow(self, level: Level, capacities: np.ndarray) -> np.ndarray:
        """A bisection that grows from a random vertex, driven by the other part's overload."""
        parts = np.zeros(len(level.masses), np.int64)
        parts[below(self.ant.stream, len(parts))] = 1
        refine(level, self.work, parts, capacities, 0, self.ant.stream)
        return parts


@no_alloc
def cut(level: Level, parts: np.ndarray) -> float:
    total = 0.0
    for vertex in range(len(parts)):
        for arc in range(level.starts[vertex], level.starts[vertex + 1]):
            total += level.weights[arc] * (parts[level.neighbours[arc]] != parts[vertex])
    return total / 2
