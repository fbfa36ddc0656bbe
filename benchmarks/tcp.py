"""What multipath routing does to TCP: `python benchmarks/tcp.py FILE.csv [LABEL ...]`.

It runs the protocols with these labels, or else those that the file lacks, saves a row for each
run, and prints the manual's tables from all the rows.
"""

import sys
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

from antroute import Run, Simulation
from antroute.engine.simulator import reclaimed
from antroute.results.statistics import estimate

NETWORKS = ("nobel-us", "geant", "janos-us")
SEEDS = range(1, 6)
WARMUP, FAILURE, END = 20, 35, 45
LARGE = 1e6  # bytes
PROTOCOLS = {
    f"{kind}, {split}": {"kind": kind, "split": split}
    for kind in ("trail", "antnet", "gallager", "controller", "ospf")
    for split in ("packet", "flowlet", "flow")
} | {
    "antnet tuned, packet": {"kind": "antnet", "preset": "tuned"},
    "antnet tuned, flow": {"kind": "antnet", "preset": "tuned", "split": "flow"},
    "controller at 65%, flow": {"kind": "controller", "ceiling": 0.65},
    "ospf by delay, flow": {"kind": "ospf", "metric": "delay"},
    "ospf-tuned, flow": {"kind": "ospf-tuned"},
}


def scenario(network: str, options: dict) -> dict:
    return {
        "duration": END,
        "warmup": WARMUP,
        "network": {"topology": f"sndlib/{network}", "capacity": "100 Mbit/s", "buffer": "25 ms"},
        "traffic": {"arrivals": "tcp", "matrix": "topology", "load": 0.6},
        "events": {"at": FAILURE, "link": "busiest"},
        "protocols": {"own": options},
    }


def totals(run: Run) -> np.ndarray:
    """The time that flows have taken, and their number: of all, and of the large ones."""
    classes = run.trace.flows
    sums = (
        np.array([classes["completion_mean_s"], np.ones(len(classes))]) * classes["flows_started"]
    )
    return np.array([sums.sum(axis=1), sums[:, classes["over_bytes"] >= LARGE].sum(axis=1)]).T


def measure(network: str, options: dict, seed: int) -> dict[str, float]:
    """After the failure, the time that flows spent from then on, for each that started since."""
    simulation = Simulation(scenario(network, options), seed=seed)
    simulation.run_until(FAILURE)
    steady = simulation.result()
    simulation.run_until()
    whole = simulation.result()
    before, after = np.divide(*totals(steady)), np.divide(*(totals(whole) - totals(steady)))
    return {
        "steady_ms": 1e3 * before[0],
        "failure_ms": 1e3 * after[0],
        "steady_large_s": before[1],
        "failure_large_s": after[1],
        "p99_ms": 1e3 * steady.completion_p99_s,
        "reordered_%": 100 * steady.reordered,
        "needless_%": 100 * steady.spurious,
        "loss_%": 100 * steady.loss,
        "looped_%": 100 * steady.looped,
        "stall_s": whole.incidents[0].stall_s,
    }


def cell(values: pd.Series, digits: int) -> str:
    mean = estimate(values)
    return f"{mean.mean:.{digits}f} ± {mean.half_width or 0:.{digits}f}"


def show(rows: pd.DataFrame) -> None:
    rows = rows.set_index(["label", "network", "seed"]).sort_index()
    labels = [label for label in PROTOCOLS if label in rows.index]
    times = list(rows.columns[:5])
    for names, digits in (
        (("steady_ms", "failure_ms"), 0),
        (("steady_large_s", "failure_large_s"), 2),
    ):
        columns = list(product(names, NETWORKS))
        print("\n| |", *(f"{network}, {name} |" for name, network in columns))
        for label in labels:
            cells = (cell(rows.loc[label, network][name], digits) for name, network in columns)
            print(f"| {label} |", *(f"{text} |" for text in cells))
    print("\n| |", *(f"{name} |" for name in rows))
    for label in labels:  # over the networks too: times as a share over OSPF's on the same flows
        own = rows.loc[label].copy()
        own[times] = 100 * (own[times] / rows.loc["ospf, flow"][times] - 1)
        print(f"| {label} |", *(f"{cell(own[name], 1)} |" for name in own))
    print("\n| trail, flow, as a share over |", *(f"{name} |" for name in times))
    for label in labels if "trail, flow" in labels else ():
        gap = 100 * (rows.loc["trail, flow"] / rows.loc[label] - 1)
        print(f"| {label} |", *(f"{cell(gap[name], 1)} |" for name in times))


def main(file: Path, labels: list[str]) -> None:
    rows = pd.read_csv(file).to_dict("records") if file.exists() else []
    for label in labels or [own for own in PROTOCOLS if own not in {row["label"] for row in rows}]:
        rows = [row for row in rows if row["label"] != label]
        for network, seed in product(NETWORKS, SEEDS):
            with reclaimed():
                figures = measure(network, PROTOCOLS[label], seed)
            rows.append({"label": label, "network": network, "seed": seed} | figures)
        pd.DataFrame(rows).to_csv(file, index=False)
    show(pd.DataFrame(rows))


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
