"""The lightest tree with exactly k edges."""

import math
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import Any

import networkx as nx
import numpy as np

from antroute.errors import InputError, located
from antroute.solver.problems.arrays import LARGEST, check_range
from antroute.solver.problems.k_tree.problem import KTree
from antroute.solver.problems.reading import check_length, read_lines, typed_numbers
from antroute.solver.settings import require
from antroute.tabular import Field, Sheets
from antroute.tabular.fields import SOURCE, TARGET
from antroute.tabular.sheets import cells_of, has_fields
from antroute.units import number

MOST_EDGES, MOST_EDGES_IN_TREE = 2_000_000, 3000

_WEIGHT = Field("weight", "weight|cost|length|distance", number)
_COLUMNS = (SOURCE, TARGET, _WEIGHT)


def load(source: Any, *, k: int | None = None, weight: str = "weight") -> KTree:
    """An edge list, SteinLib file or NetworkX graph. Of parallel edges, the lightest counts."""
    if k is None:
        raise InputError("k-tree needs k, the number of edges in the tree; give --k")
    require("k", k, 1, MOST_EDGES_IN_TREE, whole=True)
    if isinstance(source, Path):
        graph, edges = nx.Graph(name=source.stem), _read(source)
    elif isinstance(source, nx.Graph) and not source.is_directed():
        require("the number of edges", source.number_of_edges(), 0, MOST_EDGES, whole=True)
        graph, edges = nx.Graph(name=source.name), source.edges(data=weight)
        graph.add_nodes_from(source.nodes(data=True))
        for one, other, amount in edges:
            require(f"the {weight!r} of edge {one!r}–{other!r}", amount, -LARGEST, LARGEST)
    else:
        raise InputError("give a file of weighted edges, or an undirected NetworkX graph")
    for one, other, amount in edges:
        if one != other and amount < graph.get_edge_data(one, other, {}).get("weight", math.inf):
            graph.add_edge(one, other, weight=amount)
    return KTree(graph, int(k))


def _read(path: Path) -> Iterable[tuple[str, str, float]]:
    check_length(path, MOST_EDGES, f"{MOST_EDGES:,} lines")
    with located(path):
        if table := Sheets(path).headed(partial(has_fields, _COLUMNS)):
            weights = table.select(_COLUMNS).numbers(_WEIGHT)
            for row in np.flatnonzero(np.isnan(weights)):
                raise table.error(row, f"{table.cells(_WEIGHT)[0][row]!r} is no weight; give one")
            check_range(weights, "the weights")
            return zip(table.names(SOURCE), table.names(TARGET), weights.tolist(), strict=True)
    rows = [(line, cells) for line, text in read_lines(path) if (cells := cells_of(text))]
    if any(" ".join(cells).lower() == "section graph" for _, cells in rows):
        rows = [(line, cells[1:]) for line, cells in rows if cells[0].upper() == "E"]
    else:
        # Names may be words, so only a header shows where the titles end.
        below = (at + 1 for at, (_, cells) in enumerate(rows[:20]) if _is_header(cells))
        rows = rows[next(below, 0) :]
    if not rows:
        raise InputError(f"{path}: it has no edges; give a line `source target weight` for each")
    for line, cells in rows:
        if len(cells) != 3 or not all(cells) or len(cells[2].split()) > 1:
            raise InputError(f"{path}, line {line}: give an edge as `source target weight`")
    weights = np.concatenate(list(typed_numbers(path, [(at, cells[2:]) for at, cells in rows])))
    check_range(weights, f"{path}: the weights")
    listed = zip(rows, weights.tolist(), strict=True)
    return ((cells[0], cells[1], weight) for (_, cells), weight in listed)


def _is_header(cells: list[str]) -> bool:
    return len(cells) == 3 and cells[2].lower().startswith(("weight", "cost", "length", "dist"))
