from itertools import pairwise

import networkx as nx
import numpy as np
import pytest
from engine.random_scenarios import cases, random_scenario
from pytest import approx

import antroute
from antroute import InputError, Simulation


def network(*links, **keys):
    graph = nx.MultiGraph()
    for one, other, *capacity in links:
        graph.add_edge(one, other, capacity=(capacity or [1e7])[0], delay=0.001)
    return {"topology": graph, **keys}


def stream(source, target, rate, **keys):
    return {"sources": [source], "targets": [target], "rate": rate, **keys}


def run(links, traffic, protocol="ospf", duration=20, **keys):
    scenario = {"duration": duration, "network": links, "traffic": traffic, **keys}
    simulation = Simulation({"protocols": [protocol]} | scenario)
    simulation.run_until()
    return simulation.result()


SQUARE = "sa", "at", "sb", "bt"


@pytest.mark.parametrize("seconds", [10, 0.5])
def test_a_brief_surge_in_a_long_day_is_the_peak(seconds):
    traffic = [stream("a", "c", 5e6), stream("a", "c", 8e6, start=50_001, stop=50_001 + seconds)]
    result = run(network("ab", "bc", engine="fluid"), traffic, "static", "24 h")
    assert result.peak_utilisation == approx(1.3)
    assert (result.peak_link, result.peak_at_s) == ("a → b", 50_001)
    assert result.trace.peak_utilisation.max() == approx(1.3)


def test_a_load_that_moves_between_links_is_not_averaged():
    traffic = [stream("s", "a", 14e6, stop=10), stream("b", "t", 14e6, start=10)]
    assert run(network(*SQUARE), traffic).peak_utilisation == approx(1.4)


@pytest.mark.parametrize(("split", "peak"), [("packet", 0.7), ("flow", 1.4)])
def test_the_peak_follows_the_split(split, peak):
    result = run(network(*SQUARE), stream("s", "t", 14e6), protocols={"ospf": {"split": split}})
    assert result.peak_utilisation == approx(peak)
    assert result.trace.utilisation.max() == approx(min(peak, 1), rel=0.02)


def test_a_failure_is_in_the_peak_and_an_overloaded_link_is_no_recovery():
    links = network(*SQUARE, ("x", "y", 1e9), "xs")
    traffic = [stream("s", "t", 11e6), stream("x", "y", 2e8, packet_size=60_000)]
    result = run(links, traffic, events={"at": 10, "link": ["s", "a"], "duration": 5})
    assert result.peak_utilisation == result.incidents[0].peak_utilisation == approx(1.1)
    assert result.incidents[0].recovery_s is None


def test_each_outage_of_a_long_series_is_timed():
    links = network(*SQUARE, engine="fluid", detection=0.3)
    events = {"kind": "random", "mtbf": "5 h", "mttr": "5 min", "link": ["s", "a"]}
    protocols = {"ospf": {"hello": "off"}}
    result = run(links, stream("s", "t", 1e6), duration="1 day", events=events, protocols=protocols)
    assert 0.3 <= result.incidents[0].recovery_s < 0.7


class Circling(antroute.Protocol):
    def start(self):
        self.router.routes[:] = 1


def test_traffic_for_a_dead_router_is_in_nobodys_load():
    events = {"at": 0, "node": "t"}
    protocols = {"it": {"kind": Circling}}
    result = run(network(*SQUARE), stream("s", "t", 1e6), events=events, protocols=protocols)
    assert (result.peak_utilisation, result.delivered) == (0, 0)


def naive_load(simulation, start, stop):
    """Utilisation by arc, from a linear system for each destination."""
    net, links = simulation.network, simulation.plane.links
    demand = simulation.setup.traffic.demand(net.size, start, stop)
    works = links["up"] & (links["loss"] < 1)
    graph = nx.empty_graph(net.size)
    graph.add_edges_from(zip(net.source[works], net.target[works], strict=True))
    load = np.zeros(net.arcs)
    for end, weights in enumerate(simulation.plane.routes):
        totals = np.bincount(net.source, weights, net.size)[net.source]
        shares = weights / np.where(totals, totals, 1) * links["up"] * (net.source != end)
        onward = np.zeros((net.size, net.size))
        np.add.at(onward, (net.target, net.source), shares * (1 - links["loss"]))
        supply = demand[:, end] * [nx.has_path(graph, router, end) for router in range(net.size)]
        load += np.linalg.solve(np.eye(net.size) - onward, supply)[net.source] * shares
    return load / links["capacity"]


@pytest.mark.parametrize("seed", cases(12))
def test_the_peak_is_the_worst_states_naive_sum(seed):
    simulation = Simulation(random_scenario(seed))
    setup, expected = simulation.setup, np.zeros(simulation.network.arcs)
    turns = [time for own in setup.overrides for time in (own.start, own.end)]
    for start, stop in pairwise(np.unique(np.clip([*turns, *setup.steps], 1, 12))):
        simulation.run_until(stop)
        if stop - start > 1e-9:
            expected = np.maximum(expected, naive_load(simulation, start, stop))
    assert simulation.result().trace.link_peak == approx(expected, abs=1e-6)
    assert simulation.result().peak_utilisation == approx(expected.max())


@pytest.mark.parametrize("seed", sorted({*cases(12), 1785}))  # there, spf swings
def test_sustained_queue_loss_never_stands_beside_a_low_peak(seed):
    protocol = ["ospf", "trail", "antnet", "spf", "oracle", "q-routing"][seed % 6]
    scenario = random_scenario(seed, protocol)
    scenario["network"]["buffer"] = 100
    # A dead router's traffic may circle and fill queues, but it is cut off, and no load.
    scenario["events"] = [event for event in scenario["events"] if "capacity" in event]
    result = antroute.run(scenario, jobs=1).runs[0]
    assert result.peak_utilisation > 0.9 or result.dropped["queue"] < 0.005 * result.sent


def test_wandering_traffic_is_followed_round_its_loops():
    scenario = random_scenario(3) | {"protocols": {"it": {"kind": Circling}}, "events": []}
    scenario["network"]["hop_limit"] = 2000
    scenario["traffic"] = scenario["traffic"][0] | {"rate": 1e4}
    simulation = Simulation(scenario)
    simulation.run_until(2)
    assert simulation.result().trace.link_peak == approx(naive_load(simulation, 0, 2), rel=1e-5)


class Alternating(antroute.Protocol):
    def start(self):
        router = self.router
        router.routes = router.plan.routes("hops")[:, router.arcs]
        if router.name == "s":
            router.routes[:] = 1, 0
            router.every(1, lambda: setattr(router, "routes", router.routes[:, ::-1].copy()))


def test_churn_is_the_share_of_forwarded_traffic_moved_each_second():
    """All traffic changes port once a second, at one of the two routers that forward it."""
    links, traffic = network(*SQUARE), stream("s", "t", 1e5)
    swinging = run(links, traffic, protocols={"it": {"kind": Alternating}}, warmup=2)
    assert swinging.churn == approx(0.5, rel=0.01)
    assert run(links, traffic).churn == 0


@pytest.mark.parametrize("engine", ["packet", "fluid"])
@pytest.mark.parametrize(
    ("capacity", "buffer", "seconds"),
    [(1e7, None, 0.4096), (1e9, None, 0.025), (1e7, "50 ms", 0.05), (1e8, "1 MB", 0.08)],
)
def test_an_overloaded_port_queues_as_long_as_its_buffer(engine, capacity, buffer, seconds):
    links = network(("a", "b", capacity), engine=engine, buffer=buffer)
    traffic = stream("a", "b", 2 * capacity, sizes="fixed")
    result = run(links, traffic, "static", duration=8 * seconds, warmup=3 * seconds)
    assert result.delay_mean_s == approx(seconds + 0.001, rel=0.02)
    assert result.loss == approx(0.5, abs=0.04)


def test_each_port_has_the_buffer_of_its_own_rate():
    links = network(("a", "b", 1e7), ("a", "c", 1e8), buffer="30 ms")
    result = run(links, [stream("a", "b", 2e7), stream("a", "c", 2e8)], duration=1, warmup=0.2)
    assert result.trace.link_longest_queue_s[:2] == approx([0.03, 0.03], rel=0.05)


@pytest.mark.parametrize("buffer", [0, 2.5, True, "0 ms", "10 Mbit/s", "lots", 10**10])
def test_a_bad_buffer_is_told_the_three_forms(buffer):
    with pytest.raises(InputError, match=r"network.buffer: .*packets, a time .* or a size"):
        run(network("ab", buffer=buffer), stream("a", "b", 1e5))


@pytest.mark.parametrize("seed", cases(6))
def test_names_order_and_scale_change_no_answer(seed):
    """With rates and packets both a thousand times larger, every time stays as it was."""
    scenario = random_scenario(seed, "static", "fluid")
    graph = scenario["network"]["topology"]
    for event in scenario["events"]:
        event |= {"link": [*event["link"], "all"]} if "link" in event else {}
    before = antroute.run(scenario, jobs=1).runs[0]

    order = np.random.default_rng(seed).permutation(len(graph))
    other = nx.MultiGraph()
    other.add_nodes_from(f"{list(graph)[place]}!" for place in order)
    for one, two, link in reversed(list(graph.edges(data=True))):
        other.add_edge(f"{two}!", f"{one}!", **link | {"capacity": 1000 * link["capacity"]})
    scenario["network"]["topology"] = other
    for table in scenario["traffic"]:
        matrix = table["matrix"][np.ix_(order, order)]
        table |= {"matrix": matrix, "rate": 1000 * table["rate"], "packet_size": 512_000}
    for event in scenario["events"]:
        event |= {"capacity": 1000 * event["capacity"]} if "capacity" in event else {}
        event |= {"node": f"{event['node']}!"} if "node" in event else {}
        event |= (
            {"link": [f"{end}!" for end in event["link"][:2]] + ["all"]} if "link" in event else {}
        )
    after = antroute.run(scenario, jobs=1).runs[0]

    for field in "peak_utilisation", "optimal_peak_utilisation", "loss", "delay_mean_s":
        assert getattr(after, field) == approx(getattr(before, field), rel=0.002, abs=1e-6)
