"""Colours on DIMACS graphs: antroute, its controls and GCol. See docs/solver/colouring.md."""

import io
import random
import re
import signal
from contextlib import redirect_stdout, suppress
from functools import partial
from time import perf_counter
from typing import Any

import networkx as nx
from contest import Contender, best_known, compare, folder

import antroute
from antroute.solver.problems.colouring import Colouring, load

BEST = {row["name"]: int(row["best_known"]) for row in best_known("dimacs")}
BEST |= {"DSJC1000.5": 82, "wap01a": 41}


def read(case: str) -> Colouring:
    return load(next(folder("dimacs").parent.glob(f"*/{case}.col")))


def ants(case: str, seed: int, seconds: float, trails: bool = True, **options: Any) -> float:
    began = perf_counter()
    problem = read(case)
    if not trails:
        problem.most_trailed = 0
    left = max(seconds - (perf_counter() - began), 0.05)
    return antroute.solve(problem, time=left, target=BEST[case], seed=seed, **options).cost


def peer(case: str, seed: int, seconds: float, method: int) -> float:
    """GCol has no time limit, so it is interrupted, and its log gives its best colouring."""

    import gcol

    def stop(*_: Any) -> None:
        raise TimeoutError

    graph = nx.Graph(read(case).graph.edges().tolist())
    random.seed(seed)
    signal.signal(signal.SIGALRM, stop)
    with redirect_stdout(io.StringIO()) as log, suppress(TimeoutError):
        signal.setitimer(signal.ITIMER_REAL, seconds)
        gcol.node_coloring(graph, opt_alg=method, it_limit=10**12, verbose=1)
        signal.setitimer(signal.ITIMER_REAL, 0)
    found = re.findall(r"Found solution with (\d+) colors", log.getvalue())
    return min(map(int, found), default=len(graph))


CONTENDERS: dict[str, Contender] = {
    "antroute": ants,
    "frozen": partial(ants, frozen=True),
    "no-ants": partial(ants, trails=False),
    "gcol-tabu": partial(peer, method=2),
    "gcol-partial": partial(peer, method=3),
    "gcol-hea-tabu": partial(peer, method=4),
    "gcol-hea-partial": partial(peer, method=5),
}

if __name__ == "__main__":
    compare(CONTENDERS, BEST, warm_up="DSJC125.5")
