from dataclasses import dataclass

import networkx as nx
import numba
import numpy as np
import pytest

import antroute
from antroute.engine.walks import Walk, World, beyond, call_on, cross
from antroute.errors import InputError
from antroute.protocols.antnet.protocol import AntNet, AntNetFa
from antroute.protocols.trail.protocol import Trail
from antroute.record import Record
from antroute.rules import KernelMethod

ENGINES = pytest.mark.parametrize("engine", ["packet", "fluid"])


@dataclass(frozen=True, eq=False)
class Diary(Record):
    seen: np.ndarray  # by label, when its walker came


@dataclass(frozen=True, eq=False)
class Kit(Record):
    world: World


@numba.njit
def eastward(kit, router: int, last: int, label: int):
    world = kit.world
    while router != last:
        port = 1 if router else 0
        yield cross(world, router, port, 1250, True, 0.001)
        router = beyond(world, router, port)[0]
    world.tables[router].seen[label] = world.clock[0]
    yield call_on(router)


class Relay(antroute.Protocol):
    runner = Walk(eastward, lambda world, _: Kit(world))

    def __init__(self, router, options):
        super().__init__(router, options)
        self.table, self.calls = Diary(np.zeros(100)), []

    def called(self):
        self.calls.append(self.env.now)


def chain(engine, *events):
    network = {"topology": nx.path_graph(4), "capacity": 1e6, "delay": 0.02, "engine": engine}
    scenario = {"duration": 5, "network": network, "traffic": {"rate": 1}, "events": list(events)}
    return antroute.Simulation(scenario, Relay)


def relay(sim, count):
    home = sim.routers[0]
    return [home.launch(home.protocol.runner(3, label)) for label in range(count)]


@ENGINES
def test_walkers_queue_and_arrive_when_the_closed_form_says(engine):
    sim = chain(engine)
    processes = relay(sim, 100)
    sim.run_until(1)
    assert 0 < sum(process.is_alive for process in processes) < 100
    sim.run_until()
    expected = 3 * (0.01 + 0.02 + 0.001) + 0.01 * np.arange(100)
    end = sim.routers[3].protocol
    assert np.sort(end.table.seen) == pytest.approx(expected)
    assert end.calls == pytest.approx(expected)
    assert not any(process.is_alive for process in processes)


@ENGINES
def test_a_failure_ends_the_walks_on_its_link(engine):
    sim = chain(engine, {"at": 0.105, "link": [2, 3]})
    processes = relay(sim, 10)
    sim.run_until()
    assert sim.routers[3].protocol.calls == pytest.approx([0.093, 0.103])
    assert not any(process.is_alive for process in processes)


def test_queued_walkers_come_sooner_once_their_link_is_faster():
    faster = (
        {"at": 0.005, "kind": "change", "link": [n, n + 1], "capacity": 1e7} for n in range(3)
    )
    sim = chain("packet", *faster)
    relay(sim, 50)
    sim.run_until()
    first = 0.01 + 2 * 0.001 + 3 * 0.021
    assert sim.routers[3].protocol.calls == pytest.approx(first + 0.001 * np.arange(50))


# On the fluid engine, `trail`'s scouts of one instant would draw their waits in another order.
@pytest.mark.parametrize(
    "kind, engine", [(AntNet, "packet"), (AntNet, "fluid"), (AntNetFa, "packet"), (Trail, "packet")]
)
def test_a_walk_is_the_same_compiled_and_hop_by_hop(kind, engine):
    class Plain(kind):
        def next_port(self, *arguments):
            return super().next_port(*arguments)

    graph, random = nx.petersen_graph(), np.random.default_rng(1)
    for *_, link in graph.edges(data=True):
        link.update(capacity=random.choice([2e6, 1e7]), delay=random.uniform(0.001, 0.01))
    scenario = {
        "duration": 6,
        "network": {"topology": graph, "engine": engine},
        "traffic": {"load": 0.6},
        "events": [{"at": 2, "link": [0, 1], "duration": 2}],
    }
    quick, plain = (antroute.Simulation(scenario, own) for own in (kind, Plain))
    one, other = quick.run(), plain.run()
    assert (one.delay_mean_s, one.overhead) == pytest.approx((other.delay_mean_s, other.overhead))
    assert one.trace.ant_hops == pytest.approx(other.trace.ant_hops)
    assert next(quick.env._eid) < next(plain.env._eid) or numba.config.DISABLE_JIT


@numba.njit
def ninth_port(table, destination: int, ingress: int, draw: float):
    return 9


@pytest.mark.parametrize("rule", [KernelMethod(ninth_port), lambda *_: 9])
def test_a_port_that_is_not_there_is_an_error(rule):
    scenario = {"duration": 5, "network": {"topology": "nsfnet"}, "traffic": {"load": 0.5}}
    with pytest.raises((InputError, RuntimeError, IndexError), match="port"):
        antroute.Simulation(scenario, type("Lost", (Trail,), {"next_port": rule})).run_until()
