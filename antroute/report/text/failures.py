"""A failure analysis as a table of plain text."""

from antroute.report.text.tables import BEST, TextTable
from antroute.studies.failures.results import Case, FailureAnalysis
from antroute.studies.failures.simulated import WINDOW
from antroute.units import show

UNSETTLED = "~"


def ranking_table(result: FailureAnalysis, top: int) -> TextTable:
    """The intact network and the worst cases. With several protocols, a row for each."""
    several = len(result.protocols) > 1
    shown = [("", result.intact), *((str(n), c) for n, c in enumerate(result.cases[:top], 1))]
    rows = [row for rank, case in shown for row in _rows(rank, case)]
    header = ["", "failed", "protocol", "bottleneck", "cut off", "lost", "loss", "peak load", BEST]
    keep = [column for column in range(len(header)) if several or header[column] != "protocol"]
    under = "" if several else f" under {result.protocols[0]}"
    return TextTable(
        f"{result.scenario.name}{under}, with {show(result.demand_bps, 'bit/s')} of demand",
        [header[column] for column in keep],
        [[row[column] for column in keep] for row in rows],
        _notes(result, top),
        labels=3 + several,
    )


def _rows(rank: str, case: Case) -> list[list[str]]:
    rows = []
    for label, own in case.outcomes.items():
        mark = "" if own.settled else UNSETTLED
        figures = show(own.lost_bps, "bit/s"), show(own.loss, "%"), show(own.peak_utilisation, "%")
        row = ["", "", label, own.bottleneck or "–", "", *(mark + text for text in figures), ""]
        rows.append(row)
    rows[0][0], rows[0][1] = rank, case.name
    rows[0][4] = show(case.disconnected_bps, "bit/s")
    rows[0][-1] = show(case.optimal_peak_utilisation, "%")
    return rows


def _notes(result: FailureAnalysis, top: int) -> list[str]:
    cases, count = result.cases, len(result.cases)
    cut = sum(case.disconnected_bps > result.intact.disconnected_bps for case in cases)
    notes = [f"Cases that cut traffic off: {cut:,} of {count:,}."]
    overloads = [
        f"{sum(case.outcomes[label].peak_utilisation > 1 for case in cases):,} under {label}"
        for label in result.protocols
    ]
    optima = [own for case in cases if (own := case.optimal_peak_utilisation) is not None]
    if optima:
        among = f" of the worst {len(optima):,}" if len(optima) < count else ""
        overloads.append(f"{sum(own > 1 for own in optima):,}{among} under any routing")
    notes.append(f"Cases that overload a link: {', '.join(overloads)}.")
    for label in result.protocols:
        if restless := sum(not case.outcomes[label].settled for case in (result.intact, *cases)):
            notes.append(
                f"{UNSETTLED} {label} did not settle in {restless:,} of {count + 1:,} runs; "
                f"the figures cover their last {2 * WINDOW:g} s."
            )
    if count > top:
        notes.append(f"These are the worst {top:,}; failures.csv has them all.")
    return notes
