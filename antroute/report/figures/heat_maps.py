"""A sweep's means over two or more keys."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm, Normalize, SymLogNorm
from matplotlib.figure import Figure
from matplotlib.image import AxesImage
from matplotlib.patches import Rectangle

from antroute.drawing.style import EVENT_INK, PALETTE, SHADE, figure, narrow, short
from antroute.report.figures.sweeps import (
    METRICS,
    estimates,
    known_key,
    known_metrics,
    name_ticks,
    usual_metrics,
)
from antroute.report.text.measures import DELAY, LOSS, SETTLING
from antroute.report.text.numbers import distinct, setting
from antroute.report.text.ordering import in_order
from antroute.report.text.rankings import NEGLIGIBLE
from antroute.results.comparison import Sweep
from antroute.units import written

HEAT = colormaps["YlGnBu"].with_extremes(over=EVENT_INK, bad=SHADE)  # for never, and for no value
MOST_CELLS_WRITTEN = 80


def heat_maps(
    result: Sweep,
    key: str | None = None,
    metrics: Sequence[str] | None = None,
    outline: Callable[[str, str, str], str | None] | None = None,
) -> Figure:
    """A map of the means in `result`, a sweep, for each protocol and each of the `metrics`.

    The varied `key` runs across, and all the others up.
    `outline` gives a line style for a column, protocol and row. By default the best cells have one.
    """
    result, key = in_order(result), known_key(result, key)
    others = [other for other, values in result.vary.items() if other != key and len(values) > 1]
    (xs, across), (ys, up) = _cells(result, [key]), _cells(result, others)
    settling = [metric for metric in usual_metrics(result) if metric in SETTLING]
    metrics, labels = known_metrics(metrics or [LOSS, DELAY, *settling[-1:]]), result.protocols
    height = 0.55 + min(0.3 * max(len(ys), 4), 3.6)
    columns = 1 if narrow() else len(metrics)
    with figure(9.6, 1.3 + height * len(labels), across=len(metrics)) as fig:
        panels = fig.subplots(len(labels) * len(metrics) // columns, columns, squeeze=False)
        for column, metric in zip(panels.T.reshape(len(metrics), -1), metrics, strict=True):
            measure = METRICS[metric]
            means = np.full((len(labels), len(ys), len(xs)), np.nan)
            for own, label in zip(means, labels, strict=True):
                own[up, across] = estimates(result.comparisons, label, metric)[0]
            norm = _norm(means[np.isfinite(means)].clip(0))
            heat = HEAT.reversed().with_extremes(bad=SHADE) if measure.more_is_better else HEAT
            for axes, own, label in zip(column, means, labels, strict=True):
                shown = np.where(np.isinf(own), 2 * norm.inverse(1), own.clip(0))
                image = axes.imshow(shown, heat, norm, aspect="auto", origin="lower")
                axes.set_title(f"{short(label, 20)}: {measure.heading}", fontsize="medium")
                name_ticks(axes.yaxis, range(len(ys)), ys, 1000)
                name_ticks(axes.xaxis, range(len(xs)), xs, 33 if narrow() else 100 // columns)
                axes.tick_params(labelleft=axes in panels[:, 0], labelbottom=axes is column[-1])
                best = _best(-own if measure.more_is_better else own)
                for y, x in np.ndindex(own.shape):
                    if line := outline(xs[x], label, ys[y]) if outline else best[y, x]:
                        look: Any = {"fill": False, "ec": PALETTE[0], "lw": 2, "ls": line}
                        axes.add_patch(Rectangle((x - 0.47, y - 0.45), 0.94, 0.9, **look))
                if own.size <= MOST_CELLS_WRITTEN and len(xs) * (3 if narrow() else columns) <= 24:
                    _write_cells(axes, own, image, measure.unit)
            bar = fig.colorbar(image, ax=column, location="bottom", shrink=0.75, pad=0.02)
            low, high = norm.inverse(0), norm.inverse(1)
            bar.set_ticks([low, norm.inverse(0.5), high] if np.isfinite(means).any() else [])
            bar.minorticks_off()
            if np.isinf(means).any():
                bar.set_label("dark red: a seed never settled", color=EVENT_INK)
            bar.set_ticklabels([written(tick, measure.unit) for tick in bar.get_ticks()])
            column[-1].set_xlabel(short(key, 40))
        fig.supylabel(short(", ".join(others), int(12 * fig.get_figheight())), fontsize="medium")
    return fig


def _cells(result: Sweep, keys: list[str]) -> tuple[list[str], list[int]]:
    """The names along a side of an ordered sweep's map, and each point's place among them."""
    orders = {key: list(map(repr, result.vary[key])) for key in keys}
    ranks = [tuple(orders[key].index(repr(p.settings[key])) for key in keys) for p in result]
    names = {
        rank: ", ".join(setting(point.settings[key]) for key in keys)
        for rank, point in sorted(zip(ranks, result, strict=True), key=lambda pair: pair[0])
    }
    return list(names.values()), list(map(list(names).index, ranks))


def _norm(values: np.ndarray) -> Normalize:
    positive = values[values > 0]
    if not positive.size:
        return Normalize(0, 1)
    low, high = positive.min(), positive.max()
    if high < 12 * low:  # values that are nearly alike stay alike, and pale
        return Normalize(values.min(), max(high, 1.25 * values.min()))
    return LogNorm(low, high) if values.all() else SymLogNorm(low, vmin=0, vmax=high)


def _best(means: np.ndarray) -> np.ndarray:
    """A solid line for the lowest cell and those that tie with it, unless all do."""
    least = means[np.isfinite(means)].min(initial=math.inf)
    best = means <= least + NEGLIGIBLE * abs(least)
    return np.where(best & (best.sum() < (~np.isnan(means)).sum()), "-", "")


def _write_cells(axes: Axes, means: np.ndarray, image: AxesImage, unit: str) -> None:
    few = means.shape[1] <= 4
    texts = distinct(means.flat, unit) if few else [written(mean, unit) for mean in means.flat]
    for ((y, x), mean), text in zip(np.ndenumerate(means), texts, strict=True):
        text = "never" if mean == math.inf else "no value" if math.isnan(mean) else text
        dark = mean == math.inf or sum(image.to_rgba(mean)[:3]) < 1.5
        look: Any = {"ha": "center", "va": "center", "color": "white" if dark else "black"}
        axes.text(x, y, text if few else text.replace(" ", "\n"), size=8 if few else 7, **look)
