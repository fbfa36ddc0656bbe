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
    assert tab.inner_text(".finding").startswith("Pass: under ospf, every link stays within 100%")
    assert "at most 300 kbit/s, when <b> – b fails" in tab.inner_text("main")
    assert tab.locator("img").count() == 2


def test_single_links_stay_on_the_page_and_are_found_by_either_end(tmp_path, visit, monkeypatch):
    monkeypatch.setattr("antroute.report.text.failures.ROWS_ON_PAGE", 3)
    words = "--protocol", "ospf", "--depth", 2, "--no-optimum", "--jobs", 1, "--out", tmp_path
    command("failures", "geant", *words)
    tab = visit(tmp_path / "report.html")
    rows = tab.get_by_role("region", name="Failures", exact=True).locator("tbody tr:visible")
    assert rows.count() == 1 + 36
    tab.get_by_label("Search Failures").fill("uk1.uk ie1.ie –")
    assert any("ie1.ie – uk1.uk" in text for text in rows.all_inner_texts())
    assert rows.count() < 12
