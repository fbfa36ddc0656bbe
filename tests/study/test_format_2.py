"""The `format-2` folders were saved by release 0.2.0. Never regenerate them."""

import shutil
from io import StringIO
from pathlib import Path

import pandas as pd
import pytest

import antroute
from antroute.cli import main

HERE = Path(__file__).parent
OF_A_SWEEP = {"runs", "incidents", "summary", "links", "pairs"}


@pytest.mark.parametrize(
    ("name", "part", "tables"),
    [
        ("", "", OF_A_SWEEP | {"differences", "series", "link_series", "flows", "observed"}),
        ("-sweep", "", OF_A_SWEEP | {"series"}),
        *(("-evaporation", own, OF_A_SWEEP) for own in ("by_rate", "by_period", "still", "rivals")),
        ("-failures", "", {"failures", "links", "pairs", "upgrades"}),
    ],
)
def test_every_table_is_as_it_was_saved(name, part, tables):
    found = antroute.load(HERE / f"format-2{name}")
    found = getattr(found, part) if part else found
    for kind in tables:
        saved = pd.read_csv(found.folder / f"{kind}.csv")
        table = pd.read_csv(StringIO(found.table(kind).to_csv(index=False)))
        pd.testing.assert_frame_equal(table[saved.columns], saved, check_dtype=False, obj=kind)


def test_what_no_table_holds():
    run = antroute.load(HERE / "format-2")
    assert (run.stored_format, run.protocols) == (2, ["trail", "ospf"])
    assert run.network.risks.count(("duct",)) == 4
    assert run.scenario.events[0].link == ["a", "b"]
    assert run.runs[0].trace.frame_strength.max() > 0

    sweep = antroute.load(HERE / "format-2-sweep")
    assert sweep.vary == {"network.buffer": [2, "50 ms"]}
    assert sweep[0].bounds.peak_utilisation == pytest.approx(450 / 500)

    plan = antroute.load(HERE / "format-2-failures")
    assert (plan.target, plan.passes) == (0.8, {"ospf": False})
    assert plan.crossing("a", "c").on_link_bps.tolist() == [450e3]


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        ("", "mean completion time"),
        ("-sweep", "50 ms"),
        ("-evaporation", "trail-adaptive"),
        ("-failures", "risk duct"),
    ],
)
def test_each_gives_its_report(name, shown, tmp_path):
    copy = shutil.copytree(HERE / f"format-2{name}", tmp_path / "copy")
    assert main(["report", str(copy)]) == 0
    assert shown in (copy / "report.html").read_text(encoding="utf-8")
