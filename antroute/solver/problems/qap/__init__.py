"""The quadratic assignment problem."""

from pathlib import Path
from typing import Any

import numpy as np

from antroute.errors import InputError
from antroute.solver.problems.arrays import check_count, check_range, floats
from antroute.solver.problems.qap.problem import QuadraticAssignment
from antroute.solver.problems.reading import numbers, read_lines

MOST_ITEMS = 1000


def load(source: Any) -> QuadraticAssignment:
    """A QAPLIB file, or a pair of square matrices: flows and distances."""
    if isinstance(source, Path):
        name, matrices = source.stem, read_qaplib(source)
    else:
        name, matrices = "assignment", floats(source)
        if not matrices.size or matrices.shape != (2, *matrices.shape[-1:] * 2):
            raise InputError("give (flows, distances): two square matrices of numbers, of one size")
        check_count(matrices.shape[1], MOST_ITEMS, "items", name)
    check_range(matrices, f"{name}: the flows and distances")
    return QuadraticAssignment(name, *matrices)


def read_qaplib(path: Path) -> np.ndarray:
    """Two matrices, stacked, from a file of their size and entries with line breaks anywhere."""
    lines = (line for line in read_lines(path) if line[1])
    first = numbers(path, [next(lines, (0, ""))])
    if not len(first) or first[0] < 1 or first[0] % 1:
        raise InputError(f"{path}: a QAPLIB file starts with its size, a whole number from 1")
    check_count(size := int(first[0]), MOST_ITEMS, "items", path)
    # Some files put the best known cost, and perhaps a bound, beside the size.
    beside = first[1:] if len(first) > 3 or size <= 2 else first[:0]
    entries = np.r_[beside, numbers(path, list(lines))]
    if len(entries) != 2 * size**2:
        remedy = "it is cut short" if len(entries) < 2 * size**2 else "remove the rest"
        raise InputError(
            f"{path}: two {size} × {size} matrices need {2 * size**2:,} numbers "
            f"but the file has {len(entries):,}; {remedy}"
        )
    return entries.reshape(2, size, size)
