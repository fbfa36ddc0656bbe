"""The report's size, the time to write it, and the frame rate of its replay in Chromium.

Give it a folder to keep the simulations in; those that are there already are not repeated.
"""

import shutil
import subprocess
import sys
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

import antroute

LARGE = {
    "duration": "6 s",
    "warmup": "1 s",
    "network": {"topology": "gabriel/500/0", "capacity": "10 Mbit/s"},
    "traffic": [{"matrix": "uniform", "rate": "150 Mbit/s"}],
    "events": [{"at": "3 s", "link": "busiest", "duration": "2 s"}],
}
FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]
FRAME_GAPS = """async () => {
    const times = [];
    document.getElementById("play").click();
    while (times.length < 2 || times.at(-1) - times[0] < 4000) {
        times.push(await new Promise(requestAnimationFrame));
    }
    return times.slice(1).map((time, at) => time - times[at]);
}"""


def frame_gaps(file):
    """Milliseconds between the pictures of four seconds of play, drawn without a GPU."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS)
        tab = browser.new_page(viewport={"width": 1366, "height": 800})
        tab.goto(file.resolve().as_uri())
        tab.wait_for_selector(".side")
        tab.locator("#replay").scroll_into_view_if_needed()
        return tab.evaluate(FRAME_GAPS)


def seconds(action):
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def measure(scenario, folder):
    if not folder.exists():
        antroute.run(scenario, protocols=["trail", "antnet", "ospf"], out=folder)
    command = [sys.executable, "-m", "antroute", "report", folder]
    whole = min(seconds(lambda: subprocess.check_output(command)) for _ in range(2))
    result, file, gif = antroute.load(folder), folder / "report.html", folder / "replay.gif"
    drawing = min(seconds(lambda: antroute.report.save(result, folder)) for _ in range(2))
    gaps = frame_gaps(file)
    antroute.report.gif(result, gif)
    print(
        f"{folder.name}: page {file.stat().st_size / 1e6:.2f} MB, command {whole:.1f} s, "
        f"of which drawing {drawing:.1f} s; {1000 * len(gaps) / sum(gaps):.0f} frames/s, "
        f"longest gap {max(gaps):.0f} ms; GIF {gif.stat().st_size / 1e6:.2f} MB"
    )


if __name__ == "__main__":
    for name, scenario in {"geant": "geant", "large": LARGE}.items():
        measure(scenario, Path(sys.argv[1], name))
