"""The travelling salesman, symmetric or not."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from antroute.errors import located
from antroute.solver.problems.reading import check_length
from antroute.solver.problems.tsp import objects, spreadsheet, tsplib
from antroute.solver.problems.tsp.focused import FocusedSalesman
from antroute.solver.problems.tsp.instance import MOST_CITIES
from antroute.tabular import Sheets
from antroute.tabular.files import unpacked
from antroute.tabular.sheets import TABLES, WORKBOOKS


def load(
    source: Any,
    *,
    tour: str | Path | Sequence[Any] | None = None,
    weight: str = "weight",
    revisits: bool = True,
) -> FocusedSalesman:
    """Read a TSPLIB file, a table, an array of points or distances, or a NetworkX graph.

    `tour` is one to start from. `weight` names a graph's lengths. Where edges are missing, the tour
    takes shortest paths through other cities, unless `revisits` is off.
    """
    if isinstance(source, Path) and unpacked(source).suffix.lower() in TABLES:
        if unpacked(source).suffix.lower() not in WORKBOOKS:
            check_length(source, MOST_CITIES + 50, f"{MOST_CITIES:,} cities")
        with located(source):
            instance = spreadsheet.read(Sheets(source), unpacked(source).stem, revisits)
    elif isinstance(source, Path):
        instance = tsplib.read(source)
    elif spreadsheet.has_titles(source):
        instance = spreadsheet.read(Sheets(source), "table", revisits)
    elif hasattr(source, "is_directed"):
        instance = objects.from_graph(source, weight, revisits)
    else:
        instance = objects.from_array(source, revisits)
    if isinstance(tour, str | Path):
        by_place = dict(enumerate(instance.labels, 1)) if not instance.numbered else {}
        tour = [by_place.get(number, number) for number in tsplib.read_tour(Path(tour))]
    if tour is not None:
        instance.tour(tour)
    return FocusedSalesman(instance, tour)
