"""The packet plane against a model that is all SimPy and takes no shortcut."""

from collections import deque
from types import SimpleNamespace

import networkx as nx
import numpy as np
import pytest
import simpy

from antroute.engine.plane import CAUSES
from antroute.engine.setup import Setup
from antroute.engine.simulator import Simulator
from antroute.network.buffers import Buffer
from antroute.network.overrides import Override
from antroute.network.topology import load_network
from antroute.network.traffic import FLOW, Packets, bursts
from antroute.protocols.static import Static

BUFFER, DURATION = 6, 2.0


class NaiveLink:
    """One direction: a transmitter with two queues, and a process for each packet in flight."""

    def __init__(self, env, capacity, delay):
        self.env, self.capacity, self.delay = env, capacity, delay
        self.up, self.busy, self.last_arrival = True, False, None
        self.urgent, self.ordinary, self.held = deque(), deque(), []
        self.life = 0

    def offer(self, packet):
        if not self.up:
            return packet.lost("failure")
        if not packet.urgent and self.busy + len(self.urgent) + len(self.ordinary) >= BUFFER:
            return packet.lost("queue")
        (self.urgent if packet.urgent else self.ordinary).append(packet)
        self.held.append(packet)
        if not self.busy:
            self.start_next()
        return None

    def start_next(self):
        queue = self.urgent or self.ordinary
        self.busy = bool(queue)
        if queue:
            trip = self.cross(queue.popleft(), self.life, self.last_arrival)
            self.last_arrival = self.env.process(trip)

    def cross(self, packet, life, one_ahead):
        delay = self.delay
        yield self.env.timeout(packet.bits / self.capacity)
        if life == self.life:
            self.start_next()
        yield self.env.timeout(delay)
        if one_ahead:
            yield one_ahead
        if life == self.life:
            self.held = [other for other in self.held if other is not packet]
            packet.arrived()

    def fail(self):
        for packet in self.held:
            packet.lost("failure")
        self.urgent, self.ordinary, self.held = deque(), deque(), []
        self.up, self.busy, self.last_arrival, self.life = False, False, None, self.life + 1


def naive_run(network, arrivals, messages, overrides):
    """Every packet's end as (time, cause or None, bits, delay), and every message's arrival."""
    env, ends, heard = simpy.Environment(), [], {}
    links = [
        NaiveLink(env, *values) for values in zip(network.capacity, network.delay, strict=True)
    ]
    graph = nx.DiGraph()
    for arc in range(network.arcs):
        graph.add_edge(network.source[arc], network.target[arc], arc=arc, d=network.delay[arc])

    def at(time, action):
        env.timeout(time).callbacks.append(lambda _: action())

    def data(born, source, target, bits):
        path = nx.shortest_path(graph, source, target, weight="d")
        arcs = deque(graph.edges[hop]["arc"] for hop in nx.utils.pairwise(path))

        def onward():
            if arcs:
                links[arcs.popleft()].offer(packet)
            else:
                ends.append((env.now, None, bits, env.now - born))

        packet = SimpleNamespace(bits=bits, urgent=False, arrived=onward)
        packet.lost = lambda cause: ends.append((env.now, cause, 0, 0))
        at(born, onward)

    def message(number, time, arc, size, urgent):
        packet = SimpleNamespace(bits=8 * size, urgent=urgent, lost=lambda _: None)
        packet.arrived = lambda: heard.update({number: env.now})
        at(time, lambda: links[arc].offer(packet))

    def change(link, start, end, field, value):
        usual = getattr(link, field)
        at(start, link.fail if field == "up" else lambda: setattr(link, field, value))
        at(end, lambda: setattr(link, field, usual))

    for arrival in arrivals:
        data(*arrival)
    for number, details in enumerate(messages):
        message(number, *details)
    for override in overrides:
        for arc in override.arcs:
            change(links[arc], override.start, override.end, *next(iter(override.values.items())))
    env.run()
    return ends, heard


def random_case(seed):
    random = np.random.default_rng(seed)
    graph = nx.cycle_graph(5)
    graph.add_edge(0, 2)
    for _, _, link in graph.edges(data=True):
        link.update(capacity=random.uniform(3e5, 1e6), delay=random.uniform(0.001, 0.02))
    network = load_network(graph)
    arrivals = [
        (
            random.uniform(0, DURATION),
            *random.choice(5, 2, replace=False),
            random.uniform(400, 9000),
        )
        for _ in range(1500)
    ]
    messages = [
        (random.uniform(0, DURATION), random.integers(network.arcs), size, random.random() < 0.7)
        for size in random.uniform(20, 600, 600)
    ]
    # One link flaps, often for less than its own delay; two others change and change back.
    overrides, shortest_first = [], sorted(network.links, key=network.delay.__getitem__)
    choices = (
        [{"up": False}],
        [{"capacity": 1e5}, {"capacity": 5e6}],
        [{"delay": 0}, {"delay": 0.06}],
    )
    for arc, values in zip(shortest_first, choices, strict=False):
        for start in np.arange(0.1, DURATION, 0.15):
            arcs, end = np.array([arc, network.reverse[arc]]), start + 0.14 * random.random() ** 3
            overrides.append(Override(arcs, random.choice(values), start, end))
    return network, arrivals, messages, overrides


@pytest.mark.parametrize("seed", range(6))
def test_every_packet_and_message_meets_the_same_end(seed):
    network, arrivals, messages, overrides = random_case(seed)
    ends, expected_messages = naive_run(network, arrivals, messages, overrides)

    born, sources, targets, bits = np.array(arrivals).T
    flows = np.zeros(len(arrivals), FLOW)
    flows["source"], flows["target"], flows["share"] = sources, targets, 1
    traffic = bursts(flows, born, born + 1e-6, 1.0, Packets(fixed_size=True), fixed_gap=True)
    traffic.sources["bits"] = bits
    setup = Setup(
        network, traffic, 10.0, overrides=overrides, buffer=Buffer(BUFFER), detection=99.0
    )
    simulation = Simulator(setup, Static, Static.Options(metric="delay"))
    env, tally, heard = simulation.env, simulation.plane.tally[1], {}

    def message(number, time, arc, size, urgent):
        yield env.at(time)
        if (yield simulation.ports[arc].send(size, urgent)):
            heard[number] = env.now

    for number, details in enumerate(messages):
        env.process(message(number, *details))

    # Just before and just after each moment at which a packet ends, all totals must agree.
    times = np.array([end[0] for end in ends])
    rows = [(cause is None, *rest, *(cause == c for c in CAUSES)) for _, cause, *rest in ends]
    totals = np.cumsum([np.zeros(len(rows[0])), *rows], axis=0)
    for moment in np.sort(np.concatenate([times - 1e-9, times + 1e-9])):
        env.run_to(moment)
        found = tally["delivered"], tally["bits"], tally["delay"], *tally["dropped"]
        assert np.allclose(found, totals[np.searchsorted(times, moment)], rtol=1e-12, atol=1e-9)
    env.run_to(10.0)

    assert len(ends) == tally["sent"] == len(arrivals)
    assert {end[1] for end in ends} == {None, "queue", "failure"}
    assert heard == pytest.approx(expected_messages, abs=1e-9)
    assert len(heard) < len(messages)
