import math

import networkx as nx
import numpy as np
import pytest
from scipy.optimize import minimize_scalar

import antroute
from antroute.engine.simulator import Simulator
from antroute.protocols.trail.ports import KNEE, slowdown
from antroute.scenario.resolved import ResolvedScenario


def bridge(short=0.002, long=0.01):
    """Two ways from 0 to 2: through 1, and through 3."""
    graph = nx.cycle_graph(4)
    for one, other, link in graph.edges(data=True):
        link["delay"] = long if 3 in (one, other) else short
    return graph


def scenario(graph, traffic, duration=30, warmup=0, events=(), network=(), **options):
    return {
        "duration": duration,
        "warmup": warmup,
        "network": {"topology": graph, "capacity": 1e7, "default_delay": 0.002, **dict(network)},
        "traffic": traffic if "matrix" in traffic else {"matrix": traffic},
        "events": list(events),
        "protocols": {"trail": options},
    }


def run(*arguments, **keywords):
    return antroute.run(scenario(*arguments, **keywords), jobs=1).runs[0]


def simulation(*arguments, **keywords):
    experiment = ResolvedScenario(antroute.load_scenario(scenario(*arguments, **keywords)))
    return Simulator(experiment.setup(1), *experiment.protocols["trail"])


def test_a_ports_cost_is_the_slope_of_the_packets_that_an_mm1_queue_holds():
    for load in (0.0, 0.4, 0.8):
        slope = ((load + 1e-7) / (1 - load - 1e-7) - load / (1 - load)) / 1e-7
        assert slowdown(load, True) == pytest.approx(slope, rel=1e-5)
    steps = np.diff([slowdown(KNEE + step * 1e-5, True) for step in (-1, 0, 1)])
    assert steps[0] == pytest.approx(steps[1], rel=1e-3)


def test_two_paths_share_as_the_optimum_does():
    def held(short):  # packets in the network, by Little's law
        ways = (short, 0.002), (1.2 - short, 0.01)
        return sum(load / (1 - load) + load * 1e7 / 4096 * delay for load, delay in ways)

    best = minimize_scalar(held, bounds=(0.3, 0.99), method="bounded").x
    result = run(bridge(), {("0", "2"): 1.2e7}, duration=100, warmup=60)
    assert result.trace.utilisation[:2] == pytest.approx([best, 1.2 - best], abs=0.02)
    assert result.loss == 0


@pytest.mark.parametrize("tick", [0.02, 0.1, 0.7])
@pytest.mark.parametrize("rate", [0, 0.05, 2])
def test_without_ants_a_trail_follows_the_closed_form(rate, tick):
    sim = simulation(bridge(), {("0", "2"): 1e5}, evaporation=rate, tick=tick, ant_interval=1e9)
    trail = sim.routers[0].protocol
    first = trail.trails[2, 0]
    sim.env.run_to(5.0)
    trail.refresh(5.0)
    assert trail.trails[2, 0] == pytest.approx(first * math.exp(-rate * 5))


def test_without_ants_data_still_leave_a_silent_link():
    silent = {"at": 5, "link": [1, 2], "silent": True}
    incident = run(bridge(), {("0", "2"): 4e6}, 10, events=[silent], ant_interval=1e9).incidents[0]
    assert 0 < incident.recovery_s < 1


def test_a_link_with_partial_loss_is_avoided():
    lossy = {"kind": "change", "at": 5, "link": [1, 2], "loss": 0.1}
    assert run(bridge(), {("0", "2"): 4e6}, 60, 20, [lossy]).loss < 0.005


def test_a_failure_costs_only_what_dies_unnoticed_and_a_repaired_link_is_used_again():
    failure = {"at": 10, "link": [1, 2], "duration": 10}
    result = run(bridge(), {("0", "2"): 4e6}, 50, events=[failure])
    assert 0 < result.dropped["failure"] == sum(result.dropped.values())
    assert result.trace.frame_utilisation[-10:, 0].mean() == pytest.approx(0.4, abs=0.03)


def test_a_dead_router_takes_only_its_own_traffic_and_returns():
    grid = nx.convert_node_labels_to_integers(nx.grid_2d_graph(4, 4))
    failure = {"at": 10, "node": 5, "duration": 10}
    trace = run(grid, {"matrix": "uniform", "load": 0.5}, 25, events=[failure]).trace
    settled = (trace.time[:-1] >= 11) & (trace.time[:-1] < 20)
    assert trace.dropped[settled].sum() / trace.sent[settled].sum() == pytest.approx(
        1 / 8, rel=0.03
    )
    assert np.nanmax(trace.delay_mean_s[settled]) < 0.02
    assert trace.dropped[trace.time[:-1] >= 20.5].sum() == 0


def test_evaporation_is_what_finds_a_late_shortcut():
    opening = {"kind": "open", "at": 100, "link": [1, 2]}
    fading, lasting = (
        run(bridge(), {("0", "2"): 1e6}, 200, events=[opening], evaporation=rate).incidents[0]
        for rate in (0.05, 0)
    )
    assert fading.adaptation_s < 10
    assert (lasting.adaptation_s or math.inf) > 3 * fading.adaptation_s


@pytest.mark.parametrize(
    "options", [{}, {"start": "cold"}, {"adaptive": True}, {"evaporation": 5}, {"evaporation": 1e9}]
)
def test_it_stays_near_the_optimum_without_loops(options):
    settings = scenario("nsfnet", {"matrix": "uniform", "load": 0.7}, 20, 10, **options)
    result = antroute.run(settings, jobs=1)
    assert result.runs[0].delay_mean_s < 1.05 * result.bounds.delay_mean_s
    assert result.runs[0].looped < 0.001
    assert result.runs[0].loss == 0


@pytest.mark.parametrize("capacity", [64e3, 1.5e6, 1e7])
def test_overhead_is_small_at_any_link_rate(capacity):
    traffic = {"matrix": "uniform", "load": 0.1}
    assert 0 < run("nsfnet", traffic, 60, network={"capacity": capacity}).overhead < 0.003


@pytest.mark.parametrize("start", ["shortest", "cold"])
def test_tables_stay_finite_with_no_delay_no_ports_and_no_route(start):
    graph = nx.union(nx.star_graph(3), nx.cycle_graph([4, 5, 6]))
    graph.add_node(7)
    traffic, events = {"matrix": "uniform", "rate": 5e7}, [{"at": 2, "node": 0}]
    sim = simulation(graph, traffic, 4, events=events, network={"delay": 0}, start=start)
    result = sim.run()
    assert np.isfinite(sim.plane.routes).all()
    assert result.dropped["no_route"] > result.delivered > 0
    assert not sim.plane.routes[7].any()
