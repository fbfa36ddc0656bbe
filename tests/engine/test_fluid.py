"""The fluid plane against queueing theory, the packet engine, and its own contents."""

import subprocess
import sys

import networkx as nx
import numpy as np
import pytest
from engine.random_scenarios import cases, random_scenario
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

import antroute
from antroute import InputError, Protocol, load_scenario
from antroute.engine.fluid.parcels import COUNTED
from antroute.engine.simulator import Simulator
from antroute.scenario.resolved import ResolvedScenario

SERVICE = 4096 / 1e6  # of a default packet on these tests' links
LINK, LINE, RING = nx.path_graph(2), nx.path_graph(3), nx.cycle_graph(4)


def simulation(graph, traffic, protocol="static", network=(), options=(), **top):
    links = {"topology": graph, "capacity": 1e6, "delay": 0.01, "engine": "fluid", **dict(network)}
    protocols = {"it": {"kind": protocol, **dict(options)}}
    scenario = {"duration": 30, "warmup": 20, "network": links, "traffic": traffic, **top}
    experiment = ResolvedScenario(load_scenario(scenario | {"protocols": protocols}))
    return Simulator(experiment.setup(1), *experiment.protocols["it"])


def run(*arguments, **keys):
    return simulation(*arguments, **keys).run()


def flow(rate, target=1, **keys):
    return {"sources": ["0"], "targets": [str(target)], "rate": rate, **keys}


@pytest.mark.parametrize("load", [0.1, 0.5, 0.8])
@pytest.mark.parametrize(("sizes", "factor"), [("exponential", 1), ("fixed", 0.5)])
def test_delay_is_pollaczek_khinchines(load, sizes, factor):
    result = run(LINK, flow(load * 1e6, sizes=sizes))
    assert result.delay_mean_s == approx(0.01 + SERVICE * (1 + factor * load / (1 - load)))
    assert result.in_flight == approx(load / SERVICE * result.delay_mean_s, rel=1e-5)


@pytest.mark.parametrize("feeders", [1, 2, 3])
def test_equal_packets_wait_as_long_in_a_tree_as_in_its_last_queue_alone(feeders):
    """So it is in any tree of equal links that lead to one router: the last queue is M/D/1."""
    sources = [str(router) for router in range(2, 2 + feeders)]
    result = run(nx.star_graph(feeders + 1), flow(7e5, sizes="fixed") | {"sources": sources})
    assert result.delay_mean_s == approx(0.02 + SERVICE * (2 + 0.5 * 0.7 / 0.3), rel=1e-3)


def test_mixed_sizes_queue_by_their_second_moment():
    parts = [flow(3e5, packet_size=size, sizes="fixed") for size in (64, 1500)]
    wait = sum(0.3 * 8 * size / 1e6 for size in (64, 1500)) / (2 * (1 - 0.6))
    service = 0.6 / sum(3e5 / 8 / size for size in (64, 1500))
    assert run(LINK, parts).delay_mean_s == approx(0.01 + service + wait)


def test_one_evenly_spaced_stream_does_not_queue():
    result = run(LINK, flow(8e5, arrivals="cbr", sizes="fixed"))
    assert result.delay_mean_s == approx(0.01 + SERVICE, rel=2e-3)


@pytest.mark.parametrize(("load", "buffer"), [(0.7, 1), (0.9, 10), (1, 10), (1.3, 5), (2, 200)])
def test_a_finite_buffer_is_mm1k(load, buffer):
    states = float(load) ** np.arange(buffer + 1)
    states /= states.sum()
    result = run(LINK, flow(load * 1e6), network={"buffer": buffer})
    assert result.loss == approx(states[-1], rel=1e-4)
    sojourn = states @ np.arange(buffer + 1) / (load / SERVICE * (1 - states[-1]))
    assert result.delay_mean_s == approx(0.01 + sojourn, rel=1e-4)


def test_an_overloaded_queue_fills_before_it_drops():
    trace = run(LINK, flow(2e6), warmup=0).trace  # full after 1,000 service times
    assert trace.dropped[:38].sum() < 10
    assert trace.loss[45:] == approx(0.5, abs=0.01)


@pytest.mark.parametrize("at", [21.0, 21.00371])
def test_a_failure_takes_what_is_in_flight_and_sent_until_it_is_noticed(at):
    events = [{"at": at, "link": ["0", "1"]}]
    options = {"installation_delay": 0}
    result = run(RING, flow(5e10), "ospf", {"capacity": 1e11}, options, events=events)
    assert result.dropped["failure"] == approx(5e10 / 4096 * (0.01 + 0.03), rel=1e-4)
    assert result.loss * result.sent == approx(result.dropped["failure"])


@pytest.mark.parametrize(
    ("event", "cause", "share"),
    [
        ({"silent": True}, "link_loss", 1),
        ({"kind": "change", "loss": 0.2}, "link_loss", 0.2),
        ({}, "port_down", 1),
        ({"kind": "change", "capacity": 2.5e5}, "queue", 0.5),
    ],
)
def test_drops_have_their_causes(event, cause, share):
    events = [{"at": 1, "link": ["1", "2"], **event}]
    result = run(LINE, flow(5e5, 2), network={"buffer": 50}, events=events)
    assert result.dropped[cause] / result.sent == approx(share, abs=0.01)


def test_no_route_is_a_counted_drop():
    result = run(nx.Graph([(0, 1), (2, 3)]), {"rate": 1e5})
    assert result.dropped["no_route"] / result.sent == approx(2 / 3)


class Table(Protocol):
    """Toward router 2 of a line, router 1 sends this weight on and 1 back."""

    class Options(Protocol.Options):
        onward: float = 0.0

    def start(self):
        self.router.routes[2] = [1, self.options.onward] if self.router.index == 1 else 1


@pytest.mark.parametrize("u_turns", [True, False])
def test_a_closed_loop_carries_each_packet_to_its_hop_limit(u_turns):
    result = run(LINE, flow(1e4, 2), Table, options={"u_turns": u_turns}, warmup=25)
    assert result.trace.utilisation.sum() == approx(64 * 0.01, rel=1e-3)
    assert result.peak_utilisation == approx(32 * 0.01)
    assert result.delivered == 0 < result.dropped["hop_limit"]


@pytest.mark.parametrize(("u_turns", "hops"), [(True, 4), (False, 2)])
def test_the_no_u_turn_rule_opens_a_loop(u_turns, hops):
    result = run(LINE, flow(1e4, 2), Table, options={"onward": 1, "u_turns": u_turns})
    assert (result.hops_mean, result.stretch) == approx((hops, hops / 2), rel=0.01)


def test_ants_and_meters_sense_the_random_queue():
    trips, backlogs = {True: [], False: []}, []

    def probe(port):
        yield world.env.timeout(10)
        for priority in [True, False] * 2000:
            start = world.env.now
            backlogs.append(port.backlog)
            assert (yield port.send(1, priority))
            trips[priority].append(world.env.now - start - 0.01)

    world = simulation(LINK, flow(8e5), duration=200)
    world.env.process(probe(world.ports[0]))
    world.env.run_to(200)
    assert np.mean(backlogs) == approx(4 * SERVICE, rel=0.02)
    assert np.mean(trips[False]) == approx(4 * SERVICE, rel=0.1)
    assert np.mean(np.array(trips[False]) < 1e-5) == approx(0.2, abs=0.03)
    assert np.mean(trips[True]) == approx(0.8 * SERVICE, rel=0.1)


def test_a_message_dies_with_its_link_even_if_that_is_back_in_time():
    events = [{"at": 0.002, "link": ["0", "1"], "duration": 0.001}]
    world = simulation(LINK, flow(1e3), events=events)
    doomed = world.ports[0].send(10)
    world.env.run_to(0.004)
    later = world.ports[0].send(10)
    world.env.run_to(1)
    assert (doomed.value, later.value) == (False, True)


@settings(max_examples=20)
@given(
    seed=st.integers(0, 99),
    load=st.sampled_from([0.3, 1.0, 8.0]),
    protocol=st.sampled_from(["ospf", "antnet", "trail"]),
    arrivals=st.sampled_from(["poisson", "cbr", "on-off"]),
    delay=st.sampled_from([0, 0.002, 0.2]),
    buffer=st.sampled_from([1, 30, 10**9]),
    capacity=st.sampled_from([1e5, 1e12]),
)
def test_what_is_neither_delivered_nor_dropped_is_on_the_arcs(
    seed, load, protocol, arrivals, delay, buffer, capacity
):
    world = simulation(
        nx.connected_watts_strogatz_graph(7, 2 + seed % 2 * 2, 0.3, seed=seed),
        {"load": load, "arrivals": arrivals},
        protocol,
        network={"delay": delay, "buffer": buffer, "capacity": capacity},
        events=[{"kind": "random", "at": 0, "mtbf": 3, "mttr": 0.3, "silent": seed % 3 == 0}],
        duration=2,
        warmup=0.5,
    )
    result, state = world.run(), world.plane.state
    assert result.sent == approx(result.delivered + sum(result.dropped.values()) + result.in_flight)
    assert min(result.delivered, *result.dropped.values()) >= 0
    world.plane._interrupt(world.now, False)
    side = state.step["side"][0]
    listed = np.arange(state.cargo.shape[2]) < state.items[side][:, None]
    held = state.cargo[side][listed][:, COUNTED].sum()
    assert world.plane.in_flight() == approx(held, abs=1e-7 * result.sent)
    assert result.trace.utilisation.max() < 1.02


@pytest.mark.parametrize("arrivals", ["on-off", "sessions"])
def test_sources_send_what_their_table_says(arrivals):
    keys = {"packet_gap": 0.01, "session_packets": 20} if arrivals == "sessions" else {}
    world = simulation(RING, {"rate": 1e6, "arrivals": arrivals, **keys}, duration=5, warmup=1)
    assert world.run().sent == approx(world.setup.traffic.packets(1, 5))


@pytest.mark.parametrize(
    ("graph", "protocol", "load"),
    [
        ("nsfnet", "ospf", 0.5),
        ("nsfnet", "ospf", 1.2),
        ("nsfnet", "trail", 0.5),
        (nx.cycle_graph(24), "ospf", 4),
    ],
)
def test_it_follows_the_packet_engine(graph, protocol, load):
    events = [{"at": 23, "link": "busiest", "duration": 4}]
    # A chain of full queues favours large packets, so only fixed sizes lose as many as of bits.
    traffic = {"load": load, "sizes": "fixed" if load > 1 else "exponential"}
    packet, fluid = (
        run(graph, traffic, protocol, {"capacity": 1e7, "engine": engine}, events=events)
        for engine in ("packet", "fluid")
    )
    assert fluid.delay_mean_s == approx(packet.delay_mean_s, rel=0.1 if load < 2 else 0.2)
    assert fluid.loss == approx(packet.loss, abs=0.005)


def test_what_belongs_to_single_packets_is_unknown():
    result = run(LINK, flow(1e5))
    assert {result.hops, result.looped, result.reordered, result.delay_p99_s} == {None}


@pytest.mark.parametrize(
    ("keys", "named"),
    [
        ({"options": {"split": "flow"}}, "split"),
        ({"network": {"ttl": 15}}, "ttl"),
        ({"network": {"router_buffer": 1e6}}, "router_buffer"),
        ({"network": {"hop_limit": 1}}, "hop_limit"),
        ({"traffic": flow(1e5, arrivals="cbr", window=5)}, "window"),
    ],
)
def test_what_it_cannot_honour_is_refused(keys, named):
    with pytest.raises(InputError, match=f"cannot honour.*{named}"):
        simulation(LINE, **{"traffic": flow(1e5, 2)} | keys)


def test_packet_runs_do_not_import_it():
    code = "import sys, antroute.studies.batch; sys.exit('antroute.engine.fluid' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@pytest.mark.parametrize("capacity", [1e4, 2e5])
def test_what_queued_behind_a_dip_in_capacity_leaves_when_it_is_over(capacity):
    """A queue grows for 2 s and then drains. Its area is the added delay of all the traffic."""
    events = [{"at": 22, "link": ["0", "1"], "kind": "change", "capacity": capacity, "duration": 2}]
    traffic = flow(4e5, arrivals="cbr", sizes="fixed")
    result = run(LINK, traffic, events=events)
    longest = 2 * (4e5 - capacity)
    area = longest * (2 + longest / (1e6 - 4e5)) / 2
    assert result.delay_mean_s == approx(0.01 + SERVICE + area / (4e5 * 10), rel=0.03)
    assert result.trace.link_queue_packets[0] == approx(0.4 + area / 4096 / 10, rel=0.05)


def test_a_queue_that_is_still_filling_delivers_its_oldest_traffic():
    """At three times the capacity, what leaves at time t came at t / 3."""
    result = run(LINK, flow(3e6), network={"buffer": 10**6}, warmup=0)
    assert result.delay_mean_s == approx(30 / 2 * (1 - 1 / 3), rel=0.01)


@pytest.mark.parametrize("seed", sorted({*cases(16), 254, 1386}))  # two drain a queue at once
def test_it_follows_packets_on_random_scenarios(seed):
    """A nearly full link wanders, so the fluid has to lie near the range of some packet runs."""
    protocol = ["static", "ospf"][seed % 2]
    scenario = random_scenario(seed, protocol, duration=30)
    (fluid,) = antroute.run(scenario, settings={"network.engine": "fluid"}, jobs=1).runs

    def agrees(seeds):
        runs = antroute.run(scenario, seeds=seeds, jobs=1).runs
        delays, losses = [own.delay_mean_s or 0 for own in runs], [own.loss for own in runs]
        near = 0.85 * min(delays) <= (fluid.delay_mean_s or 0) <= 1.15 * max(delays)
        return near and min(losses) - 0.01 <= fluid.loss <= max(losses) + 0.01

    assert agrees(1) or agrees(8)


@pytest.mark.parametrize("seed", range(4))
def test_equal_packets_on_mixed_rates_through_a_surge_and_a_change_agree_with_packets(seed):
    """The links have no length, so that the delay is all transmission and queueing."""
    graph, random = nx.balanced_tree(2, 3), np.random.default_rng(seed)
    for *_, link in graph.edges(data=True):
        link.update(capacity=random.choice([4e6, 1e7, 2e7]), delay=0.0)
    steady = {"matrix": "uniform", "load": 0.5, "sizes": "fixed"}
    scenario = {
        "duration": 60,
        "traffic": [steady, steady | {"load": 0.25, "start": 20, "stop": 40}],
        "events": [{"at": 30, "kind": "change", "link": [0, 1], "capacity": 4e7}],
    }
    packets, fluid = (
        antroute.Simulation(scenario | {"network": {"topology": graph, "engine": engine}}, "static")
        .run()
        .delay_mean_s
        for engine in ("packet", "fluid")
    )
    assert fluid == approx(packets, rel=0.05)
