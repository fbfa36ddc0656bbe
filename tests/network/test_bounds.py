import csv

import networkx as nx
import numpy as np
import pytest
from network.networks import build, tangle
from scipy.optimize import linprog

import antroute
from antroute.network import bounds, paths, simplex, tolls
from antroute.network.bounds import least_peak_utilisation, optimal_delay, routable
from antroute.network.demand import load_demands
from antroute.network.topology import load_network, to_graph

ONE_WAY = np.array([[0, 1.0], [0, 0]])


def every_path(network, demand):
    """The arcs that each simple path uses, the pair that it serves, and the pairs' demands."""
    graph, pairs = to_graph(network), np.argwhere(demand)
    found = [
        (pair, [arc for *_, arc in path])
        for pair, (source, target) in enumerate(pairs)
        for path in nx.all_simple_edge_paths(graph, str(source), str(target))
    ]
    uses, serves = np.zeros((network.arcs, len(found))), np.zeros((len(pairs), len(found)))
    for column, (pair, arcs) in enumerate(found):
        uses[arcs, column] = serves[pair, column] = 1
    return uses / network.capacity[:, None] * 1e6, serves, demand[demand > 0] / 1e6


def test_peak_of_a_ring():
    # Half of the routers send to the other half over two links.
    network = build(list(nx.cycle_graph(8).edges))
    assert least_peak_utilisation(network, 1e4 * (1 - np.eye(8))) == pytest.approx(16e4 / 2e6)


@pytest.mark.parametrize("seed", range(12))
def test_peak_agrees_with_a_programme_over_paths(seed):
    network, demand = tangle(seed, size=7, links=6 + seed // 2)
    uses, serves, rates = every_path(network, routable(network, demand))
    truth = linprog(
        np.r_[np.zeros(uses.shape[1]), 1],
        np.c_[uses, -np.ones(network.arcs)],
        np.zeros(network.arcs),
        np.c_[serves, np.zeros(len(rates))],
        rates,
    )
    assert least_peak_utilisation(network, demand) == pytest.approx(truth.fun, rel=1e-8)


@pytest.mark.parametrize("seed", range(4))
def test_the_approximation_lies_just_below_the_exact_peak(seed, monkeypatch):
    network, demand = tangle(seed, size=30, links=70)
    exact = least_peak_utilisation(network, demand)
    monkeypatch.setattr(bounds, "_EXACT_UP_TO", 0)
    assert 1 - 1e-9 <= exact / least_peak_utilisation(network, demand) <= 1.001


@pytest.mark.parametrize("load", [0.5, 0.9, 0.99, 0.999])
def test_delay_follows_the_square_root_rule(load):
    capacity = np.array([4e6, 1e6])
    network = build([(0, 1, {"capacity": each}) for each in capacity], delay=0.002)
    total = load * capacity.sum()
    flow = capacity - (capacity.sum() - total) * np.sqrt(capacity) / np.sqrt(capacity).sum()
    truth = 0.002 + 4096 * (flow / (capacity - flow)).sum() / total
    assert 1 - 1e-12 <= optimal_delay(network, total * ONE_WAY, 4096) / truth <= 1.0001


@pytest.mark.parametrize(
    ("seed", "load", "bits"),
    [(0, 0.6, 8e3), (1, 0.9, 8e3), (2, 0.99, 8e3), (3, 0.9, 1), (4, 0.99, 1)],
)
def test_delay_agrees_with_cutting_planes_over_paths(seed, load, bits):
    network, demand = tangle(seed, size=6, links=9)
    demand = routable(network, demand) * load / least_peak_utilisation(network, demand)
    uses, serves, rates = every_path(network, demand)
    arcs, width = uses.shape
    # The variables are path flows, then each arc's mean queue, which lies above its tangents.
    cost = np.r_[network.delay * network.capacity @ uses, np.full(arcs, bits)] / 1e3
    equal = np.c_[serves, np.zeros((len(rates), arcs))]
    rows, limits = [np.c_[uses, np.zeros((arcs, arcs))]], [np.full(arcs, 0.9999)]
    for _ in range(25):
        truth = linprog(cost, np.vstack(rows), np.concatenate(limits), equal, rates)
        used = np.minimum(uses @ truth.x[:width], 1 - 0.4 ** len(rows))
        rows.append(np.c_[uses / (1 - used[:, None]) ** 2, -np.eye(arcs)])
        limits.append((used / (1 - used)) ** 2)
    expected = truth.fun * 1e3 / demand.sum()
    assert optimal_delay(network, demand, bits) == pytest.approx(expected, rel=1.1e-4)


@pytest.mark.parametrize("load", [0, 1, 1.001, 50])
def test_no_delay_without_demand_or_room(load):
    network, demand = tangle(1)
    demand *= load / least_peak_utilisation(network, demand)
    assert optimal_delay(network, demand, 4096) is None


def test_many_equal_paths_do_not_stall_the_search():
    network = load_network("fat-tree:k=6", capacity=1e6, delay=1e-3)
    [demand] = load_demands("uniform", network).matrices
    demand *= np.random.default_rng(0).uniform(0.9, 1.1, demand.shape)
    # The tree is non-blocking, so the busiest edge switch's three uplinks set the peak.
    peak = max(demand.sum(axis=0).max(), demand.sum(axis=1).max()) / 3e6
    assert least_peak_utilisation(network, demand) == pytest.approx(peak)
    assert optimal_delay(network, 0.99 / peak * demand, 4096) > 0.002


def test_dead_links_cut_demand_off():
    network = build([(0, 1), (0, 1), (1, 2)])
    demand = 1e5 * (1 - np.eye(3))
    capacity = network.capacity.copy()
    capacity[[0, -1]] = 0  # one of the parallel links, and the link to 2
    assert routable(network, demand, capacity).sum() == 2e5
    assert least_peak_utilisation(network, demand, capacity) == pytest.approx(0.1)
    delay = optimal_delay(network, demand, 900, capacity, np.full(6, 0.004))
    assert delay == pytest.approx(0.004 + 900 / 9e5)
    assert least_peak_utilisation(network, demand, 0 * capacity) == 0


def test_abilene_single_failures(outside_data):
    folder = outside_data / "repetita"
    network = load_network("Abilene.graph", base=folder)
    [demand] = load_demands("Abilene.0000.demands", network, base=folder).matrices
    rows = list(csv.DictReader((folder / "abilene_single_failures.csv").read_text().splitlines()))
    assert len(rows) == 15
    for row in rows:
        ends = np.isin(network.names, row["failed_link"].split("--"))
        dead = ends[network.source] & ends[network.target]
        load = paths.ecmp_load(network, np.where(dead, np.inf, network.weight), demand)
        peak = (load / network.capacity).max()
        least = least_peak_utilisation(network, demand, network.capacity * ~dead)
        assert peak == pytest.approx(float(row["ecmp_peak_utilisation"]), abs=1e-6)
        assert least == pytest.approx(float(row["optimal_peak_utilisation"]), abs=1e-6)


def test_sparse_traffic_on_a_long_ring_needs_few_passes(monkeypatch):
    monkeypatch.setattr(tolls, "_MOST_PASSES", 60)
    monkeypatch.setattr(simplex, "polish", None)
    network, demand = build([(n, (n + 1) % 1000) for n in range(1000)]), np.zeros((1000, 1000))
    demand[0, 10] = 1e6  # half of it must go the long way round
    assert least_peak_utilisation(network, demand) == pytest.approx(0.5, rel=1e-3)


@pytest.mark.parametrize("shape", ["grid:rows=4,columns=24", "regular:nodes=96,degree=4"])
def test_a_vast_problem_gets_a_close_lower_bound_and_says_so(shape, monkeypatch, caplog):
    """A sample finds the long grid's waist. It cannot serve where every link is a bottleneck."""
    network = load_network(shape, capacity=1e6, delay=0.001)
    demand = 100 * (1 - np.eye(96))
    exact = least_peak_utilisation(network, demand)
    monkeypatch.setattr("antroute.network.bounds.VAST", 95 * network.arcs)
    monkeypatch.setattr("antroute.scenario.optimum._SOLUTIONS", {})
    scenario = {"duration": 0.1, "network": {"topology": network}, "traffic": {"matrix": demand}}
    result = antroute.run(scenario, protocols=["static"], seeds=1, jobs=1)
    assert 0.95 * exact <= result.bounds.peak_utilisation <= exact * (1 + 1e-6)
    assert (result.bounds.delay_mean_s, result.bounds.tolerance) == (None, 0.05)
    assert any("5% too low" in line for line in result.assumptions)
    assert ("some minutes" in caplog.text) == shape.startswith("regular")


@pytest.mark.parametrize("seed", range(3))
def test_a_sampled_peak_is_close_on_mixed_rates_through_a_failure(seed, monkeypatch):
    network = load_network(nx.grid_2d_graph(4, 24), capacity=1e6, delay=0.001)
    random, links = np.random.default_rng(seed), network.links
    capacity = np.zeros(network.arcs)
    capacity[links] = capacity[network.reverse[links]] = random.choice([1e6, 1e7, 4e7], len(links))
    failed = capacity * (np.arange(network.arcs) != capacity.argmax())
    weights = random.uniform(5, 15, 96)
    demand = np.outer(weights, weights) * (1 - np.eye(96))
    exact = [least_peak_utilisation(network, demand, own) for own in (capacity, failed)]
    monkeypatch.setattr("antroute.network.bounds.VAST", 95 * network.arcs)
    for own, peak in zip((capacity, failed), exact, strict=True):
        assert 0.95 * peak <= least_peak_utilisation(network, demand, own) <= peak * (1 + 1e-6)
