"""Write the report of stored results again, or export their figures and tables."""

import argparse
import os
from dataclasses import replace
from pathlib import Path
from typing import Any

from antroute import report
from antroute.cli.batch import add_protocols, names
from antroute.errors import InputError

_OF_RUNS = ("protocol", "router", "destination", "gif")
_OF_EXPORTS = ("only", "width", "out")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="where a command saved results")
    parser.set_defaults(compiles=False)
    add = parser.add_argument_group("for a paper").add_argument
    several: dict[str, Any] = {"action": "extend", "type": names, "metavar": "A,B"}
    add("--export", **several, help="in place of the report, write pdf, svg, png or tex files")
    add("--only", **several, help="only these figures or tables, such as over-time or links")
    add("--width", help="of the figures: column (the default), page, or a length such as 8.5cm")
    add("--out", type=Path, metavar="FOLDER", help="where the files go (DIR/export)")
    group = parser.add_argument_group("for the results of `antroute run`")
    add_protocols(group, "only these protocols, in this order")
    add = group.add_argument
    add("--router", metavar="NAME", help="the router whose trails are drawn")
    add("--destination", metavar="NAME", help="the destination of those trails")
    add("--gif", type=Path, metavar="FILE", help="also export the replay as an animated GIF")


def execute(options: argparse.Namespace) -> dict[str, Any]:
    from antroute.cli.terminal import say
    from antroute.storage.folder import Store

    folder = options.folder.expanduser()
    # `solve --out` makes a folder for each result, inside the one that it is given.
    solved = list(folder.glob("result.json"))
    try:
        kind = "solve" if solved else Store(folder).kind
    except InputError:
        if not (solved := sorted(folder.glob("*/result.json"), key=os.path.getmtime, reverse=True)):
            raise
        kind = "solve"
    if kind != "run":
        _refuse(options, _OF_RUNS, "the results of `antroute run`")
    if not options.export:
        _refuse(options, _OF_EXPORTS, "--export")
    files = _of_solver(solved, options) if kind == "solve" else _of_study(folder, options)
    if not options.json:
        say("\n".join(str(path) for paths in files.values() for path in paths))
    whole = {key: [str(path.resolve()) for path in paths] for key, paths in files.items()}
    return {key: paths if key == "files" else paths[0] for key, paths in whole.items()}


def _refuse(options: argparse.Namespace, given: tuple[str, ...], needed: str) -> None:
    for name in given:
        if getattr(options, name):
            raise InputError(f"--{name} needs {needed}; leave it out")


def _of_study(folder: Path, options: argparse.Namespace) -> dict[str, list[Path]]:
    from antroute.studies.loading import load

    result: Any = load(folder)
    if options.protocol:
        runs = (run for label in dict.fromkeys(options.protocol) for run in result.runs_of(label))
        result = replace(result, runs=tuple(runs))
    choices = {name: own for name in ("router", "destination") if (own := getattr(options, name))}
    files = {"gif": [report.gif(result, options.gif, options.destination)]} if options.gif else {}
    if not options.export:
        return files | {"path": report.save(result, folder, **choices)[-1:]}
    out, wanted = options.out or folder / "export", options.only or ()
    choices["width"] = options.width or "column"
    return files | {"files": report.export(result, out, options.export, only=wanted, **choices)}


def _of_solver(results: list[Path], options: argparse.Namespace) -> dict[str, list[Path]]:
    from antroute.report.html.solver import stored_page

    if options.export:
        raise InputError(
            "--export needs the problem, which a solver's folder lacks; "
            "give the result of `antroute.solve` to `antroute.report.export` in Python"
        )
    folders = (result.parent for result in results)
    pages = [report.write(at / report.REPORT, stored_page(at).html.encode()) for at in folders]
    return {"path": pages[:1]} | ({"files": pages[1:]} if pages[1:] else {})
