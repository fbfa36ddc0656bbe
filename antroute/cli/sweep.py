"""Compare a scenario's protocols over a grid of settings."""

import argparse
from typing import Any

from antroute.cli import batch
from antroute.errors import InputError, located


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--vary",
        action="append",
        required=True,
        metavar="KEY=A,B,C",
        help="as traffic.load=0.5,0.7,0.9; give it again for each further key",
    )
    batch.add_scenario(parser)
    parser.add_argument("--full", action="store_true", help="also print what followed each event")


def execute(options: argparse.Namespace) -> dict[str, Any]:
    from antroute.scenario.reading import parse_values
    from antroute.studies.batch import sweep

    vary = {}
    for key, values in (batch.key_and_value("--vary", text) for text in options.vary):
        with located(f"--vary {key}"):
            if key in vary:
                raise InputError("it is given twice; list all its values in one place")
            vary[key] = parse_values(values)
    return batch.conclude(batch.perform(sweep, options, vary=vary), options, full=options.full)
