"""What `solve` asks of a problem."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from antroute.solver.colony import Rule, Solution, Task
from antroute.solver.search import Search
from antroute.solver.settings import Settings

__all__ = ["Problem", "Solution"]


class Problem(Task):
    """The base class of a problem for `solve`.

    Set `shape`, the rows and columns of the table of trails. Then write `construct`, which lets an
    ant build a solution; `cost`, which is minimised; and `components`, the trails that a solution
    uses. Every other attribute and method is optional. `Task` has those that a colony uses.
    """

    name = "problem"  # the instance's, for tables and pictures
    measure = "cost"  # what the cost measures, in words
    algorithm: str | type[Rule] = "max-min"  # the default: a name, or a rule of its own
    cancelling = 0.0  # how large the terms of a cost may be that cancel, and so hide its rounding
    seconds: float | None = 10.0  # these two end a search for which no limit was given
    patience: int | None = 2000  # iterations without a better solution

    def defaults(self, algorithm: str) -> dict[str, Any]:
        """The `Settings` that suit this problem better than the named `algorithm`'s own."""
        return {}

    def prepare(self, settings: Settings) -> "Problem":
        """The problem in the form that these `settings` call for, as the result will hold it."""
        return self

    def plan(self, search: Search) -> None:
        """Carry out the whole `search`. Override it to run a series of colonies."""
        search.run(self)

    def choices(self, taken: tuple[int, ...]) -> Sequence[int]:
        """The components that may follow those `taken`, for the model of the expected update."""
        raise NotImplementedError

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
