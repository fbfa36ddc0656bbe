"""All the observers of one run, and the `Run` that they add up to."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from antroute.engine.clock import Clock
from antroute.engine.observers import transfers
from antroute.engine.observers.custom import CustomObservers, Observer
from antroute.engine.observers.incidents import History
from antroute.engine.observers.links import LinkObserver
from antroute.engine.observers.load import LoadObserver
from antroute.engine.observers.pairs import by_pair
from antroute.engine.observers.replay import Replay
from antroute.engine.observers.totals import TotalsObserver
from antroute.engine.results import Run, Trace
from antroute.engine.router import Router
from antroute.engine.setup import Episode
from antroute.errors import InputError


class Recorder:
    """Observers know nothing of the future, so an event applied live is measured as one planned."""

    def __init__(
        self,
        clock: Clock,
        routers: Sequence[Router],
        custom: Sequence[Observer],
        simulation: Any,
        *,
        metered: bool,
    ) -> None:
        self._clock, self._plane = clock, clock.plane
        self.totals = TotalsObserver(clock)
        self.load = LoadObserver(clock, metered=metered)
        self.links = LinkObserver(clock)
        self.replay = Replay(clock, routers)
        self.custom = CustomObservers(clock, custom, simulation)
        self._turns: set[float] = set()
        self.expect_turns()

    def expect_turns(self) -> None:
        """Note the times, other than changes to links, at which one state gives way to the next."""
        setup, clock = self._plane.setup, self._clock
        self._events = {episode.start for episode in setup.episodes}
        ends = (episode.end for episode in setup.episodes)
        known, self._turns = (
            self._turns,
            {setup.warmup, setup.duration, *setup.steps, *self._events, *ends},
        )
        for time in (self._turns - known) | ({clock.now} & self._turns):
            if time >= clock.now:
                clock.observations.add(time, self._turn_if_expected)
        clock.observations.call_due()

    def turn(self) -> None:
        self.totals.turn(event=self._clock.now in self._events)
        self.load.turn()

    def _turn_if_expected(self) -> None:
        if self._clock.now in self._turns:  # a later event may have cut an episode short
            self.turn()

    def summary(self, label: str, episodes: Sequence[Episode], changes: Sequence[float]) -> Run:
        setup, network, now = self._plane.setup, self._plane.setup.network, self._clock.now
        if now <= setup.warmup:
            raise InputError(
                f"nothing is measured until the warm-up ends; run past {setup.warmup:g} s"
            )
        times, totals = self.totals.readings()
        series, loads = self.totals.series(times, totals), self.load.loads()
        measured = loads.between(setup.warmup, now)
        peak = float(measured.peak.max(initial=0))
        first = np.argmax(measured.peak >= peak * (1 - 1e-9)) if peak else None
        tcp = self._plane.transport and transfers.as_if_ended(self._plane.transport, now)
        stalls = (setup.grid, tcp.stalls) if tcp else None
        history = History(times, totals, loads, np.unique(changes), episodes, stalls)
        return Run(
            protocol=label,
            seed=setup.seed,
            **self.totals.summary(times, totals),
            peak_utilisation=peak,
            peak_link=None if first is None else network.arc_name(measured.arc[first]),
            peak_at_s=None if first is None else float(measured.starts[first]),
            churn=self.load.churn(),
            incidents=history.incidents(),
            **(transfers.summary(tcp, now - setup.warmup) if tcp else {}),
            trace=Trace(
                **series,
                peak_utilisation=loads.by_interval(series["time"]),
                **self.load.by_arc(),
                **self.links.arrays(),
                pairs=by_pair(self._plane.pairs(now), network.size),
                flows=transfers.by_size(tcp) if tcp else None,
                **self.replay.arrays(),
                **self.custom.arrays(),
            ),
        )
