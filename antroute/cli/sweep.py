"""Compare a scenario's protocols over a grid of settings."""

import argparse
from typing import Any

from antroute.cli import run
from antroute.errors import InputError, located


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--vary",
        action="append",
        required=True,
        metavar="KEY=A,B,C",
        help="as traffic.load=0.5,0.7,0.9; give it again for each further key",
    )
    run.configure(parser)


def execute(options: argparse.Namespace) -> dict[str, Any]:
    from antroute.cli.terminal import progress, show
    from antroute.study import batch, tables
    from antroute.study.scenario import parse_values

    vary = {}
    for key, values in (run.key_and_value("--vary", text) for text in options.vary):
        with located(f"--vary {key}"):
            if key in vary:
                raise InputError("it is given twice; list all its values in one place")
            vary[key] = parse_values(values)
    with progress("Simulating") as update:
        arguments = run.arguments(options, resume=True)
        result = batch.sweep(options.scenario, vary, **arguments, progress=update)
    if not options.json:
        show(tables.sweep_table(result))
        show(tables.sweep_incident_table(result))
    return run.conclude(result, options)
