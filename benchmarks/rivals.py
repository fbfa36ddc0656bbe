"""The figures of docs/methods/rivals.md: `python benchmarks/rivals.py [PART ...]`.

Only the part `grid` is timed.
"""

import argparse
import resource
import time
from statistics import fmean, geometric_mean

import antroute
from antroute.results.comparison import Comparison

BACKBONES = ("abilene", "geant", "germany50", "janos-us", "janos-us-ca", "nobel-us")
TUNED = {aim: {"kind": "ospf-tuned", "objective": aim} for aim in ("load", "delay", "failure")}
RIVALS = {"gallager": {}, "controller": {"period": 10}}


def scenario(topology: str, protocols: dict, load: float, warmup: float = 40, **more) -> dict:
    matrix = "topology" if topology.startswith("sndlib") else "gravity"
    return {
        "duration": warmup + 20,
        "warmup": warmup,
        "network": {"topology": topology, "capacity": "10 Mbit/s"},
        "traffic": {"matrix": matrix, "load": load, "load_basis": "after-events"},
        "protocols": protocols,
        **more,
    }


def backbones(protocols: dict, load: float, seeds: int, **more) -> list[Comparison]:
    tables = (scenario(f"sndlib/{name}", protocols, load, **more) for name in BACKBONES)
    return [antroute.run(table, seeds=seeds, jobs=1) for table in tables]


def row(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def steady() -> None:
    """Mean delay over the optimum at load 0.9, and the worst loss."""
    protocols = RIVALS | {"ospf-tuned, delay": TUNED["delay"], "ospf-tuned, load": TUNED["load"]}
    protocols |= {"antnet, tuned": {"kind": "antnet", "preset": "tuned"}, "antnet": {}, "ospf": {}}
    results = backbones(protocols, 0.9, seeds=2)
    row("Protocol", *BACKBONES, "Geometric mean", "Worst loss")
    for label in protocols:
        runs = [result.runs_of(label) for result in results]
        ratios = [fmean(1 + run.excess_delay for run in own) for own in runs]
        loss = max(fmean(run.loss for run in own) for own in runs)
        row(label, *(f"{x:.3f}" for x in (*ratios, geometric_mean(ratios))), f"{loss:.2%}")


def failure() -> None:
    """Packets lost once the failure of the busiest link can have been noticed."""
    protocols = {
        label: {} for label in ("ospf", "ospf-lfa", "ospf-tilfa", "controller", "gallager")
    }
    row("Protocol", *BACKBONES)
    results = backbones(protocols, 0.4, 1, warmup=5, events=[{"at": 15, "link": "busiest"}])
    for label in protocols:
        incidents = (result.runs_of(label)[0].incidents[0] for result in results)
        row(label, *(f"{own.lost - own.lost_unnoticed:,.0f}" for own in incidents))


def worst() -> None:
    """The peak load after the worst failure of one link, at load 0.5."""
    protocols = {"ospf": {}} | TUNED
    row("Network", *protocols)
    for name in "geant", "janos-us", "nobel-us":
        table = antroute.failures(scenario(f"sndlib/{name}", protocols, 0.5), jobs=1).table("links")
        peaks = table.groupby("protocol")["worst_utilisation"].max()
        row(name, *(f"{peaks[label]:.0%}" for label in protocols))


def large() -> None:
    row("Routers", "Protocol", "Delay ÷ optimum", "Loss", "Looped", "Overhead")
    for routers, protocols in (300, RIVALS), (500, {"ospf-tuned": {"objective": "delay"}}):
        table = scenario(f"gabriel/{routers}/0", protocols, 0.9, 40 if routers == 300 else 10)
        for run in antroute.run(table, seeds=1, jobs=1).runs:
            shares = (f"{share:.4%}" for share in (run.loss, run.looped, run.overhead))
            row(routers, run.protocol, f"{1 + run.excess_delay:.2f}", *shares)


def grid(traffic=None) -> None:
    """One second of OSPF on 4,900 routers, with 2,401 pairs. Run it alone, for its memory."""
    network = {"topology": "grid:rows=70,columns=70", "capacity": "10 Mbit/s", "delay": "1 ms"}
    names = antroute.load_network(network["topology"], capacity=1e7, delay=0.001).names
    traffic = traffic or {"rate": "10 Mbit/s", "sources": names[::100], "targets": names[50::100]}
    table = {"duration": 1, "network": network, "traffic": traffic}
    began = time.process_time()
    antroute.run(table, protocols=["ospf"], seeds=1, jobs=1)
    memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    print(f"{time.process_time() - began:.1f} CPU seconds, {memory:.1f} GB")


def full_grid() -> None:
    """The same with gravity traffic between all pairs."""
    grid({"matrix": "gravity", "load": 0.5})


if __name__ == "__main__":
    parts = {part.__name__: part for part in (grid, full_grid, steady, failure, worst, large)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(parts))
    for part in parser.parse_args().parts or parts:
        parts[part]()
