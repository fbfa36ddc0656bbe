"""The page of one or more runs of the static solver."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import fields
from pathlib import Path
from statistics import fmean
from typing import Any

from matplotlib.figure import Figure

from antroute.errors import InputError
from antroute.report import markup
from antroute.report.markup import Page, folded, gallery, section, table, tag
from antroute.report.solver import pictures as draw
from antroute.solver.api import SolveResult
from antroute.solver.settings import Settings
from antroute.study.statistics import estimate
from antroute.study.tables import Table

Results = SolveResult | Sequence[SolveResult]
Record = dict[str, Any]  # a run, as `as_dict` gives it

STORED = "result.json"
CAPTIONS = {
    "solution": "The best solution found.",
    "convergence": "The best cost so far against time, for every run.",
    "evaporation": "Recovery after each change of the problem, and offline performance.",
    "trails": "The best run’s trails, as its search left them.",
}


def figures(result: Results) -> dict[str, Figure]:
    return draw(result)


def page(result: Results, pictures: Mapping[str, bytes]) -> Page:
    return _page(_records(result), pictures)


def stored_page(folder: Path) -> Page:
    """From what `antroute solve --out` saved. The instance is not needed."""
    files = (folder / f"{name}.png" for name in CAPTIONS)
    pictures = {file.stem: file.read_bytes() for file in files if file.is_file()}
    try:
        document = json.loads((folder / STORED).read_bytes())
        return _page(document.get("runs", [document]), pictures)
    except (ValueError, LookupError, TypeError, AttributeError):
        raise InputError(f"{folder / STORED} is not a result of `antroute solve`") from None


def brief(result: Results) -> str:
    runs = _records(result)
    return markup.brief(_finding(runs), [_table(runs)])


def _records(result: Results) -> list[Record]:
    return [run.as_dict() for run in ([result] if isinstance(result, SolveResult) else result)]


def _page(runs: list[Record], pictures: Mapping[str, bytes]) -> Page:
    best = _best(runs)
    facts = [
        [name.replace("_", " "), _text(value)]
        for name, value in best.items()
        if isinstance(value, str | int | float) and name not in ("name", "solution")
    ]
    solution = json.dumps(best["solution"], ensure_ascii=False)
    parts = [
        table(_table(runs)),
        section("Figures", gallery(pictures, CAPTIONS)),
        folded("The best run and its settings", table(Table("", ["", "value"], facts))),
        folded("Its solution", tag("pre", solution, "card")),
    ]
    return markup.document("solver", best["name"], "", _finding(runs), parts)


def _best(runs: list[Record]) -> Record:
    return min(runs, key=lambda run: (run["cost"] is None, run["cost"] or 0))


def _finding(runs: list[Record]) -> str:
    best = _best(runs)
    if best["cost"] is None:
        return "No ant found a solution."
    which = f"The best of {len(runs):,} runs" if len(runs) > 1 else "The run"
    proof = "It is optimal." if best["stopped_by"] == "optimal" else "It is not proved optimal."
    return (
        f"{which}, {best['algorithm']} with seed {best['seed']}, found a solution of cost "
        f"{_text(best['cost'])} among the {best['solutions']:,} that it built in "
        f"{best['seconds']:.3g} s. {proof}"
    )


def _table(runs: list[Record]) -> Table:
    """A row for the runs that differ only in seed."""
    settings = [field.name for field in fields(Settings)]
    groups: dict[str, list[Record]] = {}
    for algorithm in dict.fromkeys(run["algorithm"] for run in runs):
        alike = [run for run in runs if run["algorithm"] == algorithm]
        varied = [k for k in settings if k != "seed" and len({run[k] for run in alike}) > 1]
        for run in alike:
            label = ", ".join([algorithm, *(f"{key} {run[key]}" for key in varied)])
            groups.setdefault(label, []).append(run)
    own = [key for key, value in _best(runs).items() if isinstance(value, float)]
    details = [key for key in own if key not in ("cost", "seconds", *settings)]
    rows = []
    for label, group in groups.items():
        costs = [run["cost"] for run in group if run["cost"] is not None]
        solved = f"{len(costs)} solved of " * (len(costs) < len(group)) + str(len(group))
        best, worst = (_text(pick(costs, default=None)) for pick in (min, max))
        means = (_mean([run.get(key) for run in group]) for key in details)
        built, seconds = (fmean(run[key] for run in group) for key in ("solutions", "seconds"))
        effort = f"{built:,.0f}", f"{seconds:.2f}"
        rows.append([label, solved, best, _mean(costs), worst, *means, *effort])
    titles = (key.replace("_", " ") for key in details)
    header = ["algorithm", "runs", "best", "mean", "worst", *titles, "solutions", "seconds"]
    return Table("Costs", header, rows, ["± half the 95% interval."] * (len(runs) > len(rows)))


def _mean(values: list[float | None]) -> str:
    value = estimate(values)
    half = f" ± {float(f'{value.half_width:.2g}'):,.10g}" if value.half_width else ""
    return _text(value.mean and float(f"{value.mean:.7g}")) + half


def _text(value: Any) -> str:
    return "–" if value is None else f"{value:,.10g}" if type(value) in (int, float) else str(value)
