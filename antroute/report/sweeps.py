"""Figures of a sweep: curves along one key, and heat maps of two or more."""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import count
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.collections import LineCollection
from matplotlib.colors import LogNorm, Normalize, SymLogNorm
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator
from matplotlib.transforms import ScaledTranslation

from antroute import units
from antroute.errors import InputError, suggest
from antroute.report.findings import settings_text
from antroute.report.style import BOUND, colours, figure, in_units, legend, short
from antroute.report.timeline import has_delays
from antroute.study.comparison import Comparison, Sweep
from antroute.study.statistics import estimate
from antroute.study.tables import BEST, COLUMNS, PATH_COLUMNS, setting

# Of the first event.
AFTER_EVENT = {
    "delay_before_s": ("steady delay, before the event", "s"),
    "lost": ("packets lost after the event", ""),
    "recovery_s": ("recovery", "s"),
    "adaptation_s": ("adaptation", "s"),
}
METRICS = COLUMNS | PATH_COLUMNS | AFTER_EVENT
NEVER_ROW = 0.04  # of a panel's height, for each protocol that on some seed never settles
HEAT = colormaps["YlGnBu"].with_extremes(over="#2b2b2b")  # for never
MOST_TICKS = 12
MOST_CELLS_WRITTEN = 80


def curves(
    result: Sweep,
    key: str | None = None,
    at: Mapping[str, Any] | None = None,
    metrics: Sequence[str] | None = None,
) -> Figure:
    """Means with 95% intervals, and bounds, along one key: by default that with most values.

    Any other key is held at its value in `at`, or else at its middle one.
    """
    key, points, held = _section(result, key, at or {})
    metrics = _checked(metrics or _usual(result))
    values = [point.settings[key] for point in points]
    numbers = _numbers(values)
    places = np.arange(len(points)) if numbers is None else numbers
    order = np.argsort(places)
    points, places, values = [points[i] for i in order], places[order], [values[i] for i in order]
    columns = 2 if len(metrics) == 4 else min(len(metrics), 3)
    rows = math.ceil(len(metrics) / columns)
    entries: dict[str, Any] = {}
    with figure(min(9.6, 3 + 3 * columns), 1.2 + 2.5 * rows) as fig:
        for number, metric in enumerate(metrics, 1):
            axes = fig.add_subplot(rows, columns, number)
            _scale_key(axes, places, values, columns)
            entries |= _curves(axes, points, places, metric, result.protocols, numbers is not None)
            if number > len(metrics) - columns:
                axes.set_xlabel(short(key, 40))
        if held:
            fig.suptitle(short(f"With {settings_text(held)}", 110), fontsize=10)
        legend(fig, entries)
    return fig


def heat_maps(
    result: Sweep, key: str | None = None, metrics: Sequence[str] | None = None
) -> Figure:
    """A map of means for each protocol and metric. `key` runs across, and all the others up."""
    key = _key(result, key)
    others = [other for other, values in result.vary.items() if other != key and len(values) > 1]
    (xs, across), (ys, up) = _cells(result, [key]), _cells(result, others)
    usual = [m for m in _usual(result) if m in ("delay_mean_s", "loss", *AFTER_EVENT)]
    metrics, labels = _checked(metrics or [*usual[:2], *usual[2:][-1:]]), result.protocols
    height = 0.55 + min(0.3 * max(len(ys), 4), 3.6)
    with figure(9.6, 1.3 + height * len(labels)) as fig:
        panels = fig.subplots(len(labels), len(metrics), sharex=True, sharey=True, squeeze=False)
        for column, metric in zip(panels.T, metrics, strict=True):
            name, unit = METRICS[metric]
            means = np.full((len(labels), len(ys), len(xs)), np.nan)
            for own, label in zip(means, labels, strict=True):
                own[up, across] = _estimates(result.comparisons, label, metric)[0]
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
            bar.set_ticklabels([units.show(tick, unit) for tick in bar.get_ticks()])
            _ticks(column[-1].xaxis, range(len(xs)), xs, 100 // len(metrics))
            column[-1].set_xlabel(short(key, 40))
        _ticks(panels[0, 0].yaxis, range(len(ys)), ys, 1000)
        fig.supylabel(short(", ".join(others), int(12 * fig.get_figheight())), fontsize=9.5)
    return fig


def _usual(result: Sweep) -> list[str]:
    """Six metrics, among them the settling times if there is an event to settle from."""
    firsts = [point.episodes[0] for point in result if point.episodes]
    settling = ["recovery_s"] * bool(firsts)
    settling += ["adaptation_s"] * any(episode.optimal_delay for episode in firsts)
    tail = ["delay_p99_s"] * any(map(has_delays, result))
    return [
        "delay_mean_s",
        *tail,
        "loss",
        "peak_utilisation",
        *settling,
        "throughput_bps",
        "overhead",
    ][:6]


def _checked(metrics: Sequence[str]) -> Sequence[str]:
    metrics = [metrics] if isinstance(metrics, str) else metrics
    for metric in metrics:
        if metric not in METRICS:
            raise InputError(f"no metric {metric!r}; {suggest(metric, METRICS)}")
    return metrics


def _key(result: Sweep, key: str | None) -> str:
    vary = result.vary
    if key is not None and key not in vary:
        raise InputError(f"the sweep did not vary {key!r}; {suggest(key, vary)}")
    return key or max(vary, key=lambda name: len(vary[name]))


def _section(
    result: Sweep, key: str | None, at: Mapping[str, Any]
) -> tuple[str, list[Comparison], dict[str, Any]]:
    """The key, the points along it, and the values of the other keys there."""
    key, points, held = _key(result, key), list(result), {}
    for other in dict.fromkeys([*(_key(result, name) for name in at), *result.vary]):
        if other != key:
            values = Sweep(tuple(points)).vary[other]
            held[other] = at.get(other, values[len(values) // 2])
            if not (points := [point for point in points if point.settings[other] == held[other]]):
                remedy = suggest("", map(setting, values))
                raise InputError(f"{other} was never {held[other]!r}; {remedy}")
    return key, points, held


def _cells(result: Sweep, keys: list[str]) -> tuple[list[str], np.ndarray]:
    """The names along a heat map's side, quantities rising, and each point's place among them."""
    ranks = np.zeros((len(result), len(keys) + 1))
    for column, key in enumerate(keys):
        values = result.vary[key]
        numbers = _numbers(values)
        rank = dict(zip(map(repr, values), count() if numbers is None else numbers, strict=False))
        ranks[:, column] = [rank[repr(point.settings[key])] for point in result]
    _, firsts, places = np.unique(ranks, axis=0, return_index=True, return_inverse=True)
    names = [", ".join(setting(result[at].settings[key]) for key in keys) for at in firsts]
    return names, places.ravel()


def _estimates(points: Sequence[Comparison], label: str, metric: str) -> np.ndarray:
    """Means and half widths by point: NaN if unknown, and infinite if a seed never settled."""
    found = []
    for point in points:
        records: list[Any] = [run for run in point.runs if run.protocol == label]
        if metric in AFTER_EVENT:
            known = point.episodes and (metric != "adaptation_s" or point.episodes[0].optimal_delay)
            records = [run.incidents[0] for run in records if known]
        value = estimate(getattr(record, metric) for record in records)
        never = metric in ("recovery_s", "adaptation_s") and value.n < len(records)
        found.append((math.inf, 0) if never else (value.mean, value.half_width or 0))
    return np.array(found, float).T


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
    for rank, (label, colour) in enumerate(colours(labels).items()):
        means, halves = _estimates(points, label, metric)
        finite = np.where(np.isinf(means), np.nan, means)
        # Protocols stand a little apart, so that no interval hides another.
        inches = (rank - (len(labels) - 1) / 2) * min(0.03 if joined else 0.08, 0.3 / len(labels))
        aside = ScaledTranslation(inches, 0, axes.figure.dpi_scale_trans)
        look: Any = {
            "color": colour,
            "zorder": 3 - rank / 1000,
            "transform": axes.transData + aside,
        }
        (entries[label],) = axes.plot(places, finite, "o-" if joined else "o", ms=3.5, **look)
        bars = np.stack([places, (finite - halves).clip(0), places, finite + halves], axis=1)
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
    axes.set_title(METRICS[metric][0])
    axes.grid(axis="y")
    in_units(axes.yaxis, METRICS[metric][1])
    if nevers:  # their band at the top is no part of the scale
        ticks = [tick for tick in axes.get_yticks() if axes.get_ylim()[0] <= tick <= top]
        axes.set_yticks(ticks if np.isfinite(drawn).any() else [])
        axes.axhspan(top, axes.get_ylim()[1], color="#f0f0f0", zorder=0)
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
        axes.set_ylim(-0.03 * top, top / (1 - band))
    return top


def _numbers(values: list[Any]) -> np.ndarray | None:
    """The values as quantities of one kind, if they are."""
    for read in units.share, units.seconds, units.bit_rate, units.size_bits:
        with suppress(InputError):
            return np.array([read(value) for value in values])
    return None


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
    _ticks(axes.xaxis, places, list(map(setting, values)), 100 // columns)


def _ticks(axis: Axis, places: Any, names: list[str], room: int) -> None:
    """Name a dozen places at most, aslant if they would take more than `room` characters."""
    step = math.ceil(len(names) / MOST_TICKS)
    names = [short(name, 24) for name in names[::step]]
    crowded = (max(map(len, names)) + 1) * len(names) > room
    slant: dict[str, Any] = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"}
    axis.set_ticks(places[::step], names, **slant if crowded else {})


def _norm(values: np.ndarray) -> Normalize:
    positive = values[values > 0]
    if not positive.size:
        return Normalize(0, 1)
    low, high = positive.min(), positive.max()
    if high < 12 * low:
        return Normalize(values.min() if values.min() < high else 0, high)
    return LogNorm(low, high) if values.all() else SymLogNorm(low, vmin=0, vmax=high)


def _write_cells(axes: Axes, means: np.ndarray, norm: Normalize, unit: str) -> None:
    for (y, x), mean in np.ndenumerate(means):
        text = "never" if mean == math.inf else units.show(float(f"{mean:.2g}"), unit)
        colour = "white" if mean > norm.inverse(0.55) else "black"
        size = 8 if means.shape[1] <= 4 else 6
        axes.text(x, y, text, ha="center", va="center", size=size, color=colour, in_layout=False)
