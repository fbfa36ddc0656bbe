"""Results as tables of plain text, for the terminal and the HTML report alike."""

import json
import math
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from antroute.results.comparison import Comparison, EvaporationStudy, Sweep
from antroute.results.statistics import Estimate, estimate
from antroute.units import LEAST_SHARE, show

# A heading and a unit for each metric shown. Loss stands by delay, which dropping flatters.
COLUMNS = {
    "loss": ("loss", "%"),
    "delay_mean_s": ("mean delay", "s"),
    "delay_p99_s": ("99% delay", "s"),
    "throughput_bps": ("throughput", "bit/s"),
    "peak_utilisation": ("peak load", "%"),
    "overhead": ("overhead", "%"),
}
PATH_COLUMNS = {
    "hops_mean": ("mean hops", ""),
    "stretch": ("stretch", ""),
    "looped": ("looped", "%"),
    "reordered": ("reordered", "%"),
}
BEST = "best possible"
_INCIDENT = (
    *("protocol", "packets lost", "unnoticed", "peak load", "mean delay"),
    *("recovery", "adaptation"),
)
_TRADE = ("loss", "delay_mean_s")
_RECOVERY = (
    "Recovery: until loss is within a point of what it was. "
    "Adaptation: until delay is also within 25% of the best."
)
_PEAK_LOAD = "Peak load is what the routes offer the busiest link, so it can pass 100%."


@dataclass(frozen=True)
class TextTable:
    title: str
    header: list[str]
    rows: list[list[str]]
    notes: list[str] = field(default_factory=list)  # sentences to print beneath
    labels: int = 1  # how many columns, from the left, are text rather than figures

    def __str__(self) -> str:
        lines = [self.header, *self.rows]
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        pads = [str.ljust] * self.labels + [str.rjust] * (len(widths) - self.labels)
        aligned = (zip(pads, line, widths, strict=True) for line in lines)
        body = ("   ".join(pad(cell, width) for pad, cell, width in line) for line in aligned)
        return "\n".join([self.title, *map(str.rstrip, body), *self.notes])


def main_tables(result: object) -> list[TextTable]:
    """What printing a comparison, a sweep or an evaporation study shows."""
    if isinstance(result, Comparison):
        return [comparison_table(result), *incident_tables(result)]
    if isinstance(result, Sweep):
        return [sweep_table(result)]
    assert isinstance(result, EvaporationStudy)
    return [evaporation_table(result)]


def comparison_table(result: Comparison) -> TextTable:
    """A row for each protocol, and one for the bounds."""
    scenario, bounds = result.scenario, result.bounds
    span = _span(scenario.warmup, scenario.duration)
    notes = [_replications(result), _PEAK_LOAD]
    if bounds.until_s < scenario.duration:
        covered = f"Peak load and the {BEST} cover {_span(bounds.from_s, bounds.until_s)}"
        notes.append(f"{covered}, before the network changes.")
    if bounds.peak_utilisation is None:
        notes.append("No bound holds with lossy links, or demand or failures drawn for each seed.")
    elif bounds.delay_mean_s is None:
        notes.append(
            "The best mean delay is known only for steady Poisson traffic, "
            "with exponential sizes, that the network can carry."
        )
    elif any((run.delay_mean_s or math.inf) < bounds.delay_mean_s for run in result.runs):
        notes.append(
            "The best mean delay is for a fixed split that loses nothing. "
            "Dropping packets, or watching the queues, can dip below it."
        )
    if scenario.network.engine == "fluid":
        notes.append("The fluid engine has no percentiles, loops or reordering.")
    return TextTable(
        f"{scenario.name}, {span}", ["protocol", *_headings(COLUMNS)], _rows(result), notes
    )


def loss_table(result: Comparison) -> TextTable:
    """The share of the packets sent that each cause dropped. It has no rows if none did."""

    def share(label: str, cause: str) -> Estimate:
        return estimate(run.dropped[cause] / (run.sent or 1) for run in result.runs_of(label))

    causes = [c for c in result.runs[0].dropped if any(run.dropped[c] for run in result.runs)]
    rows = [
        [label, *(interval(share(label, c), "%") for c in causes)] for label in result.protocols
    ]
    header = ["protocol", *(cause.replace("_", " ") for cause in causes)]
    return TextTable("Loss by cause", header, rows if causes else [])


def path_table(result: Comparison) -> TextTable:
    """How far packets went, and whether they looped or overtook each other."""
    rows = [[label, *_cells(values, PATH_COLUMNS)] for label, values in result.summary().items()]
    return TextTable("Paths", ["protocol", *_headings(PATH_COLUMNS)], rows)


def difference_table(result: Comparison, reference: str | None = None) -> TextTable:
    """Each other protocol minus `reference`. It has no rows without two protocols and two seeds."""
    columns = {metric: COLUMNS[metric] for metric in list(COLUMNS)[:4]}
    rows = [
        [label, *(_difference(values[metric], unit) for metric, (_, unit) in columns.items())]
        for label, values in result.differences(reference).items()
        if values["loss"].n > 1
    ]
    title = f"Difference from {reference or result.protocols[0]}, paired by seed"
    notes = ["* The 95% interval leaves out zero."]
    return TextTable(title, ["protocol", *_headings(columns)], rows, notes)


def incident_tables(result: Comparison) -> list[TextTable]:
    """A table for each event."""
    tables: list[TextTable] = []
    counts = Counter(run.protocol for run in result.runs)
    for episode, by_protocol in zip(result.episodes, result.incident_summary(), strict=True):
        optimum = episode.optimal_delay
        rows = [
            [
                label,
                _packets(values["lost"]),
                _packets(values["lost_unnoticed"]),
                interval(values["peak_utilisation"], "%"),
                interval(values["delay_mean_s"], "s"),
                _settling(values["recovery_s"], counts[label]),
                _settling(values["adaptation_s"], counts[label]) if optimum else "–",
            ]
            for label, values in by_protocol.items()
        ]
        if any(best := _known((episode.optimal_peak, "%"), (optimum, "s"))):
            rows.append([BEST, "", "", *best, "", ""])
        title = f"Event: {episode.label}, {_span(episode.start, episode.end)}"
        tables.append(TextTable(title, [*_INCIDENT], rows, [] if tables else [_RECOVERY]))
    return tables


def sweep_table(result: Sweep) -> TextTable:
    """The comparison table's rows for every point, behind its settings."""
    rows = _behind_settings(result, _rows)
    notes = [*dict.fromkeys(map(_replications, result)), _PEAK_LOAD]
    if any(point.bounds.until_s < point.scenario.duration for point in result):
        notes.append(f"Peak load and the {BEST} cover only the time before the network changes.")
    header = [*result.vary, "protocol", *_headings(COLUMNS)]
    return TextTable(result[0].scenario.name, header, rows, notes, labels=len(result.vary) + 1)


def sweep_incident_table(result: Sweep) -> TextTable:
    """What followed the first event, at every point."""

    def first(point: Comparison) -> list[list[str]]:
        return incident_tables(point)[0].rows if point.episodes else []

    events = {point.episodes[0].label for point in result if point.episodes}
    title = f"Event: {events.pop()}" if len(events) == 1 else "The first event"
    rows = _behind_settings(result, first)
    return TextTable(title, [*result.vary, *_INCIDENT], rows, [_RECOVERY], len(result.vary) + 1)


def evaporation_table(result: EvaporationStudy) -> TextTable:
    """Steady delay and what followed the first event, for each protocol at each rate."""
    rows = [
        [label, setting(point.settings[result.RATE]), interval(values["delay_before_s"], "s"), *row]
        for point in result.by_rate
        for (label, *row), values in zip(
            incident_tables(point)[0].rows, point.incident_summary()[0].values(), strict=False
        )
    ]
    rows.sort(key=lambda row: result.by_rate.protocols.index(row[0]))
    header = [_INCIDENT[0], "evaporation", "steady delay", *_INCIDENT[1:]]
    notes = [_replications(result.by_rate[0]), _RECOVERY]
    notes.append("Steady delay is that of the ten seconds before the event.")
    return TextTable(incident_tables(result.by_rate[0])[0].title, header, rows, notes, labels=2)


def period_table(result: EvaporationStudy) -> TextTable:
    """Mean delay and loss at each rate, while the first event recurs at each period."""
    periods = result.by_period.vary[result.PERIOD]
    rows: dict[tuple[str, str], list[str]] = {}
    for label in result.by_period.protocols:
        for point in result.by_period:
            cells = rows.setdefault(
                (label, setting(point.settings[result.RATE])), ["–"] * 2 * len(periods)
            )
            if values := point.summary().get(label):  # an unfinished study lacks some
                at = 2 * periods.index(point.settings[result.PERIOD])
                cells[at : at + 2] = (show(values[key].mean, COLUMNS[key][1]) for key in _TRADE)
    header = [f"{COLUMNS[key][0]}, {setting(period)} s" for period in periods for key in _TRADE]
    return TextTable(
        "With the event recurring, by its period",
        ["protocol", "evaporation", *header],
        [[*key, *cells] for key, cells in rows.items()],
        labels=2,
    )


def interval(value: Estimate, unit: str) -> str:
    """A mean and its interval's half width in one unit, such as "12.3 ± 0.4 ms"."""
    text = show(value.mean, unit)
    if value.mean is None or (value.half_width or 0) <= 1e-5 * abs(value.mean):
        return text
    if unit == "%" and abs(value.mean) + (value.half_width or 0) < LEAST_SHARE:
        return text
    # The larger of the two picks the prefix. The half width gets two digits, the mean 3 to 5.
    largest = max(abs(value.mean), half := value.half_width or 0)
    number, _, suffix = show(largest, unit).replace("%", " %").partition(" ")
    scale = 10.0 ** round(math.log10(float(number.replace(",", "")) / largest))
    half, leading = half * scale, math.floor(math.log10(largest * scale))
    wanted = -math.floor(math.log10(half))
    places = max(0, min(wanted + 1, max(2 - leading, wanted), 4 - leading))
    text = f"{value.mean * scale:z,.{places}f} ± {max(half, 10.0**-places):,.{places}f}"
    return f"{text}{'' if suffix in ('', '%') else ' '}{suffix}"


def setting(value: Any) -> str:
    """A varied key's value as a user would type it."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _behind_settings(
    result: Sweep, rows: Callable[[Comparison], list[list[str]]]
) -> list[list[str]]:
    keys = list(result.vary)
    return [
        [*(setting(point.settings[key]) for key in keys), *row]
        for point in result
        for row in rows(point)
    ]


def _rows(result: Comparison) -> list[list[str]]:
    rows = [[label, *_cells(values, COLUMNS)] for label, values in result.summary().items()]
    bounds = [(getattr(result.bounds, metric, None), unit) for metric, (_, unit) in COLUMNS.items()]
    return [*rows, [BEST, *best]] if any(best := _known(*bounds)) else rows


def _known(*quantities: tuple[float | None, str]) -> list[str]:
    return ["" if value is None else show(value, unit) for value, unit in quantities]


def _headings(columns: dict[str, tuple[str, str]]) -> list[str]:
    return [heading for heading, _ in columns.values()]


def _cells(values: dict[str, Estimate], columns: dict[str, tuple[str, str]]) -> list[str]:
    return [interval(values[metric], unit) for metric, (_, unit) in columns.items()]


def _difference(value: Estimate, unit: str) -> str:
    if (text := interval(value, unit)).startswith("≈"):
        return text
    return f"{'+' * ((value.mean or 0) > 0)}{text}{' *' * value.significant}"


def _packets(value: Estimate) -> str:
    half = round(value.half_width or 0)
    return f"{value.mean:,.0f}" + f" ± {half:,}" * bool(half)


def _settling(value: Estimate, runs: int) -> str:
    if not value.n:
        return "never"
    return interval(value, "s") + (f", never in {runs - value.n} of {runs}" * (value.n < runs))


def _span(start: float, stop: float) -> str:
    return f"{start:,.10g} to {stop:,.10g} s"


def _replications(result: Comparison) -> str:
    counts = sorted(set(Counter(run.protocol for run in result.runs).values()))
    if counts == [1]:
        return "One seed, so there are no intervals; ask for more seeds before concluding anything."
    return f"Means of {' or '.join(map(str, counts))} seeds, ± half the 95% interval."
