"""The update rules. They know a solution only by its cost and its components.

Each is τ ← (1 − ρ)τ + ρ Σ weight × quality. Quality is relative to the colony's first best cost,
so trails do not depend on the unit of cost.
"""

from collections import deque
from typing import ClassVar

import numpy as np

from antroute.pheromone import bound, choose, deposit, evaporate
from antroute.solver.colony import Colony, Rule, Solution
from antroute.streams import uniform


class AntSystem(Rule):
    """Every ant deposits."""

    defaults: ClassVar = {"evaporation": 0.5}

    def initial(self) -> float:
        return self.colony.settings.ants * (self.evaporation or 1)

    def update(self, solutions: list[Solution]) -> None:
        self.reward((solution, 1) for solution in solutions)


class Elitist(AntSystem):
    """Every ant deposits, and the best so far as much as all of them."""

    def initial(self) -> float:
        return 2.0 * self.colony.settings.ants

    def update(self, solutions: list[Solution]) -> None:
        self.reward([*((each, 1) for each in solutions), (self.best, self.colony.settings.ants)])


class RankBased(Rule):
    """The best so far and the iteration's best few deposit, by rank."""

    ranks = 6

    def initial(self) -> float:
        return self.ranks * (self.ranks - 1) / 2

    def update(self, solutions: list[Solution]) -> None:
        self.reward(zip([self.best, *solutions], range(self.ranks, 0, -1), strict=False))


class IterationBest(Rule):
    """Only the iteration's best deposits."""

    def update(self, solutions: list[Solution]) -> None:
        self.reward([(solutions[0], 1)])


class BestSoFar(Rule):
    """Only the best so far deposits."""

    def update(self, solutions: list[Solution]) -> None:
        self.reward([(self.best, 1)])


class ColonySystem(Rule):
    """Greedy ants wear down the trails that they use; only the best solution's are updated."""

    defaults: ClassVar = {"ants": 10, "greed": 0.9}
    wear = 0.1

    def initial(self) -> float:
        return 1 / max(self.colony.problem.shape[0], 2)

    def update(self, solutions: list[Solution]) -> None:
        self.lay(self.best, self.evaporation * self.colony.quality(self.best), 1 - self.evaporation)


class Restarting(Rule):
    """A rule that also remembers the best solution since its last reset."""

    def reset(self) -> None:
        super().reset()
        self.restart_best: Solution | None = None
        self.age = self.idle = 0  # updates since the reset, and since `restart_best` changed

    def remember(self, solution: Solution) -> Solution:
        """Count an update whose best is `solution`. Returns the best since the reset."""
        self.age, self.idle = self.age + 1, self.idle + 1
        if self.restart_best is None or solution.cost < self.restart_best.cost:
            self.restart_best, self.idle = solution, 0
        return self.restart_best


class MaxMin(Restarting):
    """One solution deposits; trails stay within limits and are reset on stagnation."""

    defaults: ClassVar = {"evaporation": 0.02}
    patience = 250

    def initial(self) -> float:
        return self.colony.quality(self.best) if self.colony.best else 1.0

    def floor(self) -> float:
        """The lowest trail as a share of the highest."""
        settings, (steps, options) = self.colony.settings, self.colony.problem.shape
        if settings.floor is not None:
            return settings.floor
        if settings.local_search:
            return 1 / (2 * max(steps, 1))
        # At this floor, a converged colony rebuilds its best solution one time in twenty.
        options = self.colony.problem.breadth or options
        right = 0.05 ** (1 / max(steps, 1))
        return min(1.0, (1 - right) / (right * (options + 1) / 2))

    def depositor(self, iteration_best: Solution, restart_best: Solution) -> Solution:
        """The iteration's best; with local search, ever more often the best since the reset."""
        period = 25
        if self.colony.settings.local_search:
            period = (25, 5, 3, 2, 1)[sum(self.age >= age for age in (25, 75, 125, 250))]
        if self.age % period:
            return iteration_best
        return self.best if period == 1 and self.idle > 50 else restart_best

    def update(self, solutions: list[Solution]) -> None:
        restart_best = self.remember(solutions[0])
        self.reward([(self.depositor(solutions[0], restart_best), 1)])
        high = self.initial()
        low = high * self.floor()
        bound(self.colony.flat, low, high)
        if self.idle > self.patience and self.age % 50 == 0:
            strong = np.count_nonzero(self.colony.flat > low + 0.05 * (high - low))
            if strong <= 1.02 * len(self.components(restart_best)):
                self.reset()


class Adaptive(MaxMin):
    """MAX-MIN whose evaporation is itself chosen by trails, after Mavrovouniotis and Yang."""

    rates = np.linspace(0.045, 0.9, 20)

    def __init__(self, colony: Colony) -> None:
        super().__init__(colony)
        self._trails = np.ones(len(self.rates))
        self._chosen, self._previous = 0, -np.inf

    def update(self, solutions: list[Solution]) -> None:
        # The last rate is reinforced if the ants that followed it beat those before them.
        evaporate(self._trails, 0.98, 0.02)
        deposit(self._trails, self._chosen, 0.2 * (solutions[0].cost < self._previous))
        self._chosen = choose(self._trails, uniform(self.colony.stream), -1)
        self.evaporation, self._previous = float(self.rates[self._chosen]), solutions[0].cost
        super().update(solutions)


class HyperCube(Restarting):
    """MAX-MIN with trails in [0, 1], led by older solutions as the trails converge."""

    low, high = 0.001, 0.999

    def initial(self) -> float:
        return 0.5

    def reset(self) -> None:
        super().reset()
        self.convergence = 0.0
        self.following_best = False

    def update(self, solutions: list[Solution]) -> None:
        restart_best, trails = self.remember(solutions[0]), self.colony.flat
        share = sum(self.convergence >= level for level in (0.4, 0.6, 0.8)) / 3
        mix = [(solutions[0], 1 - share), (restart_best, share)]
        self.blend([(self.best, 1)] if self.following_best else [m for m in mix if m[1] > 0])
        bound(trails, self.low, self.high)
        # 0 with every trail midway between the limits, 1 with every trail at one of them.
        self.convergence = 2 * np.abs(trails - self.initial()).mean() / (self.high - self.low)
        if self.convergence > 0.99:
            if self.following_best:
                self.reset()
            else:
                self.following_best = True


class Population(Rule):
    """No evaporation: the trails count the last few iterations' best solutions."""

    defaults: ClassVar = {"greed": 0.9}
    size = 3

    def initial(self) -> float:
        return 1 / max(self.colony.problem.shape[0] - 1, 2)

    def reset(self) -> None:
        super().reset()
        self.members: deque[Solution] = deque(maxlen=self.size)

    def update(self, solutions: list[Solution]) -> None:
        self.members.append(solutions[0])
        self.recount()

    def recount(self) -> None:
        """Set the trails from `members`."""
        super().reset()
        for member in self.members:
            self.lay(member, (1 - self.initial()) / self.size)
