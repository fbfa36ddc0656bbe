"""A damaged file gives a checked answer or an `InputError`; a giant one is refused by its size."""

import json
import tracemalloc
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from network.test_fuzz import damaged

from antroute import InputError, solve
from antroute.solver.registry import load

POINTS = (
    "DIMENSION: 5\nEDGE_WEIGHT_TYPE: {}\nNODE_COORD_SECTION\n1 0 0\n2 9 1\n3 8 7\n4 1 6\n5 4 3\n"
)
TABLE = (
    "DIMENSION: 4\nEDGE_WEIGHT_TYPE: EXPLICIT\nEDGE_WEIGHT_FORMAT: {}\nEDGE_WEIGHT_SECTION\n{}\n"
)
XCSP = '<instance format="XCSP3"><variables>{}</variables><constraints>{}</constraints></instance>'
ARRAY = '<array id="x" size="[2][2]"> 0..2 </array><var id="y"> 1 3 </var>'
CONSTRAINTS = [
    "<intension> or(in(y,set(1,2)),eq(div(x[0][0],x[0][1]),if(gt(y,1),sqr(y),-1))) </intension>",
    "<allDifferent><matrix> x[][] </matrix></allDifferent><allDifferent> y x[0][] </allDifferent>",
    "<group><extension><list>%0 %1</list><supports>(0,1)(2,*)</supports></extension>"
    "<args> x[0][0..1] </args><args> x[1][1] y </args></group>",
    "<sum><list> x[1][] y </list><coeffs> 2x2 -1 </coeffs><condition> (in,2..4) </condition></sum>",
    "<block><instantiation><list> x[0][] </list><values> 1 0 </values></instantiation></block>",
]
TAILLARD = "machine seed :\n2 3 1 2 11 11\ntimes :\n5 2 3\n6 4 1\nmachines :\n2 3 1\n3 1 2\n"

# By file name: the problem, its options, and sound files.
FILES = {
    "points.tsp": (
        "tsp",
        {},
        [POINTS.format("GEO"), POINTS.format("EUC_2D") + "FIXED_EDGES_SECTION\n1 3\n-1\nEOF"],
    ),
    "table.tsp": (
        "tsp",
        {},
        [
            TABLE.format("UPPER_ROW", "1 2 3\n4 5\n6"),
            TABLE.format("FULL_MATRIX", "0 1 2 3\n7 0 4 5\n2 8 0 6\n9 5 1 0"),
        ],
    ),
    "textbook.tsp": ("tsp", {"algorithm": "acs"}, [TABLE.format("LOWER_ROW", "1\n2 3\n4 5 6")]),
    "changing.tsp": ("dynamic-tsp", {"period": 1}, [POINTS.format("ATT")]),
    "cities.csv": (
        "tsp",
        {},
        [
            "name,x,y\nA,0,0\nB,9,1\nC,8,7\nD,1,6\n",
            "lat;lon\n1,5;2\n3;4\n-5;60\n7;-8\n",
            "1 2\n3 4",
        ],
    ),
    "a.col": ("colouring", {}, ["c ring\np edge 5 6\ne 1 2\ne 2 3\ne 3 4\ne 4 5\ne 5 1\ne 1 3\n"]),
    "a.col.b": ("colouring", {"colours": 2}, ["11\np edge 4 3\n\0\0@`"]),
    "a.graph": (
        "partition",
        {"imbalance": 0.5},
        ["% ring\n4 4\n2 4\n1 3\n2 4\n1 3\n", "4 3 11\n1 2 5\n2 1 5 3 1\n1 2 1 4 2\n2 3 2\n"],
    ),
    "a.dat": ("qap", {}, ["3\n0 5 2\n5 0 1\n2 1 0\n\n0 1 2\n1 0 1\n2 1 0\n"]),
    "shop.txt": (
        "open-shop",
        {},
        ["3 3\n3 5 2\n4 1 6\n2 2 7\n", "a;b;c\n3;5;2\n4;1;6\n", TAILLARD],
    ),
    "a.xml": ("csp", {}, [XCSP.format(ARRAY, each) for each in CONSTRAINTS]),
    "repair.xml": ("csp", {"method": "repair"}, [XCSP.format(ARRAY, "".join(CONSTRAINTS))]),
    "a.tw": ("sequencing", {}, ["4\n0 2 9 1\n3 0 1 2\n4 6 0 3\n1 2 3 0\n0 99\n0 20\n4 30\n2 9\n"]),
    "a.stp": (
        "k-tree",
        {"k": 2},
        [
            "a,b,weight\np,q,4\nq,r,-1\nr,s,2\ns,p,3\n",
            "SECTION Graph\nE 1 2 4\nE 2 3 1\nE 3 4 2\nEND",
        ],
    ),
    "bridge.txt": ("bridge", {}, ["# lengths\n1 2\n3\n"]),
}
EXTREMES = ["0", "1", "2", "7", "-3", "0.1", "1e-320", "1e-17", "1e17", "1e100", "-1e100", "1e308"]


@st.composite
def renumbered(draw, texts):
    """A file whose layout is sound, with extreme numbers in it."""
    lines = [line.split(" ") for line in draw(st.sampled_from(texts)).split("\n")]
    for _ in range(draw(st.integers(1, 4))):
        words = draw(st.sampled_from(lines))
        at = draw(st.integers(0, len(words) - 1))
        words[at] = draw(st.sampled_from(EXTREMES)) if words[at].isdigit() else words[at]
    return "\n".join(map(" ".join, lines))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzz")


@pytest.mark.parametrize("name", FILES)
def test_the_samples_are_sound(folder, name):
    problem, options, texts = FILES[name]
    for text in texts:
        (folder / name).write_text(text, encoding="utf-8")
        assert solve(folder / name, problem, iterations=2, **options).solution is not None


@pytest.mark.parametrize("name", FILES)
@settings(max_examples=60)
@given(data=st.data())
def test_damaged_files(folder, name, data):
    problem, options, texts = FILES[name]
    (folder / name).write_text(data.draw(damaged(texts) | renumbered(texts)), encoding="utf-8")
    with suppress(InputError):
        instance = load(
            folder / name, problem, **{k: options[k] for k in options.keys() - {"algorithm"}}
        )
        json.dumps(instance.describe(), allow_nan=False)
        result = solve(instance, iterations=2, ants=2, algorithm=options.get("algorithm"))
        json.dumps(result.as_dict(), allow_nan=False)


@settings(max_examples=60)
@given(damaged(["TYPE: TOUR\nTOUR_SECTION\n1\n3\n2\n5\n4\n-1\nEOF\n"]))
def test_damaged_tours(folder, text):
    (folder / "five.tsp").write_text(POINTS.format("EUC_2D"))
    (folder / "a.tour").write_text(text, encoding="utf-8")
    with suppress(InputError):
        assert sorted(load(folder / "five.tsp", tour=folder / "a.tour").given) == [1, 2, 3, 4, 5]


WIDE = '<array id="x" size="[2000]"> 0..999 </array>'
GIANTS = [
    ("points.tsp", POINTS.format("GEO").replace("5", "1000001", 1), "1 to 1,000,000"),
    ("table.tsp", TABLE.format("UPPER_ROW", "1").replace("4", "10001"), "1 to 10,000"),
    ("table.tsp", TABLE.format("UPPER_ROW", "1").replace("4", "10000"), "calls for 49,995,000"),
    ("a.col", "p edge 4000001 0", "limit of 4,000,000"),
    ("a.col", "p edge 9 50000001", "limit of 50,000,000"),
    ("a.graph", "4000001 0", "limit of 4,000,000"),
    ("a.dat", "1001\n0 0", "limit of 1,000"),
    ("shop.txt", "1 2 3\n" * 10_000, "limit of 10,000 operations"),
    ("bridge.txt", "1\n" * 1001, "limit of 1,000"),
    ("a.xml", XCSP.format('<array id="x" size="[1000000]"> 0..9 </array>', ""), "limit"),
    ("a.xml", XCSP.format('<array id="x" size="[0][99999999999]">1</array>', ""), "1 or more"),
    ("a.xml", XCSP.format(WIDE, "<allDifferent> x[] </allDifferent>"), "limit of 1,000,000"),
    (
        "a.xml",
        XCSP.format(
            WIDE, "".join(f"<intension>ne(add(x[0],{n}),x[1])</intension>" for n in range(201))
        ),
        "200,000,000 combinations",
    ),
    ("a.xml", XCSP.format(ARRAY, f"<intension>{'sqr(' * 45}y{')' * 45}</intension>"), "1e100"),
]


@pytest.mark.parametrize(("name", "text", "message"), GIANTS, ids=[case[0] for case in GIANTS])
def test_giants_are_refused_in_little_memory(folder, name, text, message):
    problem, options, texts = FILES[name]
    (folder / name).write_text(texts[0])
    load(folder / name, problem, **options)  # so that imports are not counted
    (folder / name).write_text(text)
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match=message):
            load(folder / name, problem, **options)
        assert tracemalloc.get_traced_memory()[1] < 10e6
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(("name", "lines"), [("cities.csv", 1_000_051), ("a.stp", 2_000_001)])
def test_long_lists_are_refused_unparsed(folder, name, lines):
    (folder / name).write_text("?\n" * lines)
    with pytest.raises(InputError, match="past the limit"):
        load(folder / name, FILES[name][0], **FILES[name][1])


def test_terms_that_cancel_do_not_fail_the_check(folder):
    (folder / "a.tsp").write_text(TABLE.format("LOWER_ROW", "1e100\n-1e100 0\n1e100 0 -3"))
    assert solve(folder / "a.tsp", algorithm="acs", iterations=3, ants=2).solution[0] == 1
    flows = [[0, 1e17, 1], [-1e17, 0, 0], [0, 0, 0]]
    assert solve((flows, [[1] * 3] * 3), "qap", iterations=1).cost == 1
