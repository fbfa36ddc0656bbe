"""What the figures of a sweep share: its metrics, its keys, and their values."""

import math
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from matplotlib.axis import Axis

from antroute import units
from antroute.drawing.style import short
from antroute.errors import InputError, suggest
from antroute.report.figures.series import has_delays
from antroute.report.text.tables import COLUMNS, PATH_COLUMNS
from antroute.results.comparison import Comparison, Sweep
from antroute.results.statistics import estimate

# Of the first event.
AFTER_EVENT = {
    "delay_before_s": ("steady delay, before the event", "s"),
    "lost": ("packets lost after the event", ""),
    "recovery_s": ("recovery", "s"),
    "adaptation_s": ("adaptation", "s"),
}
METRICS = COLUMNS | PATH_COLUMNS | AFTER_EVENT
MOST_TICKS = 12


def usual_metrics(result: Sweep) -> list[str]:
    """Six metrics, among them the settling times if there is an event to settle from."""
    firsts = [point.episodes[0] for point in result if point.episodes]
    settling = ["recovery_s"] * bool(firsts)
    settling += ["adaptation_s"] * any(episode.optimal_delay for episode in firsts)
    tail = ["delay_p99_s"] * any(map(has_delays, result))
    first = ["delay_mean_s", *tail, "loss", "peak_utilisation", *settling]
    return [*first, "throughput_bps", "overhead"][:6]


def known_metrics(metrics: Sequence[str]) -> Sequence[str]:
    metrics = [metrics] if isinstance(metrics, str) else metrics
    for metric in metrics:
        if metric not in METRICS:
            raise InputError(f"no metric {metric!r}; {suggest(metric, METRICS)}")
    return metrics


def known_key(result: Sweep, key: str | None) -> str:
    vary = result.vary
    if key is not None and key not in vary:
        raise InputError(f"the sweep did not vary {key!r}; {suggest(key, vary)}")
    return key or max(vary, key=lambda name: len(vary[name]))


def estimates(points: Sequence[Comparison], label: str, metric: str) -> np.ndarray:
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


def quantities(values: list[Any]) -> np.ndarray | None:
    """The values as quantities of one kind, if they are."""
    for read in units.share, units.seconds, units.bit_rate, units.size_bits:
        with suppress(InputError):
            return np.array([read(value) for value in values])
    return None


def name_ticks(axis: Axis, places: Any, names: list[str], room: int) -> None:
    """Name a dozen places at most, aslant if they would take more than `room` characters."""
    step = math.ceil(len(names) / MOST_TICKS)
    names = [short(name, 24) for name in names[::step]]
    crowded = (max(map(len, names)) + 1) * len(names) > room
    slant: dict[str, Any] = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"}
    axis.set_ticks(places[::step], names, **slant if crowded else {})
