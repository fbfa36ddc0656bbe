import json
import logging
import shutil
from pathlib import Path

import pandas as pd
import pytest

import antroute
from antroute.cli import main
from antroute.report.html.evaporation import page
from antroute.report.text.evaporation import PaceMap, evaporation_finding

SHORT = {"duration": 70, "warmup": 5, "events.at": 30, "traffic.rate": 1e6}
TINY = {"rates": [0.5], "periods": [1], "seeds": 1, "jobs": 1, "settings": SHORT}
OWN = """
import antroute

class Forgetful(antroute.Protocol):
    class Options(antroute.Protocol.Options):
        evaporation: float = 1.0

    def start(self):
        router = self.router
        router.routes[:] = router.plan.routes("hops")[:, router.arcs]
"""


def test_evaporation_follows_a_shortcut_that_comes_and_goes(tmp_path):
    how = TINY | {"periods": ["16 s"], "protocols": ["trail"], "out": tmp_path}
    study = antroute.evaporation("classic/late-shortcut", **how)
    assert study.by_period.vary == {study.RATE: [0, 0.5], study.PERIOD: [16]}
    assert study.rivals.protocols == ["trail-adaptive", "ospf", "gallager", "controller"]
    assert study.rivals[0].scenario.protocols["ospf"] == {"metric": "delay"}
    lasting, fading = (point.runs[0] for point in study.by_rate)
    assert lasting.incidents[0].adaptation_s is None
    assert 1 < 0.5 * fading.incidents[0].adaptation_s < 3  # a few lifetimes of the old trail

    # Propagation, and then sending and queueing: a branch takes 6 or 14 ms, and about 1 ms more.
    (still,), (moving,) = study.still[1].runs, study.by_period[1].runs
    assert still.optimal_delay_s == pytest.approx(0.015, rel=0.01)
    assert moving.optimal_delay_s == pytest.approx(0.011, rel=0.01)
    assert abs(still.excess_delay) < 0.02
    assert moving.excess_delay < study.by_period[0].runs[0].excess_delay / 2
    assert list(PaceMap(study).cells) == ["16 s", "held still", "as written"]
    assert str(antroute.load(tmp_path)) == str(study)


def test_the_command_gives_a_scenario_without_change_a_failure(tmp_path, capsys):
    (file := tmp_path / "calm.toml").write_text(
        'duration = 6\nprotocols = ["ospf"]\nnetwork.topology = "simplenet"\ntraffic.load = 0.1'
    )
    out = tmp_path / "out"
    options = f"--rates 0.1 --periods 2s --rivals ospf --jobs 1 --json --out {out}".split()
    assert main(["evaporation", str(file), *options]) == 0
    captured = capsys.readouterr()
    assert "busiest link fails" in captured.err
    document = json.loads(captured.out)
    times = [(run["protocol"], run["incidents"][0]["at_s"]) for run in document["runs"]]
    assert times == [("trail", 3), ("antnet", 3)] * 2
    assert [len(document[part]["runs"]) for part in ("by_period", "still", "rivals")] == [4, 4, 6]
    pictures = {"rates", "periods", "trails", "costs-1", "costs-2"}
    assert pictures == {path.stem for path in out.glob("*.png")}


def test_a_user_s_protocol_is_studied_and_its_rates_tie(tmp_path):
    (file := tmp_path / "own.py").write_text(OWN)
    how = TINY | {"protocols": [f"{file}:Forgetful"], "rivals": []}
    finding = evaporation_finding(antroute.evaporation("classic/late-shortcut", **how))
    assert "rate was unclear for a period of 1 s, for the network held still and for" in finding


def test_without_a_bound_the_mean_delay_is_shown():
    how = TINY | {"settings": SHORT | {"traffic.arrivals": "cbr"}, "protocols": ["antnet"]}
    text = str(antroute.evaporation("classic/late-shortcut", rivals=[], **how))
    assert "Mean delay, by the period" in text and "stands in for excess delay" in text


@pytest.mark.parametrize("done", [1, 2, 3, 8])
def test_an_interrupted_study_is_counted_whole_and_resumes(tmp_path, caplog, done):
    def interrupt(_):
        if len(list(tmp_path.rglob("runs/*.npz"))) >= done:
            raise KeyboardInterrupt

    how = TINY | {"protocols": ["antnet"], "rivals": ["ospf"], "out": tmp_path}
    with caplog.at_level(logging.INFO, "antroute"), pytest.raises(KeyboardInterrupt):
        antroute.evaporation("classic/late-shortcut", **how, progress=interrupt)
    assert caplog.messages[-1].endswith(f"--out {tmp_path}")
    assert f"only {done} of 9 runs" in page(antroute.load(tmp_path), {}).html
    assert done != 1 or antroute.report.page(antroute.load(tmp_path))
    antroute.evaporation("classic/late-shortcut", **how)
    assert "Unfinished" not in page(antroute.load(tmp_path), {}).html


def test_runs_of_another_length_are_not_mixed_in(tmp_path):
    how = TINY | {"protocols": ["antnet"], "rivals": [], "out": tmp_path}
    antroute.evaporation("classic/late-shortcut", **how)
    with pytest.raises(antroute.InputError, match="a change to the longest period"):
        antroute.evaporation("classic/late-shortcut", **how | {"periods": [1, 2]})


def test_a_study_in_format_1_opens_whole(tmp_path):
    """Release 0.1 saved the folder. Never regenerate it."""
    folder = shutil.copytree(Path(__file__).with_name("format-1-evaporation"), tmp_path / "copy")
    study = antroute.load(folder)
    for part in study.by_rate, study.by_period:
        saved = pd.read_csv(part.folder / "runs.csv")
        pd.testing.assert_frame_equal(part.table()[saved.columns], saved)
    assert main(["report", str(folder)]) == 0
    html = (folder / "report.html").read_text(encoding="utf-8")
    assert "the first event recurs" in html and "12.5 ms" in html and "Unfinished" not in html


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"protocols": ["trail", "ospf"]}, "ospf has no evaporation"),
        ({"periods": [0]}, "periods: give at least one"),
        ({"periods": ["1 ms", "1 h"]}, "1/1000 of the longest"),
        ({"rivals": ["osfp"]}, "unknown protocol 'osfp'"),
    ],
)
def test_bad_input_is_refused(arguments, message):
    with pytest.raises(antroute.InputError, match=message):
        antroute.evaporation("classic/late-shortcut", **arguments)
