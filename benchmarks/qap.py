"""Costs on QAPLIB instances: antroute, its frozen control and SciPy. See docs/solver/qap.md."""

import math
from functools import partial
from time import perf_counter
from typing import Any

import numpy as np
from contest import Contender, best_known, compare, folder
from scipy.optimize import quadratic_assignment

import antroute
from antroute.solver.problems.qap import read_qaplib

BEST = {row["name"]: int(row["best_known"]) for row in best_known("qaplib")}


def ants(case: str, seed: int, seconds: float, **options: Any) -> float:
    path = folder("qaplib") / f"{case}.dat"
    return antroute.solve(path, time=seconds, target=BEST[case], seed=seed, **options).cost


def scipy(case: str, seed: int, seconds: float) -> float:
    """SciPy's default method, from new random starts until the time is up."""
    matrices, end = read_qaplib(folder("qaplib") / f"{case}.dat"), perf_counter() + seconds
    options, least = {"P0": "randomized", "rng": np.random.default_rng(seed)}, math.inf
    while least > BEST[case] and perf_counter() < end:
        least = min(least, quadratic_assignment(*matrices, options=options).fun)
    return least


CONTENDERS: dict[str, Contender] = {
    "antroute": ants,
    "frozen": partial(ants, frozen=True),
    "scipy": scipy,
}

if __name__ == "__main__":
    compare(CONTENDERS, BEST, warm_up="nug12")
