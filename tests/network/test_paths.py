import networkx as nx
import numpy as np
import pytest
from network.networks import build, tangle

from antroute.engine.plan import Plan
from antroute.engine.setup import Setup
from antroute.errors import InputError
from antroute.network import paths
from antroute.network.overrides import link_state
from antroute.network.topology import to_graph
from antroute.network.traffic import Traffic


def costs_of(network, metric):
    return Plan(Setup(network, Traffic.join([]), 1.0), link_state(network, (), 0.0)).costs(metric)


@pytest.mark.parametrize("seed", range(10))
def test_routes_agree_with_networkx(seed):
    network, demand = tangle(seed, links=8 + seed)
    costs = costs_of(network, "weight")
    graph = to_graph(network)
    costs[seed] = np.inf
    graph.remove_edge(str(network.source[seed]), str(network.target[seed]), seed)
    truth = nx.floyd_warshall_numpy(graph).T
    assert np.array_equal(paths.distances(network, costs), truth)

    routes = paths.ecmp_routes(network, costs)
    near, far = truth[:, network.target], truth[:, network.source]
    assert np.array_equal(routes > 0, (near + costs == far) & np.isfinite(far))
    table = np.full_like(routes, 7)
    for router in range(network.size):
        ports = slice(*network.first[router : router + 2])
        distance = paths.router_routes(network, costs, router, table[:, ports])
        assert np.array_equal(distance, truth[:, router])
        ways = np.maximum(table[:, ports].sum(axis=1, keepdims=True), 1)
        assert np.array_equal(routes[:, ports], table[:, ports] / ways)

    load = paths.ecmp_load(network, costs, demand)
    assert load == pytest.approx(load_by_linear_algebra(network, routes, demand))


def load_by_linear_algebra(network, routes, demand):
    load = 0
    for end, shares in enumerate(routes):
        step = np.zeros((network.size, network.size))
        np.add.at(step, (network.target, network.source), shares)
        through = np.linalg.solve(np.eye(network.size) - step, demand[:, end])
        load += through[network.source] * shares
    return load


def test_rounding_does_not_break_a_tie():
    network = build([(0, 1, {"delay": 0.1}), (1, 2, {"delay": 0.2}), (0, 2, {"delay": 0.3})])
    routes = paths.ecmp_routes(network, costs_of(network, "delay"))
    assert routes[2, :2].tolist() == [0.5, 0.5]


@pytest.mark.parametrize("delay", [0, 1e-3])
def test_zero_delays_do_not_loop(delay):
    network = build([(0, 1), (1, 2), (2, 0), (2, 3, {"delay": delay})], default_delay=0)
    assert paths.ecmp_load(network, costs_of(network, "delay"), 1 - np.eye(4)).sum() == 16


def test_a_missing_weight_names_the_link():
    network = build([("a", "b", {"cost": 3}), ("b", "c")])
    with pytest.raises(InputError, match=r"b – c has no positive weight.*hops"):
        costs_of(network, "weight")


@pytest.mark.parametrize("seed", range(25))
def test_bridges_and_components_agree_with_networkx(seed):
    network, _ = tangle(seed, size=12, links=6 + seed // 2)
    graph = nx.MultiGraph()
    graph.add_nodes_from(range(network.size))
    graph.add_edges_from(
        zip(*(e[network.links] for e in (network.source, network.target)), strict=True)
    )
    found = [{network.source[arc], network.target[arc]} for arc in paths.bridges(network)]
    assert sorted(map(sorted, found)) == sorted(map(sorted, nx.bridges(graph)))
    part = paths.components(network)
    groups = [np.flatnonzero(part == label).tolist() for label in range(part.max() + 1)]
    assert groups == sorted(map(sorted, nx.connected_components(graph)))


def test_the_busiest_link_is_never_a_bridge():
    network = build([(0, 1), (1, 2, {"capacity": 5e5}), (2, 0), (2, 3, {"capacity": 1e3})])
    assert network.link_name(paths.busiest_link(network, 1 - np.eye(4))) == "1 – 2"
    with pytest.raises(InputError, match="bridge"):
        paths.busiest_link(build([(0, 1)]), 1 - np.eye(2))
