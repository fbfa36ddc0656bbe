"""`info`: what was read from a topology, or from one of the solver's instances."""

from pathlib import Path
from typing import Any

from antroute.errors import InputError
from antroute.network.readers.formats import format_of
from antroute.network.readers.source import read_bytes
from antroute.network.summary import describe_topology
from antroute.solver import registry

_NEEDS_SAYING = (".csv", ".tsv", ".xml", ".py")  # topologies too, or code that reading would run


def info(source: Any = None, problem: str | None = None, **options: Any) -> dict[str, Any]:
    """Describe a topology, or an instance of a `problem`. With no source, list the names.

    A topology takes the options `default_capacity`, `default_delay` and `matrix`.
    """
    options = {name: value for name, value in options.items() if value is not None}
    if (problem := problem or _problem_in(source)) is None:
        return describe_topology(source, **options)
    if source is None:
        raise InputError(f"give the file that holds the {problem} instance")
    return {"problem": problem} | registry.load(source, problem, **options).describe()


def _problem_in(source: Any) -> str | None:
    if not isinstance(source, str | Path) or Path(source).suffix.lower() in _NEEDS_SAYING:
        return None
    problem = registry.problem_of(Path(source))
    # METIS and REPETITA both end in .graph.
    known = problem and Path(source).is_file() and format_of(read_bytes(Path(source))) != "csv"
    return None if known else problem
