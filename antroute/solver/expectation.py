"""What Ant System does on average, worked out exactly by listing every walk of a small problem."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from antroute.errors import InputError
from antroute.solver.colony import Colony, Rule, Solution
from antroute.solver.problem import Problem
from antroute.solver.settings import Settings, require

MOST_WALKS = 20_000
_MOST_OPTIONS = 1_000_000  # summed over all decisions
_START = 0.5

Walk = tuple[int, ...]  # components, in the order taken


class Imbalance(NamedTuple):
    """A decision between components that occur in unequal numbers of walks."""

    taken: Walk
    walks: dict[int, int]  # by option


class Model:
    """Infinitely many ants that choose by trail alone. Quality is 1 / cost."""

    def __init__(self, problem: Problem) -> None:
        self.problem, self.size = problem, problem.shape[0] * problem.shape[1]
        self.walks: list[Walk] = []
        self._decisions: dict[Walk, Sequence[int]] = {}
        pending: list[Walk] = [()]
        listed = 0
        while pending:
            if len(options := problem.choices(taken := pending.pop())):
                self._decisions[taken] = options
                listed += len(options) * (len(taken) + 1)
            else:
                self.walks.append(taken)
            if len(self.walks) + len(pending) + len(options) > MOST_WALKS or listed > _MOST_OPTIONS:
                raise InputError(
                    f"the model lists up to {MOST_WALKS:,} short walks; use a smaller case"
                )
            pending += [(*taken, int(option)) for option in reversed(options)]
        self.costs = np.array([problem.cost(np.array(walk)) for walk in self.walks], float)
        if self.costs.min() <= 0:
            raise InputError("the model's quality is 1 / cost, so every cost must be above 0")
        number = {taken: at for at, taken in enumerate(self._decisions)}
        self._offers = np.array([(number[t], c) for t, cs in self._decisions.items() for c in cs]).T
        self._steps = np.array(
            [(at, number[w[:k]], c) for at, w in enumerate(self.walks) for k, c in enumerate(w)]
        ).T

    def probabilities(self, trails: np.ndarray) -> np.ndarray:
        """The chance of each of `walks`."""
        trails, (walk, decision, component) = np.ravel(trails), self._steps
        totals = np.bincount(self._offers[0], trails[self._offers[1]])
        # A trail that has evaporated entirely is never followed.
        chances = trails[component] / np.maximum(totals[decision], np.finfo(float).tiny)
        return np.multiply.reduceat(chances, np.searchsorted(walk, np.arange(len(self.walks))))

    def quality(self, trails: np.ndarray) -> float:
        """An ant's expected quality."""
        return float(self.probabilities(trails) @ (1 / self.costs))

    def update(self, trails: np.ndarray, evaporation: float) -> np.ndarray:
        """The expected trails after one iteration, with any number of ants."""
        walk, _, component = self._steps
        laid = np.bincount(component, (self.probabilities(trails) / self.costs)[walk], self.size)
        return (1 - evaporation) * np.ravel(trails) + evaporation * laid

    def run(self, iterations: int, evaporation: float, trails: Any = _START) -> np.ndarray:
        """The trails at the start and after each expected update, one row for each."""
        require("evaporation", evaporation, 0, 1)
        rows = [np.broadcast_to(np.ravel(trails).astype(float), self.size)]
        for _ in range(iterations):
            rows.append(self.update(rows[-1], evaporation))
        return np.array(rows)

    def sample(self, iterations: int, evaporation: float, ants: int, seed: int = 1) -> np.ndarray:
        """Like `run`, with a real colony of this many ants."""
        settings = Settings(
            algorithm="", ants=ants, beta=0, evaporation=evaporation, local_search=False, seed=seed
        )
        colony = Colony(self.problem, settings, _Averaging)
        rows = [colony.flat.copy()]
        for _ in range(iterations):
            colony.step()
            rows.append(colony.flat.copy())
        return np.array(rows)

    def imbalance(self) -> Imbalance | None:
        """The first unfair decision, or None if the competition is balanced."""
        counts = Counter(component for walk in self.walks for component in set(walk))
        for taken, options in self._decisions.items():
            if len({counts[option] for option in options}) > 1:
                return Imbalance(taken, {int(option): counts[option] for option in options})
        return None


class _Averaging(Rule):
    """Ant System in the model's units: the ants' mean deposit, of 1 / cost each."""

    def initial(self) -> float:
        return _START

    def update(self, solutions: list[Solution]) -> None:
        self.blend((each, 1 / (each.cost * len(solutions))) for each in solutions)
