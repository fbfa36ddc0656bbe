"""Loss, load and recovery after each event."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from antroute.engine.observers.load import Loads
from antroute.engine.plane import FAILURE
from antroute.engine.results import Incident, whole
from antroute.engine.setup import Episode

LOSS_MARGIN = 0.01
DELAY_MARGIN = 0.25
BASELINE_SECONDS = 10.0
BRIEF = 1.0  # seconds: one of a series of outages may end this soon without a recovery
FULL = 1 + 1e-6


@dataclass(frozen=True, eq=False)
class History:
    """A run as it was observed."""

    times: np.ndarray
    totals: np.ndarray  # the `TALLY` at each of the times
    loads: Loads
    changes: np.ndarray  # when events changed links
    episodes: Sequence[Episode]
    stalls: (
        tuple[np.ndarray, np.ndarray] | None
    )  # under TCP, times and the longest between each two

    def incidents(self) -> tuple[Incident, ...]:
        return tuple(map(self._incident, self.episodes))

    def _incident(self, episode: Episode) -> Incident:
        span = self._span(episode.start, episode.end)
        first, last = self.totals[span][[0, -1]]
        dropped = last["dropped"] - first["dropped"]
        recovery, adaptation = self._longest_recovery(episode), None
        if recovery is not None and episode.optimal_delay is not None:
            allowed = (1 + DELAY_MARGIN) * episode.optimal_delay * self.totals["delivered"][span]
            adaptation = settling_time(self.times[span], self.totals["delay"][span] - allowed)
            adaptation = None if adaptation is None else max(adaptation, recovery)
        peaks = self.loads.between(episode.start, episode.end).peak
        return Incident(
            event=episode.label,
            at_s=episode.start,
            until_s=episode.end,
            lost=whole(dropped.sum()),
            lost_unnoticed=whole(dropped[FAILURE]),
            recovery_s=recovery,
            adaptation_s=adaptation,
            delay_mean_s=self._mean_delay(episode.start, episode.end),
            optimal_delay_s=episode.optimal_delay,
            delay_before_s=self._mean_delay(episode.start - BASELINE_SECONDS, episode.start),
            peak_utilisation=float(peaks.max()) if len(peaks) else None,
            optimal_peak_utilisation=episode.optimal_peak,
            stall_s=self._longest_stall(episode),
        )

    def _longest_stall(self, episode: Episode) -> float | None:
        if not self.stalls:
            return None
        times, stalls = self.stalls
        return float(
            stalls[(times[1:] > episode.start) & (times[:-1] < episode.end)].max(initial=0)
        )

    def _longest_recovery(self, episode: Episode) -> float | None:
        """Over each change of the links in an episode, since one may hold a series of outages."""
        inside = self.changes[(self.changes > episode.start) & (self.changes < episode.end)]
        longest = 0.0
        for start, stop in pairwise([episode.start, *inside.tolist(), episode.end]):
            recovery = self._recovery(start, stop)
            if recovery is None and (stop - start >= BRIEF or not len(inside)):
                return None
            longest = max(longest, round(stop - start, 9) if recovery is None else recovery)
        return longest

    def _recovery(self, start: float, stop: float) -> float | None:
        """How long until loss is near the usual again, and no link is overloaded."""
        span, loads = self._span(start, stop), self.loads.between(start, stop)
        first, last = self.totals[span][[0, -1]]
        if last["delivered"] == first["delivered"] and (last["dropped"] > first["dropped"]).any():
            return None  # nothing gets through, even if that is no worse than before
        overloaded = (loads.own > FULL) & (loads.peak > FULL) & (not self.stalls)  # TCP fills links
        relieved = loads.ends[overloaded].max(initial=start)
        settled = settling_time(self.times[span], self._excess_loss[span])
        if settled is None or _too_late(relieved - start, stop - start):
            return None
        return max(settled, round(float(relieved - start), 9))

    @cached_property
    def _excess_loss(self) -> np.ndarray:
        """The running total of drops beyond a margin over the loss before the first event."""
        dropped = self.totals["dropped"].sum(axis=1)
        ended = dropped + self.totals["delivered"]
        first = min((episode.start for episode in self.episodes if episode.start > 0), default=0)
        before = np.searchsorted(self.times, [first - BASELINE_SECONDS, first])
        usual = np.diff(dropped[before])[0] / max(np.diff(ended[before])[0], 1)
        return dropped - (usual + LOSS_MARGIN) * ended

    def _mean_delay(self, start: float, stop: float) -> float | None:
        first, last = self.totals[self._span(start, stop)][[0, -1]]
        delivered = last["delivered"] - first["delivered"]
        return float((last["delay"] - first["delay"]) / delivered) if delivered else None

    def _span(self, start: float, stop: float) -> slice:
        begin, end = np.searchsorted(self.times, [start, stop])
        return slice(begin, end + 1)


def settling_time(times: np.ndarray, excess: np.ndarray) -> float | None:
    """How long until a quantity's average, over any span from then on, is within its limit.

    That is when the running total of its `excess` over the limit peaks. None if it never does.
    """
    elapsed = times[np.argmax(excess)] - times[0]
    return None if _too_late(elapsed, times[-1] - times[0]) else round(float(elapsed), 9)


def _too_late(elapsed: float, observed: float) -> bool:
    """Trouble in the last tenth of the time observed shows no settling."""
    return elapsed > 0.9 * observed
