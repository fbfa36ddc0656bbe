"""Measurement: reads the data plane's running totals at set times, and sums a run up."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Sequence

import numpy as np

from antroute.engine.clock import Clock
from antroute.engine.incidents import count, incidents
from antroute.engine.offered import PeakLoad
from antroute.engine.plane import BIN_EDGES, CAUSES, TALLY
from antroute.engine.replay import Replay
from antroute.engine.results import Run, Trace
from antroute.engine.router import Router
from antroute.network.overrides import change_times

AFTER_EVENT = np.arange(50) * 0.01  # extra readings, so that a quick recovery is timed closely


class Observer:
    def __init__(self, clock: Clock, routers: Sequence[Router]) -> None:
        self._clock, self._plane = clock, clock.plane
        self._setup = setup = clock.plane.setup
        self._replay = Replay(clock, routers)
        grid = np.arange(0, setup.duration * (1 - 1e-9), setup.resolution).round(9)
        self._grid = np.append(grid, setup.duration)
        marks = [np.append(e.start + AFTER_EVENT, e.end) for e in setup.episodes]
        self._times = np.unique(np.concatenate([self._grid, [setup.warmup], *marks]))
        self._times = self._times[self._times <= setup.duration]
        self._readings: list[bytes] = []

        changes = [*change_times(setup.overrides, setup.duration), setup.duration]

        def next_change(time: float) -> float:
            return changes[bisect_right(changes, time)]

        self._peak = PeakLoad(self._plane, setup.warmup, next_change(setup.warmup))
        self._event_peaks = [  # in the second half, when the routes have had time to settle
            PeakLoad(self._plane, (e.start + e.end) / 2, e.end)
            if next_change(e.start) >= e.end
            else None
            for e in setup.episodes
        ]

    def agenda(self) -> list[tuple[float, list[Callable[[], None]]]]:
        """What to do at which times, in order."""
        tasks = defaultdict(list)
        for times, task in (
            (self._times, self._read_totals),
            (np.array([self._setup.warmup]), self._end_warmup),
            *((peak.times, peak.sample) for peak in (self._peak, *self._event_peaks) if peak),
            (self._replay.times[1:], self._replay.capture),
        ):
            for time in np.minimum(times, self._setup.duration).tolist():
                tasks[time].append(task)
        return sorted(tasks.items())

    def _read_totals(self) -> None:
        self._readings.append(self._plane.tally.tobytes())

    def _end_warmup(self) -> None:
        self._control_before = float(self._plane.control_bits[0])
        self._transmitted_before = self._plane.transmitted(self._clock.now)

    def summary(self, label: str) -> Run:
        setup, plane = self._setup, self._plane
        readings = np.frombuffer(b"".join(self._readings)).reshape(len(self._times), 2, -1)
        totals = readings.sum(axis=1).view(TALLY)[:, 0]
        measured = setup.duration - setup.warmup
        bits = totals["bits"][-1] - totals["bits"][np.searchsorted(self._times, setup.warmup)]
        control = plane.control_bits[0] - self._control_before
        tally = plane.tally[1]
        p50, p90, p99 = (percentile(plane.histogram, share) for share in (0.5, 0.9, 0.99))
        peaks = [peak.value if peak else None for peak in self._event_peaks]
        return Run(
            protocol=label,
            seed=setup.seed,
            sent=count(tally["sent"]),
            delivered=count(tally["delivered"]),
            dropped=dict(zip(CAUSES, map(count, tally["dropped"]), strict=True)),
            in_flight=count(plane.in_flight()),
            loss=_ratio(tally["dropped"].sum(), tally["sent"]) or 0.0,
            throughput_bps=float(bits / measured),
            delay_mean_s=_ratio(tally["delay"], tally["delivered"]),
            delay_p50_s=p50,
            delay_p90_s=p90,
            delay_p99_s=p99,
            overhead=float(control / measured / setup.network.capacity.sum()),
            hops=None if np.isnan(tally["direct_hops"]) else count(tally["direct_hops"]),
            hops_mean=_ratio(tally["hops"], tally["delivered"]),
            stretch=_ratio(tally["hops"], tally["fewest_hops"]),
            looped=_ratio(tally["looped"], tally["sent"]),
            reordered=_ratio(tally["reordered"], tally["delivered"]),
            peak_utilisation=self._peak.value or 0.0,
            incidents=incidents(setup, self._times, totals, peaks),
            trace=self._trace(totals[np.searchsorted(self._times, self._grid)]),
        )

    def _trace(self, totals: np.ndarray) -> Trace:
        setup, histogram = self._setup, self._plane.histogram
        delivered = np.diff(totals["delivered"])
        filled = np.flatnonzero(histogram)
        low, high = (filled[0], filled[-1] + 1) if len(filled) else (0, 0)
        bits = self._plane.transmitted(setup.duration) - self._transmitted_before
        return Trace(
            time=self._grid,
            sent=np.diff(totals["sent"]),
            delivered=delivered,
            dropped=np.diff(totals["dropped"].sum(axis=1)),
            throughput_bps=np.diff(totals["bits"]) / np.diff(self._grid),
            delay_mean_s=np.diff(totals["delay"]) / np.where(delivered > 0, delivered, np.nan),
            delay_edges_s=BIN_EDGES[low : high + 1],
            delay_counts=histogram[low:high],
            utilisation=bits / (setup.duration - setup.warmup) / setup.network.capacity,
            **self._replay.arrays(),
        )


def percentile(histogram: np.ndarray, share: float) -> float | None:
    """The middle of the bin that holds the percentile, which is within 0.4% of it."""
    running = np.cumsum(histogram)
    if not running[-1]:
        return None
    where = np.searchsorted(running, share * running[-1])
    return float(BIN_EDGES[where : where + 2].mean())


def _ratio(part: float, whole: float) -> float | None:
    return float(part / whole) if whole > 0 and np.isfinite(part) else None
