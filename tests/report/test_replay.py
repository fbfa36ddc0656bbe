"""The replay, as data, in a browser and as a GIF."""

import shutil
from base64 import b64decode
from dataclasses import replace
from io import BytesIO
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from browsers import LAPTOP, PHONE
from PIL import Image

import antroute
from antroute import report
from antroute.report.figures import animation
from antroute.report.html import replay
from antroute.report.html.comparison import page as comparison_page
from antroute.report.html.markup import Page

pytestmark = pytest.mark.filterwarnings("error")


def pixels(tab):
    return tab.locator(".side canvas").first.evaluate("canvas => canvas.toDataURL()")


def picture(canvas):
    address = canvas.evaluate("canvas => canvas.toDataURL()")
    return np.asarray(Image.open(BytesIO(b64decode(address.partition(",")[2]))))


def swipe(target, *fingers):
    """Move each finger between two points, given in pixels from the target's middle."""
    target.evaluate("node => node.scrollIntoView({block: 'center'})")
    box, touch = target.bounding_box(), target.page.context.new_cdp_session(target.page)
    middle = np.array([box["x"] + box["width"] / 2, box["y"] + box["height"] / 2])
    for step, spots in enumerate(middle + np.linspace(*np.swapaxes(fingers, 0, 1), 8)):
        points = [{"x": x, "y": y, "id": n} for n, (x, y) in enumerate(spots.tolist())]
        kind = "touchMove" if step else "touchStart"
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def find(tab, name):
    tab.fill("#find", name)
    tab.press("#find", "Enter")


def opened(result, visit, file, device=LAPTOP):
    file.write_text(comparison_page(result, {}).html, "utf-8")
    (tab := visit(file, device)).wait_for_selector(".side")
    return tab


class Forgetful(antroute.Protocol):
    """Data takes the shortest paths. The trails lie on every port, and fade by a known law."""

    def start(self):
        self.router.routes = self.router.plan.routes("hops")[:, self.router.arcs]

    @property
    def trails(self):
        return np.full(
            self.router.routes.shape, 8 * np.exp(-self.env.now) * (self.router.index > 0)
        )


@pytest.fixture(scope="module")
def fading():
    """A hub with twelve spokes, of which the first is doubled. The hub has no trails at all."""
    graph = nx.MultiGraph([("hub", f"spoke{n}") for n in (0, *range(12))])
    scenario = {
        "duration": 6,
        "network": {"topology": graph, "capacity": "1 Mbit/s", "delay": "2 ms"},
        "traffic": {"sources": ["spoke1"], "targets": ["spoke2"], "rate": "100 kbit/s"},
        "protocols": {"forgetful": {"kind": Forgetful}, "static": {}},
    }
    return antroute.run(scenario, jobs=1)


def test_strength_is_recorded_as_it_fades(fading):
    forgetful, static = (run.trace for run in fading.runs)
    spoke, times = fading.network.router("spoke1"), forgetful.frame_time[1:]
    assert forgetful.frame_strength[:, 0, spoke] == pytest.approx(8 * np.exp(-times), rel=1e-3)
    levels = replay.strengths(forgetful, np.array([0]), fading.network)
    expected = np.exp((times[0] - times) / 2)
    assert levels[:, 0, fading.network.first[spoke]] == pytest.approx(expected, rel=3e-3)
    assert np.array_equal(forgetful.frame_routes, static.frame_trails)
    assert static.frame_strength is None


def test_a_trail_fades_on_the_map_while_its_share_stays(fading, visit, tmp_path):
    tab = opened(fading, visit, tmp_path / "page.html")

    def glow(frame):
        tab.fill("#slider", str(frame))
        alpha = picture(tab.locator(".side canvas").first)[..., 3]
        return np.count_nonzero((alpha > 25) & (alpha < 90))

    assert glow(1) > 1.5 * glow(40) > 2 * glow(120)


def test_a_table_shows_the_port_in_use_and_leaves_the_controls_in_view(fading, visit, tmp_path):
    small = {"viewport": {"width": 1280, "height": 800}}
    tab = opened(fading, visit, tmp_path / "page.html", small)
    height = tab.locator("#replay").bounding_box()["height"]
    tab.select_option("#destination", label="spoke2")
    find(tab, "HUB")
    side = tab.locator(".side").first
    ports = side.locator("thead tr").first.locator("th").all_inner_texts()
    row = dict(zip(ports, side.locator(".chosen > *").all_inner_texts(), strict=True))
    assert row["via spoke2"] == "100%"
    assert ports[1:3] == ["via spoke0 (1)", "via spoke0 (2)"]
    assert "13 ports" in side.locator("small").inner_text()
    assert tab.locator("#replay").bounding_box()["height"] == height < 800

    rows = side.locator("tbody th").all_inner_texts()
    side.get_by_text("to spoke3").dblclick()
    assert side.locator("tbody th").all_inner_texts() == rows
    assert side.locator(".chosen th").inner_text() == "to spoke3"


def test_the_keyboard_alone_opens_and_closes_a_table(saved, visit):
    tab = visit(saved)
    tab.locator(".side canvas").first.focus()
    for key in "ArrowLeft", "ArrowUp", "Enter":
        tab.keyboard.press(key)
    name = tab.inner_text("#spoken")
    assert tab.locator(".router h3").first.inner_text() == f"Table of {name}"
    tab.keyboard.press("Escape")
    assert not tab.locator(".router").first.is_visible()
    whole = pixels(tab)
    tab.keyboard.press("+")
    assert pixels(tab) != whole
    tab.keyboard.press("0")
    assert pixels(tab) == whole


def test_a_finger_scrolls_without_choosing_and_two_zoom(fading, visit, tmp_path):
    tab = opened(fading, visit, tmp_path / "page.html", PHONE)
    find(tab, "hub")
    before = tab.input_value("#destination"), tab.inner_text("#clock")
    table, chart = tab.locator(".router .rows").first, tab.locator("#delay-chart")
    swipe(table, [(0, 45), (0, -45)])
    assert table.evaluate("box => box.scrollTop") > 0
    swipe(chart, [(30, -30), (30, 90)])
    assert (tab.input_value("#destination"), tab.inner_text("#clock")) == before
    swipe(tab.locator(".side canvas").first, [(-20, 0), (-90, 0)], [(20, 0), (90, 0)])
    assert tab.locator(".zoomed").count() == 1


def test_results_of_format_1_replay_their_shares(visit, tmp_path):
    stored = Path(__file__).parents[1] / "study" / "format-1"
    (result, _) = antroute.load(shutil.copytree(stored, tmp_path / "results"))
    tab = opened(result, visit, tmp_path / "page.html")
    assert "hold only each trail’s share" in tab.inner_text("#about-replay")
    find(tab, result.network.names[0])
    assert "100%" in tab.locator(".router td").all_inner_texts()


def test_a_long_runs_clock_is_in_hours(comparison, visit, tmp_path):
    day = comparison.scenario.model_copy(update={"duration": 86400.0})
    (file := tmp_path / "day.html").write_text(
        '<meta charset="utf-8">' + replay.replay_html(replace(comparison, scenario=day)), "utf-8"
    )
    (tab := visit(file)).wait_for_selector(".side")
    tab.fill("#slider", "23")
    assert tab.inner_text("#clock") == "4 h 36 min"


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


def test_a_routers_table_is_the_true_one(comparison, saved, visit):
    tab = visit(saved)
    tab.wait_for_selector(".side")
    side = tab.locator(".side").last
    side.locator("select").select_option(label="ospf")
    tab.select_option("#destination", label="</script>")
    find(tab, "<script>")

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
    tab = opened(replace(comparison, runs=runs), visit, tmp_path / "gap.html")
    ink = picture(tab.locator("#delay-chart"))[19:88, :, 3]
    assert [ink[:, int(t / 12 * ink.shape[1])].any() for t in (10, 11.5)] == [False, True]


def test_a_large_replay_keeps_fewer_destinations(comparison, monkeypatch, visit, tmp_path):
    monkeypatch.setattr(replay, "TRAIL_BYTES", 4 * 120 * comparison.network.arcs * 2)
    assert len(replay.replay_data(comparison)["watched"]) == 2
    tab = opened(comparison, visit, tmp_path / "page.html")
    assert "Trails are kept for the 2 most affected" in tab.inner_text("#about-replay")


def test_ants_walk_along_links_that_join(comparison):
    network, journeys = comparison.network, replay.journeys(comparison.runs[0].trace.ant_hops)
    assert len(journeys) > 50
    for _, arcs in journeys:
        assert np.array_equal(network.target[arcs[:-1]], network.source[arcs[1:]])


def test_a_gif_moves_and_is_thinned_to_its_limit(comparison, tmp_path, monkeypatch):
    monkeypatch.setattr(animation, "MOST_BYTES", 100_000)
    monkeypatch.setattr(replay, "opening_frame", lambda *_: 70)
    file = report.gif(comparison, tmp_path / "replay.gif")
    assert file.stat().st_size < 100_000
    with Image.open(file) as gif:
        assert 2 < gif.n_frames < 60
