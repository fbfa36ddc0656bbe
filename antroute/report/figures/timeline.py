"""A comparison's packets and load through time."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from antroute.drawing.style import BOUND, FAILED, figure, in_units, legend, looks, narrow
from antroute.engine.results import Trace
from antroute.report.figures.events import mark_events, name_events, time_axis
from antroute.report.figures.optima import optima
from antroute.report.figures.series import coarse_times, peaks, series
from antroute.report.text.measures import DELAY, LOSS, OF_RUN, PEAK
from antroute.report.text.tables import BEST
from antroute.results.comparison import Comparison

HEIGHTS = {DELAY: 3, "throughput_bps": 2, LOSS: 2, PEAK: 2}


def over_time(result: Comparison) -> Figure:
    """The mean delay, throughput, loss and peak load of a `result` through its run.

    A line is the seeds' mean, and its band their range.
    """
    first = result.runs[0].trace
    edges = coarse_times(first)
    times, names = (edges[:-1] + edges[1:]) / 2, list(_values(first, edges))
    entries: dict[str, Any] = {}
    with figure(9, 1.4 + narrow() + 1.6 * len(names)) as fig:
        column = fig.subplots(len(names), sharex=True, height_ratios=[HEIGHTS[n] for n in names])
        panels = dict(zip(names, column, strict=True))
        for label, look in looks(result.protocols).items():
            seeds = [_values(run.trace, edges) for run in result.runs_of(label)]
            for name, axes in panels.items():
                values = np.ma.masked_invalid([seed[name] for seed in seeds])
                (entries[label],) = axes.plot(times, values.mean(axis=0), linewidth=1.2, **look)
                if len(values) > 1:
                    low, high = values.min(axis=0), values.max(axis=0)
                    axes.fill_between(times, low, high, color=look["color"], alpha=0.2, lw=0)
        for name, line in optima(result, edges).items():
            if np.isfinite(line[1]).any():
                (entries[BEST],) = panels[name].plot(*line, zorder=4, **BOUND)
        for name, axes in panels.items():
            _scale(axes, name)
            entries |= mark_events(axes, result)
        time_axis(column[-1], result.scenario.duration)
        name_events(column[0], result)
        fig.align_ylabels()
        legend(fig, entries)
    return fig


def _values(trace: Trace, edges: np.ndarray) -> dict[str, np.ndarray]:
    """By measure. Format 1 stored no peak load through time."""
    values = dict(zip(HEIGHTS, series(trace, edges), strict=False))
    if (load := trace.peak_utilisation) is not None:
        values[PEAK] = peaks(trace.time, load, edges)
    return values


def _scale(axes: Axes, name: str) -> None:
    low, high = axes.dataLim.intervaly
    if name == DELAY and high > 5 * low > 0:
        axes.set_yscale("log")
    elif name == DELAY and 1.5 * low > high > 0:  # from zero, the gap to the optimum is unseen
        axes.set_ylim(0.95 * low, 1.05 * high)
    else:
        top = max(high, {LOSS: 1e-3, DELAY: 1e-9, PEAK: 1e-3}.get(name, 1))
        axes.set_ylim(-0.03 * top * (name == LOSS), 1.1 * top)
    if name == PEAK and high > 0.9:
        axes.axhline(1, color=FAILED, linewidth=0.6, zorder=1)
    axes.set_ylabel("busiest link" if name == PEAK else OF_RUN[name].heading)
    axes.grid(axis="y")
    in_units(axes.yaxis, OF_RUN[name].unit)
