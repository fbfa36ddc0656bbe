"""A sweep's means over two or more keys."""

import math
from collections.abc import Sequence
from itertools import count

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm, Normalize, SymLogNorm
from matplotlib.figure import Figure

from antroute import units
from antroute.drawing.style import EVENT_INK, figure, short
from antroute.report.figures.sweeps import (
    AFTER_EVENT,
    METRICS,
    estimates,
    known_key,
    known_metrics,
    name_ticks,
    quantities,
    usual_metrics,
)
from antroute.report.text.tables import setting
from antroute.results.comparison import Sweep

HEAT = colormaps["YlGnBu"].with_extremes(over=EVENT_INK)  # for never
MOST_CELLS_WRITTEN = 80


def heat_maps(
    result: Sweep, key: str | None = None, metrics: Sequence[str] | None = None
) -> Figure:
    """A map of means for each protocol and metric. `key` runs across, and all the others up."""
    key = known_key(result, key)
    others = [other for other, values in result.vary.items() if other != key and len(values) > 1]
    (xs, across), (ys, up) = _cells(result, [key]), _cells(result, others)
    usual = [m for m in usual_metrics(result) if m in ("delay_mean_s", "loss", *AFTER_EVENT)]
    metrics, labels = known_metrics(metrics or [*usual[:2], *usual[2:][-1:]]), result.protocols
    height = 0.55 + min(0.3 * max(len(ys), 4), 3.6)
    with figure(9.6, 1.3 + height * len(labels)) as fig:
        panels = fig.subplots(len(labels), len(metrics), sharex=True, sharey=True, squeeze=False)
        for column, metric in zip(panels.T, metrics, strict=True):
            name, unit = METRICS[metric]
            means = np.full((len(labels), len(ys), len(xs)), np.nan)
            for own, label in zip(means, labels, strict=True):
                own[up, across] = estimates(result.comparisons, label, metric)[0]
            norm = _norm(means[np.isfinite(means)])
            for axes, own, label in zip(column, means, labels, strict=True):
                shown = np.where(np.isinf(own), 2 * norm.inverse(1), own)
                image = axes.imshow(shown, HEAT, norm, aspect="auto", origin="lower")
                axes.set_title(f"{short(label, 20)}: {name}", fontsize=10)
                if own.size <= MOST_CELLS_WRITTEN and len(xs) * len(metrics) <= 24:
                    _write_cells(axes, own, norm, unit)
            bar = fig.colorbar(image, ax=column, location="bottom", shrink=0.75, pad=0.02)
            low, high = norm.inverse(0), norm.inverse(1)
            bar.set_ticks([low, norm.inverse(0.5), high] if np.isfinite(means).any() else [])
            bar.minorticks_off()
            if np.isinf(means).any():
                bar.set_label("red: never", color=EVENT_INK)
            bar.set_ticklabels([units.show(tick, unit) for tick in bar.get_ticks()])
            name_ticks(column[-1].xaxis, range(len(xs)), xs, 100 // len(metrics))
            column[-1].set_xlabel(short(key, 40))
        name_ticks(panels[0, 0].yaxis, range(len(ys)), ys, 1000)
        fig.supylabel(short(", ".join(others), int(12 * fig.get_figheight())), fontsize=9.5)
    return fig


def _cells(result: Sweep, keys: list[str]) -> tuple[list[str], np.ndarray]:
    """The names along a heat map's side, quantities rising, and each point's place among them."""
    ranks = np.zeros((len(result), len(keys) + 1))
    for column, key in enumerate(keys):
        values = result.vary[key]
        numbers = quantities(values)
        rank = dict(zip(map(repr, values), count() if numbers is None else numbers, strict=False))
        ranks[:, column] = [rank[repr(point.settings[key])] for point in result]
    _, firsts, places = np.unique(ranks, axis=0, return_index=True, return_inverse=True)
    names = [", ".join(setting(result[at].settings[key]) for key in keys) for at in firsts]
    return names, places.ravel()


def _norm(values: np.ndarray) -> Normalize:
    positive = values[values > 0]
    if not positive.size:
        return Normalize(0, 1)
    low, high = positive.min(), positive.max()
    if high < 12 * low:  # values that are nearly alike stay alike, and pale
        return Normalize(values.min(), max(high, 1.25 * values.min()))
    return LogNorm(low, high) if values.all() else SymLogNorm(low, vmin=0, vmax=high)


def _write_cells(axes: Axes, means: np.ndarray, norm: Normalize, unit: str) -> None:
    for (y, x), mean in np.ndenumerate(means):
        text = "never" if mean == math.inf else units.show(float(f"{mean:.2g}"), unit)
        colour = "white" if mean > norm.inverse(0.55) else "black"
        size = 8 if means.shape[1] <= 4 else 6
        axes.text(x, y, text, ha="center", va="center", size=size, color=colour, in_layout=False)
