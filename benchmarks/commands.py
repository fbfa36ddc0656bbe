"""Each command's wall time on a small, a usual and a large input: `python benchmarks/commands.py`.

Start-up, reading, bounds, plotting and saving are included. The Python equivalent is timed in a
process that has already imported antroute, and neither draws nor saves.
"""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

import antroute
from antroute.scenario.optimum import _SOLUTIONS

ROUTERS = 10, 30, 300
CITIES = 100, 1000, 10_000
DRIFT = {"of": "demand", "amount": 0.3, "period": 5}

# The same traffic for each router, so that hops grow a little faster than routers do.
SCENARIO = """
duration = "10 s"
protocols = ["trail", "ospf"]
network = {{ topology = "regular:nodes={0},degree=4", capacity = "10 Mbit/s", delay = "2 ms" }}
traffic = {{ rate = "{0} Mbit/s" }}
events = [{{ at = "5 s", link = "busiest" }}]
groups = {{ one = ["busiest"] }}
"""


def timed(action: Callable[[], object]) -> float:
    """The median of three, or the one time that takes over a second."""
    times: list[float] = []
    while len(times) < 3 and max(times, default=0) < 1:
        shutil.rmtree("results", ignore_errors=True)  # so that nothing is resumed
        _SOLUTIONS.clear()
        began = time.perf_counter()
        action()
        times.append(time.perf_counter() - began)
    return statistics.median(times)


def command(line: str) -> float:
    words = [sys.executable, "-m", "antroute", *line.split()]
    return timed(lambda: subprocess.run(words, check=True, capture_output=True))


def measure(routers: int, cities: int) -> dict[str, tuple[float, float]]:
    topology, file, out = f"regular:nodes={routers},degree=4", f"{routers}.toml", f"out{routers}"
    Path(file).write_text(SCENARIO.format(routers))
    points = np.random.default_rng(1).random((cities, 2))
    np.savetxt("cities.csv", points, delimiter=",", header="x,y", comments="")
    antroute.run(file, out=out)
    cases = {
        "info": (f"info {topology}", lambda: antroute.info(topology)),
        "run": (f"run {file}", lambda: antroute.run(file)),
        "report": (f"report {out}", lambda: antroute.report.page(antroute.load(out))),
        "report --gif": (
            f"report {out} --gif results/replay.gif",
            lambda: antroute.report.gif(antroute.load(out), "results/replay.gif"),
        ),
        "evaporation, 18 runs": (
            f"evaporation {file} --rates 0.1 --periods 2s",
            lambda: antroute.evaporation(file, rates=[0.1], periods=[2]),
        ),
        "run, with drifting demand": (
            f"run {file} --set drift.of=demand --set drift.amount=0.3 --set drift.period=5",
            lambda: antroute.run(file, settings={"drift": DRIFT}),
        ),
        "run, under TCP": (
            f"run {file} --set traffic.arrivals=tcp",
            lambda: antroute.run(file, settings={"traffic.arrivals": "tcp"}),
        ),
        "run, gallager and controller": (
            f"run {file} --protocol gallager,controller",
            lambda: antroute.run(file, protocols=["gallager", "controller"]),
        ),
        "report --export pdf,tex": (
            f"report {out} --export pdf,tex --out results",
            lambda: antroute.report.export(antroute.load(out), "results", ["pdf", "tex"]),
        ),
        "sweep, 3 points of OSPF": (
            f"sweep {file} --vary network.buffer=10,100,1000 --protocol ospf",
            lambda: antroute.sweep(file, {"network.buffer": [10, 100, 1000]}, protocols=["ospf"]),
        ),
        "failures, OSPF, no optimum": (
            f"failures {file} --protocol ospf --no-optimum",
            lambda: antroute.failures(file, protocols=["ospf"], optimum=False),
        ),
        "failures, OSPF": (
            f"failures {file} --protocol ospf",
            lambda: antroute.failures(file, protocols=["ospf"]),
        ),
        "failures, one case of trail": (
            f"failures {file} --protocol trail --no-links --groups",
            lambda: antroute.failures(file, protocols=["trail"], links=False, groups=True),
        ),
        "solve, 20 iterations": (
            "solve cities.csv --iterations 20",
            lambda: antroute.solve("cities.csv", iterations=20),
        ),
    }
    return {name: (command(line), timed(call)) for name, (line, call) in cases.items()}


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        measure(6, 50)  # compile and import
        columns = [measure(*sizes) for sizes in zip(ROUTERS, CITIES, strict=True)]
    sizes = (f"{r} routers, {c:,} cities" for r, c in zip(ROUTERS, CITIES, strict=True))
    print(f"| Command (Python), seconds | {' | '.join(sizes)} |\n|---|--:|--:|--:|")
    for name in columns[0]:
        cells = ("{:.1f} ({:.2f})".format(*column[name]) for column in columns)
        print(f"| {name} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
