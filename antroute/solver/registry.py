"""The built-in problems and update rules, by name. Nothing is imported until it is used."""

import inspect
from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, NamedTuple

from antroute.errors import InputError, suggest
from antroute.solver.settings import require_word

if TYPE_CHECKING:
    from antroute.solver.colony import Rule
    from antroute.solver.problem import Problem


class Option(NamedTuple):
    """A keyword of a problem's `load`, which is also a flag of `antroute solve`."""

    name: str
    type: Callable[[str], Any]
    help: str


class Kind(NamedTuple):
    """A problem whose `load(source, **options)` is in `antroute.solver.problems.<module>`."""

    module: str
    suffixes: tuple[str, ...] = ()
    options: tuple[Option, ...] = ()


def on_or_off(word: str) -> bool:
    """Argparse names this function when it refuses a word."""
    return bool(("off", "on").index(word.lower()))


_METHOD = Option("method", str, "continuous: orthogonal or recursive; csp: propagate or repair")
_PROPAGATION = Option("propagation", on_or_off, "csp, sequencing: on, or off as a control")

PROBLEMS: dict[str, Kind] = {
    "tsp": Kind(
        "tsp",
        (".tsp", ".atsp", ".csv", ".tsv", ".xlsx", ".xls", ".ods"),
        (Option("tour", str, "tsp: a TSPLIB tour file to start from"),),
    ),
    "dynamic-tsp": Kind(
        "dynamic_tsp",
        (),
        (
            Option("change", str, "dynamic-tsp: weights (the default) or cities"),
            Option("magnitude", float, "dynamic-tsp: the share that each change alters (0.25)"),
            Option("period", int, "dynamic-tsp: tours built between changes (2.5 a city)"),
            Option("changes", int, "dynamic-tsp: how many (100)"),
            Option("on_change", str, "dynamic-tsp: keep the trails, or restart as a control"),
            Option("environment", int, "dynamic-tsp: the seed of the changes (0)"),
        ),
    ),
    "partition": Kind(
        "partition",
        (".graph", ".metis"),
        (
            Option("parts", int, "partition: how many parts (2)"),
            Option("imbalance", float, "partition: a part's most above an even share (0.03)"),
            Option("levels", int, "partition: the most levels; 1 turns coarsening off"),
        ),
    ),
    "qap": Kind("qap", (".dat", ".qap")),
    "colouring": Kind(
        "colouring",
        (".col", ".b", ".clq"),
        (Option("colours", int, "colouring: use at most this many, and count the clashes"),),
    ),
    "open-shop": Kind("open_shop", (), (Option("width", int, "open-shop: the beam's width"),)),
    "csp": Kind("csp", (".xml", ".xcsp"), (_METHOD, _PROPAGATION)),
    "sequencing": Kind(
        "sequencing",
        (".tw", ".tsptw"),
        (_PROPAGATION, Option("objective", str, "sequencing: setups (the default) or makespan")),
    ),
    "continuous": Kind(
        "continuous",
        (".py",),
        (
            _METHOD,
            Option("evaluations", int, "continuous: calls of the function (10,000 a parameter)"),
        ),
    ),
    "k-tree": Kind("k_tree", (".stp",), (Option("k", int, "k-tree: the edges in the tree"),)),
    "bridge": Kind("bridge"),
}

ALGORITHMS = {
    "focused": "problems.tsp.focused:Focused",
    "ant-system": "rules:AntSystem",
    "elitist": "rules:Elitist",
    "rank": "rules:RankBased",
    "iteration-best": "rules:IterationBest",
    "best-so-far": "rules:BestSoFar",
    "colony-system": "rules:ColonySystem",
    "max-min": "rules:MaxMin",
    "adaptive": "rules:Adaptive",
    "hyper-cube": "rules:HyperCube",
    "population": "rules:Population",
    "gradient": "learning:Gradient",
    "cross-entropy": "learning:CrossEntropy",
}

_ACRONYMS = {"as": "ant-system", "acs": "colony-system", "mmas": "max-min", "p-aco": "population"}


def load(source: Any, problem: str | None = None, **options: Any) -> "Problem":
    """Read a file, or wrap an array or graph, as the named problem.

    Without a name, a file's suffix decides, and anything else is a travelling salesman problem.
    """
    return loader(source, problem, options)()


def loader(source: Any, problem: str | None, options: dict[str, Any]) -> Callable[[], "Problem"]:
    """Import the problem's code and check the options' names. Returns the rest of `load`."""
    if isinstance(source, str | Path):
        source = Path(source)
        source.stat()
        problem = problem or problem_of(source)
        if problem is None:
            raise InputError(
                f"{source}: its suffix names no problem; give --problem, "
                f"one of {', '.join(PROBLEMS)}"
            )
    name = (problem or "tsp").lower()
    require_word("problem", name, PROBLEMS)
    read = import_module(f"antroute.solver.problems.{PROBLEMS[name].module}").load
    known = list(inspect.signature(read).parameters)[1:]
    for option in options.keys() - known:
        remedy = suggest(option, known) if known else "leave it out"
        raise InputError(f"problem {name!r} has no option {option!r}; {remedy}")
    return partial(read, source, **options)


def problem_of(path: Path) -> str | None:
    """The problem that a file's suffix stands for, if any."""
    from antroute.tabular.files import unpacked  # not above, as it brings NumPy into `--help`

    suffix = unpacked(path).suffix.lower()
    return next((name for name, kind in PROBLEMS.items() if suffix in kind.suffixes), None)


def algorithm_name(name: str) -> str:
    """An algorithm's own name, given that or its usual acronym."""
    known = _ACRONYMS.get(name.lower(), name.lower())
    require_word("algorithm", known, ALGORITHMS)
    return known


def rule_of(algorithm: str) -> "type[Rule]":
    """The update rule of a built-in algorithm."""
    return resolve_name(f"antroute.solver.{ALGORITHMS[algorithm]}")
