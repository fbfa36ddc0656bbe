"""The colony: its trails, its ants, and one iteration of construct, improve and update."""

from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from functools import cached_property
from operator import attrgetter
from typing import TYPE_CHECKING, Any

import numpy as np

from antroute.solver.ant import Ant
from antroute.solver.problem import Problem, Solution
from antroute.solver.settings import Settings
from antroute.streams import stream

if TYPE_CHECKING:
    from antroute.solver.rules import Rule


class Colony:
    """Ants at work on one problem. `serial` tells apart the random streams of a seed's colonies."""

    def __init__(
        self,
        problem: Problem,
        settings: Settings,
        rule: "type[Rule]",
        *,
        serial: int = 0,
        helpers: Executor | None = None,
        expired: Callable[[], bool] = lambda: False,
    ) -> None:
        self.problem, self.settings = problem, settings
        self.expired = expired  # long iterations ask this, and end early if time is up
        self.trails = np.empty(problem.shape)
        self.flat = self.trails.reshape(-1)
        self.stream = stream(settings.seed, serial)
        self.best: Solution | None = None
        self.reference = 1.0  # the cost whose quality is 1
        self.iteration = self.improved_at = self.built = 0
        self.rule = rule(self)
        self.rule.reset()
        self.scores = np.zeros((settings.ants, self.flat.size if rule.scored else 0))
        wear = 0.0 if settings.frozen else rule.wear
        self._habits = [settings.alpha, settings.beta, settings.greed, wear, self.rule.initial()]
        self._serial = serial
        self._hatched: dict[int, Ant] = {}
        # Ants that wear the trails down affect each other, so they must walk in turn.
        self.threads = settings.threads if helpers and not wear else 1
        self._helpers = helpers

    @cached_property
    def ants(self) -> list[Ant]:
        return [self.ant(number) for number in range(self.settings.ants)]

    def ant(self, number: int) -> Ant:
        """One of the ants. Each is made when first asked for."""
        if number not in self._hatched:
            own = stream(self.settings.seed, self._serial, number)
            alpha, beta, greed, wear, rest = map(float, self._habits)
            score = self.scores[number] if self.rule.scored else np.zeros(0)
            self._hatched[number] = Ant(
                number, self.flat, own, alpha, beta, greed, wear, rest, score
            )
        return self._hatched[number]

    def step(self) -> list[Solution]:
        """Run one iteration. Returns its solutions, best first."""
        if self.rule.scored:
            self.scores.fill(0)
        solutions = sorted(self.problem.build(self), key=attrgetter("cost"))
        self.iteration += 1
        if solutions:
            self.offer(solutions[0])
            if not self.settings.frozen:
                self.rule.update(solutions)
        return solutions

    def offer(self, solution: Solution) -> None:
        """Keep a solution if it is the best so far."""
        if self.best is None:
            self.reference = solution.cost
        if self.best is None or solution.cost < self.best.cost:
            self.best, self.improved_at = solution, self.iteration

    def quality(self, solution: Solution) -> float:
        """What the solution deposits, before the rule's own weights."""
        return self.problem.quality(solution.cost, self.reference)

    def map(self, work: Callable[[Any], Any], items: Sequence[Any]) -> list[Any]:
        """`work` done on each item, by whichever thread is free. Kernels release the GIL."""
        if self.threads == 1 or self._helpers is None:
            return [work(item) for item in items]
        results: list[Any] = [None] * len(items)
        waiting = iter(range(len(items)))

        def drain() -> None:
            for at in waiting:
                results[at] = work(items[at])

        others = [self._helpers.submit(drain) for _ in range(min(self.threads, len(items)) - 1)]
        drain()
        for other in others:
            other.result()
        return results
