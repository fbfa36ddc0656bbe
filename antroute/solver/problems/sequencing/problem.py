"""One-machine sequencing as the colony sees it."""

import itertools
import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse.csgraph import csgraph_from_dense, floyd_warshall

from antroute.solver.ant import Ant
from antroute.solver.colony import Solution, Task
from antroute.solver.problem import Problem
from antroute.solver.problems.sequencing.improve import cost_of, relocate
from antroute.solver.problems.sequencing.walk import Machine, narrow, sequence
from antroute.solver.search import Search

_ROUNDING = 1e-12  # of the horizon: 0.1 + 0.2 meets a deadline of 0.3


@dataclass(frozen=True)
class Jobs:
    """Jobs 1 to n as given. Node 0 is the machine at rest, which takes no time."""

    name: str
    setups: np.ndarray
    durations: np.ndarray
    releases: np.ndarray
    deadlines: np.ndarray  # for the end of each job


class Sequencing(Problem):
    """The answer lists the jobs in order. Each starts as early as it can."""

    algorithm, patience = "hyper-cube", 1000

    def __init__(self, jobs: Jobs, makespan: bool = False, propagation: bool = True) -> None:
        self.name, self.jobs, self.shape = jobs.name, jobs, jobs.setups.shape
        self._propagation = bool(propagation)
        gaps = jobs.setups + jobs.durations[:, None]
        others = np.where(np.eye(len(gaps), dtype=bool), math.inf, gaps)
        reach = floyd_warshall(csgraph_from_dense(others, null_value=math.inf))
        horizon = jobs.releases.max() + gaps.max(axis=1).sum()  # no job starts later than this
        self._slack = _ROUNDING * horizon
        latest = np.minimum(jobs.deadlines - jobs.durations, horizon) + self._slack
        self._machine = Machine(
            len(gaps),
            gaps,
            reach,
            jobs.setups,
            jobs.releases,
            latest,
            others.min(axis=0),
            1 + np.argsort(latest[1:], kind="stable"),
            jobs.setups[others < math.inf].mean() or gaps.mean() or 1.0,
            makespan,
        )
        self._root = np.array([jobs.releases, latest])
        self._refuted = self._propagation and not self._narrow_root()

    def _narrow_root(self) -> bool:
        machine, (earliest, latest) = self._machine, self._root
        earliest[:] = np.maximum(earliest, earliest[0] + machine.reach[0])
        latest[:] = np.minimum(latest, latest[0] - machine.reach[:, 0])
        stale = np.ones(machine.size, bool)
        fits = (earliest <= latest).all()
        return bool(fits and narrow(machine, self._root, machine.by_deadline, 0, stale))

    def defaults(self, algorithm: str) -> dict[str, Any]:
        own = {"ants": 10} if algorithm == self.algorithm else {}
        return {"beta": 3.0} | own

    def plan(self, search: Search) -> None:
        """First learn to place every job, and then to place them cheaply."""
        if self._refuted:
            return
        placing = search.run(_Placing(self))
        if placing.best and placing.best.cost == 0:
            order = placing.best.value
            if search.settings.local_search:
                order = relocate(self._machine, order)
            search.offer(first := Solution(order, self.cost(order)))
            if not search.reason():
                search.run(self, trails=placing.trails, start=first)

    def walk(self, ant: Ant) -> np.ndarray:
        """Node 0, and as many jobs as the ant could place."""
        return sequence(ant, self._machine, self._root, self._propagation)

    def construct(self, ant: Ant) -> np.ndarray | None:
        order = self.walk(ant)
        return order if len(order) == self.shape[0] else None

    def improve(self, value: np.ndarray, ant: Ant) -> np.ndarray:
        return relocate(self._machine, value)

    def cost(self, value: np.ndarray) -> float:
        return cost_of(self._machine, value)

    def components(self, value: np.ndarray) -> np.ndarray:
        return value[:-1] * self.shape[0] + value[1:]

    def answer(self, value: np.ndarray) -> list[int]:
        return value[1:].tolist()

    def starts(self, answer: list[int]) -> list[float]:
        """When each job of the sequence starts, and last when the machine is at rest again."""
        jobs, now, starts = self.jobs, self.jobs.releases[0], []
        for last, job in itertools.pairwise([0, *answer, 0]):
            now = max(now + jobs.durations[last] + jobs.setups[last, job], jobs.releases[job])
            starts.append(float(now))
        return starts

    def check(self, answer: list[int]) -> float:
        if sorted(answer) != list(range(1, self.shape[0])):
            raise ValueError("a sequence must hold every job once")
        starts = self.starts(answer)
        for job, start in zip([*answer, 0], starts, strict=True):
            if start + self.jobs.durations[job] > self.jobs.deadlines[job] + 2 * self._slack:
                raise ValueError(f"job {job} misses its deadline")
        return self.details(answer)["makespan" if self._machine.makespan else "setup_time"]

    def details(self, answer: list[int]) -> dict[str, Any]:
        *starts, end = self.starts(answer)
        setups = self.jobs.setups[[0, *answer], [*answer, 0]].sum()
        return {"setup_time": float(setups), "makespan": end, "starts": starts}

    def describe(self) -> dict[str, Any]:
        return {"name": self.name, "jobs": self.shape[0] - 1, "proved_infeasible": self._refuted}


class _Placing(Task):
    """The same walk, judged by how many jobs it leaves out."""

    bound = 0

    def __init__(self, whole: Sequencing) -> None:
        self.shape, self._whole = whole.shape, whole

    def construct(self, ant: Ant) -> np.ndarray:
        return self._whole.walk(ant)

    def cost(self, value: np.ndarray) -> int:
        return self.shape[0] - len(value)

    def components(self, value: np.ndarray) -> np.ndarray:
        return self._whole.components(value)
