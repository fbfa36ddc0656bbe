"""Time the failure analysis of REPETITA's rf1755 beside a loop over pyNTM, and that of trail.

ANTROUTE_DATA=DIR python benchmarks/failures.py [--pyntm PYTHON] [--sample N]

PYTHON is the interpreter of an environment that has pyNTM. It runs this same file with --peer.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

if "--peer" not in sys.argv:  # pyNTM's environment has neither
    import numpy as np

    import antroute
    from antroute.network.demand import load_demands


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--network", default="rf1755_real_hard")
    parser.add_argument("--pyntm", metavar="PYTHON")
    parser.add_argument("--sample", type=int, default=3, help="how many cases pyNTM is timed on")
    parser.add_argument("--peer", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.peer:
        peer()
        return

    stem = Path(os.environ["ANTROUTE_DATA"], "repetita", options.network)
    files = Path(f"{stem}.graph").resolve(), Path(f"{stem}.0000.demands").resolve()
    text = "[network]\ntopology = '{}'\n[[traffic]]\nmatrix = '{}'\n".format(*files)
    command(text, "--no-optimum")  # compiles the kernels
    seconds, document = command(text, "--no-optimum")
    print(f"antroute: {len(document['cases'])} cases in {seconds:.2f} s, start-up included")
    print(f"antroute with the optimum: {command(text)[0]:.2f} s")
    if options.pyntm:
        compare(files, options, seconds)
    with_tables(files)
    simulated()


def cpu_seconds(action):
    start = sum(os.times()[:4])
    action()
    return sum(os.times()[:4]) - start


def with_tables(files):
    """Every link and router. The day is the file's matrix with each demand scaled at random."""

    def analyse(traffic):
        scenario = {"network": {"topology": network}, "traffic": traffic}
        result = antroute.failures(scenario, nodes=True, optimum=False, jobs=1)
        return result.table("links"), result.table("pairs")

    network, random = antroute.load_network(files[0]), np.random.default_rng(1)
    matrix = load_demands(files[1], network).matrices[0]
    day = [
        {"matrix": matrix * random.uniform(0.5, 1, matrix.shape), "start": at, "stop": at + 900}
        for at in range(0, 86400, 900)
    ]
    for name, traffic in ("one matrix", {"matrix": files[1]}), ("96 matrices", day):
        print(f"with both tables, {name}: {cpu_seconds(partial(analyse, traffic)):.2f} CPU s")


def simulated():
    """The cost of three more cases, so without the run on the intact network that they share."""
    links = {"topology": "regular:nodes=300,degree=4", "capacity": 1e7, "delay": 0.002}
    network = antroute.load_network(links["topology"], capacity=1e7, delay=0.002)
    named = [network.link_name(arc).split(" – ") for arc in network.links[::150]]

    def analyse(count):
        groups = {str(number): [link] for number, link in enumerate(named[:count])}
        scenario = {"network": links, "traffic": {"rate": "300 Mbit/s"}, "groups": groups}
        cases = {"links": False, "groups": True, "optimum": False}
        antroute.failures(scenario, protocols=["trail"], jobs=1, **cases)

    one, four = (cpu_seconds(partial(analyse, count)) for count in (1, 4))
    print(f"trail on 300 routers: {one:.1f} CPU s, and {(four - one) / 3:.1f} for each more case")


def command(scenario, *flags):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "s.toml").write_text(scenario, encoding="utf-8")
        words = ["-m", "antroute", "failures", "s.toml", "--json", "--no-plots", "--jobs", "1"]
        start = time.perf_counter()
        done = subprocess.run(
            [sys.executable, *words, *flags], cwd=folder, capture_output=True, check=True
        )
        return time.perf_counter() - start, json.loads(done.stdout)


def compare(files, options, own_seconds):
    scenario = {"network": {"topology": files[0]}, "traffic": {"matrix": files[1]}}
    result = antroute.failures(scenario, optimum=False, jobs=1)
    network, cases = result.network, sorted(result.cases, key=lambda case: case.failure.links)
    sample = [cases[len(cases) * n // options.sample] for n in range(options.sample)]
    columns = network.source, network.target, network.reverse, network.weight, network.capacity
    problem = {
        "arcs": list(zip(*(column.tolist() for column in columns), strict=True)),
        "demand": load_demands(files[1], network).matrices[0].tolist(),
        "fail": [case.failure.links[0] for case in sample],
    }
    answer = subprocess.check_output(
        [options.pyntm, __file__, "--peer"], input=json.dumps(problem), text=True
    )
    seconds, peaks = zip(*json.loads(answer.splitlines()[-1]), strict=True)
    whole = sum(seconds) / len(sample) * len(cases)
    gap = max(abs(c.worst_peak_utilisation - p) for c, p in zip(sample, peaks, strict=True))
    print(f"pyNTM: {', '.join(f'{s:.1f}' for s in seconds)} s a case, so {whole:.0f} s for all")
    print(f"antroute is {whole / own_seconds:.0f} times faster; peaks differ by at most {gap:.1e}")


def peer():
    """Fail, simulate and restore each sampled link. Building the model is not timed."""
    from pyNTM import Demand, Interface, Model, Node

    problem = json.load(sys.stdin)
    nodes = [Node(str(router)) for router in range(len(problem["demand"]))]
    interfaces = [
        Interface(str(arc), int(weight), capacity, nodes[a], nodes[b], str(min(arc, back)))
        for arc, (a, b, back, weight, capacity) in enumerate(problem["arcs"])
    ]
    demands = {
        Demand(nodes[a], nodes[b], rate)
        for a, row in enumerate(problem["demand"])
        for b, rate in enumerate(row)
        if rate
    }
    model, found = Model(set(interfaces), set(nodes), demands, set()), []
    for arc in problem["fail"]:
        names, start = (str(arc), interfaces[arc].node_object.name), time.perf_counter()
        model.fail_interface(*names)
        model.update_simulation()
        peak = max(own.traffic / own.capacity for own in interfaces if not own.failed)
        model.unfail_interface(*names)
        found.append((time.perf_counter() - start, peak))
    print(json.dumps(found))


if __name__ == "__main__":
    main()
