"""`solve` and its result."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields, replace
from typing import Any, TypeVar

import numpy as np

from antroute.errors import InputError, suggest
from antroute.shown import Shown
from antroute.solver.colony import Rule
from antroute.solver.problem import Problem
from antroute.solver.registry import algorithm_name, loader, rule_of
from antroute.solver.search import Clock, Progress, Search
from antroute.solver.settings import Settings, Stop

Run = TypeVar("Run")


@dataclass(frozen=True)
class SolveResult(Shown):
    """What `solve` found.

    Attributes:
        cost: The best solution's cost, computed again from the input. Infinite if there is none.
        solution: That solution in the input's own terms, or None if every ant failed.
        solutions: How many solutions the ants built or tried.
        iterations: How many times the colony built solutions and updated its trails.
        seconds: The time taken, apart from compiling and loading code.
        stopped_by: The limit that was met ("time", "iterations", "target" or "stagnation"), or
            "optimal", "interrupted" or "finished".
        details: The problem's own figures, such as a colouring's lower bound.
        settings: The colony's parameters, with every default filled in.
        history: The seconds, iterations, solutions and cost at each improvement.
        trails: The last colony's table of trails, or None if no colony was needed.
        problem: The `Problem` that was searched.
    """

    cost: float
    solution: Any = field(repr=False)
    solutions: int
    iterations: int
    seconds: float
    stopped_by: str
    details: dict[str, Any]
    settings: Settings = field(repr=False)
    history: list[Progress] = field(repr=False)
    trails: np.ndarray | None = field(repr=False)
    problem: Problem = field(repr=False)

    def as_dict(self) -> dict[str, Any]:
        """The document that `antroute solve --json` prints."""
        plain = "solution", "solutions", "iterations", "seconds", "stopped_by"
        return {
            "name": self.problem.name,
            "cost": self.cost if math.isfinite(self.cost) else None,
            "measure": self.problem.measure,
            **self.details,
            **{name: getattr(self, name) for name in plain},
            **asdict(self.settings),
            "history": [
                {**entry._asdict(), "cost": float(entry.cost)}
                for entry in self.history
                if math.isfinite(entry.cost)
            ],
        }


def solve(
    source: Any,
    problem: str | None = None,
    *,
    algorithm: str | type[Rule] | None = None,
    watch: Callable[[Progress], None] | None = None,
    **options: Any,
) -> SolveResult:
    """Search for a solution of least cost with an ant colony.

    The search ends at the first limit that it meets. With no limit, or only a target, it takes ten
    seconds at most. Ctrl-C ends it with the best solution so far.

    Args:
        source: A file's path, an array, a dict, a NetworkX graph, or a `Problem` of your own.
        problem: What to read it as, such as "tsp", "colouring" or "qap". By default a file's
            suffix decides, and any other source is a travelling salesman's.
        algorithm: The rule that updates the trails: a name such as "max-min", or a subclass of
            `Rule`. Each problem has its own default.
        watch: A function that is given the `Progress`, up to ten times a second.
        **options: The problem's own, such as `colours`, and any of the following.
        time: A limit in seconds, apart from compiling and loading code.
        iterations: A limit on the colony's iterations.
        target: A cost that is good enough.
        stagnation: A limit on the iterations without a better solution.
        seed: The seed of all random choices (1).
        threads: How many threads share the ants (1).
        ants: How many ants build a solution in each iteration.
        alpha: The exponent of the trail in an ant's choice.
        beta: The exponent of the heuristic value in that choice.
        greed: The chance that an ant takes the strongest option outright.
        evaporation: The share of each trail that is lost in an update.
        floor: The lowest trail under "max-min", as a share of the highest.
        step: The learning rate of "gradient".
        elite: The share of the solutions that "cross-entropy" learns from.
        local_search: Whether each solution is improved after it is built.
        frozen: Whether the trails never change, as a control that shows what they add.
    """
    clock = Clock()
    options = {name: value for name, value in options.items() if value is not None}
    stop, chosen = Stop(**_take(options, Stop)), _take(options, Settings)
    with clock.running():
        instance = _instance(source, problem, options, clock)
        with clock.paused():  # the rule's module is imported here
            settings, rule = _configure(instance, algorithm, chosen)
        instance = instance.prepare(settings)
        if stop == Stop(target=stop.target):
            patience = instance.patience if stop.target is None else None
            stop = replace(stop, time=instance.seconds, stagnation=patience)
        search = Search(instance, settings, rule, stop, clock, watch)
        search.execute(instance.plan)
    return _result(instance, search)


def grouped(
    runs: Sequence[Run],
    settings_of: Callable[[Any], Mapping[str, Any]] = lambda result: vars(result.settings),
) -> dict[str, list[Run]]:
    """Runs that differ only in seed, under their algorithm and whatever else sets them apart."""
    names = [each.name for each in fields(Settings) if each.name != "seed"]
    settings = [settings_of(run) for run in runs]
    varied = {}
    for algorithm in {own["algorithm"] for own in settings}:
        alike = [own for own in settings if own["algorithm"] == algorithm]
        varied[algorithm] = [name for name in names if len({own[name] for own in alike}) > 1]
    groups: dict[str, list[Run]] = {}
    for run, own in zip(runs, settings, strict=True):
        apart = (f"{name} {own[name]}" for name in varied[own["algorithm"]])
        groups.setdefault(", ".join([own["algorithm"], *apart]), []).append(run)
    return groups


def _configure(
    problem: Problem, algorithm: str | type[Rule] | None, chosen: dict[str, Any]
) -> tuple[Settings, type[Rule]]:
    """The settings and rule for a problem, given what the user has `chosen`."""
    algorithm = algorithm or problem.algorithm
    if isinstance(algorithm, type):
        name, rule = algorithm.__name__, algorithm
    else:
        name = algorithm_name(algorithm)
        rule = rule_of(name)
    return Settings(algorithm=name, **rule.defaults | problem.defaults(name) | chosen), rule


def _take(options: dict[str, Any], kind: type) -> dict[str, Any]:
    return {f.name: options.pop(f.name) for f in fields(kind) if f.name in options}


def _instance(source: Any, problem: str | None, options: dict[str, Any], clock: Clock) -> Problem:
    if not isinstance(source, Problem):
        with clock.paused():
            load = loader(source, problem, options)
        return load()
    for name in options:
        known = [f.name for f in (*fields(Stop), *fields(Settings))]
        raise InputError(f"solve has no option {name!r}; {suggest(name, known)}")
    return source


def _result(problem: Problem, search: Search) -> SolveResult:
    progress, reason = search.progress(), search.reason()
    cost, answer, details = math.inf, None, {}
    if search.best is not None:
        answer = problem.answer(search.best.value)
        cost = np.asarray(problem.check(answer)).item()
        rounding = 1e-9 * max(problem.cancelling, 1)
        if not math.isclose(cost, search.best.cost, rel_tol=1e-6, abs_tol=rounding):
            raise RuntimeError(f"the search's cost of {search.best.cost} checks as {cost}")
        details = problem.details(answer)
    return SolveResult(
        cost=cost,
        solution=answer,
        solutions=progress.solutions,
        iterations=progress.iterations,
        seconds=progress.seconds,
        stopped_by=reason or "finished",
        details=details,
        settings=search.settings,
        history=search.history,
        trails=search.colony.trails if search.colony else None,
        problem=problem,
    )
