"""What the command, the page and the pictures say about the solver's runs."""

import json
import signal

import networkx as nx
import numpy as np
import pytest

import antroute
from antroute import report
from antroute.cli import main
from antroute.report.text.solver import cost_table, finding
from antroute.solver import api
from antroute.solver.pictures.runs import convergence

SQUARE = [[0, 0], [0, 1], [1, 1], [1, 0], [0.5, 0]]


def runs(**costs):
    """A run for each algorithm's cost on each seed."""
    run = antroute.solve(SQUARE, iterations=1).as_dict()
    return [
        run | {"algorithm": name, "seed": seed, "cost": cost}
        for name, own in costs.items()
        for seed, cost in enumerate(own, 1)
    ]


def coloured(graph, **options):
    return antroute.solve(graph, "colouring", iterations=2, **options)


def test_runs_that_tie_have_no_winner():
    said = finding(runs(first=[7, 7], second=[7, 7 + 1e-12]))
    assert said.startswith("All 4 runs tied: each found a solution with a tour length of 7.")
    assert "first" not in said


def test_the_best_algorithm_has_the_best_mean_in_whatever_order_they_were_typed():
    costs = {"lucky": [5, 30, 31], "steady": [5, 6, 7], "poor": [40, 41, 42]}
    for said in finding(runs(**costs)), finding(runs(**dict(reversed(costs.items())))):
        assert said.startswith("steady had the lowest mean tour length over 3 seeds, 6. ")
        assert "Next was lucky with 22, a gap that may be chance. At best, 2 of 9 runs" in said
    said = finding(runs(a=[5, 6], b=[6, 5], c=[50, 51]))
    assert said.startswith("a and b tied for the lowest") and "chance" not in said


def test_a_colouring_is_told_in_colours_and_clashes_and_credited_to_its_finder():
    said = finding([coloured(nx.complete_graph(5)).as_dict()])
    assert "with 5 colours. It came from the greedy colouring, not from ants. That is opt" in said
    run = coloured(nx.mycielski_graph(4), colours=3).as_dict()
    assert "no proper colouring, only one with 3 colours and 1 clashing edge." in finding([run])
    assert "The cost is the number of clashing edges." in cost_table([run]).notes


def test_convergence_shows_what_was_gained_before_any_colony():
    result = coloured(nx.gnp_random_graph(60, 0.5, seed=1))
    (line,) = convergence([result]).axes[0].lines
    assert line.get_ydata()[0] == result.problem.describe()["greedy_colours"] > result.cost
    assert line.get_ydata()[-1] == result.cost


@pytest.fixture
def solve_into(tmp_path, monkeypatch):
    """The command, on a small file and without pictures."""
    monkeypatch.setattr("antroute.report.html.solver.draw", lambda result: {})
    np.savetxt(tmp_path / "five.csv", SQUARE, delimiter=",", header="x,y", comments="")
    command = ["solve", str(tmp_path / "five.csv"), "--iterations", "3", "--json"]
    return lambda *more: main([*command, "--out", str(tmp_path / "out"), *more])


@pytest.mark.parametrize("during_a_run", [True, False])
def test_an_interrupted_comparison_says_so(during_a_run, solve_into, tmp_path, monkeypatch, capsys):
    def interrupted(*arguments, **options):
        if options["algorithm"] == "rank":
            options["watch"] = lambda _: signal.raise_signal(signal.SIGINT)
            if not during_a_run:
                raise KeyboardInterrupt
        return solve(*arguments, **options)

    solve = api.solve
    monkeypatch.setattr(api, "solve", interrupted)
    assert solve_into("--algorithm", "max-min,rank,elitist", "--seeds", "2") == 130
    assert json.loads(capsys.readouterr().out)["unfinished"] == 4
    page = (tmp_path / "out/five-1" / report.REPORT).read_text(encoding="utf-8")
    assert "only 2 of the 6 runs finished" in page
    assert ("rank (interrupted)" in page) == during_a_run


def test_report_takes_the_folder_that_solve_was_given(solve_into, tmp_path):
    assert solve_into() == solve_into() == 0
    pages = {page: page.read_bytes() for page in tmp_path.glob("out/*/report.html")}
    for page in pages:
        page.unlink()
    assert main(["report", str(tmp_path / "out")]) == 0
    assert len(pages) == 2 and all(page.read_bytes() == text for page, text in pages.items())
