"""`solve` and its result."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields, replace
from typing import Any, TypeVar

import numpy as np

from antroute.errors import InputError, suggest
from antroute.results.shown import Shown
from antroute.solver.problem import Problem
from antroute.solver.registry import algorithm_name, loader, rule_of
from antroute.solver.rules import Rule
from antroute.solver.search import Clock, Progress, Search
from antroute.solver.settings import Settings, Stop

Run = TypeVar("Run")


@dataclass(frozen=True)
class SolveResult(Shown):
    """The best solution found, already checked. If every ant failed: None, at infinite cost."""

    cost: float
    solution: Any = field(repr=False)
    solutions: int  # how many were built
    iterations: int
    seconds: float
    stopped_by: str  # a field of `Stop`, "optimal", "interrupted" or "finished"
    details: dict[str, Any]
    settings: Settings = field(repr=False)
    history: list[Progress] = field(repr=False)  # an entry for each better solution
    trails: np.ndarray | None = field(repr=False)
    problem: Problem = field(repr=False)

    def as_dict(self) -> dict[str, Any]:
        """The document that `antroute solve --json` prints."""
        plain = "solution", "solutions", "iterations", "seconds", "stopped_by"
        return {
            "name": self.problem.name,
            "cost": self.cost if math.isfinite(self.cost) else None,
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
    """Solve a `Problem`, or a file, array or graph read as the named `problem`.

    `options` are the fields of `Stop` (time, iterations, target, stagnation) and of `Settings`
    (seed, threads, ants, evaporation, frozen, …), and the problem's own. With no limit but a
    target, the search takes ten seconds at most. `watch` is told the progress ten times a second.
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
        search.execute()
    return _result(search)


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


def _result(search: Search) -> SolveResult:
    problem, progress, reason = search.problem, search.progress(), search.reason()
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
