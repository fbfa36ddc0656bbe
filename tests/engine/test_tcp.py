"""TCP against traces worked by hand, against theory, and under abuse."""

import math

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import antroute
from antroute import Simulation
from antroute.engine.setup import Setup
from antroute.engine.simulator import Simulator
from antroute.network.overrides import Override
from antroute.network.topology import load_network
from antroute.network.traffic import Sizes
from antroute.network.transfers import Transfers
from antroute.protocols.static import Static

# The traces are in milliseconds, on links that send a full segment in 1 and have a delay of 50.
H = 40 / 1500  # the time to send a SYN or an acknowledgement
CONNECTED = 100 + 2 * H


def one_flow(segments, lost=(), graph=None, delays=()):
    """A flow from router 0 to 1 that starts at time 0. What arrives in the spans `lost` dies."""
    network = load_network(graph or nx.path_graph(2), capacity=12e6, delay=0.05)
    demand = np.zeros((network.size, network.size))
    demand[0, 1] = 1.0
    traffic = Transfers(Sizes.of([1460 * segments], [1]), "cubic", 12_000).traffic(
        demand, 0, 9, None
    )
    traffic.sources["fixed_gap"] = True
    changes = [({"loss": 1}, *span) for span in lost] + [
        ({"delay": d}, *span) for d, *span in delays
    ]
    overrides = [
        Override(np.array([0]), own, start / 1e3, end / 1e3) for own, start, end in changes
    ]
    return Simulator(Setup(network, traffic, 9, overrides=overrides), Static)


def arrival_of(first, last):
    """The span in which these segments of the first window arrive."""
    return CONNECTED + 49.5 + first, CONNECTED + 50.5 + last


def outcome(simulation):
    run = simulation.run()
    assert run.flows_finished == 1
    return (
        approx(1e3 * run.completion_mean_s, abs=1e-6),
        round(run.retransmitted * run.sent),
        run.timeouts,
    )


def test_slow_start_doubles_a_window_of_ten():
    # The second segment is acknowledged first, and from then on the link is busy for 20 more.
    assert outcome(one_flow(10)) == (CONNECTED + 10 + 50, 0, 0)
    assert outcome(one_flow(30)) == (CONNECTED + (102 + H) + 20 + 50, 0, 0)
    assert outcome(one_flow(31)) == (CONNECTED + 2 * (102 + H) + 1 + 50, 0, 0)
    assert outcome(one_flow(70)) == (CONNECTED + 2 * (102 + H) + 40 + 50, 0, 0)
    for segments in 1, 10, 31, 140:
        assert one_flow(segments).run().slowdown_mean == approx(1)


def test_one_loss_is_resent_at_the_third_sack():
    simulation = one_flow(10, [arrival_of(3, 3)])
    assert outcome(simulation) == (CONNECTED + (106 + H) + 51, 1, 0)
    assert simulation.plane.transport.connections[1]["window"]["ssthresh"] == approx(0.7 * 14)


def test_with_fewer_sacks_a_loss_waits_for_the_reordering_window():
    # Segment 10 is acknowledged after 110 ms. A quarter of the least round trip follows.
    expected = CONNECTED + (110 + H) + CONNECTED / 4 + 51
    assert outcome(one_flow(10, [arrival_of(9, 9)])) == (expected, 1, 0)


def test_a_lost_tail_is_found_by_a_probe():
    srtt = CONNECTED
    for sample in 102, 104, 106, 108:
        srtt += (sample + H - srtt) / 8
    probe = CONNECTED + (108 + H) + 2 * srtt  # segment 10 again, whose SACK shows that 9 is lost
    assert outcome(one_flow(10, [arrival_of(9, 10)])) == (probe + (101 + H) + 51, 2, 0)


def test_time_outs_back_off():
    rto = CONNECTED + 4 * CONNECTED / 2
    probe = CONNECTED + 2 * CONNECTED
    rest = (101 + 40 + H) + 51  # one segment, its delayed acknowledgement, and the other segment
    assert outcome(one_flow(2, [(110, 400)])) == (probe + rto + rest, 3, 1)
    assert outcome(one_flow(2, [(110, 1500)])) == (probe + (1 + 2 + 4) * rto + rest, 5, 3)
    assert outcome(one_flow(2, [(10, 1100)])) == (3000 + CONNECTED + 52, 2, 2)  # two SYNs are lost


def test_a_needless_time_out_is_undone_by_its_timestamp():
    simulation = one_flow(30, delays=[(0.6, 90, 111)])  # the first window takes 550 ms longer
    connection = simulation.plane.transport.connections[1]
    simulation.advance(0.7)
    assert (connection["window"]["cwnd"], connection["window"]["ssthresh"]) == (1, 7)
    simulation.advance((CONNECTED + 651.5) / 1e3 + 0.001)
    assert (connection["window"]["cwnd"], connection["window"]["ssthresh"]) == (12, math.inf)
    run = simulation.run()
    assert (run.timeouts, run.spurious) == (1, approx(1 / 32))


def test_a_segment_that_takes_a_long_way_round_is_undone_by_its_dsack():
    graph = nx.Graph()
    graph.add_nodes_from(range(6))
    graph.add_edges_from([(0, 2), (2, 1), (2, 3), (3, 4), (4, 5), (5, 1)])
    simulation = one_flow(1000, graph=graph)
    connection, routes = simulation.plane.transport.connections[1], simulation.routers[2].routes
    for time in 253.5, 254.5:  # segment 4 passes router 2 in between
        simulation.advance(time / 1e3)
        routes[1, 1:] = routes[1, :0:-1].copy()
    simulation.advance(0.5)
    assert connection["window"]["ssthresh"] == approx(0.7 * connection["window_before"]["cwnd"])
    simulation.advance(0.7)
    assert connection["window"]["ssthresh"] == math.inf
    assert connection["reo_wnd_mult"] == 2


def endless(duration, congestion, buffer=100_000, capacity=1e9, **keys):
    network = {"topology": nx.path_graph(2), "capacity": capacity, "delay": 0.05, "buffer": buffer}
    traffic = {"arrivals": "tcp", "flow_size": "unlimited", "congestion": congestion}
    traffic |= {"sources": ["0"], "targets": ["1"]}
    scenario = {"duration": duration, "network": network, "traffic": traffic, **keys}
    return Simulation(scenario, "static")


@pytest.mark.parametrize("loss", [1e-4, 1e-3, 1e-2])
def test_reno_follows_the_formula_of_mathis(loss):
    lossy = {"at": 0, "kind": "change", "link": [0, 1], "loss": loss}
    run = endless(5000, "reno", warmup=100, events=[lossy]).run()
    # The constant is 1.22 if losses come evenly; these come at random.
    assert run.goodput_bps / (8 * 1460 / 0.1 / math.sqrt(loss)) == approx(1.22, rel=0.12)


def test_cubic_follows_its_curve():
    simulation = endless(60, "cubic", buffer=50, capacity=1e8)
    window, samples = simulation.plane.transport.connections[1]["window"], []
    for time in np.arange(20, 60, 0.01):
        simulation.run_until(time)
        samples.append((time, window["cwnd"]))
    times, cwnd = np.array(samples).T
    falls = np.flatnonzero(np.diff(cwnd) < 0)
    starts, ends = falls[:-1][np.diff(falls) > 100], falls[1:][np.diff(falls) > 100]
    for before, start, end in zip(ends, starts[1:], ends[1:], strict=False):
        peak, elapsed = cwnd[before], times[start + 1 : end] - times[start + 1]
        curves = (  # the second is that of fast convergence
            0.4 * (elapsed - np.cbrt((top - 0.7 * peak) / 0.4)) ** 3 + top
            for top in (peak, 0.85 * peak)
        )
        assert min(np.abs(cwnd[start + 1 : end] / curve - 1).max() for curve in curves) < 0.015
    assert len(starts) >= 3
    assert cwnd.max() == approx(1e8 * 0.1 / 12_000 + 50, rel=0.02)


class Spray(antroute.Protocol):
    """Sends data out by any port, so that it wanders, loops and is badly reordered."""

    def start(self):
        self.router.routes[:] = 0.05 + self.router.plan.routes("hops")[:, self.router.arcs]


def abused(seed):
    random = np.random.default_rng(seed)
    graph = nx.connected_watts_strogatz_graph(6, 4, 0.5, seed=seed)
    for link in graph.edges.values():
        link.update(capacity=random.choice([2e6, 1e7, 1e8]), delay=random.uniform(0, 0.03))
    links = [list(link) for link in graph.edges]
    kinds = [
        {},
        {"silent": True},
        {"kind": "change", "loss": 0.2},
        {"kind": "change", "delay": 0.4},
    ]
    events = [
        {"at": random.uniform(0, 3), "link": links[random.integers(len(links))], "duration": 1}
        | own
        for own in kinds
    ]
    tcp = {
        "arrivals": "tcp",
        "rate": 3e6,
        "stop": 4,
        "flow_size": int(random.integers(1, 9e4)) + 9000,
    }
    tcp["congestion"] = random.choice(["cubic", "reno"])
    return {
        "duration": 600,
        "network": {"topology": graph, "buffer": int(random.integers(5, 60))},
        "traffic": [tcp],
        "events": events,
        "protocols": {"spray": {"kind": Spray, "split": ["packet", "flowlet"][seed % 2]}},
    }


@given(st.integers(0, 10**6))
def test_every_byte_arrives_once_and_in_order(seed):
    scenario = abused(seed) | {"resolution": 100}
    simulation, size = Simulation(scenario), scenario["traffic"][0]["flow_size"]
    run, tcp = simulation.run(), simulation.plane.transport
    assert run.flows_finished == run.flows_started > 0
    assert run.goodput_bps * 600 / 8 == approx(run.flows_started * size, rel=1e-12)
    distinct = run.flows_started * (1 + math.ceil(size / 1460))
    assert run.delivered - round(run.spurious * run.sent) == distinct
    assert run.sent - round(run.retransmitted * run.sent) == distinct
    assert run.sent == run.delivered + sum(run.dropped.values())
    assert not tcp.connections["serial"][: run.flows_started + 1].any()
    free, slot = 0, tcp.segment_pool["free"][0]
    while slot:
        free, slot = free + 1, tcp.segments["next"][slot]
    assert free == tcp.segment_pool["used"][0]
