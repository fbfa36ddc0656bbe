"""Time the two bounds.

ANTROUTE_DATA names a folder with zoo/Kdl.gml and repetita/rf1755_real_hard.*; without it those
rows are left out.
"""

import os
import time

import numpy as np

from antroute.network.bounds import least_peak_utilisation, optimal_delay, peak_tolerance
from antroute.network.demand import load_demands
from antroute.network.topology import load_network

DATA = os.environ.get("ANTROUTE_DATA")
ROCKETFUEL = f"{DATA}/repetita/rf1755_real_hard.0000.demands"
CASES = [
    ("sndlib/geant", "topology"),
    ("sndlib/janos-us", "topology"),
    ("sndlib/germany50", "topology"),
    *([(ROCKETFUEL, "topology")] if DATA else []),
    ("regular:nodes=500,degree=4,seed=1", "uniform"),
    *([(f"{DATA}/zoo/Kdl.gml", "gravity")] if DATA else []),
]


def timed(function, *arguments):
    start = time.process_time()
    return function(*arguments), time.process_time() - start


def prepare(topology, matrix):
    network = load_network(topology, default_capacity=1e7, default_delay=1e-3)
    return network, load_demands(matrix, network).matrices[0]


def measure(topology, matrix):
    network, demand = prepare(topology, matrix)
    least, peak_time = timed(least_peak_utilisation, network, demand)
    demand *= 0.9 / least
    _, delay_time = timed(optimal_delay, network, demand, 4096)
    return (
        f"| {network.name} | {network.size} | {peak_tolerance(network):.1%} | {peak_time:.3f} s "
        f"| {delay_time:.3f} s |"
    )


def every_failure(network, demand):
    for arc in network.links:
        alive = ~np.isin(np.arange(network.arcs), (arc, network.reverse[arc]))
        least_peak_utilisation(network, demand, network.capacity * alive)


if __name__ == "__main__":
    measure("simplenet", "uniform")  # compiles
    print("| Network | Routers | Tolerance | Peak | Delay |")
    for case in CASES:
        print(measure(*case), flush=True)
    if DATA:
        _, seconds = timed(every_failure, *prepare(ROCKETFUEL, "topology"))
        print(f"The least peak for every single link failure of rf1755: {seconds:.1f} s")
