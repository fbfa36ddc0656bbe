"""Write the HTML report and figures of stored results."""

import argparse
from dataclasses import replace
from pathlib import Path
from typing import Any

from antroute.errors import InputError

_CHOICES = ("protocol", "router", "destination", "gif")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="where a command saved results")
    add = parser.add_argument_group("for the results of `antroute run`").add_argument
    add("--protocol", metavar="A,B", help="only these protocols, in this order")
    add("--router", metavar="NAME", help="the router whose trails are drawn")
    add("--destination", metavar="NAME", help="the destination of those trails")
    add("--gif", type=Path, metavar="FILE", help="also export the replay as an animated GIF")


def execute(options: argparse.Namespace) -> dict[str, Any]:
    from antroute import report
    from antroute.cli.terminal import say
    from antroute.study.archive import load
    from antroute.study.comparison import Comparison

    folder, document = options.folder.expanduser(), {}
    result = None if (folder / "result.json").is_file() else load(folder)
    if isinstance(result, Comparison):
        labels = dict.fromkeys(filter(None, map(str.strip, (options.protocol or "").split(","))))
        runs = tuple(run for label in labels for run in result.runs_of(label))
        result = replace(result, runs=runs or result.runs)
        if options.gif:
            document["gif"] = report.gif(result, options.gif, options.destination)
        files = report.save(result, folder, router=options.router, destination=options.destination)
    elif given := [name for name in _CHOICES if getattr(options, name)]:
        raise InputError(f"--{given[0]} needs the results of `antroute run`; leave it out")
    elif result is None:
        from antroute.report.pages.solver import stored_page

        files = [report.write(folder / report.REPORT, stored_page(folder).html.encode())]
    else:
        files = report.save(result, folder)
    document["path"] = files[-1]
    if not options.json:
        say("\n".join(map(str, document.values())))
    return {key: str(path.resolve()) for key, path in document.items()}
