"""The best possible delay and peak load through a run, as lines to draw."""

import numpy as np

from antroute.report.figures.series import peaks
from antroute.report.text.measures import DELAY, PEAK
from antroute.results.comparison import Comparison


def optima(result: Comparison, edges: np.ndarray) -> dict[str, np.ndarray]:
    """By measure, a row of times and a row of values. NaN is where no bound holds."""
    if (best := result.bounds.series) is None:
        return {DELAY: _stretches(result)}
    firsts, sent = np.searchsorted(best.time, edges[:-1]), result.runs[0].trace.sent + 1e-9
    delay = np.add.reduceat(sent * best.delay_mean_s, firsts) / np.add.reduceat(sent, firsts)
    peak, middles = peaks(best.time, best.peak_utilisation, edges), (edges[:-1] + edges[1:]) / 2
    return {DELAY: np.array([middles, delay]), PEAK: np.array([middles, peak])}


def _stretches(result: Comparison) -> np.ndarray:
    """Format 1 stored the least delay only before the first change, and for each event."""
    solved = [(result.bounds.from_s, result.bounds.until_s, result.bounds.delay_mean_s)]
    solved += [(episode.start, episode.end, episode.optimal_delay) for episode in result.episodes]
    lines = [[(start, delay), (stop, delay), (stop, None)] for start, stop, delay in solved]
    return np.array(lines, float).reshape(-1, 2).T
