"""The replay, as data, in a browser and as a GIF."""

from base64 import b64decode
from dataclasses import replace
from io import BytesIO

import numpy as np
import pytest
from PIL import Image

from antroute import report
from antroute.report.figures import animation
from antroute.report.html import replay
from antroute.report.html.comparison import page as comparison_page
from antroute.report.html.markup import Page

pytestmark = pytest.mark.filterwarnings("error")


def pixels(tab):
    return tab.locator(".side canvas").first.evaluate("canvas => canvas.toDataURL()")


def click_router(tab, data, name):
    canvas = tab.locator(".side canvas").first
    width, height = canvas.evaluate("canvas => [canvas.clientWidth, canvas.clientHeight]")
    scale = min((width - 64) / data["width"], (height - 56) / data["height"])
    x, y = data["points"][data["names"].index(name)]
    canvas.click(position={"x": width / 2 + x * scale, "y": height / 2 - y * scale})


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


def test_a_notebooks_frame_holds_a_working_replay(comparison, saved, visit, tmp_path):
    frame = Page((comparison.folder / "report.html").read_text("utf-8"))._repr_html_()
    cell = tmp_path / "cell.html"
    cell.write_text(f'<meta charset="utf-8">{comparison._repr_html_()}{frame}', "utf-8")
    tab = visit(cell)
    assert tab.locator("tbody th").all_inner_texts()[:3] == comparison.protocols
    tab.frame_locator("iframe").locator(".side").last.wait_for()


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
