"""The lab's page, in Chromium by mouse, keyboard and touch, and in Firefox."""

import re
from pathlib import Path

import pytest
from browsers import LAPTOP, PHONE

import antroute

FAULTY = """import antroute

class Faulty(antroute.Protocol):
    def start(self):
        self.router.every(0.05, lambda: 1 / 0)
"""


@pytest.fixture
def enter(browser):
    """Open a lab's page, and fail afterwards if it threw or asked anyone else for anything."""
    tabs, trouble = [], []

    def open_page(lab, device=LAPTOP):
        tabs.append(tab := browser.new_page(**device))
        tab.set_default_timeout(20_000)
        tab.on("pageerror", lambda error: trouble.append(error))
        tab.on("request", lambda asked: asked.url == lab.url or trouble.append(asked.url))
        tab.goto(lab.url)
        tab.wait_for_selector("#clock:text('s'), #menu button:visible")
        return tab

    yield open_page
    for tab in tabs:
        tab.close()
    assert not trouble


def past(tab, seconds):
    tab.wait_for_function(f"() => parseFloat(clock.textContent) >= {seconds}")


def find(tab, name):
    tab.fill("#find", name)
    tab.press("#find", "Enter")


def tab_to(tab, selector):
    for _ in range(25):
        tab.keyboard.press("Tab")
        if tab.locator(f"{selector}:focus").count():
            return
    pytest.fail(f"Tab does not reach {selector}")


def save(tab):
    tab.click("#save")
    return Path(re.search("Saved as (.*)", tab.inner_text("#notice:has-text('Saved')"))[1])


def test_a_lesson_by_mouse_is_saved_with_the_totals_on_the_page(start, enter):
    tab = enter(start())
    tab.select_option("#speed", "100")
    find(tab, "a b (2)")
    tab.fill("[name=delay]", "25")
    tab.click("#change >> text=Change")
    find(tab, "<i>c")
    tab.click("#silence")
    tab.click("#step")
    past(tab, 25)
    tab.click("#repair")
    tab.click("#heat")
    tab.locator("footer input").first.fill("10")
    tab.press("#heat", "Escape")
    tab.click("#raise")
    tab.select_option("#speed", "10")
    tab.click("#step")
    past(tab, 27.5)
    result = antroute.run(save(tab), jobs=1)

    assert [episode.label for episode in result.episodes][1:] == [
        *("delay change of a – b", "silent failure of <i>c", "repair of <i>c"),
        *("hot spot at <i>c", "evaporation set to 1", "load up 50%"),
    ]
    assert (result.scenario.events[1].link[2], result.scenario.events[1].delay) == ("2", 0.025)
    for run in result.runs:
        totals = f"{run.delivered:,} delivered · {sum(run.dropped.values()):,} lost"
        tab.wait_for_selector(f".totals:text-is('{totals}')")


def test_the_keyboard_alone_cuts_a_link_and_plays(start, enter):
    tab = enter(start())
    press = tab.keyboard.press
    tab_to(tab, "canvas")
    for key in "ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown":
        if " – " not in tab.inner_text("#spoken"):
            press(key)
    press("x")
    tab.wait_for_selector("#repair:enabled")
    assert tab.inner_text("#picked") == tab.inner_text("#spoken")
    press("Space")
    past(tab, 0.3)
    tab_to(tab, "#repair")
    press("Enter")
    tab.wait_for_selector("#cut:enabled:focus")


def test_a_finger_chooses_a_scenario_and_cuts_a_link(start, enter):
    tab = enter(start(None), PHONE)
    tab.tap("text=A blocked path")
    tab.wait_for_selector("#clock:text('s')")
    canvas = tab.locator(".side canvas").first
    canvas.tap(position={"x": 62, "y": canvas.bounding_box()["height"] / 2})
    assert tab.inner_text("#picked") in ("nest – fork", "join – food")
    tab.tap("#cut")
    tab.tap("#step")
    tab.wait_for_selector(".totals:text-matches('^0 delivered · 3.. lost')")
    assert tab.evaluate("document.documentElement.scrollWidth") == 390


def test_two_tabs_share_a_run_that_survives_a_reload(start, enter):
    lab = start()
    one, other = enter(lab), enter(lab)
    for tab in one, other:
        find(tab, "d")
    one.click("#cut")
    other.wait_for_selector("#repair:enabled")
    other.click("#step")
    past(one, 0.25)

    def shown():
        chart = one.locator("#loss-chart").evaluate("canvas => canvas.toDataURL()")
        return one.inner_text("#clock"), one.locator(".totals").all_inner_texts(), chart

    one.wait_for_timeout(600)  # for the last reading
    before = shown()
    one.reload()
    past(one, 0.25)
    one.evaluate("() => new Promise(requestAnimationFrame)")
    assert shown() == before

    other.locator(".side select").last.select_option("static")
    one.wait_for_selector("#clock:text-is('0.00 s')")
    assert one.locator(".side select").last.input_value() == "static"
    lab.close()
    one.wait_for_selector("#notice:has-text('The lab has stopped')")


def test_a_protocol_that_raises_is_named_and_can_be_mended(start, enter, ring):
    (file := ring.with_name("faulty.py")).write_text(FAULTY)
    tab = enter(start(protocols=["faulty:Faulty", "ospf"]))
    tab.click("#play")
    assert "faulty.py, line 5" in tab.inner_text("#notice:has-text('ZeroDivisionError')")
    with pytest.raises(antroute.InputError, match="ZeroDivisionError"):
        antroute.run(save(tab), jobs=1)
    file.write_text(FAULTY.replace("1 / 0", "None"))
    tab.click("#restart")
    tab.wait_for_selector("#notice", state="hidden")
    tab.click("#step")
    past(tab, 0.25)


def test_firefox_cuts_steps_and_saves(start, firefox):
    def element(selector):
        return firefox.find_element("css selector", selector)

    def text(words):
        return firefox.find_element("xpath", f"//main//*[contains(text(), '{words}')]").text

    url = start().url
    firefox.navigate(url.partition("?")[0])
    assert "whole address" in element("body").text
    firefox.navigate(url)
    text("0.00 s")
    element("#find").send_keys("d\ue007")
    element("#cut").click()
    element("#repair:enabled")
    element("#step").click()
    text("0.25 s")
    firefox.refresh()
    text("0.25 s")
    element("#save").click()
    saved = antroute.load_scenario(re.search("Saved as (.*)", text("Saved as"))[1])
    assert [event.node for event in saved.events] == ["d"]
    firefox.navigate("about:blank")
