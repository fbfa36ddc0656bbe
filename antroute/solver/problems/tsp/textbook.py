"""The textbook ant, which builds a whole tour city by city, and then 3-opt if asked for."""

from collections import defaultdict
from dataclasses import dataclass
from functools import partial
from threading import get_ident

import numpy as np

from antroute.casts import signed, unsigned
from antroute.jit import inline, kernel
from antroute.pheromone import attraction, faded
from antroute.record import Record
from antroute.solver.ant import Ant, decide
from antroute.solver.colony import Colony, Solution
from antroute.solver.problems.tsp.improve import improve
from antroute.solver.problems.tsp.metric import Metric, between, distance, length, nearest
from antroute.solver.problems.tsp.problem import Salesman
from antroute.solver.problems.tsp.survey import partners, survey
from antroute.solver.problems.tsp.tour import Tour, blank, lay_out, wake_all
from antroute.solver.search import Search
from antroute.streams import below

CANDIDATES = 20
_SQUAD = 5
_MOST_TRAILS = 2**20  # beyond about 1,000 cities, only edges to nearer cities have trails


@dataclass(frozen=True, eq=False)
class Chart(Record):
    metric: Metric
    directed: bool
    near: np.ndarray  # the cities that each city's trails lead to, nearest first
    heuristics: np.ndarray  # by component, raised to β
    ceilings: np.ndarray  # no trail beyond a city's candidates is stronger
    forced: np.ndarray  # up to two cities that fixed edges lead to from each city, or -1
    closed: np.ndarray  # cities that only a fixed edge may enter


class TextbookSalesman(Salesman):
    """Trails lie on the edges to each city's nearest others, one for each direction."""

    def begin(self, search: Search) -> None:
        self._draw_chart(search.settings.beta)
        if search.settings.local_search:
            self.graph = survey(self.metric, self.directed, self.fixed)
            self._tours: dict[int, Tour] = defaultdict(partial(blank, self.graph))  # by thread

    def _draw_chart(self, beta: float) -> None:
        """List each city's neighbours, with their heuristic values."""
        near = nearest(self.metric, _trails_per_city(self.size))
        lengths = between(self.metric, np.arange(self.size)[:, None], near)
        lengths -= min(lengths.min(), 0)
        # A zero length counts as a tenth of the shortest other, and the unit of length drops out.
        shortest = lengths[lengths > 0].min() if lengths.any() else 1
        lengths = lengths.clip(min=shortest / 10)
        arcs = self.fixed if self.directed else np.r_[self.fixed, self.fixed[:, ::-1]]
        forced = partners(arcs, self.size)
        closed = (
            np.isin(np.arange(self.size), self.fixed[:, 1]) if self.directed else forced[:, 1] >= 0
        )
        self.near, self.shape = near.astype(np.uint32), near.shape
        self.breadth = min(CANDIDATES, self.size - 1)
        heuristics = (lengths[:, :1] / lengths).ravel() ** beta
        ceilings = np.full(self.size, np.inf)
        self._chart = Chart(
            self.metric, self.directed, self.near, heuristics, ceilings, forced, closed
        )

    def build(self, colony: Colony) -> list[Solution]:
        colony.trails[:, CANDIDATES:].max(axis=1, initial=0, out=self._chart.ceilings)
        if colony.settings.local_search or colony.rule.scored:
            return super().build(colony)

        # A small tour takes little longer than a call from Python, so several share a call.
        def squad(first: int) -> list[Solution]:
            if first and colony.expired():
                return []
            tours = np.empty((min(_SQUAD, colony.settings.ants - first), self.size), np.uint32)
            costs = (_walks(self._chart, colony.ant(first), tours) + self.stays).tolist()
            return list(map(Solution, tours, costs))

        squads = colony.map(squad, range(0, colony.settings.ants, _SQUAD))
        solutions = [solution for each in squads for solution in each]
        colony.built += len(solutions)
        return solutions

    def construct(self, ant: Ant) -> np.ndarray:
        _walk(self._chart, ant, tour := np.empty(self.size, np.uint32))
        return tour

    def improve(self, cities: np.ndarray, ant: Ant) -> np.ndarray:
        tour = self._tours[get_ident()]
        lay_out(tour, order := self.graph.nodes(cities).astype(np.int32))
        wake_all(tour, order)
        improve(tour, 2, 3, 1 << 60)
        return self.graph.cities(tour.order)

    def components(self, tour: np.ndarray) -> np.ndarray:
        return _components(self._chart, tour)


def _trails_per_city(size: int) -> int:
    """How many of a city's edges have trails."""
    return min(size - 1, max(CANDIDATES, _MOST_TRAILS // size))


@kernel
def _walks(chart: Chart, ant: Ant, tours: np.ndarray) -> np.ndarray:
    """Fill each row of `tours`. Returns their lengths."""
    lengths = np.empty(len(tours))
    for row in range(len(tours)):
        _walk(chart, ant, tours[row])
        lengths[row] = length(chart.metric, tours[row])
    return lengths


@kernel
def _walk(chart: Chart, ant: Ant, tour: np.ndarray) -> None:
    size, width = chart.near.shape
    unvisited = np.empty(size, np.uint8)
    left, spot = np.empty(size, np.uint32), np.empty(size, np.uint32)  # open cities, and where
    options = min(CANDIDATES, width)
    components, weights = np.empty(options, np.int64), np.empty(options)
    count = 0
    for city in range(size):
        unvisited[city], left[count], spot[city] = not chart.closed[city], city, count
        count += not chart.closed[city]
    city, previous = signed(left[below(ant.stream, count)]), -1
    for step in range(size):
        tour[step] = city
        if unvisited[city]:
            unvisited[city], count = 0, count - 1
            left[spot[city]], spot[left[count]] = left[count], spot[city]
        onward = chart.forced[city, 0]
        if onward == previous and onward >= 0:
            onward = chart.forced[city, 1]
        if onward < 0 and count > 0:
            # Visited candidates stay in, at no weight: loops of one length are never mispredicted.
            for slot in range(options):
                components[slot] = component = unsigned(city * width + slot)
                weight = attraction(
                    ant.trails[component], chart.heuristics[component], ant.alpha, 1.0
                )
                weights[slot] = weight * unvisited[chart.near[unsigned(city), slot]]
            chosen = decide(ant, components, weights)
            if chosen >= 0:
                onward = signed(chart.near[city, chosen])
            else:
                onward = _beyond(chart, ant, city, unvisited, left[:count])
            if ant.wear > 0:
                _wear(chart, ant, city, onward, chosen < 0)
        previous, city = city, onward


@inline
def _beyond(chart: Chart, ant: Ant, city: int, unvisited: np.ndarray, left: np.ndarray) -> int:
    """With no candidate left: the strongest trail to an unvisited city, or else the nearest one."""
    width, onward, most = chart.near.shape[1], -1, 0.0
    for slot in range(CANDIDATES, width):
        other, component = chart.near[unsigned(city), unsigned(slot)], unsigned(city * width + slot)
        if unvisited[other]:
            heuristic = chart.heuristics[component]
            if attraction(chart.ceilings[city], heuristic, ant.alpha, 1.0) <= most:
                break
            weight = attraction(ant.trails[component], heuristic, ant.alpha, 1.0)
            if weight > most:
                onward, most = signed(other), weight
    if onward < 0:
        lowest = np.inf
        for other in left:
            step = distance(chart.metric, city, signed(other))
            if step < lowest:
                onward, lowest = signed(other), step
    return onward


@inline
def _wear(chart: Chart, ant: Ant, a: int, b: int, undecided: bool) -> None:
    """Wear down what `decide` has not: the way back, and the way out if it did not choose it."""
    for component in (
        _trail(chart, a, b) if undecided else -1,
        -1 if chart.directed else _trail(chart, b, a),
    ):
        if component >= 0:
            ant.trails[component] = faded(ant.trails[component], 1 - ant.wear, ant.rest)


@inline
def _trail(chart: Chart, a: int, b: int) -> int:
    """The component for going from a to b, or -1 if that edge has no trail."""
    width = chart.near.shape[1]
    for slot in range(width):
        if chart.near[a, slot] == b:
            return a * width + slot
    return -1


@kernel
def _components(chart: Chart, tour: np.ndarray) -> np.ndarray:
    found, count = np.empty(2 * len(tour), np.int64), 0
    for at in range(len(tour)):
        a, b = signed(tour[at - 1]), signed(tour[at])
        for component in _trail(chart, a, b), -1 if chart.directed else _trail(chart, b, a):
            found[count] = component
            count += component >= 0
    return found[:count]
