"""The page of one or more runs of the static solver."""

import json
from collections.abc import Mapping
from pathlib import Path

from matplotlib.figure import Figure

from antroute.drawing.style import NARROW_FOLDER
from antroute.errors import InputError
from antroute.report.html import markup
from antroute.report.html.grid import table
from antroute.report.html.markup import Page, folded, gallery, section, tag
from antroute.report.text.solver import (
    Document,
    Results,
    best_of,
    cost_table,
    documents,
    finding,
    notice,
    shown,
)
from antroute.report.text.tables import TextTable
from antroute.solver.pictures.runs import pictures as draw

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
    return _page(documents(result), pictures, 0)


def stored_page(folder: Path) -> Page:
    """From what `antroute solve --out` saved. The instance is not needed."""
    files = {n: folder / f"{n}.png" for name in CAPTIONS for n in (name, f"{NARROW_FOLDER}/{name}")}
    pictures = {name: file.read_bytes() for name, file in files.items() if file.is_file()}
    try:
        document = json.loads((folder / STORED).read_bytes())
        return _page(document.get("runs", [document]), pictures, document.get("unfinished", 0))
    except (ValueError, LookupError, TypeError, AttributeError):
        raise InputError(f"{folder / STORED} is not a result of `antroute solve`") from None


def _page(runs: list[Document], pictures: Mapping[str, bytes], unfinished: int) -> Page:
    best = best_of(runs)
    facts = [
        [name.replace("_", " "), shown(value)]
        for name, value in best.items()
        if isinstance(value, str | int | float) and name not in ("name", "solution")
    ]
    solution = json.dumps(best["solution"], ensure_ascii=False)
    parts = [
        table(cost_table(runs)),
        section("Figures", gallery(pictures, CAPTIONS)),
        folded("The best run and its settings", table(TextTable("", ["", "value"], facts))),
        folded("Its solution", tag("pre", solution, "card")),
    ]
    warning = notice(runs, unfinished)
    return markup.document("solver", best["name"], "", finding(runs), parts, warning)
