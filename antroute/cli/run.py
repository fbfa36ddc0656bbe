"""Compare a scenario's protocols."""

import argparse
from typing import Any

from antroute.cli import batch


def configure(parser: argparse.ArgumentParser) -> None:
    batch.add_scenario(parser)
    parser.add_argument("--full", action="store_true", help="print every table of the report")


def execute(options: argparse.Namespace) -> dict[str, Any]:
    from antroute.cli.terminal import progress, say_finding, show
    from antroute.report.text.comparison import comparison_tables
    from antroute.report.text.findings import comparison_finding
    from antroute.report.text.printed import main_tables
    from antroute.studies.batch import run

    with progress("Simulating") as update:
        result = run(options.scenario, **batch.arguments(options, resume=False), progress=update)
    if not options.json:
        say_finding(comparison_finding(result))
        for table in comparison_tables(result).values() if options.full else main_tables(result):
            show(table, brief=not options.full)
    return batch.conclude(result, options)
