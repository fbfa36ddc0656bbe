import math

import networkx as nx
import numba
import numpy as np
import pytest
from protocols.worlds import fail, next_hops, router, simulation, stream
from scipy.stats import chisquare

import antroute
from antroute.protocols.antnet import table
from antroute.protocols.antnet.protocol import TUNED, AntNet
from antroute.rules import KernelMethod

NO_ANTS = {"interval": 1e12}


@pytest.mark.parametrize(
    ("neighbours", "values"),
    [
        (2, (0.0032, 0.0882, 0.5548)),
        (3, (0.0242, 0.2168, 0.6970)),
        (4, (0.0686, 0.3406, 0.7781)),
        (5, (0.1281, 0.4432, 0.8281)),
    ],
)
def test_the_squash_follows_the_papers_figure_4(neighbours, values):
    squashed = [table.squashed(r, 5 / neighbours) for r in (0.3, 0.5, 0.8, 1)]
    assert squashed == pytest.approx([*values, 1], abs=5e-5)


def hub(options=(), protocol="antnet", **more):
    """Router 0 of four that are all joined, so that its port p leads to router p + 1."""
    sim = simulation(nx.complete_graph(4), protocol, NO_ANTS | dict(options), **more)
    return sim, router(sim, 0).protocol


def test_one_update_by_hand():
    _, home = hub({"start": "cold", "eta": 0.1, "c": 10})
    home.models[3] = 0.02, 1e-4, 0.01, 24  # mean, variance, best and samples
    home.learn(np.array([0, 3]), np.array([5.0, 5.015]), 0, 2, 5.1)
    # mean = 0.02 - 0.1 × 0.005; variance = 0.9e-4 + 0.1 × 0.0045²
    assert home.models[3].tolist() == pytest.approx((0.0195, 9.2025e-5, 0.01, 25))
    # I_sup = 0.0195 + 1.7 × 0.0095930 / 5 = 0.0227616
    # r = 0.7 × 0.01 / 0.015 + 0.3 × 0.0127616 / 0.0177616 = 0.682215
    r = (1 + math.exp(5 / 3)) / (1 + math.exp(5 / 3 / 0.682215))
    expected = np.array([(1 - r) / 3, (1 - r) / 3, 1 / 3 + r * 2 / 3])
    assert home.trails[3] == pytest.approx(expected, rel=1e-5)
    assert home.router.routes[3] == pytest.approx(expected**1.2, rel=1e-5)


@pytest.mark.parametrize(("trip", "updated"), [(0.022, True), (0.024, False)])
def test_a_sub_path_counts_only_within_the_confidence_interval(trip, updated):
    _, home = hub({"start": "cold"})
    home.models[1] = 0.02, 1e-4, 0.01, 25  # the limit is 0.02 + 1.7 × 0.01 / 5 = 0.0234
    home.learn(np.array([0, 1, 3]), np.array([0, trip, 1]), 0, 0, 2.0)
    assert (home.trails[1, 0] > 1 / 3) == updated
    assert home.models["samples"][1] == 25 + updated
    assert home.trails[3, 0] == pytest.approx(1)


def test_the_best_time_is_forgotten_after_300_samples():
    _, home = hub({"start": "cold"})
    bests = []
    for trip in [1.0] + [2.0] * 300:
        home.learn(np.array([0, 3]), np.array([0, trip]), 0, 2, 0.0)
        bests.append(home.models["best"][3])
    assert bests == [1] * 300 + [2]


@pytest.mark.parametrize("visited", [(), (2,), (1, 2, 3)])
def test_a_forward_ant_weighs_trail_and_queue(visited):
    _, home = hub()
    home.trails[3] = 0.5, 0.3, 0.2
    home.router.meters["busy_until"] = 0.3, 0.1, 0
    weights = home.trails[3] + 0.3 * np.array([0.25, 0.75, 1])
    marks = np.isin(range(4), visited).astype(np.int64)
    allowed = [0, 2] if len(visited) == 1 else [0, 1, 2]
    draws = np.random.default_rng(1).random(4000)
    counts = np.bincount([home.next_port(3, marks, 0.0, draw) for draw in draws])
    assert counts[allowed].sum() == 4000
    expected = 4000 * weights[allowed] / weights[allowed].sum()
    assert chisquare(counts[allowed], expected).pvalue > 0.01


@pytest.mark.parametrize("step", [0.003, 0.25, 5])
def test_evaporation_follows_the_closed_form_at_any_step(step):
    _, home = hub({"evaporation": 0.2})
    for time in [*np.arange(step, 5, step), 5.0]:
        home.refresh(time)
    assert home.trails[3] == pytest.approx(1 / 3 + (np.array([0, 0, 1]) - 1 / 3) * math.exp(-1))


def test_data_feels_evaporation_on_rows_that_no_ant_visits():
    sim, home = hub({"evaporation": 0.2, "data_exponent": 1})
    sim.env.run_to(5)
    low, high = (1 / 3 + 2 / 3 * math.exp(-0.2 * time) for time in (5, 4.9))
    assert low <= home.router.routes[3, 2] <= high


def test_as_published_nothing_evaporates():
    sim, home = hub()
    sim.env.run_to(10)
    assert home.trails[3].tolist() == [0, 0, 1]


def test_a_dead_ports_share_goes_to_the_others_in_proportion():
    sim, home = hub(events=fail(0, 3, 1))
    home.trails[3] = 0.1, 0.3, 0.6
    sim.env.run_to(2)
    assert home.trails[3] == pytest.approx([0.25, 0.75, 0])


@pytest.mark.parametrize("protocol", ["antnet", "antnet-fa"])
def test_cold_ants_find_the_quicker_path(protocol):
    graph = nx.cycle_graph(4)
    graph.edges[0, 1]["delay"] = 0.05
    sim = simulation(graph, protocol, {"start": "cold"}, duration=20, traffic=stream(0, 2))
    sim.env.run_to(20)
    assert next_hops(sim, 0, 2)["3"] > 0.95


@pytest.mark.parametrize(("protocol", "early"), [("antnet", False), ("antnet-fa", True)])
def test_flying_ants_report_a_queue_without_waiting_in_it(protocol, early):
    traffic = stream(0, 1, "20 Mbit/s") | {"sizes": "fixed", "stop": 1}
    options = NO_ANTS | {"start": "cold", "processing": 0}
    sim = simulation(nx.path_graph(2), protocol, options, traffic=traffic, network={"buffer": 9999})
    home = router(sim, 0)
    sim.env.run_to(1)
    wait = home.ports[0].backlog
    home.protocol.launch()
    sim.env.run_to(1.01)
    assert home.protocol.models["samples"][1] == early
    sim.env.run_to(3)
    assert home.protocol.models["best"][1] == pytest.approx(wait, abs=0.003)


def run_of(kind, **options):
    table = {"duration": 4, "network": {"topology": "nsfnet"}, "traffic": {"load": 0.6}}
    run = antroute.Simulation(table | {"protocols": {"own": {"kind": kind, **options}}}).run()
    return run.delivered, run.delay_mean_s


@pytest.mark.parametrize("rule", ["next_port", "reinforcement", "evaporate", "learn"])
def test_one_rule_can_be_overridden_alone(rule):
    calls = []

    def as_before(self, *arguments):
        calls.append(arguments)
        return getattr(super(own, self), rule)(*arguments)

    own = type("Own", (AntNet,), {rule: as_before})
    assert run_of(own, evaporation=0.1) == pytest.approx(run_of(AntNet, evaporation=0.1))
    assert len(calls) > 100


def test_a_rule_gives_the_same_run_in_python_and_in_numba():
    class Plain(AntNet):
        def reinforcement(self, destination, trip):
            return 0.2 * self.models[destination]["best"] / trip

    @numba.njit
    def compiled(table, destination: int, trip: float):
        return 0.2 * table.models[destination]["best"] / trip

    class Compiled(AntNet):
        reinforcement = KernelMethod(compiled)

    assert run_of(Plain) == pytest.approx(run_of(Compiled))
    assert run_of(Plain) != run_of(AntNet)


def test_evaporation_can_start_and_change_during_a_run():
    sim, home = hub()
    for time, rate in (2, 0.2), (5, 0.05), (9, 0):
        sim.change_options(time, {"evaporation": rate})
    sim.env.run_to(10)
    assert home.trails[3, 2] == pytest.approx(1 / 3 + 2 / 3 * math.exp(-0.2 * 3 - 0.05 * 4))


def test_a_preset_gives_way_to_options_that_are_set():
    options = AntNet.Options.read({"preset": "Tuned", "interval": 1})
    assert (options.interval, options.squash) == (1, TUNED["squash"])
    assert AntNet.changed_options(options, {"evaporation": 1}).u_turns == TUNED["u_turns"]
