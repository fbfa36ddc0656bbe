"""A sweep's means and intervals along one key."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator
from matplotlib.transforms import ScaledTranslation

from antroute.drawing.style import (
    BOUND,
    SHADE,
    figure,
    folded,
    in_units,
    legend,
    looks,
    narrow,
    short,
)
from antroute.errors import InputError, suggest
from antroute.report.figures.sweeps import (
    METRICS,
    estimates,
    known_key,
    known_metrics,
    name_ticks,
    usual_metrics,
)
from antroute.report.text.measures import EXCESS
from antroute.report.text.numbers import setting, settings_text
from antroute.report.text.ordering import in_order, quantities
from antroute.report.text.tables import BEST
from antroute.results.comparison import Comparison, Sweep
from antroute.units import LEAST_SHARE

NEVER_ROW = 0.04  # of a panel's height, for each protocol that on some seed never settles


def curves(
    result: Sweep,
    key: str | None = None,
    at: Mapping[str, Any] | None = None,
    metrics: Sequence[str] | None = None,
) -> Figure:
    """Means with 95% intervals, and bounds, along one key: by default that with most values.

    `result` is a sweep, and `metrics` names the fields to draw, a panel each. Any key other than
    `key` is held at its value in `at`, or else at its middle one.
    """
    key, points, held = _section(in_order(result), key, at or {})
    metrics = known_metrics(metrics or usual_metrics(result))
    values = [point.settings[key] for point in points]
    numbers = quantities(values)
    places = np.array(numbers or range(len(points)))
    columns = 2 if len(metrics) == 4 else min(len(metrics), 3)
    columns = 1 if narrow() else columns
    rows = math.ceil(len(metrics) / columns)
    entries: dict[str, Any] = {}
    with figure(min(9.6, 3 + 3 * columns), 1.2 + (2 if narrow() else 2.5) * rows) as fig:
        for number, metric in enumerate(metrics, 1):
            axes = fig.add_subplot(rows, columns, number)
            _scale_key(axes, places, values, 3 if narrow() else columns)
            entries |= _curves(axes, points, places, metric, result.protocols, numbers is not None)
            if number > len(metrics) - columns:
                axes.set_xlabel(short(key, 40))
        if held:
            fig.suptitle(folded(short(f"With {settings_text(held)}", 110), fig), fontsize="medium")
        legend(fig, entries)
    return fig


def _section(
    result: Sweep, key: str | None, at: Mapping[str, Any]
) -> tuple[str, list[Comparison], dict[str, Any]]:
    """The key, the points along it, and the values of the other keys there."""
    key, points, held = known_key(result, key), list(result), {}
    for other in dict.fromkeys([*(known_key(result, name) for name in at), *result.vary]):
        if other != key:
            values = Sweep(tuple(points)).vary[other]
            held[other] = at.get(other, values[len(values) // 2])
            if not (points := [point for point in points if point.settings[other] == held[other]]):
                remedy = suggest("", map(setting, values))
                raise InputError(f"{other} was never {held[other]!r}; {remedy}")
    return key, points, held


def _curves(
    axes: Axes,
    points: list[Comparison],
    places: np.ndarray,
    metric: str,
    labels: list[str],
    joined: bool,
) -> dict[str, Any]:
    entries: dict[str, Any] = {}
    drawn, highest, nevers = [], 0.0, 0
    least = -np.inf if metric == EXCESS else 0
    for rank, (label, look) in enumerate(looks(labels).items()):
        means, halves = estimates(points, label, metric)
        finite = np.where(np.isinf(means), np.nan, means)
        if METRICS[metric].unit == "%":  # or every tick would read alike
            finite[abs(finite) < LEAST_SHARE] = 0
        # Protocols stand a little apart, so that no interval hides another.
        inches = (rank - (len(labels) - 1) / 2) * min(0.03 if joined else 0.08, 0.3 / len(labels))
        aside = ScaledTranslation(inches, 0, axes.figure.dpi_scale_trans)
        look["transform"] = axes.transData + aside
        (entries[label],) = axes.plot(places, finite, "o-" if joined else "o", ms=3.5, **look)
        bars = np.stack([places, (finite - halves).clip(least), places, finite + halves], axis=1)
        axes.add_collection(
            LineCollection(list(bars.reshape(-1, 2, 2)), linewidth=1, **look), False
        )
        highest = max(highest, np.nan_to_num(finite + halves).max())
        if (never := places[np.isinf(means)]).size:
            look["transform"] = axes.get_xaxis_transform()
            axes.plot(never, np.full(never.size, 0.97 - NEVER_ROW * nevers), "^", ms=5, **look)
            nevers += 1
        drawn.append(finite)
    best = np.array([getattr(point.bounds, metric, None) for point in points], float)
    if np.isfinite(best).any():
        alone: Any = (
            {} if joined and len(points) > 1 else {"linestyle": "", "marker": "_", "ms": 22}
        )
        early = any(point.bounds.until_s < point.scenario.duration for point in points)
        name = BEST + ", before the network changes" * early
        (entries[name],) = axes.plot(places, best, zorder=4, **BOUND | alone)
    band = min(0.03 + NEVER_ROW * nevers, 0.7) if nevers else 0
    top = _scale_metric(axes, np.concatenate([*drawn, best]), highest, band)
    if not np.nan_to_num([*drawn, best]).any():  # so no scale is made up
        axes.set_yticks([0])
    axes.set_title(METRICS[metric].heading)
    axes.grid(axis="y")
    in_units(axes.yaxis, METRICS[metric].unit)
    if nevers:  # their band at the top is no part of the scale
        ticks = [tick for tick in axes.get_yticks() if axes.get_ylim()[0] <= tick <= top]
        axes.set_yticks(ticks if np.isfinite(drawn).any() else [])
        axes.axhspan(top, axes.get_ylim()[1], color=SHADE, zorder=0)
        axes.text(-0.03, 1 - band / 2, "never", transform=axes.transAxes, ha="right", va="center")
    return entries


def _scale_metric(axes: Axes, means: np.ndarray, highest: float, band: float) -> float:
    """Fit the means beneath a band, and return where it starts. A far wider interval runs off."""
    means = means[np.isfinite(means)]
    most = means.max(initial=0)
    top = 1.08 * (min(max(highest, most), 2 * most) or 0.01)
    if most and most > 12 * means.min() > 0:
        bottom = 0.7 * means.min()
        axes.set(yscale="log", ylim=(bottom, bottom * (top / bottom) ** (1 / (1 - band))))
    else:
        axes.set_ylim(1.08 * means.min(initial=0) - 0.03 * top, top / (1 - band))
    return top


def _scale_key(axes: Axes, places: np.ndarray, values: list[Any], columns: int) -> None:
    """Use a logarithmic axis, with room for 0, where that spaces the values more evenly."""
    positive = places[places > 0]
    if len(positive) > 2 and places[0] >= 0 and positive[-1] >= 8 * positive[0]:
        gaps = np.diff(positive), np.diff(np.log(positive))
        if gaps[1].std() / gaps[1].mean() < gaps[0].std() / gaps[0].mean():
            axes.set_xscale("symlog", linthresh=positive[0], linscale=0.6)
            axes.xaxis.set_minor_locator(NullLocator())
    scale = axes.xaxis.get_transform()
    low, high = scale.transform(places[[0, -1]])
    margin = (high - low) * max(0.04, 0.35 / len(places)) or 1
    axes.set_xlim(*scale.inverted().transform(np.array([low - margin, high + margin])))
    name_ticks(axes.xaxis, places, list(map(setting, values)), 100 // columns)
