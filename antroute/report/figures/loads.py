"""Maps of link load."""

import math
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from antroute.drawing.geometry import places
from antroute.drawing.style import FAILED, LOAD_COLOURS, colours, figure, in_units, short
from antroute.engine.results import Run
from antroute.network.model import Network
from antroute.report.figures.maps import draw_network, middles
from antroute.report.figures.series import frames_between
from antroute.results.comparison import Comparison
from antroute.units import show

Span = tuple[float, float]

MOST_DOWN_NAMED = 12  # arcs
HEADING = 0.6  # inches above each map
CROSS: dict[str, Any] = {"marker": "X", "ms": 9, "ls": "", "color": FAILED, "mec": "white"}


def link_load(result: Comparison) -> Figure:
    """Each protocol's mean load on every link, before and during the first event if there is one.

    The half of a link that is nearer to a router shows the load that leaves it.
    """
    network, labels, spans = result.network, result.protocols, _spans(result)
    points, palette = places(network), colours(labels)
    columns = math.ceil(len(labels) / math.ceil(len(labels) / 4))
    rows = len(spans) * math.ceil(len(labels) / columns)
    width, height = np.ptp(points, axis=0) + 0.1
    tall = min(9.6 / columns * np.clip(height / width, 0.45, 1), 4.2)  # in inches, as are the rest
    total = rows * (tall + HEADING) + 0.65
    crosses = []
    with figure(9.6, total) as fig:
        fig.set_layout_engine("none")
        for number, label in enumerate(labels):
            band, column = divmod(number, columns)
            for row, span in enumerate(spans, band * len(spans) + 1):
                left, bottom = column / columns, 1 - row * (tall + HEADING) / total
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
                title = f"{short(label, 52 // columns)}, {span[0]:,.10g} to {span[1]:,.10g} s"
                top, look = bottom + (tall + 0.32) / total, {"size": 10, "weight": "bold"}
                fig.text(left + 0.015, top, title, look, color=palette[label])
                busiest = _busiest(network, load, 36 // columns)
                fig.text(left + 0.015, top - 0.18 / total, busiest, size=8.5)
        strip = fig.add_axes((0.35, 0.35 / total, 0.3, 0.1 / total))
        in_units(fig.colorbar(lines, strip, location="bottom").ax.xaxis, "%")
        fig.text(0.335, 0.4 / total, "link load", ha="right", va="center")
        if crosses:
            fig.legend(
                crosses, ["link down"], loc="center left", bbox_to_anchor=(0.68, 0.4 / total)
            )
    return fig


def _busiest(network: Network, load: np.ndarray, length: int) -> str:
    arc = load.argmax()
    source, target = (
        short(network.names[end[arc]], length) for end in (network.source, network.target)
    )
    return f"busiest: {show(load[arc], '%')}, {source} → {target}"


def _spans(result: Comparison) -> list[Span]:
    warmup, duration = result.scenario.warmup, result.scenario.duration
    later = [(episode.start, episode.end) for episode in result.episodes if episode.start >= warmup]
    start, stop = min(later, default=(warmup, duration))
    return [(warmup, start)] * (start > warmup) + [(start, stop)]


def _mean_load(runs: list[Run], span: Span) -> tuple[np.ndarray, np.ndarray]:
    """The load by arc over the seeds, and the arcs that were down for most of the time."""
    frames = frames_between(runs[0].trace, *span)
    load = [run.trace.frame_utilisation[frames].mean(axis=0, dtype=float) for run in runs]
    working = [run.trace.frame_working[frames].mean(axis=0) for run in runs]
    return np.mean(load, axis=0), np.flatnonzero(np.mean(working, axis=0) < 0.5)
