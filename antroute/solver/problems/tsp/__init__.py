"""The travelling salesman, symmetric or not."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from antroute.solver.problems.tsp import objects, spreadsheet, tsplib
from antroute.solver.problems.tsp.problem import Salesman


def load(
    source: Any,
    *,
    tour: str | Path | Sequence[Any] | None = None,
    weight: str = "weight",
    revisits: bool = True,
) -> Salesman:
    """Read a TSPLIB or CSV file, an array of points or distances, or a NetworkX graph.

    `tour` is one to start from. `weight` names a graph's lengths. Where edges are missing, the tour
    takes shortest paths through other cities, unless `revisits` is off.
    """
    if isinstance(source, Path):
        tabular = source.suffix.lower() in (".csv", ".tsv")
        instance = (spreadsheet if tabular else tsplib).read(source)
    elif hasattr(source, "is_directed"):
        instance = objects.from_graph(source, weight, revisits)
    else:
        instance = objects.from_array(source, revisits)
    if isinstance(tour, str | Path):
        by_place = dict(enumerate(instance.labels, 1)) if not instance.numbered else {}
        tour = [by_place.get(number, number) for number in tsplib.read_tour(Path(tour))]
    if tour is not None:
        instance.tour(tour)
    return Salesman(instance, tour)
