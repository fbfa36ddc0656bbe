"""The baselines that follow the load."""

import networkx as nx
import numpy as np
import pytest
from protocols.worlds import fail, next_hops, router, shortest_arcs, simulation, stream


@pytest.mark.parametrize(("utilisation", "cost"), [(0.125, 3), (0.525, 11), (1.2, 20)])
def test_a_links_cost_climbs_one_step_at_a_time_to_its_utilisation(utilisation, cost):
    traffic = stream(0, 1, 10e6 * utilisation)
    options = {"interval": 10, "blend": 1}
    sim = simulation(nx.path_graph(2), "spf", options, duration=220, traffic=traffic)
    costs = []
    for time in range(0, 220, 10):
        sim.env.run_to(time)
        costs.append(router(sim, 0).protocol.load.costs[0])
    assert np.abs(np.diff(costs)).max() == 1
    assert np.median(costs[-3:]) == cost
    assert router(sim, 1).protocol.database[router(sim, 0).arcs] == pytest.approx(cost, abs=1)


@pytest.mark.parametrize("protocol", ["spf", "bellman-ford", "q-routing", "oracle"])
def test_traffic_avoids_a_link_that_others_fill(protocol):
    graph = nx.Graph([(0, 1), (1, 2), (0, 3), (3, 4), (4, 2), (1, 5), (5, 2)])
    traffic = [stream(0, 2), stream(1, 2, "18 Mbit/s")]
    sim = simulation(graph, protocol, duration=20, traffic=traffic)
    assert next_hops(sim, 0, 2) == {"1": 1}
    detours = []
    for time in np.arange(10, 20, 0.25):
        sim.env.run_to(time)
        detours.append(next_hops(sim, 0, 2).get("3", 0))
    assert np.mean(detours) > 0.6


def test_distance_vectors_stop_counting_to_infinity_at_once():
    sim = simulation(nx.lollipop_graph(5, 1), "bellman-ford", events=fail(4, 5, 1))
    sim.env.run_to(1.2)
    assert not sim.plane.routes[router(sim, 5).index].any()


def test_q_values_are_the_delays_of_mm1_queues():
    traffic, options = stream(0, 1, "5 Mbit/s"), {"learning_rate": 0.001}
    sim = simulation(nx.path_graph(2), "q-routing", options, duration=10, traffic=traffic)
    sim.env.run_to(10)
    expected = 1e-3 + 4096 / (10e6 - 5e6)
    assert router(sim, 0).protocol.table.best[1] == pytest.approx(expected, rel=0.1)


def test_q_routing_takes_one_step_for_each_packet_answered():
    sim = simulation(nx.path_graph(3), "q-routing")
    home, hop = router(sim, 0), 1e-3 + 4096 / 10e6
    home.protocol.receive((np.array([0.0, 0, 1]), 5), home.ports[0])  # 3 steps for 1, 2 for 2
    assert home.protocol.table.best == pytest.approx([0, hop, hop + 0.25 * hop + 0.75])


def test_q_routing_pays_12_bytes_for_each_data_hop():
    run = simulation(nx.path_graph(3), "q-routing", {"hello": "off"}, traffic=stream(0, 2)).run()
    assert run.overhead * 40e6 * 10 == pytest.approx(96 * run.hops, rel=0.02)


@pytest.mark.parametrize("seed", range(3))
def test_the_oracle_takes_the_quickest_path_through_the_present_queues(seed):
    traffic, options = {"matrix": "uniform", "load": 0.95}, {"mean_weight": 0, "interval": 0.25}
    sim = simulation("nttnet", "oracle", options, seed, traffic=traffic)
    sim.env.run_to(0.75)
    network, plane = sim.setup.network, sim.plane
    waits = np.maximum(plane.meters["busy_until"] - 0.75, 0)
    sim.env.run_to(0.750001)
    shortest = shortest_arcs(sim, network.delay + 4096 / network.capacity + waits)
    assert waits.max() > 0.01
    assert not ((plane.routes > 0) & ~shortest).any()
    assert np.array_equal(np.add.reduceat(plane.routes, network.first[:-1], 1), 1 - np.eye(57))
    assert plane.control_bits[0] == 0
