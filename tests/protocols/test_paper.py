import csv
import json
import math

import pytest

import antroute
from antroute.cli import main
from antroute.results.statistics import Estimate
from antroute.scenario.reading import load_scenario
from antroute.scenario.resolved import ResolvedScenario
from antroute.studies import paper


def reading(protocol, published, ours, metric="delay_p90_s", figure=11):
    return paper.Reading(figure, 2.0, protocol, metric, published, Estimate(ours, None, 1))


def test_targets_are_5_percent_and_a_factor_of_2():
    assert [reading("spf", 1, ours).met for ours in (0.49, 0.51, 1.99, 2.01)] == [0, 1, 1, 0]
    rates = (0.94, 0.96, 1.04, 1.06)
    assert [reading("antnet", 1, ours, "throughput_bps").met for ours in rates] == [0, 1, 1, 0]
    assert reading("ospf", 1, 1).met is reading("spf", 1, 1, figure=8).met is None


def test_only_pairs_that_the_paper_sets_apart_are_ranked():
    values = ("a", 1, 2), ("b", 1.05, 1), ("c", math.inf, 1.5), ("d", math.inf, 9)
    (ranking,) = paper.Reproduction(tuple(reading(*row) for row in values)).rankings()
    assert set(ranking.kept) == {("a", "d"), ("b", "c"), ("b", "d")}
    assert ranking.reversed == (("a", "c"),)


@pytest.mark.parametrize("quick", [False, True])
@pytest.mark.parametrize("figure", [8, 11, 13, 15])
def test_the_scenarios_offer_what_the_papers_daemon_delivered(figure, quick):
    name, load = f"paper/figure-{figure}", paper._loads(figure, every=False)[0]
    assert load_scenario(name).traffic[0].session_gap == load
    scenario = load_scenario(name, paper._shortened(name) if quick else {})
    world, span = ResolvedScenario(scenario), (scenario.warmup, scenario.duration)
    offered = [world.traffic(seed).demand(world.network.size, *span).sum() for seed in range(10)]
    theirs = paper.published()[figure, load, "oracle"]["throughput_bps"]
    assert sum(offered) / 10 == pytest.approx(theirs, rel=0.025)


def test_the_built_in_values_are_the_measured_ones(outside_data):
    names = {"AntNet": "antnet", "SPF": "spf", "BF": "bellman-ford", "Daemon": "oracle"}
    with (outside_data / "antnet-paper" / "published_results.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if int(row["figure"]) in paper.FIGURES]
    assert len(rows) == 105
    for row in (row for row in rows if row["algorithm"] in names):
        own = paper.published()[int(row["figure"]), float(row["msia_s"]), names[row["algorithm"]]]
        assert own["throughput_bps"] == pytest.approx(1e6 * float(row["throughput_mbps"]))
        assert own["delay_p90_s"] == float(row["p90_delay_s"])


def test_the_command_reports_saves_and_resumes(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(paper, "QUICK_SCALE", 0.02)
    command = ["paper", "8", "12", "--quick", "--jobs", "1", "--out", str(tmp_path)]
    assert main(command) == 0
    assert "off chart" in capsys.readouterr().out
    assert {"paper.csv", "paper.png"} < {file.name for file in (tmp_path / "summary-1").iterdir()}

    monkeypatch.setattr("antroute.studies.batch.simulate", None)
    assert main([*command, "--json", "--out", str(tmp_path / "figure-8-quick-1")]) == 0
    rows = json.loads(capsys.readouterr().out)["readings"]
    ours = {(row["figure"], row["protocol"], row["metric"]): row["ours"] for row in rows}
    assert ours[8, "ospf", "throughput_bps"] == pytest.approx(10e6, rel=0.001)
    assert ours[8, "oracle", "throughput_bps"] == pytest.approx(4096 / 0.0003, rel=0.001)
    assert ours[12, "oracle", "delay_during_s"] > ours[12, "oracle", "delay_after_s"]


def test_the_full_effort_runs_every_load(monkeypatch):
    short = {"duration": 2, "warmup": 1, "traffic.start": 1, "resolution": 1}
    sweep = paper.batch.sweep
    monkeypatch.setattr(paper.batch, "sweep", lambda *a, **how: sweep(*a, settings=short, **how))
    result = antroute.reproduce_paper([11], effort="full", seeds=1, jobs=1)
    assert list(result.points()) == [(11, gap) for gap in (2.4, 2.3, 2.2, 2.1, 2.0)]


def test_an_unknown_figure_is_named(capsys):
    assert main(["paper", "9"]) == 2
    assert "8, 11, 12, 13, 15, 16" in capsys.readouterr().err
