import csv
import itertools
import json

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

import antroute
from antroute.cli import main
from antroute.solver.pictures.runs import pictures
from antroute.solver.problems.colouring import load
from antroute.solver.problems.colouring.greedy import peel
from antroute.solver.problems.colouring.tabu import adjacency, new_workspace, repair
from antroute.solver.registry import ALGORITHMS
from antroute.streams import stream

WHEEL = "c a wheel\np edge 6 10\n" + "".join(f"e {v} {v % 5 + 1}\ne 6 {v}\n" for v in range(1, 6))

small_graphs = st.builds(
    nx.gnp_random_graph, st.integers(1, 7), st.floats(0, 1), seed=st.integers(0, 999)
)


def colour(source, **options):
    return antroute.solve(source, "colouring", **{"iterations": 5} | options)


def clashes(graph, colours):
    return sum(colours[one] == colours[other] for one, other in graph.edges)


def fewest_clashes(graph, k):
    choices = itertools.product(range(k), repeat=len(graph) - 1)
    return min(clashes(graph, (0, *rest)) for rest in choices)


@given(small_graphs)
def test_small_graphs_get_their_chromatic_number(graph):
    least = next(k for k in itertools.count(1) if fewest_clashes(graph, k) == 0)
    result = colour(graph)
    assert result.details["lower_bound"] <= result.cost == least
    assert clashes(graph, result.solution) == 0
    assert set(result.solution.values()) == set(range(least))


@given(small_graphs, st.integers(1, 3))
def test_a_given_number_of_colours_gets_the_fewest_clashes(graph, k):
    result = colour(graph, colours=k)
    assert result.cost == clashes(graph, result.solution) == fewest_clashes(graph, k)
    assert result.details["proper"] == (result.cost == 0)
    assert max(result.solution.values()) < k


@pytest.mark.parametrize(("size", "density", "k"), [(70, 0.5, 9), (300, 0.025, 3)])
def test_a_tabu_step_is_a_best_move_and_the_count_stays_true(size, density, k):
    source = nx.gnp_random_graph(size, density, seed=1)
    graph, matrix = load(source).graph, nx.to_numpy_array(source)
    search = new_workspace(graph, adjacency(graph), k)
    assert bool(len(search.adjacent)) == (density == 0.5)
    colours = np.random.default_rng(1).integers(k, size=size)
    for _ in range(10):
        near = matrix @ np.eye(k)[colours]
        expected = clashes(source, colours) + np.min(near.T - near[np.arange(size), colours])
        assert repair(search, colours, k, 1, 10, stream(1)) == expected
    assert repair(search, colours, k, 5000, 10, stream(1)) == clashes(source, colours) < expected


@given(small_graphs)
def test_core_numbers_match_networkx(graph):
    assert peel(load(graph).graph)[1].tolist() == list(nx.core_number(graph).values())


def test_trails_earn_their_place():
    graph = nx.gnp_random_graph(200, 0.5, seed=1)
    live, frozen = (colour(graph, colours=22, iterations=40, frozen=f).cost for f in (False, True))
    assert live < frozen


def test_evictions_find_a_hidden_colouring_among_large_cliques():
    """Points that lie close together clash, unless they have the same hidden colour."""
    graph = nx.random_geometric_graph(300, 0.4, seed=1)
    hidden = np.random.default_rng(1).permutation(300) % 25
    graph.remove_edges_from([(a, b) for a, b in graph.edges if hidden[a] == hidden[b]])
    result = colour(graph, target=25, iterations=1)
    assert result.cost <= 25 < result.problem.describe()["greedy_colours"]
    assert result.details["found_by"] == "eviction search"


def test_threads_do_not_change_the_answer():
    graph = nx.gnp_random_graph(90, 0.5, seed=2)
    assert len({str(colour(graph, threads=n, iterations=20).solution) for n in (1, 3)}) == 1


@pytest.mark.parametrize("algorithm", [name for name in ALGORITHMS if name != "focused"])
@pytest.mark.parametrize("local_search", [True, False])
def test_every_rule_colours(algorithm, local_search):
    assert colour(nx.mycielski_graph(5), algorithm=algorithm, local_search=local_search).cost == 5


def test_a_graph_too_large_for_trails_is_still_searched():
    problem = load(nx.gnp_random_graph(100, 0.5, seed=1))
    problem.most_trailed = 10
    result = antroute.solve(problem, iterations=5)
    assert result.cost < problem.describe()["greedy_colours"]
    assert result.trails is None


@pytest.mark.parametrize(
    ("source", "colours"),
    [
        (nx.Graph(), 0),
        (nx.empty_graph(3), 1),
        (nx.MultiDiGraph([("a", "b"), ("a", "b"), ("b", "a"), ("c", "c")]), 2),
        (nx.grid_2d_graph(30, 30), 2),
        (nx.star_graph(20_000), 2),
        (nx.cycle_graph(7), 3),
        (np.triu(np.ones((4, 4)), 1), 4),
        (sparse.csr_array(np.eye(3, k=-1)), 2),
    ],
)
def test_easy_graphs_are_proved_at_once(source, colours):
    result = colour(source)
    assert (result.cost, result.stopped_by, result.iterations) == (colours, "optimal", 0)


def test_the_check_refuses_a_wrong_answer():
    for answer in {0: 0, 1: 0, 2: 1}, {0: 0, 1: 1}:
        with pytest.raises(ValueError, match=r"share a colour|covers"):
            load(nx.path_graph(3)).check(answer)


@pytest.mark.parametrize(
    "text",
    [
        WHEEL,
        "\ufeff" + WHEEL.upper().replace("\n", " \r\n\r\n").replace(" ", "\t"),
        WHEEL.replace("edge 6 10", "col 6 12") + "e 2 1 7\nn 1 5\ne 3 3",
    ],
)
def test_the_command_reads_files_as_they_come(text, tmp_path, capsys):
    (tmp_path / "wheel.col").write_text(text, encoding="utf-8")
    assert main(["solve", str(tmp_path / "wheel.col"), "--iterations", "2", "--json"]) == 0
    document = json.loads(capsys.readouterr().out)
    assert document["cost"] == 4
    assert document["solution"].count(document["solution"][5]) == 1


def test_the_binary_form(tmp_path):
    rows = bytes([0, 0x80, 0, 0, 0, 0, 0, 0, 0x01, 0])
    (tmp_path / "g.col.b").write_bytes(b"11\np edge 9 2\n" + rows)
    assert load(tmp_path / "g.col.b").graph.edges().tolist() == [[0, 1], [7, 8]]
    (tmp_path / "g.col.b").write_bytes(b"11\np edge 9 2\n" + rows[:-1])
    with pytest.raises(antroute.InputError, match="10 bytes"):
        load(tmp_path / "g.col.b")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "expected 'p edge"),
        ("<html>", "line 1: expected 'p edge"),
        (WHEEL[:-6], "promises 10 edges but 9"),
        (WHEEL[:-2], "line 12: expected 'e VERTEX"),
        (WHEEL + "e 0 1", "line 13: there is no vertex 0"),
        ("p edge 99999999999 0", "limit"),
    ],
)
def test_bad_files(text, message, tmp_path):
    (tmp_path / "bad.col").write_text(text)
    with pytest.raises(antroute.InputError, match=f"bad.col.*{message}"):
        colour(tmp_path / "bad.col")


@pytest.mark.parametrize("source", [np.ones((2, 3)), [1, 2], [["a"]], None])
def test_bad_objects(source):
    with pytest.raises(antroute.InputError, match="square adjacency matrix"):
        colour(source)


@pytest.mark.parametrize("graph", [nx.mycielski_graph(4), nx.gnp_random_graph(40, 0.5, seed=1)])
def test_pictures(graph):
    drawn = pictures(colour(graph, colours=3))
    assert set(drawn) == {"convergence", "solution", "trails"}
    assert "3 colours" in drawn["solution"].axes[0].get_title("left")


def test_a_colouring_that_needed_no_colony_has_no_picture_of_trails():
    assert set(pictures(colour(nx.path_graph(3)))) == {"convergence", "solution"}
    assert "solution" not in pictures(colour(nx.Graph()))


def test_every_public_file_loads(outside_data):
    folder = outside_data / "dimacs"
    for row in csv.DictReader((folder / "best_known.csv").read_text().splitlines()):
        facts = load(folder / f"{row['name']}.col").describe()
        assert facts["vertices"] == int(row["vertices"])
        assert facts["edges"] == int(row["distinct_edges"])
        assert facts["lower_bound"] <= int(row["best_known"]) <= facts["greedy_colours"]
    text, binary = (load(folder / f"DSJC125.5.col{end}").graph.edges() for end in ("", ".b"))
    assert np.array_equal(text, binary)
