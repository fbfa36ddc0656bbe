"""TCP as a scenario asks for it, and as the results show it."""

import networkx as nx
import numpy as np
import pytest
from pytest import approx

import antroute
from antroute import InputError, Simulation, plots
from antroute.network.readers.sizes import load_sizes
from antroute.report.text.findings import comparison_finding

TCP = {"arrivals": "tcp", "flow_size": "20 kB", "rate": 4e6}
ONE_PAIR = {"sources": ["0"], "targets": ["1"]}
ENDLESS = {"arrivals": "tcp", "flow_size": "unlimited"} | ONE_PAIR


def ring(traffic, **keys):
    network = {"topology": nx.cycle_graph(4), "capacity": 1e7, "delay": 0.005, "buffer": 40}
    return {"duration": 10, "network": network, "traffic": traffic, "protocols": ["ospf"]} | keys


def test_every_protocol_meets_the_same_flows_and_the_tables_add_up(tmp_path):
    traffic = [{"arrivals": "tcp", "load": 0.5}, {"load": 0.2}]
    keys = {"warmup": 2, "seeds": 2, "events": {"at": 5, "link": [0, 1], "duration": 2}}
    result = antroute.run(ring(traffic, protocols=["ospf", "trail"], **keys), jobs=1, out=tmp_path)
    stored = antroute.load(tmp_path)
    flows = stored.table("flows").set_index("protocol")[["seed", "flows_started", "mean_bytes"]]
    assert flows.loc["ospf"].to_numpy() == approx(flows.loc["trail"].to_numpy())
    assert stored.runs == result.runs
    for run in stored.runs:
        trace, dropped = run.trace, sum(run.dropped.values())
        assert run.sent == run.delivered + dropped + run.in_flight == trace.pairs["sent"].sum()
        assert trace.link_dropped.sum() + run.dropped["no_route"] == dropped
        assert trace.flows["flows_finished"].sum() == run.flows_finished
        assert run.optimal_peak_utilisation is run.excess_delay is None
    assert result.bounds.peak_utilisation is None
    assert result.summary()["ospf"]["completion_mean_s"].n == 2
    assert comparison_finding(result).startswith("Over 2 seeds, mean completion time")
    assert "longest stall" in str(result)
    assert len(plots.completion(stored).axes) == 3


def test_rate_is_that_of_the_data_and_drift_moves_the_arrivals():
    steady = Simulation(ring(TCP, duration=200)).run()
    assert steady.goodput_bps == approx(4e6, rel=0.04)
    assert steady.throughput_bps / steady.goodput_bps == approx(1 + 15 * 40 / 20_000, rel=1e-3)
    drift = {"of": "demand", "amount": 0.8, "period": 40}
    swinging = Simulation(ring(TCP | ONE_PAIR, duration=200, drift=drift)).run()
    by_phase = swinging.trace.sent.reshape(5, 8, -1).sum(axis=(0, 2))
    assert by_phase.max() > 5 * by_phase.min()


def test_endless_flows_share_a_link_until_they_stop():
    run = Simulation(ring(ENDLESS | {"flows": 3, "stop": 55}, duration=60, warmup=10)).run()
    assert run.goodput_bps == approx(1e7 * 1460 / 1500 * 45 / 50, rel=0.01)
    assert (run.flows_started, run.flows_finished, run.completion_mean_s) == (3, 0, None)
    assert 0.9 < run.fairness <= 1
    assert run.in_flight == 0


def test_flows_that_never_finish_count_with_their_age():
    cut = {"at": 1e-6, "link": [0, 1]}
    run = Simulation(ring(TCP | ONE_PAIR, events=cut, duration=40), "static").run()
    assert (run.flows_finished, run.unfinished, run.goodput_bps) == (0, 1, 0)
    assert run.completion_mean_s == approx(20, rel=0.05)


def test_a_stall_outlasts_its_outage_as_time_outs_back_off():
    outage = {"at": 5, "link": [0, 1], "duration": 1}
    static, ospf = antroute.run(ring(ENDLESS, events=outage, protocols=["static", "ospf"])).runs
    # Time-outs of a little over 0.2 s, doubled twice, are the first to outlast the second.
    assert 7 * 0.2 < static.incidents[0].stall_s < 7 * 0.26 + 0.12
    assert 0.03 < ospf.incidents[0].stall_s < 0.4


def test_tcp_that_is_added_live_equals_the_planned():
    tables = [
        {"load": 0.3, "packet_size": 1500},
        TCP | {"start": 3},
        ENDLESS | {"start": 6, "congestion": "reno"},
    ]
    event = {"at": 7.0, "link": [0, 1], "duration": 1}
    whole = Simulation(ring(tables, events=event), "trail")
    whole.run_until()
    live = Simulation(ring(tables[0]), "trail")
    for table in tables[1:]:
        live.run_until(table["start"])
        live.add_traffic(table)
    live.run_until(7)
    live.result()
    live.apply(event)
    live.run_until()
    assert live.result() == whole.result()


def test_wide_area_sizes_match_the_published_shares(tmp_path):
    sizes = load_sizes("WAN", tmp_path)[0]
    below = np.interp([256, 2**10, 2**14, 2**17, 2**20], sizes.sizes, sizes.below)
    assert below == approx([0.467, 0.659, 0.923, 0.9765, 0.9934], abs=0.015)


@pytest.mark.parametrize(
    ("text", "mean"),
    [
        ("size,share\n1 kB,75%\n5 kB,25%\n", 2000),
        ("Flow size (kB);Count\n0,5;2\n5;1\n", 2000),
        ("bytes\n1000\n1000\n4000\n", 2000),
        ("1000 0.75\n5000 0.25\n", 2000),
        ("1000,75\n5000,25\n", 2000),
        ("1 kB\n3 kB\n", 2000),
        ("size,cdf\n0,0\n1000,0.5\n6000,1\n", 2000),
        ("0 0\n1000 50\n6000 100\n", 2000),
    ],
)
def test_a_file_of_sizes(tmp_path, text, mean):
    (tmp_path / "sizes.csv").write_text(text)
    assert load_sizes("sizes.csv", tmp_path)[0].mean == approx(mean, rel=1e-3)


@pytest.mark.parametrize(
    ("traffic", "message"),
    [
        (ENDLESS | {"load": 0.5}, "leave out `load`"),
        (TCP | {"flows": 2}, '`flows` needs flow_size = "unlimited"'),
        (TCP | {"flow_size": "sizes.csv"}, "flow_size: there is no file"),
        (TCP | {"flow_size": 0}, "from 1 byte"),
        (
            TCP | {"flow_size": {"size": [1, 2], "cdf": [1, 0.5]}},
            "row 1: the cumulative share falls",
        ),
        (TCP | {"packet_size": 40}, "headers"),
        ({"load": 0.5, "congestion": "reno"}, 'needs arrivals = "tcp"'),
    ],
)
def test_bad_tables_are_refused(traffic, message):
    with pytest.raises(InputError, match=message):
        Simulation(ring(traffic))


def test_the_fluid_engine_refuses_tcp():
    fluid = {"network.engine": "fluid"}
    with pytest.raises(InputError, match="no TCP"):
        Simulation(ring(TCP), settings=fluid)
    with pytest.raises(InputError, match="no TCP"):
        Simulation(ring({"load": 0.1}), settings=fluid).add_traffic(TCP)
