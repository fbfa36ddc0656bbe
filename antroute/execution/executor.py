"""Running independent tasks: in this process, on local workers, or on a Dask cluster."""

import logging
import math
import os
import pickle
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing, suppress
from functools import partial
from typing import Any

from numba.core import event

from antroute.errors import InputError
from antroute.execution.worker import Progress, Task, Worker, WorkerDied
from antroute.units import written

MAX_JOBS = 1024
WORTH_A_WORKER = 2.0  # seconds of work left, below which starting one gains nothing
TRIAL = 0.25  # seconds of work from which that is estimated
LONG = 60.0  # seconds of work left, of which the user is told
PACE_SECONDS = 3.0  # of work from which that is estimated

Finished = Callable[[int, Any], None]  # is told a task's index and its result

log = logging.getLogger("antroute")


def execute(
    tasks: Sequence[Task],
    finished: Finished,
    *,
    jobs: int | None = None,
    scheduler: Any = None,
    progress: Progress | None = None,
    prepare: Task = bool,
    memory: float = 1.0,
) -> None:
    """Call each `task(progress)`, and `finished(index, result)` as each one ends.

    `jobs` processes share the tasks, this one among them; by default one for each core, if the
    work is long enough, and as far as there is room for the bytes of `memory` that each takes.
    With `scheduler`, an address or a client, Dask runs them instead.
    The callbacks never run two at a time. The first error stops everything, and is raised.
    A new worker runs `prepare` before it takes a task.
    """
    check_jobs(jobs, scheduler)
    if scheduler is None:
        usual = int(max(min(cores(), usable_memory() / memory), 1))
        _Team(tasks, finished, progress or _ignore, prepare).run(jobs or usual, asked=bool(jobs))
    elif tasks:
        from antroute.execution.cluster import on_cluster

        for done, (index, result) in enumerate(on_cluster(tasks, scheduler), 1):
            finished(index, result)
            (progress or _ignore)(done / len(tasks))


def check_jobs(jobs: int | None, scheduler: Any) -> None:
    if jobs is not None and scheduler is not None:
        raise InputError("a cluster has its own workers; give `jobs` or `scheduler`, not both")
    if jobs is not None and not (isinstance(jobs, int) and 1 <= jobs <= MAX_JOBS):
        raise InputError(f"jobs: give a whole number from 1 to {MAX_JOBS:,}, not {jobs!r}")


def portion(progress: Progress | None, start: float, end: float) -> Progress | None:
    """For a stage of some work, which takes `progress` from one share to another."""
    return progress and (lambda share: progress(start + share * (end - start)))


def _ignore(share: float) -> None:
    pass


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def usable_memory() -> float:
    """Four fifths of this computer's bytes, where it tells."""
    if not hasattr(os, "sysconf"):
        return math.inf
    return 0.8 * os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")


class _Stopped(BaseException):
    """Unwinds a task after an error elsewhere, which the task must not take for its own."""


class _Compiling(event.Listener):
    """Knows whether Numba is compiling, and when it last was."""

    def __init__(self) -> None:
        self._depth, self._ended = 0, 0.0

    def on_start(self, _: event.Event) -> None:
        self._depth += 1

    def on_end(self, _: event.Event) -> None:
        self._depth, self._ended = self._depth - 1, time.monotonic()

    def since(self, moment: float) -> bool:
        return self._depth > 0 or self._ended > moment


class _Forecast:
    """Says once that the work will be long, as soon as its pace, or that of one task, shows it."""

    def __init__(self, compiling: _Compiling) -> None:
        self._compiling, self._said = compiling, False
        self._starts: dict[int | None, tuple[float, float]] = {}  # a time, and the share done then

    def update(self, task: int | None, done: float) -> None:
        now = time.monotonic()
        since, before = self._starts.setdefault(task, (now, done))
        if self._compiling.since(since):
            self._starts[task] = now, done
        elif not self._said and now - since > PACE_SECONDS and done > before:
            left = (now - since) * (1 - done) / (done - before)
            if left > LONG:
                self._said, work = True, "it" if task is None else "one of its runs alone"
                log.warning(f"At this pace {work} will take about {written(left, 's', 2)}.")


class _Team:
    """This process starts on the tasks at once. A worker joins in only when it is ready."""

    def __init__(
        self, tasks: Sequence[Task], finished: Finished, progress: Progress, prepare: Task
    ) -> None:
        self._tasks, self._finished, self._progress = tasks, finished, progress
        self._prepare = prepare
        self._waiting = deque(range(len(tasks)))
        self._running: dict[int, float] = {}  # the share done, by task
        self._changed = threading.Condition()
        self._compiling = _Compiling()
        self._forecast = _Forecast(self._compiling)
        self._error: BaseException | None = None
        self._over = False

    def run(self, jobs: int, *, asked: bool) -> None:
        manager = threading.Thread(target=self._manage, args=[jobs, asked], daemon=True)
        manager.start()
        try:
            with event.install_listener("numba:compile", self._compiling), suppress(_Stopped):
                while (index := self._take()) is not None:
                    self._finish(index, self._tasks[index](partial(self._report, index)))
            if self._error:
                raise self._error
        finally:
            self._stop()
            manager.join()

    def _manage(self, jobs: int, asked: bool) -> None:
        """Start the workers when they are worth it, and stop them at the end."""
        if (vacancies := jobs - 1) and self._await_need(asked):
            with ExitStack() as team:
                for _ in range(min(vacancies, len(self._waiting))):
                    worker = team.enter_context(closing(Worker()))
                    thread = threading.Thread(target=self._serve, args=[worker], daemon=True)
                    thread.start()
                    team.callback(thread.join)
                    team.callback(worker.kill)
                self._await_end(None)

    def _await_need(self, asked: bool) -> bool:
        """Wait until the kernels are compiled, so that workers find them in the cache."""
        start, before = time.monotonic(), 0.0
        while not self._await_end(TRIAL):
            now, done = time.monotonic(), self._done()
            # The first stretch of a task is mostly loading, and says little about its pace.
            if self._compiling.since(start) or (done and not before and not asked):
                start, before = now, done
                continue
            task_seconds = (now - start) / ((done - before) or 1)
            if asked or len(self._waiting) * task_seconds > WORTH_A_WORKER:
                return True
        return False

    def _await_end(self, timeout: float | None) -> bool:
        with self._changed:
            return self._changed.wait_for(lambda: self._over, timeout)

    def _serve(self, worker: Worker) -> None:
        index = None
        try:
            worker.call(self._prepare, _ignore)
            while (index := self._take()) is not None:
                self._finish(index, worker.call(self._tasks[index], partial(self._report, index)))
        except (WorkerDied, pickle.PicklingError) as error:
            with self._changed:
                if not self._over:
                    log.warning(f"Going on with one process fewer: {error}.")
                if index is not None:
                    del self._running[index]
                    self._waiting.appendleft(index)
                self._changed.notify_all()
        except BaseException as error:
            self._stop(error)

    def _stop(self, error: BaseException | None = None) -> None:
        with self._changed:
            self._error, self._over = self._error or error, True
            self._changed.notify_all()

    def _take(self) -> int | None:
        """The next task. While others still run, wait: a killed worker hands its task back."""
        with self._changed:
            self._changed.wait_for(lambda: self._over or self._waiting or not self._running)
            if self._over or not self._waiting:
                return None
            index = self._waiting.popleft()
            self._running[index] = 0.0
            return index

    def _finish(self, index: int, result: Any) -> None:
        with self._changed:
            self._finished(index, result)
            self._report(index, 1.0)
            del self._running[index]
            self._changed.notify_all()

    def _report(self, index: int, share: float) -> None:
        with self._changed:
            self._running[index] = share
            self._forecast.update(None, self._done() / len(self._tasks))
            if len(self._tasks) > 1:  # quick ones would hide a slow one
                self._forecast.update(index, share)
            try:
                self._progress(self._done() / len(self._tasks))
            except Exception as error:
                self._stop(error)
            if self._error:
                raise _Stopped

    def _done(self) -> float:
        with self._changed:
            unfinished = len(self._waiting) + sum(1 - share for share in self._running.values())
        return len(self._tasks) - unfinished
