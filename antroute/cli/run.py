"""Compare a scenario's protocols."""

import argparse
from typing import Any

from antroute.cli import batch

MOST_INCIDENTS_SHOWN = 10

configure = batch.add_scenario


def execute(options: argparse.Namespace) -> dict[str, Any]:
    from antroute.cli.terminal import progress, say, show
    from antroute.report.text import tables
    from antroute.studies.batch import run

    with progress("Simulating") as update:
        result = run(options.scenario, **batch.arguments(options, resume=False), progress=update)
    if not options.json:
        incidents = tables.incident_tables(result)
        show(tables.comparison_table(result))
        show(tables.difference_table(result))
        show(tables.loss_table(result))
        show(tables.path_table(result))
        for table in incidents[:MOST_INCIDENTS_SHOWN]:
            show(table)
        if len(incidents) > MOST_INCIDENTS_SHOWN:
            say(f"All {len(incidents):,} events are in incidents.csv.")
    return batch.conclude(result, options)
