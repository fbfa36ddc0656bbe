"""A failure analysis in a sentence, and as a table of plain text."""

from antroute.report.text.numbers import counted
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


def failure_finding(result: FailureAnalysis) -> str:
    """Each protocol has a worst case of its own, which need not head the ranking."""
    first, *others = (_worst_case(result, label) for label in result.protocols)
    opening = f"Of {counted(len(result.cases), 'failure')}, the worst for {first}"
    return " The worst for ".join([opening, *others])


def _worst_case(result: FailureAnalysis, label: str) -> str:
    outcomes = [case.outcomes[label] for case in result.cases]
    harms = [(round(own.loss, 6), round(own.peak_utilisation, 6)) for own in outcomes]
    worst = harms.index(max(harms))
    case, own, ties = result.cases[worst], outcomes[worst], harms.count(harms[worst]) - 1
    if not round(own.loss, 6):
        harm = f"a peak load of {show(own.peak_utilisation, '%')} and no loss"
    else:
        cut = f" ({show(case.disconnected_bps / result.demand_bps, '%')} has no path left)"
        harm = f"{show(own.loss, '%')} of the demand lost{cut * bool(case.disconnected_bps)}"
    if round(always := result.intact.outcomes[label].loss, 6):
        harm += f", against {show(always, '%')} lost with nothing failed"
    tied = f" (tied with {counted(ties, 'other')})" * bool(ties)
    text = f"{label} is {case.name}{tied}, with {harm}."
    restless = sum(not other.settled for other in outcomes)
    if not own.settled:
        more = f" or in {counted(restless - 1, 'other')}" * (restless > 1)
        return f"{text} But {label} never settled in that case{more}, so this is only a snapshot."
    if restless:
        return f"{text} But {label} never settled in {counted(restless, 'other case')}."
    return text
