"""The `antroute` command. Each subcommand is a module with `configure` and `execute`.

Those modules import the rest of the package inside `execute`, so that `--help` answers at once.
"""

import argparse
import atexit
import gc
import io
import json
import os
import sys
from collections.abc import Sequence
from contextlib import nullcontext, redirect_stdout
from importlib import import_module

from antroute import __version__
from antroute.errors import InputError

COMMANDS = ["run", "lab", "sweep", "evaporation", "failures", "info", "solve", "report", "paper"]


def main(arguments: Sequence[str] | None = None) -> int:
    options = _parser().parse_args(arguments)
    if arguments is None:  # the process is ours
        _spare_the_collector()
    try:
        _execute(options)
    except BrokenPipeError:  # as under `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (InputError, OSError) as error:
        return _fail(str(error), 2)
    except MemoryError:
        return _fail("out of memory; try fewer --jobs, or a smaller input", 2)
    except KeyboardInterrupt:
        return _fail("interrupted", 130)
    return 0


def _execute(options: argparse.Namespace) -> None:
    from antroute.cli.terminal import compile_note, logged_notes

    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    with (
        compile_note() if options.compiles else nullcontext(),
        logged_notes(),
        # What a user's protocol prints must stay out of the document.
        redirect_stdout(sys.stderr if options.json else sys.stdout),
    ):
        document = options.execute(options)
    if options.json:
        print(json.dumps(document, allow_nan=False), flush=True)
    if "unfinished" in document:  # the command has shown what it had when it was interrupted
        raise KeyboardInterrupt
    if "afterwards" in options:  # the command goes on once its document is out, as a server does
        options.afterwards()


def _spare_the_collector() -> None:
    """Its passes over the libraries' objects, and the last at exit, take a third of a small job."""
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)


def _fail(message: str, status: int) -> int:
    from antroute.cli.terminal import printable

    print(f"antroute: {printable(message)}", file=sys.stderr)
    return status


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="antroute", description="Simulate network routing by ants, beside strong baselines."
    )
    parser.add_argument("--version", action="version", version=f"antroute {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name in COMMANDS:
        module = import_module(f"antroute.cli.{name}")
        command = commands.add_parser(name, help=module.__doc__, description=module.__doc__)
        command.set_defaults(execute=module.execute, compiles=True)
        module.configure(command)
        command.add_argument("--json", action="store_true", help="print one JSON document")
    return parser
