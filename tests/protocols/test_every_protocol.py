"""What must hold for every protocol."""

import networkx as nx
import numpy as np
import pytest
from protocols.worlds import ADAPTIVE, ALL, INSTANT, experiment, fail, next_hops, simulation, stream

from antroute.network import bounds
from antroute.scenario.reading import load_scenario
from antroute.scenario.resolved import ResolvedScenario
from antroute.simulation import simulate
from antroute.studies.paper import published

ANTS = ("antnet", "antnet-fa")


def prompt(protocol):
    """Options under which a protocol installs routes and takes up a repaired link at once."""
    return INSTANT if protocol.startswith("ospf") or protocol == "controller" else {}


def with_isolated_router():
    graph = nx.cycle_graph(4)
    graph.add_node(4)
    return graph


@pytest.mark.parametrize("protocol", ALL)
@pytest.mark.parametrize(
    "graph", [nx.cycle_graph(6), nx.star_graph(5), nx.lollipop_graph(3, 3), nx.path_graph(2)]
)
def test_sparse_networks_deliver_everything(protocol, graph):
    run = simulation(graph, protocol, duration=3).run()
    assert run.sent == run.delivered + run.in_flight > 100


@pytest.mark.parametrize("protocol", ALL)
@pytest.mark.parametrize(
    ("graph", "source", "target"),
    [
        (with_isolated_router(), 0, 4),
        (with_isolated_router(), 4, 0),
        (nx.disjoint_union(nx.cycle_graph(3), nx.path_graph(3)), 0, 5),
    ],
)
def test_no_route_is_a_counted_drop(protocol, graph, source, target):
    traffic = stream(source, target) | {"stop": 1}
    run = simulation(graph, protocol, duration=2, traffic=traffic).run()
    assert run.dropped["no_route"] + run.dropped["hop_limit"] == run.sent > 20


@pytest.mark.parametrize("protocol", ALL)
@pytest.mark.parametrize(
    "links",
    [
        {"delay": 0},
        {"delay": 0, "capacity": 1e30},
        {"capacity": 1},
        {"delay": "100 s"},
    ],
)
def test_tables_stay_finite_at_extremes_and_with_all_ports_down(protocol, links):
    options = {"processing": 0, "evaporation": 1e9} if protocol in ANTS else {}
    events = {"at": 1, "node": "0", "duration": 1}
    sim = simulation(nx.wheel_graph(5), protocol, options, duration=4, network=links, events=events)
    for time in (0.9, 1.9, 4):
        sim.env.run_to(time)
        assert np.isfinite(sim.plane.routes).all()
        assert sim.plane.routes.min() >= 0


@pytest.mark.parametrize("engine", ["packet", "fluid"])
@pytest.mark.parametrize("protocol", ADAPTIVE)
def test_traffic_goes_round_a_failure_and_back_after_the_repair(protocol, engine):
    sim = simulation(
        nx.cycle_graph(7),
        protocol,
        {"c": 0.02} if protocol in ANTS else prompt(protocol),  # forget after 20 ants, not 300
        duration=60,
        traffic=stream(0, 2),
        network={"engine": engine},
        events=fail(1, 2, 1, duration=39 if protocol in ANTS else 2),
    )
    repair = sim.setup.overrides[0].end
    sim.env.run_to(repair)
    assert next_hops(sim, 0, 2).get("6", 0) > 0.9
    sim.env.run_to(repair + (20 if protocol in ANTS else 1))
    assert next_hops(sim, 0, 2).get("1", 0) > 0.9
    assert next_hops(sim, 1, 2).get("2", 0) > 0.9


@pytest.mark.parametrize("protocol", ADAPTIVE)
def test_a_link_that_opens_joins_two_components(protocol):
    events = fail(1, 2, 1, kind="open")
    more = {"duration": 4, "warmup": 2, "traffic": stream(0, 3), "events": events}
    run = simulation(nx.path_graph(4), protocol, prompt(protocol), **more).run()
    assert run.sent == run.delivered + run.in_flight > 50


@pytest.mark.parametrize("protocol", ADAPTIVE)
@pytest.mark.parametrize("which", [1, 2])
def test_one_of_two_parallel_links_carries_on(protocol, which):
    graph = nx.MultiGraph([(0, 1), (0, 1), (1, 2)])
    events = {"at": 1, "link": [0, 1, which]}
    more = {"duration": 3, "warmup": 1.1, "traffic": stream(0, 2), "events": events}
    run = simulation(graph, protocol, prompt(protocol), **more).run()
    assert run.loss == 0
    assert run.delivered > 50


@pytest.fixture(scope="module")
def loaded():
    traffic = {"matrix": "gravity", "load": 0.8}
    world = experiment("nsfnet", ALL, duration=12, warmup=2, traffic=traffic)
    return world, {label: simulate(world, label, 3) for label in ALL}


def test_one_seed_gives_every_protocol_the_same_packets(loaded):
    world, runs = loaded
    for run in runs.values():
        assert np.array_equal(run.trace.sent, runs["static"].trace.sent)
        assert run.sent == run.delivered + sum(run.dropped.values()) + run.in_flight
    assert not np.array_equal(simulate(world, "static", 4).trace.sent, runs["static"].trace.sent)


def test_no_protocol_beats_the_least_peak_utilisation(loaded):
    world, runs = loaded
    demand = world.traffic(3).demand(world.network.size, 2, 12)
    assert bounds.least_peak_utilisation(world.network, demand) == pytest.approx(0.8)
    assert min(run.peak_utilisation for run in runs.values()) >= 0.8 - 1e-9


def test_tuned_weights_and_full_knowledge_pay(loaded):
    _, runs = loaded
    assert runs["ospf-tuned"].peak_utilisation < runs["ospf"].peak_utilisation
    assert min(runs, key=lambda label: runs[label].delay_mean_s) == "oracle"


@pytest.mark.parametrize(
    ("figure", "protocol", "seconds", "factor"),
    [
        (8, "ospf", 30, 1.15),
        (11, "ospf", 30, 1.05),
        (15, "ospf", 30, 1.05),
        (11, "bellman-ford", 8, 1.1),
        (13, "bellman-ford", 4, 1.2),
        (13, "spf", 8, 1.4),
        (8, "antnet", 30, 1.5),
        (11, "antnet", 30, 1.5),
        (11, "q-routing", 10, 2),
    ],
)
def test_overhead_is_near_the_papers_table_2(figure, protocol, seconds, factor):
    timing = {"duration": 30 + seconds, "warmup": 30, "traffic.start": 0 if figure == 11 else 25}
    run = simulate(
        ResolvedScenario(load_scenario(f"paper/figure-{figure}", timing, [protocol])), protocol, 1
    )
    (theirs,) = (
        values["overhead"]
        for (number, _, label), values in published().items()
        if (number, label) == (figure, protocol) and "overhead" in values
    )
    assert 1 / factor < run.overhead / theirs < factor
