"""A failure analysis in words: whether the network passes, what is worst, and its tables."""

from collections import defaultdict
from collections.abc import Iterator

from antroute.report.text.failures_tables import (
    demand_table,
    link_table,
    pair_table,
    ranking_table,
    upgrade_table,
)
from antroute.report.text.numbers import counted, listed, nines
from antroute.report.text.tables import Summary, TextTable
from antroute.studies.failures.day import YEAR
from antroute.studies.failures.exposure import is_over
from antroute.studies.failures.ranking import Case
from antroute.studies.failures.results import FailureAnalysis
from antroute.studies.failures.tables import crossing_rows
from antroute.units import written

ROWS_ON_PAGE = 1000
LINKS_EXPLAINED, DEMANDS_EACH = 20, 5


def summary(result: FailureAnalysis, top: int = 5) -> Summary:
    """The verdict, the `top` upgrades and cases, and the availability."""
    ranking = ranking_table(result, range(len(result.ranked))[: top + 1], full=False)
    shown = upgrade_table(result, top), ranking
    return Summary(failure_finding(result), shown, remarks=availability_finding(result))


def tables(result: FailureAnalysis) -> dict[str, TextTable]:
    """Double failures have their own table, so that no single one is crowded out."""
    doubles = [len(case.failure.names) > 1 for case in result.ranked]
    singles, pairs = ([n for n, own in enumerate(doubles) if own == kind] for kind in (False, True))
    worst = f"The worst {ROWS_ON_PAGE:,} double" if len(pairs) > ROWS_ON_PAGE else "Double"
    ranking = {
        "failures": ranking_table(result, singles),
        "double-failures": ranking_table(result, pairs[:ROWS_ON_PAGE], f"{worst} failures"),
    }
    if not result.exposures:
        return ranking
    return {
        "upgrades": upgrade_table(result),
        "crossing": _crossing(result),
        "links": link_table(result),
        "pairs": pair_table(result, ROWS_ON_PAGE),
        **ranking,
    }


def failure_finding(result: FailureAnalysis) -> str:
    """For each protocol, its verdict and its worst case, which need not head the ranking."""
    verdicts = (f"{_verdict(result, own)} {_worst_case(result, own)}" for own in result.protocols)
    return " ".join([*verdicts, *_cuts(result)])


def availability_finding(result: FailureAnalysis) -> list[str]:
    """How much of the time traffic has a path. Protocols that agree share a sentence."""
    labels = defaultdict(list)
    for label, share in result.availability.items():
        labels[nines(share), written((1 - share) * YEAR, "s")].append(label)
    sentences = [
        f"Under {listed(own)}, the average demand has a path {share} of the time, so it is down "
        f"for {down} a year."
        for (share, down), own in labels.items()
    ]
    left_out = written(result.probability_left_out, "%", 2)
    caveat = f"That weighs single and double failures, and leaves out {left_out} of the time."
    return [*sentences, caveat] if sentences else []


def _cuts(result: FailureAnalysis) -> Iterator[str]:
    """What no capacity can mend."""
    if before := result.intact.stranded_bps:
        yield f"Even with nothing failed, {written(before, 'bit/s')} has no path."
    if cutting := [case for case in result.cases if case.stranded_bps > before * (1 + 1e-9)]:
        worst = max(cutting, key=lambda case: case.stranded_bps)
        whose = " between working routers" * bool(result.exposures)  # format 1 cannot tell
        yield (
            f"In {counted(len(cutting), 'case')}, traffic{whose} is cut off: "
            f"at most {written(worst.stranded_bps, 'bit/s')}, when {_fails(worst)}."
        )


def _verdict(result: FailureAnalysis, label: str) -> str:
    target, cases = written(result.target, "%"), counted(len(result.cases), "failure")
    if result.passes[label]:
        return f"Pass: under {label}, every link stays within {target} through {cases}."
    if not result.overloads(label):
        return f"Fail: {label} loses traffic that has a path, though no link passes {target}."
    if not result.exposures:
        return f"Fail: under {label}, not every link stays within {target} through {cases}."
    remedies = [row["remedy"] for row in result.rows("upgrades") if row["protocol"] == label]
    links = f"{counted(len(remedies), 'link')} need{'s' * (len(remedies) == 1)}"
    text = f"Fail: under {label}, {links} more capacity to stay within {target} through {cases}."
    if spared := remedies.count("routing"):
        which = "that" if spared == len(remedies) else f"{spared:,} of them"
        return f"{text} Better routing could spare {which}."
    return text + " Better routing alone cannot mend that." * (set(remedies) == {"capacity"})


def _worst_case(result: FailureAnalysis, label: str) -> str:
    """The worst that routing or capacity could mend, so not what is cut off."""
    cases, intact = result.ranked, result.intact.outcomes[label]
    outcomes = [case.outcomes[label] for case in cases]
    harms = [
        (round(own.lost_bps / result.demand_bps, 6), round(own.peak_utilisation, 6))
        for own in outcomes
    ]
    worst = harms.index(max(harms))
    case, own, ties = cases[worst], outcomes[worst], harms.count(harms[worst]) - 1
    if worst:
        tied = f" (tied with {counted(ties, 'other')})" * bool(ties)
        text = f"The worst is when {_fails(case)}{tied}:"
    else:
        text = "No failure is worse than the intact network:"
    text += f" {own.bottleneck or 'each link'} is offered {written(own.peak_utilisation, '%')}"
    text += f", and {written(own.lost_bps, 'bit/s')} is lost" * bool(harms[worst][0]) + "."
    if worst and is_over(intact.peak_utilisation, result.target):
        already = written(intact.peak_utilisation, "%")
        text += f" With nothing failed, {intact.bottleneck} is already at {already}."
    restless = sum(not other.settled for other in outcomes)
    if not own.settled:
        more = f" or in {counted(restless - 1, 'other')}" * (restless > 1)
        return f"{text} But {label} never settled in that case{more}, so this is only a snapshot."
    if restless:
        return f"{text} But {label} never settled in {counted(restless, 'other case')}."
    return text


def _fails(case: Case) -> str:
    return f"{case.name} fail{'s' * (len(case.failure.names) == 1)}"


def _crossing(result: FailureAnalysis) -> TextTable:
    """For the first protocol, if its routes are kept."""
    label = result.protocols[0]
    kept = result.exposures[label].costs is not None
    upgrades = [row for row in result.rows("upgrades") if row["protocol"] == label and kept]
    rows = [
        {"link": f"{link['source']} → {link['target']}"} | row
        for link in upgrades[:LINKS_EXPLAINED]
        for row in crossing_rows(result, label, link["source"], link["target"], None)[:DEMANDS_EACH]
    ]
    title = "The largest demands on the links to upgrade"
    return demand_table(result, title, rows, "link pair")
