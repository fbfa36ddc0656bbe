"""Sequencing jobs on one machine with set-up times and time windows, by ants with propagation."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from antroute.errors import InputError, suggest
from antroute.solver.problems.arrays import amounts, check_count, check_range, floats
from antroute.solver.problems.reading import read_rows, table
from antroute.solver.problems.sequencing.problem import Jobs, Sequencing
from antroute.solver.settings import require_word

MOST_JOBS = 1000
_KEYS = "setups", "durations", "releases", "deadlines"


def load(source: Any, *, objective: str = "setups", propagation: bool = True) -> Sequencing:
    """A TSPTW file, or a mapping with "setups" and any of "durations", "releases", "deadlines"."""
    require_word("objective", objective, ["setups", "makespan"])
    jobs = _read(source) if isinstance(source, Path) else _from_python(source)
    check_count(len(jobs.setups) - 1, MOST_JOBS, "jobs", jobs.name)
    return Sequencing(jobs, objective == "makespan", propagation)


def _read(path: Path) -> Jobs:
    """The count of nodes, the matrix of times from start to start, and a window for each start."""
    first, *rows = read_rows(path, (MOST_JOBS + 2) ** 2, f"{MOST_JOBS:,} jobs")
    if len(first.values) != 1 or first.values[0] < 2 or first.values[0] % 1:
        raise InputError(
            f"{path}, line {first.line}: start with the count of nodes, 2 or more, alone on a line"
        )
    size = int(first.values[0])
    gaps = amounts(table(path, rows[:size], (size, size), "times"), f"{path}: the times", 2)
    windows = table(path, rows[size:], (size, 2), "time windows")
    for line, (opens, closes) in rows[size:]:
        if not 0 <= opens <= closes:
            raise InputError(f"{path}, line {line}: give the earliest start and then the latest")
    check_range(windows[:, 0], f"{path}: the earliest starts", 0)
    np.fill_diagonal(gaps, 0)
    return Jobs(path.stem, gaps, np.zeros(size), *windows.T.copy())


def _from_python(source: Any) -> Jobs:
    if not isinstance(source, Mapping) or "setups" not in source:
        raise InputError(f"give a file, or a mapping with setups and any of {', '.join(_KEYS[1:])}")
    for key in source.keys() - set(_KEYS):
        raise InputError(f"unknown key {key!r}; {suggest(str(key), _KEYS)}")
    setups = amounts(source["setups"], "setups", 2)
    given = {key: source[key] for key in _KEYS[1:] if key in source}
    lists = {key: _times(values, key) for key, values in given.items()}
    count = len(next(iter(lists.values()), setups))
    if any(len(values) != count for values in lists.values()):
        raise InputError(f"give {' and '.join(lists)} the same length, one entry for each job")
    if setups.shape not in ((count, count), (count + 1, count + 1)):
        raise InputError(f"setups must be {count} × {count}, or one larger for the machine at rest")
    setups = np.pad(setups, (count + 1 - len(setups), 0))
    np.fill_diagonal(setups, 0)
    usual = {"durations": 0.0, "releases": 0.0, "deadlines": math.inf}
    columns = (np.r_[rest, lists.get(key, np.full(count, rest))] for key, rest in usual.items())
    return Jobs("sequence", setups, *columns)


def _times(given: Any, key: str) -> np.ndarray:
    """A list of times, in which a deadline may be infinite."""
    times = floats(given)
    amounts(np.where(times == math.inf, 0, times) if key == "deadlines" else times, key, 1)
    return times
