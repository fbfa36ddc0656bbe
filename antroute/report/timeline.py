"""Figures of a comparison's packets: through time, and by delay."""

from itertools import pairwise
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import NullLocator

from antroute.errors import InputError
from antroute.report.series import coarse_times, series
from antroute.report.style import BOUND, EVENT, EVENT_INK, colours, figure, in_units, legend, short
from antroute.study.comparison import Comparison
from antroute.study.tables import BEST

MOST_EVENTS_NAMED = 8


def over_time(result: Comparison) -> Figure:
    """Mean delay, throughput and loss. A line is the seeds' mean, and its band their range."""
    edges = coarse_times(result.runs[0].trace)
    times = (edges[:-1] + edges[1:]) / 2
    entries: dict[str, Any] = {}
    with figure(9, 6.4) as fig:
        delay, throughput, loss = panels = fig.subplots(3, sharex=True, height_ratios=(3, 2, 2))
        for rank, (label, colour) in enumerate(colours(result.protocols).items()):
            seeds = [series(run.trace, edges) for run in result.runs_of(label)]
            look = {"color": colour, "zorder": 3 - rank / 1000}  # the first lies on top
            for axes, values in zip(
                panels, np.ma.masked_invalid(seeds).swapaxes(0, 1), strict=True
            ):
                (entries[label],) = axes.plot(times, values.mean(axis=0), linewidth=1.3, **look)
                if len(values) > 1:
                    low, high = values.min(axis=0), values.max(axis=0)
                    axes.fill_between(times, low, high, color=colour, alpha=0.2, linewidth=0)
        for start, stop, optimum in _optima(result):
            (entries[BEST],) = delay.plot([start, stop], [optimum, optimum], zorder=4, **BOUND)
        if delay.dataLim.y1 > 5 * delay.dataLim.y0 > 0:
            delay.set_yscale("log")
        else:
            delay.set_ylim(0, 1.1 * max(delay.dataLim.y1, 1e-9))
        throughput.set_ylim(0, 1.1 * max(throughput.dataLim.y1, 1))
        most_lost = max(loss.dataLim.y1, 1e-3)
        loss.set(ylim=(-0.03 * most_lost, 1.08 * most_lost), xlabel="seconds")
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


def delays(result: Comparison) -> Figure:
    """The distribution of delay over the seeds' packets together: its body, and its tail."""
    if not has_delays(result):
        raise InputError(
            "no packet's delay was measured; that needs the packet engine, and traffic"
        )
    entries, spans, rarest = {}, [], 0.1
    with figure(9, 3.9) as fig:
        body, tail = fig.subplots(1, 2, subplot_kw={"xscale": "log", "xlabel": "delay"})
        for rank, (label, colour) in enumerate(colours(result.protocols).items()):
            delay, share, packets = _distribution(result, label)
            look: dict[str, Any] = {"color": colour, "zorder": 3 - rank / 1000}
            body.plot(delay, share, **look)
            (entries[label],) = tail.plot(delay, 1 - share, **look)
            if packets:
                rarest = min(rarest, max(3 / packets, 1e-6))
                spans.append(np.interp([0.02, 0.95, 1], share, delay))
        quickest, (_, slow, slowest) = 0.8 * np.min(spans), 1.3 * np.max(spans, axis=0)
        body.set(title="Delivered within a delay", xlim=(quickest, slow), ylim=(0, 1.02))
        tail.set(title="Slower than a delay", xlim=(quickest, slowest))
        tail.set(yscale="log", ylim=(rarest, 1.3))
        tail.yaxis.set_minor_locator(NullLocator())
        for axes in body, tail:
            axes.grid()
            in_units(axes.xaxis, "s")
            in_units(axes.yaxis, "%")
        legend(fig, entries)
    return fig


def has_delays(result: Comparison) -> bool:
    return any(run.delay_p50_s is not None for run in result.runs)


def mark_events(axes: Axes, result: Comparison) -> dict[str, Patch]:
    """Shade the warm-up and the events on a time axis, and return their legend entries."""
    scenario = result.scenario
    spans: dict[tuple[str, str], list[tuple[float, float]]] = {
        ("warm-up", "#f0f0f0"): [(0, scenario.warmup)] if scenario.warmup else [],
        ("event", EVENT): [(episode.start, episode.end) for episode in result.episodes],
    }
    entries = {}
    for (name, colour), times in spans.items():
        if times:
            boxes = [[(a, 0), (a, 1), (b, 1), (b, 0)] for a, b in times]
            shade = PolyCollection(boxes, color=colour, transform=axes.get_xaxis_transform())
            axes.add_collection(shade, autolim=False).set_zorder(0)
            entries[name] = Patch(color=colour)
    axes.set_xlim(0, scenario.duration)
    return entries


def name_events(axes: Axes, result: Comparison) -> None:
    """Write each event's name above the axes, cut to the room before the next one."""
    starts = {episode.start: episode.label for episode in result.episodes}
    if len(starts) > MOST_EVENTS_NAMED:
        return
    duration = result.scenario.duration
    times = [*sorted(starts), duration]
    for start, following in pairwise(times):
        text = short(starts[start], max(2, int(115 * (following - start) / duration)))
        where: Any = {"xycoords": ("data", "axes fraction"), "textcoords": "offset points"}
        axes.annotate(text, (start, 1), (0, 3), fontsize=8.5, color=EVENT_INK, **where)


def _optima(result: Comparison) -> list[tuple[float, float, float]]:
    bounds = result.bounds
    spans = [(bounds.from_s, bounds.until_s, bounds.delay_mean_s)]
    spans += [(episode.start, episode.end, episode.optimal_delay) for episode in result.episodes]
    return [(start, stop, delay) for start, stop, delay in spans if delay is not None]


def _distribution(result: Comparison, label: str) -> tuple[np.ndarray, np.ndarray, float]:
    """Delays, the share of packets delivered within each, and how many packets there were."""
    counted = [(run.trace.delay_edges_s, run.trace.delay_counts) for run in result.runs_of(label)]
    delay = np.unique(np.concatenate([edges for edges, _ in counted]))
    within = np.zeros(len(delay))
    for edges, counts in counted:
        within += np.interp(delay, edges, np.append(0, np.cumsum(counts)))
    shown = (delay > 0) & np.isfinite(delay)
    return delay[shown], within[shown] / (within[-1] or 1), within[-1]
