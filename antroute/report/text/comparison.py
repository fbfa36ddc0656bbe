"""A comparison's tables."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace

from antroute.report.text.events import costliest, event_table
from antroute.report.text.findings import comparison_finding
from antroute.report.text.glossary import CAUSES, terms_of
from antroute.report.text.measures import EXCESS, GOODPUT, Measure, mean, measured
from antroute.report.text.numbers import interval, span
from antroute.report.text.places import link_table, pair_table, peak_table
from antroute.report.text.tables import BEST, Summary, TextTable
from antroute.report.text.unfinished import unfinished
from antroute.results.comparison import Comparison
from antroute.results.statistics import Estimate, estimate
from antroute.units import written

MOST_EVENTS_APART = 5  # more share one table
EVENT_ROWS = 6  # in a summary


def summary(result: Comparison) -> Summary:
    """The main table, and the costliest events."""
    shown = sorted(costliest(result)[: max(1, EVENT_ROWS // len(result.protocols))])
    events = event_table(result, shown, brief=True)
    if len(shown) < len(result.episodes):
        which = f"the {len(shown)} costliest" if len(shown) > 1 else "the costliest"
        events = replace(events, title=f"{events.title} ({which} of {len(result.episodes):,})")
    main = comparison_table(result)
    return Summary(comparison_finding(result), [main, events], unfinished(result))


def tables(result: Comparison) -> dict[str, TextTable]:
    """Every table by name, the main one first. Some may have no rows."""
    count = len(result.episodes)
    if count > MOST_EVENTS_APART:
        events = {"events": event_table(result)}
    else:
        events = {f"event-{at + 1}": event_table(result, [at]) for at in range(count)}
    return {
        "summary": comparison_table(result),
        **events,
        "peaks": peak_table(result),
        "links": link_table(result),
        "pairs": pair_table(result),
        "differences": difference_table(result),
        "loss": loss_table(result),
        "traffic": traffic_table(result),
    }


def comparison_table(result: Comparison) -> TextTable:
    """The main measures: a row for each protocol, and one for the best possible."""
    scenario, bounds, columns = result.scenario, result.bounds, main_measures([result])
    notes = [replications(result), *coverage(result)]
    if GOODPUT in columns:
        notes = [replications(result), f"No {BEST} is known under TCP."]
    elif bounds.peak_utilisation is None and result.stored_format == 1:
        notes.append(f"No {BEST} was found for lossy links, or for random demand or failures.")
    elif bounds.peak_utilisation is None:
        notes.append(f"No {BEST} is known with partly lossy links or bursty traffic.")
    elif bounds.delay_mean_s is None:
        notes.append(f"The {BEST} delay needs Poisson traffic that can always be carried.")
    title = f"{scenario.name}, {span(scenario.warmup, scenario.duration)}"
    return TextTable(
        title, headings(columns), protocol_rows(result, columns), notes, terms=terms_of(result)
    )


def traffic_table(result: Comparison) -> TextTable:
    """The measures that the main table leaves out."""
    columns = {name: own for name, own in measured([result]).items() if not own.main}
    return TextTable("Traffic and paths", headings(columns), protocol_rows(result, columns))


def loss_table(result: Comparison) -> TextTable:
    """The share of the packets sent that each cause dropped. It has no rows if none did."""

    def share(label: str, cause: str) -> Estimate:
        return estimate(run.dropped[cause] / (run.sent or 1) for run in result.runs_of(label))

    causes = [c for c in result.runs[0].dropped if any(run.dropped[c] for run in result.runs)]
    rows = [
        [label, *(interval(share(label, c), "%") for c in causes)] for label in result.protocols
    ]
    header = ["protocol", *(CAUSES[c][0] if c in CAUSES else c.replace("_", " ") for c in causes)]
    return TextTable("Loss by cause", header, rows if causes else [])


def difference_table(result: Comparison) -> TextTable:
    """Each other protocol minus the first. It has no rows without two protocols and two seeds."""
    columns = {name: own for name, own in main_measures([result]).items() if name != EXCESS}
    rows = [
        [label, *(_difference(gaps[name], own.unit) for name, own in columns.items())]
        for label, gaps in result.differences().items()
        if gaps["loss"].n > 1
    ]
    notes = ["* The 95% interval leaves out zero."]
    title = f"Difference from {result.protocols[0]}, paired by seed"
    return TextTable(title, headings(columns), rows, notes, terms=terms_of(result))


def main_measures(points: Iterable[Comparison]) -> dict[str, Measure]:
    return {name: measure for name, measure in measured(points).items() if measure.main}


def headings(columns: Mapping[str, Measure]) -> list[str]:
    return ["protocol", *(measure.heading for measure in columns.values())]


def protocol_rows(result: Comparison, columns: Mapping[str, Measure]) -> list[list[str]]:
    """Each protocol's label and means, and then the best possible, if any of it is known."""

    def cell(label: str, name: str) -> str:
        return interval(mean(result, label, name), columns[name].unit, signed=name == EXCESS)

    rows = [[label, *(cell(label, name) for name in columns)] for label in result.protocols]
    bounds = [(getattr(result.bounds, name, None), own.unit) for name, own in columns.items()]
    best = ["" if bound is None else written(bound, unit) for bound, unit in bounds]
    return [*rows, [BEST, *best]] if any(best) else rows


def replications(result: Comparison) -> str:
    counts = sorted(set(Counter(run.protocol for run in result.runs).values()))
    if counts == [1]:
        return "One seed gives no intervals; ask for more seeds before concluding anything."
    return f"Means of {' or '.join(map(str, counts))} seeds, each with its 95% interval."


def coverage(result: Comparison) -> list[str]:
    """A note on the time that peak load and the bounds cover."""
    bounds = result.bounds
    if result.stored_format != 1:
        return ["Peak load is the busiest link’s worst 2 seconds."]
    covered = f"Peak load and the {BEST} cover only {span(bounds.from_s, bounds.until_s)}"
    early = bounds.until_s < result.scenario.duration
    return [f"{covered}, before the network changes."] * early


def _difference(gap: Estimate, unit: str) -> str:
    if (text := interval(gap, unit, signed=True)).startswith("<"):
        return text
    return f"{'+' * ((gap.mean or 0) > 0)}{text}{' *' * gap.significant}"
