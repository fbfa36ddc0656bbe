"""The planner's tables against NetworkX and brute force, and upgrades that pass when applied."""

import json
import math
from collections import Counter
from itertools import pairwise, product

import networkx as nx
import numpy as np
import openpyxl
import pytest
from pytest import approx

import antroute
from antroute import InputError
from antroute.cli import main

G = 1e9


def backbone(seed, size=12, weights=False):
    """Links of 10, 100 and 400 Gbit/s, with many equal-cost paths, a spur, and a day's demand."""
    random = np.random.default_rng(seed)
    graph = nx.connected_watts_strogatz_graph(size - 1, 4, 0.4, seed=seed)
    graph = nx.relabel_nodes(nx.Graph([*graph.edges, (0, size - 1)]), "r{}".format)
    for *_, link in graph.edges(data=True):
        link.update(capacity=G * random.choice([10, 100, 400]), delay=random.uniform(1e-3, 9e-3))
        if weights:
            link["weight"] = int(random.integers(1, 4))
    pairs = [(a, b) for a, b in product(graph, repeat=2) if a != b and random.random() < 0.7]
    return graph, [{pair: random.lognormal(21, 1) for pair in pairs} for _ in range(3)]


def scenario_of(graph, day):
    traffic = [{"matrix": own, "start": 60 * n, "stop": 60 * n + 60} for n, own in enumerate(day)]
    return {"network": {"topology": graph}, "traffic": traffic}


def naive(graph, day):
    """By arc its highest load, and by pair its paths, each with its share of the traffic."""

    def cost(a, b, link):
        return link.get("weight") or round(400 * G / link["capacity"])

    loads, routes = [Counter() for _ in day], {}
    for a, b in day[0]:
        if a in graph and b in graph and nx.has_path(graph, a, b):
            found = list(nx.all_shortest_paths(graph, a, b, cost))
            ways = Counter(tail for tail, _ in {arc for path in found for arc in pairwise(path)})
            routes[a, b] = [(path, 1 / math.prod(ways[r] for r in path[:-1])) for path in found]
            for (path, share), (load, matrix) in product(
                routes[a, b], zip(loads, day, strict=True)
            ):
                load.update(dict.fromkeys(pairwise(path), share * matrix[a, b]))
    arcs = graph.to_directed().edges(data="capacity")
    return {(a, b): max(own[a, b] for own in loads) / rate for a, b, rate in arcs}, routes


def damaged(graph, case):
    left = graph.copy()
    for kind, name in zip(case.failure.kinds, case.failure.names, strict=True):
        left.remove_node(name) if kind == "node" else left.remove_edge(*name.split(" – "))
    return left


@pytest.mark.parametrize(("seed", "weights"), [(1, False), (2, True)])
def test_links_and_pairs_match_networkx(seed, weights):
    graph, day = backbone(seed, weights=weights)
    result = antroute.failures(scenario_of(graph, day), target="80%", nodes=True, optimum=False)
    truth = {case.name: naive(damaged(graph, case), day) for case in result.ranked}
    assert len(result.rows("links")) == 2 * len(graph.edges)
    for row in result.rows("links"):
        loads = {
            name: own.get((row["source"], row["target"]), 0) for name, (own, _) in truth.items()
        }
        assert row["utilisation"] == approx(loads["intact"])
        assert row["worst_utilisation"] == approx(max(loads.values())) == loads[row["worst_case"]]
        assert row["capacity_needed_bps"] == approx(max(loads.values()) * row["capacity_bps"] / 0.8)
    assert len(result.rows("pairs")) == len(day[0])
    for row in result.rows("pairs"):
        pair = row["source"], row["target"]
        paths = {name: [p for p, _ in own[pair]] for name, (_, own) in truth.items() if pair in own}
        delays = {k: max(nx.path_weight(graph, p, "delay") for p in v) for k, v in paths.items()}
        assert row["delay_s"] == approx(delays["intact"])
        assert row["worst_delay_s"] == approx(max(delays.values())) == delays[row["worst_case"]]
        for key, case in ("path", "intact"), ("worst_path", row["worst_case"]):
            assert nx.path_weight(graph, path := row[key].split(" → "), "delay") == delays[case]
            assert path in paths[case]
        cuts = truth.keys() - paths.keys() - {f"node {router}" for router in pair}
        jams = {k for k, v in paths.items() for p in v for a in pairwise(p) if truth[k][0][a] > 1}
        assert (row["cases_cut_off"], row["cases_congested"]) == (len(cuts), len(jams))
        assert row["cut_off_by"] in (cuts or {None})
        assert row["congested_by"] in (jams or {None})
    assert sum(row["cases_congested"] for row in result.rows("pairs")) > 0

    harms = result.hurting(*pair).groupby("harm")["case"].agg(set)
    assert (harms.get("cut off", set()), harms.get("congested", set())) == (cuts, jams)
    worst = result.rows("upgrades")[0]
    crossing = result.crossing(worst["source"], worst["target"])
    assert crossing["on_link_bps"].sum() == approx(0.8 * worst["capacity_needed_bps"])
    hurt = result.hurt_by(1)["harm"].isin(["cut off", "congested"])
    assert hurt.sum() == result.cases[0].outcomes["ospf"].pairs_hurt


def plan(folder, links, traffic="A,B,350", header="capacity,delay", more=""):
    (folder / "links.csv").write_text(f"source,target,{header}\n{links}\n", encoding="utf-8")
    (folder / "traffic.csv").write_text(f"source,target,rate_gbps\n{traffic}\n", encoding="utf-8")
    text = f'network.topology = "links.csv"\ntraffic.matrix = "traffic.csv"\n{more}'
    (folder / "plan.toml").write_text(text, encoding="utf-8")
    return folder / "plan.toml"


DETOUR = "A,C,400G,10 ms\nC,B,400G,10 ms"
BUNDLES = {
    "unnamed": ("A,B,100G,2 ms\n" * 4 + DETOUR, "capacity,delay"),
    "named": ("A,B,100G,2 ms,ae1\n" * 4 + DETOUR, "capacity,delay,bundle"),
    "one row": ("A,B,400G,2 ms,4\n" + DETOUR, "capacity,delay,members"),
}


def applied(folder, **keys):
    return antroute.failures(folder / "upgraded.toml", optimum=False, **keys)


@pytest.mark.parametrize("form", BUNDLES)
def test_a_bundle_is_costed_as_one_and_fails_whole_and_by_member(form, tmp_path):
    links, header = BUNDLES[form]
    result = antroute.failures(plan(tmp_path, links, header=header), out=tmp_path / "out")
    assert result.intact.outcomes["ospf"].bottleneck == "A → B"
    assert result.cases[0].worst_peak_utilisation == approx(350 / 300)
    assert result.cases[0].outcomes["ospf"].lost_bps == approx(50 * G)
    assert "A → C" in {case.outcomes["ospf"].bottleneck for case in result.cases}
    (upgrade,) = result.rows("upgrades")
    assert (upgrade["members_to_add"], upgrade["upgrade_to_bps"]) == (1, 500 * G)
    assert upgrade["remedy"] == "routing"
    assert applied(tmp_path / "out").cases[0].worst_peak_utilisation == approx(350 / 400)


@pytest.mark.parametrize("form", BUNDLES)
@pytest.mark.parametrize("protocol", ["ospf", "static"])
def test_a_run_routes_over_a_bundle_as_the_analysis_does(form, protocol, tmp_path):
    links, header = BUNDLES[form]
    scenario = plan(tmp_path, links, header=header)
    analysed = antroute.failures(scenario, protocols=[protocol], optimum=False).table("links")
    settings = {"duration": 2, "warmup": 1, "network.engine": "fluid"}
    ran = antroute.run(scenario, protocols=[protocol], settings=settings).table("links")
    assert ran["utilisation"].tolist() == approx(analysed["utilisation"].tolist(), abs=1e-3)
    assert ran.query("source == 'A' and target == 'B'")["utilisation"].min() == approx(0.875, 1e-3)


def test_parallel_links_of_unequal_delay_are_not_taken_for_a_bundle(tmp_path):
    scenario = plan(tmp_path, "A,B,100G,2 ms\nA,B,100G,20 ms", "A,B,30", "capacity,delay")
    result = antroute.failures(scenario, settings={"protocols.ospf.metric": "delay"}, optimum=False)
    assert [row["utilisation"] for row in result.rows("links")] == approx([0.3, 0, 0, 0])


def test_a_thin_member_carries_as_much_as_a_fat_one(tmp_path):
    links = "A,B,100G,2 ms,ae1\nA,B,10G,2 ms,ae1"
    result = antroute.failures(plan(tmp_path, links, "A,B,30", "capacity,delay,bundle"))
    assert result.intact.worst_peak_utilisation == approx(1.5)


def test_a_bundle_is_one_next_hop_among_equals(tmp_path):
    links = "A,B,100G,2 ms,2,x\n" * 3 + "A,C,100G,2 ms,1,\nC,B,100G,2 ms,1,"
    result = antroute.failures(plan(tmp_path, links, "A,B,60", "capacity,delay,metric,bundle"))
    loads = [row["utilisation"] for row in result.rows("links") if row["source"] == "A"]
    assert sorted(loads) == approx([0.1, 0.1, 0.1, 0.3])


@pytest.mark.parametrize(
    ("seed", "protocol", "depth"), [(3, "ospf", 1), (4, "ospf-tuned", 1), (5, "ospf", 2)]
)
def test_applying_the_upgrades_passes_the_target(seed, protocol, depth, tmp_path):
    graph, day = backbone(seed, size=8)
    graph = nx.MultiGraph(graph)
    for number, (a, b, link) in enumerate(list(graph.edges(data=True))[:6]):
        graph.add_edge(a, b, **link) if number % 2 else link.update(members=2, srlg="duct")
    scenario = scenario_of(graph, day) | {"groups": {"pair": [[a, b], ["r0", "r7"]]}}
    scenario["traffic"][0]["load"] = 0.5
    keys = {"target": 0.3, "nodes": depth == 1, "depth": depth}
    before = antroute.failures(
        scenario, protocols=[protocol], groups=True, optimum=False, out=tmp_path, **keys
    )
    after = applied(tmp_path, **keys)
    assert (before.passes[protocol], after.passes[protocol]) == (False, True)
    assert "risk pair" in {case.name for case in after.cases}

    def carried(result):
        rows = result.table("links").eval("load = utilisation * capacity_bps")
        return rows.groupby(["source", "target"])["load"].sum().to_dict()

    assert carried(after) == approx(carried(before))


def test_routing_mends_what_it_can_and_capacity_the_rest(tmp_path):
    ring = "A,B,10G,1 ms\nB,C,10G,1 ms\nC,A,10G,1 ms\nA,D,10G,1 ms\nD,B,10G,1 ms\nB,E,10G,1 ms"
    for traffic, remedy in ("A,B,12", "routing"), ("A,B,21", "capacity"):
        rows = antroute.failures(plan(tmp_path, ring, traffic)).rows("upgrades")
        assert (rows[0]["link"], rows[0]["remedy"]) == ("A – B", remedy)


def test_one_bottleneck_does_not_make_every_upgrade_unavoidable(tmp_path):
    ring = "A,B,10G,1 ms\nB,C,10G,1 ms\nC,A,10G,1 ms\nA,D,10G,1 ms\nD,B,10G,1 ms\nB,E,10G,1 ms"
    rows = antroute.failures(plan(tmp_path, ring, "A,B,12\nB,E,11")).rows("upgrades")
    assert {row["link"]: row["remedy"] for row in rows} == {"A – B": "routing", "B – E": "capacity"}


def test_the_unavoidable_upgrades_are_enough_for_the_best_routing():
    graph, day = backbone(11, size=8)
    upgrades = antroute.failures(scenario_of(graph, day), target=0.8).rows("upgrades")
    assert {row["remedy"] for row in upgrades} == {"routing", "capacity"}
    for row in (row for row in upgrades if row["remedy"] == "capacity"):
        graph.edges[row["source"], row["target"]]["capacity"] = row["upgrade_to_bps"]
    after = antroute.failures(scenario_of(graph, day))
    assert max(case.optimal_peak_utilisation for case in after.ranked) <= 0.8 + 1e-9


def test_tcp_traffic_is_planned_at_its_mean_rate(tmp_path):
    file = plan(tmp_path, DETOUR, more='traffic.arrivals = "tcp"\ntraffic.scale = 1.2')
    antroute.failures(file, out=tmp_path / "out")
    assert antroute.load(tmp_path / "out").intact.worst_peak_utilisation == approx(420 / 400)
    assert applied(tmp_path / "out").intact.worst_peak_utilisation == approx(420 / 800)


def test_each_link_is_judged_at_its_own_worst_hour():
    graph = nx.path_graph("abc")
    day = [{("a", "b"): 6 * G, ("b", "a"): 6 * G}, {("b", "c"): 11 * G}]
    scenario = scenario_of(graph, day)
    scenario["network"] |= {"capacity": 10 * G, "delay": 0.001}
    result = antroute.failures(scenario)
    (upgrade,) = result.rows("upgrades")
    assert (upgrade["link"], upgrade["worst_at_s"], upgrade["remedy"]) == ("b – c", 60, "capacity")
    assert result.intact.optimal_peak_utilisation == approx(1.1)
    assert result.intact.outcomes["ospf"].lost_bps == approx(G)


@pytest.mark.parametrize(("seed", "hours"), [(0, 1), (1, 1), (2, 30)])
def test_availability_matches_brute_force(seed, hours):
    random = np.random.default_rng(seed)
    graph = nx.Graph([*nx.cycle_graph(5).edges, (0, 2), (2, 5), (5, 6), (6, 7), (7, 5)])
    for *_, link in graph.edges(data=True):
        link.update(mtbf_h=random.uniform(500, 2000), mttr_h=hours * random.uniform(1, 2))
    ducts = [(0, 1), (0, 4), (5, 6)]
    nx.set_edge_attributes(graph, dict.fromkeys(ducts, "duct"), "srlg")
    down = {(a, b): v["mttr_h"] / (v["mttr_h"] + v["mtbf_h"]) for a, b, v in graph.edges(data=True)}
    causes = [([link], chance) for link, chance in down.items()]
    causes.append((ducts, min(down[link] for link in ducts)))
    truth, beyond = Counter(), 0.0
    for state in product((0, 1), repeat=len(causes)):
        chance = math.prod(q if on else 1 - q for on, (_, q) in zip(state, causes, strict=True))
        beyond += chance * (sum(state) > 2)
        dead = [link for on, (own, _) in zip(state, causes, strict=True) if on for link in own]
        for part in nx.connected_components(nx.restricted_view(graph, [], dead)):
            truth.update(dict.fromkeys(product(map(str, part), repeat=2), chance))
    network = {"topology": graph, "capacity": G, "delay": 0.001}
    scenario = {"network": network, "traffic": {"rate": G}, "protocols": ["ospf", "static"]}
    result = antroute.failures(scenario, optimum=False)
    assert result.probability_left_out == approx(beyond)
    found = {
        (r["protocol"], r["source"], r["target"]): r["availability"] for r in result.rows("pairs")
    }
    expected = {("ospf", a, b): value for (a, b), value in truth.items() if a != b}
    assert {key: found[key] for key in expected} == approx(expected, abs=beyond, rel=0)
    assert result.availability["ospf"] == approx(np.mean([*expected.values()]), abs=beyond, rel=0)
    assert found["static", "1", "5"] == approx((1 - down[1, 2]) * (1 - down[2, 5]), abs=1e-12)


def test_links_with_no_failure_times_get_them_from_their_length(tmp_path):
    result = antroute.failures(plan(tmp_path, "A,B,400G,900", header="capacity,length_km"))
    assert result.availability["ospf"] == approx(8760 / (8760 + 12), abs=1e-12)
    assert any("12 hours" in text for text in result.assumptions)


def test_the_files_and_questions_of_the_command(tmp_path, capsys):
    links = "=A1,B,10G,1 ms,{=1}\nB,C,10G,1 ms,http://x\nC,=A1,10G,9 ms,"
    file = plan(tmp_path, links, "=A1,B,9\nC,B,2", "capacity,delay,circuit")
    words = ["failures", str(file), "--target", "80%", "--out", str(tmp_path / "out"), "--no-plots"]
    assert main(words) == 0
    printed = capsys.readouterr().out
    assert printed.startswith("Fail")
    assert len(printed.splitlines()) <= 30
    book = openpyxl.load_workbook(tmp_path / "out/failures.xlsx")
    assert book.sheetnames[:5] == ["summary", "upgrades", "links", "pairs", "failures"]
    cells = [cell for sheet in book for row in sheet for cell in row]
    assert {"=A1", "{=1}", "http://x"} <= {cell.value for cell in cells}
    assert not any(cell.data_type == "f" or cell.hyperlink for cell in cells)
    assert applied(tmp_path / "out", target=0.8).passes == {"ospf": True}

    def ask(*question):
        assert main([*words, "--json", *question]) == 0
        return json.loads(capsys.readouterr().out)["rows"]

    assert [row["on_link_bps"] for row in ask("--link", "C", "B")] == [9 * G, 2 * G]
    assert [row["harm"] for row in ask("--pair", "C", "B")] == ["congested", "congested"]
    assert ask("--case", "B - =A1 ({=1})")[0]["path"] == "=A1 → C → B"
    assert main([*words, "--target", "120%"]) == 0
    assert not [*(tmp_path / "out").glob("upgrade*")]


@pytest.mark.parametrize("target", [80, "0", "much"])
def test_an_impossible_target_is_refused(target):
    with pytest.raises(InputError, match="target: "):
        antroute.failures("geant", target=target)
