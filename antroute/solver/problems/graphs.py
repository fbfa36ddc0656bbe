"""Undirected graphs in the compact form that the colouring and partitioning kernels read."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from antroute.errors import InputError
from antroute.record import Record
from antroute.solver.problems.arrays import check_count, check_range, floats

MOST_VERTICES, MOST_EDGES = 4_000_000, 50_000_000


@dataclass(frozen=True, eq=False)
class Graph(Record):
    """Vertex v's neighbours are `neighbours[starts[v] : starts[v + 1]]`, in rising order."""

    size: int
    starts: np.ndarray
    neighbours: np.ndarray
    weights: np.ndarray  # of the edges, beside `neighbours`

    def degrees(self) -> np.ndarray:
        return np.diff(self.starts)

    def tails(self) -> np.ndarray:
        """The vertex at the other end of each entry of `neighbours`."""
        return np.repeat(np.arange(self.size), self.degrees())

    def edges(self) -> np.ndarray:
        """Every edge once, as a row of two vertices."""
        pairs = np.column_stack([self.tails(), self.neighbours])
        return pairs[pairs[:, 0] < pairs[:, 1]]

    def among(self, kept: np.ndarray) -> "Graph":
        """The graph of the vertices that a mask keeps."""
        if kept.all():
            return self
        arcs = kept[self.tails()] & kept[self.neighbours]
        starts = np.r_[0, np.cumsum(arcs)][self.starts[np.r_[kept, True]]]
        neighbours = (np.cumsum(kept) - 1).astype(np.uint32)[self.neighbours[arcs]]
        return Graph(len(starts) - 1, starts, neighbours, self.weights[arcs])


@dataclass(frozen=True, eq=False)
class GivenGraph:
    """A graph as the user gave it. Answers are checked against this, not against a `Graph`."""

    name: str
    edges: np.ndarray  # rows of two vertices, counted from 0; loops and repeats may occur
    edge_weights: np.ndarray
    vertex_weights: np.ndarray
    labels: Sequence[Hashable] | None = None  # NetworkX's nodes
    positions: list[Any] = field(default_factory=list)  # their `pos` attributes

    def __post_init__(self) -> None:
        check_range(self.edge_weights, f"{self.name}: the edges' weights", 0)
        check_range(self.vertex_weights, f"{self.name}: the vertices' weights", 0)

    @property
    def size(self) -> int:
        return len(self.vertex_weights)

    def compact(self) -> Graph:
        """The graph without loops, and with the weights of parallel edges added up."""
        size, proper = self.size, np.not_equal(*self.edges.T)
        (one, other), weights = self.edges[proper].T, self.edge_weights[proper]
        arcs, arc_of = np.unique(np.r_[one * size + other, other * size + one], return_inverse=True)
        starts = np.searchsorted(arcs, np.arange(size + 1) * size)
        summed = np.bincount(arc_of, np.r_[weights, weights]).astype(float)
        return Graph(size, starts, (arcs % max(size, 1)).astype(np.uint32), summed)

    def label(self, values: np.ndarray) -> list[int] | dict[Hashable, int]:
        """A number for each vertex: by node for a NetworkX graph, otherwise as a list."""
        plain = values.tolist()
        return plain if self.labels is None else dict(zip(self.labels, plain, strict=True))

    def unlabel(self, answer: Any) -> np.ndarray:
        """The inverse of `label`."""
        if len(answer) != self.size:
            raise ValueError(f"the answer covers {len(answer)} of {self.size} vertices")
        return np.array([answer[vertex] for vertex in self.labels or range(self.size)], np.int64)

    def loops(self) -> int:
        return len(np.unique(self.edges[np.equal(*self.edges.T), 0]))

    def describe(self) -> dict[str, Any]:
        graph = self.compact()
        return {
            "name": self.name,
            "vertices": self.size,
            "edges": len(graph.neighbours) // 2,
            "isolated_vertices": int(np.sum(graph.degrees() == 0)),
            "loops_ignored": self.loops(),
        }


def given_graph(source: Any, weight: str | None) -> GivenGraph:
    """A NetworkX graph, or a dense or SciPy sparse adjacency matrix.

    `weight` names the attribute of edges and nodes to use. With None, everything weighs 1.
    """
    given = _networkx(source, weight) if hasattr(source, "adj") else _matrix(source, weight)
    check_size(given.name, given.size, len(given.edges))
    return given


def _networkx(source: Any, weight: str | None) -> GivenGraph:
    name, index = str(source.name or "graph"), {node: at for at, node in enumerate(source)}
    edges = np.array([(index[one], index[other]) for one, other in source.edges()], np.int64)
    try:
        edge_weights, vertex_weights = (
            np.array([float(data.get(weight, 1)) for *_, data in items(data=True)])
            for items in (source.edges, source.nodes)
        )
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"{name}: every {weight!r} attribute must be a number: {error}") from None
    positions = [data["pos"] for data in source.nodes.values() if "pos" in data]
    return GivenGraph(
        name, edges.reshape(-1, 2), edge_weights, vertex_weights, list(index), positions
    )


def _matrix(source: Any, weight: str | None) -> GivenGraph:
    from scipy import sparse

    try:
        matrix = sparse.csr_array(source if sparse.issparse(source) else floats(source))
        size, columns = matrix.shape
    except (TypeError, ValueError):
        size, columns = 0, 1
    if size != columns:
        raise InputError("give a file, a NetworkX graph or a square adjacency matrix of numbers")
    # An edge may stand on either side of the diagonal, or on both.
    matrix = matrix.astype(float) if weight else matrix != 0
    check_range(matrix.data, "graph: the edges' weights", 0)
    upper = sparse.triu(matrix.maximum(matrix.T))
    edges = np.column_stack([upper.row, upper.col]).astype(np.int64)
    return GivenGraph("graph", edges, upper.data.astype(float), np.ones(size))


def check_size(where: object, vertices: int, edges: int) -> None:
    check_count(vertices, MOST_VERTICES, "vertices", where)
    check_count(edges, MOST_EDGES, "edges", where)


def cut_short(where: object, promised: int, found: int, things: str) -> InputError:
    return InputError(
        f"{where}: the header promises {promised:,} {things} but {found:,} follow; "
        "the file is cut short, or the header needs correcting"
    )
