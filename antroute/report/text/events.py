"""What followed a scenario's events, as tables."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from antroute.engine.setup import Episode
from antroute.report.text.glossary import terms_of
from antroute.report.text.measures import DELAY, GOODPUT, OF_EVENT, PEAK, SETTLING, measured
from antroute.report.text.numbers import interval, span
from antroute.report.text.tables import BEST, TextTable
from antroute.results.comparison import Comparison
from antroute.results.statistics import estimate
from antroute.units import written

INSTANTS = ("mark", "repair", "set")  # kinds of event


def extents(result: Comparison) -> list[Episode]:
    """The episodes, each ending when its event does. An instant lasts until the next event.

    An episode's own end is that of its measurement, which a later event may cut short.
    """
    found, repairs = list(result.episodes), {}
    events = list(enumerate(result.scenario.events[: len(found)]))
    for at, event in sorted(events, key=lambda pair: -pair[1].at):
        place = repr([sorted(map(str, event.link or ())), event.links, event.node, event.group])
        if event.kind == "repair":
            repairs[place] = event.at
        if event.kind not in INSTANTS:
            end = min(event.end, repairs.get(place, math.inf), result.scenario.duration)
            found[at] = replace(found[at], end=end)
    return found


def event_table(
    result: Comparison, events: Sequence[int] | None = None, *, brief: bool = False
) -> TextTable:
    """A row for each protocol in each of these events, by default all of them."""
    events = range(len(result.episodes)) if events is None else events
    lasting, names = extents(result), event_measures([result], brief=brief)
    header = ["protocol", *(OF_EVENT[name].heading for name in names)]
    cut = [at for at in events if result.episodes[at].end < lasting[at].end]
    if len(events) == 1:
        event = lasting[events[0]]
        covered = span(event.start, result.episodes[events[0]].end)
        notes = [f"These figures cover {covered}, when the next event began."] * bool(cut)
        rows = event_rows(result, events[0], names, brief=brief)
        title = f"Event: {event.label}, {span(event.start, event.end)}"
        return TextTable(title, header, rows, notes, terms=terms_of(result))
    rows = [
        [lasting[at].label, span(lasting[at].start, lasting[at].end), *row]
        for at in events
        for row in event_rows(result, at, names, brief=brief)
    ]
    notes = ["An event’s figures stop where the next event begins."] * bool(cut)
    return TextTable("Events", ["event", "time", *header], rows, notes, 3, terms_of(result))


def event_measures(points: Iterable[Comparison], *, brief: bool = False) -> list[str]:
    """The measures of events to show. Adaptation needs a best possible delay."""
    points = list(points)
    known = {
        "adaptation_s": any(own.optimal_delay for point in points for own in point.episodes),
        "stall_s": GOODPUT in measured(points),
    }
    names = [name for name, measure in OF_EVENT.items() if measure.main or not brief]
    return [name for name in names if known.get(name, True)]


def event_rows(
    result: Comparison, event: int, names: Sequence[str], *, brief: bool = False
) -> list[list[str]]:
    """Each protocol's label and measures in one event, and then the best possible.

    `brief` leaves out that row, and the intervals.
    """
    episode = result.episodes[event]

    def cell(label: str, name: str) -> str:
        runs = result.runs_of(label)
        value = estimate(getattr(run.incidents[event], name) for run in runs)
        text = interval(replace(value, half_width=None) if brief else value, OF_EVENT[name].unit)
        if name == "adaptation_s" and not episode.optimal_delay:
            return "–"
        if name in SETTLING and value.n < len(runs):
            return f"{text}, never in {len(runs) - value.n} of {len(runs)}" if value.n else "never"
        return text

    rows = [[label, *(cell(label, name) for name in names)] for label in result.protocols]
    bounds = {PEAK: episode.optimal_peak, DELAY: episode.optimal_delay}
    cells = [written(bounds[n], OF_EVENT[n].unit) if bounds.get(n) else "" for n in names]
    return [*rows, [BEST, *cells]] if any(cells) and not brief else rows


def costliest(result: Comparison) -> list[int]:
    """The events, those first in which most packets were lost, or else settling took longest."""
    lost, slow = Counter[int](), Counter[int]()
    for run in result.runs:
        for at, own in enumerate(run.incidents):
            lost[at] += round(own.lost)
            settled = own.adaptation_s if own.optimal_delay_s else own.recovery_s
            slow[at] += round(1e3 * (own.until_s - own.at_s if settled is None else settled))
    return sorted(lost, key=lambda at: (-lost[at], -slow[at]))
