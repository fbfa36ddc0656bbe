"""When a simulated protocol has settled after a failure, and what its figures then are."""

import numpy as np

from antroute.simulation import Totals

SAMPLE, WINDOW, LONGEST = 2.0, 10.0, 180.0  # seconds
LOSS_BAND, PEAK_BAND = 0.001, 0.02  # within which three windows must stay


class Settling:
    """A `quick` protocol has no slow timers, so it is done once four samples drift as little."""

    def __init__(self, start: Totals, *, quick: bool) -> None:
        self._totals, self._loads, self._quick = [start], list[np.ndarray](), quick
        self.over = self.settled = False
        self.loss, self.load = 0.0, np.zeros(0)  # once it is over; the load is by arc

    @property
    def seconds(self) -> float:
        return SAMPLE * len(self._loads)

    def add(self, totals: Totals, load: np.ndarray) -> None:
        """Take the next sample."""
        self._totals.append(totals)
        self._loads.append(load)
        if self._quick and len(self._loads) > 4:  # the first holds the failure itself
            self._judge(1, 4, SAMPLE / WINDOW)
        if not self.settled and self.seconds % WINDOW == 0:
            hovering = self._judge(round(WINDOW / SAMPLE), 3, 1.0)
            self.over = hovering or self.seconds >= LONGEST
        self.over |= self.settled

    def _judge(self, samples: int, windows: int, narrowing: float) -> bool:
        """Take the figures over windows of so many samples. Tells whether they only hover."""
        totals = [(own.sent, own.delivered, own.dropped) for own in self._totals[::samples]]
        sent, delivered, dropped = np.diff(totals, axis=0).T
        sent = np.maximum(sent, 1e-300)
        loads = np.reshape(self._loads, (len(sent), samples, -1)).mean(axis=1)
        self.loss, self.load = float(dropped[-2:].sum() / sent[-2:].sum()), loads[-2:].mean(axis=0)
        queued = 1 - (delivered + dropped)[-2:].sum() / sent[-2:].sum()
        if len(sent) < windows or abs(queued) > LOSS_BAND * narrowing:
            return False
        figures = (dropped / sent, LOSS_BAND), (loads.max(axis=1), PEAK_BAND)
        steady = [np.ptp(series[-windows:]) <= band * narrowing for series, band in figures]
        self.settled = all(steady)
        return all(
            calm or _hovers(series) for calm, (series, _) in zip(steady, figures, strict=True)
        )


def _hovers(series: np.ndarray) -> bool:
    """Whether it has moved less between the last two threes than from one value to the next."""
    last = series[-6:]
    return len(last) == 6 and abs(last[3:].mean() - last[:3].mean()) <= np.abs(np.diff(last)).mean()
