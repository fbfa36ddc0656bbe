import csv
import itertools
import math
import pickle

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from scipy.stats import chisquare

from antroute import InputError, solve
from antroute.solver.colony import Colony
from antroute.solver.pictures.tsp import draw_trails
from antroute.solver.problems.tsp import FocusedSalesman, load
from antroute.solver.problems.tsp.improve import kick
from antroute.solver.problems.tsp.instance import Instance
from antroute.solver.problems.tsp.metric import from_table
from antroute.solver.problems.tsp.survey import survey
from antroute.solver.problems.tsp.tour import blank, lay_out
from antroute.solver.registry import ALGORITHMS
from antroute.solver.rules import AntSystem
from antroute.streams import stream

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
    result = solve(FocusedSalesman(instance), algorithm=algorithm, iterations=30, target=optimum)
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
    tour = np.argsort(result.problem.cities)[result.solution].tolist()  # as the trails number them
    for a, b in itertools.pairwise(tour + tour[:1]):
        expected[a, b] = expected[b, a] = 0.75
    assert np.allclose(result.trails, np.take_along_axis(expected, result.problem.near, axis=1))


@pytest.mark.parametrize("algorithm", ["focused", "max-min", "colony-system"])
def test_one_answer_at_any_thread_count(algorithm):
    cities = points(1100 if algorithm == "focused" else 60)
    one, three = (solve(cities, algorithm=algorithm, iterations=12, threads=t) for t in (1, 3))
    assert one.solution == three.solution
    assert np.array_equal(one.trails, three.trails)


@given(st.integers(4, 40), st.integers(0, 999), st.sampled_from(["focused", "max-min"]))
def test_repeating_and_shuffling_coordinates_changes_no_tour(size, seed, algorithm):
    random, sites = np.random.default_rng(seed), points(size, seed)
    visits = random.permutation(np.arange(size).repeat(random.integers(1, 30, size)))
    plain, repeated = (solve(c, algorithm=algorithm, iterations=2) for c in (sites, sites[visits]))
    assert repeated.cost == pytest.approx(plain.cost)
    assert sorted(repeated.solution) == list(range(len(visits)))


@pytest.mark.parametrize("form", ["near", "table", "near table", "one-way table"])
@pytest.mark.parametrize(("size", "copies"), [(12, 25), (50, 12)])
def test_repeats_in_tables_and_near_repeats_cost_what_their_sites_do(form, size, copies):
    random, sites = np.random.default_rng(size), points(size, copies)
    visits = random.permutation(np.arange(size).repeat(copies))
    cities = sites[visits] + ("near" in form) * random.normal(0, 1e-5, (len(visits), 2))
    if "table" in form:
        sites, cities = (cdist(each, each) for each in (sites, cities))
    if "one-way" in form:  # going up costs more than coming down
        heights = random.uniform(0, 30, size)
        sites += (heights - heights[:, None]).clip(min=0)
        cities = sites[visits][:, visits]
    best = solve(sites, iterations=20).cost
    assert solve(cities, iterations=20, target=best + 0.1).cost == pytest.approx(best, abs=0.1)


def test_a_repeated_city_that_is_a_short_cut_is_visited_twice():
    table = np.full((5, 5), 100.0) - 100 * np.eye(5)
    table[0, 1:] = table[1:, 0] = 1
    table = table[[0, 0, 1, 2, 3, 4]][:, [0, 0, 1, 2, 3, 4]]
    assert solve(table, iterations=5).cost == brute_force(table) == 204


def test_repeats_keep_their_distance_on_the_globe_and_a_given_tour(tmp_path):
    places = ["10.0 10.0", "20.0 10.0", "20.0 30.0", "10.0 30.0", "15.0 35.0"]

    def length(places, **options):
        rows = "".join(f"{number} {place}\n" for number, place in enumerate(places, 1))
        head = f"TYPE: TSP\nDIMENSION: {len(places)}\nEDGE_WEIGHT_TYPE: GEO\nNODE_COORD_SECTION\n"
        (tmp_path / "globe.tsp").write_text(head + rows)
        return solve(tmp_path / "globe.tsp", iterations=3, **options).cost

    textbook = {"algorithm": "rank", "local_search": False, "tour": list(range(1, 16))}
    # TSPLIB's formula puts a city 1 km from itself.
    assert length(places * 3) == length(places * 3, **textbook) == length(places) + 10


def test_clusters_are_joined_the_shortest_way_round():
    """Each block of holes is a comb that can be entered and left anywhere, for little."""
    turns = np.random.default_rng(1).permutation(20) * 2 * np.pi / 20
    block = np.array(list(itertools.product(range(8), repeat=2))) * 1e-4
    holes = (np.c_[np.cos(turns), np.sin(turns)][:, None] + block).reshape(-1, 2)
    assert solve(holes, iterations=3).cost < 40 * math.sin(math.pi / 20) + len(holes) * 1e-4


def test_a_focused_trail_is_the_share_of_tours_that_hold_its_edge():
    result = solve(points(200), iterations=1, ants=8)
    assert np.allclose(result.trails * 8, np.round(result.trails * 8))
    assert result.trails.max() == 1
    assert result.trails.sum() == pytest.approx(200, abs=1)
    assert not solve(points(200), iterations=1, frozen=True).trails.any()


def test_the_picture_of_trails_leaves_out_those_that_no_ant_raised():
    result = solve(points(150), algorithm="colony-system", iterations=30)
    (lines,) = draw_trails(result).axes[0].collections
    opacity = lines.get_colors()[:, 3]
    assert len(opacity) <= np.count_nonzero(result.trails > result.trails.min() * 1.001)
    assert opacity.max() == 1
    frozen = solve(points(150), algorithm="colony-system", iterations=1, frozen=True)
    assert not draw_trails(frozen).axes[0].collections[0].get_segments()


def test_a_given_tour_is_never_made_worse():
    good = solve(points(300), iterations=20)
    again = solve(
        points(300), tour=good.solution, algorithm="rank", iterations=1, local_search=False
    )
    assert again.solution == good.solution


@given(st.integers(4, 30), st.integers(0, 999), st.booleans())
def test_kicks_keep_a_tour_its_direction_and_its_fixed_edges(size, seed, directed):
    random = np.random.default_rng(seed)
    table, ring = random.random((size, size)), random.permutation(size)
    fixed = np.c_[ring, np.roll(ring, -1)][random.random(size) < 0.3][: size - 1]
    graph = survey(from_table(table if directed else table + table.T), directed, fixed)
    lay_out(tour := blank(graph), graph.nodes(ring).astype(np.int32))
    kick(tour, stream(seed), 50)
    cities = graph.cities(tour.order).tolist()
    arcs = set(itertools.pairwise(cities + cities[:1]))
    assert sorted(cities) == list(range(size))
    assert all((a, b) in arcs or (not directed and (b, a) in arcs) for a, b in fixed.tolist())
    if directed:  # each city is still left by its own exit
        assert (tour.links[:size] == np.arange(size, 2 * size)[:, None]).any(axis=1).all()
        assert np.isin(tour.links[:size], np.arange(size, 2 * size)).all()


def test_a_time_limit_leaves_the_first_colony_time_to_learn(monkeypatch):
    """On a clock that only first tours move, they get a little over half of the time."""
    now, first_tour = [0.0], FocusedSalesman._first_tour

    def slow(*arguments):
        now[0] += 1
        return first_tour(*arguments)

    monkeypatch.setattr("antroute.solver.search.perf_counter", lambda: now[0])
    monkeypatch.setattr(FocusedSalesman, "_first_tour", slow)
    result = solve(points(600), ants=50, time=21, iterations=1)
    assert result.seconds == 12
    assert result.cost < result.history[0].cost


@pytest.mark.parametrize("algorithm", ["focused", "max-min"])
def test_a_result_can_be_sent_to_another_process(algorithm):
    result = solve(points(30), algorithm=algorithm, iterations=1)
    assert pickle.loads(pickle.dumps(result)).solution == result.solution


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
