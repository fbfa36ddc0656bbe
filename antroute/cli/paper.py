"""Rerun the 1998 AntNet paper's experiments, and set the results beside the published ones."""

import argparse
from typing import Any

from antroute import report
from antroute.cli import batch


def configure(parser: argparse.ArgumentParser) -> None:
    add, effort = parser.add_argument, parser.add_mutually_exclusive_group().add_argument
    add("figures", nargs="*", type=int, metavar="FIGURE", help="of 8, 11, 12, 13, 15 and 16 (all)")
    effort("--quick", action="store_true", help="one seed and shorter runs: a first look")
    effort("--full", action="store_true", help="every load, with ten seeds: hours")
    add("--seeds", type=int, metavar="N", help="replications: seeds 1 to N (3)")
    batch.add_execution(parser, "save beneath this, or resume (results/paper)")


def execute(options: argparse.Namespace) -> dict[str, Any]:
    from antroute.cli.terminal import note, progress, show_summary
    from antroute.studies import paper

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
        show_summary(report.summary(result))
    note(f"Saved in {result.folder}")
    if result.folder and options.draws:
        note(f"Open {report.save(result, result.folder)[-1]}")
    return result.to_dict()
