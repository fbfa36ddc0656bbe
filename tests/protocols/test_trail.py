import math

import networkx as nx
import numba
import numpy as np
import pytest
from scipy.optimize import minimize_scalar

import antroute
from antroute.errors import InputError
from antroute.protocols.slowdown import KNEE, slowdown
from antroute.protocols.trail.protocol import Trail

FLUID = {"engine": "fluid"}
MODES = pytest.mark.parametrize("mode", [{}, {"ants": False}, {"scouts": False}], ids=str)


def links(*rows):
    graph = nx.Graph()
    for one, other, capacity, delay in rows:
        graph.add_edge(one, other, capacity=capacity, delay=delay)
    return graph


def bridge(rate=1e7):
    """Two ways from 0 to 2: a short one through 1, and a long one through 3."""
    return links((0, 1, rate, 0.002), (0, 3, rate, 0.01), (1, 2, rate, 0.002), (2, 3, rate, 0.01))


def scenario(graph, traffic, duration=30, warmup=0, events=(), network=(), **options):
    given = {"default_capacity": 1e7, "default_delay": 0.002}
    return {
        "duration": duration,
        "warmup": warmup,
        "network": {"topology": graph, **given, **dict(network)},
        "traffic": traffic if "matrix" in traffic else {"matrix": traffic},
        "events": list(events),
        "protocols": {"trail": options},
    }


def simulation(*arguments, **keywords):
    return antroute.Simulation(scenario(*arguments, **keywords))


def run(*arguments, **keywords):
    whole = simulation(*arguments, **keywords)
    whole.run_until()
    return whole.result()


def test_a_ports_cost_is_the_slope_of_the_packets_that_an_mm1_queue_holds():
    for load in (0.0, 0.4, 0.8):
        slope = ((load + 1e-7) / (1 - load - 1e-7) - load / (1 - load)) / 1e-7
        assert slowdown(load, True)[0] == pytest.approx(slope, rel=1e-5)
    for load in (0.4, KNEE, 1.2):
        rise = slowdown(load + 1e-6, True)[0] - slowdown(load - 1e-6, True)[0]
        assert slowdown(load, True)[1] == pytest.approx(rise / 2e-6, rel=1e-3)


@MODES
def test_two_paths_share_as_the_optimum_does(mode):
    def held(short):  # packets in the network, by Little's law
        ways = (short, 0.002), (1.2 - short, 0.01)
        return sum(load / (1 - load) + load * 1e7 / 4096 * delay for load, delay in ways)

    best = minimize_scalar(held, bounds=(0.3, 0.99), method="bounded").x
    result = run(bridge(), {("0", "2"): 1.2e7}, duration=60, warmup=30, ceiling=1, **mode)
    assert result.trace.utilisation[:2] == pytest.approx([best, 1.2 - best], abs=0.02)
    assert result.loss == 0


@MODES
@pytest.mark.parametrize("thick, offered", [(1e10, 3e9), (4e11, 1e11)])
@pytest.mark.parametrize("ceiling", [0.5, 0.8])
def test_a_short_thin_way_is_filled_only_to_the_ceiling(thick, offered, ceiling, mode):
    graph = links(("a", "b", thick, 0.02), ("a", "c", 1e9, 0.001), ("c", "b", 1e9, 0.001))
    sim = simulation(graph, {("a", "b"): offered}, 30, 20, network=FLUID, ceiling=ceiling, **mode)
    sim.run_until()
    assert ceiling - 0.1 < sim.result().peak_utilisation < ceiling + 0.03
    assert sim.totals().dropped < 1e-6 * sim.totals().sent


@pytest.mark.parametrize("seed, load", [(1, 0.3), (2, 0.6), (3, 0.85)])
def test_mixed_rates_stay_near_the_ceiling_or_the_least_peak(seed, load):
    graph, random = nx.circular_ladder_graph(5), np.random.default_rng(seed)
    for *_, link in graph.edges(data=True):
        link.update(capacity=random.choice([1e10, 1e11, 4e11]), delay=random.uniform(1e-3, 1e-2))
    result = run(graph, {"matrix": "gravity", "load": load}, 25, 20, network=FLUID)
    assert result.peak_utilisation < max(0.8, load) + 0.03
    assert result.loss < 1e-6


def test_a_very_long_way_takes_what_the_short_one_cannot():
    graph = links(("a", "b", 1e7, 0.28), ("a", "c", 1e7, 0.005), ("c", "b", 1e7, 0.005))
    result = run(graph, {("a", "b"): 1.2e7}, 50, 30)
    assert result.loss == 0
    assert result.delay_mean_s < 0.12  # the optimum is 79 ms, and an even split 146


def test_it_starts_on_ospfs_routes_and_loses_nothing_that_they_carry():
    given = scenario("topozoo/BtNorthAmerica", {"matrix": "gravity", "load": 0.4}, 2)
    given["network"] |= FLUID | {"capacity": 1e9}
    trail, ospf = (antroute.Simulation(given, name) for name in ("trail", "ospf"))
    assert ((trail.plane.routes > 1e-9) == (ospf.plane.routes > 0)).all()
    for sim in trail, ospf:
        sim.run_until()
        assert sim.result().loss < 1e-6


@pytest.mark.parametrize("mode, seconds", [({}, 0.3), ({"scouts": False}, 3)], ids=str)
def test_data_for_a_dead_router_is_dropped_at_its_source_until_it_returns(mode, seconds):
    failure = {"at": 5, "node": "5", "duration": 5}
    sim = simulation("nsfnet", {"matrix": "uniform", "load": 0.3}, 20, events=[failure], **mode)
    sim.run_until(5 + seconds)
    assert not sim.plane.routes[sim.router("5").index].any()
    sim.run_until()
    result = sim.result()
    assert result.peak_utilisation < 0.8
    assert result.dropped["queue"] == 0
    assert result.trace.dropped[result.trace.time[:-1] >= 10 + 2 * seconds].sum() == 0


def test_a_link_whose_delay_rises_stays_open():
    slower = {"kind": "change", "at": 3, "link": [0, 1], "delay": 0.6, "duration": 3}
    assert run(nx.path_graph(3), {"matrix": "uniform", "load": 0.3}, 10, events=[slower]).loss == 0


def test_a_chain_of_270_routers_is_crossed():
    result = run(nx.path_graph(270), {("0", "269"): 1e5}, 3)
    assert result.delivered > 0 == result.loss


@MODES
def test_a_silent_failure_is_repaired_within_a_second(mode):
    silent = {"at": 5, "link": [1, 2], "silent": True}
    incident = run(bridge(), {("0", "2"): 4e6}, 10, events=[silent], **mode).incidents[0]
    assert 0 < incident.recovery_s < 1


@MODES
def test_a_link_with_partial_loss_is_avoided(mode):
    lossy = {"kind": "change", "at": 5, "link": [1, 2], "loss": 0.1}
    assert run(bridge(), {("0", "2"): 4e6}, 40, 20, [lossy], **mode).loss < 0.01


@MODES
def test_a_failure_costs_only_what_dies_unnoticed_and_a_repaired_link_is_used_again(mode):
    failure = {"at": 10, "link": [1, 2], "duration": 10}
    result = run(bridge(), {("0", "2"): 4e6}, 30, events=[failure], **mode)
    assert 0 < result.dropped["failure"] > 0.8 * sum(result.dropped.values())
    assert result.trace.frame_utilisation[-10:, 0].mean() == pytest.approx(0.4, abs=0.03)


@pytest.mark.parametrize("tick", [0.02, 0.7])
@pytest.mark.parametrize("rate", [0, 0.05, 2])
def test_without_news_a_trail_follows_the_closed_form(rate, tick):
    silent = {"scouts": False, "ant_interval": 1e9}
    sim = simulation(bridge(), {("0", "2"): 1e5}, evaporation=rate, tick=tick, **silent)
    trail = sim.router("0").protocol
    first = trail.trails[sim.router("2").index].copy()
    sim.run_until(5)
    trail.renew(np.arange(4), 5.0)
    assert trail.trails[sim.router("2").index] == pytest.approx(first * math.exp(-rate * 5))


def test_evaporation_is_what_finds_a_late_shortcut():
    opening = {"kind": "open", "at": 100, "link": [1, 2]}
    fading, lasting = (
        run(bridge(), {("0", "2"): 1e5}, 150, events=[opening], evaporation=rate).incidents[0]
        for rate in (0.5, 0)
    )
    assert fading.adaptation_s < 10
    assert (lasting.adaptation_s or math.inf) > 3 * fading.adaptation_s


def test_a_rate_that_is_set_stays_fixed_and_may_be_set_during_a_run():
    assert Trail.Options().adaptive and Trail.Options(evaporation=1, adaptive=True).adaptive
    assert not Trail.Options(evaporation=1).adaptive
    sim = simulation(bridge(), {("0", "2"): 1e5})
    sim.run_until(5)
    sim.set_options(evaporation=0)
    trails = sim.router("0").protocol.trails[sim.router("2").index]
    before = trails.sum()
    sim.run_until(25)
    assert trails.sum() == pytest.approx(before + 0.05 * 20, rel=0.02)


def test_something_must_carry_the_news():
    with pytest.raises(InputError, match="turn one on"):
        simulation(bridge(), {("0", "2"): 1e5}, ants=False, scouts=False)


@pytest.mark.parametrize(
    "options",
    [{}, {"start": "cold"}, {"evaporation": 5}, {"scouts": False, "start": "cold"}],
    ids=str,
)
def test_it_stays_near_the_optimum_without_loops(options):
    traffic, network = {"matrix": "uniform", "load": 0.7}, {"capacity": 1e7}
    result = run("nsfnet", traffic, 25, 15, network=network, **options)
    assert result.excess_delay < 0.05
    assert result.looped < 0.001
    assert result.loss == 0


@MODES
@pytest.mark.parametrize("capacity", [64e3, 1.5e6])
def test_overhead_keeps_to_the_budget_at_any_link_rate(capacity, mode):
    traffic = {"matrix": "uniform", "load": 0.4}
    assert 0 < run("nsfnet", traffic, 60, network={"capacity": capacity}, **mode).overhead < 0.003


@MODES
@pytest.mark.parametrize("start", ["shortest", "cold"])
def test_tables_stay_finite_with_no_delay_no_ports_and_no_route(start, mode):
    graph = nx.union(nx.star_graph(3), nx.cycle_graph([4, 5, 6]))
    graph.add_node(7)
    traffic, events = {"matrix": "uniform", "rate": 5e7}, [{"at": 2, "node": 0}]
    sim = simulation(graph, traffic, 4, events=events, network={"delay": 0}, start=start, **mode)
    sim.run_until()
    assert sim.result().dropped["no_route"] > sim.result().delivered > 0
    assert not sim.plane.routes[7].any()


# After the surge, the two runs' rounds fall at other times, as they would for another seed.
@pytest.mark.parametrize("failure, gap", [({"at": 50, "duration": 10}, 1e-4), ({"at": 250}, 2e-4)])
def test_skipping_lulls_saves_rounds_and_changes_no_result(failure, gap):
    given = scenario(bridge(1e10), {("0", "2"): 4e9}, 300, network=FLUID)
    given["traffic"] = [given["traffic"], {"matrix": {("0", "2"): 8e9}, "start": 100, "stop": 150}]
    given["events"] = [failure | {"link": [1, 2], "silent": True}]
    full, quick = (
        antroute.Simulation(given, settings={"protocols.trail.skip_lulls": skip})
        for skip in (False, True)
    )
    for sim in full, quick:
        sim.run_until()
    played, whole = (sim.routers[0].protocol.table.scouts_sent.sum() for sim in (quick, full))
    assert played < whole / 2
    assert quick.result().delay_mean_s == pytest.approx(full.result().delay_mean_s, rel=0.01)
    assert quick.result().loss == pytest.approx(full.result().loss, abs=gap)
    assert quick.result().overhead == pytest.approx(full.result().overhead, rel=0.1)


@numba.njit
def halve_each_second(trails, destinations, elapsed):
    for destination, seconds in zip(destinations, elapsed):  # noqa: B905
        trails[destination] *= 0.5**seconds


class Halving(Trail):
    def evaporate(self, destinations, elapsed):
        halve_each_second(self.trails, destinations, elapsed)


class ByInverseCost(Trail):
    def reinforcement(self, destinations):
        self.deposits[destinations] = 1 / self.costs(destinations)


class LongWay(Trail):
    def next_port(self, destination, ingress, draw):
        return 1 if self.router.name == "0" else super().next_port(destination, ingress, draw)


def subclassed(kind, **options):
    sim = simulation(bridge(), {("0", "2"): 1e5}, 20, kind=kind, **options)
    sim.run_until()
    return sim


def test_a_subclass_changes_the_evaporation_alone():
    sim = subclassed(Halving, evaporation=0)  # which lays 0.05 a second
    strength = sim.router("0").protocol.trails[sim.router("2").index].sum()
    assert strength == pytest.approx(0.05 / math.log(2), rel=0.05)


def test_a_subclass_changes_the_reinforcement_alone():
    sim = subclassed(ByInverseCost, beta=0, cutoff=0, queue_weight=0)
    short, long = sim.router("0").protocol.costs(sim.router("2").index)
    assert sim.shares("0", "2")["1"] == pytest.approx(long / (short + long), abs=0.005)


def test_a_subclass_changes_the_choice_alone_and_sees_each_ant_lay():
    class Watched(LongWay):
        def lay(self, destination, port, *more):
            if self.router.name == "0" and destination == self.router.plan.network.router("2"):
                ports.append(port)
            return super().lay(destination, port, *more)

    ports = []
    subclassed(Watched, exploration=0, ant_interval=0.5)
    assert len(ports) > 30 and ports.count(1) == len(ports)


def test_a_swamped_port_is_left_though_the_next_router_favours_a_thin_way():
    thin = ("a", "b", 1e9, 0.001), ("d", "c", 1e9, 0.001), ("c", "b", 1e9, 0.001)
    graph = links(*thin, ("a", "d", 1e11, 0.01), ("d", "b", 1e11, 0.02))
    opening = {"kind": "open", "at": 2, "link": ["a", "d"]}
    assert run(graph, {("a", "b"): 6e10}, 6, 4, [opening], FLUID).loss < 0.01


@pytest.mark.parametrize("seed", range(8))
def test_thin_links_do_not_swing_where_traffic_a_hundred_times_their_size_passes(seed):
    graph, random = nx.circulant_graph(12, [1, 3]), np.random.default_rng(seed)
    for one, other, link in graph.edges(data=True):
        on_ring = (one - other) % 12 in (1, 11)
        link.update(capacity=1e11 if on_ring else 1e9, delay=random.uniform(2e-4, 4e-3))
    pairs = {("0", "5"): 3e10, ("3", "8"): 3e10, ("10", "6"): 3e10}
    assert run(graph, pairs, 8, 2, network=FLUID, evaporation=5).loss < 1e-4


def test_the_adaptive_rate_follows_the_pace_of_demand_and_not_its_noise():
    def urge(**more):
        traffic = {"matrix": "uniform", "load": 0.6}
        sim = antroute.Simulation(scenario("nsfnet", traffic, network={"capacity": 1e7}) | more)
        sim.run_until()
        return np.mean([router.protocol.table.state["urge"] for router in sim.routers])

    quick, slow = (urge(drift=[{"of": "demand", "amount": 0.5, "period": p}]) for p in (10, 100))
    assert quick > 4 * slow >= 0
    assert quick > 1 > 20 * urge()


def test_the_adaptive_rate_keeps_up_with_a_quick_swing():
    drift = [{"of": "demand", "amount": 0.5, "period": 10}]
    given = scenario("sndlib/polska", {"matrix": "topology", "load": 0.65}, 40, 20)
    given["protocols"] |= {str(r): {"kind": "trail", "evaporation": r} for r in (0.3, 5)}
    own, slow, quick = (
        antroute.Simulation(given | {"drift": drift}, label).run().delay_mean_s
        for label in given["protocols"]
    )
    assert own < 1.01 * quick < slow
