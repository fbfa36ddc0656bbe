"""What the colony asks of a problem."""

import math
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from antroute.solver.ant import Ant

if TYPE_CHECKING:
    from antroute.solver.colony import Colony
    from antroute.solver.rules import Rule
    from antroute.solver.search import Search
    from antroute.solver.settings import Settings


class Solution(NamedTuple):
    """A problem's own representation of a solution, which nobody may change afterwards."""

    value: Any
    cost: float
    ant: int = -1  # who built it


class Problem:
    """The base class of a problem for `solve`.

    Set `shape`, the rows and columns of the table of trails. Then write `construct`, which lets an
    ant build a solution; `cost`, which is minimised; and `components`, the trails that a solution
    uses. Every other attribute and method is optional, and is explained where it stands.
    """

    shape: tuple[int, int]  # of the trails: usually a row for each decision, a column per option
    breadth: int | None = None  # the options in a decision, if not the number of columns
    name = "problem"  # the instance's, for tables and pictures
    measure = "cost"  # what the cost measures, in words
    algorithm: "str | type[Rule]" = "max-min"  # the default: a name, or a rule of its own
    scorable = True  # whether each solution comes of one ant's choices by single trails
    bound = -math.inf  # no cost is lower, so the search ends on reaching it
    cancelling = 0.0  # how large the terms of a cost may be that cancel, and so hide its rounding
    seconds: float | None = 10.0  # these two end a search for which no limit was given
    patience: int | None = 2000  # iterations without a better solution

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

    def defaults(self, algorithm: str) -> dict[str, Any]:
        """The `Settings` that suit this problem better than the named `algorithm`'s own."""
        return {}

    def prepare(self, settings: "Settings") -> "Problem":
        """The problem in the form that these `settings` call for, as the result will hold it."""
        return self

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

    def plan(self, search: "Search") -> None:
        """Carry out the whole `search`. Override it to run a series of colonies."""
        search.run(self)

    def answer(self, value: Any) -> Any:
        """The solution `value` in the user's terms, as plain lists, dicts and numbers."""
        return value.tolist() if isinstance(value, np.ndarray) else value

    def check(self, answer: Any) -> float:
        """An `answer`'s cost, found without the search's code. Raises if it is not valid."""
        return self.cost(answer)

    def details(self, answer: Any) -> dict[str, Any]:
        """More to report about an `answer` than its cost."""
        return {}

    def describe(self) -> dict[str, Any]:
        """What was read and what was assumed, for `antroute info`."""
        return {"name": self.name}

    def files(self, answer: Any) -> dict[str, str]:
        """An `answer` in its field's own file formats, as text by suffix, for `--out`."""
        return {}
