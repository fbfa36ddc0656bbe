"""The reports as files, and in a real browser."""

import json
import shutil
from base64 import b64decode
from contextlib import redirect_stdout
from dataclasses import replace
from io import BytesIO, StringIO

import networkx as nx
import numpy as np
import pytest
from PIL import Image

import antroute
from antroute import InputError, report
from antroute.cli import main
from antroute.report.figures import animation
from antroute.report.html import evaporation, markup, replay, sweep
from antroute.report.html.comparison import page as comparison_page
from antroute.report.html.markup import Page
from antroute.report.text.tables import TextTable
from antroute.results.statistics import Estimate
from antroute.studies.paper import Reading, Reproduction

pytestmark = pytest.mark.filterwarnings("error")

OFFLINE = (
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"),
    *("--disable-component-update", "--disable-sync"),
)


def command(*arguments):
    with redirect_stdout(StringIO()) as out:
        assert main([*map(str, arguments), "--json"]) == 0
    return json.loads(out.getvalue())


@pytest.fixture(scope="module")
def saved(comparison):
    return command("report", comparison.folder)["path"]


@pytest.fixture(scope="module")
def browser():
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not on PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=OFFLINE)


@pytest.fixture
def visit(browser):
    """Open a file, and fail afterwards if it logged, threw, alerted or asked for anything."""
    tab, trouble = browser.new_page(viewport={"width": 1280, "height": 900}), []
    for event in ("console", "pageerror", "dialog"):
        tab.on(event, lambda what: trouble.append(what))
    tab.on("request", lambda asked: asked.is_navigation_request() or trouble.append(asked.url))
    yield lambda file: (tab.goto(f"file://{file}"), tab)[1]
    tab.close()
    assert not trouble


def pixels(tab):
    return tab.locator(".side canvas").first.evaluate("canvas => canvas.toDataURL()")


def click_router(tab, data, name):
    canvas = tab.locator(".side canvas").first
    width, height = canvas.evaluate("canvas => [canvas.clientWidth, canvas.clientHeight]")
    scale = min((width - 64) / data["width"], (height - 56) / data["height"])
    x, y = data["points"][data["names"].index(name)]
    canvas.click(position={"x": width / 2 + x * scale, "y": height / 2 - y * scale})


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


def test_the_slider_and_play_move_the_replay(saved, visit):
    tab = visit(saved)
    tab.wait_for_selector(".side")
    before = pixels(tab)
    tab.fill("#slider", "60")
    assert tab.inner_text("#clock") == "6.0 s"
    assert pixels(tab) != before
    with_ants = pixels(tab)
    tab.uncheck("#ants")
    assert pixels(tab) != with_ants
    tab.fill("#slider", "118")
    tab.click("#play")
    tab.wait_for_selector("#clock:text-is('12.0 s')")
    tab.wait_for_selector("#play:text-is('Play')")


def test_a_click_shows_the_routers_true_table(comparison, saved, visit):
    tab = visit(saved)
    tab.wait_for_selector(".side")
    side = tab.locator(".side").last
    side.locator("select").select_option(label="ospf")
    tab.select_option("#destination", label="</script>")
    click_router(tab, replay.replay_data(comparison), "<script>")

    def row(selector):
        ports = side.locator("thead tr").first.locator("th").all_inner_texts()
        return dict(zip(ports, side.locator(selector).all_inner_texts(), strict=True))

    tab.fill("#slider", "30")
    assert row(".chosen > *") == {"port": "to </script>", "via </script>": "100%", "via <!--": "·"}
    tab.fill("#slider", "70")  # the ring is cut, so the way is round it
    assert row(".chosen > *") == {"port": "to </script>", "via </script>": "·", "via <!--": "100%"}
    network, trace = comparison.network, comparison.runs_of("ospf")[0].trace
    onward = (network.source == network.router("<script>")) & trace.frame_working[69]
    load = f"{100 * float(trace.frame_utilisation[69, onward][0]):.0f}%"
    assert row("thead tr + tr > *") == {
        "port": "link load",
        "via </script>": "down",
        "via <!--": load,
    }


def test_a_phone_needs_no_sideways_scrolling(saved, visit):
    tab = visit(saved)
    tab.set_viewport_size({"width": 360, "height": 740})
    tab.wait_for_selector(".side")
    assert tab.evaluate("document.documentElement.scrollWidth") == 360


def test_a_notebooks_frame_holds_a_working_replay(comparison, saved, visit, tmp_path):
    frame = Page((comparison.folder / "report.html").read_text("utf-8"))._repr_html_()
    cell = tmp_path / "cell.html"
    cell.write_text(f'<meta charset="utf-8">{comparison._repr_html_()}{frame}', "utf-8")
    tab = visit(cell)
    assert tab.locator("tbody th").all_inner_texts()[:3] == comparison.protocols
    tab.frame_locator("iframe").locator(".side").last.wait_for()


def test_a_sweep_has_a_page(grid, visit):
    tab = visit(command("report", grid.folder)["path"])
    assert tab.locator("img").count() == 2
    assert tab.locator(".rows").first.locator("tbody tr").count() == 3 * len(grid)
    assert "mean delay ranged from" in grid._repr_html_()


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


def test_an_evaporation_study_draws_a_rate_given_as_text_and_counts_both_halves(scenario, tmp_path):
    how = {"protocols": ["antnet"], "seeds": 1, "jobs": 1, "out": tmp_path}
    result = antroute.evaporation(scenario, rates=[0.5], periods=[2], **how)
    points = (result.by_rate[0], replace(result.by_rate[1], settings={result.RATE: ".5"}))
    result = replace(result, by_rate=replace(result.by_rate, comparisons=points))
    panels = evaporation.figures(result)["trails"].axes
    assert [axes.get_ylabel() for axes in panels] == ["antnet at 0", "antnet at 0.5"]
    next((tmp_path / "by-period" / "runs").glob("*.npz")).unlink()
    assert "only 3 of 4 runs" in evaporation.page(antroute.load(tmp_path), {}).html


def test_a_sweep_of_networks_gives_the_range_of_their_sizes(scenario):
    vary = {"network.topology": ["simplenet", "nsfnet"]}
    result = antroute.sweep(scenario | {"events": []}, vary, protocols=["ospf"], seeds=1, jobs=1)
    assert "8 to 14 routers, 9 to 21 links" in sweep.page(result, {}).html


def test_the_delay_chart_breaks_where_nothing_was_delivered(comparison, visit, tmp_path):
    run = comparison.runs_of("ospf")[0]
    delivered = np.where(abs(run.trace.time[1:] - 10) < 1, 0, run.trace.delivered)
    runs = (replace(run, trace=replace(run.trace, delivered=delivered)),)
    file = tmp_path / "gap.html"
    file.write_text(comparison_page(replace(comparison, runs=runs), {}).html, "utf-8")
    tab = visit(file)
    tab.wait_for_selector(".side")
    address = tab.locator("#chart").evaluate("canvas => canvas.toDataURL()")
    ink = np.asarray(Image.open(BytesIO(b64decode(address.partition(",")[2]))))[14:53, :, 3]
    assert [ink[:, int(t / 12 * ink.shape[1])].any() for t in (10, 11.5)] == [False, True]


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
    assert tab.locator("h2").all_inner_texts() == ["Figure 8"]
    assert tab.locator("img").count() == 1


def test_the_solver_has_a_page_that_its_folder_can_remake(tmp_path, visit):
    instance, edges = tmp_path / "five.col", nx.mycielski_graph(5).edges  # it needs five colours
    instance.write_text("p edge 23 71\n" + "".join(f"e {a + 1} {b + 1}\n" for a, b in edges))
    options = "--iterations", 2, "--seeds", 2, "--evaporation", "0.1,0.5"
    command("solve", instance, *options, "--out", tmp_path)
    file = tmp_path / "five-1" / "report.html"
    written = file.read_bytes()
    file.unlink()
    tab = visit(command("report", file.parent)["path"])
    assert file.read_bytes() == written
    assert "found a solution of cost 5 " in tab.inner_text(".finding")
    rows = tab.locator(".rows").first.locator("tbody th").all_inner_texts()
    assert [row.partition(", ")[2] for row in rows] == ["evaporation 0.1", "evaporation 0.5"]
    assert tab.locator("img").count() == len(list(file.parent.glob("*.png"))) > 0


def test_a_large_replay_keeps_fewer_destinations(comparison, monkeypatch):
    monkeypatch.setattr(replay, "TRAIL_BYTES", 3 * 120 * comparison.network.arcs * 2)
    assert len(replay.replay_data(comparison)["watched"]) == 2
    assert "Trails are kept for the 2 most affected" in replay.replay_html(comparison)


def test_ants_walk_along_links_that_join(comparison):
    network, journeys = comparison.network, replay.journeys(comparison.runs[0].trace)
    assert len(journeys) > 50
    for _, arcs in journeys:
        assert np.array_equal(network.target[arcs[:-1]], network.source[arcs[1:]])


def test_a_gif_moves_and_is_thinned_to_its_limit(comparison, tmp_path, monkeypatch):
    monkeypatch.setattr(animation, "MOST_BYTES", 100_000)
    monkeypatch.setattr(animation, "opening_frame", lambda *_: 70)
    file = report.gif(comparison, tmp_path / "replay.gif")
    assert file.stat().st_size < 100_000
    with Image.open(file) as gif:
        assert 2 < gif.n_frames < 60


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
