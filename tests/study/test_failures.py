"""Failure analysis against worked examples, published values and simulation."""

import csv
import json
import os
from concurrent.futures import ThreadPoolExecutor

import networkx as nx
import numpy as np
import pytest
from network.networks import tangle
from pytest import approx
from study.samples import graph

import antroute
from antroute import InputError
from antroute.cli import main
from antroute.engine.fluid.plane import FluidPlane
from antroute.network import bounds, paths
from antroute.protocols.ospf import Ospf
from antroute.studies.failures import computed, forking, optimum, settling

# A ring with a spur from a to e. Traffic goes from a and from e to b.
LINKS = "source,target,capacity_bps,delay_s\n" + "".join(
    f"{a},{b},{rate}e9,0.001\n" for a, b, rate in ("ab9", "bc3", "cd9", "da9", "ae9")
)
SCENARIO = """
[network]
topology = "net.csv"
[[traffic]]
matrix = "matrix.csv"
[groups]
duct = [["a", "b"], ["c", "b"]]
"""


@pytest.fixture
def file(tmp_path):
    (tmp_path / "net.csv").write_text(LINKS)
    (tmp_path / "matrix.csv").write_text("source,target,rate_bps\na,b,5e9\ne,b,1e9\n")
    (tmp_path / "plan.toml").write_text(SCENARIO)
    return tmp_path / "plan.toml"


def by_name(result):
    return {case.name: case for case in result.cases}


def test_a_worked_example(file):
    result = antroute.failures(file, protocols=["ospf", "static"])
    worst, spur = result.cases[:2]
    assert (worst.name, spur.name, len(result.cases)) == ("a – b", "a – e", 5)
    ospf, static = worst.outcomes.values()
    assert (ospf.peak_utilisation, ospf.loss, ospf.lost_bps) == approx((2, 0.5, 3e9))
    assert ospf.bottleneck == "c → b"
    assert (static.loss, worst.optimal_peak_utilisation) == approx((1, 2))
    assert spur.disconnected_bps == 1e9
    for own in spur.outcomes.values():
        assert (own.loss, own.lost_bps) == approx((1 / 6, 0))
    assert result.intact.optimal_peak_utilisation == approx(0.5)


def test_nodes_groups_and_pairs(file):
    cases = by_name(antroute.failures(file, links=False, nodes=True, groups=True))
    assert len(cases) == 6
    assert [cases[n].disconnected_bps for n in ("group duct", "node a", "node d")] == [6e9, 6e9, 0]
    pairs = by_name(antroute.failures(file, depth=2, optimum=False))
    assert len(pairs) == 5 + 10
    assert pairs["a – b + c – d"].disconnected_bps == 6e9


def test_parallel_links_fail_one_at_a_time_and_together():
    network = {"topology": nx.MultiGraph([(0, 1), (0, 1)]), "capacity": 1e6, "delay": 0}
    result = antroute.failures({"network": network, "traffic": {"load": 0.4}})
    assert {name: case.worst_peak_utilisation for name, case in by_name(result).items()} == approx(
        {"0 – 1 (1)": 0.8, "0 – 1 (2)": 0.8, "0 – 1 (all)": 0}
    )


class SimulatedOspf(Ospf):
    """A subclass is simulated."""


@pytest.mark.parametrize(("load", "buffer", "multipath"), [(0.9, 10, True), (3, 1000, False)])
def test_computing_agrees_with_simulating(load, buffer, multipath):
    graph = nx.Graph([*nx.cycle_graph(8).edges, (0, 3), (4, 8)])
    kinds = {"computed": "ospf", "simulated": SimulatedOspf}
    scenario = {
        "network": {"topology": graph, "capacity": 1e9, "delay": 0.001, "buffer": buffer},
        "traffic": {"load": load},
        "protocols": {label: {"kind": k, "multipath": multipath} for label, k in kinds.items()},
    }
    result = antroute.failures(scenario, optimum=False, jobs=1)
    for case in result.cases:
        worked_out, run = case.outcomes.values()
        assert (worked_out.simulated_s, run.settled) == (None, True)
        assert run.peak_utilisation == approx(worked_out.peak_utilisation)
        assert run.loss == approx(worked_out.loss, abs=5e-4)
    worked_out, run = result.exposures.values()
    for key in "worst_utilisation", "worst_delay", "cuts", "congestions":
        assert getattr(run, key) == approx(getattr(worked_out, key))


class Restless(antroute.Protocol):
    """It forwards during every other window."""

    def start(self):
        self.router.every(1, self.switch)

    def switch(self):
        routes = self.router.plan.routes("hops")[:, self.router.arcs]
        self.router.routes[:] = routes * (self.env.now // settling.WINDOW % 2)


def test_a_protocol_that_never_settles_is_marked(file):
    scenario = antroute.load_scenario(file, {"duration": 1, "protocols": {"r": {"kind": Restless}}})
    own = antroute.failures(scenario, links=False, groups=True, jobs=1).intact.outcomes["r"]
    assert (own.settled, own.simulated_s) == (False, 60)
    assert own.loss == approx(0.5, abs=0.02)


class Fading(Restless):
    """It sends ever more of the traffic for b the long way round."""

    def switch(self):
        self.router.routes[:] = self.router.plan.routes("hops")[:, self.router.arcs]
        if self.router.name == "a":
            self.router.routes[1] = 1 - self.env.now / 250, self.env.now / 250, 0
        elif self.router.name == "d":
            self.router.routes[1] = [port.neighbour.name == "c" for port in self.router.ports]


def test_a_protocol_that_drifts_runs_to_the_end(file):
    settings = {"protocols": {"r": {"kind": Fading}}}
    result = antroute.failures(file, settings=settings, links=False, groups=True, jobs=1)
    own = result.intact.outcomes["r"]
    assert (own.settled, own.simulated_s) == (False, 180)
    assert own.peak_utilisation == approx(2 * 200 / 250, abs=0.02)


def test_cases_that_share_their_lead_equal_cases_run_alone(file, monkeypatch):
    keys = {"protocols": ["trail"], "settings": {"protocols.trail.tick": 0.5}, "jobs": 1}
    shared = antroute.failures(file, **keys)
    monkeypatch.setattr(forking, "CAN_FORK", False)
    assert antroute.failures(file, **keys).rows() == shared.rows()


def test_only_the_main_thread_forks(file, monkeypatch):
    """A Dask worker's other threads may hold locks."""
    keys = {"protocols": ["spf"], "links": False, "groups": True, "optimum": False, "jobs": 1}
    expected = antroute.failures(file, **keys).rows()
    monkeypatch.setattr(os, "fork", pytest.fail)
    with ThreadPoolExecutor() as pool:
        assert pool.submit(antroute.failures, file, **keys).result().rows() == expected


@pytest.mark.parametrize("protocol", ["antnet", "static"])
def test_traffic_for_a_dead_router_is_cut_off_and_in_no_load(protocol):
    network = {"topology": nx.cycle_graph("abcd"), "capacity": 1e9, "delay": 0.001}
    scenario = {"network": network, "traffic": {"matrix": {("a", "c"): 9e8, ("a", "d"): 1e7}}}
    result = antroute.failures(scenario, links=False, nodes=True, protocols=[protocol], jobs=1)
    dead = by_name(result)["node c"]
    assert (dead.disconnected_bps, dead.dead_router_bps, dead.harm_bps) == (9e8, 9e8, 0)
    assert dead.worst_peak_utilisation < 0.02
    assert dead.outcomes[protocol].loss == approx(90 / 91)


def test_a_fault_in_a_copy_is_raised_by_the_original(file, monkeypatch):
    def refuse(plane):
        raise InputError("too many messages")

    monkeypatch.setattr(FluidPlane, "check", refuse)
    with pytest.raises(InputError, match=r"protocols\.trail: too many messages"):
        antroute.failures(file, protocols=["trail"], jobs=1)


def loss_by_linear_algebra(network, routes, demand, up, buffer):
    admitted, places = up * 1.0, np.arange(buffer + 1)
    for _ in range(150):
        offered = delivered = 0
        for end, shares in enumerate(routes):
            step = np.zeros((network.size, network.size))
            np.add.at(step, (network.target, network.source), shares * admitted)
            through = np.linalg.solve(np.eye(network.size) - step, demand[:, end])
            offered, delivered = (
                offered + through[network.source] * shares,
                delivered + through[end],
            )
        odds = (offered / network.capacity)[:, None] ** places
        admitted += (up * (1 - odds[:, -1] / odds.sum(axis=1)) - admitted) / 3
    return 1 - delivered / demand.sum()


@pytest.mark.parametrize("seed", range(3))
def test_computed_loss_equals_a_naive_fixed_point(seed):
    network, demand = tangle(seed, size=7, links=8)
    scenario = {
        "network": {"topology": network, "buffer": 20},
        "traffic": {"matrix": 10 * demand},
        "protocols": {name: {"metric": "weight"} for name in ("ospf", "static")},
    }
    for case in antroute.failures(scenario, optimum=False, jobs=1).cases:
        up = case.failure.working(network)
        sent = bounds.routable(network, 10 * demand, up * 1.0)
        for own, known in zip(case.outcomes.values(), (up, True), strict=True):
            routes = paths.ecmp_routes(network, np.where(known, network.weight, np.inf))
            truth = loss_by_linear_algebra(network, routes, sent, up, 20)
            assert own.lost_bps == approx(truth * sent.sum(), abs=2e-6 * demand.sum())


def test_a_large_network_has_the_optimum_for_its_worst_cases(monkeypatch):
    monkeypatch.setattr(optimum, "_AFFORDABLE", 0)
    monkeypatch.setattr(optimum, "_EXACT_UP_TO", 0)
    network, demand = tangle(1)
    scenario, shares = {"network": {"topology": network}, "traffic": {"matrix": demand}}, []
    some = antroute.failures(scenario, jobs=1, progress=shares.append)
    every = antroute.failures(scenario, optimum="all", jobs=1)
    found = [[case.optimal_peak_utilisation for case in own.ranked[:6]] for own in (some, every)]
    assert found[0] == approx(found[1], rel=1e-3)
    assert {case.optimal_peak_utilisation for case in some.cases[5:]} == {None}
    assert (shares, shares[-1]) == (sorted(shares), 1)
    for case in every.cases:
        capacity = network.capacity * case.failure.working(network)
        exact = bounds.least_peak_utilisation(network, demand, capacity)
        assert exact / 1.001 <= case.optimal_peak_utilisation <= exact * (1 + 1e-9)


@pytest.mark.parametrize("load", [0.5, 1.5])
def test_scaling_and_the_bounds_share_one_solution(load, monkeypatch):
    solved, solve = [], bounds.least_peak_utilisation
    monkeypatch.setattr(bounds, "least_peak_utilisation", lambda *a: solved.append(1) or solve(*a))
    network, demand = tangle(int(100 * load))
    links = {"topology": network, "engine": "fluid"}
    scenario = {"network": links, "traffic": {"matrix": demand, "load": load}}
    result = antroute.run(scenario | {"duration": 0.1, "seeds": 1}, protocols=["static"], jobs=1)
    assert (result.bounds.peak_utilisation, len(solved)) == (approx(load), 1)


def test_traffic_that_varies_is_taken_at_its_greatest(file):
    parts = [{"rate": 1e9, "stop": 50}, {"rate": 3e9, "start": 50}, {"rate": 1e9, "start": 90}]
    result = antroute.failures(file, settings={"traffic": parts}, optimum=False)
    assert result.demand_bps == approx(4e9)
    assert result.intact.outcomes["ospf"].peak_at_s == 90


def test_it_resumes_and_extends_a_folder(file, tmp_path, monkeypatch):
    first = antroute.failures(file, out=tmp_path / "out", jobs=2)
    tried, overflow = [], computed.overflow
    monkeypatch.setattr(computed, "overflow", lambda *a: tried.append(1) or overflow(*a))
    again = antroute.failures(file, groups=True, out=tmp_path / "out", jobs=1)
    assert antroute.load(tmp_path / "out").to_dict() == again.to_dict()
    assert (len(tried), again.cases[1:]) == (1, first.cases)
    with pytest.raises(InputError, match="before a change"):
        antroute.failures(file, settings={"network.buffer": 5}, out=tmp_path / "out")


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"depth": 3}, "depth"),
        ({"settings": {"traffic": {"arrivals": "tcp", "flow_size": "unlimited"}}}, "have no rate"),
        ({"links": False}, "nothing is to fail"),
        ({"groups": True, "settings": {"groups": {}}}, "no groups"),
        ({"groups": True, "settings": {"groups.duct": [["a", "c"]]}}, "groups.duct: no link"),
        ({"settings": {"protocols.ospf.metric": "weight"}}, "no positive weight"),
    ],
)
def test_bad_requests_are_refused(file, keys, message):
    with pytest.raises(InputError, match=message):
        antroute.failures(file, **keys)


def test_too_many_cases_are_refused():
    network = {"topology": nx.complete_graph(31), "capacity": 1e6, "delay": 0}
    with pytest.raises(InputError, match="108,345 cases pass the limit"):
        antroute.failures({"network": network, "traffic": {"rate": 1e6}}, depth=2)


def test_the_command(file, tmp_path, capsys):
    words = ["failures", str(file), "--out", str(tmp_path / "out")]
    assert main(words) == 0
    assert "c → b" in capsys.readouterr().out
    assert (tmp_path / "out/failures.png").read_bytes().startswith(b"\x89PNG")
    with (tmp_path / "out/failures.csv").open(encoding="utf-8-sig") as table:
        assert [row["failed"] for row in csv.DictReader(table)][:2] == ["intact", "a – b"]
    assert main([*words, "--json", "--no-plots"]) == 0
    worst = json.loads(capsys.readouterr().out)["cases"][0]
    assert (worst["failed"], worst["peak_utilisation"]) == (["a – b"], approx({"ospf": 2}))


def test_abilene_matches_the_reference(outside_data):
    folder = outside_data / "repetita"
    network, traffic = {"topology": "Abilene.graph"}, {"matrix": "Abilene.0000.demands"}
    result = antroute.failures({"base": folder, "network": network, "traffic": traffic})
    cases = {frozenset(case.name.split(" – ")): case for case in result.cases}
    with (folder / "abilene_single_failures.csv").open() as table:
        rows = list(csv.DictReader(table))
    assert len(rows) == len(cases) + 1
    for row in rows:
        name = row["failed_link"]
        case = result.intact if name == "none" else cases[frozenset(name.split("--"))]
        found = case.worst_peak_utilisation, case.optimal_peak_utilisation
        expected = float(row["ecmp_peak_utilisation"]), float(row["optimal_peak_utilisation"])
        assert found == approx(expected, abs=1e-5)


def test_an_overload_loses_exactly_its_excess():
    network = graph()
    scenario = {
        "network": {"topology": network, "capacity": 1e6, "delay": 1e-3},
        "traffic": {"matrix": {("a", "b"): 6e5, ("a", "c"): 6e5}},
    }
    worst = antroute.failures(scenario).cases[0]
    assert worst.outcomes["ospf"].lost_bps == approx(2e5, rel=1e-9)
