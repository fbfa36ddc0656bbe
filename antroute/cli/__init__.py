"""The `antroute` command. Each subcommand is a module with `configure` and `execute`.

Those modules import the rest of the package inside `execute`, so that `--help` answers at once.
"""

import argparse
import json
import sys
from collections.abc import Sequence
from importlib import import_module

from antroute.errors import InputError

COMMANDS: list[str] = ["run", "sweep", "solve"]


def main(arguments: Sequence[str] | None = None) -> int:
    options = _parser().parse_args(arguments)

    from antroute.cli.terminal import logged_notes, note
    from antroute.jit import on_compile

    try:
        compiling = on_compile(lambda: note("Compiling the kernels; later runs skip this step."))
        with compiling, logged_notes():
            document = options.execute(options)
        if options.json:
            print(json.dumps(document, allow_nan=False))
    except (InputError, OSError) as error:
        print(f"antroute: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("antroute: interrupted", file=sys.stderr)
        return 130
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="antroute", description="Simulate network routing by ants, beside strong baselines."
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name in COMMANDS:
        module = import_module(f"antroute.cli.{name}")
        command = commands.add_parser(name, help=module.__doc__, description=module.__doc__)
        module.configure(command)
        command.add_argument("--json", action="store_true", help="print one JSON document")
        command.set_defaults(execute=module.execute)
    return parser
