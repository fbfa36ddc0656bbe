"""Compare a scenario's protocols."""

import argparse
from typing import Any

from antroute.cli import batch


def configure(parser: argparse.ArgumentParser) -> None:
    batch.add_scenario(parser)
    parser.add_argument("--full", action="store_true", help="print every table of the report")


def execute(options: argparse.Namespace) -> dict[str, Any]:
    from antroute.studies.batch import run

    result = batch.perform(run, options, resume=False)
    return batch.conclude(result, options, brief=not options.full, full=options.full)
