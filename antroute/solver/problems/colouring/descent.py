"""Three ways to seek a colouring with k colours, which take turns."""

import itertools
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from antroute.solver.problems.colouring.attempt import Attempt
from antroute.solver.problems.colouring.evict import evict
from antroute.solver.problems.graphs import Graph
from antroute.solver.search import Search
from antroute.solver.settings import Stop
from antroute.streams import stream

_STALE = Stop(stagnation=15)  # when a colony gives way to the next method
_EFFORTS = (1, 1, 2, 1, 1, 2, 4)  # of the tabu searches of successive colonies
_LONE_EFFORT = 32  # of the one tabu search that goes on between colonies
_EVICTIONS = 200  # for each vertex, in a turn
_MOST_WORK = 100_000_000  # evictions × mean degree in a turn, so that time limits are kept


class Descent:
    """What a search remembers from one k to the next."""

    def __init__(self, search: Search, most_trailed: int) -> None:
        self.search, self.most_trailed = search, most_trailed
        self._methods: dict[str, Callable[..., Iterator[np.ndarray]]] = {
            "eviction search": self._evictions,
            "tabu search": self._tabu,
            "ants": self._colonies,
        }
        self._turn = 0  # it stays with a method for as long as that succeeds
        self._outcomes: dict[float, float] = {}  # the clashes that each β last left

    def tries(self, graph: Graph, proper: np.ndarray, k: int) -> Iterator[tuple[np.ndarray, str]]:
        """Colourings with k colours and few clashes, without end, each with its method's name."""
        attempt, names = Attempt(graph, k), list(self._methods)
        random = stream(self.search.settings.seed, k, 0, 0)
        turns = [method(attempt, proper, random) for method in self._methods.values()]
        trailed = graph.size <= self.most_trailed
        wanted = [self.search.settings.local_search or not trailed] * 2 + [trailed]
        while True:
            if wanted[self._turn]:
                yield next(turns[self._turn]), names[self._turn]
                self.search.iterations += not trailed  # with no colony, failed turns are counted
            self._turn = (self._turn + 1) % len(turns)

    def _evictions(
        self, attempt: Attempt, proper: np.ndarray, random: np.ndarray
    ) -> Iterator[np.ndarray]:
        graph, k = attempt.graph, attempt.k
        colours, evictions = _by_size(proper).clip(max=k), np.zeros(graph.size)
        steps = min(_EVICTIONS, _MOST_WORK / (len(graph.neighbours) + 1)) * graph.size
        while True:
            evict(graph, colours, evictions, k, int(steps), random)
            yield np.where(colours < k, colours, np.arange(graph.size) % k)

    def _tabu(
        self, attempt: Attempt, proper: np.ndarray, random: np.ndarray
    ) -> Iterator[np.ndarray]:
        colours = squeeze(proper, attempt.k)
        while True:
            yield (colours := attempt.repaired(colours, _LONE_EFFORT, random))

    def _colonies(self, attempt: Attempt, *_: np.ndarray) -> Iterator[np.ndarray]:
        """The first inherits the trails that led to k + 1 colours. The others start afresh."""
        search, last = self.search, self.search.colony
        trails = last.trails if last and last.trails.shape == attempt.shape else None
        for attempt.effort in itertools.cycle(_EFFORTS):
            # Favouring high degrees helps on some graphs and harms on others.
            beta = min(0.0, search.settings.beta, key=lambda beta: self._outcomes.get(beta, 0))
            settings = replace(search.settings, beta=beta)
            best = search.run(attempt, until=_STALE, trails=trails, settings=settings).best
            assert best is not None
            if trails is None:
                self._outcomes[beta] = best.cost
            trails = None
            yield best.value


def squeeze(colours: np.ndarray, k: int) -> np.ndarray:
    """Keep the k largest classes, and deal out the other vertices among them."""
    ranks = _by_size(colours)
    return np.where(ranks < k, ranks, np.arange(len(colours)) % k)


def _by_size(colours: np.ndarray) -> np.ndarray:
    """The same classes, numbered from the largest."""
    return np.argsort(np.argsort(-np.bincount(colours), kind="stable"))[colours]
