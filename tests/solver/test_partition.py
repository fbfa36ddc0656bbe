import csv
import itertools
import json
import math
from collections import Counter

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial import Delaunay

import antroute
from antroute.cli import main
from antroute.solver.pictures.runs import pictures
from antroute.solver.problems.partition import load

# Two triangles and the bridge between them, then a vertex on its own.
BOW = "% a bow\n7 7\n2 3\n1 3\n1 2 4\n3 5 6\n4 6\n4 5\n\n"


def partition(source, **options):
    return antroute.solve(source, "partition", **{"iterations": 5} | options)


def cut(graph, parts):
    return sum(
        w for one, other, w in graph.edges(data="weight", default=1) if parts[one] != parts[other]
    )


@given(st.integers(3, 7), st.floats(0, 1), st.integers(2, 3), st.integers(0, 999))
def test_small_graphs_match_enumeration(size, density, k, seed):
    graph = nx.gnp_random_graph(size, density, seed=seed)
    for at, edge in enumerate(graph.edges):
        graph.edges[edge]["weight"] = (at * seed) % 5 + 0.5
    least = min(
        cut(graph, parts)
        for parts in itertools.product(range(k), repeat=size)
        if len(set(parts)) == k and max(Counter(parts).values()) <= math.ceil(size / k)
    )
    assert partition(graph, parts=k, imbalance=0, iterations=10).cost == least


@given(st.integers(1, 300), st.floats(0, 6), st.floats(0, 1), st.sampled_from([0, 0.03, 1]))
def test_any_graph_is_split_within_the_limits(size, degree, share, imbalance):
    graph = nx.gnm_random_graph(size, int(size * degree / 2), seed=size)
    k = max(1, round(size**share))
    result = partition(graph, parts=k, imbalance=imbalance, iterations=1, ants=1)
    members = Counter(result.solution.values())
    assert sorted(members) == list(range(k))
    assert max(members.values()) <= math.ceil(size / k) * (1 + imbalance)
    assert result.cost == cut(graph, result.solution)


@pytest.mark.parametrize(("parts", "least"), [(2, 24), (4, 48)])
def test_a_square_grid_is_cut_straight(parts, least):
    assert (
        partition(nx.grid_2d_graph(24, 24), parts=parts, imbalance=0, iterations=20).cost == least
    )


def test_vertex_weights_are_balanced():
    graph = nx.path_graph(10)
    graph.nodes[0]["weight"] = 9
    result = partition(graph, imbalance=0)
    assert (result.cost, result.details["loads"]) == (1, [9, 9])


def test_levels_and_trails_earn_their_place_and_threads_change_nothing():
    def run(**options):
        return partition(mesh, parts=8, iterations=20, **options)

    corners = Delaunay(np.random.default_rng(1).random((2500, 2))).simplices
    mesh = nx.Graph([edge for three in corners for edge in itertools.combinations(three, 2)])
    usual = run()
    assert usual.cost < min(run(levels=1).cost, run(frozen=True).cost)
    assert usual.solution == run(threads=3).solution


@pytest.mark.parametrize(
    ("text", "least"),
    [
        (BOW, 1),
        ("\ufeff\n" + BOW.replace("\n", " \r\n") + "\n\n", 1),
        ("3 2\n\n2\n\n1 3\n\n2\n\n", 1),
        ("3 2 1\n2 7\n1 7 3 4\n2 4\n", 4),
        ("3 2 011\n1 2 7\n4 1 7 3 4\n5 2 4\n", 4),
        ("3 2 111 1\n9 5 2 7\n9 4 1 7 3 4\n9 1 2 4\n", 7),
        ("2 0", 0),
    ],
)
def test_the_command_reads_every_format(text, least, tmp_path, capsys):
    (tmp_path / "g.graph").write_text(text, encoding="utf-8")
    assert main(["solve", str(tmp_path / "g.graph"), "--iterations", "3", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["cost"] == least


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "expected 'VERTICES"),
        ("<html>", "line 1: expected 'VERTICES"),
        (BOW[:-9], "promises 7 vertices but 4"),
        (BOW.replace("7 7", "7 8"), "promises 8 edges but 7"),
        (BOW.replace("4 5", "4"), "line 7: vertex 6 does not list vertex 5"),
        (BOW.replace("4 5", "4 0"), "line 8: a neighbour does not exist"),
        (BOW.replace("7 7", "7 7 1"), "line 5: a weight is missing"),
        ("2 1 1\n2 -1\n1 -1", "line 2: a number is negative"),
        ("1 0 10 2\n1 1", "2 weights"),
        ("0 0", "cannot fill 2 parts"),
        ("2 0 10\n9\n1", "a vertex weighs 9 but a part holds 5"),
    ],
)
def test_bad_files(text, message, tmp_path):
    (tmp_path / "bad.graph").write_text(text)
    with pytest.raises(antroute.InputError, match=f"bad.*{message}"):
        partition(tmp_path / "bad.graph")


@pytest.mark.parametrize("weight", [-1, math.nan, "heavy"])
def test_bad_weights(weight):
    with pytest.raises(antroute.InputError, match="weigh"):
        partition(nx.Graph([(0, 1, {"weight": weight})]))


def test_the_check_refuses_an_overfull_part():
    with pytest.raises(ValueError, match="at most 2"):
        load(np.ones((4, 4))).check([0, 0, 0, 1])


@pytest.mark.parametrize("graph", [nx.path_graph(4), nx.disjoint_union(*[nx.path_graph(200)] * 2)])
def test_pictures(graph):
    drawn = pictures(partition(graph))
    assert set(drawn) == {"convergence", "solution", "trails"}
    assert "2 parts" in drawn["solution"].axes[0].get_title("left")


def test_published_partitions_have_their_published_cuts(outside_data):
    folder = outside_data / "partition"
    for row in csv.DictReader((folder / "best_known.csv").read_text().splitlines()):
        if row["check"].startswith("recomputed"):
            parts = np.loadtxt(folder / f"{row['name']}.2.imb5.ptn", int, comments="%")
            problem = load(folder / f"{row['name']}.graph", imbalance=0.05)
            assert problem.check(parts) == int(row["best_known_cut"])
