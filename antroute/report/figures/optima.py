"""The best possible delay and peak load through a run, as lines to draw."""

import numpy as np

from antroute.engine.results import Trace
from antroute.report.figures.series import peaks
from antroute.report.text.measures import DELAY, PEAK
from antroute.results.comparison import Comparison


def optima(result: Comparison, edges: np.ndarray) -> dict[str, np.ndarray]:
    """By measure, a row of times and a row of values. NaN is where no bound holds."""
    traces = [run.trace for run in result.runs_of(result.protocols[0])]
    if getattr(traces[0], "optimal_delay_s", None) is None:
        return {DELAY: _stretches(result)}
    delay, peak = np.mean([_between(trace, edges) for trace in traces], axis=0)
    middles = (edges[:-1] + edges[1:]) / 2
    return {DELAY: np.array([middles, delay]), PEAK: np.array([middles, peak])}


def _between(trace: Trace, edges: np.ndarray) -> list[np.ndarray]:
    """The mean delay, each packet counting once, and the highest peak."""
    firsts, sent = np.searchsorted(trace.time, edges[:-1]), trace.sent + 1e-9
    delay = np.add.reduceat(sent * trace.optimal_delay_s, firsts) / np.add.reduceat(sent, firsts)
    return [delay, peaks(trace.time, np.asarray(trace.optimal_peak_utilisation), edges)]


def _stretches(result: Comparison) -> np.ndarray:
    """Format 1 stored the least delay only before the first change, and for each event."""
    solved = [(result.bounds.from_s, result.bounds.until_s, result.bounds.delay_mean_s)]
    solved += [(episode.start, episode.end, episode.optimal_delay) for episode in result.episodes]
    lines = [[(start, delay), (stop, delay), (stop, None)] for start, stop, delay in solved]
    return np.array(lines, float).reshape(-1, 2).T
