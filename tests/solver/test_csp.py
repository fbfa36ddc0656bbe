import itertools
import json

import numpy as np
import pytest

from antroute import InputError, solve
from antroute.cli import main
from antroute.solver.pictures.csp import draw
from antroute.solver.problems.csp import load
from antroute.solver.problems.csp.expression import parse


def random_problem(seed, variables=6, values=3, count=8, arities=(1, 2, 2, 3), kept=0.6):
    random, constraints = np.random.default_rng(seed), []
    for arity in random.choice(arities, count):
        allowed = np.argwhere(random.random([values] * arity) < kept).tolist()
        constraints.append((random.permutation(variables)[:arity].tolist(), allowed))
    return {"variables": dict.fromkeys(range(variables), range(values)), "constraints": constraints}


def broken(problem, values):
    return sum([values[v] for v in scope] not in rows for scope, rows in problem["constraints"])


@pytest.mark.parametrize("seed", range(30))
def test_every_method_agrees_with_brute_force(seed):
    problem = random_problem(seed)
    fewest = min(broken(problem, values) for values in itertools.product(range(3), repeat=6))
    for propagation in True, False:
        result = solve(problem, "csp", propagation=propagation, iterations=20)
        assert (result.cost == 0) == (result.details["status"] == "satisfied") == (fewest == 0)
        assert result.cost or not broken(problem, result.solution)
    repaired = solve(problem, "csp", method="repair", iterations=10)
    assert repaired.cost == broken(problem, repaired.solution) == fewest


@pytest.mark.parametrize("seed", range(10))
def test_propagation_matches_naive_arc_consistency(seed):
    problem = random_problem(seed, 4, 70, count=4, arities=[2], kept=0.03)
    problem["constraints"] += random_problem(seed, 4, 70, 1, [3], 0.02)["constraints"]
    live, before = [set(range(70)) for _ in range(4)], None
    while live != before:
        before = list(live)
        for scope, rows in problem["constraints"]:
            rows = [row for row in rows if all(row[at] in live[v] for at, v in enumerate(scope))]
            for at, variable in enumerate(scope):
                live[variable] = {row[at] for row in rows}
    loaded = load(problem)
    assert loaded._refuted == (not all(live))
    if all(live):
        words = loaded._root[:8].reshape(4, 2).tolist()
        assert [low + (high << 63) for low, high in words] == [sum(1 << v for v in s) for s in live]


def test_propagation_solves_what_blind_ants_do_not():
    problems = [random_problem(seed, 50, 8, 190, [2], 0.64) for seed in range(5)]
    solved = [
        sum(solve(p, "csp", propagation=on, iterations=10).cost == 0 for p in problems)
        for on in (True, False)
    ]
    assert solved[0] >= solved[1] + 3


def test_functions_names_and_any_values():
    problem = {
        "variables": {name: ["red", "green", "blue"] for name in ("WA", "NT", "SA")},
        "constraints": [
            (["WA", "NT", "SA"], "different"),
            ("WA", lambda colour: colour == "blue"),
            (["NT", "SA"], lambda one, other: one > other),
        ],
    }
    assert solve(problem, "csp").solution == {"WA": "blue", "NT": "red", "SA": "green"}
    with pytest.raises(ValueError, match="breaks a constraint"):
        load(problem).check({"WA": "red"})


def test_a_refuted_problem_says_so():
    problem = {"variables": {"x": [1], "y": [1]}, "constraints": [("xy", "different")]}
    result = solve(problem, "csp")
    assert (result.details["status"], result.iterations) == ("unsatisfiable", 0)
    assert draw(result).axes[0].get_title("left") == "csp: unsatisfiable"


def xcsp(tmp_path, constraints, variables='<array id="x" size="[2][2]"> 0..2 </array>'):
    path = tmp_path / "case.xml"
    path.write_text(
        f'<instance format="XCSP3" type="CSP"><variables>{variables}</variables>'
        f"<constraints>{constraints}</constraints></instance>"
    )
    return path


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("<intension> eq(add(x[0][0], -1), x[1][1]) </intension>", lambda a, b, c, d: a - 1 == d),
        (
            "<intension> eq(if(eq(x[0][1],0),2,div(x[0][0],x[0][1])),2) </intension>",
            lambda a, b, c, d: b == 0 or a // b == 2,
        ),
        (
            "<intension> or(eq(mod(x[0][0],x[0][1]),1),eq(x[0][1],0)) </intension>",
            lambda a, b, c, d: b == 0 or a % b == 1,
        ),
        ("<allDifferent> x[0][] x[1][1] </allDifferent>", lambda a, b, c, d: len({a, b, d}) == 3),
        (
            "<allDifferent><matrix> x[][] </matrix></allDifferent>",
            lambda a, b, c, d: a != b != d != c != a,
        ),
        (
            "<extension><list> x[][0] </list><supports>(0,1) (2,*)</supports></extension>",
            lambda a, b, c, d: (a, c) == (0, 1) or a == 2,
        ),
        (
            "<block><group><extension><list>%0 %1</list><conflicts>(0,1)</conflicts></extension>"
            "<args> x[0][0..1] </args><args> x[1][1] x[1][0] </args></group></block>",
            lambda a, b, c, d: (0, 1) not in ((a, b), (d, c)),
        ),
        (
            "<extension><list> x[0][1] </list><supports> 1..2 </supports></extension>",
            lambda a, b, c, d: b > 0,
        ),
        (
            "<instantiation><list> x[0][] x[1][0] </list><values> 1x2 0 </values></instantiation>",
            lambda a, b, c, d: (a, b, c) == (1, 1, 0),
        ),
        (
            "<group><sum><list> %... </list><coeffs> 1 2 -1 </coeffs><condition> (le,%0) "
            "</condition></sum><args> x[1][1] x[0][] x[1][0] </args></group>",
            lambda a, b, c, d: a + 2 * b - c <= d,
        ),
        (
            "<sum><list> x[][] </list><condition> (in,2..3) </condition></sum>",
            lambda *values: sum(values) in (2, 3),
        ),
    ],
)
def test_xcsp_constraints_mean_what_they_say(tmp_path, text, meaning):
    problem = load(xcsp(tmp_path, text))
    for values in itertools.product(range(3), repeat=4):
        answer = dict(zip(problem.domains, values, strict=True))
        assert (not problem.broken(answer)) == meaning(*values)


@pytest.mark.parametrize(
    ("text", "value"), [("div(-7,x)", -3), ("mod(-7,x)", -1), ("if(in(x,set(1,2)),div(8,x),0)", 4)]
)
def test_expressions(text, value):
    assert parse(text)[1](2) == value


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("<cumulative/>", "<cumulative>: this constraint is not supported"),
        ("<allDifferent><list>x[0][]</list><except>0</except></allDifferent>", "not supported"),
        ("<intension> eq(y,1) </intension>", "unknown variable 'y'"),
        ("<intension> eq(x[0][0], </intension>", "cannot read"),
        ("<intension> lt(x[0][0]) </intension>", "cannot read"),
        ("<intension> open(x[0][0]) </intension>", "unknown operator 'open'"),
        ("<extension><list>x[0][]</list><supports>(1,2,3)</supports></extension>", "2 values"),
        ("<extension><list>x[0][]</list><supports>(1,2)(0,1</supports></extension>", "outside"),
        ("<extension><list>x[0][]</list><supports/><conflicts/></extension>", "either"),
        ("<intension> eq(min(),x[0][0]) </intension>", "cannot read"),
        ("<intension> lt(set(1),x[0][0]) </intension>", "cannot read"),
        ("<allDifferent> x </allDifferent>", "unknown variable 'x'"),
        ("<allDifferent> x[] </allDifferent>", r"cannot read 'x\[\]'"),
        ("<intension>", "not XML"),
    ],
)
def test_bad_files_are_named(tmp_path, text, message):
    with pytest.raises(InputError, match=f"case.xml.*{message}"):
        load(xcsp(tmp_path, text))


def test_the_command_places_eight_queens(tmp_path, capsys):
    lines = (" ".join(f"{op}(q[{row}],{row})" for row in range(8)) for op in ("add", "sub"))
    text = "".join(f"<allDifferent> {line} </allDifferent>" for line in ("q[]", *lines))
    main(["solve", str(xcsp(tmp_path, text, '<array id="q" size="[8]">1..8</array>')), "--json"])
    queens = list(json.loads(capsys.readouterr().out)["solution"].values())
    assert all(len({q + slope * row for row, q in enumerate(queens)}) == 8 for slope in (-1, 0, 1))


def test_a_sum_may_span_many_variables_that_are_all_but_fixed(tmp_path):
    variables = '<array id="x" size="[70]"> 1 </array><var id="y"> 0..9 </var>'
    text = "<sum><list> x[] y </list><condition> (eq,74) </condition></sum>"
    assert solve(xcsp(tmp_path, text, variables)).solution["y"] == 4
