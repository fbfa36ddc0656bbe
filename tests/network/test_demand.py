import math

import numpy as np
import pandas as pd
import pytest
from network import samples
from network.networks import build

from antroute.errors import InputError
from antroute.network.demand import load_demands
from antroute.network.topology import load_network

NETWORK = build([("Basel", "Köln", {"capacity": 2e6}), ("Köln", "Ulm")])
MATRIX = [[0, 0, 3e6], [0, 0, 0], [0, 1.5e6, 0]]


@pytest.mark.parametrize(
    "text",
    [
        *samples.MATRICES,
        "Peak\n\nFrom;To;Traffic (Mbps)\nbasel;ULM;1\nBasel;Ulm;2\nUlm;Köln;1,5\nUlm;Ulm;9\n",
        "Traffic in kbit/s\nfrom/to,Köln,Ulm\nBasel,0,3000\nUlm,1500,0\n",
        "source,target,rate\n,,(Mbit/s)\nBasel,Ulm,3\nUlm,Köln,1.5\n",
        "Mbit/s,Köln,Ulm,Remarks\nBasel,0,3,checked in 2024\nUlm,1.5,0\n",
        "Ulm,Köln,Mbit/s\n3,0,Basel\n0,1.5,Ulm\n",
        ",Basel,Köln,Ulm\nBasel,,,3 Mbps\nKöln,0,0,0\nUlm,0,1.5e6\n",
    ],
)
def test_every_format_gives_the_same_matrix(text, save):
    demands = load_demands(save(text), NETWORK)
    assert [matrix.tolist() for matrix in demands.matrices] == [MATRIX]
    assert (demands.starts, demands.end, demands.absolute) == ((0,), math.inf, True)


def test_python_matrices():
    for given in np.array(MATRIX), {("Basel", "Ulm"): "3 Mbit/s", ("Ulm", "Köln"): 1.5e6}:
        assert load_demands(given, NETWORK).matrices[0].tolist() == MATRIX


def test_a_pandas_table_is_read_by_its_labels():
    table = pd.DataFrame(MATRIX, NETWORK.names, NETWORK.names)
    for given in pd.DataFrame(MATRIX), table.iloc[::-1], table.iloc[[2, 0], 1:]:
        assert load_demands(given, NETWORK).matrices[0].tolist() == MATRIX
    with pytest.raises(InputError, match="no router 'Um'"):
        load_demands(table.rename(columns={"Ulm": "Um"}), NETWORK)


def test_cells_without_a_figure_are_counted(save):
    demands = load_demands(save("Mbit/s,Köln,Ulm\nBasel,n/a,3\nUlm,1.5,-\n"), NETWORK)
    assert demands.assumptions == ("Pairs whose cell has no figure (1) send nothing.",)


def test_routers_called_a_and_b_do_not_make_a_pair_list(save):
    demands = load_demands(save("bps,A,B\nA,0,1\nB,2,0\n"), build([("A", "B")]))
    assert demands.matrices[0].tolist() == [[0, 1], [2, 0]]


def test_shapes(save):
    uniform, gravity = (load_demands(kind, NETWORK) for kind in ("uniform", "gravity"))
    assert not uniform.absolute
    assert uniform.matrices[0] == pytest.approx((1 - np.eye(3)) / 6)
    assert gravity.matrices[0] == pytest.approx(np.array([[0, 6, 2], [6, 0, 3], [2, 3, 0]]) / 22)
    with_a_peer = load_demands("uniform", load_network(save(samples.GML)))
    assert with_a_peer.matrices[0].tolist() == [[0, 0.5, 0], [0.5, 0, 0], [0, 0, 0]]


def test_only_sndlibs_one_way_demands_run_both_ways(save):
    demands = load_demands("topology", load_network(save(samples.SNDLIB), capacity=1))
    assert demands.matrices[0][[0, 2], [2, 0]].tolist() == [3e6, 3e6]
    assert "both ways" in demands.assumptions[0]
    demands = load_demands("topology", load_network(save(samples.JSON)))
    assert demands.matrices[0][[0, 2], [2, 0]].tolist() == [5, 0]
    for name, factor in ("germany50", 2), ("geant", 1):
        network = load_network(f"sndlib/{name}", capacity=1)
        assert load_demands("topology", network).matrices[0].sum() == factor * network.demands.sum()


def test_a_measured_series(tmp_path):
    (tmp_path / "b.xml").write_text(samples.measured("20040229-2355"), "utf-8")
    (tmp_path / "a.xml").write_text(samples.measured("20040301-0000", []), "utf-8")
    (tmp_path / "c.xml").write_text(
        samples.measured("20040301-0015", [("Ulm", "Basel", 1)]), "utf-8"
    )
    (tmp_path / "README.txt").write_text("Measured in March.")
    demands = load_demands(tmp_path, NETWORK)
    assert (demands.starts, demands.end) == ((0, 300, 1200), 1500)
    assert [matrix.sum() for matrix in demands.matrices] == [4.5e6, 0, 1e6]
    assert "gaps" in demands.assumptions[0]
    (tmp_path / "d.xml").write_text(samples.measured("20040301-0015"), "utf-8")
    with pytest.raises(InputError, match=r"d\.xml: c\.xml has the same time"):
        load_demands(tmp_path, NETWORK)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (samples.PAIRS.replace("Basel", "Basle"), "line 2: .*did you mean 'Basel'"),
        (samples.PAIRS.replace("3000000", "-3"), "line 2: .*zero or more"),
        (samples.PAIRS.partition("\n")[2], "header source,target,rate_bps"),
        ("source,target,rate_bps\n", "no traffic"),
        (samples.CSV, "no column of source, .* gives a rate"),
        (samples.SQUARE.replace("Ulm;Total", "Ulm;Um"), "no router 'Um'"),
        (samples.REPETITA_DEMANDS.replace("0 2", "0 3"), "line 3: there is no node 3"),
    ],
)
def test_a_bad_matrix_is_named_with_the_cause(text, message, save):
    with pytest.raises(InputError, match=f"given.txt: .*{message}"):
        load_demands(save(text), NETWORK)


@pytest.mark.parametrize(
    ("matrix", "message"),
    [
        ("gravty", "did you mean 'gravity'"),
        ("topology", "no demands"),
        (np.ones((2, 2)), "3 × 3"),
        (np.ones((1, 9)), "3 × 3"),
        (np.full((3, 3), np.nan), "not finite"),
    ],
)
def test_other_bad_matrices(matrix, message):
    with pytest.raises(InputError, match=message):
        load_demands(matrix, NETWORK)
