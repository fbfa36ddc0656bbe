"""A finite-domain constraint problem as the colony sees it."""

from collections.abc import Hashable
from typing import Any

import numpy as np

from antroute.solver.ant import Ant
from antroute.solver.colony import Solution
from antroute.solver.problem import Problem
from antroute.solver.problems.csp.model import UNASSIGNED, Constraint, Domains, network
from antroute.solver.problems.csp.walk import assign, settle
from antroute.solver.search import Search


class Satisfaction(Problem):
    """The answer gives values to variables and breaks nothing. Its cost is how many have none."""

    bound = 0

    def __init__(
        self, name: str, domains: Domains, constraints: list[Constraint], propagation: bool = True
    ) -> None:
        self.name, self.domains, self.constraints = name, domains, constraints
        self.shape = len(domains), max(map(len, domains.values()))
        self._network, self._propagation = network(domains, constraints), bool(propagation)
        self._root = self._network.full.copy()
        self._refuted = bool(propagation) and not settle(self._network, self._root)

    def defaults(self, algorithm: str) -> dict[str, Any]:
        own = {"ants": 15, "evaporation": 0.02, "floor": 0.01} if algorithm == "max-min" else {}
        return {"beta": 1.0, "local_search": False} | own

    def plan(self, search: Search) -> None:
        if self._refuted:
            search.offer(Solution(np.full(len(self.domains), UNASSIGNED), len(self.domains)))
        else:
            search.run(self)

    def construct(self, ant: Ant) -> np.ndarray:
        return assign(ant, self._network, self._root, self._propagation)

    def cost(self, value: np.ndarray) -> int:
        return int(np.count_nonzero(value == UNASSIGNED))

    def components(self, value: np.ndarray) -> np.ndarray:
        assigned = np.flatnonzero(value != UNASSIGNED)
        return assigned * self.shape[1] + value[assigned]

    def answer(self, value: np.ndarray) -> dict[Hashable, Any]:
        chosen = zip(self.domains.items(), value, strict=True)
        return {name: domain[at] for (name, domain), at in chosen if at != UNASSIGNED}

    def broken(self, answer: dict[Hashable, Any]) -> list[Constraint]:
        """The constraints, as the user stated them, that an answer's values break."""
        for name, value in answer.items():
            if value not in self.domains[name]:
                raise ValueError(f"{value!r} is outside the domain of {name!r}")
        decided = (each for each in self.constraints if all(name in answer for name in each.scope))
        return [each for each in decided if not each.holds(tuple(map(answer.get, each.scope)))]

    def check(self, answer: dict[Hashable, Any]) -> int:
        for constraint in self.broken(answer):
            raise ValueError(f"the answer breaks a constraint on {constraint.scope}")
        return len(self.domains) - len(answer)

    def details(self, answer: dict[Hashable, Any]) -> dict[str, Any]:
        failure = "unsatisfiable" if self._refuted else "unknown"
        status = "satisfied" if len(answer) == len(self.domains) else failure
        return {"status": status, "assigned": len(answer), "variables": len(self.domains)}

    def describe(self) -> dict[str, Any]:
        counts = {"variables": len(self.domains), "values": sum(map(len, self.domains.values()))}
        return {"name": self.name, **counts, "constraints": len(self.constraints)}
