"""Update rules that treat the trails as a model of good solutions, and fit it to each sample."""

import math
from typing import ClassVar

import numpy as np

from antroute.errors import InputError
from antroute.pheromone import bound
from antroute.solver.colony import Solution
from antroute.solver.rules import Restarting

_MOST_SCORES = 250_000_000  # ants × trails: 2 GB
_NO_RECORD = "this problem's ants keep no record for the gradient; use another rule"


class Fitting(Restarting):
    """Starts afresh once the model has collapsed onto what it already knows."""

    patience = 30

    def update(self, solutions: list[Solution]) -> None:
        self.remember(solutions[0])
        self.fit(solutions)
        if self.idle > self.patience and solutions[0].cost == solutions[len(solutions) // 2].cost:
            self.reset()

    def fit(self, solutions: list[Solution]) -> None:
        raise NotImplementedError


class Gradient(Fitting):
    """Stochastic gradient descent on the expected cost, over the logarithms of the trails."""

    scored = True

    def reset(self) -> None:
        ants, trails = self.colony.settings.ants, self.colony.flat.size
        if not self.colony.problem.scorable:
            raise InputError(_NO_RECORD)
        if ants < 2:
            raise InputError("the gradient rule compares ants with each other; give ants 2 or more")
        if ants * trails > _MOST_SCORES:
            raise InputError(
                f"{ants:,} ants × {trails:,} trails are past the gradient rule's limit of "
                f"{_MOST_SCORES:,}; give fewer ants, or use another rule"
            )
        super().reset()
        self.spread = 0.0  # of the costs; from earlier samples, so that it cannot bias a step

    def fit(self, solutions: list[Solution]) -> None:
        solutions = [each for each in solutions if math.isfinite(each.cost)]
        if len(solutions) < 2:
            return
        colony, costs = self.colony, np.array([each.cost for each in solutions], float)
        if min(each.ant for each in solutions) < 0:
            raise InputError(_NO_RECORD)
        if self.spread > 0:
            # Measuring each ant against the mean of the others keeps the estimate unbiased.
            weights = np.zeros(colony.settings.ants)
            weights[[each.ant for each in solutions]] = (costs.mean() - costs) / (len(costs) - 1)
            rate = colony.settings.step * colony.settings.alpha / self.spread
            logs = np.log(colony.flat) + rate * (weights @ colony.scores)
            limit = 30 / max(colony.settings.alpha, 1)
            np.exp(logs.clip(-limit, limit), out=colony.flat)
        self.spread += (costs.std() - self.spread) * (0.1 if self.spread else 1)


class CrossEntropy(Fitting):
    """Each trail moves toward the share of the sample's elite that uses it."""

    defaults: ClassVar = {"ants": 200, "evaporation": 0.3}

    def initial(self) -> float:
        return 1 / max(self.colony.problem.shape[1], 1)

    def fit(self, solutions: list[Solution]) -> None:
        elite = solutions[: max(1, round(self.colony.settings.elite * len(solutions)))]
        self.blend((solution, 1 / len(elite)) for solution in elite)
        bound(self.colony.flat, 1e-12, math.inf)
