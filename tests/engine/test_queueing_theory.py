import math

import networkx as nx
import numpy as np
import pytest

import antroute
from antroute.engine.observers.totals import percentile
from antroute.engine.plane import BIN_EDGES

SERVICE = 4096 / 1e6


def one_link(load, duration=3000, events=(), network=(), **traffic):
    scenario = {
        "duration": duration,
        "network": {"topology": nx.path_graph(2), "capacity": 1e6, "delay": 0, **dict(network)},
        "traffic": {"matrix": {("0", "1"): load * 1e6}, **traffic},
        "events": list(events),
    }
    return antroute.run(scenario, protocols=["static"]).runs[0]


@pytest.mark.parametrize("load", [0.3, 0.7])
def test_mm1_delay_is_exponential(load):
    run, mean = one_link(load, duration=10_000), SERVICE / (1 - load)
    assert run.delay_mean_s == pytest.approx(mean, rel=0.015)
    assert run.delay_p50_s == pytest.approx(mean * math.log(2), rel=0.015)
    assert run.delay_p90_s == pytest.approx(mean * math.log(10), rel=0.02)
    assert run.delay_p99_s == pytest.approx(mean * math.log(100), rel=0.03)
    assert run.throughput_bps == pytest.approx(load * 1e6, rel=0.01)
    assert run.trace.utilisation == pytest.approx([load, 0], rel=0.01)
    assert run.peak_utilisation == pytest.approx(load)


@pytest.mark.parametrize("load", [0.3, 0.7])
def test_md1_follows_pollaczek_khinchine(load):
    run = one_link(load, duration=10_000, sizes="fixed")
    assert run.delay_mean_s == pytest.approx(SERVICE * (1 + load / (2 * (1 - load))), rel=0.01)


@pytest.mark.parametrize(("load", "places"), [(0.8, 5), (1.2, 10), (0.5, 1)])
def test_mm1k_loss_and_delay(load, places):
    run = one_link(load, network={"buffer": places})
    chances = load ** np.arange(places + 1) / np.sum(load ** np.arange(places + 1))
    accepted = load / SERVICE * (1 - chances[-1])
    assert run.loss == pytest.approx(chances[-1], rel=0.03)
    assert run.delay_mean_s == pytest.approx(chances @ np.arange(places + 1) / accepted, rel=0.015)


def test_twice_the_link_rate_loses_half():
    run = one_link(2.0, duration=500)
    assert run.loss == pytest.approx(0.5, abs=0.01)
    assert run.dropped["queue"] == sum(run.dropped.values())
    assert run.peak_utilisation == pytest.approx(2.0)


def test_a_time_to_live_caps_the_wait_but_wastes_no_capacity():
    run = one_link(2.0, 500, network={"buffer": 10**6, "ttl": 2}, sizes="fixed")
    assert run.delay_p99_s == pytest.approx(2, rel=0.01)
    assert run.throughput_bps == pytest.approx(1e6, rel=0.002)
    assert run.dropped["ttl"] == sum(run.dropped.values())


def test_a_router_buffer_holds_so_many_bytes():
    run = one_link(2.0, 200, network={"router_buffer": "25 kB"}, sizes="fixed")
    assert run.delay_p90_s == pytest.approx(0.2, rel=0.02)


def test_a_window_holds_so_many_of_a_sources_packets():
    run = one_link(2.0, 200, sizes="fixed", arrivals="cbr", window=20)
    assert run.delay_p90_s == pytest.approx(20 * SERVICE, rel=0.03)
    assert run.dropped["window"] == pytest.approx(run.sent / 2, rel=0.01)


def test_a_lossy_link_loses_its_share():
    lossy = {"kind": "change", "at": 0, "link": [0, 1], "loss": 0.1}
    run = one_link(0.5, 1000, [lossy])
    assert run.dropped["link_loss"] / run.sent == pytest.approx(0.1, rel=0.03)


def test_nsfnet_gives_the_delay_that_other_simulators_do():
    scenario = {
        "duration": 300,
        "network": {"topology": "nsfnet", "delay": "10 ms"},
        "traffic": {"packet_gap": 1 / 12, "sizes": "fixed"},
    }
    run = antroute.run(scenario, protocols=["static"]).runs[0]
    assert 0.0285 < run.delay_mean_s < 0.0288
    assert run.hops_mean == pytest.approx(195 / 91, rel=0.002)
    assert (run.stretch, run.looped, run.loss) == (1, 0, 0)


def test_percentiles_are_good_to_one_percent():
    delays = np.random.default_rng(1).lognormal(-5, 3, 10_000)
    histogram, _ = np.histogram(delays, BIN_EDGES)
    for share in (0.01, 0.5, 0.9, 0.99):
        exact = np.quantile(delays, share, method="inverted_cdf")
        assert percentile(histogram, share) == pytest.approx(exact, rel=0.004)
