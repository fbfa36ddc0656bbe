"""Find which evaporation rate suits which pace of change."""

import argparse
from typing import Any

from antroute.cli import batch


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--rates", metavar="A,B,C", help="per second, besides 0 (0.02,0.2,2,20)")
    add("--periods", metavar="A,B,C", help="in which the change goes round once (4s,16s,64s)")
    add("--rivals", type=batch.names, metavar="A,B", help='to show beside the rates, or ""')
    batch.add_scenario(parser)


def execute(options: argparse.Namespace) -> dict[str, Any]:
    from antroute.scenario.reading import parse_values
    from antroute.studies.evaporation import evaporation

    given = {"rates": options.rates, "periods": options.periods}
    lists: Any = {key: parse_values(text) for key, text in given.items() if text is not None}
    result = batch.perform(evaporation, options, rivals=options.rivals, **lists)
    return batch.conclude(result, options)
