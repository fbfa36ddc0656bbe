"""The same scenario at another pace: all that changes in it goes round once in each period."""

import math
from copy import copy
from dataclasses import replace

import numpy as np

from antroute.network import drift
from antroute.network.overrides import change_times
from antroute.network.schedule import ROW, Schedule
from antroute.scenario.keys.events import EventSettings
from antroute.scenario.resolved import ResolvedScenario

STILL = 1e12  # seconds: a period in which nothing moves during a run
LENGTHS = ("every", "duration", "mtbf", "mttr")


class Change:
    """Drift and recurring events have periods. All else leads through states, played in a loop."""

    def __init__(self, resolved: ResolvedScenario) -> None:
        self._resolved, scenario = resolved, resolved.scenario
        self._recurring = [event for event in scenario.events if event.every or event.mtbf]
        once = resolved.amended(events=[e for e in scenario.events if e not in self._recurring])
        self._overrides = sorted(once.timetable.fixed, key=lambda override: override.start)
        self._moments = self._states()
        self.exists = bool(scenario.drift or self._recurring or len(self._moments) > 1)

    def at_pace(self, period: float, measured: float) -> ResolvedScenario:
        """The same network, load and warm-up, and then `measured` seconds of change."""
        original, scenario = self._resolved, self._resolved.scenario
        duration = scenario.warmup + measured
        moments = self._moments[: 1 if period == STILL else None]
        name = "held still" if period == STILL else f"change every {period:.12g} s"
        recurring = [self._event(event, period) for event in self._recurring if period != STILL]
        paced = original.amended(
            duration=duration,
            resolution=None,
            events=[EventSettings(kind="mark", at=scenario.warmup, name=name), *recurring],
            drift=[own.model_copy(update={"period": period}) for own in scenario.drift],
            traffic=[own.model_copy(update={"start": 0, "stop": None}) for own in scenario.traffic],
        )
        # By round and state. The first state is that of the warm-up, and the second follows it.
        rounds = math.ceil(measured / period) + 1
        turns = np.arange(rounds)[:, None] * len(moments) + np.arange(len(moments) + 1)
        starts = np.where(turns, scenario.warmup + (turns - 1) * period / len(moments), 0)

        def spans(start: float, stop: float) -> list[list[float]]:
            first, last = moments.searchsorted([start, stop])
            if last - first == len(moments):
                return [[0.0, math.inf]]
            return [[a, b] for a, b in starts[:, [first, last]].tolist() if a < min(b, duration)]

        paced.timetable.fixed += [
            replace(own, start=a, end=b)
            for own in self._overrides
            for a, b in spans(own.start, own.end)
        ]
        paced.workloads = []
        for part in map(copy, original.workloads):
            played = [(a, b, n) for n, own in enumerate(part.spans) for a, b in spans(*own)]
            matrices = [part.demands.matrices[n] for _, _, n in played]
            # Those that are not played come last, since the busiest sets the scale.
            part.demands = replace(part.demands, matrices=[*matrices, *part.demands.matrices])
            part.spans = [(a, min(b, duration)) for a, b, _ in played]
            paced.workloads += [part] * bool(played)
        paced.steady = copy(original.steady)
        paced.steady.scenario = paced.scenario
        paced.steady.planned = self._schedule(moments, starts, period)
        return paced

    def _states(self) -> np.ndarray:
        """A moment in each state that is measured. A long series is sampled, as drift is."""
        resolved, warmup = self._resolved, self._resolved.scenario.warmup
        spans = np.array([span for part in resolved.workloads for span in part.spans])
        begin, end = spans[spans[:, 1] >= min(warmup, spans.max()), 0].min(), spans.max()
        steps = np.union1d(spans, scheduled := resolved.steady.planned.times(end))
        steps = steps[:: math.ceil(len(steps) / drift.STEPS)]
        times = np.union1d(steps, change_times(self._overrides, end))
        times = times[(times >= warmup) & (times > begin) & (times < end)]
        moments = np.append(np.nextafter(times.min(initial=end), 0), times)
        lasting = [*spans, *((own.start, own.end) for own in self._overrides)]
        first, last = ([a <= time < b for a, b in lasting] for time in moments[[0, -1]])
        return moments[:-1] if first == last and len(times) and not len(scheduled) else moments

    def _event(self, event: EventSettings, period: float) -> EventSettings:
        cycle = event.every or (event.mtbf or 0) + (event.mttr or 0)
        times = {key: time / cycle * period for key, time in event if time and key in LENGTHS}
        lag = (event.at - self._recurring[0].at) / cycle % 1 * period
        at = self._resolved.scenario.warmup + lag * bool(event.every)
        return event.model_copy(update=times | {"at": at, "until": None})

    def _schedule(self, moments: np.ndarray, starts: np.ndarray, period: float) -> Schedule:
        network, planned = self._resolved.network, self._resolved.steady.planned
        rows, links = planned.rows, planned.links(moments[0], network.links)
        first = np.zeros(len(links), ROW)
        first["link"] = np.arange(len(links))
        for field in "up", "capacity", "delay":
            scheduled = np.isin(first["link"], rows["link"][~np.isnan(rows[field])])
            first[field] = np.where(scheduled, links[field], np.nan)
        rows = np.append(first, rows[(rows["time"] > moments[0]) & (rows["time"] <= moments[-1])])
        looped = np.tile(rows, len(starts))
        looped["time"] = starts[:, moments.searchsorted(rows["time"])].ravel()
        return Schedule(network, looped, min(planned.notice, period / drift.STEPS))
