"""Splitting by flow and by flowlet, and what each protocol does by default."""

import networkx as nx
import numpy as np
import pytest
from pytest import approx

from antroute import Simulation
from antroute.engine.forwarding import FLOWLET, arc_for_flow, arc_for_flowlet


def square(traffic, engine="packet", **options):
    """Two paths of equal cost and unequal delay, from 0 to 2."""
    graph = nx.cycle_graph(4)
    nx.set_edge_attributes(graph, 0.001, "delay")
    graph.edges[0, 1]["delay"] = 0.02
    network = {"topology": graph, "capacity": 1e7, "engine": engine}
    tables = [{"sources": ["0"], "targets": ["2"]} | table for table in traffic]
    table = {"duration": 10, "network": network, "traffic": tables}
    return Simulation(table | {"protocols": {"ospf": options}}).run()


@pytest.mark.parametrize("engine", ["packet", "fluid"])
@pytest.mark.parametrize("split", ["auto", "flowlet"])
def test_a_pair_of_a_matrix_stands_for_very_many_flows(engine, split):
    run = square([{"rate": 16e6}], engine, split=split)
    assert run.peak_utilisation == approx(0.8)
    assert not (run.reordered or run.loss > 1e-6)


def test_real_flows_are_hashed_beside_a_pair_that_is_not():
    run = square([{"rate": 8e6}, {"rate": 3e6, "flows": 1}])
    assert run.peak_utilisation == approx(0.4 + 0.3)
    assert sorted(run.trace.utilisation[:2]) == approx([0.4, 0.7], abs=0.02)
    assert run.reordered == 0


def test_tcp_is_reordered_by_packets_alone():
    tcp = [{"arrivals": "tcp", "flow_size": "50 kB", "rate": 4e6}]
    runs = {split: square(tcp, split=split) for split in ("auto", "flowlet", "packet")}
    assert runs["auto"].reordered == runs["flowlet"].reordered == runs["auto"].retransmitted == 0
    assert runs["packet"].reordered > 0.2
    assert runs["packet"].spurious == approx(runs["packet"].retransmitted, rel=0.02)
    assert runs["packet"].spurious > 0
    for run in runs.values():
        assert run.trace.utilisation[0] == approx(run.trace.utilisation[1], rel=0.4)


def test_a_change_of_shares_moves_only_the_flows_that_it_must():
    keys = np.random.default_rng(1).integers(2**64, size=20_000, dtype=np.uint64)
    before, after = (
        np.array([arc_for_flow(np.array(row), 0, 3, -1, key) for key in keys])
        for row in ([5.0, 3.0, 2.0], [5.0, 3.0, 8.0])
    )
    assert np.bincount(before) / len(keys) == approx([0.5, 0.3, 0.2], abs=0.01)
    assert np.mean(before != after) == approx(0.5 - 0.2, abs=0.01)
    assert set(after[before != after]) == {2}


def test_a_flowlet_keeps_its_port_until_it_pauses_or_the_port_closes():
    entry = np.zeros(1, FLOWLET)[0]

    def port(now, draw, row=(1.0, 1.0), target=7):
        return arc_for_flowlet(
            np.array(row), 0, 2, -1, np.uint64(1), entry, target, draw, now, 0.05
        )

    assert [port(0.0, 0.9), port(0.04, 0.1), port(0.08, 0.1, (9.0, 1.0))] == [1, 1, 1]
    assert port(0.09, 0.1, (1.0, 0.0), target=8) == 0  # another flow leaves the entry alone
    assert [port(0.1, 0.1), port(0.16, 0.1), port(0.17, 0.1, (0.0, 1.0))] == [1, 0, 1]
