"""Picks out of a comparison what a picture can show."""

import math
from typing import NamedTuple

import numpy as np

from antroute.engine.results import Run, Trace
from antroute.errors import InputError, suggest
from antroute.results.comparison import Comparison


class Series(NamedTuple):
    """Values by interval. Delay and loss are NaN where no packet's journey ended."""

    delay: np.ndarray
    throughput: np.ndarray
    loss: np.ndarray


def series(trace: Trace, edges: np.ndarray) -> Series:
    """Averages between the times in `edges`, each packet counting once."""
    time, arrivals = trace.time, trace.delivered  # a large study reads each from its file

    def total(amounts: np.ndarray) -> np.ndarray:
        return np.diff(np.interp(edges, time, np.append(0, np.cumsum(amounts))))

    delivered, dropped = total(arrivals), total(trace.dropped)
    return Series(
        delay=_ratio(total(np.nan_to_num(trace.delay_mean_s) * arrivals), delivered),
        throughput=total(trace.throughput_bps * np.diff(time)) / np.diff(edges),
        loss=_ratio(dropped, dropped + delivered),
    )


def peaks(time: np.ndarray, values: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """The highest of the values by interval of `time`, between some of those times."""
    return np.maximum.reduceat(values, np.searchsorted(time, edges[:-1]))


def coarse_times(trace: Trace) -> np.ndarray:
    """Every so many of a trace's times: 240 intervals at most, and fewer if packets are few."""
    step = math.ceil((len(trace.time) - 1) / np.clip(trace.sent.sum() / 50, 10, 240))
    return np.append(trace.time[:-1:step], trace.time[-1])


def frames_between(trace: Trace, start: float, stop: float) -> slice:
    """The frames that end after `start` and no later than `stop`, or else the next one."""
    ends = trace.frame_time[1:]
    first, last = np.searchsorted(ends, [start, stop], side="right").tolist()
    first = min(first, len(ends) - 1)
    return slice(first, max(last, first + 1))


def same_seed(result: Comparison, seed: int | None = None) -> list[Run]:
    """Each protocol's run on one seed, by default the first."""
    seed = result.runs[0].seed if seed is None else seed
    if not (runs := [run for run in result.runs if run.seed == seed]):
        known = [str(run.seed) for run in result.runs]
        raise InputError(f"no run has seed {seed}; {suggest('', known)}")
    return runs


def has_delays(result: Comparison) -> bool:
    return any(run.delay_p50_s is not None for run in result.runs)


def _ratio(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    return part / np.where(whole > 0, whole, np.nan)
