"""How `antroute sweep` gains from a second process, and how soon `antroute run` starts.

Usage: python benchmarks/scaling.py [SEEDS], on an idle machine with at least two cores.
"""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

COMMAND = [sys.executable, "-m", "antroute"]
SMALL = ["run", "geant", "--protocol=ospf,static", "--seeds=1", "--no-plots"]
SWEEP = ["sweep", "geant", "--protocol=trail,antnet,ospf", "--no-plots"]
SWEEP += ["--vary=traffic.load=0.3,0.5,0.7,0.9"]

# The command itself, ended at the first report of progress from its simulation.
UNTIL_SIMULATING = """
import os, sys
from contextlib import nullcontext
from antroute.cli import main, terminal
terminal.progress = lambda title: nullcontext(lambda share: os._exit(0))
main(sys.argv[1:])
"""


def seconds(*command: str, repeats: int = 1) -> float:
    """The median wall time, each time in an empty folder."""
    times = []
    for _ in range(repeats):
        with tempfile.TemporaryDirectory() as folder:
            start = time.perf_counter()
            subprocess.run(command, cwd=folder, check=True, capture_output=True)
            times.append(time.perf_counter() - start)
    return statistics.median(times)


def main(seeds: int) -> None:
    seconds(
        *COMMAND, "run", "geant", "--seeds=1", "--set=traffic.load=0.01", "--no-plots"
    )  # compiles
    print(f"--help: {seconds(*COMMAND, '--help', repeats=5):.2f} s")
    started = seconds(sys.executable, "-c", UNTIL_SIMULATING, "run", "geant", repeats=3)
    print(f"until `run geant` is simulating: {started:.2f} s")
    for jobs in (["--jobs=1"], []):
        print(f"two short runs {jobs}: {seconds(*COMMAND, *SMALL, *jobs, repeats=3):.2f} s")
    times = []
    with tempfile.TemporaryDirectory() as folder:
        for jobs in (1, 2):
            options = f"--seeds={seeds}", f"--jobs={jobs}", f"--out={folder}/{jobs}"
            times.append(seconds(*COMMAND, *SWEEP, *options))
        same = len({Path(folder, jobs, "runs.csv").read_bytes() for jobs in "12"}) == 1
    print(f"{12 * seeds} runs: {times[0]:.1f} s in one process, {times[1]:.1f} s in two")
    print(f"speed-up {times[0] / times[1]:.2f}; identical tables: {same}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 3)
