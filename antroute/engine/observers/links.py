"""What each link direction carried, queued and dropped; through time, for those asked for."""

import numpy as np

from antroute.engine.clock import Clock


class LinkObserver:
    def __init__(self, clock: Clock) -> None:
        self._clock, self._plane, self._setup = clock, clock.plane, clock.plane.setup
        self._watched = np.array(self._setup.watched_arcs, np.int64)
        self._readings: list[np.ndarray] = []
        clock.observations.add(self._setup.warmup, self._end_warmup)
        if len(self._watched):
            clock.observations.each(self._setup.grid.tolist(), self._read)

    def arrays(self) -> dict[str, np.ndarray]:
        """Fields of a `Trace`."""
        plane, now = self._plane, self._clock.now
        bits, possible, waited = self._totals() - self._before
        # A last interval that is not over is read now.
        readings = [*self._readings, self._reading()][: np.searchsorted(self._setup.grid, now) + 1]
        sent, room, dropped, backlog = np.stack(readings, axis=1)
        series = (
            np.diff(sent, axis=0) / np.diff(room, axis=0),
            np.diff(dropped, axis=0),
            backlog[1:],
        )
        return {
            "utilisation": bits / possible,
            "link_throughput_bps": bits / (now - self._setup.warmup),
            "link_queue_packets": waited / (now - self._setup.warmup),
            "link_dropped": plane.dropped[1].copy(),
            "series_arcs": self._watched,
            "link_series": np.stack(series, axis=2),
        }

    def _totals(self) -> np.ndarray:
        plane, now = self._plane, self._clock.now
        return np.array([plane.transmitted(now), plane.possible(now), plane.queued(now)])

    def _end_warmup(self) -> None:
        self._before = self._totals()

    def _read(self) -> None:
        self._readings.append(self._reading())

    def _reading(self) -> np.ndarray:
        plane, now = self._plane, self._clock.now
        totals = plane.transmitted(now), plane.possible(now), plane.dropped.sum(axis=0)
        return np.array([column[self._watched] for column in (*totals, plane.backlog(now))])
