"""Redraw the pictures in this folder: `python plots/redraw.py [GROUP ...]`, by default all.

README.md here lists the groups.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import closing
from io import BytesIO
from pathlib import Path

import numpy as np
from PIL import Image
from scipy.spatial import KDTree

import antroute
from antroute import cli, plots, report
from antroute.drawing.style import png
from antroute.report.figures.paper import beside_the_paper
from antroute.report.html import evaporation as evaporation_page
from antroute.scenario.reading import ready_scenarios

FOLDER = Path(__file__).parent
EXACT_COLOURS = 48

# By picture: the figure that `antroute solve` saves, its file beneath ANTROUTE_DATA, and options.
SOLVED = {
    "colouring": ("solution", "dimacs/DSJC125.5.col", "--time 10"),
    "open-shop": ("solution", "openshop/ta10x10_1os.txt", "--problem open-shop --time 10"),
    "partition": ("solution", "partition/3elt.graph", "--parts 8 --imbalance 0.05 --time 10"),
    "qap": ("solution", "qaplib/nug30.dat", "--time 10"),
    "dynamic-tsp-evaporation": (
        "evaporation",
        "tsplib/kroA200.tsp",
        "--problem dynamic-tsp --magnitude 0.1 --changes 30 --evaporation 0.02,0.2,0.8 --seeds 2",
    ),
}


def save(name: str, picture: bytes) -> None:
    """With a palette, for a third of the size. The commonest colours, the fills, stay exact."""
    image = Image.open(BytesIO(picture)).convert("RGB")
    common = [colour for _, colour in sorted(image.getcolors(1 << 24))[-EXACT_COLOURS:]]
    others = image.quantize(256 - EXACT_COLOURS, Image.Quantize.MAXCOVERAGE).getpalette()
    palette = np.vstack([common, np.reshape(others, (-1, 3))]).astype(np.uint8)
    reduced = Image.fromarray(KDTree(palette).query(np.asarray(image))[1].astype(np.uint8))
    reduced.putpalette(palette.tobytes())
    reduced.save(FOLDER / f"{name}.png", optimize=True)


def geant() -> None:
    result = antroute.run("geant")
    for draw in plots.over_time, plots.delays, plots.link_load, plots.trails:
        save(f"geant-{draw.__name__.replace('_', '-')}", png(draw(result)))
    report.gif(result, FOLDER / "geant-replay.gif")
    print(result, end="\n\n")


def lab() -> None:
    """A screenshot, which needs Playwright and Chromium."""
    from playwright.sync_api import sync_playwright

    with closing(antroute.open_lab("geant", browser=False)) as own, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        tab = browser.new_page(viewport={"width": 1280, "height": 880}, device_scale_factor=1.5)
        tab.goto(own.url)
        tab.click("#play")
        tab.select_option("#share", "0.25")
        for time, place, button in (
            (5, "de1.de", "#heat"),
            (11, "ch1 fr1", "#cut"),
            (19, "", "#play"),
        ):
            tab.wait_for_function(f"() => parseFloat(clock.textContent) > {time}", timeout=120_000)
            if place:
                tab.fill("#find", place)
                tab.press("#find", "Enter")
            tab.click(button)
        save("lab", tab.screenshot(full_page=True))


def failures() -> None:
    result = antroute.failures("geant", protocols=["ospf"], target="80%")
    save("failures", png(plots.capacity_map(result)))


def timelines(group: str) -> None:
    for name in ready_scenarios():
        if name.startswith(f"{group}/"):
            result = antroute.run(name)
            save(name.replace("/", "-"), png(plots.over_time(result)))
            print(result, end="\n\n")


def classic() -> None:
    timelines("classic")


def steady() -> None:
    timelines("steady")


def evaporation() -> None:
    study = antroute.evaporation("steady/drifting-costs", seeds=5)
    figures = evaporation_page.figures(study)
    save("evaporation-periods", png(figures["periods"]))
    save("evaporation-costs", png(figures["costs-1"]))
    print(study, end="\n\n")


def learning() -> None:
    script = FOLDER.parent / "benchmarks" / "learning.py"
    for study in "bias", "bridge":
        subprocess.run([sys.executable, script, study, "--plots", FOLDER], check=True)


def solver() -> None:
    if not (data := os.environ.get("ANTROUTE_DATA")):
        print(f"Left as they are, since ANTROUTE_DATA is not set: {', '.join(SOLVED)}")
        return
    for name, (figure, file, options) in SOLVED.items():
        with tempfile.TemporaryDirectory() as out:
            if status := cli.main(["solve", f"{data}/{file}", *options.split(), "--out", out]):
                sys.exit(status)
            save(name, next(Path(out).glob(f"*/{figure}.png")).read_bytes())


def paper() -> None:
    save("paper", png(beside_the_paper(antroute.reproduce_paper())))


GROUPS = {
    f.__name__: f
    for f in (geant, lab, failures, classic, steady, evaporation, learning, solver, paper)
}

if __name__ == "__main__":
    if not set(chosen := sys.argv[1:] or GROUPS) <= set(GROUPS):
        sys.exit(f"choose from {', '.join(GROUPS)}")
    for group in chosen:
        GROUPS[group]()
