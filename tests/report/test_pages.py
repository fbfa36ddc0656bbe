"""The reports as files, and in a real browser."""

import shutil
from dataclasses import replace

import pytest
from report.browsing import command

import antroute
from antroute import InputError, report
from antroute.cli import main
from antroute.report.html import evaporation, markup, sweep
from antroute.report.html.comparison import page as comparison_page
from antroute.report.text.tables import TextTable
from antroute.results.statistics import Estimate
from antroute.studies.paper import Reading, Reproduction

pytestmark = pytest.mark.filterwarnings("error")


def test_the_command_writes_the_figures_and_a_page_without_local_paths(comparison, saved):
    names = {file.name for file in comparison.folder.glob("*.png")}
    assert names == {"over-time.png", "delays.png", "link-load.png", "trails.png"}
    assert saved == str(comparison.folder / "report.html")
    assert str(comparison.folder) not in (comparison.folder / "report.html").read_text("utf-8")


def test_names_stay_text(comparison, saved, visit):
    tab = visit(saved)
    tab.wait_for_selector(".side")
    assert tab.inner_text("h1") == comparison.scenario.name
    assert tab.locator("img").count() == 4
    assert set(tab.locator("#destination option").all_inner_texts()) == {*comparison.network.names}
    assert tab.locator(".rows").first.locator("tbody th").all_inner_texts()[:3] == (
        comparison.protocols
    )


def test_a_phone_needs_no_sideways_scrolling(saved, visit):
    tab = visit(saved)
    tab.set_viewport_size({"width": 360, "height": 740})
    tab.wait_for_selector(".side")
    assert tab.evaluate("document.documentElement.scrollWidth") == 360


def test_a_sweep_has_a_page(grid, visit):
    tab = visit(command("report", grid.folder)["path"])
    assert tab.locator("img").count() == 2
    assert tab.locator(".rows").first.locator("tbody tr").count() == 3 * len(grid)
    assert "ospf’s loss was lower than static’s at every point" in grid._repr_html_()


def test_a_sweeps_tables_fit_a_laptop_with_columns_to_spare(visit, tmp_path):
    header = ["protocols.trail.evaporation", "network.capacity", "protocol", "packets lost"]
    header += ["unnoticed", "loss", "peak load", "mean delay", "recovery", "adaptation"]
    row = ["0.005", "100 Mbit/s", "ospf-tuned", *["44,703,033 ± 2,015,000"] * 2]
    row += ["0.00871 ± 0.00052%", "112.5 ± 1.2%", "7.131 ± 0.012 ms"]
    row += ["12.3 ± 10.4 s, never in 2 of 10"] * 2
    parts = [markup.table(TextTable("", header, [row], labels=3), {"ospf-tuned": "red"})]
    (file := tmp_path / "wide.html").write_text(
        markup.document("", "", "", "", parts).html, "utf-8"
    )
    tab = visit(file)
    assert tab.locator("tbody tr > *").all_inner_texts() == row
    assert tab.locator(".rows").evaluate("box => box.scrollWidth - box.clientWidth") == 0


@pytest.mark.parametrize(
    ("lost", "count"), [("ospf*seed2", "5 of 6"), ("ospf*", "4 of 6"), ("none", None)]
)
def test_a_run_with_runs_missing_says_so(comparison, tmp_path, lost, count):
    folder = shutil.copytree(comparison.folder, tmp_path / "copy")
    for file in (folder / "runs").glob(f"{lost}.npz"):
        file.unlink()
    result = antroute.load(folder)
    for html in comparison_page(result, {}).html, result._repr_html_():
        assert f"Unfinished: only {count} runs" in html if count else "Unfinished" not in html


def test_protocols_left_out_by_choice_are_not_missing(comparison):
    chosen = replace(comparison, runs=tuple(comparison.runs_of("ospf")))
    assert "Unfinished" not in comparison_page(chosen, {}).html


def test_a_sweep_counts_the_points_that_never_began(scenario, tmp_path):
    vary = {"network.capacity": [1e6, "10 Mbit/s", "2e6"]}
    result = antroute.sweep(scenario, vary, protocols=["ospf"], seeds=1, jobs=1, out=tmp_path)
    assert sweep.figures(result)["curves"].axes[0].get_xticks().tolist() == [1e6, 2e6, 1e7]
    next((tmp_path / "runs").glob("*.npz")).unlink()
    assert "Unfinished: only 2 of 3 runs" in sweep.page(antroute.load(tmp_path), {}).html


def test_an_evaporation_study_draws_a_rate_given_as_text_and_counts_every_part(scenario, tmp_path):
    how = {"protocols": ["antnet"], "rivals": [], "seeds": 1, "jobs": 1, "out": tmp_path}
    result = antroute.evaporation(scenario, rates=[0.5], periods=[2], **how)
    points = (result.by_rate[0], replace(result.by_rate[1], settings={result.RATE: ".5"}))
    result = replace(result, by_rate=replace(result.by_rate, comparisons=points))
    panels = evaporation.figures(result)["trails"].axes
    assert [axes.get_ylabel() for axes in panels] == ["antnet at 0", "antnet at 0.5"]
    next((tmp_path / "by-period" / "runs").glob("*.npz")).unlink()
    assert "only 5 of 6 runs" in evaporation.page(antroute.load(tmp_path), {}).html


def test_a_sweep_of_networks_gives_the_range_of_their_sizes(scenario):
    vary = {"network.topology": ["simplenet", "nsfnet"]}
    result = antroute.sweep(scenario | {"events": []}, vary, protocols=["ospf"], seeds=1, jobs=1)
    assert "8 to 14 routers, 9 to 21 links" in sweep.page(result, {}).html


def test_a_large_weight_is_listed_whole(tmp_path, capsys):
    (tmp_path / "n.csv").write_text("source,target,capacity_bps,delay_s,weight\na,b,1,1,16777215\n")
    assert main(["info", str(tmp_path / "n.csv"), "--links"]) == 0
    assert "16,777,215" in capsys.readouterr().out


def test_the_papers_experiments_have_a_page(tmp_path, visit):
    readings = tuple(
        Reading(8, None, label, "throughput_bps", 10e6, Estimate(ours, None, 1))
        for label, ours in [("antnet", 9.6e6), ("spf", 9.4e6)]
    )
    tab = visit(report.save(Reproduction(readings), tmp_path)[-1])
    assert tab.inner_text(".finding").startswith("1 of 2 targets are met")
    assert tab.locator("h2").all_inner_texts() == ["Figure 8", "Glossary"]
    assert tab.locator("img").count() == 1


def test_what_cannot_be_done_is_refused(comparison, grid, tmp_path, capsys):
    with pytest.raises(InputError, match=r"ends in \.gif"):
        report.gif(comparison, tmp_path / "scenario.toml")
    with pytest.raises(InputError, match="no report shows a dict"):
        report.save({}, tmp_path)
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="cannot write"):
        report.write(tmp_path / "file" / "report.html", b"")
    for arguments, message in [
        ([tmp_path], "holds no antroute results"),
        ([grid.folder, "--gif", "a.gif"], "--gif needs the results of `antroute run`"),
        ([comparison.folder, "--protocol", "osfp"], "did you mean 'ospf'"),
    ]:
        assert main(["report", *map(str, arguments)]) == 2
        assert message in capsys.readouterr().err
