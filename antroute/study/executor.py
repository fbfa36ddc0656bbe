"""Running independent tasks: in this process, on local workers, or on a Dask cluster."""

import logging
import os
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from antroute.errors import InputError
from antroute.study.worker import Progress, Task, Worker, WorkerDied

MAX_JOBS = 1024
WORTH_A_WORKER = 2.0  # seconds of work left, below which starting one gains nothing

Finished = Callable[[int, Any], None]  # is told a task's index and its result

log = logging.getLogger("antroute")


def execute(
    tasks: Sequence[Task],
    finished: Finished,
    *,
    jobs: int | None = None,
    scheduler: Any = None,
    progress: Progress | None = None,
) -> None:
    """Call each `task(progress)`, and `finished(index, result)` as each one ends.

    `jobs` processes share the tasks, this one among them; by default one for each core, if the
    work is long enough. With `scheduler`, an address or a client, Dask runs them instead.
    The callbacks never run two at a time. The first error stops everything, and is raised.
    """
    check_jobs(jobs, scheduler)
    if scheduler is None:
        _Team(tasks, finished, progress or _ignore).run(jobs)
    elif tasks:
        from antroute.study.cluster import on_cluster

        for done, (index, result) in enumerate(on_cluster(tasks, scheduler), 1):
            finished(index, result)
            (progress or _ignore)(done / len(tasks))


def check_jobs(jobs: int | None, scheduler: Any) -> None:
    if jobs is not None and scheduler is not None:
        raise InputError("a cluster has its own workers; give `jobs` or `scheduler`, not both")
    if jobs is not None and not (isinstance(jobs, int) and 1 <= jobs <= MAX_JOBS):
        raise InputError(f"jobs: give a whole number from 1 to {MAX_JOBS:,}, not {jobs!r}")


def _ignore(share: float) -> None:
    pass


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _warm_up(progress: Progress) -> None:
    from antroute.study.experiment import warm_up

    warm_up()


class _Team:
    """This process starts on the tasks at once. A worker joins in only when it is ready."""

    def __init__(self, tasks: Sequence[Task], finished: Finished, progress: Progress) -> None:
        self._tasks, self._finished, self._progress = tasks, finished, progress
        self._waiting = deque(range(len(tasks)))
        self._running: dict[int, float] = {}  # the share done, by task
        self._changed = threading.Condition()
        self._workers: list[tuple[Worker, threading.Thread]] = []
        self._vacancies = 0
        self._first_report: tuple[float, float] | None = None  # its time, and the tasks done
        self._error: BaseException | None = None
        self._over = False

    def run(self, jobs: int | None) -> None:
        self._vacancies = min(jobs or _cores(), len(self._tasks)) - 1
        try:
            if jobs:
                self._hire()
            while (index := self._take()) is not None:
                self._finish(index, self._tasks[index](partial(self._report_own, index)))
                self._consider_hiring()
            if self._error:
                raise self._error
        finally:
            with self._changed:
                self._over = True
                self._changed.notify_all()
            for worker, thread in self._workers:
                worker.kill()
                thread.join()
                worker.close()

    def _serve(self, worker: Worker) -> None:
        index = None
        try:
            worker.call(_warm_up, _ignore)
            while (index := self._take()) is not None:
                self._finish(index, worker.call(self._tasks[index], partial(self._report, index)))
        except WorkerDied:
            with self._changed:
                if not self._over:
                    log.warning("A worker was killed, perhaps for memory; the rest do its share.")
                if index is not None:
                    del self._running[index]
                    self._waiting.appendleft(index)
                self._changed.notify_all()
        except BaseException as error:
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
            self._progress(self._done() / len(self._tasks))

    def _report_own(self, index: int, share: float) -> None:
        if self._error:
            raise self._error
        self._report(index, share)
        if share > 0:  # by now the kernels are compiled, and workers will find them in the cache
            self._consider_hiring()

    def _done(self) -> float:
        with self._changed:
            unfinished = len(self._waiting) + sum(1 - share for share in self._running.values())
        return len(self._tasks) - unfinished

    def _consider_hiring(self) -> None:
        if self._vacancies <= 0:
            return
        now, done = time.monotonic(), self._done()
        then, before = self._first_report = self._first_report or (now, done)
        left = len(self._waiting) * (now - then) / max(done - before, 1e-9)
        if now - then > WORTH_A_WORKER / 20 and left > WORTH_A_WORKER:
            self._hire()

    def _hire(self) -> None:
        for _ in range(min(self._vacancies, len(self._waiting))):
            worker = Worker()
            thread = threading.Thread(target=self._serve, args=[worker], daemon=True)
            thread.start()
            self._workers.append((worker, thread))
        self._vacancies = 0
