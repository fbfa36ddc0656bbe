"""Loss and recovery after each event, from running totals."""

import numpy as np

from antroute.engine.plane import FAILURE
from antroute.engine.results import Incident
from antroute.engine.setup import Episode, Setup

LOSS_MARGIN = 0.01
DELAY_MARGIN = 0.25
BASELINE_SECONDS = 10.0


def incidents(
    setup: Setup, times: np.ndarray, totals: np.ndarray, peaks: list[float | None]
) -> tuple[Incident, ...]:
    """An incident for each episode, given its peak load and the `TALLY` at each of the times."""
    dropped = totals["dropped"].sum(axis=1)
    ended = dropped + totals["delivered"]
    first = min((episode.start for episode in setup.episodes if episode.start > 0), default=0)
    before = np.searchsorted(times, [first - BASELINE_SECONDS, first])
    usual_loss = np.diff(dropped[before])[0] / max(np.diff(ended[before])[0], 1)
    excess_loss = dropped - (usual_loss + LOSS_MARGIN) * ended

    def mean_delay(start: float, stop: float) -> float | None:
        first, last = totals[np.searchsorted(times, [start, stop])]
        delivered = last["delivered"] - first["delivered"]
        return float((last["delay"] - first["delay"]) / delivered) if delivered else None

    def incident(episode: Episode, peak: float | None) -> Incident:
        begin, end = np.searchsorted(times, [episode.start, episode.end])
        span = slice(begin, end + 1)
        recovery, adaptation = settling_time(times[span], excess_loss[span]), None
        if dropped[end] > dropped[begin] and mean_delay(episode.start, episode.end) is None:
            recovery = None  # nothing gets through, even if that is no worse than before
        if recovery is not None and episode.optimal_delay is not None:
            allowed = (1 + DELAY_MARGIN) * episode.optimal_delay * totals["delivered"][span]
            adaptation = settling_time(times[span], totals["delay"][span] - allowed)
            adaptation = None if adaptation is None else max(adaptation, recovery)
        unnoticed = totals["dropped"][end, FAILURE] - totals["dropped"][begin, FAILURE]
        return Incident(
            event=episode.label,
            at_s=episode.start,
            until_s=episode.end,
            lost=count(dropped[end] - dropped[begin]),
            lost_unnoticed=count(unnoticed),
            recovery_s=recovery,
            adaptation_s=adaptation,
            delay_mean_s=mean_delay(episode.start, episode.end),
            optimal_delay_s=episode.optimal_delay,
            delay_before_s=mean_delay(episode.start - BASELINE_SECONDS, episode.start),
            peak_utilisation=peak,
            optimal_peak_utilisation=episode.optimal_peak,
        )

    return tuple(map(incident, setup.episodes, peaks))


def settling_time(times: np.ndarray, excess: np.ndarray) -> float | None:
    """How long until a quantity's average, over any span from then on, is within its limit.

    That is when the running total of its `excess` over the limit peaks. A peak in the last
    tenth of the time observed shows no settling, and gives None.
    """
    elapsed = times[np.argmax(excess)] - times[0]
    return round(float(elapsed), 9) if elapsed <= 0.9 * (times[-1] - times[0]) else None


def count(total: float) -> float:
    """A whole number of packets as an int. Only the fluid plane has fractions."""
    return int(total) if float(total).is_integer() else float(total)
