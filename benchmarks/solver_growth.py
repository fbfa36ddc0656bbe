"""How each problem's CPU time and memory grow: files of three sizes, each in its own process.

"Least" is a whole run with no time allowed, which is the most that a time limit can be overrun by.
"""

import argparse
import math
import resource
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

import antroute
from antroute.solver.registry import load


def rows(table, lead=""):
    return "".join(f"{lead}{' '.join(map(str, row))}\n" for row in np.asarray(table).tolist())


def tsplib(size, random):
    cities = np.c_[1 : size + 1, random.integers(10**6, size=(size, 2))]
    return f"DIMENSION: {size}\nEDGE_WEIGHT_TYPE: EUC_2D\nNODE_COORD_SECTION\n{rows(cities)}"


def table(size, random):
    head = f"DIMENSION: {size}\nEDGE_WEIGHT_TYPE: EXPLICIT\nEDGE_WEIGHT_FORMAT: FULL_MATRIX\n"
    return f"{head}EDGE_WEIGHT_SECTION\n{rows(random.integers(1000, size=(size, size)))}"


def spreadsheet(size, random):
    return "x,y\n" + rows(random.random((size, 2))).replace(" ", ",")


def dimacs(size, random):
    return f"p edge {size} {20 * size}\n" + rows(
        random.integers(size, size=(20 * size, 2)) + 1, "e "
    )


def metis(size, _):
    steps = [-math.isqrt(size), -1, 1, math.isqrt(size)]  # a torus
    return f"{size} {2 * size}\n" + rows((np.arange(size)[:, None] + steps) % size + 1)


def qaplib(size, random):
    return f"{size}\n" + rows(random.integers(100, size=(2 * size, size)))


def shop(size, random):
    return rows(random.integers(1, 100, (math.isqrt(size), math.isqrt(size))))


def xcsp(size, random):
    ones = random.integers(size, size=4 * size)
    pairs = zip(ones, (ones + random.integers(1, size, 4 * size)) % size, strict=True)
    return (
        f'<instance format="XCSP3"><variables><array id="x" size="[{size}]">0..4</array>'
        "</variables><constraints><group><intension>ne(%0,%1)</intension>"
        + "".join(f"<args>x[{one}] x[{other}]</args>" for one, other in pairs)
        + "</group></constraints></instance>"
    )


def jobs(size, random):
    times = random.integers(10, 100, (size, size))
    starts = np.r_[0, np.cumsum(times.diagonal(1))]  # of a hidden sequence
    windows = np.c_[(starts - 1000).clip(0), starts + 1000]
    windows[0, 1] = 1000 * size
    return f"{size}\n{rows(times)}{rows(windows)}"


def edges(size, random):
    return rows(np.c_[random.integers(size, size=(3 * size, 2)), random.integers(1, 99, 3 * size)])


def function(size, _):
    return f"bounds = [(-1, 2)] * {size}\nobjective = lambda x: x @ x"


# The problem, its file and how to write it, three sizes, and options.
CASES = {
    "tsp": ("tsp", "a.tsp", tsplib, (1000, 20_000, 200_000), {}),
    "tsp-table": ("tsp", "a.atsp", table, (30, 300, 3000), {}),
    "tsp-csv": ("tsp", "a.csv", spreadsheet, (1000, 20_000, 200_000), {}),
    "dynamic-tsp": ("dynamic-tsp", "a.tsp", tsplib, (30, 300, 3000), {"period": 25}),
    "colouring": ("colouring", "a.col", dimacs, (100, 3000, 30_000), {}),
    "partition": ("partition", "a.graph", metis, (1000, 50_000, 500_000), {"parts": 8}),
    "qap": ("qap", "a.dat", qaplib, (10, 100, 1000), {}),
    "open-shop": ("open-shop", "a.txt", shop, (100, 1000, 10_000), {}),
    "csp": ("csp", "a.xml", xcsp, (100, 3000, 30_000), {}),
    "sequencing": ("sequencing", "a.tw", jobs, (20, 100, 1000), {}),
    "k-tree": ("k-tree", "a.txt", edges, (1000, 10_000, 100_000), {"k": 100}),
    "continuous": ("continuous", "a.py", function, (10, 100, 1000), {"evaluations": 10_000}),
}


def write(case, size, folder):
    _, name, text, _, _ = CASES[case]
    path = Path(folder, f"{size}{name}")
    path.write_text(text(size, np.random.default_rng(1)))
    return path


def measure(case, small, path, iterations):
    problem, *_, options = CASES[case]
    antroute.solve(small, problem, iterations=iterations, **options)  # loads the kernels
    before, marks = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss, [time.process_time()]
    instance = load(path, problem, **options)
    marks.append(time.process_time())
    for limit in {"time": 0}, {"iterations": iterations}:
        antroute.solve(instance, **limit)
        marks.append(time.process_time())
    reading, least, whole = np.diff(marks)
    megabytes = (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) / 1024
    return f"{reading:.2f} | {reading + least:.2f} | {reading + whole:.2f} | {megabytes:.0f}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", nargs="+", choices=CASES, default=CASES)
    parser.add_argument("--iterations", type=int, default=2)
    options = parser.parse_args()
    print(f"| Case | Size | Loading, s | Least, s | {options.iterations} iterations, s | More MB |")
    print("|---" * 6 + "|")
    with tempfile.TemporaryDirectory() as at, ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        for case in options.cases:
            sizes = CASES[case][3]
            paths = [pool.submit(write, case, size, at).result() for size in sizes]
            for size, path in zip(sizes, paths, strict=True):
                figures = pool.submit(measure, case, paths[0], path, options.iterations).result()
                print(f"| {case} | {size:,} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
