"""Study what the evaporation rate does on a scenario."""

import argparse
from typing import Any

from antroute.cli import batch


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--rates", metavar="A,B,C", help="per second, besides 0 (0.005,0.015,0.05,0.15,0.5,5)")
    add("--periods", metavar="A,B,C", help="between recurrences of the first event (4s,16s,64s)")
    batch.add_scenario(parser)


def execute(options: argparse.Namespace) -> dict[str, Any]:
    from antroute.cli.terminal import progress, say_finding, show
    from antroute.report.text.evaporation import (
        evaporation_finding,
        evaporation_table,
        period_table,
    )
    from antroute.scenario.reading import parse_values
    from antroute.studies.evaporation import evaporation

    given = {key: getattr(options, key) for key in ("rates", "periods")}
    arguments: dict[str, Any] = {
        key: parse_values(text) for key, text in given.items() if text is not None
    }
    with progress("Simulating") as update:
        arguments |= batch.arguments(options, resume=True)
        result = evaporation(options.scenario, **arguments, progress=update)
    if not options.json:
        say_finding(evaporation_finding(result))
        show(evaporation_table(result))
        show(period_table(result))
    return batch.conclude(result, options)
