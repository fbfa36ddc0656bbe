"""Graph colouring: attempts at ever fewer colours, or at a given number."""

import itertools
from dataclasses import replace
from typing import Any

import numpy as np

from antroute.solver.problem import Problem, Solution
from antroute.solver.problems.colouring.attempt import Attempt, Untrailed, clashes
from antroute.solver.problems.colouring.greedy import clique_size, dsatur, first_fit, peel
from antroute.solver.problems.graphs import GivenGraph
from antroute.solver.search import Search
from antroute.solver.settings import Stop
from antroute.streams import stream

_IDLE = 15  # iterations without progress, after which a colony gives way to a new one
_EFFORTS = (1, 1, 2, 1, 1, 2, 4)  # of successive colonies' tabu searches
_LONE_EFFORT = 64  # of the one tabu search that goes on between colonies


class Colouring(Problem):
    """The cost is the number of colours."""

    algorithm = "ant-system"
    patience = 1000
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
        return {"ants": 8, "alpha": 3.0, "beta": 6.0, "evaporation": evaporation}

    def plan(self, search: Search) -> None:
        self._offer(search, self._first)
        outcomes: dict[float, float] = {}
        while search.best and not search.reason():
            self._try(search, search.best.value, _count(search.best.value) - 1, outcomes)

    def _try(
        self, search: Search, proper: np.ndarray, k: int, outcomes: dict[float, float]
    ) -> None:
        """Seek k colours until they suffice or the search ends, from a proper colouring.

        Favouring high degrees helps on some graphs and harms on others. So each colony takes β
        or 0, whichever left fewer clashes when it was last used; `outcomes` remembers that.
        """
        hard = self._cores >= k
        core, part = self.graph.among(hard), _squeeze(proper[hard], k)
        trailed = core.size <= self.most_trailed
        attempt = Attempt(core, k) if trailed else Untrailed(core, k, part)
        settings = search.settings if trailed else replace(search.settings, ants=1)

        def settles(part: np.ndarray) -> bool:
            colours = np.full(self.graph.size, -1)
            colours[hard] = part
            first_fit(self.graph, self._order[~hard[self._order]][::-1].copy(), colours)
            self._offer(search, colours)
            return attempt.cost(part) == 0 or search.reason() is not None

        random = stream(settings.seed, k, 0, 0)
        for attempt.effort in itertools.cycle(_EFFORTS):
            if settings.local_search:
                part = attempt.repaired(part, _LONE_EFFORT, random)
            if settles(part):
                return
            beta = min(settings.beta, 0.0, key=lambda beta: outcomes.get(beta, 0))
            chosen = replace(settings, beta=beta)
            best = search.run(attempt, until=Stop(stagnation=_IDLE), settings=chosen).best
            assert best is not None
            outcomes[beta] = best.cost
            if settles(best.value):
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
        facts = {"colours": _count(self.given.unlabel(answer)), "lower_bound": self.lower_bound}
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

    def __init__(self, given: GivenGraph, k: int) -> None:
        super().__init__(given)
        self.k, self.bound = k, int(k < self.lower_bound)
        if k == 1:
            self.bound = len(self.graph.neighbours) // 2

    def plan(self, search: Search) -> None:
        self._offer(search, _squeeze(self._first, self.k))
        if not search.reason():
            self._try(search, self._first, self.k, {})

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


def _squeeze(colours: np.ndarray, k: int) -> np.ndarray:
    """Keep the k largest classes, and deal out the other vertices among them."""
    ranks = np.argsort(np.argsort(-np.bincount(colours), kind="stable"))[colours]
    return np.where(ranks < k, ranks, np.arange(len(colours)) % k)
