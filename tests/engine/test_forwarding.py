import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import antroute
from antroute.engine.observers.incidents import settling_time
from antroute.engine.packet.sources import _alias_table
from antroute.engine.simulator import Simulator
from antroute.scenario.resolved import ResolvedScenario


def scenario(graph, matrix, protocols=("static",), duration=20, network=(), **more):
    return {
        "duration": duration,
        "network": {"topology": graph, "capacity": 1e7, "delay": 0.001, **dict(network)},
        "traffic": matrix if "matrix" in matrix else {"matrix": matrix},
        "protocols": protocols if isinstance(protocols, dict) else list(protocols),
        **more,
    }


def fixed_tables(weights, **options):
    """A protocol whose routers weigh their neighbours so, for every destination."""

    class Fixed(antroute.Protocol):
        def start(self):
            for port in self.router.ports:
                own = weights.get(self.router.index, {})
                self.router.routes[:, port.index] = own.get(port.neighbour.index, 0)

    return {"fixed": {"kind": Fixed, **options}}


def only_run(*arguments, **keywords):
    return antroute.run(scenario(*arguments, **keywords), jobs=1).runs[0]


@given(st.integers(0, 10**6))
def test_packets_are_conserved_and_the_same_for_every_protocol(seed):
    random = np.random.default_rng(seed)
    graph = nx.MultiGraph(nx.gnm_random_graph(7, int(random.integers(3, 12)), seed=seed))
    graph.add_edge(*next(iter(graph.edges())))
    links = [list(link) for link in graph.edges()]
    kinds = [{"kind": "fail"}, {"silent": True}, {"kind": "change", "capacity": 1e5}]
    kinds += [{"kind": "change", "delay": 0}, {"kind": "change", "loss": 0.3}, {"every": 0.4}]
    events = [
        {"at": at, "link": links[random.integers(len(links))], "duration": 0.3, **kind}
        for at, kind in zip(random.uniform(0, 2, 4), random.choice(kinds, 4), strict=True)
    ]
    events.append({"at": random.uniform(0, 2), "node": int(random.integers(7)), "duration": 0.5})
    traffic = {"matrix": "uniform", "rate": random.uniform(1e6, 4e7)}
    network = {"buffer": int(random.integers(1, 50))}
    protocols = ["static", "ospf", "antnet", "trail"]
    runs = antroute.run(
        scenario(graph, traffic, protocols, 2.5, network, warmup=0.5, events=events), jobs=1
    ).runs
    for run in runs:
        assert run.sent == run.delivered + sum(run.dropped.values()) + run.in_flight
        assert run.trace.delay_counts.sum() == run.delivered
        assert np.array_equal(run.trace.sent, runs[0].trace.sent)


def test_one_seed_gives_one_result_and_the_same_bits_to_every_protocol():
    experiment = ResolvedScenario(antroute.load_scenario("geant", {"duration": 61, "warmup": 59}))
    originated = []
    for protocol in experiment.protocols.values():
        simulation = Simulator(experiment.setup(1), *protocol)
        simulation.env.run_to(3.0)
        originated.append(simulation.plane.originated)
    assert all(np.array_equal(bits, originated[0]) for bits in originated)

    small = scenario(nx.cycle_graph(5), {"matrix": "uniform", "load": 0.8}, ["trail"], 5)
    first, again, other = (antroute.run(small, seeds=[s]).runs[0] for s in (1, 1, 2))
    assert first == again
    assert first.delay_mean_s != other.delay_mean_s


def test_packets_split_by_weight_and_a_flow_keeps_one_path():
    square, weights = nx.cycle_graph(4), {0: {1: 3, 3: 1}, 1: {2: 1}, 3: {2: 1}}
    traffic = {"matrix": {("0", "2"): 8e6}, "flows": 2000}
    by_packet = only_run(square, traffic, fixed_tables(weights))
    by_flow = only_run(square, traffic, fixed_tables(weights, split="flow"))
    assert by_packet.trace.utilisation[:2] == pytest.approx([0.6, 0.2], abs=0.01)
    assert by_flow.trace.utilisation[:2] == pytest.approx([0.6, 0.2], abs=0.03)
    assert by_flow.reordered == 0 < by_packet.reordered


@pytest.mark.parametrize("routers", [4, 200])
def test_a_revisit_is_counted_exactly(routers):
    # A line whose last router but one sends a quarter of the packets one step back.
    weights = {router: {router + 1: 1} for router in range(routers)}
    weights[routers - 2] = {routers - 1: 3, routers - 3: 1}
    line, matrix = nx.path_graph(routers), {("0", str(routers - 1)): 3e6}
    run = only_run(line, matrix, fixed_tables(weights))
    assert run.looped == pytest.approx(0.25, abs=0.015)
    assert run.hops_mean == pytest.approx(routers - 1 + 2 / 3, abs=0.03)
    assert run.hops == pytest.approx(0.75 * run.delivered * (routers - 1), rel=0.02)
    assert run.peak_utilisation == pytest.approx(0.3 * 4 / 3)
    assert only_run(line, matrix, fixed_tables(weights, u_turns=False)).looped == 0


def test_an_endless_loop_meets_the_hop_limit_and_no_route_is_a_drop():
    line, matrix = nx.path_graph(3), {("0", "2"): 1e5}
    looping = only_run(line, matrix, fixed_tables({0: {1: 1}, 1: {0: 1}}, u_turns=False))
    assert looping.dropped["hop_limit"] + looping.in_flight == looping.sent
    lost = only_run(line, matrix, fixed_tables({0: {1: 1}}))
    assert lost.dropped["no_route"] + lost.in_flight == lost.sent


def test_an_incident_counts_what_died_before_and_after_notice():
    traffic = {"matrix": {("0", "1"): 4.096e6}, "arrivals": "cbr", "sizes": "fixed"}
    events = [{"at": 5, "link": [0, 1], "duration": 2}]
    triangle = scenario(
        nx.cycle_graph(3), traffic, ["static", "ospf"], 10, {"detection": 0.2}, events=events
    )
    static, ospf = (run.incidents[0] for run in antroute.run(triangle, jobs=1).runs)
    assert (static.lost, static.recovery_s) == (pytest.approx(2001, abs=1), None)
    assert ospf.lost_unnoticed == static.lost_unnoticed == pytest.approx(201, abs=1)
    assert ospf.lost == pytest.approx(201 + 150, abs=1)  # while it installs new routes
    assert ospf.recovery_s == pytest.approx(0.35)


def test_settling_waits_for_a_late_surge_but_not_for_a_blip():
    times = np.arange(11.0)
    assert settling_time(times, np.cumsum([0, -1, 5, 5, -1, -1, -1, -1, 1, -1, -1])) == 3
    assert settling_time(times, -times) == 0
    assert settling_time(times, times) is None


@given(st.lists(st.floats(1e-6, 1e3), min_size=2, max_size=40))
def test_an_alias_table_gives_each_flow_its_share(rates):
    shares = np.array(rates) / sum(rates)
    keep, alias = _alias_table(shares * len(shares))
    keep = keep.clip(0, 1)
    assert (keep + np.bincount(alias, 1 - keep, len(keep))) / len(keep) == pytest.approx(
        shares, abs=1e-12
    )
