"""The table that compares runs of the static solver, for the terminal and the page alike."""

from dataclasses import fields
from statistics import fmean
from typing import Any

from antroute.report.text.tables import TextTable
from antroute.results.statistics import estimate
from antroute.solver.api import grouped
from antroute.solver.settings import Settings

Document = dict[str, Any]  # a run, as `SolveResult.as_dict` gives it


def best_of(runs: list[Document]) -> Document:
    return min(runs, key=lambda run: (run["cost"] is None, run["cost"] or 0))


def cost_table(runs: list[Document]) -> TextTable:
    """A row for the runs that differ only in seed."""
    settings = [field.name for field in fields(Settings)]
    own = [key for key, value in best_of(runs).items() if isinstance(value, float)]
    details = [key for key in own if key not in ("cost", "seconds", *settings)]
    rows = []
    for label, group in grouped(runs, lambda run: run).items():
        costs = [run["cost"] for run in group if run["cost"] is not None]
        solved = f"{len(costs)} solved of " * (len(costs) < len(group)) + str(len(group))
        best, worst = (shown(pick(costs, default=None)) for pick in (min, max))
        means = (_mean([run.get(key) for run in group]) for key in details)
        built, seconds = (fmean(run[key] for run in group) for key in ("solutions", "seconds"))
        effort = f"{built:,.0f}", f"{seconds:.2f}"
        rows.append([label, solved, best, _mean(costs), worst, *means, *effort])
    titles = (key.replace("_", " ") for key in details)
    header = ["algorithm", "runs", "best", "mean", "worst", *titles, "solutions", "seconds"]
    return TextTable("Costs", header, rows, ["± half the 95% interval."] * (len(runs) > len(rows)))


def _mean(values: list[float | None]) -> str:
    value = estimate(values)
    half = f" ± {float(f'{value.half_width:.2g}'):,.10g}" if value.half_width else ""
    return shown(value.mean and float(f"{value.mean:.7g}")) + half


def shown(value: Any) -> str:
    return "–" if value is None else f"{value:,.10g}" if type(value) in (int, float) else str(value)
