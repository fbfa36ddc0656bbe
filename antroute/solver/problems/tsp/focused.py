"""The default TSP algorithm: each ant keeps a tour, and improves it with the others' edges."""

from collections import defaultdict
from threading import get_ident
from typing import Any

import numpy as np

from antroute.errors import InputError
from antroute.solver.ant import Ant
from antroute.solver.colony import Colony, Rule, Solution
from antroute.solver.problem import Problem
from antroute.solver.problems.tsp.forage import Forager, forage, forager, relay
from antroute.solver.problems.tsp.graph import greedy
from antroute.solver.problems.tsp.improve import improve, kick
from antroute.solver.problems.tsp.problem import Salesman
from antroute.solver.problems.tsp.survey import among, survey
from antroute.solver.problems.tsp.textbook import TextbookSalesman
from antroute.solver.problems.tsp.tour import WAITING, Tour, blank, lay_out, wake_all
from antroute.solver.search import Search
from antroute.solver.settings import Settings
from antroute.streams import uniform

_DEPTH = 20  # edges in a chain of local search
_TRAILS = 8  # at each node
_ROUNDS = 10  # in an iteration; in each, every ant follows one guide
_CHOICE = 25  # cycles walked for each swap that is made, unless time is short
_PATIENCE = 8  # rounds in which no ant gains, after which a new colony is founded
_FOUNDING = 0.55  # the most of the remaining time that is spent on the ants' first tours
_KICKED = 75  # nodes for each kick that is tried
_FIRST_NODES = 1_400_000  # in all the tours of a first colony
_MOST_ANTS, _MOST_NODES = 400, 8_000_000  # a growing colony stops at either, in all its tours


class Focused(Rule):
    """Trails start empty. The ants move them along with their tours, so nothing evaporates."""

    def initial(self) -> float:
        if not isinstance(self.colony.problem, FocusedSalesman):
            raise InputError("the focused algorithm is for the static TSP; choose another")
        return 0.0

    def update(self, solutions: list[Solution]) -> None:
        pass


class FocusedSalesman(Salesman):
    """An iteration's one solution is the champion: a tour that takes every gain that it meets."""

    algorithm, patience = "focused", 200

    def defaults(self, algorithm: str) -> dict[str, Any]:
        ants = min(max(self.size // 30, 8), 100, max(_FIRST_NODES // self.size, 4))
        return {"ants": ants, "beta": 1.0, "evaporation": 0.0} if algorithm == "focused" else {}

    def prepare(self, settings: Settings) -> Problem:
        kind = FocusedSalesman if settings.algorithm == "focused" else TextbookSalesman
        return kind(self.instance, self.given)

    def plan(self, search: Search) -> None:
        self._search, self._ants, self._idle = search, search.settings.ants, _PATIENCE
        self._tours: list[Tour] = []  # by ant
        self._champion: Tour | None = None
        self._fresh = True  # whether the next colony builds tours of its own
        self._foragers: dict[int, Forager] = defaultdict(lambda: forager(self.near))  # by thread
        super().plan(search)
        del self._search, self._tours, self._champion, self._foragers  # the result keeps `self`

    def begin(self, search: Search) -> None:
        self.graph = graph = survey(self.metric, self.directed, self.fixed)
        self.shape = len(graph.near), _TRAILS
        self.near = np.zeros(self.shape, np.uint32)

        # Fixed edges come first in every first tour, and the others roughly by length.
        nodes, slots = np.nonzero(np.isfinite(graph.prices))
        others, prices = graph.near[nodes, slots], graph.prices[nodes, slots]
        once = (nodes < others) | (graph.near[others] != nodes[:, None]).all(axis=1)
        tied, sides = np.nonzero(graph.fixed >= 0)
        edges = np.r_[np.c_[tied, graph.fixed[tied, sides]], np.c_[nodes, others][once]]
        lengths = (prices[once] - prices.min(initial=0)).clip(min=1e-300)
        self._edges = edges.astype(np.uint32)
        self._turns = np.r_[np.full(len(tied), -np.inf), search.settings.beta * np.log(lengths)]

    def build(self, colony: Colony) -> list[Solution]:
        random = np.random.default_rng(int(uniform(colony.stream) * 2**53))
        if self._idle >= _PATIENCE:
            self._found(colony)
        for _ in range(_ROUNDS):
            if self._idle < _PATIENCE and not colony.expired():
                self._round(colony, random)
        return [self._crown(colony, random)]

    def _found(self, colony: Colony) -> None:
        """Give tours to as many ants as there is time for.

        By turns they get fresh tours, after which there are more ants, and the champion's, kicked.
        """
        reserve = (1 - _FOUNDING) * self._search.left()

        def hatch(number: int) -> Tour | None:
            if number and (colony.expired() or (number > 1 and self._search.left() < reserve)):
                return None
            if self._champion is None or (number and self._fresh):
                return self._first_tour(colony, colony.ant(number))
            tour = self._laid_out(self._champion.order)
            kick(tour, colony.ant(number).stream, number and len(self.near) // _KICKED + 2)
            _settle(colony, tour)
            return tour

        self._tours.clear()
        self._tours += filter(None, [hatch(0)])
        self._search.offer(self._solution(self._tours[0]))  # in case of Ctrl-C
        self._tours += filter(None, colony.map(hatch, range(1, self._ants)))
        colony.built += len(self._tours)
        colony.trails.fill(0)
        self._relay(colony, [np.zeros((len(self.near), 2), np.uint32)] * len(self._tours))
        if self._fresh:
            most = min(_MOST_ANTS, len(self.near), _MOST_NODES // len(self.near))
            self._ants = max(self._ants, min(2 * self._ants, most))
        self._idle, self._choice, self._fresh = 0, _CHOICE, not self._fresh

    def _first_tour(self, colony: Colony, ant: Ant) -> Tour:
        """A greedy tour with some chance in it, after local search."""
        random = np.random.default_rng(int(uniform(ant.stream) * 2**53))
        turns = self._turns + random.uniform(0, 0.5, len(self._turns))
        order = greedy(self.graph, self._edges, np.argsort(turns))
        tour = _improved(colony, blank(self.graph), order, order)
        # The way between clusters is a small problem of its own, among the ends of long edges.
        spans = tour.spans - self.graph.prices.min(initial=0)
        long = spans > random.uniform(2, 5) * spans[np.isfinite(spans)].mean()
        ends = np.flatnonzero(long.any(axis=1))
        if len(ends) > 4 and not colony.expired():
            coarse = _improved(colony, blank(among(self.graph, ends)), tour.order, ends)
            _improved(colony, tour, coarse.order, ends)
        return tour

    def _round(self, colony: Colony, random: np.random.Generator) -> None:
        """Each ant follows the tour that another had when the round began."""
        tours, turns = self._tours, random.permutation(len(self._tours)).tolist()
        before, began = [tour.links.copy() for tour in tours], self._search.clock()

        def follow(at: int) -> tuple[float, int]:
            if colony.expired():
                return 0.0, 0
            ant = colony.ant(turns[at])
            return self._follow(colony, ant, tours[turns[at]], before[turns[at - 1]], self._choice)

        gains, cycles = zip(*colony.map(follow, range(len(tours))), strict=True)
        colony.built += sum(cycles)
        self._idle = 0 if any(gains) else self._idle + 1
        self._relay(colony, before)
        # The ants need about two rounds for each cycle that they choose from.
        rounds = self._search.left() / max(self._search.clock() - began, 1e-6)
        self._choice = int(np.clip(rounds / 2, 1, _CHOICE))

    def _crown(self, colony: Colony, random: np.random.Generator) -> Solution:
        """Let the champion and a copy of the best ant's tour learn from each other."""
        best, ant = min(self._tours, key=self._length), colony.ant(0)
        rival = self._laid_out(best.order)
        champion = self._champion or self._laid_out(
            best.order if self.start is None else self.graph.nodes(self.start)
        )
        for guide in random.permutation(len(self._tours))[:_ROUNDS]:
            if not colony.expired():
                self._follow(colony, ant, champion, self._tours[guide].links, 1)
        self._follow(colony, ant, rival, champion.links, 1)
        self._follow(colony, ant, champion, rival.links, 1)
        self._champion = min(champion, rival, key=self._length)
        return self._solution(self._champion)

    def _solution(self, tour: Tour) -> Solution:
        cities = self.graph.cities(tour.order)
        return Solution(cities, self.cost(cities))

    def _length(self, tour: Tour) -> float:
        return self._solution(tour).cost

    def _follow(
        self, colony: Colony, ant: Ant, tour: Tour, guide: np.ndarray, choice: int
    ) -> tuple[float, int]:
        """Improve a tour from a guide's links. Returns the swaps' gain and the cycles tried."""
        outcome = forage(
            self._foragers[get_ident()], ant, tour, guide, 1 / len(self._tours), choice
        )
        _settle(colony, tour)
        return outcome

    def _relay(self, colony: Colony, before: list[np.ndarray]) -> None:
        if not colony.settings.frozen:
            for tour, links in zip(self._tours, before, strict=True):
                relay(colony.flat, self.near, links, tour.links, 1 / len(before))

    def _laid_out(self, order: np.ndarray) -> Tour:
        lay_out(tour := blank(self.graph), order.astype(np.int32))
        return tour


def _improved(colony: Colony, tour: Tour, order: np.ndarray, awake: np.ndarray) -> Tour:
    """A tour in this `order`, after local search from the nodes that are `awake`."""
    lay_out(tour, order.astype(np.int32))
    wake_all(tour, awake.astype(np.int32))
    _settle(colony, tour)
    return tour


def _settle(colony: Colony, tour: Tour) -> None:
    """Search locally from the nodes that are awake, such as those of the latest swaps."""
    while colony.settings.local_search and tour.counts[WAITING] and not colony.expired():
        improve(tour, 2, _DEPTH, 2000)
