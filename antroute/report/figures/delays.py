"""The distribution of a comparison's delays."""

import numpy as np
from matplotlib.figure import Figure

from antroute.drawing.style import figure, in_units, legend, looks, side_by_side
from antroute.errors import InputError
from antroute.report.figures.series import has_delays
from antroute.results.comparison import Comparison


def delays(result: Comparison) -> Figure:
    """The body and tail of the delays in `result`, a comparison, over all seeds together."""
    if not has_delays(result):
        raise InputError(
            "no packet's delay was measured; that needs the packet engine, and traffic"
        )
    entries, spans, rarest = {}, [], 0.1
    with figure(9, 3.9, across=2) as fig:
        body, tail = side_by_side(fig, 2, subplot_kw={"xscale": "log", "xlabel": "delay"})
        for label, look in looks(result.protocols).items():
            delay, share, packets = _distribution(result, label)
            body.plot(delay, share, **look)
            (entries[label],) = tail.plot(delay, 1 - share, **look)
            if packets:
                rarest = min(rarest, max(3 / packets, 1e-6))
                spans.append(np.interp([0.02, 0.95, 1], share, delay))
        quickest, (_, slow, slowest) = 0.8 * np.min(spans), 1.3 * np.max(spans, axis=0)
        body.set(title="Packets delivered within a delay", xlim=(quickest, slow), ylim=(0, 1.02))
        tail.set(title="Packets that took longer", xlim=(quickest, slowest))
        tail.set(yscale="log", ylim=(rarest, 1.3))
        for axes in body, tail:
            axes.grid()
            in_units(axes.xaxis, "s")
            in_units(axes.yaxis, "%")
        legend(fig, entries)
    return fig


def _distribution(result: Comparison, label: str) -> tuple[np.ndarray, np.ndarray, float]:
    """Delays, the share of packets delivered within each, and how many packets there were."""
    counted = [(run.trace.delay_edges_s, run.trace.delay_counts) for run in result.runs_of(label)]
    delay = np.unique(np.concatenate([edges for edges, _ in counted]))
    within = np.zeros(len(delay))
    for edges, counts in counted:
        within += np.interp(delay, edges, np.append(0, np.cumsum(counts)))
    shown = (delay > 0) & np.isfinite(delay)
    return delay[shown], within[shown] / (within[-1] or 1), within[-1]
