import pytest
from report.browsing import command

pytestmark = pytest.mark.filterwarnings("error")


def test_a_failure_ranking_has_a_page(tmp_path, visit):
    (tmp_path / "line.csv").write_text(
        "source,target,capacity_bps,delay_s\n<b>,b,1e6,0.001\nb,c,1e6,0.001\n"
    )
    (tmp_path / "matrix.csv").write_text("source,target,rate_bps\n<b>,b,3e5\nb,c,1e5\n")
    scenario = tmp_path / "line.toml"
    scenario.write_text(
        'duration = 10\nnetwork.topology = "line.csv"\ntraffic.matrix = "matrix.csv"\n'
    )
    command("failures", scenario, "--protocol", "ospf", "--jobs", 1, "--out", tmp_path / "out")
    tab = visit(command("report", tmp_path / "out")["path"])
    assert tab.inner_text(".finding") == (
        "Of 2 failures, the worst for ospf is <b> – b, with 75% of the demand lost "
        "(75% has no path left)."
    )
    assert tab.locator("img").count() == 1
