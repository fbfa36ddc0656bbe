"""Maps of link load."""

import math
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from antroute.drawing.geometry import places
from antroute.drawing.style import FAILED, LOAD_COLOURS, colours, figure, in_units, narrow, short
from antroute.engine.results import Run
from antroute.network.model import Network
from antroute.report.figures.maps import draw_network, middles
from antroute.report.figures.series import frames_between
from antroute.report.text.events import costliest
from antroute.report.text.numbers import span as worded
from antroute.results.comparison import Comparison
from antroute.units import written

Span = tuple[float, float]

MOST_DOWN_NAMED = 12  # arcs
HEADING = 0.62  # inches above each map
CROSS: dict[str, Any] = {"marker": "X", "ms": 9, "ls": "", "color": FAILED, "mec": "white"}


def link_load(result: Comparison) -> Figure:
    """Each protocol's mean load on every link, before any event and during the costliest.

    `result` is a comparison.
    The half of a link that is nearer to a router shows the load that leaves it.
    """
    network, labels, spans = result.network, result.protocols, _spans(result)
    points, palette = places(network), colours(labels)
    across = math.ceil(len(labels) / math.ceil(len(labels) / 4))  # protocols side by side
    columns = len(spans) if narrow() else across
    rows = len(labels) if narrow() else len(spans) * math.ceil(len(labels) / across)
    width, height = np.ptp(points, axis=0) + 0.1
    crosses = []
    with figure(9.6) as fig:
        inches = fig.get_figwidth()  # as are the other lengths
        tall = min(inches / columns * np.clip(height / width, 0.45, 1), 4.2)
        fig.set_figheight(total := rows * (tall + HEADING) + 0.65)
        fig.set_layout_engine("none")
        letters = int(15 * inches / columns)
        for number, label in enumerate(labels):
            for period, span in enumerate(spans):
                row, column = number // across * len(spans) + period, number % across
                row, column = (number, period) if narrow() else (row, column)
                left, bottom = column / columns, 1 - (row + 1) * (tall + HEADING) / total
                axes = fig.add_axes((left, bottom, 1 / columns, tall / total))
                load, down = _mean_load(result.runs_of(label), span)
                notable = np.append(load.argmax(), down[:MOST_DOWN_NAMED])
                ends = np.column_stack([network.source[notable], network.target[notable]]).ravel()
                lines = draw_network(
                    axes, network, load, limits=(0, 1), marked=down, named=ends, places=points
                )
                lines.set(cmap=LOAD_COLOURS, linewidth=1.4 * np.array(lines.get_linewidth()))
                if len(down):
                    crosses = axes.plot(*middles(network, points)[down].T, zorder=4, **CROSS)
                lead = {"weight": "bold", "color": palette[label]}
                peak = f"{worded(*span)}, busiest {written(load.max(), '%')}"
                heading = [(short(label, letters - 4), lead), (peak, {"size": "small"})]
                heading.append((_busiest(network, load, letters), {"size": "small"}))
                for line, (text, look) in enumerate(heading):
                    fig.text(left + 0.015, bottom + (tall + 0.38 - 0.15 * line) / total, text, look)
        start, length = (0.22, 0.44) if narrow() else (0.35, 0.3)
        strip = fig.add_axes((start, 0.35 / total, length, 0.1 / total))
        bar = fig.colorbar(lines, strip, location="bottom", ticks=(0, 0.5, 1))
        in_units(bar.ax.xaxis, "%")
        fig.text(start - 0.015, 0.4 / total, "link load", ha="right", va="center")
        if crosses:
            place = start + length + 0.02, 0.4 / total
            fig.legend(crosses, ["link down"], loc="center left", bbox_to_anchor=place)
    return fig


def _busiest(network: Network, load: np.ndarray, letters: int) -> str:
    arc, length = load.argmax(), (letters - 3) // 2
    source, target = (
        short(network.names[end[arc]], length) for end in (network.source, network.target)
    )
    return f"on {source} → {target}"


def _spans(result: Comparison) -> list[Span]:
    warmup, duration = result.scenario.warmup, result.scenario.duration
    ranked = (result.episodes[at] for at in costliest(result))
    later = [(episode.start, episode.end) for episode in ranked if episode.start >= warmup]
    first = min(later, default=(warmup,))[0]
    start, stop = later[0] if later else (warmup, duration)
    trace = result.runs[0].trace
    if stop - start < trace.frame_time[1]:  # only its frame's load is known
        start, stop = trace.frame_time[frames_between(trace, start, stop).start :][:2].round(3)
    return [(warmup, first)] * (first > warmup) + [(start, stop)]


def _mean_load(runs: list[Run], span: Span) -> tuple[np.ndarray, np.ndarray]:
    """The load by arc over the seeds, and the arcs that were down for most of the time."""
    frames = frames_between(runs[0].trace, *span)
    load = [run.trace.frame_utilisation[frames].mean(axis=0, dtype=float) for run in runs]
    working = [run.trace.frame_working[frames].mean(axis=0) for run in runs]
    return np.mean(load, axis=0), np.flatnonzero(np.mean(working, axis=0) < 0.5)
