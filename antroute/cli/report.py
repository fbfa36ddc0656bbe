"""Write the HTML report and figures of stored results."""

import argparse
from dataclasses import replace
from pathlib import Path
from typing import Any

from antroute import report
from antroute.cli.batch import add_protocols
from antroute.errors import InputError

_CHOICES = ("protocol", "router", "destination", "gif")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="where a command saved results")
    parser.set_defaults(compiles=False)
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
    kind = "solve" if (folder / "result.json").is_file() else Store(folder).kind
    given = [name for name in _CHOICES if getattr(options, name)]
    if given and kind != "run":
        raise InputError(f"--{given[0]} needs the results of `antroute run`; leave it out")
    files = _of_comparison(folder, options) if kind == "run" else {"path": _of(kind, folder)}
    if not options.json:
        say("\n".join(map(str, files.values())))
    return {key: str(path.resolve()) for key, path in files.items()}


def _of_comparison(folder: Path, options: argparse.Namespace) -> dict[str, Path]:
    from antroute.studies.loading import load

    result: Any = load(folder)
    labels = dict.fromkeys(options.protocol or ())
    runs = tuple(run for label in labels for run in result.runs_of(label))
    result = replace(result, runs=runs or result.runs)
    files = {"gif": report.gif(result, options.gif, options.destination)} if options.gif else {}
    saved = report.save(result, folder, router=options.router, destination=options.destination)
    return files | {"path": saved[-1]}


def _of(kind: str, folder: Path) -> Path:
    from antroute.studies.loading import load

    if kind == "solve":
        from antroute.report.html.solver import stored_page

        return report.write(folder / report.REPORT, stored_page(folder).html.encode())
    return report.save(load(folder), folder)[-1]
