"""Cuts of meshes at 5% imbalance: antroute, its controls and METIS."""

import itertools
import math
from contextlib import suppress
from functools import cache, partial
from time import perf_counter
from typing import Any

import pymetis
from contest import Contender, best_known, compare, folder

import antroute
from antroute.solver.problems.partition import Partition, load

BEST = {
    f"{row['name']}/{row['parts']}": int(row["best_known_cut"])
    for row in best_known("partition")
    if row["imbalance_percent"] == "5"
}


def ants(case: str, seed: int, seconds: float, **options: Any) -> float:
    name, parts = case.split("/")
    options |= {"parts": int(parts), "imbalance": 0.05, "time": seconds, "target": BEST[case]}
    return antroute.solve(folder("partition") / f"{name}.graph", seed=seed, **options).cost


@cache
def problem_of(case: str) -> Partition:
    name, parts = case.split("/")
    return load(folder("partition") / f"{name}.graph", parts=int(parts), imbalance=0.05)


def metis(case: str, seed: int, seconds: float, restarts: bool) -> float:
    """The first balanced k-way partition, or the best from restarts by both of its methods."""
    problem = problem_of(case)
    graph = pymetis.CSRAdjacency(problem.graph.starts, problem.graph.neighbours.astype(int))
    least, end = math.inf, perf_counter() + seconds * restarts
    for run in itertools.count():
        recursive = run % 2 == 1  # its tolerance applies to each bisection
        slack = int(50 / math.log2(problem.k)) if recursive else 50
        options = pymetis.Options(ufactor=slack, seed=seed * 100_000 + run)
        cut, parts = pymetis.part_graph(problem.k, graph, recursive=recursive, options=options)
        if cut < least:
            with suppress(ValueError):
                least = problem.check(parts)
        if least <= BEST[case] or (least < math.inf and perf_counter() >= end):
            break
    return least


CONTENDERS: dict[str, Contender] = {
    "antroute": ants,
    "frozen": partial(ants, frozen=True),
    "single-level": partial(ants, levels=1),
    "metis": partial(metis, restarts=False),
    "metis-restarts": partial(metis, restarts=True),
}

if __name__ == "__main__":
    compare(CONTENDERS, BEST, warm_up="uk/8")
