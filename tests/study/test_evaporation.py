import json

import pytest

import antroute
from antroute.cli import main
from antroute.report.text.evaporation import period_table
from antroute.units import show

SHORT = {"duration": 70, "warmup": 5, "events.at": 30, "traffic.rate": 1e6}


def test_a_late_shortcut_is_found_sooner_with_evaporation(tmp_path):
    study = antroute.evaporation(
        "classic/late-shortcut", rates=[0.2], periods=["4 s"], seeds=1, settings=SHORT, out=tmp_path
    )
    assert study.by_rate.vary == {study.RATE: [0, 0.2]}
    assert study.by_rate.protocols == ["trail", "antnet"]
    lasting, fading = (point.runs_of("trail")[0].incidents[0] for point in study.by_rate)
    assert lasting.adaptation_s > 3 * fading.adaptation_s
    # Four links and a millisecond or so of sending on the long branch.
    assert fading.delay_before_s == pytest.approx(0.015, rel=0.02)
    working = study.by_period[0].runs[0].trace.frame_working.all(axis=1)
    assert working.mean() == pytest.approx(9 / 13, abs=0.02)
    (recurring,) = study.by_period[1].runs_of("trail")
    cells = show(recurring.loss, "%"), show(recurring.delay_mean_s, "s")
    assert period_table(study).rows[1] == ["trail", "0.2", *cells]
    assert str(antroute.load(tmp_path)) == str(study)


def test_the_command_gives_a_scenario_without_events_one(tmp_path, capsys):
    (file := tmp_path / "calm.toml").write_text(
        'duration = 6\nprotocols = ["ospf"]\nnetwork.topology = "nsfnet"\ntraffic.load = 0.3'
    )
    out = tmp_path / "out"
    options = f"--rates 0.1 --periods 2s --jobs 1 --json --out {out}".split()
    assert main(["evaporation", str(file), *options]) == 0
    captured = capsys.readouterr()
    assert "busiest link fails" in captured.err
    runs = json.loads(captured.out)["runs"]
    assert [(run["protocol"], run["incidents"][0]["at_s"]) for run in runs] == [
        ("trail", 3),
        ("antnet", 3),
    ] * 2
    assert {"rates.png", "periods.png", "trails.png", "report.html"} <= {
        path.name for path in out.iterdir()
    }


def test_a_protocol_that_does_not_evaporate_is_refused():
    with pytest.raises(antroute.InputError, match="ospf has no evaporation"):
        antroute.evaporation("geant", protocols=["trail", "ospf"])
