"""A scenario's events on a time axis."""

from itertools import compress, pairwise
from textwrap import wrap
from typing import Any

from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.patches import Patch
from matplotlib.ticker import FuncFormatter, MaxNLocator

from antroute.drawing.style import EVENT, EVENT_INK, SHADE, narrow, short
from antroute.engine.setup import Episode
from antroute.report.text.events import INSTANTS, extents
from antroute.results.comparison import Comparison
from antroute.units import LONG

MOST_EVENTS_NAMED = 8

# The longest run for each unit of a time axis.
_TIME_UNITS = {"seconds": (LONG, 1), "minutes": (3 * 3600, 60), "hours": (4 * 86400, 3600)}


def moments(result: Comparison) -> list[Episode]:
    """The events in order of time, those that begin together as one."""
    together: dict[float, list[Episode]] = {}
    for episode in extents(result):
        together.setdefault(episode.start, []).append(episode)
    return [
        Episode("; ".join(own.label for own in group), start, max(own.end for own in group))
        for start, group in sorted(together.items())
    ]


def mark_events(axes: Axes, result: Comparison) -> dict[str, Patch]:
    """Shade the warm-up and the events on a time axis, and return their legend entries."""
    scenario = result.scenario
    lasting = [own.kind not in INSTANTS or own.duration for own in scenario.events]
    spans: dict[tuple[str, str], list[tuple[float, float]]] = {
        ("warm-up", SHADE): [(0, scenario.warmup)] if scenario.warmup else [],
        ("event", EVENT): [(own.start, own.end) for own in compress(extents(result), lasting)],
    }
    entries = {}
    for (name, colour), times in spans.items():
        if times:
            boxes = [[(a, 0), (a, 1), (b, 1), (b, 0)] for a, b in times]
            shade = PolyCollection(
                boxes, color=colour, lw=0.3, transform=axes.get_xaxis_transform()
            )
            axes.add_collection(shade, autolim=False).set_zorder(0)
            entries[name] = Patch(color=colour)
    if len(starts := [moment.start for moment in moments(result)]) <= MOST_EVENTS_NAMED:
        for start in starts:  # or one event would seem to run on through the next
            axes.axvline(start, color=EVENT_INK, linewidth=0.6, alpha=0.5, zorder=1)
    axes.set_xlim(0, scenario.duration)
    return entries


def time_axis(axes: Axes, duration: float) -> None:
    """Label an axis of seconds in minutes, hours or days, where that suits."""
    fitting = ((name, size) for name, (longest, size) in _TIME_UNITS.items() if duration <= longest)
    name, size = next(fitting, ("days", 86400))
    axes.set_xlabel(name)
    if size > 1:
        ticks = MaxNLocator(8, steps=[1, 2, 3, 6, 10]).tick_values(0, duration / size)
        axes.set_xticks([size * tick for tick in ticks if size * tick <= duration])
        axes.xaxis.set_major_formatter(FuncFormatter(lambda time, _: f"{time / size:g}"))


def name_events(axes: Axes, result: Comparison) -> None:
    """Write each event's name above the axes, cut to the room before the next one."""
    starts = {moment.start: moment.label for moment in moments(result)}
    if len(starts) > MOST_EVENTS_NAMED:
        return
    duration = result.scenario.duration
    times, letters = [*starts, duration], 16 * (axes.figure.bbox.width / axes.figure.dpi - 1)
    for start, following in pairwise(times):
        room = max(2, int(letters * (following - start) / duration))
        text = "\n".join(wrap(starts[start], room)) if narrow() and room > 10 else starts[start]
        text = text if text.count("\n") == 1 else short(starts[start], room)
        where: Any = {"xycoords": ("data", "axes fraction"), "textcoords": "offset points"}
        axes.annotate(text, (start, 1), (0, 3), fontsize="small", color=EVENT_INK, **where)
