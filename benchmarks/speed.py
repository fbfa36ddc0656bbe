"""Hops per CPU second beside ns-2 and plain SimPy: `python benchmarks/speed.py`.

Needs `ns` on the PATH (Debian's `ns2`) and an otherwise idle Linux machine.
"""

import resource
import statistics
import time
from collections import defaultdict
from functools import partial

import networkx as nx
import numpy as np
from peers import ns2, plain_simpy

from antroute.engine.simulator import Simulator
from antroute.scenario.reading import load_scenario
from antroute.scenario.resolved import ResolvedScenario

ROUNDS = 3


def experiment(duration: float, network: dict, traffic: dict) -> ResolvedScenario:
    scenario = {"duration": duration, "network": network, "traffic": traffic}
    return ResolvedScenario(load_scenario(scenario, protocols=["static", "antnet", "trail"]))


def w1(duration: float, faster: float = 1) -> ResolvedScenario:
    network = {"topology": "nsfnet", "capacity": 1.5e6 * faster, "delay": "10 ms"}
    return experiment(duration, network, {"packet_gap": 1 / (12 * faster), "sizes": "fixed"})


def w2(duration: float) -> ResolvedScenario:
    graph = nx.random_regular_graph(4, 500, seed=1)
    pairs = np.random.default_rng(1).permutation(np.argwhere(1 - np.eye(500)))[:5000]
    matrix = np.zeros((500, 500))
    matrix[*pairs.T] = 200 * 4096
    network = {"topology": graph, "capacity": "1 Gbit/s", "delay": "2 ms"}
    return experiment(duration, network, {"matrix": matrix, "sizes": "fixed"})


def germany50(duration: float) -> ResolvedScenario:
    network = {"topology": "sndlib/germany50", "capacity": "100 Mbit/s"}
    return experiment(duration, network, {"matrix": "topology", "load": 0.9})


def ours(workload: ResolvedScenario, protocol: str) -> float:
    """The whole run, with every measurement, but without reading and set-up."""
    simulation = Simulator(workload.setup(1), *workload.protocols[protocol])
    began = time.process_time()
    hops = simulation.run().hops
    return hops / (time.process_time() - began)


def main() -> None:
    small, fast, large = w1(2000), w1(200, faster=10), w2(4)
    for protocol in small.protocols:  # compile
        ours(w1(1), protocol)
    ours(large, "static")
    memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    cases = {
        "W1, static": partial(ours, small, "static"),
        "W1, ns-2": partial(ns2, small, 500),
        "W2, static": partial(ours, large, "static"),
        "W2, ns-2": partial(ns2, large, 0.6),
        "W1, antnet": partial(ours, w1(500), "antnet"),
        "W1, trail": partial(ours, w1(500), "trail"),
        "W1, plain SimPy": partial(plain_simpy, small, 30),
        "W1 × 10, antnet": partial(ours, fast, "antnet"),
        "W1 × 10, ns-2": partial(ns2, fast, 50),
        "germany50, trail": partial(ours, germany50(20), "trail"),
    }
    rounds = defaultdict(list)
    for _ in range(ROUNDS):
        for name, measure in cases.items():
            rounds[name].append(measure() / 1e6)
    speed = {name: statistics.median(values) for name, values in rounds.items()}
    print("| Workload | Million hops/s | Peer | Million hops/s | Ratio |\n|---|--:|---|--:|--:|")
    for name, peer in (
        ("W1, static", "W1, ns-2"),
        ("W2, static", "W2, ns-2"),
        ("W1, antnet", "W1, ns-2"),
        ("W1, trail", "W1, ns-2"),
        ("W1, antnet", "W1, plain SimPy"),
        ("W1 × 10, antnet", "W1 × 10, ns-2"),
        ("germany50, trail", "W1, ns-2"),
    ):
        ratio = speed[name] / speed[peer]
        print(f"| {name} | {speed[name]:.1f} | {peer} | {speed[peer]:.2f} | {ratio:.1f}× |")
    print(f"\nPeak memory of the process after W2: {memory:.0f} MB")


if __name__ == "__main__":
    main()
