"""`gallager`, `controller` and `ospf-tilfa`."""

import networkx as nx
import numpy as np
import pytest
from protocols.worlds import fail, next_hops, router, simulation, stream, weighted
from pytest import approx

RIVALS = ["gallager", "controller"]
FLUID = {"engine": "fluid"}
BITS = 4096


def links(*rows):
    graph = nx.Graph()
    for one, other, capacity, delay in rows:
        graph.add_edge(one, other, capacity=capacity, delay=delay)
    return graph


def has_loop(sim):
    network = sim.setup.network
    graphs = (
        nx.DiGraph(list(zip(network.source[used], network.target[used], strict=True)))
        for used in sim.plane.routes > 1e-9
    )
    return not all(map(nx.is_directed_acyclic_graph, graphs))


@pytest.mark.parametrize("protocol", RIVALS)
def test_two_paths_share_traffic_as_the_closed_form_does(protocol):
    graph = links(("a", "b", 1e7, 0.002), ("a", "c", 1e7, 0.002), ("c", "b", 1e7, 0.002))
    direct = np.linspace(3e6, 9e6, 6001)
    hop = lambda rate: rate * (0.002 + BITS / (1e7 - rate))  # noqa: E731
    best = direct[np.argmin(hop(direct) + 2 * hop(1.1e7 - direct))]
    world = {"duration": 30, "traffic": stream("a", "b", 1.1e7), "network": FLUID}
    sim = simulation(graph, protocol, {"ceiling": 1}, **world)
    sim.env.run_to(30)
    assert next_hops(sim, "a", "b")["b"] == approx(best / 1.1e7, abs=0.01)


@pytest.mark.parametrize("protocol", RIVALS)
@pytest.mark.parametrize("thin", [1e9, 1e10])
def test_a_short_thin_link_is_filled_to_the_ceiling_and_loses_nothing(protocol, thin):
    graph = links(("a", "b", thin, 0.002), ("a", "c", 4e11, 0.005), ("c", "b", 4e11, 0.005))
    run = simulation(
        graph, protocol, duration=60, traffic=stream("a", "b", 1e11), network=FLUID
    ).run()
    assert run.loss < 1e-9
    assert 0.7 < run.trace.peak_utilisation[-1] < 0.82


def test_gallager_notices_a_silent_failure_from_its_missing_vectors():
    sim = simulation(nx.cycle_graph(4), "gallager", events=fail(0, 1, 2, silent=True))
    sim.env.run_to(2.2)
    assert next_hops(sim, 0, 1)["1"] == approx(1)
    sim.env.run_to(2.5)
    assert next_hops(sim, 0, 1) == {"3": approx(1)}


def test_gallager_waits_for_vectors_on_a_link_that_has_grown_long():
    events = fail(0, 1, 2, kind="change", delay=0.8)
    run = simulation(nx.path_graph(2), "gallager", duration=5, events=events).run()
    assert run.loss == 0


def test_gallager_gives_up_a_dead_router_without_circling_for_long():
    traffic = {"matrix": "gravity", "load": 0.3}
    sim = simulation("nsfnet", "gallager", traffic=traffic, events={"at": 2, "node": "5"})
    sim.env.run_to(3)
    assert not sim.plane.routes[router(sim, 5).index].any()


def test_blocking_keeps_loops_out_of_gallagers_tables():
    graph, traffic = nx.grid_2d_graph(5, 5), {"matrix": "gravity", "load": 0.9}
    looped = {
        blocking: simulation(graph, "gallager", {"blocking": blocking}, traffic=traffic)
        .run()
        .looped
        for blocking in (True, False)
    }
    assert looped[True] < min(1e-4, looped[False] / 5)


def test_the_controller_acts_on_new_demand_only_after_its_period_and_delays():
    graph = links(("a", "b", 1e7, 0.01), ("a", "c", 1e7, 0.01), ("c", "b", 1e7, 0.01))
    traffic = [stream("a", "b", 1e6), stream("a", "b", 1.4e7) | {"start": 1}]
    options = {"period": 4, "hello": "off"}
    sim = simulation(graph, "controller", options, traffic=traffic, network=FLUID)
    sim.env.run_to(4)
    assert sim.plane.control_bits[0] == 0
    sim.env.run_to(4 + 0.3 + 0.15 + 0.04)  # five crossings of a link are needed too
    assert next_hops(sim, "a", "b") == {"b": 1}
    sim.env.run_to(4.6)
    assert next_hops(sim, "a", "b")["b"] == approx(8 / 11.5, abs=0.02)  # the mean since time 0
    assert sim.plane.control_bits[0] > 0


def test_routers_that_the_controller_cannot_reach_keep_their_routes():
    graph = nx.path_graph(7)
    nx.add_cycle(graph, [6, 7, 8])
    traffic = [stream(0, 1), stream(6, 7, 1.4e7) | {"start": 2}]
    shares = []
    for events in [], [fail(5, 6, 1)]:
        world = {"traffic": traffic, "events": events, "network": FLUID}
        sim = simulation(graph, "controller", {"period": 2}, **world)
        sim.env.run_to(8)
        shares.append(next_hops(sim, 6, 7)["7"])
    assert shares == [approx(8 / 14, abs=0.04), 1]


def test_a_standby_takes_over_when_the_controllers_router_dies():
    world = {"traffic": stream(1, 2, 1.4e7), "events": {"at": 1, "node": "0"}, "network": FLUID}
    sim = simulation(nx.wheel_graph(6), "controller", **world)
    sim.env.run_to(2)
    assert next_hops(sim, 1, 2) == approx({"2": 8 / 14, "5": 6 / 14}, abs=0.02)


@pytest.mark.parametrize("protocol", ["ospf-tilfa", "controller"])
@pytest.mark.parametrize("seed", range(8))
def test_local_repair_leaves_no_loop_and_loses_only_what_dies_unnoticed(protocol, seed):
    random = np.random.default_rng(seed)
    graph = nx.circular_ladder_graph(6)  # any two failures leave it connected
    graph = weighted((*edge, int(random.integers(1, 9))) for edge in graph.edges)
    one, other = (list(graph.edges)[i] for i in random.choice(18, 2, replace=False))
    events = [fail(*one, 0.5, duration=0.4), fail(*other, 0.5 + random.choice([0, 0.05, 0.2]))]
    options = {"up_hold": 0.2} | ({"multipath": seed % 2} if protocol == "ospf-tilfa" else {})
    traffic = {"matrix": "gravity", "load": 0.1}
    sim = simulation(graph, protocol, options, seed, duration=2, traffic=traffic, events=events)
    for time in np.arange(0.5, 1.8, 0.04):
        sim.env.run_to(time)
        assert not has_loop(sim)
    dropped = sim.run().dropped
    assert sum(dropped.values()) == dropped["failure"] + dropped["port_down"] > 0


def test_on_a_ring_only_tilfa_repairs_at_detection():
    traffic = stream(0, 1, "2 Mbit/s") | {"arrivals": "cbr"}
    world = {"duration": 2, "traffic": traffic, "events": fail(0, 1, 1)}
    lost = [
        simulation(nx.cycle_graph(6), protocol, **world).run().dropped["no_route"]
        for protocol in ("ospf", "ospf-lfa", "ospf-tilfa")
    ]
    assert lost == approx([0.15 * 2e6 / BITS] * 2 + [0], abs=1)
