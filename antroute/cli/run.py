"""Compare a scenario's protocols."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING, Any

from antroute import report
from antroute.errors import InputError

if TYPE_CHECKING:
    from antroute.study.comparison import Comparison, EvaporationStudy, Sweep

RESULTS = Path("results")
MOST_INCIDENTS_SHOWN = 10


def configure(parser: argparse.ArgumentParser, *, seeds: bool = True) -> None:
    add = parser.add_argument
    add("scenario", help="a TOML file, or the name of a ready scenario, such as geant")
    add("--protocol", action="append", metavar="A,B", help="only these labels or protocols")
    if seeds:
        add("--seeds", type=int, metavar="N", help="replications: seeds 1 to N")
    add("--set", action="append", default=[], metavar="KEY=VALUE", help="as network.buffer=50")
    add("--jobs", type=int, metavar="N", help="processes (by default one for each core)")
    add("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")
    add("--out", type=Path, metavar="DIR", help="save here, or resume (results/NAME-1, -2, …)")
    add("--no-plots", action="store_true", help="draw no figures and no report")


def execute(options: argparse.Namespace) -> dict[str, Any]:
    from antroute.cli.terminal import progress, say, show
    from antroute.study import batch, tables

    with progress("Simulating") as update:
        result = batch.run(options.scenario, **arguments(options, resume=False), progress=update)
    if not options.json:
        incidents = tables.incident_tables(result)
        show(tables.comparison_table(result))
        show(tables.difference_table(result))
        show(tables.path_table(result))
        for table in incidents[:MOST_INCIDENTS_SHOWN]:
            show(table)
        if len(incidents) > MOST_INCIDENTS_SHOWN:
            say(f"All {len(incidents):,} events are in incidents.csv.")
    return conclude(result, options)


def arguments(options: argparse.Namespace, *, resume: bool) -> dict[str, Any]:
    """The options as `run` and `sweep` take them."""
    from antroute.study.scenario import parse_value
    from antroute.study.store import Numbered

    labels = [label.strip() for label in ",".join(options.protocol or []).split(",")]
    pairs = (key_and_value("--set", text) for text in options.set)
    return {
        "protocols": options.protocol and [label for label in labels if label],
        **({"seeds": options.seeds} if "seeds" in options else {}),
        "settings": {key: parse_value(value) for key, value in pairs},
        "jobs": options.jobs,
        "scheduler": options.scheduler,
        "out": options.out or Numbered(RESULTS, resume),
    }


def key_and_value(option: str, text: str) -> tuple[str, str]:
    key, _, value = (part.strip() for part in text.partition("="))
    if not (key and value):
        raise InputError(f"{option} {text}: write a key and a value, as in network.buffer=50")
    return key, value


def conclude(
    result: "Comparison | Sweep | EvaporationStudy", options: argparse.Namespace
) -> dict[str, Any]:
    """Say what was assumed, draw the figures, and say where everything is."""
    from antroute.cli.terminal import note, say
    from antroute.study.loading import load

    if not options.json:
        for assumption in result.assumptions:
            say(f"Assumed: {assumption}")
    note(f"Saved in {result.folder}")
    if result.folder and not options.no_plots:
        # Like the tables beside them, the figures cover the folder's earlier runs too.
        note(f"Open {report.save(load(result.folder), result.folder)[-1]}")
    return result.to_dict()
