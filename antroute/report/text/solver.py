"""The finding and the table of the static solver's runs, for the terminal and the page alike."""

import math
from collections.abc import Sequence
from dataclasses import fields
from statistics import fmean
from typing import Any

from antroute.report.text.numbers import counted, listed
from antroute.report.text.tables import Summary, TextTable
from antroute.results.statistics import estimate
from antroute.solver.api import SolveResult, grouped
from antroute.solver.settings import Settings

Document = dict[str, Any]  # a run, as `SolveResult.as_dict` gives it
Results = SolveResult | Sequence[SolveResult]


def summary(result: Results) -> Summary:
    runs = documents(result)
    return Summary(finding(runs), [cost_table(runs)])


def tables(result: Results) -> dict[str, TextTable]:
    return {"costs": cost_table(documents(result))}


def documents(result: Results) -> list[Document]:
    return [run.as_dict() for run in ([result] if isinstance(result, SolveResult) else result)]


def best_of(runs: list[Document]) -> Document:
    return min(runs, key=lambda run: (run["cost"] is None, run["cost"] or 0))


def cost_table(runs: list[Document]) -> TextTable:
    """A row for the runs that differ only in seed."""
    settings = [field.name for field in fields(Settings)]
    own = [key for key, value in best_of(runs).items() if isinstance(value, float)]
    details = [key for key in own if key not in ("cost", "seconds", *settings)]
    rows = []
    for label, group in _groups(runs).items():
        costs = [run["cost"] for run in group if run["cost"] is not None]
        solved = f"{len(costs)} solved of " * (len(costs) < len(group)) + str(len(group))
        best, worst = (shown(pick(costs, default=None)) for pick in (min, max))
        means = (_mean([run.get(key) for run in group]) for key in details)
        built, seconds = (fmean(run[key] for run in group) for key in ("solutions", "seconds"))
        effort = f"{built:,.0f}", f"{seconds:.2f}"
        rows.append([label, solved, best, _mean(costs), worst, *means, *effort])
    titles = (key.replace("_", " ") for key in details)
    header = ["algorithm", "runs", "best", "mean", "worst", *titles, "solutions", "seconds"]
    notes = [f"The cost is the {measure}."] if (measure := _measure(runs[0])) != "cost" else []
    notes += ["± half the 95% interval."] * (len(runs) > len(rows))
    return TextTable("Costs", header, rows, notes)


def finding(runs: list[Document]) -> str:
    """Which algorithm did best, what the best solution is, and who found it."""
    best = best_of(runs)
    if best["cost"] is None:
        return "No ant found a solution."
    equals = [run for run in runs if _same(run["cost"], best["cost"])]
    if len(runs) == 1:
        who = f"The run of {best['algorithm']} with seed {best['seed']} found"
    elif len(equals) == len(runs):
        who = f"All {len(runs):,} runs tied: each found"
    else:
        names = [label for label, group in _groups(runs).items() if any(r in equals for r in group)]
        who = f"At best, {len(equals):,} of {len(runs):,} runs ({'; '.join(names)}) found"
    proved = any(run["stopped_by"] == "optimal" for run in equals)
    sentences = [
        _comparison(runs) if len(equals) < len(runs) else "",
        f"{who} {_outcome(best)}.",
        _credit(equals),
        "That is optimal." if proved else "That is not proved optimal.",
    ]
    return " ".join(filter(None, sentences))


def notice(runs: list[Document], unfinished: int) -> str:
    """What an interruption left undone, if anything. `unfinished` counts runs never begun too."""
    finished = sum(run["stopped_by"] != "interrupted" for run in runs)
    planned = max(finished + unfinished, len(runs))
    if finished == planned:
        return ""
    if planned == 1:
        return "The run was interrupted, so this is only the best that it had found by then."
    return f"Interrupted: only {finished:,} of the {planned:,} runs finished."


def _comparison(runs: list[Document]) -> str:
    """The algorithms by their mean cost, over the seeds on which all of them finished."""
    groups = _groups([run for run in runs if run["stopped_by"] != "interrupted"])
    costs = {label: {run["seed"]: run["cost"] for run in own} for label, own in groups.items()}
    if len(costs) < 2 or any(None in own.values() for own in costs.values()):
        return ""
    seeds = sorted(set.intersection(*map(set, costs.values())))
    if len(seeds) < 2:
        return ""
    means = {label: fmean(own[seed] for seed in seeds) for label, own in costs.items()}
    first, *others = sorted(means, key=lambda label: (means[label], label))
    behind = [label for label in others if not _same(means[label], means[first])]
    leaders = [label for label in (first, *others) if label not in behind]
    mean = f"mean {_measure(runs[0])} over {len(seeds):,} seeds, {_mean([means[first]])}"
    if not behind:
        return f"All had the same {mean}."
    lead = estimate(costs[behind[0]][seed] - costs[first][seed] for seed in seeds)
    doubt = "" if lead.significant else ", a gap that may be chance"
    return (
        f"{listed(leaders)} {'tied for' if len(leaders) > 1 else 'had'} the lowest {mean}. "
        f"Next was {behind[0]} with {_mean([means[behind[0]]])}{doubt}."
    )


def _outcome(run: Document) -> str:
    if run.get("clashes"):
        clashes = counted(run["clashes"], "clashing edge")
        return (
            f"no proper colouring, only one with {counted(run['colours'], 'colour')} and {clashes}"
        )
    if "colours" in run:
        return f"a colouring with {counted(run['colours'], 'colour')}"
    return f"a solution with a {_measure(run)} of {shown(run['cost'])}"


def _credit(runs: list[Document]) -> str:
    """Who found these runs' solutions, if none came from ants."""
    methods = sorted({run.get("found_by", "ants") for run in runs})
    if "ants" not in methods:
        return f"It came from the {listed(methods, 'or')}, not from ants."
    return "" if any(run["solutions"] for run in runs) else "No ant was needed."


def _measure(run: Document) -> str:
    return run.get("measure", "cost")


def _same(cost: float | None, other: float) -> bool:
    return cost is not None and math.isclose(cost, other, rel_tol=1e-9)


def _groups(runs: list[Document]) -> dict[str, list[Document]]:
    """A run that was cut short stands apart, since it had less time than the others."""
    groups: dict[str, list[Document]] = {}
    for label, group in grouped(runs, lambda run: run).items():
        for run in group:
            cut_short = " (interrupted)" * (run["stopped_by"] == "interrupted")
            groups.setdefault(label + cut_short, []).append(run)
    return groups


def _mean(values: list[float | None]) -> str:
    value = estimate(values)
    half = f" ± {float(f'{value.half_width:.2g}'):,.10g}" if value.half_width else ""
    return shown(value.mean and float(f"{value.mean:.7g}")) + half


def shown(value: Any) -> str:
    return "–" if value is None else f"{value:,.10g}" if type(value) in (int, float) else str(value)
