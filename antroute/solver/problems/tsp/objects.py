"""Instances from Python objects: arrays of points or distances, and NetworkX graphs."""

from collections.abc import Mapping
from numbers import Real
from typing import Any

import numpy as np

from antroute.errors import InputError
from antroute.solver.problems.arrays import floats
from antroute.solver.problems.tsp.instance import MOST_TABLED, Instance
from antroute.solver.problems.tsp.metric import EXACT, from_points, from_table


def from_array(source: Any, revisits: bool) -> Instance:
    """Rows of coordinates, a mapping from names to them, or a square table of distances."""
    named = isinstance(source, Mapping)
    array = floats(list(source.values()) if named else source)
    if array.ndim != 2 or not len(array) or array.shape[1] not in (2, 3, len(array)):
        raise InputError(
            "cannot read this as cities; give a file, a NetworkX graph, rows of 2 or 3 "
            "coordinates, or a square table of distances"
        )
    labels = list(source) if named else list(range(len(array)))
    square = array.shape[1] == len(array) and not named
    # Two or three rows could be either; only a table has zeros all down its diagonal.
    if square and (len(array) not in (2, 3) or not np.nan_to_num(array.diagonal(), posinf=0).any()):
        check_size("table", len(array))
        return tabled("table", labels, array, revisits, None)
    return Instance("points", labels, from_points(EXACT, array), "Euclidean", display=array[:, :2])


def from_graph(graph: Any, weight: str, revisits: bool) -> Instance:
    name, index = str(graph.name or "graph"), {node: city for city, node in enumerate(graph)}
    check_size(name, len(index))
    table = np.full((len(index), len(index)), np.inf)
    bare = not any(data for *_, data in graph.edges(data=True))
    for a, b, data in graph.edges(data=True):
        length = data.get(weight, 1 if bare else None)
        if not isinstance(length, Real) or np.isnan(float(length)):
            raise InputError(
                f"{name}: the edge {a!r}–{b!r} has no number under {weight!r}; add one, or name "
                f"the attribute with weight= (it has {', '.join(map(repr, data)) or 'none'})"
            )
        table[index[a], index[b]] = min(table[index[a], index[b]], float(length))
    if not graph.is_directed():
        table = np.minimum(table, table.T)
    places = [place for _, place in graph.nodes(data="pos")]
    display = np.array(places, float) if all(np.shape(p) == (2,) for p in places) else None
    return tabled(name, list(index), table, revisits, display)


def check_size(name: str, size: int) -> None:
    if not 1 <= size <= MOST_TABLED:
        raise InputError(f"{name}: has {size:,} nodes; give from 1 to {MOST_TABLED:,}")


def tabled(
    name: str, labels: list[Any], table: np.ndarray, revisits: bool, display: np.ndarray | None
) -> Instance:
    """An instance from a table in which ∞ marks a missing edge."""
    np.fill_diagonal(table, 0)
    gaps = table == np.inf
    if not gaps.any() or not np.isfinite(table[~gaps]).all():
        return Instance(name, labels, from_table(table), "a table", display=display)

    from scipy.sparse.csgraph import connected_components, csgraph_from_dense, shortest_path

    edges = csgraph_from_dense(table, null_value=np.inf)
    parts = connected_components(edges, connection="strong")[1]
    if parts.any():
        a, b = labels[0], labels[np.argmax(parts != parts[0])]
        raise InputError(f"{name}: no round trip joins {a!r} and {b!r}; connect them")
    if not revisits:
        table[gaps] = missing = 2 * len(table) * np.abs(table[~gaps]).max() + 1
        return Instance(
            name, labels, from_table(table), "a table", display=display, missing=missing
        )
    if table.min() < 0:
        raise InputError(f"{name}: an edge is shorter than 0; mend it, or set revisits=False")
    paths, via = shortest_path(edges, "D", return_predecessors=True)
    if np.array_equal(table, table.T):
        paths = np.minimum(paths, paths.T)  # rounding must not make it asymmetric
    return Instance(name, labels, from_table(paths), "shortest paths", display=display, via=via)
