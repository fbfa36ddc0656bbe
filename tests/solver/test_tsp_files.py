import json

import numpy as np
import pytest

from antroute import InputError, solve
from antroute.cli import main
from antroute.solver.problems.tsp import load
from antroute.solver.problems.tsp.metric import tabulate

SQUARE = """NAME : square
TYPE: TSP
DIMENSION : 5
EDGE_WEIGHT_TYPE: EUC_2D
NODE_COORD_SECTION
001 0 0
002 1e1 10
003 10 0
004\t0 10
005 5 -0.0
 EOF
"""


def read(tmp_path, text, name="a.tsp"):
    (tmp_path / name).write_text(text, encoding="utf-8", newline="")
    return load(tmp_path / name).instance


@pytest.mark.parametrize(
    ("layout", "numbers"),
    [
        ("FULL_MATRIX", "99 1 2 3 1 99 4 5 2 4\n99 6 3 5 6 99"),
        ("UPPER_ROW", "1 2 3 4 5 6"),
        ("LOWER_COL", "1 2 3 4 5 6"),
        ("LOWER_ROW", "1 2 4 3 5 6"),
        ("UPPER_COL", "1 2 4 3 5 6"),
        ("UPPER_DIAG_ROW", "0 1 2 3 0 4 5 0 6 0"),
        ("LOWER_DIAG_COL", "0 1 2 3 0 4 5 0 6 0"),
        ("LOWER_DIAG_ROW", "0 1 0 2 4 0 3 5 6 0"),
        ("UPPER_DIAG_COL", "0 1 0 2 4 0 3 5 6 0"),
    ],
)
def test_every_table_format(tmp_path, layout, numbers):
    head = f"DIMENSION: 4\nEDGE_WEIGHT_TYPE: EXPLICIT\nEDGE_WEIGHT_FORMAT: {layout}\n"
    table = read(tmp_path, f"{head}EDGE_WEIGHT_SECTION\n{numbers}").metric.table
    assert table.tolist() == [[0, 1, 2, 3], [1, 0, 4, 5], [2, 4, 0, 6], [3, 5, 6, 0]]


@pytest.mark.parametrize(
    ("kind", "point", "distance"),
    [
        ("EUC_2D", "1.5 2", 3),
        ("CEIL_2D", "1 1", 2),
        ("EUC_3D", "2 3 6", 7),
        ("MAN_2D", "1.3 -2.3", 4),
        ("MAN_3D", "1 2 3", 6),
        ("MAX_2D", "1 -2.6", 3),
        ("MAX_3D", "1 2 4", 4),
        ("ATT", "10 0", 4),
        ("GEO", "0 1.30", 167),
        ("XRAY1", "358 1 1", 200),
        ("XRAY2", "1 3 1", 200),
    ],
)
def test_every_weight_type(tmp_path, kind, point, distance):
    origin = " 0" * len(point.split())
    text = f"DIMENSION: 2\nEDGE_WEIGHT_TYPE: {kind}\nNODE_COORD_SECTION\n1{origin}\n2 {point}\n"
    assert tabulate(read(tmp_path, text).metric)[0, 1] == distance


@pytest.mark.parametrize("text", [SQUARE.lower(), "\ufeff" + SQUARE.replace("\n", "\r\n\r\n")])
def test_tsplib_as_it_is_saved(tmp_path, text):
    assert np.array_equal(read(tmp_path, text).metric.points, read(tmp_path, SQUARE).metric.points)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no DIMENSION"),
        ("<html>Not found</html>", "no DIMENSION"),
        (SQUARE[:-20], "holds 11 numbers where DIMENSION calls for 15"),
        (SQUARE.replace("003 10", "003 ten"), "line 8"),
        (SQUARE.replace("003", "002"), "a city number of its own"),
        (SQUARE.replace("EUC_2D", "EUC2D"), "did you mean 'EUC_2D'"),
        (SQUARE.replace(": TSP", ": CVRP"), "TYPE is CVRP"),
        (SQUARE.replace(": 5", ": 9999999999"), "from 1 to 1,000,000"),
        (SQUARE.replace("EOF", "FIXED_EDGES_SECTION\n1 2\n2 3\n3 1\n-1"), "all the fixed edges"),
        (SQUARE.replace("EOF", "FIXED_EDGES_SECTION\n1 9\n-1"), "the file's city numbers"),
    ],
)
def test_bad_tsplib_is_refused(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text)


@pytest.mark.parametrize(
    "text",
    [
        "name,x,y\nA,1.5,2\nB,3,4\n",
        "\ufeffOur depots;;\r\n\r\nY (km);City;X (km)\r\n2;A;1,5\r\n;;\r\n4;B;3\r\n",
        'ID\tx\ty\tnote\n"A"\t1.5\t2\tfirst, of two\nB\t3\t4\n',
        "1.5 2\n3 4\n",
    ],
)
def test_csv_as_it_is_saved(tmp_path, text):
    instance = read(tmp_path, text, "a.csv")
    assert instance.display.tolist() == [[1.5, 2], [3, 4]]
    assert instance.labels in (["A", "B"], [1, 2])


def test_latitude_and_longitude_give_great_circles(tmp_path):
    instance = read(tmp_path, "lon,lat\n0,0\n77,90\n", "a.csv")
    assert tabulate(instance.metric)[0, 1] == pytest.approx(10_007.6, abs=0.1)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b,c\n1,2,3\n", "needs a header"),
        ("x,y\n", "0 cities"),
        ("x,y\n1,2\n3,\n", "line 3"),
        ("x,y\n1,5,2\n", "more cells than the header"),
        ("x;y\n1,234;2\n", "decimals or thousands"),
        ("name,x,y\nA,1,2\nA,3,4\n", "'A' is empty or repeated"),
        ("name,x,y\nA,1,2\nTotal,1,2\n", "line 3 looks like a total"),
        ("lat,lon\n120,10\n", "no such place"),
    ],
)
def test_bad_csv_is_refused(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text, "a.csv")


def test_the_command_compares_saves_and_reads_its_own_tour(tmp_path, capsys):
    (tmp_path / "a.tsp").write_text(SQUARE)
    command = ["solve", str(tmp_path / "a.tsp"), "--iterations", "2", "--out", str(tmp_path)]
    assert main([*command, "--algorithm", "focused,acs", "--seeds", "2", "--json"]) == 0
    document = json.loads(capsys.readouterr().out)
    assert (document["cost"], document["solution"]) == (40, [1, 4, 2, 3, 5])
    assert [run["seed"] for run in document["runs"]] == [1, 2, 1, 2]
    assert {"solution.png", "trails.png", "convergence.png"} < {
        p.name for p in (tmp_path / "a-1").iterdir()
    }
    assert load(tmp_path / "a.tsp", tour=tmp_path / "a-1/a.tour").describe()["tour_cost"] == 40

    assert main([*command[:4], "--evaporation", "0.1,0.5"]) == 0
    assert "focused, evaporation 0.5" in capsys.readouterr().out
    assert main([*command, "--ants", "0"]) == 2


def test_one_city_on_the_globe_is_a_tour_of_no_length(tmp_path):
    text = "DIMENSION: 1\nEDGE_WEIGHT_TYPE: GEO\nNODE_COORD_SECTION\n1 5 5"
    (tmp_path / "a.tsp").write_text(text)
    assert solve(tmp_path / "a.tsp").cost == 0


def test_a_tour_with_a_fraction_is_not_rounded(tmp_path):
    (tmp_path / "a.tsp").write_text(SQUARE)
    (tmp_path / "a.tour").write_text("TOUR_SECTION\n1 2 3.7 4 5 -1")
    with pytest.raises(InputError, match=r"3\.7"):
        load(tmp_path / "a.tsp", tour=tmp_path / "a.tour")
