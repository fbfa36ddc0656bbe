"""A colony, the task that its ants carry out, and the rule that updates its trails."""

import math
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Executor
from functools import cached_property
from operator import attrgetter
from typing import Any, ClassVar, NamedTuple

import numpy as np

from antroute.jit import no_alloc
from antroute.pheromone import deposit, evaporate, faded
from antroute.solver.ant import Ant
from antroute.solver.settings import Settings
from antroute.streams import stream


class Solution(NamedTuple):
    """A problem's own representation of a solution, which nobody may change afterwards."""

    value: Any
    cost: float
    ant: int = -1  # who built it


class Task:
    """What one colony works on: a whole `Problem`, or a step in its plan."""

    shape: tuple[int, int]  # of the trails: usually a row for each decision, a column per option
    breadth: int | None = None  # the options in a decision, if not the number of columns
    scorable = True  # whether each solution comes of one ant's choices by single trails
    bound = -math.inf  # no cost is lower, so the search ends on reaching it

    def construct(self, ant: Ant) -> Any:
        """A solution that the `ant` builds by calls of `pick`, or None if it fails."""
        raise NotImplementedError

    def improve(self, value: Any, ant: Ant) -> Any:
        """The solution `value` after local search. Draw random numbers from `ant.stream` alone."""
        return value

    def cost(self, value: Any) -> float:
        """What is to be minimised, for a `value` that `construct` or `improve` has returned."""
        raise NotImplementedError

    def components(self, value: Any) -> np.ndarray:
        """The trails that the solution `value` uses, each as row × columns + column."""
        raise NotImplementedError

    def quality(self, cost: float, reference: float) -> float:
        """What a solution deposits: `reference` / `cost`, the colony's first best over its own."""
        if reference > 0:
            return reference / max(cost, reference * 1e-6)
        gap = (cost - reference) / (-reference or 1)
        return 1 / (1 + gap) if gap > 0 else 1 - gap

    def build(self, colony: "Colony") -> list[Solution]:
        """The solutions of one iteration of a `colony`. Override it where ants work together."""

        def walk(number: int) -> list[Solution] | None:
            if number > 0 and colony.expired():
                return None
            value = self.construct(ant := colony.ant(number))
            if value is None:
                return []
            if colony.settings.local_search:
                value = self.improve(value, ant)
            return [Solution(value, self.cost(value), number)]

        walks = [each for each in colony.map(walk, range(colony.settings.ants)) if each is not None]
        colony.built += len(walks)
        return [solution for each in walks for solution in each]


class Rule:
    """Subclass, and write `update`. One instance serves one colony."""

    defaults: ClassVar[dict[str, Any]] = {}  # its textbook `Settings`
    wear: ClassVar[float] = 0.0  # how far each step pulls a trail toward `initial()`
    scored: ClassVar[bool] = False  # whether ants fill in `colony.scores`

    def __init__(self, colony: "Colony") -> None:
        self.colony = colony
        self.evaporation = float(colony.settings.evaporation)

    def initial(self) -> float:
        """The level at which trails start."""
        return 1.0

    def reset(self) -> None:
        """Forget everything learned."""
        self.colony.trails.fill(self.initial())

    def update(self, solutions: list[Solution]) -> None:
        """Change the trails, given this iteration's solutions, best first."""
        raise NotImplementedError

    @property
    def best(self) -> Solution:
        assert self.colony.best is not None
        return self.colony.best

    def components(self, solution: Solution) -> np.ndarray:
        return np.asarray(self.colony.problem.components(solution.value), np.int64)

    def lay(self, solution: Solution, amount: float, kept: float = 1.0) -> None:
        """Deposit on a solution's trails, after they have faded to the share `kept`."""
        _lay(self.colony.flat, self.components(solution), float(amount), float(kept))

    def blend(self, deposits: Iterable[tuple[Solution, float]]) -> None:
        """Evaporate every trail, then lay ρ × amount on each solution's."""
        evaporate(self.colony.flat, 1 - self.evaporation, 0.0)
        for solution, amount in deposits:
            self.lay(solution, self.evaporation * amount)

    def reward(self, weighted: Iterable[tuple[Solution, float]]) -> None:
        """`blend`, with each amount a weight times the solution's quality."""
        self.blend((each, weight * self.colony.quality(each)) for each, weight in weighted)


class Colony:
    """Ants at work on one problem. `serial` tells apart the random streams of a seed's colonies."""

    def __init__(
        self,
        problem: Task,
        settings: Settings,
        rule: type[Rule],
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


@no_alloc
def _lay(trails: np.ndarray, components: np.ndarray, amount: float, kept: float) -> None:
    for component in components:
        if not 0 <= component < len(trails):
            raise IndexError("a solution's component lies outside the problem's shape")
        trails[component] = faded(trails[component], kept)
        deposit(trails, component, amount)
