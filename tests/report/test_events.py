"""Events, places and the terminal's one screen, on networks whose truth is known."""

from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from rich.console import Console

import antroute
from antroute import plots, report
from antroute.cli import main, terminal
from antroute.drawing.geometry import places
from antroute.engine.observers.load import WINDOW
from antroute.report.figures.events import moments
from antroute.report.text.comparison import tables as comparison_tables
from antroute.report.text.findings import comparison_finding
from antroute.report.text.glossary import TERMS


def ring(events, duration=40, rate=3e5, protocols=("ospf",), engine="fluid"):
    """Traffic from a to b, and a little from c to d, on a ring of 1 Mbit/s."""
    network = {"topology": nx.cycle_graph("abcd"), "capacity": 1e6, "delay": "1 ms"}
    scenario = {"duration": duration, "network": network | {"engine": engine}, "events": events}
    traffic = [{"matrix": {("a", "b"): rate, ("c", "d"): 1e4}}]
    return antroute.run(scenario | {"traffic": traffic}, protocols=protocols, seeds=1, jobs=1)


def test_an_event_is_shown_for_as_long_as_it_lasts():
    result = ring(
        [
            {"at": 10, "duration": 25, "link": ["a", "b"]},
            {"at": 15, "link": ["c", "d"]},
            {"at": 18, "link": ["d", "c"], "kind": "repair"},
        ]
    )
    table = comparison_tables(result)["event-1"]
    assert table.title == "Event: failure of a – b, 10 to 35 s"
    assert table.notes == ["These figures cover 10 to 15 s, when the next event began."]
    assert [(own.start, own.end) for own in moments(result)][:2] == [(10, 35), (15, 18)]
    shaded = plots.over_time(result).axes[0].collections[-1].get_paths()
    assert [tuple(box.get_extents().intervalx) for box in shaded] == [(10, 35), (15, 18)]


@pytest.mark.parametrize("at", [3600, 3601.5, 3659])
def test_a_brief_failure_in_a_long_run_is_marked_on_an_axis_of_minutes(at):
    result = ring([{"at": at, "duration": 4, "link": ["a", "b"]}], duration=7200)
    (cross,) = plots.link_load(result).axes[1].lines
    assert cross.get_xydata()[0] == pytest.approx(places(result.network)[:2].mean(axis=0))
    axis = plots.over_time(result).axes[-1].xaxis
    assert (axis.get_label_text(), axis.get_major_formatter()(3600)) == ("minutes", "60")


def test_an_overload_is_placed_in_the_finding_the_tables_and_the_timeline():
    thin = {"kind": "change", "at": 20, "duration": 10, "link": ["a", "b"], "capacity": 2e5}
    result = ring([thin | {"name": "fade"}], rate=8e5, protocols=["static"], engine="packet")
    assert "Under static, a → b was offered up to 400% at 20 s." in comparison_finding(result)
    tables = comparison_tables(result)
    assert tables["peaks"].rows == [["static", "a → b", "20 s", "1", "400%"]]
    assert [row[1:3] for row in tables["links"].rows[:2]] == [["a → b", "400%"], ["c → d", "1%"]]
    assert [row[1] for row in tables["pairs"].rows] == ["a → b", "c → d"]
    lost = float(tables["pairs"].rows[0][3].removesuffix("%"))  # all but 1,000 that queue
    assert lost == pytest.approx(100 * (10 * 6e5 / 4096 - 1000) / (40 * 8e5 / 4096), abs=2)
    load = plots.over_time(result).axes[3].lines[0]
    assert np.interp([10, 25], *load.get_data()) == pytest.approx([0.8, 4])
    assert f" {WINDOW:g} seconds" in TERMS["peak load"]
    assert f" {WINDOW:g} seconds" in tables["summary"].notes[1]


def test_run_prints_one_screen_however_many_events_there_are(tmp_path, monkeypatch, capsys):
    events = [f'{{at = {n}, duration = 0.2, link = ["b", "c"]}}' for n in range(1, 60)]
    events[40] = '{at = 41, duration = 0.9, link = ["a", "b"]}'
    monkeypatch.chdir(tmp_path)
    Path("n.csv").write_text("source,target,capacity_bps,delay_s\na,b,1e6,.001\nb,c,1e6,.001\n")
    Path("s.toml").write_text(
        'duration = 60\nseeds = 2\nprotocols = ["ospf", "static", "spf"]\n'
        f'network.topology = "n.csv"\ntraffic.rate = 1e5\nevents = [{", ".join(events)}]'
    )
    monkeypatch.setattr(terminal, "_out", Console(force_terminal=True, width=80, color_system=None))
    command = ["run", "s.toml", "--no-plots", "--jobs=1", "--out=out"]
    assert main(command) == 0
    out = capsys.readouterr().out
    assert sum(len(line) // 81 + 1 for line in out.splitlines()) <= 30
    assert out.startswith("Over 2 seeds, loss")
    assert "the 2 costliest of 59" in out
    assert "failure of a – b  41 to 41.9 s" in out
    assert main([*command, "--full"]) == 0
    assert "59 to 59.2 s" in capsys.readouterr().out


def test_format_1_is_shown_with_the_meaning_that_it_had():
    point = antroute.load(Path(__file__).parent.parent / "study" / "format-1")[1]
    html = report.page(point).html
    assert "before the network changes" in html
    assert "mean of five samples" in html
    assert "2 seconds" not in html
    assert "Busiest links" not in html
    assert len(plots.over_time(point).axes) == 3


def test_the_optimum_that_is_drawn_moves_with_the_network():
    """One M/M/1 queue each way, whose mean delay is known."""
    network = {"topology": nx.path_graph("ab"), "capacity": 1e6, "delay": "2 ms", "engine": "fluid"}
    events = [{"kind": "change", "link": ["a", "b"], "at": 4, "duration": 4, "capacity": 2e6}]
    scenario = {"duration": 12, "network": network, "traffic": [{"rate": 4e5}], "events": events}
    axes = plots.over_time(antroute.run(scenario, protocols=["static"], seeds=1)).axes
    delay, peak = (np.interp([2, 6, 10], *axes[n].lines[1].get_data()) for n in (0, 3))
    slow, fast = 0.002 + 4096 / (1e6 - 2e5), 0.002 + 4096 / (2e6 - 2e5)
    assert delay == pytest.approx([slow, fast, slow], rel=1e-3)
    assert peak == pytest.approx([0.2, 0.1, 0.2], rel=1e-3)
