"""Graph colouring: attempts at ever fewer colours, or at a given number."""

import copy
from typing import Any

import numpy as np

from antroute.solver.colony import Solution
from antroute.solver.problem import Problem
from antroute.solver.problems.colouring.attempt import clashes
from antroute.solver.problems.colouring.descent import Descent, squeeze
from antroute.solver.problems.colouring.greedy import clique_size, dsatur, first_fit, peel
from antroute.solver.problems.graphs import GivenGraph
from antroute.solver.search import Search
from antroute.solver.settings import Settings


class Colouring(Problem):
    """The cost is the number of colours."""

    algorithm, measure = "ant-system", "number of colours"
    patience = 1000
    found_by = "greedy colouring"  # the method that gave the best colouring
    most_trailed = 4000  # vertices: 128 MB of trails

    def __init__(self, given: GivenGraph) -> None:
        self.given, self.name, self.graph = given, given.name, given.compact()
        self.shape = given.size, given.size
        self._order, self._cores = peel(self.graph)
        self._first = dsatur(self.graph, np.argsort(-self.graph.degrees(), kind="stable"))
        # DSATUR needs a third colour only if there is an odd cycle.
        clique = clique_size(self.graph, self._order[::-1].copy())
        self.lower_bound = self.bound = max(clique, min(_count(self._first), 3))

    def defaults(self, algorithm: str) -> dict[str, Any]:
        evaporation = 1.0 if algorithm == "ant-system" else 0.3
        return {"ants": 4, "alpha": 8.0, "beta": 6.0, "evaporation": evaporation}

    def prepare(self, settings: Settings) -> Problem:
        return copy.copy(self)  # each search has its own `found_by`

    def plan(self, search: Search) -> None:
        self._offer(search, self._first)
        descent = Descent(search, self.most_trailed)
        while search.best and not search.reason():
            self._try(search, descent, search.best.value, _count(search.best.value) - 1)

    def _try(self, search: Search, descent: Descent, proper: np.ndarray, k: int) -> None:
        """Seek k colours until they suffice or the search ends, from a proper colouring."""
        hard = self._cores >= k
        core, easy = self.graph.among(hard), self._order[~hard[self._order]][::-1].copy()
        for part, method in descent.tries(core, proper[hard], k):
            colours = np.full(self.graph.size, -1)
            colours[hard] = part
            first_fit(self.graph, easy, colours)
            before = search.best
            self._offer(search, colours)
            if search.best is not before:
                self.found_by = method
            if clashes(core, part) == 0 or search.reason():
                return

    def _offer(self, search: Search, colours: np.ndarray) -> None:
        if clashes(self.graph, colours) == 0:
            search.offer(Solution(colours, _count(colours)))

    def answer(self, value: np.ndarray) -> Any:
        return self.given.label(np.unique(value, return_inverse=True)[1])

    def check(self, answer: Any) -> int:
        for one, other in self.clashing_edges(answer):
            raise ValueError(f"the neighbours at positions {one} and {other} share a colour")
        return len(set(self.given.unlabel(answer).tolist()))

    def clashing_edges(self, answer: Any) -> np.ndarray:
        """The edges, as given but each once, whose ends share a colour."""
        edges = self.given.edges
        clashing = np.equal(*self.given.unlabel(answer)[edges].T) & np.not_equal(*edges.T)
        return np.unique(np.sort(edges[clashing]), axis=0)

    def details(self, answer: Any) -> dict[str, Any]:
        loops = self.given.loops()
        facts: dict[str, Any] = {
            "colours": _count(self.given.unlabel(answer)),
            "lower_bound": self.lower_bound,
        }
        facts["found_by"] = self.found_by
        return facts | ({"loops_ignored": loops} if loops else {})

    def describe(self) -> dict[str, Any]:
        bounds = {"lower_bound": self.lower_bound, "greedy_colours": _count(self._first)}
        return self.given.describe() | bounds

    def files(self, answer: Any) -> dict[str, str]:
        colours = self.given.unlabel(answer)
        lines = [f"l {vertex} {colour + 1}\n" for vertex, colour in enumerate(colours, 1)]
        return {".sol": f"s col {_count(colours)}\n" + "".join(lines)}


class FixedColouring(Colouring):
    """At most k colours. The cost is the number of edges whose ends share one."""

    measure = "number of clashing edges"

    def __init__(self, given: GivenGraph, k: int) -> None:
        super().__init__(given)
        self.k, self.bound = k, int(k < self.lower_bound)
        if k == 1:
            self.bound = len(self.graph.neighbours) // 2

    def plan(self, search: Search) -> None:
        self._offer(search, squeeze(self._first, self.k))
        if not search.reason():
            self._try(search, Descent(search, self.most_trailed), self._first, self.k)

    def _offer(self, search: Search, colours: np.ndarray) -> None:
        search.offer(Solution(colours, clashes(self.graph, colours)))

    def check(self, answer: Any) -> int:
        if len(set(self.given.unlabel(answer).tolist())) > self.k:
            raise ValueError(f"the answer uses more than {self.k} colours")
        return len(self.clashing_edges(answer))

    def details(self, answer: Any) -> dict[str, Any]:
        count = len(self.clashing_edges(answer))
        return {"proper": count == 0, "clashes": count} | super().details(answer)

    def files(self, answer: Any) -> dict[str, str]:
        return {} if len(self.clashing_edges(answer)) else super().files(answer)


def _count(colours: np.ndarray) -> int:
    return len(np.unique(colours))
