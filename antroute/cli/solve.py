"""Solve a static problem, such as a travelling salesman's, with an ant colony."""

import argparse
import itertools
import math
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from antroute.solver.registry import ALGORITHMS, PROBLEMS, Option, algorithm_name
from antroute.solver.settings import require

if TYPE_CHECKING:
    from antroute.solver.api import SolveResult

_LIMITS = (
    Option("time", float, "seconds for each run (10 if no limit is given)"),
    Option("iterations", int, "stop after this many iterations"),
    Option("target", float, "stop at this cost or below"),
    Option("stagnation", int, "stop after this many iterations without a better solution"),
)
_COLONY = (
    Option("threads", int, "threads to share the ants among (1)"),
    Option("ants", int, "solutions built in each iteration"),
    Option("alpha", float, "the trail's exponent"),
    Option("beta", float, "the heuristic's exponent"),
    Option("greed", float, "the chance of taking the strongest option outright"),
    Option("floor", float, "MAX-MIN's lowest trail, as a share of its highest"),
    Option("step", float, "the gradient rule's learning rate"),
    Option("elite", float, "the share of solutions that the cross-entropy rule learns from"),
)
_OWN = tuple({o.name: o for kind in PROBLEMS.values() for o in kind.options}.values())


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", type=Path, help="the instance")
    add("--problem", help=f"{', '.join(PROBLEMS)}; by default the file's suffix decides")
    add("--algorithm", metavar="A,B", help=f"one or more of {', '.join(ALGORITHMS)}")
    add("--evaporation", type=rates, metavar="A,B", help="the share of a trail lost in each update")
    add("--seed", type=int, default=1, help="the first seed (1)")
    add("--seeds", type=int, default=1, metavar="N", help="runs of each algorithm (1)")
    add("--local-search", action=argparse.BooleanOptionalAction, help="improve each solution")
    add("--frozen", action="store_true", help="never change the trails, as a control")
    add("--out", type=Path, metavar="DIR", help="save the result and its pictures here")
    for title, options in ("limits", _LIMITS), ("colony", _COLONY), ("problems", _OWN):
        group = parser.add_argument_group(title)
        for name, kind, text in options:
            group.add_argument(f"--{name.replace('_', '-')}", type=kind, help=text)


def rates(text: str) -> list[float]:
    return [float(word) for word in text.split(",")]


def execute(options: argparse.Namespace) -> dict[str, Any]:
    from antroute.cli.terminal import note, progress
    from antroute.solver.api import solve

    require("seeds", options.seeds, 1, 10_000, whole=True)
    names = [algorithm_name(n.strip()) for n in (options.algorithm or "").split(",") if n.strip()]
    seeds = range(options.seed, options.seed + options.seeds)
    keys = [option.name for option in (*_LIMITS, *_COLONY, *_OWN)] + ["local_search", "frozen"]
    given = {key: getattr(options, key) for key in keys}
    if options.out:
        options.out.mkdir(parents=True, exist_ok=True)
    runs: list[SolveResult] = []
    plan = list(itertools.product(names or [""], options.evaporation or [None], seeds))
    try:
        for name, rate, seed in plan:
            with progress(f"{name or options.file.name}, seed {seed}") as update:
                given.update(
                    algorithm=name, evaporation=rate, seed=seed, watch=_watcher(options, update)
                )
                runs.append(solve(options.file, options.problem, **given))
            if runs[-1].stopped_by == "interrupted":
                break
    except KeyboardInterrupt:
        if not runs:
            raise
    best = min(runs, key=lambda run: run.cost)
    document = best.as_dict()
    if len(plan) > 1:
        document["runs"] = [run.as_dict() for run in runs]
        if unfinished := len(plan) - sum(run.stopped_by != "interrupted" for run in runs):
            document["unfinished"] = unfinished
    if not options.json:
        _show(best, document)
    if options.out:
        note(f"Saved in {_save(options.out, options.file.stem, runs, best, document)}")
    return document


def _watcher(options: argparse.Namespace, update: Callable[..., None]) -> Callable[..., None]:
    from antroute.solver.problem import Problem

    unlimited = not (options.iterations or options.stagnation)
    seconds = options.time or (Problem.seconds if unlimited else None) or math.inf
    iterations = options.iterations or math.inf
    return lambda now: update(
        max(now.seconds / seconds, now.iterations / iterations), f"best {now.cost:,.10g}"
    )


def _show(best: "SolveResult", document: dict[str, Any]) -> None:
    from antroute.cli.terminal import say, say_finding, show

    if runs := document.get("runs"):
        from antroute.report.text.solver import cost_table, finding, notice

        say_finding(f"{notice(runs, document.get('unfinished', 0))} {finding(runs)}".lstrip())
        show(cost_table(runs))
    outcome = f"{best.problem.measure} {best.cost:,.10g}"
    if best.solution is None:
        outcome = "no solution found"
    say(f"{best.problem.name}: {outcome}")
    for name, value in best.details.items():
        if isinstance(value, str | int | float):
            say(f"{name.replace('_', ' ')}: {value:{',.10g' if isinstance(value, float) else ''}}")
    say(
        f"{best.settings.algorithm}, seed {best.settings.seed}: {best.solutions:,} solutions in "
        f"{best.iterations:,} iterations and {best.seconds:.2f} s; stopped by: {best.stopped_by}"
    )
    if best.solution is not None:
        text = str(best.solution)
        say(text if len(text) <= 1000 else f"{text[:200]}… (--json or --out gives all of it)")


def _save(
    out: Path, stem: str, runs: "list[SolveResult]", best: "SolveResult", document: dict[str, Any]
) -> Path:
    """Write into a new folder under `out`, so that no earlier result is overwritten."""
    import json

    from antroute import report
    from antroute.report.html.solver import stored_page

    numbered = (out / f"{stem}-{number}" for number in itertools.count(1))
    folder = next(path for path in numbered if not path.exists())
    folder.mkdir()
    (folder / "result.json").write_text(json.dumps(document), encoding="utf-8")
    if best.solution is not None:
        for suffix, text in best.problem.files(best.solution).items():
            (folder / f"{stem}{suffix}").write_text(text, encoding="utf-8")
    report.save(runs, folder)
    if "unfinished" in document:  # the runs alone cannot tell that others were planned
        report.write(folder / report.REPORT, stored_page(folder).html.encode())
    return folder
