"""The default TSP algorithm: ants edit a source tour, and the best tour keeps whatever helps."""

import math

import numpy as np

from antroute.errors import InputError
from antroute.jit import kernel
from antroute.pheromone import bound
from antroute.solver.colony import Colony
from antroute.solver.problem import Solution
from antroute.solver.problems.tsp.forage import SQUAD, Forager, forage, forager
from antroute.solver.problems.tsp.graph import greedy
from antroute.solver.problems.tsp.improve import NOTHING_SETTLED, improve
from antroute.solver.problems.tsp.merge import adopt, compare, revert
from antroute.solver.problems.tsp.problem import Salesman
from antroute.solver.problems.tsp.survey import survey
from antroute.solver.problems.tsp.tour import WAITING, Tour, blank, copy, lay_out
from antroute.solver.rules import Rule
from antroute.solver.search import Search
from antroute.streams import exponential, uniform

_STRIDE, _DEPTH = 3, 40  # local search: edges in a step, and in a chain
_THOROUGH = 4, 25  # the same, for a new source
_SLACK = 0.3  # the mean loss that the source puts up with, in typical edges
_PATIENCE = 0.5  # ants for each node that may fail to improve a source before it is replaced


class Focused(Rule):
    """The iteration's best and the best so far deposit alike, above a floor."""

    def reset(self) -> None:
        if not isinstance(self.colony.problem, FocusedSalesman):
            raise InputError("the focused algorithm is for the static TSP; choose another")
        super().reset()

    def update(self, solutions: list[Solution]) -> None:
        self.blend([(solutions[0], 0.5), (self.best, 0.5)])
        bound(self.colony.flat, float(self.colony.settings.floor or 0), 1.0)


class FocusedSalesman(Salesman):
    """Trails lie on the graph's candidate edges. An iteration's one solution is the source."""

    def begin(self, search: Search) -> None:
        self.graph, first = survey(self.metric, self.directed, self.fixed, search.expired)
        self.near, self.shape = self.graph.near, self.graph.near.shape
        with np.errstate(over="ignore"):  # an edge that remote has no appeal
            remoteness = 1 + 10 * self.graph.alphas / self.graph.typical
        self.heuristics = remoteness**-search.settings.beta
        self.heuristics[np.isinf(self.graph.prices)] = 0
        self._source, self._best = blank(self.graph), blank(self.graph)
        if self.start is not None:
            first = self.graph.nodes(self.start)
        lay_out(self._source, first.astype(np.int32))
        copy(self._source, self._best)
        search.offer(self._solution(self._best))
        self._resting: list[tuple[Forager, int]] = []  # with the iteration that each is fit for
        self._lowest, self._idle = math.inf, 0  # the source's record, and ants since it was set

    def components(self, tour: np.ndarray) -> np.ndarray:
        return _slots(self.near, self.graph.nodes(tour))

    def build(self, colony: Colony) -> list[Solution]:
        if self._idle > _PATIENCE * len(self.near):
            self._restart(colony)
        if self._source.counts[WAITING]:
            self._settle(colony)
        else:
            self._send_ants(colony)
        source = self._solution(self._source)
        if source.cost < self._lowest - self.graph.tolerance:
            self._lowest, self._idle = source.cost, 0
        self._merge(self._source, self._best)
        best = self._solution(self._best)
        if source.cost < best.cost:
            copy(self._source, self._best)
        else:
            colony.offer(best)
        return [source]

    def _settle(self, colony: Colony) -> None:
        """Search a new source tour all over: quickly, and then thoroughly."""
        colony.built += 1
        source = self._source
        for stride in 2, _THOROUGH[0]:
            lay_out(source, source.order.astype(np.int32))
            depth = _THOROUGH[1] * colony.settings.local_search
            while source.counts[WAITING]:
                improve(source, stride, depth * (not colony.expired()), 500, NOTHING_SETTLED)

    def _send_ants(self, colony: Colony) -> None:
        """All ants start from the same source, which then takes their changes in a fixed order."""
        ants, depth = colony.settings.ants, _DEPTH * colony.settings.local_search

        def squad(first: int) -> list[np.ndarray]:
            if colony.expired():
                return []
            work, fit_for = self._forager()
            if fit_for != colony.iteration:
                copy(self._source, work.tour)
            count = min(SQUAD, ants - first)
            forage(work, colony.ant(first), count, _STRIDE, depth)
            stops = work.stops[:count].tolist()
            changes = work.changes[: stops[-1]].copy()
            self._resting.append((work, colony.iteration))
            return [changes[a:b] for a, b in zip([0, *stops], stops, strict=False)]

        for changes in colony.map(squad, range(0, ants, SQUAD)):
            colony.built += len(changes)
            for change in filter(len, changes):
                # Taking slightly worse changes lets the source drift out of a local optimum.
                adopt(
                    self._source, change, _SLACK * self.graph.typical * exponential(colony.stream)
                )
        self._idle += ants

    def _restart(self, colony: Colony) -> None:
        """Build a new source from edges drawn in proportion to their trails and heuristics."""
        self._merge(self._best, self._source)
        if self._solution(self._source).cost < self._solution(self._best).cost:
            copy(self._source, self._best)
        random = np.random.default_rng(int(uniform(colony.stream) * 2**53))
        weights = colony.trails**colony.settings.alpha * self.heuristics
        others = np.c_[self.graph.fixed, self.near]
        urges = np.c_[np.where(self.graph.fixed < 0, 0, np.inf), weights]
        nodes, slots = np.nonzero(urges)
        turns = random.exponential(size=len(nodes)) / urges[nodes, slots].clip(min=1e-300)
        edges = np.c_[nodes, others[nodes, slots]].astype(np.uint32)
        lay_out(self._source, greedy(self.graph, edges, np.argsort(turns)))
        self._lowest, self._idle = math.inf, 0

    def _merge(self, giver: Tour, taker: Tour) -> None:
        work, _ = self._forager()
        copy(giver, work.tour)
        compare(work.tour, taker)
        adopt(taker, work.changes[: revert(work.tour, taker, work.changes)], self.graph.tolerance)
        self._resting.append((work, -1))

    def _forager(self) -> tuple[Forager, int]:
        try:
            return self._resting.pop()
        except IndexError:
            return forager(blank(self.graph), self._source, self.heuristics), -1

    def _solution(self, tour: Tour) -> Solution:
        cities = self.graph.cities(tour.order)
        return Solution(cities, self.cost(cities))


@kernel
def _slots(near: np.ndarray, order: np.ndarray) -> np.ndarray:
    """Where a tour's edges stand among the candidates of their two nodes."""
    width = near.shape[1]
    slots, count = np.empty(2 * len(order) + 1, np.int64), 0
    for at in range(len(order)):
        node, before, after = order[at], order[at - 1], order[at + 1 - len(order)]
        for slot in range(width):
            slots[count] = node * width + slot
            count += (near[node, slot] == before) | (near[node, slot] == after)
    return slots[:count]
