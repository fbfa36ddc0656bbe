"""The lab's frame rate, its fastest pace, and how soon a click shows, in Chromium without a GPU."""

import json
import shutil
import statistics
import subprocess
import sys

from playwright.sync_api import sync_playwright

LARGE = ["--set", "network.topology=gabriel/200/0", "--set", "traffic.matrix=uniform"]
CASES = {"GEANT": ["geant"], "200 routers": ["geant", *LARGE]}
FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]

PLAY = """async (seconds) => {
    const [start, first] = [performance.now(), parseFloat(clock.textContent)];
    let frames = 0;
    for (; performance.now() < start + 1000 * seconds; frames++) {
        await new Promise(requestAnimationFrame);
    }
    const wall = (performance.now() - start) / 1000;
    return [frames / wall, (parseFloat(clock.textContent) - first) / wall];
}"""
# The buttons change when the answer comes, and the map is drawn in the next animation frame.
CLICK = """async () => {
    await new Promise((resolve) => setTimeout(resolve, 200));
    const [button, start] = [repair.disabled ? cut : repair, performance.now()];
    button.click();
    do await new Promise(requestAnimationFrame);
    while (!button.disabled && performance.now() < start + 10000);
    await new Promise((resolve) => setTimeout(resolve));
    return performance.now() - start;
}"""


def measure(tab, name):
    tab.wait_for_selector("#clock:text('s')")
    tab.click("#play")
    tab.evaluate(PLAY, 1)
    frames, pace = tab.evaluate(PLAY, 4)
    tab.select_option("#speed", label="flat out")
    busy_frames, fastest = tab.evaluate(PLAY, 4)
    tab.fill("#find", tab.locator("#places option").last.text_content())
    tab.press("#find", "Enter")
    tab.click("text=Fit")
    clicks = [tab.evaluate(CLICK) for _ in range(20)]
    print(
        f"{name}: {frames:.0f} frames/s at {pace:.2f} × real time; flat out {fastest:.2f} × at "
        f"{busy_frames:.0f} frames/s; click {statistics.median(clicks):.0f} ms, "
        f"at worst {max(clicks):.0f} ms"
    )


if __name__ == "__main__":
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS)
        for name, arguments in CASES.items():
            command = [sys.executable, "-m", "antroute", "lab", "--no-browser", "--json"]
            with subprocess.Popen([*command, *arguments], stdout=subprocess.PIPE) as server:
                try:
                    tab = browser.new_page(viewport={"width": 1280, "height": 800})
                    tab.goto(json.loads(server.stdout.readline())["url"])
                    measure(tab, name)
                    tab.close()
                finally:
                    server.terminate()
