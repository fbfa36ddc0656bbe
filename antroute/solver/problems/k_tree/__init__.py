"""The lightest tree with exactly k edges."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import networkx as nx

from antroute.errors import InputError
from antroute.solver.problems.k_tree.problem import KTree
from antroute.solver.problems.rows import cells_of
from antroute.solver.problems.tokens import lines_of, numbers
from antroute.solver.settings import require

MOST_EDGES_IN_TREE = 3000


def load(source: Any, *, k: int | None = None, weight: str = "weight") -> KTree:
    """An edge list, SteinLib file or NetworkX graph. Of parallel edges, the lightest counts."""
    if k is None:
        raise InputError("k-tree needs k, the number of edges in the tree; give --k")
    require("k", k, 1, MOST_EDGES_IN_TREE, whole=True)
    if isinstance(source, Path):
        graph, edges = nx.Graph(name=source.stem), _read(source)
    elif isinstance(source, nx.Graph) and not source.is_directed():
        graph, edges = nx.Graph(name=source.name), source.edges(data=weight)
        graph.add_nodes_from(source.nodes(data=True))
    else:
        raise InputError("give a file of weighted edges, or an undirected NetworkX graph")
    for one, other, amount in edges:
        require(f"the {weight!r} of edge {one!r}–{other!r}", amount, -math.inf)
        if one != other and amount < graph.get_edge_data(one, other, {}).get("weight", math.inf):
            graph.add_edge(one, other, weight=amount)
    return KTree(graph, int(k))


def _read(path: Path) -> Iterator[tuple[str, str, float]]:
    rows = [(n, cells) for n, text in lines_of(path.read_bytes()) if (cells := cells_of(text))]
    if any(" ".join(cells).lower() == "section graph" for _, cells in rows):
        rows = [(line, cells[1:]) for line, cells in rows if cells[0].upper() == "E"]
    else:
        # Names may be words, so only a header shows where the titles end.
        below = (at + 1 for at, (_, cells) in enumerate(rows[:20]) if _is_header(cells))
        rows = rows[next(below, 0) :]
    if not rows:
        raise InputError(f"{path}: it has no edges; give a line `source target weight` for each")
    for line, cells in rows:
        if len(cells) != 3 or not all(cells) or " " in cells[2]:
            raise InputError(f"{path}, line {line}: give an edge as `source target weight`")
        yield cells[0], cells[1], float(numbers(path, [(line, cells[2])])[0])


def _is_header(cells: list[str]) -> bool:
    return len(cells) == 3 and cells[2].lower().startswith(("weight", "cost", "length", "dist"))
