import networkx as nx
import numpy as np
import pytest
import simpy
from protocols.worlds import (
    INSTANT,
    experiment,
    fail,
    next_hops,
    router,
    shortest_arcs,
    simulation,
    stream,
    weighted,
    working_graph,
)

from antroute.engine.simulator import Simulator
from antroute.protocols import ospf_tuned
from antroute.protocols.ospf_lfa import alternates
from antroute.protocols.throttle import Throttle

WEIGHT = {"metric": "weight"}
SILENT = {"rate": 1e-9}


def random_graph(random):
    graph = nx.connected_watts_strogatz_graph(9, 4, 0.5, seed=int(random.integers(1000)))
    graph.add_edges_from([(0, 9), (9, 10)])  # bridges, so that failures partition it
    return weighted((*edge, int(random.integers(1, 4))) for edge in graph.edges)


def random_events(random, graph):
    events, edges = [], list(graph.edges)
    for _ in range(14):
        when = {"at": random.uniform(0.1, 8)}
        link = {"link": list(edges[random.integers(len(edges))]), **when}
        brief = {"duration": random.choice([0.002, 0.04, 1, 4])}
        events.append(
            [
                link,
                link | brief,
                link | {"silent": True},
                link | brief | {"silent": True},
                link | {"kind": "change", "loss": 0.6, "duration": 6},
                link | {"kind": "change", "weight": int(random.integers(1, 6))},
                when | brief | {"node": str(random.integers(11))},
                when | {"node": str(random.integers(11))},
            ][random.integers(8)]
        )
    return events


@pytest.mark.parametrize("protocol", ["ospf", "ospf-lfa", "ospf-tilfa", "spf", "bellman-ford"])
@pytest.mark.parametrize("seed", range(12))
def test_once_events_stop_tables_are_dijkstras(protocol, seed):
    random = np.random.default_rng(seed)
    graph, by_weight = random_graph(random), protocol.startswith("ospf")
    options = {"hello": 1, "dead": 3} | (WEIGHT if by_weight else {"max_cost": 1})
    events = random_events(random, graph)
    sim = simulation(graph, protocol, options, seed, duration=35, traffic=SILENT, events=events)
    sim.env.run_to(35)
    costs = sim.plane.links["weight"] if by_weight else np.ones(sim.setup.network.arcs)
    assert np.array_equal(sim.plane.routes > 0, shortest_arcs(sim, costs))


def test_a_stale_advert_is_ignored():
    sim = simulation(nx.cycle_graph(5), "ospf", INSTANT, events=fail(1, 2, 1, duration=1))
    sim.env.run_to(1.5)
    home = router(sim, 0)
    stale = home.protocol.adverts[router(sim, 1).index]
    assert next_hops(sim, 0, 2) == {"4": 1}
    sim.env.run_to(3)
    sent = sim.plane.control_bits[0]
    home.protocol.receive([stale], home.ports[0])
    assert sim.plane.control_bits[0] == sent
    sim.env.run_to(4)
    assert next_hops(sim, 0, 2) == {"1": 1}


def test_a_faster_link_leaves_the_other_capacity_costs_alone():
    events = fail(2, 3, 1, kind="change", capacity="15 Mbit/s")
    sim = simulation(nx.cycle_graph(5), "ospf", {"metric": "capacity"}, events=events)
    sim.env.run_to(2)
    assert sorted(router(sim, 0).protocol.database) == pytest.approx([2 / 3] * 2 + [1] * 8)


@pytest.mark.parametrize("protocol", ["ospf", "spf", "bellman-ford", "q-routing"])
@pytest.mark.parametrize(
    ("options", "earliest", "latest"),
    [({}, 30, 40), ({"hello": 1, "dead": 4}, 3, 4), ({"bfd": "50 ms"}, 0.1, 0.15)],
)
def test_a_silent_failure_is_noticed_after_the_dead_interval(protocol, options, earliest, latest):
    options = options | {"q-routing": {"interval": 1}, "ospf": INSTANT}.get(protocol, {})
    events = [fail(0, 1, 10, silent=True), fail(0, 1, 10.001 + latest, kind="change", delay=0.002)]
    sim = simulation(nx.cycle_graph(3), protocol, options, duration=60, events=events)
    sim.env.run_to(10 + earliest - 0.003)
    assert next_hops(sim, 0, 1) == {"1": 1}
    for wait in (0.001, 0.04):  # new values for the link must not revive it
        sim.env.run_to(10 + latest + wait)
        assert next_hops(sim, 0, 1) == {"2": 1}


@pytest.mark.parametrize("protocol", ["static", "ospf", "spf", "bellman-ford"])
def test_without_multipath_each_row_keeps_one_shortest_path(protocol):
    sim = simulation(nx.hypercube_graph(4), protocol, {"multipath": False})
    network, used = sim.setup.network, sim.plane.routes > 0
    assert not (used & ~shortest_arcs(sim, np.ones(network.arcs))).any()
    assert np.array_equal(np.add.reduceat(used, network.first[:-1], 1), 1 - np.eye(16))
    assert used.sum(axis=0).max() <= 8  # a fixed order of ports would give the first 8, always
    assert len(set(used.sum(axis=0)[network.first[:-1]])) > 1


@pytest.mark.parametrize("seed", range(5))
def test_alternates_obey_the_inequalities_of_rfc_5286(seed):
    sim = simulation(random_graph(np.random.default_rng(seed)), "ospf-lfa", WEIGHT)
    network, costs = sim.setup.network, sim.setup.network.weight
    d = dict(nx.all_pairs_dijkstra_path_length(working_graph(sim, costs)))
    for end, arc in np.argwhere(sim.plane.routes):
        s, far = network.source[arc], network.target[arc]
        others = {p.index: p.neighbour.index for p in sim.routers[s].ports if p.arc != arc}
        loop_free = {p for p, n in others.items() if d[n][end] < d[n][s] + d[s][end]}
        avoiding = {p for p in loop_free if d[others[p]][end] < d[others[p]][far] + d[far][end]}
        chosen = alternates(network, costs, arc, np.ones(len(others) + 1, bool))[end]
        assert chosen in (avoiding or loop_free or {-1})


@pytest.mark.parametrize(("protocol", "lost"), [("ospf", 49), ("ospf-lfa", 0)])
def test_an_alternate_bridges_the_wait_for_spf(protocol, lost):
    sim = simulation(
        nx.cycle_graph(3),
        protocol,
        {"installation_delay": 0.1},
        duration=2,
        traffic=stream(0, 1, "2 Mbit/s") | {"arrivals": "cbr"},
        events=fail(0, 1, 1),
    )
    assert sim.run().dropped["no_route"] == pytest.approx(lost, abs=1)


def test_repaired_traffic_waits_on_its_alternate_and_avoids_a_microloop():
    # After the failure 0's best way is through 2, which sends to 0 until it hears of it.
    graph = weighted([(0, 1, 1), (0, 2, 1), (2, 1, 3), (0, 3, 4), (3, 1, 1)])
    world = {"duration": 2, "traffic": stream(0, 1, "5 Mbit/s"), "events": fail(0, 1, 1)}
    plain, protected = (
        simulation(graph, protocol, WEIGHT | {"processing": 0.02}, **world)
        for protocol in ("ospf", "ospf-lfa")
    )
    assert plain.run().looped > 0
    assert protected.run().looped == 0
    assert next_hops(protected, 0, 1) == {"2": 1}


def test_weights_are_tuned_once_for_all_seeds_and_are_the_planned_costs():
    world = experiment(nx.petersen_graph(), ["ospf-tuned"], events=fail(0, 1, 5, kind="open"))
    protocol, options = world.protocols["ospf-tuned"]
    ospf_tuned._tune.cache_clear()
    for seed in (1, 2):
        sim = Simulator(world.setup(seed), protocol, options)
        costs = protocol.planned_costs(sim.routers[0].plan, options)
        assert np.isinf(costs).sum() == 2
        assert np.array_equal(sim.plane.routes > 0, shortest_arcs(sim, costs))
    assert ospf_tuned._tune.cache_info().misses == 1


def test_a_link_is_reused_only_once_it_has_stayed_up_for_the_hold():
    events = fail(0, 1, 1, duration=1, every=4, until=6)  # down from 1 to 2 s and from 5 to 6 s
    sim = simulation(nx.cycle_graph(3), "ospf", duration=12, events=events)
    for time, onward in (4.9, "2"), (7.5, "2"), (11.1, "2"), (11.3, "1"):
        sim.env.run_to(time)
        assert next_hops(sim, 0, 1) == {onward: 1}


def test_the_spf_hold_grows_by_its_first_value_as_frroutings_does():
    env, runs = simpy.Environment(), []
    throttle = Throttle(env, lambda: runs.append(env.now), 0, 0.05, 0.18)
    for time in [*np.arange(0.001, 0.6, 0.007), 2, 2.01]:
        env.run(time)
        throttle.request()
    env.run()
    assert np.diff(runs[:6]) == pytest.approx([0.05, 0.1, 0.15, 0.18, 0.18])
    assert runs[6:] == pytest.approx([2, 2.05])


def test_tuned_weights_do_not_depend_on_the_order_of_rows():
    edges = list(nx.wheel_graph(6).edges)
    matrix = {(str(a), str(b)): 1e5 * (1 + a * b) for a in range(6) for b in range(6) if a != b}
    found = []
    for rows in edges, [(b, a) for a, b in reversed(edges)]:
        sim = simulation(nx.Graph(rows), "ospf-tuned", traffic={"matrix": matrix, "load": 0.9})
        costs = sim.routers[0].protocol.database
        found.append(
            {(port.router.name, port.neighbour.name): costs[port.arc] for port in sim.ports}
        )
    assert found[0] == found[1]
    assert len(set(found[0].values())) > 1
