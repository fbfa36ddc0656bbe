"""The totals over all data packets: through time, and for the run as a whole."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from antroute.engine.clock import Clock
from antroute.engine.plane import BIN_EDGES, CAUSES, TALLY
from antroute.engine.results import whole

PROMPT = 0.01  # seconds between the extra readings that time a quick recovery
CLOSE = 0.5  # seconds for which they go on


class TotalsObserver:
    def __init__(self, clock: Clock) -> None:
        self._clock, self._plane, self._setup = clock, clock.plane, clock.plane.setup
        self._times: list[float] = []
        self._readings = bytearray()
        self._turned = -1.0
        self._control_before = 0.0
        clock.observations.add(self._setup.warmup, self._end_warmup)
        clock.observations.each(self._setup.grid.tolist(), self._read)

    def turn(self, *, event: bool) -> None:
        """Read now and soon after: closely after an event, and ever less so after other turns."""
        self._turned = self._clock.now
        self._read()
        self._clock.observations.each(self._soon_after(self._turned, event), self._read)

    def readings(self) -> tuple[np.ndarray, np.ndarray]:
        """The times of the readings so far, and the `TALLY` of all packets at each."""
        times, readings = self._times, bytes(self._readings)
        if self._clock.now > times[-1]:
            times, readings = [*times, self._clock.now], readings + self._plane.tally.tobytes()
        totals = np.frombuffer(readings).reshape(len(times), 2, -1).sum(axis=1)
        return np.array(times), totals.view(TALLY)[:, 0]

    def summary(self, times: np.ndarray, totals: np.ndarray) -> dict[str, Any]:
        """Fields of a `Run`."""
        setup, plane, tally = self._setup, self._plane, self._plane.tally[1]
        measured = self._clock.now - setup.warmup
        bits = totals["bits"][-1] - totals["bits"][np.searchsorted(times, setup.warmup)]
        control = plane.control_bits[0] - self._control_before
        return {
            "sent": whole(tally["sent"]),
            "delivered": whole(tally["delivered"]),
            "dropped": dict(zip(CAUSES, map(whole, tally["dropped"]), strict=True)),
            "in_flight": whole(plane.in_flight()),
            "loss": ratio(tally["dropped"].sum(), tally["sent"]) or 0.0,
            "throughput_bps": float(bits / measured),
            "delay_mean_s": ratio(tally["delay"], tally["delivered"]),
            **{f"delay_p{n}_s": percentile(plane.histogram, n / 100) for n in (50, 90, 99)},
            "overhead": float(control / measured / setup.network.capacity.sum()),
            "hops": None if np.isnan(tally["direct_hops"]) else whole(tally["direct_hops"]),
            "hops_mean": ratio(tally["hops"], tally["delivered"]),
            "stretch": ratio(tally["hops"], tally["fewest_hops"]),
            "looped": ratio(tally["looped"], tally["sent"]),
            "reordered": ratio(tally["reordered"], tally["delivered"]),
        }

    def series(self, times: np.ndarray, totals: np.ndarray) -> dict[str, np.ndarray]:
        """Fields of a `Trace`."""
        grid, histogram = self._setup.grid, self._plane.histogram
        grid = np.append(grid[grid < self._clock.now], self._clock.now)
        totals = totals[np.searchsorted(times, grid)]
        delivered = np.diff(totals["delivered"])
        filled = np.flatnonzero(histogram)
        low, high = (filled[0], filled[-1] + 1) if len(filled) else (0, 0)
        return {
            "time": grid,
            "sent": np.diff(totals["sent"]),
            "delivered": delivered,
            "dropped": np.diff(totals["dropped"].sum(axis=1)),
            "throughput_bps": np.diff(totals["bits"]) / np.diff(grid),
            "delay_mean_s": np.diff(totals["delay"]) / np.where(delivered > 0, delivered, np.nan),
            "delay_edges_s": BIN_EDGES[low : high + 1],
            "delay_counts": histogram[low:high].copy(),
        }

    def _soon_after(self, turn: float, closely: bool) -> Iterator[float]:
        steps = 1
        while self._turned == turn and PROMPT * steps < max(self._setup.resolution, CLOSE):
            yield turn + PROMPT * steps
            steps += 1 if closely and PROMPT * steps < CLOSE else steps

    def _read(self) -> None:
        if not self._times or self._clock.now > self._times[-1]:
            self._times.append(self._clock.now)
            self._readings += self._plane.tally.tobytes()

    def _end_warmup(self) -> None:
        self._read()
        self._control_before = float(self._plane.control_bits[0])


def percentile(histogram: np.ndarray, share: float) -> float | None:
    """The middle of the bin that holds the percentile, which is within 0.4% of it."""
    running = np.cumsum(histogram)
    if not running[-1]:
        return None
    where = np.searchsorted(running, share * running[-1])
    return float(BIN_EDGES[where : where + 2].mean())


def ratio(part: float, total: float) -> float | None:
    return float(part / total) if total > 0 and np.isfinite(part) else None
