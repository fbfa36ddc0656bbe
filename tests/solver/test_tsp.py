import csv
import itertools
import math

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chisquare

from antroute import InputError, solve
from antroute.solver.colony import Colony
from antroute.solver.problems.tsp import Salesman, load
from antroute.solver.problems.tsp.instance import Instance
from antroute.solver.problems.tsp.metric import from_table
from antroute.solver.problems.tsp.onetree import nearness
from antroute.solver.registry import ALGORITHMS
from antroute.solver.rules import AntSystem

TEXTBOOK = [name for name, home in ALGORITHMS.items() if home.startswith("rules:")]


def points(size, seed=0):
    return np.random.default_rng(seed).uniform(0, 100, (size, 2))


def brute_force(table, fixed=(), directed=False):
    def edges(rest):
        return list(itertools.pairwise((0, *rest, 0)))

    return min(
        sum(table[edge] for edge in tour)
        for tour in map(edges, itertools.permutations(range(1, len(table))))
        if all((a, b) in tour or (not directed and (b, a) in tour) for a, b in fixed)
    )


@given(st.integers(2, 8), st.integers(0, 999), st.booleans(), st.integers(0, 8), st.booleans())
def test_small_instances_agree_with_brute_force(size, seed, directed, fixed, focused):
    random = np.random.default_rng(seed)
    table = random.integers(-2, random.choice([2, 100]), (size, size)).astype(float)
    table = table if directed else table + table.T
    np.fill_diagonal(table, 0)
    ring = random.permutation(size)
    edges = np.c_[ring, np.roll(ring, -1)][random.permutation(size)[: fixed * (seed % 2)]]
    instance = Instance("t", list(range(size)), from_table(table), "", edges)
    optimum = brute_force(table, edges.tolist(), instance.directed)
    algorithm = "focused" if focused else "max-min"
    result = solve(Salesman(instance), algorithm=algorithm, iterations=30, target=optimum)
    assert result.cost == optimum


@pytest.mark.parametrize(
    ("cities", "length"),
    [
        ([[3, 4]], 0),
        ([[0, 0], [3, 4]], 10),
        ([[0, 0], [3, 0], [3, 4]], 12),
        ([[1, 1]] * 30, 0),
        ([[1, 1]] * 1200, 0),
        ([[0, 0], [0, 1], [1, 1], [1, 0]] * 10, 4),
        ([[x * 7 % 1201, 0] for x in range(1201)], 2400),
        (list(itertools.product(range(12), repeat=2)), 144),
        ({"a": (0, 0, 0), "b": (1, 2, 2)}, 6),
    ],
)
def test_known_shapes(cities, length):
    assert solve(cities, iterations=50, target=length + 1e-9).cost == pytest.approx(length)


@pytest.mark.parametrize("algorithm", TEXTBOOK)
def test_textbook_ants_find_a_convex_polygon(algorithm):
    turns = np.random.default_rng(1).permutation(15) * 2 * np.pi / 15
    perimeter = 30 * math.sin(math.pi / 15)
    options = {"algorithm": algorithm, "local_search": False, "target": perimeter + 1e-9}
    result = solve(np.c_[np.cos(turns), np.sin(turns)], iterations=200, **options)
    assert result.cost == pytest.approx(perimeter)


def test_textbook_ants_choose_by_the_heuristic():
    table = np.array([[0, 1, 2, 3], [1, 0, 2, 4], [2, 2, 0, 1], [3, 4, 1, 0]], float)
    result = solve(table, algorithm="ant-system", iterations=1, local_search=False, frozen=True)
    ant = Colony(result.problem, result.settings, AntSystem).ants[0]
    tours = np.array([result.problem.construct(ant) for _ in range(8000)])
    seconds = np.bincount(tours[tours[:, 0] == 0, 1])[1:]
    shares = table[0, 1:] ** -2.0
    assert chisquare(seconds, shares / shares.sum() * seconds.sum()).pvalue > 0.001


def test_ant_system_lays_its_textbook_trails():
    result = solve(points(6), algorithm="ant-system", ants=1, iterations=1, local_search=False)
    expected = np.full((6, 6), 0.25)  # ρ × ants at first, and half of that is left
    for a, b in itertools.pairwise(result.solution + result.solution[:1]):
        expected[a, b] = expected[b, a] = 0.75
    assert np.allclose(result.trails, np.take_along_axis(expected, result.problem.near, axis=1))


@pytest.mark.parametrize("algorithm", ["focused", "max-min", "colony-system"])
def test_one_answer_at_any_thread_count(algorithm):
    cities = points(1100 if algorithm == "focused" else 60)
    one, three = (solve(cities, algorithm=algorithm, iterations=12, threads=t) for t in (1, 3))
    assert one.solution == three.solution
    assert np.array_equal(one.trails, three.trails)


def test_alpha_is_the_cost_of_forcing_an_edge_into_the_one_tree():
    edges = np.array(list(itertools.combinations(range(8), 2)), np.uint32)
    costs = np.random.default_rng(2).uniform(1, 9, len(edges))

    def one_tree(forced):
        cheap = np.where(np.arange(len(edges)) == forced, -1, costs)
        graph = nx.Graph(
            (a, b, {"weight": cheap[e], "e": e}) for e, (a, b) in enumerate(edges) if a
        )
        inner = [e for *_, e in nx.minimum_spanning_tree(graph).edges(data="e")]
        return costs[inner].sum() + costs[np.argsort(cheap[:7])[:2]].sum()

    expected = [one_tree(edge) - one_tree(-1) for edge in range(len(edges))]
    assert np.allclose(nearness(edges, costs, np.zeros(8)), expected)


def test_a_given_tour_is_never_made_worse():
    good = solve(points(300), iterations=20)
    again = solve(
        points(300), tour=good.solution, algorithm="rank", iterations=1, local_search=False
    )
    assert again.solution == good.solution


def test_no_time_still_gives_a_tour():
    assert sorted(solve(points(2000), time=0).solution) == list(range(2000))


@pytest.mark.parametrize(
    ("graph", "length"),
    [(nx.cycle_graph(9), 9), (nx.star_graph(5), 10), (nx.lollipop_graph(4, 2), 8)],
)
def test_incomplete_graphs_are_walked_along_their_edges(graph, length):
    result = solve(graph, iterations=5)
    walk = result.details["walk"]
    assert result.cost == length == len(walk) - 1
    assert nx.is_path(graph, walk) and set(walk) == set(graph) and walk[0] == walk[-1]


def test_without_revisits_the_tour_is_a_hamiltonian_cycle():
    graph = nx.dodecahedral_graph()
    tour = solve(graph, revisits=False, iterations=20).solution
    assert nx.is_path(graph, tour + tour[:1])
    with pytest.raises(InputError, match="no tour that visits each city just once"):
        solve(nx.petersen_graph(), revisits=False, iterations=5)


def test_a_directed_ring_is_toured_its_own_way():
    assert solve(nx.cycle_graph("dcbae", nx.DiGraph), iterations=3).solution == list("dcbae")


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        (nx.Graph(), {}, "0 nodes"),
        (nx.Graph([(1, 2), (3, 4)]), {}, "no round trip joins 1 and 3"),
        (nx.Graph([(1, 2, {"cost": 3})]), {}, "weight= .it has 'cost'"),
        ([], {}, "cannot read this as cities"),
        ([[0, 1], [2]], {}, "cannot read this as cities"),
        ([[1, 1], [2, np.nan], [3, 3]], {}, "give finite numbers"),
        (points(5), {"tour": [0, 1, 2, 3, 3]}, "visits 3 2 time"),
        (points(5), {"parts": 2}, "no option 'parts'"),
    ],
)
def test_bad_objects_are_refused(source, options, message):
    with pytest.raises(InputError, match=message):
        solve(source, **options)


def optima(outside_data):
    with (outside_data / "tsplib/optima.csv").open() as file:
        return {row["name"]: int(row["optimum"]) for row in csv.DictReader(file)}


def test_tsplib_loads_and_its_optimal_tours_cost_their_optima(outside_data):
    checked = 0
    for name, optimum in optima(outside_data).items():
        (path,) = (outside_data / "tsplib").glob(f"{name}.*tsp")
        tour = path.with_suffix(".opt.tour")
        facts = load(path, tour=tour if tour.exists() else None).describe()
        assert facts["symmetric"] == (path.suffix == ".tsp")
        assert facts.get("tour_cost", optimum) == optimum, name
        checked += "tour_cost" in facts
    assert checked > 20


@pytest.mark.parametrize("name", ["linhp318.tsp", "si175.tsp", "d198.tsp", "kro124p.atsp"])
def test_tsplib_optima_are_reached(outside_data, name):
    optimum = optima(outside_data)[name.split(".")[0]]
    assert solve(outside_data / "tsplib" / name, iterations=300, target=optimum).cost == optimum
