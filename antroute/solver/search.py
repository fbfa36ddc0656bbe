"""The loop that iterates colonies, and the clock, counts and best solution that they share."""

import math
import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack, contextmanager
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np
from numba.core import event

from antroute.solver.colony import Colony, Rule, Solution, Task
from antroute.solver.settings import Settings, Stop


class Progress(NamedTuple):
    """Where a search stands."""

    seconds: float
    iterations: int
    solutions: int
    cost: float


class Clock(event.Listener):
    """Seconds since its creation, less the pauses for compiling and loading code."""

    def __init__(self) -> None:
        self._origin, self._depth, self._paused_at = perf_counter(), 0, 0.0

    def __call__(self) -> float:
        return (self._paused_at if self._depth else perf_counter()) - self._origin

    def running(self) -> AbstractContextManager[Any]:
        """Inside the block, pause whenever Numba compiles a kernel or fetches it from the cache."""
        return event.install_listener("numba:compiler_lock", self)

    @contextmanager
    def paused(self) -> Iterator[None]:
        self.on_start(None)
        try:
            yield
        finally:
            self.on_end(None)

    def on_start(self, _: event.Event | None) -> None:
        if not self._depth:
            self._paused_at = perf_counter()
        self._depth += 1

    def on_end(self, _: event.Event | None) -> None:
        if self._depth == 1:
            self._origin += perf_counter() - self._paused_at
        self._depth = max(self._depth - 1, 0)  # another thread may have begun before this clock


class Search:
    """One call of `solve`."""

    def __init__(
        self,
        problem: Task,
        settings: Settings,
        rule: type[Rule],
        stop: Stop,
        clock: Clock,
        watch: Callable[[Progress], None] | None = None,
    ) -> None:
        self.problem, self.settings, self.rule = problem, settings, rule
        self.stop, self.clock = stop, clock
        self.best: Solution | None = None
        self.colony: Colony | None = None  # the latest
        self.history: list[Progress] = []  # an entry for each better solution
        self.iterations = self.solutions = 0
        self._watch, self._watched_at = watch, -math.inf
        self._helpers = ThreadPoolExecutor(max(settings.threads - 1, 1))
        self._interrupted = False
        self._colonies = 0

    def execute(self, plan: Callable[["Search"], None]) -> None:
        """Follow a `plan`. Ctrl-C ends it with the best so far, if there is one."""
        with self._helpers, self._catching_interrupts():
            plan(self)

    def run(
        self,
        problem: Task,
        *,
        until: Stop | None = None,
        trails: np.ndarray | None = None,
        start: Solution | None = None,
        settings: Settings | None = None,
    ) -> Colony:
        """Iterate a new colony, at least once, until its own limit or the search's is met.

        It may inherit `trails` and a best solution to `start` from. What it finds counts as the
        search's own only if `problem` is the search's problem; otherwise see `offer`.
        """
        self.colony = colony = Colony(
            problem,
            settings or self.settings,
            self.rule,
            serial=self._colonies,
            helpers=self._helpers,
            expired=self.expired,
        )
        self._colonies += 1
        if trails is not None and not colony.settings.frozen:
            colony.trails[:] = trails
        if start is not None:
            colony.offer(start)
        began = self.clock()
        while True:
            built = colony.built
            colony.step()
            self.iterations += 1
            self.solutions += colony.built - built
            if colony.best and problem is self.problem:
                self.offer(colony.best)
            if self._watch and self.clock() >= self._watched_at + 0.1:
                self._watched_at = self.clock()
                self._watch(self.progress())
            cost = colony.best.cost if colony.best else math.inf
            idle = colony.iteration - colony.improved_at
            if cost <= problem.bound or self.reason():
                return colony
            if until and until.reason(self.clock() - began, colony.iteration, cost, idle):
                return colony

    def repeat(self, until: Stop | None) -> None:
        """Run one new colony after another on the search's problem, each to the limit `until`."""
        while not (self.iterations and self.reason()):
            self.run(self.problem, until=until)

    def offer(self, solution: Solution) -> None:
        """Keep a solution of the search's own problem, if it is the best so far."""
        if self.best is None or solution.cost < self.best.cost:
            self.restate(solution)

    def restate(self, solution: Solution) -> None:
        """Take a solution as the best, whatever it costs, as when the problem has changed."""
        self.best = solution
        self.history.append(self.progress())

    def progress(self) -> Progress:
        cost = self.best.cost if self.best else math.inf
        return Progress(self.clock(), self.iterations, self.solutions, cost)

    def reason(self) -> str | None:
        """Why the search must end, or None while it may go on."""
        seconds, iterations, _, cost = self.progress()
        if self._interrupted:
            return "interrupted"
        if cost <= self.problem.bound:
            return "optimal"
        idle = iterations - (self.history[-1].iterations if self.history else 0)
        return self.stop.reason(seconds, iterations, cost, idle)

    def left(self) -> float:
        """The seconds that remain."""
        return math.inf if self.stop.time is None else self.stop.time - self.clock()

    def expired(self) -> bool:
        """Whether even the present iteration should be cut short."""
        return self._interrupted or self.left() <= 0

    @contextmanager
    def _catching_interrupts(self) -> Iterator[None]:
        def interrupt(*_: Any) -> None:
            if self._interrupted or self.best is None:
                raise KeyboardInterrupt
            self._interrupted = True

        with ExitStack() as stack:
            usual = signal.getsignal(signal.SIGINT) is signal.default_int_handler
            if usual and threading.current_thread() is threading.main_thread():
                stack.callback(signal.signal, signal.SIGINT, signal.default_int_handler)
                signal.signal(signal.SIGINT, interrupt)
            yield
