"""The figures of docs/solver/learning.md. All are counted in solutions or iterations, not in time.

python benchmarks/learning.py rules     # needs ANTROUTE_DATA, with tsplib/
python benchmarks/learning.py bias|bridge [--plots DIR]
python benchmarks/learning.py tree
"""

import argparse
from pathlib import Path

import networkx as nx
import numpy as np
from contest import folder

import antroute
from antroute.report.expectation import against_model
from antroute.solver.expectation import Model
from antroute.solver.registry import load

OPTIMA = {"burma14": 3323, "gr24": 1272, "bays29": 2020, "eil51": 426, "berlin52": 7542}
SEEDS = 1, 2, 3


def rules(_):
    """Mean excess over the optimum after 30,000 tours, without local search."""
    contenders = {
        "gradient": {"algorithm": "gradient", "ants": 25},
        "cross-entropy": {"algorithm": "cross-entropy", "ants": 200},
        "max-min": {"algorithm": "max-min", "ants": 25},
        "frozen": {"algorithm": "max-min", "ants": 25, "frozen": True},
    }
    print(f"{'%':10}", *(f"{name:>14}" for name in contenders))
    for name, optimum in OPTIMA.items():
        path, gaps = folder("tsplib") / f"{name}.tsp", []
        for options in contenders.values():
            limits = {"iterations": 30_000 // options["ants"], "target": optimum}
            runs = [
                antroute.solve(path, seed=s, local_search=False, **limits, **options) for s in SEEDS
            ]
            gaps.append(100 * (np.mean([run.cost for run in runs]) / optimum - 1))
        print(f"{name:10}", *(f"{gap:14.2f}" for gap in gaps), flush=True)


def bias(plots):
    """Expected quality on the 2-cardinality tree."""
    path = nx.Graph((at, at + 1, {"weight": weight}) for at, weight in enumerate([1, 2, 2, 1]))
    model = Model(load(path, "k-tree", k=2))
    _beside(model, model.quality, 0.01, times=[0, 200, 500, 1000, 5000], ants=[1, 10], seeds=10)
    if plots:
        picture = against_model(model, iterations=5000, evaporation=0.01, ants=[1, 10])
        picture.savefig(plots / "search-bias.png", dpi=100)


def bridge(plots):
    """The chance of taking the short branch, where the other is twice as long."""

    def share(trails):
        return trails[0] / trails.sum()

    model = Model(load([1, 2], "bridge"))
    _beside(model, share, 0.1, times=[0, 10, 25, 50, 100], ants=[1, 10, 100], seeds=100)
    if plots:
        measure = share, "chance of taking the short branch"
        picture = against_model(model, iterations=100, evaporation=0.1, measure=measure)
        picture.savefig(plots / "double-bridge.png", dpi=100)


def tree(_):
    """Mean weight of a tree of 100 edges in a 30 × 30 grid, after 2,000 ants."""
    grid, random = nx.grid_2d_graph(30, 30), np.random.default_rng(1)
    nx.set_edge_attributes(
        grid, {edge: int(random.integers(1, 101)) for edge in grid.edges}, "weight"
    )
    for local_search in True, False:
        for frozen in False, True:
            options = {"local_search": local_search, "frozen": frozen}
            runs = [
                antroute.solve(grid, "k-tree", k=100, iterations=200, seed=s, **options)
                for s in SEEDS
            ]
            print(options, f"{np.mean([run.cost for run in runs]):.1f}", flush=True)


def _beside(model, gauge, evaporation, times, ants, seeds):
    print(f"{'iteration':10}", *(f"{time:>16}" for time in times))
    expected = model.run(times[-1], evaporation)[times]
    print(f"{'model':10}", *(f"{gauge(trails):16.4f}" for trails in expected))
    for count in ants:
        runs = (model.sample(times[-1], evaporation, count, 1 + seed) for seed in range(seeds))
        values = np.array([list(map(gauge, run[times])) for run in runs])
        print(f"{count:<5} ants", *(f"{v.mean():.4f} ± {v.std():.4f} " for v in values.T))


if __name__ == "__main__":
    studies = {study.__name__: study for study in (rules, bias, bridge, tree)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", choices=studies)
    parser.add_argument("--plots", type=Path)
    given = parser.parse_args()
    studies[given.study](given.plots)
