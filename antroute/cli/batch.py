"""What the commands that run a batch of simulations share: their options, and how they end."""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import Any

from antroute import report
from antroute.errors import InputError

RESULTS = Path("results")
MOST_ASSUMED = 4  # lines, unless all are asked for


def add_scenario(parser: argparse.ArgumentParser, *, seeds: bool = True) -> None:
    add = parser.add_argument
    add("scenario", help="a TOML file, or the name of a ready scenario, such as geant")
    add_protocols(parser, "only these labels or protocols")
    if seeds:
        add("--seeds", type=int, metavar="N", help="replications: seeds 1 to N")
    add("--set", action="append", default=[], metavar="KEY=VALUE", help="as network.buffer=50")
    add_execution(parser, "save here, or resume (results/NAME-1, -2, …)")


def add_protocols(parser: argparse._ActionsContainer, meaning: str) -> None:
    parser.add_argument("--protocol", action="extend", type=names, metavar="A,B", help=meaning)


def add_execution(parser: argparse.ArgumentParser, out: str) -> None:
    add = parser.add_argument
    add("--jobs", type=int, metavar="N", help="processes (by default one for each core)")
    add("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")
    add("--out", type=Path, metavar="DIR", help=out)
    add("--no-plots", dest="draws", action="store_false", help="draw no figures and no report")


def perform(
    study: Callable[..., Any], options: argparse.Namespace, *, resume: bool = True, **own: Any
) -> Any:
    """Call a study with the options of `add_scenario` and its `own`, behind a progress bar."""
    from antroute.cli.terminal import progress
    from antroute.storage.folder import Numbered

    own |= {key: getattr(options, key) for key in ("seeds", "jobs", "scheduler") if key in options}
    own |= {"protocols": options.protocol, "settings": settings(options)}
    out = options.out or Numbered(RESULTS, resume)
    with progress("Working") as update:
        return study(options.scenario, **own, out=out, progress=update)


def settings(options: argparse.Namespace) -> dict[str, Any]:
    from antroute.scenario.reading import parse_value

    pairs = (key_and_value("--set", text) for text in options.set)
    return {key: parse_value(value) for key, value in pairs}


def key_and_value(option: str, text: str) -> tuple[str, str]:
    key, _, value = (part.strip() for part in text.partition("="))
    if not (key and value):
        raise InputError(f"{option} {text}: write a key and a value, as in network.buffer=50")
    return key, value


def conclude(
    result: Any, options: argparse.Namespace, *, brief: bool = False, **how: Any
) -> dict[str, Any]:
    """Show a result and what was assumed, draw its figures, and say where everything is.

    `brief` drops the columns that do not fit, and `how` is for `report.summary`.
    """
    from antroute.cli.terminal import say, show_summary

    if not options.json:
        show_summary(report.summary(result, **how), brief=brief)
        shown = result.assumptions[: None if getattr(options, "full", True) else MOST_ASSUMED]
        for assumption in shown:
            say(f"Assumed: {assumption}")
        if rest := len(result.assumptions) - len(shown):
            say(f"Assumed: {rest} more, which --full and the report list.")
    draw(result.folder, options)
    return result.to_dict() if options.json else {}


def draw(folder: Path, options: argparse.Namespace) -> None:
    """Make the report of all that a folder holds, as its tables are, and say where it is."""
    from antroute.cli.terminal import note
    from antroute.studies.loading import load

    note(f"Saved in {folder}")
    if options.draws:
        note(f"Open {report.save(load(folder), folder)[-1]}")


def names(text: str) -> list[str]:
    """The items of a list such as "a, b"."""
    return list(filter(None, map(str.strip, text.split(","))))
