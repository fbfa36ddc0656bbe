"""Open shop scheduling by Beam-ACO."""

from pathlib import Path
from typing import Any

import numpy as np

from antroute.errors import InputError, located
from antroute.solver.problems.arrays import amounts, check_count
from antroute.solver.problems.open_shop.problem import OpenShop
from antroute.solver.problems.reading import read_rows, read_text, table
from antroute.solver.settings import require

MOST_OPERATIONS = 10_000
_MOST_TRAILS = _MOST_STARTS = 10_000_000


def load(source: Any, *, width: int | None = None) -> OpenShop:
    """A file or matrix of processing times, with a row for each job and a column per machine."""
    name, given = (source.stem, _read(source)) if isinstance(source, Path) else ("shop", source)
    with located(source if isinstance(source, Path) else name):
        times = amounts(given, "processing times", 2)
        check_count(times.size, MOST_OPERATIONS, "operations")
        check_count(times.size * sum(times.shape), _MOST_TRAILS, "trails")
    if width is not None:
        require("width", width, 1, _MOST_STARTS // times.size, whole=True)
    return OpenShop(name, times, width)


def _read(path: Path) -> np.ndarray:
    """`jobs machines` and the times; the times alone; or Taillard's layout, in machine order."""
    # Taillard's layout has six figures on top, and two for each operation.
    first, *rows = read_rows(path, 2 * MOST_OPERATIONS + 6, f"{MOST_OPERATIONS:,} operations")
    taillard = len(first.values) == 6 and "machine seed" in read_text(path).lower()
    if len(first.values) != 2 and not taillard:
        return table(path, [first, *rows], (len(rows) + 1, len(first.values)), "times")
    if (first.values[:2] < 1).any() or (first.values[:2] % 1).any():
        raise InputError(f"{path}, line {first.line}: start with the counts of jobs and machines")
    jobs, machines = map(int, first.values[:2])
    if not taillard:
        return table(path, rows, (jobs, machines), f"times, as line {first.line} counts them")
    if len(rows) > 2 * jobs:
        raise InputError(f"{path}, line {rows[2 * jobs].line}: keep one instance in each file")
    times, places = np.split(table(path, rows, (2 * jobs, machines), "times and machines"), 2)
    for row in rows[jobs:]:
        if sorted(row.values) != list(range(1, machines + 1)):
            raise InputError(f"{path}, line {row.line}: list each machine from 1 up, once")
    return np.take_along_axis(times, places.argsort(axis=1), axis=1)
