"""Rerun the 1998 AntNet paper's experiments, and set the results beside the published ones."""

import argparse
import math
from typing import TYPE_CHECKING, Any

from antroute.cli import batch

if TYPE_CHECKING:
    from antroute.study.paper import Ranking, Reading
    from antroute.study.tables import Table

COLUMNS = {
    "throughput_bps": ("throughput", "bit/s"),
    "delay_p90_s": ("90% delay", "s"),
    "delay_during_s": ("delay during", "s"),
    "delay_after_s": ("delay after", "s"),
    "overhead": ("overhead", "%"),
}


def configure(parser: argparse.ArgumentParser) -> None:
    add, effort = parser.add_argument, parser.add_mutually_exclusive_group().add_argument
    add("figures", nargs="*", type=int, metavar="FIGURE", help="of 8, 11, 12, 13, 15 and 16 (all)")
    effort("--quick", action="store_true", help="one seed and shorter runs: a first look")
    effort("--full", action="store_true", help="every load, with ten seeds: hours")
    add("--seeds", type=int, metavar="N", help="replications: seeds 1 to N (3)")
    batch.add_execution(parser, "save beneath this, or resume (results/paper)")


def execute(options: argparse.Namespace) -> dict[str, Any]:
    from antroute.cli.terminal import note, progress, say, show
    from antroute.study import paper

    with progress("Simulating") as update:
        result = paper.reproduce_paper(
            options.figures or paper.FIGURES,
            effort="quick" if options.quick else "full" if options.full else "usual",
            seeds=options.seeds,
            jobs=options.jobs,
            scheduler=options.scheduler,
            out=options.out or batch.RESULTS / "paper",
            progress=update,
        )
    if not options.json:
        for readings, ranking in zip(result.points().values(), result.rankings(), strict=True):
            show(_table(readings, ranking))
        verdicts = [reading.met for reading in result.readings if reading.met is not None]
        say(
            f"{sum(verdicts)} of {len(verdicts)} targets are met: throughput within "
            f"{paper.THROUGHPUT_MARGIN:.0%} and delay within a factor of {paper.DELAY_FACTOR:g}, "
            f"for {', '.join(paper.JUDGED)}."
        )
    if result.folder and options.draws:
        from antroute.report.paper import beside_the_paper

        beside_the_paper(result).savefig(result.folder / "paper.png")
    note(f"Saved in {result.folder}")
    return result.to_dict()


def _table(readings: "list[Reading]", ranking: "Ranking") -> "Table":
    from antroute.study.tables import Table, interval
    from antroute.units import show

    rows: dict[str, list[str]] = {}
    for reading in readings:
        unit = COLUMNS[reading.metric][1]
        ours = interval(reading.ours, unit) + (" (miss)" if reading.met is False else "")
        theirs = show(reading.published, unit) if reading.published < math.inf else "off chart"
        rows.setdefault(reading.protocol, [reading.protocol]).extend([ours, theirs])
    metrics = dict.fromkeys(reading.metric for reading in readings)
    header = ["protocol", *(text for metric in metrics for text in (COLUMNS[metric][0], "paper"))]
    load = f", a session every {ranking.session_gap_s:g} s" if ranking.session_gap_s else ""
    pairs = len(ranking.kept) + len(ranking.reversed)
    notes = [f"Of the {pairs} pairs that the paper ranks, {len(ranking.kept)} keep their order."]
    if ranking.reversed:
        upsets = (f"{loser} beats {winner}" for winner, loser in ranking.reversed)
        notes.append(f"Unlike in the paper, {', '.join(upsets)}.")
    return Table(f"Figure {ranking.figure}{load}", header, list(rows.values()), notes)
