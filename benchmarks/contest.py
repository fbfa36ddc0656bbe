"""What the colouring, assignment and partitioning benchmarks share: runs in turn, and a table."""

import argparse
import csv
import itertools
import os
import statistics
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from time import perf_counter

Contender = Callable[[str, int, float], float]  # case, seed, seconds: the cost reached


def folder(name: str) -> Path:
    if "ANTROUTE_DATA" not in os.environ:
        raise SystemExit(f"set ANTROUTE_DATA to a folder that holds {name}/best_known.csv")
    return Path(os.environ["ANTROUTE_DATA"], name)


def best_known(name: str) -> list[dict[str, str]]:
    return list(csv.DictReader((folder(name) / "best_known.csv").read_text().splitlines()))


def compare(contenders: dict[str, Contender], best: dict[str, int], warm_up: str) -> None:
    """Run the contenders and cases that the command line names, and print each one's costs."""
    parser = argparse.ArgumentParser()
    parser.add_argument("--contenders", nargs="+", choices=contenders, default=list(contenders))
    parser.add_argument("--cases", nargs="+", choices=best, default=list(best))
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--time", type=float, default=10.0)
    parser.add_argument("--jobs", type=int, default=1, help="single-threaded runs at once")
    options = parser.parse_args()
    chosen = {name: contenders[name] for name in options.contenders}
    with ProcessPoolExecutor(options.jobs, None, _warm, (chosen, warm_up)) as pool:
        runs = {
            (case, name): [
                pool.submit(_timed, chosen[name], case, seed, options.time)
                for seed in range(1, options.seeds + 1)
            ]
            for case, name in itertools.product(options.cases, chosen)
        }
        print(f"{'case':14}{'best known':>11}  {'contender':17}{'gap %':>7}{'seconds':>9}  costs")
        for (case, name), futures in runs.items():
            costs, seconds = zip(*(future.result() for future in futures), strict=True)
            gap = 100 * (statistics.fmean(costs) / best[case] - 1)
            print(
                f"{case:14}{best[case]:11}  {name:17}{gap:7.2f}{statistics.fmean(seconds):9.3f} ",
                *(f"{cost:.0f}" for cost in costs),
                flush=True,
            )


def _warm(contenders: dict[str, Contender], case: str) -> None:
    for contender in contenders.values():
        contender(case, 1, 0.1)


def _timed(contender: Contender, case: str, seed: int, seconds: float) -> tuple[float, float]:
    began = perf_counter()
    return contender(case, seed, seconds), perf_counter() - began
