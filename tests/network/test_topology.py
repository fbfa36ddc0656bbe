import csv
import json
import math
from collections import Counter

import networkx as nx
import numpy as np
import pytest
from network import samples
from network.networks import build, links_of, tangle

import antroute
from antroute.errors import InputError
from antroute.network.catalogue import catalogue
from antroute.network.paths import components
from antroute.network.readers.speeds import labelled_speed
from antroute.network.topology import load_network, read_network, to_graph


@pytest.mark.parametrize("text", samples.TOPOLOGIES)
def test_every_format_gives_the_same_links(text, save):
    for content in text, "\ufeff" + text.replace("\n", "\r\n"):
        network = load_network(path := save(content))
        assert links_of(network) == samples.LINKS
        assert network.files == (path,)
        assert np.array_equal(network.source[network.reverse], network.target)


@pytest.mark.parametrize(
    "text",
    [
        "My links;;\n;;\nFrom; To ;Bandwidth (Mbit/s);Latency [ms];Notes\na;b ;1.500,0;2,5;x\n;;\n",
        'Node A\tNode B\tCAPACITY_KBPS\tDelayMs\n"a"\tb\t1 500 000\t2.5\n',
        '# planned\ndelay,target,source,capacity\n2.5ms,b,a,"1,500,000,000"\n',
        "Source,Target,Capacity Bps,Delay S\na,b,1.5e9,0.0025\nTotal,,1.5e9,\n",
        "sep=;\nsource;target;capacity_bps;delay_s\na;b;1,50E+09;0,0025\n",
        "source;target;capacity_gbps;delay_ms\na;b;1,500;2,5\n",
        "source,target,capacity_gbps,length_km\na,b,1.500,500\n",
    ],
)
def test_spreadsheets(text, save):
    assert links_of(load_network(save(text))) == [("a", "b", 1.5e9, 0.0025)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("<!DOCTYPE html><html>404</html>", "web page"),
        ("404: Not Found", "no topology"),
        ("source,target\n", "no links"),
        (b"PK\x03\x04\x14\x00\xb5\x98", "CSV UTF-8"),
        ("source,target,capacity\na,b,10\n", "line 2: capacity: 10 has no unit"),
        ("source,target,capacity (MBps)\na,b,5\n", "not a unit of capacity"),
        ("source,target\na,b\x1b[0m\n", "invisible"),
        ("source,target,delay\na,b,5\n", "delay_ms"),
        ("source,target,capacity (Gb)\na,b,5\n", "not a unit of capacity"),
        ("source;target;capacity_mbps\na;b;1.500\n", "decimals or thousands"),
        ("source,target,delay_ms\na,b,1,5\n", "line 2: it has more cells"),
        ("source,target,delay_ms\na,b,1\na,,1\n", "line 3: it names no target"),
        ("source,target,delay_ms\na,b,-1\n", "negative"),
        ("source,target,capacity_bps\na,b,0\n", "positive"),
        ("source,target\nUlm,a\nulm,b\n", "letter case"),
        ("source,target\na,b\n", "default_capacity.*default_delay"),
        (samples.GML[:-3], "cut short"),
        (samples.GML.replace("source 0", "source 7"), "no node '7'"),
        (samples.GRAPHML[:-30], "XML"),
        (samples.REPETITA.replace("EDGES 8", "EDGES 9"), "announces 9"),
        (samples.SNDLIB.replace("10.00", "ten"), "line 8"),
        ('{"a":' * 5000, "JSON"),
        ("source,target\n" + "".join(f"{i},{i + 1}\n" for i in range(5001)), "limit"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_file_is_named_with_the_cause(content, message, save):
    with pytest.raises(InputError, match=f"given.txt: .*{message}"):
        load_network(save(content))


def test_values_given_in_python_may_have_units(save):
    network = load_network(save("source,target\na,b\n"), capacity="10 Mbit/s", default_delay="2 ms")
    assert (network.capacity[0], network.delay[0]) == (1e7, 0.002)
    with pytest.raises(InputError, match="capacity: 'fast' is not a rate"):
        load_network("nsfnet", capacity="fast")


def test_origins(save):
    network = load_network(save(samples.GML))
    assert Counter(network.capacity_origin) == {"read": 6, "label": 2}
    assert (network.self_loops, network.endpoints.tolist()) == (1, [True, True, False])

    network = load_network(save(samples.SNDLIB), default_capacity=5e6)
    assert network.capacity.tolist() == [1e7, 2e7, 5e6, 5e6]
    assert network.capacity_origin == ("read", "read", "assumed", "assumed")
    assert network.delay == pytest.approx(np.full(4, math.pi / 2 * 6371 / 200_000))
    assert "The capacity of 1 of 2 links is the default, 5 Mbit/s." in network.assumptions
    assert load_network(network, capacity=1.0).capacity_origin == ("set",) * 4


def test_a_list_of_both_directions_does_not_double_the_links(save):
    network = read_network(save("source,target,weight\na,b,1\nb,a,2\nb,c,3\nc,b,4\n"))
    assert network.weight.tolist() == [1, 2, 3, 4]


def test_each_direction_keeps_its_weight(save):
    network = load_network(save(samples.REPETITA))
    assert network.weight[[0, network.reverse[0]]].tolist() == [1, 9]


def test_drawing_positions_give_no_delay():
    graph = nx.path_graph(2)
    nx.set_node_attributes(graph, {0: (0, 0), 1: (1, 1)}, "pos")
    for topology in graph, "sndlib/atlanta":
        with pytest.raises(InputError, match="default_delay"):
            load_network(topology, capacity=1e6)


def test_repeated_labels_stay_apart():
    graph = nx.path_graph(3)
    nx.set_node_attributes(graph, {0: "x", 1: "x", 2: "x#1"}, "label")
    assert read_network(graph).names == ("x#0", "x#1#1", "x#1")


@pytest.mark.parametrize(
    ("label", "speed"),
    [
        ("OC-192c", 9953.28e6),
        ("OC48/STM16", 2488.32e6),
        ("STM-64x2", 2 * 9953.28e6),
        ("10GEx24", 240e9),
        ("2 x 2.5 Gbps", 5e9),
        ("Lit Fibre (10 Gbps)", 1e10),
        ("T1", 1.544e6),
        *[(vague, None) for vague in ("2-34 Mbit/s", "34/45 Mbit/s", "<10 Gbps", "Red", "")],
        *[(vague, None) for vague in ("OC3 and below/STM1", "1G or 10G", "e1", "2 T1", "500 m")],
    ],
)
def test_speeds_in_labels(label, speed):
    assert labelled_speed(label) == speed


def test_a_graph_loads_back_unchanged(tmp_path):
    for network in tangle(5, links=30)[0], load_network("sndlib/geant", capacity=1e9):
        graph = to_graph(network)
        (tmp_path / "saved").write_text(json.dumps(nx.node_link_data(graph, edges="edges")))
        for copy in load_network(graph), load_network("saved", base=tmp_path):
            assert copy.names == network.names
            assert np.array_equal(copy.demands, network.demands)
            mine, theirs = (
                sorted(
                    zip(n.source, n.target, n.capacity, n.delay, n.capacity[n.reverse], strict=True)
                )
                for n in (copy, network)
            )
            assert mine == theirs


def test_a_one_way_link_is_declared():
    assert "both ways" in read_network(nx.DiGraph([(0, 1)])).assumptions[0]
    assert len(build([(0, 1), (1, 0)]).links) == 2


def test_built_in_networks():
    networks = [load_network(name) for name in ("simplenet", "NSFNET", "nttnet")]
    assert [(n.size, len(n.links)) for n in networks] == [(8, 9), (14, 21), (57, 81)]
    assert "unverified" in networks[1].assumptions[0]
    assert "placeholder" in networks[2].assumptions[0]
    assert not load_network("nttnet", delay=0.001).assumptions


@pytest.mark.parametrize("typed", ["sndlib/gaent", "geant"])
def test_a_wrong_name_gets_the_nearest(typed):
    with pytest.raises(InputError, match="did you mean 'sndlib/geant'"):
        load_network(typed)


def test_topohub_networks_keep_their_counts_and_lengths():
    names = [name for name in sorted(catalogue()) if "/" in name and "backbone" not in name]
    for name in [*names[::25], "gabriel/5/0", "backbone/africa"]:
        given = json.loads(catalogue()[name].read_bytes())
        network = load_network(name, capacity=1e9, default_delay=1)
        assert (network.size, len(network.links)) == (len(given["nodes"]), len(given["edges"]))
        if "assumed" not in network.delay_origin:
            length = sum(edge["dist"] for edge in given["edges"])
            assert network.delay.sum() * 100_000 == pytest.approx(length, rel=0.02)


@pytest.mark.parametrize(
    ("recipe", "nodes", "links", "endpoints"),
    [
        ("grid:rows=3,columns=4", 12, 17, 12),
        ("regular: nodes=20, degree=3", 20, 30, 20),
        ("regular:nodes=8,degree=7", 8, 28, 8),
        ("waxman:nodes=30,seed=0", 30, 57, 30),
        ("fat-tree", 20, 32, 8),
    ],
)
def test_generators(recipe, nodes, links, endpoints):
    network = read_network(recipe)
    assert (network.size, len(network.links), network.endpoints.sum()) == (nodes, links, endpoints)
    assert not components(network).any()
    assert np.array_equal(network.target, read_network(recipe).target)


@pytest.mark.parametrize("kind", ["regular", "waxman"])
def test_seeds_differ(kind):
    assert not np.array_equal(*(read_network(f"{kind}:seed={n}").target for n in (1, 2)))


@pytest.mark.parametrize(
    ("recipe", "message"),
    [
        ("grid:row=3", "did you mean 'rows'"),
        ("gird:rows=3", "did you mean 'grid'"),
        ("grid:rows=2.5", "whole"),
        ("grid:rows=1e9", "limit"),
        ("regular:nodes=5,degree=3", "even"),
    ],
)
def test_bad_recipes(recipe, message):
    with pytest.raises(InputError, match=message):
        read_network(recipe)


def test_reference_counts(outside_data):
    rows = list(csv.DictReader((outside_data / "network_counts.csv").read_text().splitlines()))
    assert len(rows) == 34
    for row in rows:
        found = antroute.info(outside_data / row["file"])
        found["links"] = found["links" if row["links_are"] == "undirected" else "arcs"]
        found["parallel_extra"] = found["parallel_links"]
        for key in "nodes", "links", "components", "self_loops", "parallel_extra":
            assert found[key] == int(row[key]), (row["file"], key)
        assert found["demands"] == int(row["demands"] or 0)
        assert found["demand_bps"] == 1000 * int(row["total_demand"] or 0)
        known = sum(link["capacity_bps"] is not None for link in found["link_table"])
        assert known >= int(row["links_with_capacity"]) * (row["links_are"] == "undirected")


def test_both_zoo_formats_agree(outside_data):
    for path in (outside_data / "zoo").glob("*.gml"):
        one, other = (
            load_network(path.with_suffix(suffix), default_capacity=1, default_delay=1)
            for suffix in (".gml", ".graphml")
        )
        assert links_of(one) == links_of(other)


def test_outside_syntax_samples(outside_data):
    native, xml = (antroute.info(outside_data / f"sndlib-syntax/tiny.{e}") for e in ("txt", "xml"))
    assert (xml["nodes"], xml["links"], xml["demand_bps"]) == (4, 4, 420.5e6)
    assert native["link_table"] == xml["link_table"]
    clean = links_of(load_network(outside_data / "typed/clean.csv"))
    for name in "spreadsheet", "units":
        assert links_of(load_network(outside_data / f"typed/{name}.csv")) == clean


@pytest.mark.parametrize("text", ["a,b\nb,c\nc,a\n", "x,a\nA,B,1 Gbit/s\nB,x,1 Gbit/s\n"])
def test_a_link_between_a_and_b_is_not_taken_for_a_header(text, save):
    with pytest.raises(InputError, match="may be a header or a link"):
        load_network(save(text), capacity=1e6, delay=0)
    network = load_network(save("A,Z,capacity_mbps\nA,Z,5\nZ,c,5\n"), delay=0)
    assert network.names == ("A", "Z", "c")


@pytest.mark.parametrize("twin", ["OSLO", "Oslo.", "\uff2fslo"])
def test_a_misspelt_router_does_not_become_another(twin, save):
    with pytest.raises(InputError, match="differ only"):
        load_network(save(f"from,to\nOslo,Bergen\nBergen,{twin}\n"), capacity=1e6, delay=0)


def test_a_row_of_units_joins_the_header(save):
    network = load_network(save("from,to,capacity,delay_ms\n,,Mbit/s,[ms]\nx,y,2500,3\n"))
    assert links_of(network) == [("x", "y", 2.5e9, 0.003)]
    with pytest.raises(InputError, match="line 2"):
        load_network(save("from,to,capacity_gbps,delay_ms\n,,Mbit/s,ms\nx,y,2500,3\n"))


@pytest.mark.parametrize(
    ("old", "new"), [(" M", "\xa0M"), (" x2", "\xa0x2"), (" ", "  "), ("\n", "\r")]
)
def test_the_kind_of_space_in_gml_does_not_matter(old, new, save):
    clean, other = (
        links_of(load_network(save(text), default_capacity=1, default_delay=0))
        for text in (samples.GML, samples.GML.replace(old, new))
    )
    assert other == clean


@pytest.mark.parametrize(
    "header",
    [
        "source;target;source_lat;source_lon;target_lat;target_lon",
        "A-End;Z-End;Lat A;Lon A;Lat Z;Lon Z",
        "From;To;From Latitude;From Longitude;To Latitude;To Longitude",
    ],
)
def test_coordinates_in_a_list_of_links(header, save):
    rows = "\nQuito;Pole;0;-78,5;90;0\nPole;Kampala;;;0;32,5"
    network = load_network(save(header + rows), capacity=1e6)
    assert network.positions.tolist() == [[-78.5, 0], [0, 90], [32.5, 0]]
    assert network.delay == pytest.approx(10_007.5 / 200_000, rel=1e-4)  # a quarter meridian
    with pytest.raises(InputError, match="line 4: an earlier row puts 'Quito' elsewhere"):
        read_network(save(header + rows + "\nQuito;Kampala;1;-78,5"))


def test_a_likely_misspelling_is_pointed_out(save):
    def remarks(*leaves):
        rows = ["from,to", "Amsterdam,router10", "router10,Paris-A", "Paris-A,Amsterdam"]
        return read_network(save("\n".join(rows + [f"Paris-A,{x}" for x in leaves]))).assumptions

    assert not remarks("router11", "router1", "Paris-B", "Rotterdam", "かわ", "がわ")
    for slip in "Amsterdm", "Amstredam", "Amsterrdam", "Amstardam":
        (remark,) = remarks(slip)
        assert repr(slip) in remark and "'Amsterdam'" in remark
    with pytest.raises(InputError, match="accents"):
        remarks("Amstérdam")
