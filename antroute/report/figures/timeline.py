"""A comparison's packets through time."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from antroute.drawing.style import BOUND, figure, in_units, legend, looks
from antroute.report.figures.events import mark_events, name_events, time_axis
from antroute.report.figures.optima import optima
from antroute.report.figures.series import coarse_times, series
from antroute.report.text.tables import BEST
from antroute.results.comparison import Comparison


def over_time(result: Comparison) -> Figure:
    """Mean delay, throughput and loss. A line is the seeds' mean, and its band their range."""
    edges = coarse_times(result.runs[0].trace)
    times = (edges[:-1] + edges[1:]) / 2
    entries: dict[str, Any] = {}
    with figure(9, 6.4) as fig:
        delay, throughput, loss = panels = fig.subplots(3, sharex=True, height_ratios=(3, 2, 2))
        for label, look in looks(result.protocols).items():
            seeds = [series(run.trace, edges) for run in result.runs_of(label)]
            for axes, values in zip(
                panels, np.ma.masked_invalid(seeds).swapaxes(0, 1), strict=True
            ):
                (entries[label],) = axes.plot(times, values.mean(axis=0), linewidth=1.3, **look)
                if len(values) > 1:
                    low, high = values.min(axis=0), values.max(axis=0)
                    axes.fill_between(times, low, high, color=look["color"], alpha=0.2, lw=0)
        if best := [((start, y), (stop, y), (stop, np.nan)) for start, stop, y in optima(result)]:
            (entries[BEST],) = delay.plot(*np.vstack(best).T, zorder=4, **BOUND)
        if delay.dataLim.y1 > 5 * delay.dataLim.y0 > 0:
            delay.set_yscale("log")
        else:
            delay.set_ylim(0, 1.1 * max(delay.dataLim.y1, 1e-9))
        throughput.set_ylim(0, 1.1 * max(throughput.dataLim.y1, 1))
        most_lost = max(loss.dataLim.y1, 1e-3)
        loss.set(ylim=(-0.03 * most_lost, 1.08 * most_lost))
        time_axis(panels[-1], result.scenario.duration)
        names, units = ("mean delay", "throughput", "loss"), ("s", "bit/s", "%")
        for axes, name, unit in zip(panels, names, units, strict=True):
            axes.set_ylabel(name)
            axes.grid(axis="y")
            in_units(axes.yaxis, unit)
            entries |= mark_events(axes, result)
        name_events(delay, result)
        fig.align_ylabels()
        legend(fig, entries)
    return fig
