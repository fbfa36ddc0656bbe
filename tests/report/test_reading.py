"""Reading a page: its tables, terms and figures, by touch and by keyboard, in two browsers."""

import pytest
from browsers import PHONE

from antroute.report.html import markup
from antroute.report.html.terms import prose
from antroute.report.text.glossary import TERMS
from antroute.report.text.tables import TextTable

RISING = ["-2 ± 3 ms", "900 µs", "12.3 ± 0.4 ms", "187 ms (0 to 861)", "1,000 s", "2.5 h", "never"]
DELAYS = [*(RISING[at] for at in (3, 6, 0, 5, 2, 4, 1)), *["–"] * 7]
LOST = ["2 billion", "44,703", "1.5 million", *["0"] * 11]
ENTER, ESCAPE = "\ue007", "\ue00c"  # as WebDriver names them


@pytest.fixture(scope="module")
def sheet(tmp_path_factory):
    header = ["link", "protocol", "mean delay", "packets lost", *["stretch"] * 5, "odd <one>"]
    rows = [
        [f"r{n} – r{n + 1}", "ospf", delay, lost, *["1.04 ± 0.01"] * 6]
        for n, (delay, lost) in enumerate(zip(DELAYS, LOST, strict=True))
    ]
    content = TextTable("Links", header, rows, labels=2, terms={"odd <one>": '"<b>&'})
    file = tmp_path_factory.mktemp("sheet") / "page.html"
    page = markup.document("", "", "", "Loss was low.", [markup.table(content)])
    file.write_text(page.html, "utf-8")
    return file


def column(tab, number):
    return tab.locator(f"tbody tr:visible > :nth-child({number})").all_inner_texts()


def test_the_keyboard_alone_explains_searches_and_sorts(sheet, visit):
    tab = visit(sheet)

    def press(*keys):
        for key in keys:
            tab.keyboard.press(key)

    press("Tab", "Enter")
    assert tab.inner_text("#tip span") == TERMS["loss"]
    press("Escape")
    assert not tab.is_visible("#tip")
    press("Tab", *"R12")
    assert column(tab, 1) == ["r11 – r12", "r12 – r13"]
    press(*" - r11")
    assert (column(tab, 1), tab.inner_text("output")) == (["r11 – r12"], "1 of 14 rows")
    press("Control+a", "Delete", *["Tab"] * 4, "Enter")
    assert column(tab, 3) == RISING + ["–"] * 7
    press("Space")
    assert column(tab, 3) == RISING[::-1] + ["–"] * 7
    press("Enter")
    assert column(tab, 3) == DELAYS
    press("Tab", "Tab", "Enter", "Enter")
    assert column(tab, 4)[:3] == ["2 billion", "1.5 million", "44,703"]


def test_a_finger_scrolls_the_figures_past_the_names_and_opens_a_term(sheet, visit):
    tab = visit(sheet, PHONE)
    name, protocol, first = (tab.locator("tbody tr > *").nth(n) for n in range(3))
    before = [cell.bounding_box() for cell in (name, protocol, first)]
    finger, y = tab.context.new_cdp_session(tab), before[0]["y"] + 60
    for kind, xs in ("touchStart", [350]), ("touchMove", range(330, 100, -20)):
        for x in xs:
            finger.send(
                "Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y}]}
            )
    finger.send("Input.dispatchTouchEvent", {"type": "touchCancel", "touchPoints": []})
    tab.wait_for_function("() => document.querySelector('.rows').scrollLeft > 100")
    for cell, box in (name, before[0]), (protocol, before[1]):
        assert cell.bounding_box()["x"] == pytest.approx(box["x"], abs=1)
    assert first.bounding_box()["x"] < before[2]["x"] - 100

    ask = tab.locator(".ask").last
    ask.tap()
    assert tab.inner_text("#tip").split() == ["odd", "<one>", '"<b>&']
    tip, target = tab.locator("#tip").bounding_box(), ask.bounding_box()
    assert 0 <= tip["x"] <= 390 - tip["width"]
    assert 0 < tip["y"] - target["y"] < 50
    assert min(target["width"], target["height"]) >= 24
    tab.tap(".kind")
    assert not tab.is_visible("#tip")


def test_a_phone_gets_the_narrow_figures_and_every_heading_is_explained(saved, visit):
    tab = visit(saved, PHONE)
    assert tab.evaluate("document.documentElement.scrollWidth") == 390
    widths = tab.locator("figure img").evaluate_all(
        "images => images.map(image => [image.naturalWidth, image.clientWidth])"
    )
    assert len(widths) == 4
    for drawn, shown in widths:  # text of 8 points, at 210 dots to the inch
        assert 8 / 72 * 210 * shown / drawn >= 11
    headings = tab.locator(".rows thead th:not(.label)")
    assert set(headings.all_inner_texts()) <= set(tab.locator("dt").all_inner_texts())
    assert headings.count() == headings.locator(".ask").count()


def test_prose_marks_code_and_a_terms_first_use():
    html = prose("`<a>` lossless loss, loss and Seeds")
    assert html.startswith("<code>&lt;a&gt;</code> lossless <a ")
    assert (html.count("<a "), html.endswith(">Seeds</a>")) == (2, True)


def test_firefox_explains_searches_and_sorts(sheet, firefox):
    def find(selector):
        return firefox.find_element("css selector", selector)

    firefox.navigate(sheet.as_uri())
    find(".finding .term").send_keys(ENTER)
    assert find("#tip span").text == TERMS["loss"]
    find(".finding .term").send_keys(ESCAPE)
    assert not find("#tip").is_displayed()
    find("th:nth-child(3) button").click()
    assert find("tbody td").text.split() == RISING[0].split()
    find("input").send_keys("r12")
    assert find("output").text == "2 of 14 rows"


def test_firefox_shows_a_whole_report(comparison, saved, firefox):
    firefox.navigate(f"file://{saved}")
    assert firefox.find_element("css selector", "h1").text == comparison.scenario.name
    assert firefox.find_element("css selector", "#replay canvas").is_displayed()
    assert firefox.execute_script("return [...document.images].every(i => i.naturalWidth > 0)")
