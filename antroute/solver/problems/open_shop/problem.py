"""Open shop scheduling as the colony sees it."""

from typing import Any

import numpy as np

from antroute.solver.ant import Ant
from antroute.solver.problem import Problem
from antroute.solver.problems.arrays import plain
from antroute.solver.problems.open_shop.beam import Shop, sweep
from antroute.solver.problems.open_shop.improve import reinsert

# A sweep takes width × operations² steps, and local search moves × operations. These bound both.
_SWEEP_STEPS, _SEARCH_STEPS = 30_000_000, 2_000_000


class OpenShop(Problem):
    """The answer is a start time for each job (row) on each machine (column)."""

    measure = "makespan"
    algorithm = "hyper-cube"
    scorable = False  # a beam's decisions belong to many schedules

    def __init__(self, name: str, times: np.ndarray, width: int | None = None) -> None:
        jobs, machines = times.shape
        self.name, self.times, self.shape = name, times, (times.size, machines + jobs)
        self.width = width or max(1, min(times.size, _SWEEP_STEPS // times.size**2))
        self.lower_bound = float(max(times.sum(0).max(), times.sum(1).max()))
        self.bound = self.lower_bound * (1 + 1e-12)  # sums in another order round differently
        salts = np.random.default_rng(0).random(machines + jobs)
        self._shop = Shop(jobs, machines, times.ravel(), salts, times.mean() or 1.0)

    def defaults(self, algorithm: str) -> dict[str, Any]:
        own = {"ants": 1, "evaporation": 0.3} if algorithm == self.algorithm else {}
        return {"alpha": 0.2, "beta": 4.0} | own

    def construct(self, ant: Ant) -> np.ndarray:
        return reinsert(self._shop, sweep(ant, self._shop, self.width), 0, ant.stream)

    def improve(self, value: np.ndarray, ant: Ant) -> np.ndarray:
        if self.cost(value) <= self.bound:
            return value
        order = np.argsort(value, kind="stable")
        order = order[self._shop.times[order] > 0]
        moves = min(100 * len(order), _SEARCH_STEPS // len(order))
        return reinsert(self._shop, order, moves, ant.stream)

    def cost(self, value: np.ndarray) -> float:
        return float((value + self._shop.times).max())

    def components(self, value: np.ndarray) -> np.ndarray:
        starts = value.reshape(self.times.shape)
        before = starts[:, :, None] < starts[:, None, :], starts[:, :, None] < starts.T
        return np.flatnonzero(np.concatenate(before, axis=2))

    def answer(self, value: np.ndarray) -> list[list[float]]:
        return plain(value.reshape(self.times.shape))

    def check(self, answer: Any) -> float:
        starts = np.array(answer, float)
        if starts.shape != self.times.shape or not (starts >= 0).all():
            raise ValueError("a schedule needs a start of 0 or later for every operation")
        ends = starts + self.times
        for kind, begins, finishes in ("job", starts, ends), ("machine", starts.T, ends.T):
            for number, spells in enumerate(np.stack([begins, finishes], axis=2)):
                spells = spells[spells[:, 1] > spells[:, 0]]
                spells = spells[spells[:, 0].argsort()]
                if (spells[1:, 0] < spells[:-1, 1]).any():
                    raise ValueError(f"two operations of {kind} {number + 1} overlap")
        return plain(ends.max())

    def details(self, answer: Any) -> dict[str, Any]:
        return {"lower_bound": self.lower_bound, "beam_width": self.width}

    def describe(self) -> dict[str, Any]:
        jobs, machines = self.times.shape
        return {"name": self.name, "jobs": jobs, "machines": machines} | self.details(None)

    def files(self, answer: Any) -> dict[str, str]:
        starts = np.array(answer)
        rows = [
            f"{job + 1},{machine + 1},{start:.15g},{start + self.times[job, machine]:.15g}\n"
            for (job, machine), start in np.ndenumerate(starts)
        ]
        return {".schedule.csv": "job,machine,start,end\n" + "".join(rows)}
