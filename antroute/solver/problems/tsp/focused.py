"""The default TSP algorithm: each ant keeps a tour, and improves it with the others' edges."""

import math
from dataclasses import dataclass

import numpy as np

from antroute.errors import InputError
from antroute.solver.ant import Ant
from antroute.solver.colony import Colony
from antroute.solver.problem import Solution
from antroute.solver.problems.tsp.forage import Forager, forage, forager, relay
from antroute.solver.problems.tsp.graph import greedy
from antroute.solver.problems.tsp.improve import improve
from antroute.solver.problems.tsp.problem import Salesman
from antroute.solver.problems.tsp.survey import among, survey
from antroute.solver.problems.tsp.tour import WAITING, Tour, blank, lay_out, wake_all
from antroute.solver.rules import Rule
from antroute.solver.search import Search
from antroute.streams import uniform

_DEPTH = 10  # edges in a chain of local search
_TRAILS = 8  # at each node
_ROUNDS = 10  # in an iteration; in each, every ant follows one guide
_CHOICE = 25  # cycles walked for each swap that is made
_PATIENCE = 8  # rounds in which no ant gains, after which the ants start afresh
_FOUNDING = 0.25  # the most of the remaining time that is spent on the ants' first tours
_MOST_ANTS, _MOST_NODES = 400, 8_000_000  # a growing colony stops at either, in all its tours


class Focused(Rule):
    """Trails start empty. The ants move them along with their tours, so nothing evaporates."""

    def initial(self) -> float:
        if not isinstance(self.colony.problem, FocusedSalesman):
            raise InputError("the focused algorithm is for the static TSP; choose another")
        return 0.0

    def update(self, solutions: list[Solution]) -> None:
        pass


@dataclass
class _Member:
    """An ant and its tour."""

    ant: Ant
    tour: Tour
    cost: float


class FocusedSalesman(Salesman):
    """An iteration's one solution is the champion: a tour that takes every gain that it meets."""

    patience = 200

    def plan(self, search: Search) -> None:
        self._search, self._ants, self._idle = search, search.settings.ants, _PATIENCE
        self._members: list[_Member] = []
        self._champion: _Member | None = None
        self._resting: list[Forager] = []
        super().plan(search)
        del self._search, self._members, self._champion, self._resting  # the result keeps `self`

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
        """Give new tours to as many ants as there is time for. Next time there are more ants."""
        clock, limit = self._search.clock, self._search.stop.time
        deadline = math.inf if limit is None else clock() + _FOUNDING * (limit - clock())

        def hatch(number: int) -> _Member | None:
            if number and (colony.expired() or (number > 1 and clock() > deadline)):
                return None
            ant = colony.ant(number)
            if self._champion and not number:
                return self._member(ant, self._champion.tour.order)
            return self._member(ant, self._first_tour(colony, ant))

        self._members.clear()
        self._members += filter(None, [hatch(0)])
        self._search.offer(self._solution(self._members[0].tour))  # in case of Ctrl-C
        self._members += filter(None, colony.map(hatch, range(1, self._ants)))
        colony.built += len(self._members)
        colony.trails.fill(0)
        self._relay(colony, [np.zeros((len(self.near), 2), np.uint32)] * len(self._members))
        most = min(_MOST_ANTS, len(self.near), _MOST_NODES // len(self.near))
        self._idle, self._ants = 0, max(self._ants, min(2 * self._ants, most))

    def _first_tour(self, colony: Colony, ant: Ant) -> np.ndarray:
        """A greedy tour with some chance in it, after local search."""
        random = np.random.default_rng(int(uniform(ant.stream) * 2**53))
        turns = self._turns + random.uniform(0, 0.5, len(self._turns))
        order = greedy(self.graph, self._edges, np.argsort(turns))
        if not colony.settings.local_search:
            return order
        tour = _improved(colony, blank(self.graph), order, order)
        # The way between clusters is a small problem of its own, among the ends of long edges.
        spans = tour.spans - self.graph.prices.min(initial=0)
        free = np.isfinite(spans)
        long = spans > random.uniform(2, 5) * spans[free].mean()
        ends = np.flatnonzero(long.any(axis=1))
        if len(ends) > 4:
            coarse = _improved(colony, blank(among(self.graph, ends)), tour.order, ends)
            _improved(colony, tour, coarse.order, ends)
        return tour.order

    def _round(self, colony: Colony, random: np.random.Generator) -> None:
        """Each ant follows the tour that another had when the round began."""
        members, turns = self._members, random.permutation(len(self._members)).tolist()
        before = [member.tour.links.copy() for member in members]

        def follow(at: int) -> tuple[float, int]:
            if colony.expired():
                return 0.0, 0
            return self._follow(members[turns[at]], before[turns[at - 1]], _CHOICE)

        gains, cycles = zip(*colony.map(follow, range(len(members))), strict=True)
        colony.built += sum(cycles)
        self._idle = 0 if any(gains) else self._idle + 1
        self._relay(colony, before)

    def _crown(self, colony: Colony, random: np.random.Generator) -> Solution:
        """Let the champion and a copy of the best ant's tour learn from each other."""
        best = min(self._members, key=lambda member: member.cost)
        rival = self._member(best.ant, best.tour.order)
        champion = self._champion or self._member(
            best.ant, best.tour.order if self.start is None else self.graph.nodes(self.start)
        )
        for guide in random.permutation(len(self._members))[:_ROUNDS]:
            if not colony.expired():
                self._follow(champion, self._members[guide].tour.links, 1)
        self._follow(rival, champion.tour.links, 1)
        self._follow(champion, rival.tour.links, 1)
        self._champion = min(champion, rival, key=lambda member: member.cost)
        return self._solution(self._champion.tour)

    def _solution(self, tour: Tour) -> Solution:
        cities = self.graph.cities(tour.order)
        return Solution(cities, self.cost(cities))

    def _follow(self, member: _Member, guide: np.ndarray, choice: int) -> tuple[float, int]:
        """Let an ant improve its tour from a guide's links. Returns the gain and cycles tried."""
        try:
            work = self._resting.pop()
        except IndexError:
            work = forager(self.near)
        gain, cycles = forage(work, member.ant, member.tour, guide, 1 / len(self._members), choice)
        self._resting.append(work)
        member.cost -= gain
        return gain, cycles

    def _relay(self, colony: Colony, before: list[np.ndarray]) -> None:
        if not colony.settings.frozen:
            for member, links in zip(self._members, before, strict=True):
                relay(colony.flat, self.near, links, member.tour.links, 1 / len(before))

    def _member(self, ant: Ant, order: np.ndarray) -> _Member:
        lay_out(tour := blank(self.graph), order.astype(np.int32))
        return _Member(ant, tour, self._solution(tour).cost)


def _improved(colony: Colony, tour: Tour, order: np.ndarray, awake: np.ndarray) -> Tour:
    """A tour in this `order`, after local search from the nodes that are `awake`."""
    lay_out(tour, order.astype(np.int32))
    wake_all(tour, awake.astype(np.int32))
    while tour.counts[WAITING] and not colony.expired():
        improve(tour, 2, _DEPTH, 2000)
    return tour
