"""The judge of protocols whose settled routes can only be found by running them."""

import os
import sys
import threading
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from multiprocessing import Pipe

import numpy as np

from antroute.engine.offered import offered_by_tables
from antroute.engine.router import Routing
from antroute.engine.setup import Setup
from antroute.engine.simulator import Simulator
from antroute.errors import located
from antroute.execution.user_code import naming_user_faults
from antroute.network.overrides import Override
from antroute.studies.failures.judges import Verdict

LEAD = 30.0  # seconds at least on the intact network, before the failure
WINDOW = 10.0
MOST_WINDOWS = 18
SAMPLES = 5  # of the tables, in each window
LOSS_BAND, PEAK_BAND = 0.001, 0.02  # within which three windows must stay

CAN_FORK = sys.platform == "linux"  # elsewhere it is missing or unsafe


@dataclass(frozen=True, eq=False)
class Simulated:
    """The protocol meets each failure at `setup.warmup`, and runs until it settles."""

    setup: Setup
    demand: np.ndarray
    protocol: type[Routing]
    options: Routing.Options
    where: str  # for messages

    @property
    def batch(self) -> int:
        """Cases share their lead, but not in users' code, whose output a fork would lose."""
        return 10 if CAN_FORK and self.protocol.__module__.startswith("antroute.") else 1

    def __call__(self, cases: Iterable[np.ndarray]) -> Iterator[Verdict]:
        trial = None
        for up in cases:
            with naming_user_faults(self.where, self.protocol), located(self.where):
                trial = trial or _Trial(self)
                if not (verdict := self.batch > 1 and _on_a_copy(partial(trial.fail, up))):
                    verdict, trial = trial.fail(up), None
            yield verdict


class _Trial(Simulator):
    """A run that has reached the moment of the failure, and has yet to be told what fails."""

    def __init__(self, judge: Simulated) -> None:
        # The plane must know beforehand when the links will change.
        nothing = Override(np.empty(0, int), {"up": False}, judge.setup.warmup)
        super().__init__(replace(judge.setup, overrides=[nothing]), judge.protocol, judge.options)
        self.env.run_to(nothing.start)
        self._offered = partial(offered_by_tables, self.plane, judge.demand)
        self._offered()  # loads its kernel once for all the copies

    def fail(self, up: np.ndarray) -> Verdict:
        plane, start = self.plane, self.setup.warmup
        failure = replace(self.setup.overrides[0], arcs=np.flatnonzero(~up))
        self.add_overrides([failure], ())
        totals, utilisations = [self._totals()], []
        for window in range(MOST_WINDOWS):
            load = np.zeros(len(up))
            for sample in range(1, SAMPLES + 1):
                self.env.run_to(start + WINDOW * (window + sample / SAMPLES))
                load += self._offered() / SAMPLES
            plane.check()
            totals.append(self._totals())
            utilisations.append(load / plane.links["capacity"])
            sent, delivered, dropped = np.diff(totals, axis=0).T
            figures = (dropped / sent, LOSS_BAND), (np.max(utilisations, axis=1), PEAK_BAND)
            level = abs(1 - (delivered + dropped)[-2:].sum() / sent[-2:].sum()) <= LOSS_BAND
            settled = bool(level and all(_steady(*figure) for figure in figures))
            if level and all(_steady(*figure) or _hovers(figure[0]) for figure in figures):
                break
        loss = dropped[-2:].sum() / sent[-2:].sum()
        mean = np.mean(utilisations[-2:], axis=0)
        return Verdict.of(mean, loss, settled, WINDOW * len(utilisations))

    def _totals(self) -> list[float]:
        return [self.plane.tally[field].sum() for field in ("sent", "delivered", "dropped")]


def _steady(series: np.ndarray, band: float) -> bool:
    return len(series) >= 3 and bool(np.ptp(series[-3:]) <= band)


def _hovers(series: np.ndarray) -> bool:
    """Whether it has moved less between the last two threes than from one value to the next."""
    last = series[-6:]
    return len(last) == 6 and abs(last[3:].mean() - last[:3].mean()) <= np.abs(np.diff(last)).mean()


def _on_a_copy(task: Callable[[], Verdict]) -> Verdict | None:
    """Run a task in a fork, the only way to copy SimPy's generators. None if it fails there."""
    ours, theirs = Pipe()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)  # it shares nothing with other threads
        child = os.fork()
    if not child:
        try:
            ours.close()  # so that the copy ends as soon as nobody waits for it
            threading.Thread(target=lambda: theirs.poll(None) and os._exit(0)).start()
            theirs.send(task())
        finally:
            os._exit(0)
    theirs.close()
    try:
        with ours, suppress(EOFError):
            return ours.recv()
        return None
    finally:
        os.waitpid(child, 0)
