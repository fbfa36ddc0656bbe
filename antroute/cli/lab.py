"""Watch two protocols live in a browser, and change their network."""

import argparse
import sys
from contextlib import closing, redirect_stdout, suppress
from typing import Any

from antroute.cli import batch


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("scenario", nargs="?", help="a TOML file or a ready scenario (by default, a menu)")
    batch.add_protocols(parser, "the two to start with")
    add("--set", action="append", default=[], metavar="KEY=VALUE", help="as network.buffer=50")
    add("--port", type=int, default=0, help="the port to listen on (by default any free one)")
    add("--no-browser", dest="browser", action="store_false", help="only print the address")


def execute(options: argparse.Namespace) -> dict[str, Any]:
    from antroute.cli.terminal import say
    from antroute.lab.server import open_lab

    given = {"protocols": options.protocol, "port": options.port, "browser": options.browser}
    lab = open_lab(options.scenario, settings=batch.settings(options), **given)
    say(f"The lab is at {lab.url}\nPress Ctrl-C to stop it.")

    def serve() -> None:
        with closing(lab), suppress(KeyboardInterrupt), redirect_stdout(sys.stderr):
            lab.wait()

    options.afterwards = serve
    return {"url": lab.url}
