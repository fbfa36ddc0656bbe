"""Balanced graph partitioning by multilevel ants."""

from pathlib import Path
from typing import Any

from antroute.solver.problems.graphs import given_graph
from antroute.solver.problems.partition.metis import read_metis
from antroute.solver.problems.partition.problem import Partition
from antroute.solver.settings import require


def load(source: Any, *, parts: int = 2, imbalance: float = 0.03, levels: int = 100) -> Partition:
    """A METIS file, NetworkX graph or adjacency matrix, to be cut into `parts`.

    No part may outweigh an even share by more than `imbalance`. One level means no coarsening.
    """
    require("parts", parts, 1, 4096, whole=True)
    require("imbalance", imbalance, 0, 1)
    require("levels", levels, 1, whole=True)
    given = read_metis(source) if isinstance(source, Path) else given_graph(source, "weight")
    return Partition(given, parts, imbalance, levels)
