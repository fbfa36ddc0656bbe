import networkx as nx
import numpy as np
import pytest
from engine.random_scenarios import cases, random_scenario
from pytest import approx

import antroute
from antroute import InputError, Simulation
from antroute.engine.observers import pairs

ENGINES = ["packet", "fluid"]


def square(engine="packet", **keys):
    graph = nx.cycle_graph("abcd")
    network = {"topology": graph, "capacity": 1e7, "delay": "1 ms", "engine": engine}
    traffic = {"sources": ["a"], "targets": ["b"], "rate": 2e6}
    return {"duration": 10, "network": network, "traffic": traffic, "protocols": ["ospf"]} | keys


def step_to(simulation, time, random):
    for moment in np.sort(random.uniform(simulation.now, time, 3)):
        simulation.run_until(moment)
        simulation.links()
    simulation.run_until(time)


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("seed", cases(9))
def test_stepping_with_live_events_and_traffic_equals_the_whole_run(seed, engine):
    scenario = random_scenario(seed, ["trail", "ospf", "antnet"][seed % 3], engine)
    whole = antroute.run(scenario, jobs=1).runs[0]
    steady, surge = scenario["traffic"]
    live, random = (
        Simulation(scenario | {"events": [], "traffic": steady}),
        np.random.default_rng(1),
    )
    steps = [(event.pop("at"), live.apply, event) for event in scenario["events"]]
    for time, add, table in sorted(
        [*steps, (surge.pop("start"), live.add_traffic, surge)], key=lambda s: s[0]
    ):
        step_to(live, time, random)
        add(table)
    step_to(live, 12, random)
    assert live.result() == whole
    assert np.array_equal(live.result().trace.pairs, whole.trace.pairs)
    assert antroute.run(live.scenario, jobs=1).runs[0] == whole


@pytest.mark.parametrize("engine", ENGINES)
def test_links_and_routers_are_read_as_they_are_now(engine):
    prompt = {"protocols.ospf.installation_delay": 0, "protocols.ospf.up_hold": 0}
    simulation = Simulation(square(engine), "ospf", seed=4, settings=prompt)
    simulation.run_until("2 s")
    assert simulation.link("a", "b").sent_bits == approx(4e6, rel=0.1)
    assert simulation.link("b", "a").sent_bits < 1e4
    simulation.apply({"link": ["a", "b"]})
    assert not simulation.link("b", "a").up
    assert simulation.router("a").ports[0].up  # it has yet to notice
    simulation.run_until(4)
    assert simulation.shares("a", "b") == {"d": 1.0}
    assert simulation.link("a", "b").dropped == approx(simulation.totals().dropped, abs=20)
    simulation.apply({"kind": "repair", "link": ["a", "b"]})
    assert simulation.links()["up"].all()
    assert [own.event for own in simulation.result().incidents] == ["failure of a – b"]


def test_a_result_on_the_way_is_that_of_a_shorter_run_and_disturbs_nothing():
    scenario = square(warmup=1, resolution=0.1, events={"at": 3, "link": ["a", "b"]})
    simulation = Simulation(scenario)
    simulation.run_until(6)
    assert simulation.result() == antroute.run(scenario | {"duration": 6}).runs[0]
    simulation.run_until()
    assert simulation.result() == antroute.run(scenario).runs[0]


def test_simpys_own_methods_move_the_data_and_are_measured():
    simulation = Simulation(square(), "trail")
    simulation.env.run(2)
    for _ in range(200):
        simulation.env.step()
    simulation.env.run(simulation.env.timeout(1))
    assert simulation.totals().sent == approx(simulation.now * 2e6 / 4096, rel=0.1)
    simulation.env.run()
    assert simulation.result() == antroute.run(square(), protocols=["trail"]).runs[0]
    with pytest.raises(InputError, match="the run ends at 10 s"):
        simulation.env.run(simulation.env.timeout(1))


class Counting(antroute.Protocol):
    class Options(antroute.Protocol.Options):
        evaporation: float = 1.0
        size: int = 1

    def options_changed(self):
        self.changed_at = self.env.now


def test_an_option_changes_now_or_as_an_event():
    simulation = Simulation(square(), Counting)
    simulation.run_until(3)
    simulation.set_options(evaporation=0.25)
    again = Simulation(simulation.scenario)
    again.run_until()
    for router in *simulation.routers, *again.routers:
        assert (router.protocol.options.evaporation, router.protocol.changed_at) == (0.25, 3)


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda s: s.run_until(1), "it is 2 s now"),
        (lambda s: s.run_until(11), "`duration` is 10 s"),
        (lambda s: s.apply({"link": ["a", "b"], "at": 1}), "1 s has passed"),
        (lambda s: s.apply({"link": ["a", "b"], "at": 10}), "not before the end"),
        (lambda s: s.apply({"link": ["a", "c"]}), "no link joins"),
        (lambda s: s.apply({"link": ["a", "b"], "kind": "open"}), "repair"),
        (lambda s: s.add_traffic({"rate": 1e5, "start": 0}), "0 s has passed"),
        (lambda s: s.set_options(size=2), "cannot change during a run"),
        (lambda s: s.set_options(evaporatoin=2), "did you mean 'evaporation'"),
        (lambda s: s.router("e"), "no router 'e'"),
        (lambda s: s.result(), "until the warm-up ends"),
    ],
)
def test_misuse_is_refused_and_changes_nothing(misuse, message):
    simulation = Simulation(square(warmup=3), Counting)
    simulation.run_until(2)
    before = simulation.scenario
    with pytest.raises(InputError, match=message):
        misuse(simulation)
    assert simulation.scenario is before


class Backlog(antroute.Observer):
    interval = 2

    def observe(self, simulation):
        return {"sent": simulation.totals().sent, "up": simulation.link("a", "b").up}


def test_a_users_observer_and_a_watched_link_have_their_tables_and_are_stored(tmp_path):
    events = {"at": 5, "link": ["a", "b"]}
    scenario = square(observers=Backlog, watch=["a", "b"], events=events, resolution=1)
    for result in antroute.run(scenario, out=tmp_path), antroute.load(tmp_path):
        observed, link = result.table("observed"), result.table("link_series")
        assert observed["time_s"].tolist() == [2, 4, 6, 8, 10]
        assert observed["up"].tolist() == [1, 1, 0, 0, 0]
        assert observed["sent"].iloc[-1] == result.runs[0].sent
        outward = link[link["source"] == "a"]
        assert outward["utilisation"].tolist() == approx([0.2] * 5 + [0] * 5, abs=0.04)
        assert outward["dropped"].iloc[5] == link["dropped"].sum() > 0
    saved = {file.stem for file in tmp_path.glob("*.csv")}
    assert saved >= {"links", "pairs", "series", "link_series", "observed"}


@pytest.mark.parametrize("engine", ENGINES)
def test_links_and_pairs_match_networkx_on_static_routes(engine):
    random = np.random.default_rng(2)
    graph = nx.connected_watts_strogatz_graph(9, 4, 0.4, seed=2)
    for _, _, link in graph.edges(data=True):
        link.update(capacity=random.choice([1e8, 1e9]), delay=random.uniform(0.002, 0.02))
    matrix = random.uniform(1e5, 4e5, (9, 9)) * (1 - np.eye(9))
    scenario = {
        "duration": 21,
        "warmup": 1,
        "network": {"topology": graph, "engine": engine},
        "traffic": {"matrix": matrix, "sizes": "fixed"},
        "protocols": {"static": {"metric": "delay"}},
    }
    result, load = antroute.run(scenario), {}
    assert len(result.table("pairs")) == 72
    for row in result.table("pairs").itertuples():
        ends = int(row.source), int(row.target)
        path = list(nx.utils.pairwise(nx.shortest_path(graph, *ends, "delay")))
        delay = sum(graph.edges[h]["delay"] + 4096 / graph.edges[h]["capacity"] for h in path)
        assert row.delay_mean_s == approx(delay, rel=0.002)
        assert row.offered_bps == approx(matrix[ends], rel=0.15)
        load |= {hop: load.get(hop, 0) + matrix[ends] for hop in path}
    for row in result.table("links").itertuples():
        hop = int(row.source), int(row.target)
        expected = load.get(hop, 0) / graph.edges[hop]["capacity"]
        assert row.peak_utilisation == approx(expected)
        assert row.utilisation == approx(expected, rel=0.15)


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("seed", cases(6))
def test_the_tables_add_up_to_the_run(seed, engine, monkeypatch):
    monkeypatch.setattr(pairs, "MOST_PAIRS", [5, 1000][seed % 2])
    scenario = random_scenario(seed, "trail", engine) | {"warmup": 0}
    result = antroute.run(scenario, jobs=1)
    run, (links, by_pair, series) = result.runs[0], map(result.table, ("links", "pairs", "series"))
    dropped = sum(run.dropped.values())
    for table in by_pair, series:
        totals = table[["sent", "delivered", "dropped"]].sum().tolist()
        assert totals == approx([run.sent, run.delivered, dropped], abs=1e-3)
        delay = (table["delay_mean_s"] * table["delivered"]).sum() / run.delivered
        assert delay == approx(run.delay_mean_s)
    assert links["dropped"].sum() == approx(dropped - run.dropped["no_route"], abs=1e-3)
    assert (
        links["peak_utilisation"].max() == series["peak_utilisation"].max() == run.peak_utilisation
    )
    assert len(by_pair) <= pairs.MOST_PAIRS + 1


def test_the_mean_queue_is_m_m_1s():
    links = antroute.run(square(traffic=square()["traffic"] | {"rate": 5e6}, duration=40)).table(
        "links"
    )
    assert links["queue_mean_packets"].max() == approx(0.5 / (1 - 0.5), rel=0.05)


class Detour(antroute.Controller):
    def decide(self, seen):
        self.seen = seen
        costs = np.where(seen.links["up"], 1, np.inf)
        return antroute.network.paths.ecmp_routes(self.plan.network, costs)


def test_a_controller_sees_the_network_and_pays_its_delays():
    options = {"kind": Detour, "observation_delay": 0.2, "installation_delay": 0.3}
    simulation = Simulation(square(protocols={"central": options}))
    simulation.run_until(2.5)
    seen = simulation.controller.seen
    assert seen.time == 2
    assert (seen.demand[0, 1], seen.utilisation[0]) == approx((2e6, 0.2), rel=0.2)
    simulation.apply({"link": ["a", "b"]})
    simulation.run_until(2.5 + 0.03 + 0.499)
    assert simulation.shares("a", "b") == {}
    simulation.run_until(2.5 + 0.03 + 0.501)
    assert simulation.shares("a", "b") == {"d": 1.0}


class Shifting(antroute.Protocol):
    """At 7.1 s, router a moves half of its data for c from the direct link to the way by b."""

    def start(self):
        router = self.router
        router.routes = router.plan.routes("hops")[:, router.arcs]
        if router.name == "a":
            self.env.timeout(7.1).callbacks.append(lambda _: router.routes[2].fill(1))


@pytest.mark.parametrize("engine", ENGINES)
def test_figures_by_link_and_pair_follow_changes_on_mixed_rates(engine):
    """a sends 8 Mbit/s to c and 2 to b. From 2 to 4 s, a – c falls from 100 Mbit/s to 4."""
    graph = nx.Graph()
    graph.add_weighted_edges_from([("a", "b", 1e7), ("a", "c", 1e8), ("b", "c", 1e9)], "capacity")
    dip = {"at": 2, "duration": 2, "link": ["a", "c"], "kind": "change", "capacity": 4e6}
    scenario = {
        "duration": 10,
        "resolution": 1,
        "watch": ["a", "c"],
        "network": {"topology": graph, "delay": "1 ms", "buffer": 50, "engine": engine},
        "traffic": {"matrix": {("a", "c"): 8e6, ("a", "b"): 2e6}, "sizes": "fixed"},
        "events": dip,
        "protocols": {"it": {"kind": Shifting}},
    }
    result, lost = antroute.run(scenario, jobs=1), 4e6 * 2 / 4096 - 50
    run, watched = result.runs[0], result.table("link_series").query("source == 'a'")
    assert (run.peak_utilisation, run.peak_link, run.peak_at_s) == (approx(2), "a → c", 2)
    # 4 Mbit/s move once, and then cross two links. A sample places that up to 2 s early.
    assert 4 / (10 * 10 + 4 * 4.9) <= run.churn <= 4 / (10 * 10 + 4 * 2.9)

    link = result.table("links").set_index(["source", "target"]).loc["a", "c"]
    carried = 8e6 * 7.1 + 4e6 * 2.9 - lost * 4096
    assert link["throughput_bps"] == approx(carried / 10, rel=0.03)
    assert link["utilisation"] == approx(carried / (8 * 1e8 + 2 * 4e6), rel=0.03)
    assert link["dropped"] == approx(lost, rel=0.1)
    assert link["queue_longest_s"] == approx(50 * 4096 / 4e6, rel=0.05)
    assert link["queue_mean_packets"] == approx(50 * 2 / 10, rel=0.1)
    assert watched["utilisation"].iloc[[1, 3, 9]].tolist() == approx([0.08, 1, 0.04], rel=0.1)

    by_target = result.table("pairs").set_index("target")
    assert by_target["loss"].to_dict() == approx({"b": 0, "c": lost * 4096 / 8e7}, abs=0.01)
