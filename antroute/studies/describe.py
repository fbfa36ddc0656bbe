"""`info`: what was read from a topology, or from one of the solver's instances."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from antroute.errors import InputError
from antroute.network.readers.formats import format_of
from antroute.network.summary import describe_topology
from antroute.solver import registry
from antroute.tabular.files import read_text, unpacked
from antroute.tabular.sheets import TABLES

# These may be topologies too, or code that reading would run.
_NEEDS_SAYING = (*TABLES, ".xml", ".py")


def info(source: Any = None, problem: str | None = None, **options: Any) -> dict[str, Any]:
    """Describe a topology, or an instance of a `problem`. With no source, list the names.

    Args:
        source: A topology in any form that a scenario takes, or one of the solver's instances.
        problem: The solver's problem to read it as. By default, a file's suffix decides.
        options: For a topology, `default_capacity` and `default_delay` fill gaps, `capacity_unit`
            and `delay_unit` give the unit of bare numbers, and `matrix` is traffic to check
            against it. An instance takes the options of its problem.
    """
    options = {name: value for name, value in options.items() if value is not None}
    if isinstance(source, str | Path) and Path(source).suffix.lower() == ".toml":
        raise InputError(f"{source} is a scenario; give the topology that its [network] names")
    if (problem := problem or _problem_in(source)) is None:
        return describe_topology(source, **options)
    if source is None:
        raise InputError(f"give the file that holds the {problem} instance")
    return {"problem": problem} | registry.load(source, problem, **options).describe()


def _problem_in(source: Any) -> str | None:
    if not isinstance(source, str | Path):
        return None
    problem = registry.problem_of(path := Path(source))
    if not problem or unpacked(path).suffix.lower() in _NEEDS_SAYING:
        return None
    with suppress(InputError):  # METIS and REPETITA both end in .graph
        return problem if format_of(read_text(path)) == "table" else None
    return problem
