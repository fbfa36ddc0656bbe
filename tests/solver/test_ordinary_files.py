"""Instances as they are published, saved and kept in Python."""

import gzip

import numpy as np
import pandas as pd
import pytest

from antroute import InputError, solve
from antroute.solver.problems import k_tree
from antroute.solver.problems.csp.xcsp import read_xcsp
from antroute.solver.problems.reading import read_rows
from antroute.solver.problems.tsp.metric import tabulate
from antroute.solver.registry import load

SITES = {"id": [7, 8, 9, 10], "x": [0, 3, 3, 0], "y": [0, 0, 4, 4]}
ROADS = ",w,x,y,z\nw,0,1,7,2\nx,1,0,3,9\ny,7,3,0,4\nz,2,9,4,0\n"


def tsplib(kind="EUC_2D", scale=1, more=""):
    rows = (f"{n} {x * scale} {y * scale}\n" for n, x, y in zip(*SITES.values(), strict=True))
    return f"DIMENSION: 4\nEDGE_WEIGHT_TYPE: {kind}\nNODE_COORD_SECTION\n{''.join(rows)}{more}"


@pytest.fixture
def save(tmp_path):
    def write(name, text, encoding="utf-8"):
        data = text.encode(encoding)
        (tmp_path / name).write_bytes(gzip.compress(data) if name.endswith(".gz") else data)
        return tmp_path / name

    return write


@pytest.mark.parametrize(
    "frame",
    [
        pd.DataFrame(SITES),
        pd.DataFrame(SITES).set_index("id"),
        pd.DataFrame(SITES, index=list("pqrs")).drop(columns="id"),
        pd.DataFrame({"name": list("pqr"), "lon": [5.125, 9, 7], "lat": [61, 62, 64.5]}),
        pd.DataFrame([[0, 1, 2], [1, 0, 3], [2, 4, 0]], list("pqr"), list("pqr")),
    ],
)
def test_a_dataframe_reads_as_its_files_do(frame, tmp_path):
    frame.to_csv(tmp_path / "a.csv")
    frame.to_excel(tmp_path / "a.xlsx")
    direct = load(frame).instance
    for name in "a.csv", "a.xlsx":
        saved = load(tmp_path / name).instance
        assert (saved.labels, saved.distances) == (direct.labels, direct.distances)
        assert np.array_equal(tabulate(saved.metric), tabulate(direct.metric))


def test_a_dictionary_of_three_rows_is_no_pair_of_cities():
    assert solve({"x": [0, 3, 0], "y": [0, 0, 4]}).cost == 12
    assert solve({"x": (0, 0), "y": (3, 0), "z": (0, 4)}).cost == 12


def test_an_id_is_no_coordinate_and_degrees_are_no_plane():
    for sites in SITES, pd.DataFrame(SITES):
        result = solve(sites, iterations=2)
        assert (result.cost, sorted(result.solution)) == (14, SITES["id"])
    poles = load(pd.DataFrame({"lat": [90, -90], "lon": [0, 50]})).instance
    assert tabulate(poles.metric)[0, 1] == pytest.approx(np.pi * 6371, rel=1e-4)
    assert load({"x": (0, 0), "y": (1, 1), "z": (2, 0)}).instance.labels == ["x", "y", "z"]


@pytest.mark.parametrize(
    ("name", "text", "encoding", "cost"),
    [
        ("a.tsp.gz", tsplib(), "utf-8", 14),
        ("a.tsp", tsplib(), "utf-16", 14),
        ("a.tsp", tsplib("EXACT_2D", 0.01), "utf-8", 0.14),
        ("a.csv", "name,x,y\np,−3,0\nq,0,0\nr,0,−4\n", "utf-8", 12),
        ("a.csv.gz", "name;x;y\nGävle;1,5;0\nTromsø;0;2\n", "cp1252", 5),
        ("a.csv", ROADS, "utf-8", 10),
        ("a.csv", "Q,P,R,km,note\n3,0,4,p,old\n0,3,5,q,\n5,4,0,r,new\n", "utf-8", 12),
        ("a.csv", "km,w,x,y,z\nz,2,9,4,-\ny,7,3,-\nx,1,-\nw,-\n", "utf-8", 10),
    ],
)
def test_tours(name, text, encoding, cost, save):
    assert solve(save(name, text, encoding), iterations=2).cost == pytest.approx(cost)


@pytest.mark.parametrize(
    ("layout", "edges"),
    [("EDGE_LIST", "7 9\n9 8\n8 10\n10 7\n-1"), ("ADJ_LIST", "7 9 10 -1\n8 9 10 -1\n-1")],
)
def test_an_incomplete_graph_has_only_its_listed_edges(layout, edges, save):
    text = tsplib(more=f"EDGE_DATA_FORMAT: {layout}\nEDGE_DATA_SECTION\n{edges}\n")
    assert solve(save("a.tsp", text), iterations=5).cost == 5 + 4 + 5 + 4


def test_distances_that_round_away_are_refused(save):
    with pytest.raises(InputError, match=r"every distance rounds to 0;.*EXACT_2D"):
        load(save("a.tsp", tsplib(scale=0.01)))


def test_a_tree_s_edges_are_found_by_their_titles(save):
    path = save("a.csv", 'cost;note;to;from\n"1.200,5";x;q;"p, west"\n2;y;r;q\n')
    assert list(k_tree._read(path)) == [("p, west", "q", 1200.5), ("q", "r", 2)]


def test_a_header_may_count_each_edge_twice(save):
    triangle = "e 1 2\ne 2 3\ne 3 1\n"
    assert load(save("a.col.gz", f"p edge 3 6\n{triangle}")).describe()["edges"] == 3
    for text in f"p edge 3 5\n{triangle}", "p edge 3 4\ne 1 2\ne 2 1\n":
        with pytest.raises(InputError, match="cut short"):
            load(save("a.col", text))


def test_an_array_takes_the_domains_of_another(save):
    text = """<instance format="XCSP3"><variables><array id="p" size="[2]">
    <domain for="p[0]">1 2</domain><domain for="others">5</domain></array>
    <array id="q" size="[2]" as="p"/></variables></instance>"""
    domains, _ = read_xcsp(save("a.xml", text))
    assert (domains["q[0]"], domains["q[1]"]) == ((1, 2), (5,))
    with pytest.raises(InputError, match="declared as 'r'"):
        read_xcsp(save("a.xml", text.replace('as="p"', 'as="r"')))


@pytest.mark.parametrize("text", ["1.5,1200\n", "1,5;1.200\n", "1,5\t1200\n", "1.5 | 1,200\n"])
def test_typed_rows(text, save):
    [row] = read_rows(save("a.txt", text), 10, "")
    assert row.values.tolist() == [1.5, 1200]
