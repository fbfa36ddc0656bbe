"""What the figures of a sweep share: its metrics, its keys, and their values."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axis import Axis

from antroute.drawing.style import short
from antroute.engine.results import Run
from antroute.errors import InputError, suggest
from antroute.report.text.measures import OF_EVENT, OF_RUN, SETTLING, Measure, measured
from antroute.results.comparison import Comparison, Sweep
from antroute.results.statistics import Estimate, estimate

OF_EVENTS = {
    "delay_before_s": Measure("steady delay", "s", "In the ten seconds before the first event."),
    **{name: OF_EVENT[name] for name in ("lost", "stall_s", *SETTLING)},
}
METRICS = OF_RUN | OF_EVENTS
MOST_TICKS = 12


def usual_metrics(result: Sweep) -> list[str]:
    """Six metrics: those that findings judge by, any settling times, and the other main ones."""
    episodes, known = [own for point in result for own in point.episodes], measured(result)
    settling = ["recovery_s"] * bool(episodes)
    settling += ["adaptation_s"] * any(episode.optimal_delay for episode in episodes)
    judged = [name for name, measure in known.items() if measure.judged]
    return list(dict.fromkeys([*judged, "peak_utilisation", *settling, *known]))[:6]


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
        runs = [run for run in point.runs if run.protocol == label]
        values = [
            (_of_events(run, metric) if metric in OF_EVENTS else getattr(run, metric))
            for run in runs
        ]
        mean = Estimate(math.inf, 0, 0) if math.inf in values else estimate(values)
        found.append((mean.mean, mean.half_width or 0))
    return np.array(found, float).T


def _of_events(run: Run, metric: str) -> float | None:
    """The loss in all events, the longest stall or settling, or the delay before the first."""
    incidents = [i for i in run.incidents if metric != "adaptation_s" or i.optimal_delay_s]
    values = [getattr(own, metric) for own in sorted(incidents, key=lambda own: own.at_s)]
    if values and metric in SETTLING:
        return math.inf if None in values else max(values)
    if metric == "stall_s":
        values = sorted(filter(None, values), reverse=True) or values
    if metric == "lost":  # events that begin together each count the same packets
        by_end = sorted(incidents, key=lambda own: own.until_s)
        values = [sum({own.at_s: own.lost for own in by_end}.values())]
    return values[0] if incidents else None


def name_ticks(axis: Axis, places: Any, names: list[str], room: int) -> None:
    """Name a dozen places at most, aslant if they would take more than `room` characters."""
    step = math.ceil(len(names) / MOST_TICKS)
    names = [short(name, 24) for name in names[::step]]
    crowded = (max(map(len, names)) + 1) * len(names) > room
    slant: dict[str, Any] = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"}
    axis.set_ticks(places[::step], names, **slant if crowded else {})
