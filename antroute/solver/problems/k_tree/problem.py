"""The k-cardinality tree problem as the colony sees it."""

from collections.abc import Hashable, Sequence
from typing import Any

import networkx as nx
import numpy as np

from antroute.errors import InputError
from antroute.solver.ant import Ant
from antroute.solver.problem import Problem
from antroute.solver.problems.k_tree.grow import Edges, grow, prune, regrow


class KTree(Problem):
    """The answer lists k edges, each as its two vertices. A trail lies on each of `pairs`."""

    measure = "tree weight"
    algorithm, patience = "hyper-cube", 500

    def __init__(self, graph: nx.Graph, k: int) -> None:
        self.name, self.graph, self.k = graph.name or "graph", graph, k
        self.pairs = list(graph.edges)
        self.shape = 1, len(self.pairs)
        index = {vertex: at for at, vertex in enumerate(graph)}
        large = set().union(*(part for part in nx.connected_components(graph) if len(part) > k))
        if not large:
            raise InputError(f"{self.name}: no connected part has {k + 1} vertices; lower k")
        ends = np.array([(index[one], index[other]) for one, other in self.pairs], np.int64)
        weights = np.array([weight for *_, weight in graph.edges(data="weight")], float)
        self.cancelling = -weights.min(initial=0)
        excess = weights + self.cancelling
        self._edges = Edges(
            ends,
            weights,
            1 / (0.01 + excess / (excess.mean() or 1)),
            np.flatnonzero([one in large for one, _ in self.pairs]),
            np.searchsorted(np.sort(ends, axis=None), np.arange(len(index) + 1)),
            np.argsort(ends, axis=None, kind="stable") // 2,
        )

    def defaults(self, algorithm: str) -> dict[str, Any]:
        return {"ants": 10} if algorithm == self.algorithm else {}

    def choices(self, taken: tuple[int, ...]) -> list[int]:
        if not taken:
            return self._edges.seeds.tolist()
        inside = np.isin(self._edges.ends, self._edges.ends[list(taken)])
        return np.flatnonzero(inside.sum(axis=1) == 1).tolist() if len(taken) < self.k else []

    def construct(self, ant: Ant) -> np.ndarray:
        return grow(ant, self._edges, self.k)

    def improve(self, value: np.ndarray, ant: Ant) -> np.ndarray:
        while True:
            pruned = prune(self._edges, regrow(self._edges, value, 2 * self.k + 10), self.k)
            if self.cost(pruned) >= self.cost(value):
                return value
            value = pruned

    def cost(self, value: np.ndarray) -> float:
        return float(self._edges.weights[value].sum())

    def components(self, value: np.ndarray) -> np.ndarray:
        return value

    def answer(self, value: np.ndarray) -> list[tuple[Hashable, Hashable]]:
        return [self.pairs[edge] for edge in sorted(value)]

    def check(self, answer: Sequence[tuple[Hashable, Hashable]]) -> float:
        tree = self.graph.edge_subgraph(map(tuple, answer))
        if not len(answer) == tree.number_of_edges() == self.k or not nx.is_tree(tree):
            raise ValueError(f"the answer is not a tree of {self.k} of the graph's edges")
        return tree.size(weight="weight")

    def describe(self) -> dict[str, Any]:
        return {"name": self.name, "vertices": len(self.graph), "edges": len(self.pairs)}
