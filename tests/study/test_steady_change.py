"""Drift, schedules and the moving optimum, against closed forms."""

import numpy as np
import pandas as pd
import pytest
from network.networks import build
from pytest import approx

import antroute
from antroute.errors import InputError
from antroute.network import bounds
from antroute.network.overrides import usable_capacity
from antroute.scenario import optimum
from antroute.scenario.resolved import ResolvedScenario

BITS, RATE = 4096, 4e6
ENGINES = pytest.mark.parametrize("engine", ["packet", "fluid"])
# From a to c there is a direct link, and a way round by b.
TRIANGLE = [("a", "c", {"delay": 0.01}), ("a", "b", {"delay": 0.02}), ("b", "c", {"delay": 0.02})]
QUEUE = BITS / (1e7 - RATE)


def scenario(engine="fluid", schedule=None, edges=TRIANGLE, notice=None, **more):
    network = {"topology": build(edges, default_capacity=1e7), "engine": engine}
    return {
        "duration": 30,
        "network": network | {"schedule": schedule, "notice": notice},
        "traffic": {"matrix": {("a", "c"): RATE}},
        "protocols": {"ospf": {"metric": "delay"}},
    } | more


def rows(time, **columns):
    return pd.DataFrame({"time": time, "source": "a", "target": "c", **columns})


def run(table, **options):
    return antroute.run(table, jobs=1, **options)


@ENGINES
def test_ospf_and_the_optimum_follow_a_schedule(engine, tmp_path):
    file = tmp_path / "changes.csv"
    file.write_text("time,source,target,delay,capacity\n10,c,a,90 ms,\n20,a,c,10 ms,5 Mbit/s\n")
    result = run(scenario(engine, file), settings={"protocols.*.installation_delay": 0})
    thirds = [0.01 + QUEUE, 0.04 + 2 * QUEUE, 0.01 + BITS / 1e6]
    (own,), series = result.runs, result.bounds.series
    assert series.delay_mean_s == approx(np.repeat(thirds, 100), rel=1e-4)
    assert series.peak_utilisation == approx(np.repeat([0.2, 0.2, 4 / 15], 100))
    assert result.bounds.delay_mean_s == approx(np.mean(thirds), rel=1e-4)
    assert result.bounds.peak_utilisation == approx(4 / 15)
    assert own.delay_mean_s == approx(np.mean(thirds), rel=0.02)
    assert own.excess_delay == approx(0, abs=0.02)
    assert (own.peak_utilisation, own.loss, own.incidents) == (approx(0.8), 0, ())
    assert result.table("series")["optimal_delay_s"].tolist() == series.delay_mean_s.tolist()


@ENGINES
@pytest.mark.parametrize("notice", [None, 1])
def test_a_closing_loses_nothing_if_it_is_announced(engine, notice):
    table = scenario(engine, rows([10, 20], up=[False, True]), notice=notice)
    table["protocols"]["ospf"]["spf_delay"] = 0.2  # long enough to have no route meanwhile
    lost = sum(run(table).runs[0].dropped.values())
    assert lost < 1e-6 if notice else lost > 200


@ENGINES
@pytest.mark.parametrize("arrivals", ["poisson", "cbr"])
@pytest.mark.parametrize("shape", ["sine", "random"])
def test_each_routers_demand_swings_alike_for_every_protocol(engine, arrivals, shape):
    drift = {"of": "demand", "amount": 0.8, "period": 6.4, "shape": shape}
    traffic = {"matrix": {("a", "c"): 3e6, ("a", "b"): 1e6, ("b", "c"): 2e6}, "arrivals": arrivals}
    table = scenario(engine, drift=drift, traffic=traffic, duration=12.8)
    one, other = run(table, protocols=["ospf", "static"]).runs
    network = table["network"]["topology"]
    swing = ResolvedScenario(antroute.load_scenario(table)).traffic(1).swing
    a, b = np.resize(swing.factors, (128, 3)).T[[network.router("a"), network.router("b")]]
    expected = ((4e6 * a + 2e6 * b) * 0.1 / BITS).reshape(-1, 8).sum(axis=1)
    noise = 4 * expected**0.5 if (engine, arrivals) == ("packet", "poisson") else 4
    assert (abs(one.trace.sent.reshape(-1, 8).sum(axis=1) - expected) < noise).all()
    assert one.trace.sent == approx(other.trace.sent, rel=1e-3)
    assert one.peak_utilisation == approx(max(0.3 * a.max(), 0.2 * b.max()), rel=1e-3)
    if shape == "sine":
        assert (a.mean(), a.min(), a.max()) == approx((1, 0.2, 1.8), abs=2e-3)


def test_random_drift_forgets_at_its_period():
    drift = {"of": "delay", "amount": 0.5, "period": 1, "shape": "random"}
    resolved = ResolvedScenario(antroute.load_scenario(scenario(drift=drift, duration=1000)))
    factors = resolved.steady.swing("delay", 1).factors
    walk = np.arctanh((factors - 1) / 0.5)
    assert (factors.mean(), walk.std()) == approx((1, 1), abs=0.04)
    assert np.mean(walk[64:] * walk[:-64]) == approx(np.exp(-1), abs=0.05)
    assert (factors != resolved.steady.swing("delay", 2).factors).all()


def test_a_drifting_delay_makes_ospf_flood_only_if_it_routes_by_delay():
    protocols = {"ospf": {}, "by-delay": {"kind": "ospf", "metric": "delay"}}
    still = run(scenario(protocols=protocols)).runs
    moving = run(scenario(protocols=protocols, drift={"of": "delay", "period": 10})).runs
    assert moving[0].overhead == approx(still[0].overhead)
    assert moving[1].overhead > 5 * still[1].overhead


@ENGINES
def test_an_event_lies_on_top_of_steady_change_live_or_planned(engine):
    drift = [{"of": of, "amount": 0.3, "period": 6.4} for of in ("demand", "capacity")]
    table = scenario(engine, rows([3, 5], delay=[0.015, 0.025]), drift=drift, duration=8)
    event = {"kind": "change", "link": ["a", "c"], "delay": 0.5, "duration": 3}
    simulation = antroute.Simulation(table)
    simulation.run_until(3)
    simulation.apply(event)
    for time, delay in (5.5, 0.5), (6.5, 0.025):
        simulation.run_until(time)
        assert simulation.link("c", "a").delay_s == delay
    simulation.run_until()
    assert simulation.result() == run(table | {"events": event | {"at": 3}}).runs[0]


def test_the_sampled_optimum_is_within_its_tolerance_of_every_state_solved():
    drift = [{"of": "demand", "period": 30}, {"of": "delay", "period": 20, "shape": "random"}]
    table = {"duration": 40, "network": {"topology": "nsfnet"}, "traffic": {"load": 0.55}}
    resolved = ResolvedScenario(antroute.load_scenario(table | {"drift": drift}))
    found, setup, network = resolved.optimum(1), resolved.setup(1), resolved.network
    truth = []
    for start, stop in zip(found.time, found.time[1:], strict=False):
        demand, links = setup.traffic.demand(14, start, stop), setup.schedule.links(start)
        delay = bounds.optimal_delay(network, demand, BITS, usable_capacity(links), links["delay"])
        truth.append((bounds.least_peak_utilisation(network, demand), delay, demand.sum()))
    peak, delay, rate = np.transpose(truth)
    assert found.peak == approx(peak, rel=2 * found.tolerance)
    assert found.delay == approx(delay, rel=2 * found.tolerance)
    mean = np.average(delay, weights=rate * np.diff(found.time))
    assert found.between(0, 40) == approx((peak.max(), mean), rel=2e-3)


def test_with_too_many_states_the_tolerance_widens(monkeypatch):
    monkeypatch.setattr(optimum, "MOST_SOLVED", 50)
    delays = np.random.default_rng(0).uniform(0.005, 0.03, 3000)
    table = scenario(schedule=rows(np.arange(3000) / 100, delay=delays))
    found = ResolvedScenario(antroute.load_scenario(table)).optimum(1)
    assert found.tolerance > 0.1
    assert found.between(0, 30)[1] == approx(delays.mean() + QUEUE, rel=found.tolerance)


def test_each_seed_has_its_own_bound_and_a_folder_keeps_their_mean(tmp_path):
    table = scenario(events={"kind": "random", "link": ["a", "c"], "mtbf": 5, "mttr": 3})
    run(table, seeds=[1], out=tmp_path)
    run(table, seeds=[2], out=tmp_path)
    result, resolved = antroute.load(tmp_path), ResolvedScenario(antroute.load_scenario(table))
    for own in result.runs:
        down = sum(min(o.end, 30) - o.start for o in resolved.setup(own.seed).overrides) / 30
        assert own.optimal_delay_s == approx(0.01 + QUEUE + down * (0.03 + QUEUE), rel=1e-4)
    mean = np.mean([own.optimal_delay_s for own in result.runs])
    assert (result.bounds.delay_mean_s, result.bounds.peak_utilisation) == approx((mean, 0.4))
    assert result.bounds.series.delay_mean_s.mean() == approx(mean)


def test_the_bound_weighs_states_by_the_traffic_that_has_a_path():
    surge = {"matrix": {("a", "c"): RATE}, "start": 10, "stop": 12}
    table = scenario(edges=TRIANGLE[:1], events={"at": 20, "link": ["a", "c"]}, warmup=5)
    best = run(table | {"traffic": [table["traffic"], surge]}).bounds
    assert best.delay_mean_s == approx(0.01 + (13 * QUEUE + 4 * BITS / 2e6) / 17, rel=1e-4)
    assert (best.peak_utilisation, best.from_s, best.until_s) == (approx(0.8), 5, 30)


@pytest.mark.parametrize("amount", [{"rate": 9e6}, {"load": 0.45}, {"scale": 3}])
def test_a_shorter_run_has_the_same_traffic_at_the_same_hour(amount, tmp_path):
    file = tmp_path / "day.csv"
    lines = (f"{time},a,c,{1 + (time == 11) * 2} Mbit/s\n" for time in range(12))
    file.write_text("time,source,target,rate\n" + "".join(lines))
    table = scenario(traffic={"matrix": file} | amount, duration=2)
    traffic = ResolvedScenario(antroute.load_scenario(table)).traffic(1)
    assert traffic.demand(3, 0, 2).sum() == approx(3e6)


def test_a_schedule_names_parallel_links():
    edges = [("a", "c"), ("c", "a")]
    columns = {"time": [1, 2], "source": ["a", "c"], "target": ["c", "a"]}
    table = scenario(edges=edges, schedule=columns | {"parallel": [2, 1], "delay": [0.02, 0.03]})
    schedule = ResolvedScenario(antroute.load_scenario(table)).setup(1).schedule
    delays = [schedule.links(time)["delay"].tolist() for time in (0.5, 1, 9)]
    assert delays == [[0.001] * 4, [0.001, 0.02] * 2, [0.03, 0.02] * 2]


@pytest.mark.parametrize(
    ("more", "message"),
    [
        ({"schedule": rows([1])}, "changes nothing"),
        ({"schedule": rows([], up=[])}, "no rows"),
        ({"schedule": rows([1], capacity=["0 Mbit/s"])}, "set `up` to false"),
        ({"schedule": rows([1], delay=[20])}, "has no unit"),
        ({"schedule": rows([1, 1], up=[0, 1])}, "another up at the same time"),
        ({"schedule": rows([1], up=[0], parallel=[2])}, "no such parallel link"),
        ({"schedule": rows([1], up=[0]), "edges": TRIANGLE[1:]}, "no link joins"),
        ({"schedule": rows([3600], up=[0])}, "after the run has ended"),
        ({"schedule": "absent.csv"}, "network.schedule: .*absent.csv"),
        ({"drift": {"of": "capacity", "amount": 1}}, "cannot swing down to 0"),
        ({"drift": {"of": "delay", "period": "1 us"}}, r"drift\[1\]: .*lengthen `period`"),
        ({"traffic": {"scale": 2}}, "only a shape"),
    ],
)
def test_bad_input_is_explained(more, message):
    with pytest.raises(InputError, match=message):
        run(scenario(**more))
