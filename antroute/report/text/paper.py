"""The 1998 AntNet paper's experiments, rerun, as a sentence and tables."""

import math

from antroute.report.text.numbers import interval
from antroute.report.text.tables import Summary, TextTable
from antroute.studies import paper
from antroute.studies.paper import Ranking, Reading, Reproduction
from antroute.units import written

COLUMNS = {
    "throughput_bps": ("throughput", "bit/s"),
    "delay_p90_s": ("90% delay", "s"),
    "delay_during_s": ("delay during", "s"),
    "delay_after_s": ("delay after", "s"),
    "overhead": ("overhead", "%"),
}


def summary(result: Reproduction) -> Summary:
    return Summary(finding(result), [*tables(result).values()])


def finding(result: Reproduction) -> str:
    verdicts = [reading.met for reading in result.readings if reading.met is not None]
    return (
        f"{sum(verdicts)} of {len(verdicts)} targets are met: throughput within "
        f"{paper.THROUGHPUT_MARGIN:.0%} and delay within a factor of {paper.DELAY_FACTOR:g}, "
        f"for {', '.join(paper.JUDGED)}."
    )


def tables(result: Reproduction) -> dict[str, TextTable]:
    """One for each figure and load."""
    return {
        f"figure-{number}{f'-{gap:g}s' if gap else ''}": _table(readings, ranking)
        for ((number, gap), readings), ranking in zip(
            result.points().items(), result.rankings(), strict=True
        )
    }


def _table(readings: list[Reading], ranking: Ranking) -> TextTable:
    rows: dict[str, list[str]] = {}
    for reading in readings:
        unit = COLUMNS[reading.metric][1]
        ours = interval(reading.ours, unit) + (" (miss)" if reading.met is False else "")
        theirs = written(reading.published, unit) if reading.published < math.inf else "off chart"
        rows.setdefault(reading.protocol, [reading.protocol]).extend([ours, theirs])
    metrics = dict.fromkeys(reading.metric for reading in readings)
    header = ["protocol", *(text for metric in metrics for text in (COLUMNS[metric][0], "paper"))]
    load = f", a session every {ranking.session_gap_s:g} s" if ranking.session_gap_s else ""
    pairs = len(ranking.kept) + len(ranking.reversed)
    notes = [f"Of the {pairs} pairs that the paper ranks, {len(ranking.kept)} keep their order."]
    if ranking.reversed:
        upsets = (f"{loser} beats {winner}" for winner, loser in ranking.reversed)
        notes.append(f"Unlike in the paper, {', '.join(upsets)}.")
    return TextTable(f"Figure {ranking.figure}{load}", header, list(rows.values()), notes)
