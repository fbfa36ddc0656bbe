"""Graph colouring."""

from pathlib import Path
from typing import Any

from antroute.solver.problems.colouring.dimacs import read_dimacs
from antroute.solver.problems.colouring.problem import Colouring, FixedColouring
from antroute.solver.problems.graphs import given_graph
from antroute.solver.settings import require


def load(source: Any, *, colours: int | None = None) -> Colouring:
    """A DIMACS file, NetworkX graph or adjacency matrix, for the fewest or so many `colours`."""
    given = read_dimacs(source) if isinstance(source, Path) else given_graph(source, None)
    if colours is None:
        return Colouring(given)
    require("colours", colours, 1, 30_000, whole=True)
    return FixedColouring(given, colours)
