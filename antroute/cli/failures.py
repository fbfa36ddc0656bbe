"""Fail each link in turn, and rank the failures by the traffic cut off or lost."""

import argparse
from typing import Any

from antroute.cli import batch
from antroute.errors import InputError


def configure(parser: argparse.ArgumentParser) -> None:
    batch.add_scenario(parser, seeds=False)
    add = parser.add_argument_group("cases").add_argument
    add("--nodes", action="store_true", help="also fail each router")
    add("--groups", action="store_true", help="also fail each of the scenario's [groups]")
    add("--no-links", action="store_true", help="leave out the single links")
    add("--depth", type=int, default=1, metavar="N", help="2 adds every pair of failures")
    add("--no-optimum", action="store_true", help="leave out the best possible routing")
    add("--all-optima", action="store_true", help="find it for every case, however long it takes")
    add("--top", type=int, default=20, metavar="N", help="how many cases to print (20)")


def execute(options: argparse.Namespace) -> dict[str, Any]:
    from antroute.cli.terminal import progress, show
    from antroute.report.text.failures import ranking_table
    from antroute.studies.failures.analysis import failures

    if options.top < 1:
        raise InputError(f"--top {options.top}: give how many cases to print, 1 or more")
    with progress("Trying failures") as update:
        result = failures(
            options.scenario,
            links=not options.no_links,
            nodes=options.nodes,
            groups=options.groups,
            depth=options.depth,
            optimum="all" if options.all_optima else not options.no_optimum,
            progress=update,
            **batch.arguments(options, resume=True),
        )
    if not options.json:
        show(ranking_table(result, options.top))
    return batch.conclude(result, options)
