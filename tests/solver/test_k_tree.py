import itertools
import json

import networkx as nx
import numpy as np
import pytest

from antroute import InputError, solve
from antroute.cli import main
from antroute.solver.pictures.k_tree import draw
from antroute.solver.problems.k_tree import load


def weighted(graph, seed):
    random = np.random.default_rng(seed)
    for edge in graph.edges:
        graph.edges[edge]["weight"] = int(random.integers(-3, 30))
    return graph


def optimum(graph, k):
    parts = map(graph.subgraph, itertools.combinations(graph, k + 1))
    return min(nx.minimum_spanning_tree(p).size("weight") for p in parts if nx.is_connected(p))


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("local_search", [True, False])
def test_it_agrees_with_brute_force(seed, local_search):
    graph = weighted(nx.gnm_random_graph(9, 13, seed), seed)
    graph.add_edge("far", "off", weight=-50)  # too small a part to hold the tree
    k = 2 + seed % 4
    result = solve(graph, "k-tree", k=k, iterations=30, beta=1, local_search=local_search)
    assert result.cost == optimum(graph, k)


@pytest.mark.parametrize("seed", range(10))
def test_on_a_small_tree_local_search_is_exact(seed):
    graph = weighted(nx.random_labeled_tree(11, seed=seed), seed)
    k = 1 + seed
    assert solve(graph, "k-tree", k=k, ants=1, iterations=1).cost == optimum(graph, k)


def test_the_largest_k_gives_the_minimum_spanning_tree():
    graph = weighted(nx.grid_2d_graph(6, 6), 1)
    result = solve(graph, "k-tree", k=35, iterations=1)
    assert result.cost == nx.minimum_spanning_tree(graph).size("weight")
    assert len(draw(result).axes[0].collections[1].get_segments()) == 35
    with pytest.raises(ValueError, match="not a tree"):
        result.problem.check(list(graph.edges)[:35])


@pytest.mark.parametrize(
    "text",
    [
        "1 2 4\n2 3 1\n3 4 2\n2 1 9\n",
        "Roads\n\nsource;target;weight\n1;2;4\n2;3;1\n3;4;2\n",
        "33D32945 STP File\nSECTION Graph\nNodes 4\nEdges 3\nE 1 2 4\nE 2 3 1\nE 3 4 2\nEND\nEOF",
    ],
)
def test_the_command_reads_edge_lists(tmp_path, capsys, text):
    (path := tmp_path / "graph.txt").write_text(text)
    main(["solve", str(path), "--problem", "k-tree", "--k", "3", "--iterations", "1", "--json"])
    assert json.loads(capsys.readouterr().out)["cost"] == 7


def test_bad_input_is_named(tmp_path):
    (path := tmp_path / "graph.txt").write_text("1 2 x\n2 3 1\n")
    with pytest.raises(InputError, match="line 1: 'x'"):
        load(path, k=1)
    path.write_text("source,target,weight\na,b,n/a\nb,c,1\n")
    with pytest.raises(InputError, match="line 2: 'n/a'"):
        load(path, k=1)
    with pytest.raises(InputError, match="'weight' of edge 0–1 is None"):
        load(nx.path_graph(3), k=1)
    with pytest.raises(InputError, match="lower k"):
        load(weighted(nx.path_graph(3), 1), k=3)
