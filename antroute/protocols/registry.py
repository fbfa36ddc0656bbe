"""Finding a protocol by the name that a scenario gives it."""

import runpy
import sys
from importlib import import_module
from importlib.machinery import PathFinder
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from antroute.engine.controller import Controller
from antroute.engine.router import Protocol, Routing
from antroute.errors import InputError, suggest

BUILT_IN = {
    "trail": "trail.protocol:Trail",
    "gallager": "gallager.protocol:Gallager",
    "controller": "central:TrafficEngineer",
    "antnet": "antnet.protocol:AntNet",
    "antnet-fa": "antnet.protocol:AntNetFa",
    "static": "static:Static",
    "ospf": "ospf:Ospf",
    "ospf-lfa": "ospf_lfa:OspfLfa",
    "ospf-tilfa": "ospf_tilfa:OspfTiLfa",
    "ospf-tuned": "ospf_tuned:OspfTuned",
    "spf": "spf:Spf",
    "bellman-ford": "bellman_ford:BellmanFord",
    "q-routing": "q_routing:QRouting",
    "oracle": "oracle:Oracle",
}


def find_protocol(kind: str | type[Routing], base: Path = Path()) -> type[Routing]:
    """A built-in protocol, or `module:Class` from a file in `base` or an installed module."""
    if isinstance(kind, type):
        found = kind
    elif ":" in kind:
        found = load_class(kind, base)
    elif (name := kind.strip().lower().replace("_", "-")) in BUILT_IN:
        found = load_class(f"antroute.protocols.{BUILT_IN[name]}", base)
    else:
        raise InputError(
            f"unknown protocol {kind!r}; {suggest(kind, BUILT_IN)} "
            '(for a label of your own, add a line such as kind = "ospf")'
        )
    if not (isinstance(found, type) and issubclass(found, Protocol | Controller)):
        raise InputError(
            f"{kind!r} is not a protocol; make it a subclass of antroute.Protocol or Controller"
        )
    return found


def protocol_file(kind: str | type[Routing], base: Path) -> Path | None:
    """The file beside the scenario that defines a user's protocol, if there is one."""
    if isinstance(kind, type) or ":" not in kind:
        return None
    file = base / f"{kind.rpartition(':')[0].removesuffix('.py')}.py"
    return file if file.is_file() else None


def load_class(kind: str, base: Path) -> Any:
    """What `module:Class` names, in a file in `base` or in an installed module."""
    module, _, name = kind.rpartition(":")
    if file := protocol_file(kind, base):
        contents = _run(file)
    elif all(map(str.isidentifier, module.split("."))) and find_spec(module.partition(".")[0]):
        contents = vars(import_module(module))
    else:
        raise InputError(f"no module {module!r}; install it, or save it beside the scenario")
    if name not in contents:
        classes = (key for key, value in contents.items() if isinstance(value, type))
        raise InputError(f"{module} has no class {name!r}; {suggest(name, classes)}")
    return contents[name]


def _run(file: Path) -> dict[str, Any]:
    """Run a file, which may import those beside it. None of them is remembered afterwards, so an
    edit takes effect, and two folders may use the same names."""
    folder, known = file.resolve().parent, set(sys.modules)
    sys.path.insert(0, str(folder))
    try:
        return runpy.run_path(str(file), run_name=file.stem)
    finally:
        sys.path.remove(str(folder))
        for name in sys.modules.keys() - known:
            top = name.partition(".")[0]
            if top not in known and PathFinder.find_spec(top, [str(folder)]):
                del sys.modules[name]
