"""The TSP solver beside its peers. ANTROUTE_DATA names a folder that holds tsplib/ and harder/.

    python benchmarks/tsp.py gaps | race | trails | small | textbook | threads | large | dynamic

Cities are shuffled, a run ends early at the known optimum, and compilation is not timed. The
instances board-N and towns-N are made here from the seed N; having no optimum, they show lengths.
"""

import argparse
import csv
import os
import resource
import time
from dataclasses import replace
from pathlib import Path
from statistics import fmean

import numpy as np
from joblib import Parallel, delayed

from antroute import solve
from antroute.cli.terminal import say, table
from antroute.results.statistics import estimate
from antroute.solver.problems.tsp import FocusedSalesman, load
from antroute.solver.problems.tsp.metric import (
    ROUNDED,
    TABLE,
    from_points,
    from_table,
    length,
    tabulate,
)

FOLDER = Path(os.environ["ANTROUTE_DATA"], "tsplib")
with (FOLDER / "optima.csv").open() as file:
    OPTIMA = {row["name"]: int(row["optimum"]) for row in csv.DictReader(file)}
OPTIMA |= {"fl3795": 28772, "d2103": 80450, "rl11849": 923288}
CLUSTERED = ["fl3795", "d2103", "board-7", "towns-7"]
COLUMNS = ["mean gap %", "by seed", "mean CPU seconds"]

# Offline performance on kroA200 at magnitudes 0.1, 0.25, 0.5 and 0.75, by change, period and
# algorithm: Table III of the supplement in Mavrovouniotis's ACODTSP.
PUBLISHED = {
    ("weights", 500, "max-min"): (29285, 30140, 30938, 31420),
    ("weights", 500, "population"): (29712, 30552, 31064, 31240),
    ("weights", 5000, "max-min"): (28075, 28300, 28509, 28821),
    ("weights", 5000, "population"): (28400, 28745, 29052, 29304),
    ("cities", 500, "max-min"): (33923, 34620, 34751, 34787),
    ("cities", 500, "population"): (33787, 34430, 34373, 34189),
    ("cities", 5000, "max-min"): (31186, 31635, 31621, 31654),
    ("cities", 5000, "population"): (31416, 31887, 31855, 31782),
}


def board(random):
    """3,400 holes in dense rectangular clusters."""
    holes = np.zeros((0, 2))
    while len(holes) < 3400:
        grid = np.indices(random.integers([2, 6], [12, 40])).reshape(2, -1).T
        grid = grid[:, :: random.choice([1, -1])]
        block = random.integers(0, 4000, 2) + grid * random.integers(4, 12, 2)
        holes = np.unique(np.r_[holes, block], axis=0)
    return holes[:3400]


def towns(random):
    """3,000 houses around 40 centres."""
    centres = random.uniform(0, 30_000, (40, 2))
    return np.round(random.normal(random.choice(centres, 3000), 400))


def shuffled(name, seed):
    if name in OPTIMA:
        instance = load(next(FOLDER.parent.glob(f"*/{name}.*tsp"))).instance
    else:
        kind, number = name.split("-")
        points = {"board": board, "towns": towns}[kind](np.random.default_rng(int(number)))
        instance = replace(load(points).instance, metric=from_points(ROUNDED, points))
    metric = instance.metric
    order = np.random.default_rng(seed).permutation(metric.size)
    if metric.kind == TABLE:
        metric = from_table(metric.table[order][:, order])
    else:
        metric = from_points(metric.kind, metric.points[order])
    return FocusedSalesman(
        replace(instance, metric=metric, fixed=np.argsort(order)[instance.fixed])
    )


def gap(name, cost):
    return 100 * (cost / OPTIMA[name] - 1) if name in OPTIMA else cost


def ours(name, seed, seconds, **options):
    """The gap, and the CPU seconds from reading the file to the checked answer."""
    solve(shuffled("berlin52", 0), iterations=3)
    began = time.process_time()
    problem = shuffled(name, seed)
    left = seconds - (time.process_time() - began)
    result = solve(problem, seed=seed, time=left, target=OPTIMA.get(name), **options)
    return gap(name, result.cost), time.process_time() - began


def repeated(options, work, names, *arguments, **keywords):
    """For each instance, the results of `work` over the seeds."""
    seeds = range(1, options.seeds + 1)
    jobs = (delayed(work)(name, seed, *arguments, **keywords) for name in names for seed in seeds)
    results = Parallel(options.jobs, batch_size=1)(jobs)
    return np.reshape(results, (len(names), len(seeds), -1))


def summary(runs):
    by_seed = " ".join(f"{value:.3f}" for value in runs[:, 0])
    return f"{runs[:, 0].mean():.3f}", by_seed, f"{runs[:, 1].mean():.2f}"


def gaps(options):
    names = options.names or ["rl11849", "usa13509"]
    results = zip(names, repeated(options, ours, names, options.time), strict=True)
    table(["instance", *COLUMNS], [[name, *summary(runs)] for name, runs in results])


def peer(name, seed, seconds):
    """fast-tsp's gap and CPU seconds, on one thread. Its table of distances is made beforehand."""
    import fast_tsp

    metric = shuffled(name, seed).instance.metric
    distances = tabulate(metric).astype(np.int32)
    began = time.process_time()
    tour = fast_tsp.find_tour(distances, seconds, max_threads=1)
    return gap(name, length(metric, np.array(tour))), time.process_time() - began


def race(options):
    """For each instance and seed in turn: antroute in half the time and in all, and fast-tsp."""
    full, half = options.time, options.time / 2
    entrants = ("antroute", ours, half), ("antroute", ours, full), ("fast-tsp", peer, full)

    def heat(name, seed):
        return [work(name, seed, seconds) for _, work, seconds in entrants]

    for name in options.names or CLUSTERED:
        runs = repeated(options, heat, [name]).reshape(options.seeds, len(entrants), -1)
        labels = (f"{solver}, {seconds:g} s" for solver, _, seconds in entrants)
        table([name, *COLUMNS], [[label, *summary(runs[:, at])] for at, label in enumerate(labels)])


def trails(options):
    """Live trails against frozen ones, seed by seed."""
    for name in options.names or ["rl11849", "usa13509"]:
        live, frozen = (
            repeated(options, ours, [name], options.time, frozen=frozen)[0, :, 0]
            for frozen in (False, True)
        )
        gain = estimate(frozen - live)
        say(
            f"{name}: {live.mean():.3f}% live, {frozen.mean():.3f}% frozen; a gain of "
            f"{gain.mean:.3f} ± {gain.half_width:.3f}, won on {(live < frozen).sum()} seeds "
            f"and lost on {(live > frozen).sum()}"
        )


def small(options):
    """Every instance of up to 500 cities, for two seconds."""
    names = [name for name in OPTIMA if shuffled(name, 0).size <= 500]
    results = repeated(options, ours, names, 2)
    rows = [
        [name, str((runs[:, 0] == 0).sum()), f"{runs[:, 0].mean():.3f}", f"{runs[:, 1].max():.2f}"]
        for name, runs in zip(names, results, strict=True)
    ]
    table(["instance", "optimal runs", "mean gap %", "most seconds"], rows)


def textbook(options):
    """MAX-MIN with 25 ants, 20 candidates and no local search."""
    settings = {"algorithm": "max-min", "local_search": False}
    solve(shuffled("berlin52", 0), iterations=3, **settings)
    for name in options.names or ["d198", "rat783", "pr2392"]:
        seeds = range(1, options.seeds + 1)
        runs = [solve(shuffled(name, s), seed=s, time=options.time, **settings) for s in seeds]
        say(f"{name}: {fmean(run.solutions / run.seconds for run in runs):,.0f} tours/s")


def threads(_):
    """The same work on one thread and on two: all of it, and after the first iteration."""
    cases = (
        ("usa13509", {"iterations": 5, "ants": 32}),
        ("pr2392", {"algorithm": "max-min", "iterations": 40}),
    )
    for name, settings in cases:
        solve(shuffled("pr1002", 0), **settings | {"iterations": 3})
        seconds = []
        for count in 1, 2:
            marks = []
            run = solve(shuffled(name, 1), threads=count, watch=marks.append, **settings)
            seconds.append(np.array([run.seconds, run.seconds - marks[0].seconds]))
            say(f"{name}, {count} thread(s): cost {run.cost} in {run.seconds:.2f} s")
        say("speed-up: {:.2f} in all, {:.2f} after set-up".format(*seconds[0] / seconds[1]))


def large(options):
    """100,000 random cities, beside the usual estimate of 0.7124 √n for their optimum."""
    solve(shuffled("pr1002", 0), iterations=3)
    result = solve(np.random.default_rng(1).random((100_000, 2)), time=options.time)
    for seconds, *_, cost in *result.history[:2], result.history[-1]:
        say(f"{seconds:.1f} s: {100 * (cost / 0.7124 / 100_000**0.5 - 1):.2f}% above the estimate")
    say(f"peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB")


def dynamic(options):
    """kroA200 over 100 changes. Name one kind of change and one period to run only those."""
    for (change, period, algorithm), published in PUBLISHED.items():
        if not set(options.names) <= {change, str(period), algorithm}:
            continue
        cells = []
        for magnitude, theirs in zip((0.1, 0.25, 0.5, 0.75), published, strict=True):
            case = {"change": change, "period": period, "magnitude": magnitude}
            runs = (
                solve(FOLDER / "kroA200.tsp", "dynamic-tsp", algorithm=algorithm, seed=seed, **case)
                for seed in range(1, options.seeds + 1)
            )
            mean = fmean(run.details["offline_performance"] for run in runs)
            cells.append(f"{mean:,.0f} ({mean / theirs - 1:+.1%})")
        say(" | ".join([change, str(period), algorithm, *cells]))


if __name__ == "__main__":
    parts = {
        part.__name__: part
        for part in (gaps, race, trails, small, textbook, threads, large, dynamic)
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("names", nargs="*", help="instances, in place of the usual ones")
    parser.add_argument("--time", type=float, default=10)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--jobs", type=int, default=1, help="single-threaded runs at once")
    chosen = parser.parse_args()
    parts[chosen.part](chosen)
