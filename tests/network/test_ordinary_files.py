"""Topologies and matrices as they are published, saved and kept in Python."""

import gzip
import json

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from network import samples
from network.networks import build, links_of

import antroute
from antroute.errors import InputError
from antroute.network.demand import load_demands
from antroute.network.readers.sizes import load_sizes
from antroute.network.topology import load_network, read_network, to_graph
from antroute.scenario.reading import load_scenario
from antroute.scenario.resolved import ResolvedScenario

PAIR = [("p", "q", 4e7, 0.003)]
LINE = build([("p", "q"), ("q", "r")])
PLANT = {
    "from": ["p", "q", "q"],
    "to": ["q", "r", "r"],
    "Member capacity (Gbit/s)": [10, None, None],
    "capacity": [None, "100GE", "400 Gbit/s"],
    "Members": [4, None, None],
    "IGP Metric": [5, 7, 7],
    "Circuit ID": ["C/1", "C/2", "C/3"],
    "LAG": [None, "ae0", "ae0"],
    "SRLG": ["north duct; bridge", "bridge", None],
    "mtbf_years": [2, None, 1],
    "MTTR (h)": [12, None, 0.5],
    "length_km": [200, 400, 600],
    "vendor": ["x", "y", "z"],
}


def gml(edge, nodes=("", ""), about=""):
    listed = "".join(f'node [ id {n} label "{"pq"[n]}" {more} ]\n' for n, more in enumerate(nodes))
    return f"graph [ {about}\n{listed}edge [ source 0 target 1 {edge} ] ]"


def graphml(graph):
    return "\n".join(nx.generate_graphml(graph))


def arcs_of(network):
    """Everything that is known of each arc and its reverse, in no particular order."""

    def known(arc):
        ends = (network.names[end[arc]] for end in (network.source, network.target))
        values = (getattr(network, key)[arc] for key in ("capacity", "delay", "weight"))
        return *ends, *map(str, values), str(network.details(arc))

    return sorted((known(arc), known(network.reverse[arc])) for arc in range(network.arcs))


def test_a_planners_columns_read_alike_in_every_form(tmp_path):
    network = load_network(PLANT)
    first, second, _ = network.links
    assert network.capacity[network.links].tolist() == [4e10, 1e11, 4e11]
    assert network.weight[network.links].tolist() == [5, 7, 7]
    assert network.details(first) == {
        "circuit": "C/1",
        "risks": ("bridge", "north duct"),
        "members": 4,
        "mtbf": 2 * 8760 * 3600,
        "mttr": 12 * 3600,
        "length": 200,
    }
    assert (network.bundle[second], network.members[second]) == ("ae0", 1)

    frame, graph = pd.DataFrame(PLANT), nx.MultiGraph()
    for row in frame.to_dict("records"):
        given = {key: value for key, value in row.items() if pd.notna(value)}
        graph.add_edge(given.pop("from"), given.pop("to"), **given)
    frame.to_csv(tmp_path / "a.csv.gz", sep=";", decimal=",", encoding="utf-16")
    frame.to_excel(tmp_path / "a.xlsx")
    nx.write_graphml(graph, tmp_path / "a.graphml")
    (tmp_path / "a.json").write_text(json.dumps(nx.node_link_data(graph, edges="edges")))
    nx.nx_agraph.write_dot(graph, tmp_path / "a.dot")
    for source in frame, graph, *tmp_path.iterdir():
        other = load_network(source)
        assert arcs_of(other) == arcs_of(network), source
        assert any(note.endswith("are not read: vendor.") for note in other.assumptions)
    nx.write_gml(to_graph(network), tmp_path / "back.gml")
    for source in to_graph(network), tmp_path / "back.gml":
        assert arcs_of(load_network(source)) == arcs_of(network)


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"member_capacity_gbps": [10]}, "add `members`"),
        ({"member_capacity_gbps": [10], "capacity_gbps": [10], "members": [2]}, "together"),
        ({"members": [1.5]}, "whole number"),
        ({"mttr": [4]}, "has no unit.*mttr_h"),
    ],
)
def test_unclear_plant_is_refused(columns, message):
    with pytest.raises(InputError, match=message):
        read_network({"source": ["p"], "target": ["q"]} | columns)


@pytest.mark.parametrize(
    "text",
    [
        gml("capacity 40 delay 3", about='capacity_unit "Mbps" delay_unit "ms"'),
        graphml(nx.Graph([("p", "q", {"bw": 40, "delay": 0.003})], capacity_unit="Mbit/s")),
        gml("capacitymbps 40 delayms 3", ("lat 1 lon 1", "lat 2 lon 2")),
        gml("capacity_mbps 40 bandwidth NaN delay_ms 3", ("lat 1 lon 1", "lat NaN lon NaN")),
        graphml(nx.Graph([("p", "q", {"Edge Label": "40 Mbps", "bw": np.nan, "delay": "3ms"})])),
        "source \t target  capacity_mbps delay_ms\n p  q\t40 3 \n",
        'graph { edge [delay="3ms"]; subgraph s { "p" -- { q } [capacity_mbps=40] } }',
        'digraph g { graph [rankdir=LR]; edge [bw="40M", delay_ms=3]; p -> q -> p }',
    ],
)
def test_one_link_however_it_is_written(text, save):
    assert links_of(load_network(save(text))) == PAIR


def test_bare_numbers_need_a_unit_unless_they_are_overridden(save):
    graph = nx.Graph([("p", "q", {"capacity": 40_000, "delay": 3})])
    for source in graph, nx.to_pandas_edgelist(graph), save(graphml(graph)):
        with pytest.raises(InputError, match="capacity: 40000 has no unit"):
            load_network(source, delay=0)
        with pytest.raises(InputError, match="delay: 3 has no unit"):
            load_network(source, capacity=1e6)
        assert links_of(load_network(source, capacity_unit="kbit/s", delay_unit="ms")) == PAIR
        assert links_of(load_network(source, capacity=4e7, delay=0.003)) == PAIR
    with pytest.raises(InputError, match="'ms' is not a unit of capacity"):
        load_network(graph, capacity_unit="ms")


def test_a_scenario_names_the_unit_and_takes_tables():
    links = pd.DataFrame({"source": ["p"], "target": ["q"], "capacity": [40], "delay": [3]})
    network = {"topology": links, "capacity_unit": "Mbit/s", "delay_unit": "ms"}
    matrix = {"time_s": [0, 1], "source": ["p", "q"], "target": ["q", "p"], "rate_kbps": [80, 40]}
    scenario = {"duration": 2, "network": network, "traffic": {"matrix": matrix}}
    resolved = ResolvedScenario(load_scenario(scenario, protocols=["ospf"]))
    assert links_of(resolved.network) == PAIR
    assert [m.sum() for m in resolved.workloads[0].demands.matrices] == [8e4, 4e4]


def test_what_is_not_read_is_named(save):
    assert "not read: packet_loss." in read_network(save(gml("packet_loss 0.1"))).assumptions[0]
    document = nx.node_link_data(nx.path_graph(2), edges="links") | {"demands": [{"value": 1}]}
    assert "not read: demands." in read_network(save(json.dumps(document))).assumptions[0]
    assert "reduced copy" in read_network("topozoo/Abilene").assumptions[0]
    assert not read_network("sndlib/geant").assumptions


def test_an_exporters_weight_is_no_metric(save):
    graph = nx.path_graph(3)
    nx.set_edge_attributes(graph, 1.0, "weight")
    for source in graph, nx.to_pandas_edgelist(graph), save(graphml(graph)):
        assert np.isnan(read_network(source).weight).all()
    nx.set_edge_attributes(graph, 1.0, "metric")
    assert (read_network(to_graph(read_network(graph))).weight == 1).all()


def test_graphml_has_directions_and_truth_values(save):
    graph = nx.DiGraph([("p", "q", {"bw": "9 Mbit/s"}), ("q", "p", {"bw": "2 Mbit/s"})])
    nx.set_node_attributes(graph, {"p": True, "q": False}, "Internal")
    text = graphml(graph).replace('"directed"', '"undirected"')
    network = read_network(save(text.replace("<edge ", '<edge directed="true" ')))
    assert (network.capacity.tolist(), network.endpoints.tolist()) == ([9e6, 2e6], [True, False])


def test_a_default_in_dot_holds_from_where_it_stands(save):
    text = 'graph { p -- q; edge [bw="1G"]; q -- r; { edge [bw="2G"]; r -- s } s -- t }'
    capacities = [
        link[2] for link in links_of(load_network(save(text), default_capacity=1, delay=0))
    ]
    assert capacities == [1, 1e9, 2e9, 1e9]


def test_adjacency_matrices(save):
    graph = nx.Graph(["AB", "BC", "CD", "AC"])
    frame = nx.to_pandas_adjacency(graph)
    for source in frame, save(frame.astype(int).to_csv()):
        assert nx.utils.edges_equal(nx.Graph(to_graph(read_network(source))).edges, graph.edges)
    assert links_of(load_network(save("delay_ms;p;q\np;0;3\nq;3;-\n"), capacity=4e7)) == PAIR
    with pytest.raises(InputError, match="corner cell"):
        read_network(frame * 7)


def test_lists_without_a_header(save, tmp_path):
    for text in "a b\nb c\n", "# links\nb\tc\nc\td\n", "New York,Ulm\nUlm,Rome\n":
        assert (read_network(save(text)).size, read_network(save(text)).arcs) == (3, 4)
    (tmp_path / "latencies.intra").write_text("Ulm,+DE1 Rome,+IT2 9\nRome,+IT2 Ulm,+DE1 8\n")
    assert read_network(tmp_path / "latencies.intra").delay.tolist() == [0.009, 0.008]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Topology: ( 3 Nodes, 2 Edges )\nModel (2 - RTBarabasi)", "BRITE"),
        ("INTERFACES_TABLE\nnode_object_name\tremote_node_object_name", "pyNTM"),
        ("p q 5\nq r 6\n", "nothing says what its figures are"),
        ("Anfang,Ende\np,q\nq,r\n", "found no topology"),
        (";p", "found no topology"),
        ("graph { p -- }", "DOT"),
    ],
)
def test_a_message_names_what_cannot_be_read(text, message, save):
    with pytest.raises(InputError, match=message):
        read_network(save(text))


def test_sndlib_in_bits_per_second(save):
    text = samples.SNDLIB.replace("NODES", "META (\n unit = BITSPERSEC\n)\nNODES")
    assert antroute.info(save(text))["demand_bps"] == 3


def test_one_workbook_holds_links_and_traffic(tmp_path):
    with pd.ExcelWriter(path := tmp_path / "plan.xlsx") as book:
        pd.DataFrame({"from": [1], "to": [2], "rate_mbps": [3]}).to_excel(book, sheet_name="Load")
        pd.DataFrame({"from": [1, 2], "to": [2, 3]}).to_excel(book, sheet_name="Links")
    found = antroute.info(path, matrix=path)
    assert (found["routers"], found["demand_bps"]) == (["1", "2", "3"], 3e6)


def test_matrices_over_time(tmp_path):
    rows = [("08:05", "p", "r", 6), ("08:00", "p", "r", 4), ("08:00", "r", "q", 1)]
    frame = pd.DataFrame(
        [*rows, ("08:10", "q", "q", 9)], columns=["time", "from", "to", "rate_mbps"]
    )
    frame.to_csv(tmp_path / "day.csv", index=False)
    stamped = frame.assign(time=pd.to_datetime("2024-05-01 " + frame.time))
    for source in tmp_path / "day.csv", frame, stamped, frame.to_dict("list"):
        demands = load_demands(source, LINE)
        assert (demands.starts, demands.end) == ((0, 300, 600), 900)
        assert [(m[0, 2], m.sum()) for m in demands.matrices] == [(4e6, 5e6), (6e6, 6e6), (0, 0)]
    with pytest.raises(InputError, match="'when' may tell periods apart"):
        load_demands(frame.rename(columns={"time": "when"}), LINE)


def test_matrices_without_names(save):
    matrix = np.array([[0, 1e6, 2e6], [3e6, 0, 4e6], [5e6, 6e6, 0]])
    np.savetxt(path := save(""), matrix)
    assert np.array_equal(load_demands(path, LINE).matrices, [matrix])
    np.savetxt(path, [matrix.ravel(), matrix.T.ravel()])
    demands = load_demands(save(gzip.compress(path.read_bytes())), LINE)
    assert np.array_equal(demands.matrices, [matrix, matrix.T])
    assert demands.starts == (0, 300)


@pytest.mark.parametrize("seed", range(12))
def test_neither_the_order_of_rows_nor_the_names_change_a_reading(seed):
    random = np.random.default_rng(seed)
    ends = [random.choice(5, 2, replace=False) for _ in range(12)]
    links = pd.DataFrame(ends, columns=["source", "target"])
    links["capacity_gbps"] = random.choice([1, 10, 400], 12)
    links["delay_ms"] = random.choice([1.5, 4], 12)
    if seed % 2:  # both directions, which may differ
        back = links.rename(columns={"source": "target", "target": "source"})
        links = pd.concat([links, back.assign(delay_ms=random.choice([1.5, 4], 12))])
    traffic = pd.DataFrame(ends, columns=["source", "target"])
    traffic = traffic.assign(time_min=random.integers(0, 3, 12), rate_mbps=range(12))

    def reading(names):
        renamed = {end: dict(enumerate(names)) for end in ("source", "target")}
        one, other = (
            t.astype({"source": object, "target": object})
            .replace(renamed)
            .sample(frac=1, random_state=random)
            .sample(frac=1, axis=1, random_state=random)
            for t in (links, traffic)
        )
        network = load_network(one)
        order = np.argsort([names.index(name) for name in network.names])
        matrices = [m[np.ix_(order, order)].tolist() for m in load_demands(other, network).matrices]
        numbered = [
            [(names.index(a), names.index(b), *v) for a, b, *v in p] for p in arcs_of(network)
        ]
        return sorted(numbered), matrices

    usual = reading(["r0", "r1", "r2", "r3", "r4"])
    for names in ["A", "B", "Z", "to", "from"], ["NA", "Total", "1", "2.0", "São Paulo, SP"]:
        assert reading(names) == usual


@pytest.mark.parametrize("title", ["Mbps", "Mbit/s", "Traffic (Mbps)"])
def test_a_rate_may_be_named_by_its_unit_alone(title, save):
    assert load_demands(save(f"from,to,{title}\np,r,4\n"), LINE).matrices[0][0, 2] == 4e6


def test_a_list_of_pairs_without_a_rate_is_told_its_columns(save):
    with pytest.raises(InputError, match="no column of from, to, amount gives a rate"):
        load_demands(save("from,to,amount\np,r,4\n"), LINE)


@pytest.mark.parametrize("name, encoding", [("Łódź", "iso-8859-2"), ("東京", "shift_jis")])
def test_xml_is_read_in_the_encoding_that_it_declares(name, encoding, tmp_path):
    nx.write_graphml(nx.Graph([(name, "q")]), tmp_path / "net.graphml", encoding=encoding)
    assert read_network(tmp_path / "net.graphml").names == (name, "q")


@pytest.mark.parametrize("stored, typed", [("E\u0301vora", "Évora"), ("Évora", "E\u0301vora")])
def test_an_accent_matches_however_it_is_stored(stored, typed):
    network = read_network(nx.Graph([("q", stored)]))
    assert network.router(typed) == network.router(stored) == 1
    table = pd.DataFrame({"source": ["q"], "target": [typed], "rate": [5]})
    assert load_demands(table, network).matrices[0][0, 1] == 5


def test_json_under_a_comment_is_still_told_for_json(save):
    with pytest.raises(InputError, match=r"not valid JSON .*line 1"):
        read_network(save('// saved by hand\n{"nodes": [], "edges": []}'))


@pytest.mark.parametrize("units, size", [("-,-", 2), ("kB,", 2000), ("(kB),(flows)", 2000)])
def test_flow_sizes_under_a_row_of_units(units, size, save, tmp_path):
    sizes, *_ = load_sizes(save(f"size,count\n{units}\n2,3\n4,1\n"), tmp_path)
    assert (sizes.sizes.tolist(), sizes.below.tolist()) == ([size, 2 * size], [0.75, 1])
