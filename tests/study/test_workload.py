import numpy as np
import pytest
from study.samples import graph, triangle

import antroute
from antroute.scenario.resolved import ResolvedScenario


def prepared(traffic, **changes):
    return ResolvedScenario(antroute.load_scenario(triangle(traffic=traffic, **changes)))


def offered(experiment, seed=1, start=0):
    """Mean bit/s by source and target."""
    size, duration = experiment.network.size, experiment.scenario.duration
    return experiment.traffic(seed).demand(size, start, duration)


@pytest.mark.parametrize(
    ("traffic", "tolerance"),
    [
        ({"rate": 6e5}, 0.02),
        ({"rate": 6e5, "flows": 7, "matrix": "gravity"}, 0.02),
        ({"rate": 6e5, "arrivals": "cbr", "sizes": "fixed"}, 0.001),
        ({"packet_gap": 0.04096, "sizes": "fixed"}, 0.02),
        ({"load": 0.1}, 0.02),
        ({"rate": 1.2e6, "start": 100, "stop": 250}, 0.02),
        ({"rate": 6e5, "arrivals": "on-off", "flows": 100, "on": 0.5, "off": 2}, 0.04),
        ({"rate": 6e5, "arrivals": "sessions", "packet_gap": 0.1, "session_packets": 5}, 0.04),
        ([{"rate": 2e5}, {"rate": 4e5, "packet_size": 1500}], 0.03),
    ],
)
def test_every_kind_of_traffic_delivers_its_mean_rate(traffic, tolerance):
    run = antroute.run(triangle(traffic=traffic, duration=300)).runs[0]
    assert run.throughput_bps == pytest.approx(6e5, rel=tolerance)


@pytest.mark.parametrize(
    ("topology", "session_gap", "packet_gap", "hot_gap", "mbps"),
    [
        ("nttnet", 3.1, 0.005, None, 37.6),
        ("nsfnet", 2.4, 0.3, 0.04, 15.5),
        ("nttnet", 3.7, 0.3, 0.05, 45.1),
    ],
)
def test_sessions_offer_the_antnet_papers_throughputs(
    topology, session_gap, packet_gap, hot_gap, mbps
):
    traffic = [{"arrivals": "sessions", "session_gap": session_gap, "packet_gap": packet_gap}]
    traffic += [{"sources": 4, "packet_gap": hot_gap}] if hot_gap else []
    experiment = prepared(traffic, network={"topology": topology}, duration=1000)
    mean = np.mean([offered(experiment, seed).sum() for seed in range(1, 9)])
    assert mean == pytest.approx(mbps * 1e6, rel=0.015)


def test_bursts_have_a_pareto_tail():
    traffic = {"rate": 6e5, "arrivals": "on-off", "on": 0.3, "off": 0.1, "shape": 1.5, "flows": 10}
    sources = prepared(traffic, duration=2000).traffic(1).sources
    whole = sources[(sources["start"] > 0) & (sources["start"] < 1900)]
    lengths, shortest = whole["stop"] - whole["start"], 0.3 * (1.5 - 1) / 1.5
    assert lengths.min() == pytest.approx(shortest, rel=1e-3)
    for multiple in (2, 10, 50):
        assert np.mean(lengths > multiple * shortest) == pytest.approx(multiple**-1.5, rel=0.1)


@pytest.mark.parametrize(("basis", "rate"), [("intact", 1.6e6), ("after-events", 0.8e6)])
def test_load_is_a_share_of_the_least_cut(basis, rate):
    traffic = {"matrix": {("a", "b"): 1}, "load": "80%", "load_basis": basis}
    experiment = prepared(traffic, events={"at": 5, "link": ["a", "b"], "duration": 1})
    assert offered(experiment).sum() == pytest.approx(rate)


def test_load_counts_only_demand_that_has_a_route():
    traffic = {"matrix": {("a", "b"): 1, ("a", "d"): 5}, "load": 0.5}
    experiment = prepared(traffic, network={"topology": graph(("ab", "cd"))})
    assert offered(experiment)[0, 1] == pytest.approx(5e5)


def test_drawn_routers_always_have_something_to_send():
    experiment = prepared({"rate": 1e5, "sources": 1, "targets": 1})
    demands = [offered(experiment, seed) for seed in range(40)]
    assert [demand.max() for demand in demands] == pytest.approx([1e5] * 40)
    assert len({demand.argmax() for demand in demands}) == 6


def test_named_routers_and_spread():
    experiment = prepared({"rate": 2e5, "sources": ["a", "b"], "targets": "c", "spread": 0.5})
    demands = np.array([offered(experiment, seed) for seed in range(300)])
    assert demands.mean(axis=0).ravel() == pytest.approx([0, 0, 1e5, 0, 0, 1e5, 0, 0, 0], rel=0.05)
    assert demands[:, 0, 2].std() == pytest.approx(1e5 / 12**0.5, rel=0.1)
