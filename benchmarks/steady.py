"""The cost of steady change, in CPU seconds: `python benchmarks/steady.py [CASE ...]`."""

import sys
import time

import numpy as np

import antroute
from antroute.network.topology import load_network
from antroute.scenario.resolved import ResolvedScenario
from antroute.simulation import simulate


def million_rows():
    """Every link of GEANT gets a new delay every tenth of a second."""
    network, count = load_network("sndlib/geant", capacity=1e7), 1_000_000
    times, links = np.divmod(np.arange(count), len(network.links))
    arcs, names = network.links[links], np.array(network.names)
    schedule = {
        "time": times / 10,
        "source": names[network.source[arcs]],
        "target": names[network.target[arcs]],
        "delay_s": (network.delay[arcs] * (1 + 0.3 * np.sin(times / 1000 + links))).round(7),
    }
    links = {"topology": network, "schedule": schedule}
    return {"duration": times[-1] / 10, "network": links, "traffic": {"load": 0.1}}


def large():
    return {
        "duration": 30,
        "network": {"topology": "waxman:nodes=200", "capacity": 1e7},
        "traffic": {"load": 0.5},
        "drift": {"of": "demand", "amount": 0.3, "shape": "random"},
    }


CASES = {
    "orbit": (lambda: "steady/orbit", "ospf"),
    "drifting-costs": (lambda: "steady/drifting-costs", "trail"),
    "million-rows": (million_rows, "ospf"),
    "200-routers": (large, "trail"),
}


def timed(function, *arguments):
    start = time.process_time()
    return function(*arguments), time.process_time() - start


def measure(name):
    scenario, label = CASES[name]
    loaded = antroute.load_scenario(scenario(), protocols=[label])
    resolved, reading = timed(ResolvedScenario, loaded)
    optimum, solving = timed(resolved.optimum, 1)
    run, running = timed(simulate, resolved, label, 1)
    return (
        f"| {name} | {label} | {reading:.1f} s | {running:.1f} s | {solving:.1f} s "
        f"| {optimum.tolerance:.1%} | {run.loss:.2g} |"
    )


if __name__ == "__main__":
    for engine in "packet", "fluid":  # compiles
        brief = {"duration": 0.1, "network.engine": engine}
        antroute.run("steady/orbit", protocols=["ospf", "trail"], settings=brief, jobs=1)
    print("| Case | Protocol | Reading | Run | Optimum | Its tolerance | Loss |")
    for case in sys.argv[1:] or CASES:
        print(measure(case), flush=True)
