"""QAPLIB instance files: the size, then two square matrices, with line breaks anywhere."""

from pathlib import Path

import numpy as np

from antroute.errors import InputError
from antroute.solver.problems.tokens import lines_of, numbers


def read_qaplib(path: Path) -> np.ndarray:
    """The two matrices, stacked."""
    lines = [(number, text) for number, text in lines_of(path.read_bytes()) if text.strip()]
    values = numbers(path, lines)
    if not len(values) or values[0] < 1 or values[0] % 1:
        raise InputError(f"{path}: a QAPLIB file starts with its size, a whole number from 1")
    size, on_first_line = int(values[0]), len(lines[0][1].split())
    # Some files put the best known cost, and perhaps a bound, beside the size.
    entries = values[on_first_line if on_first_line <= 3 and size > 2 else 1 :]
    if len(entries) != 2 * size**2:
        remedy = "it is cut short" if len(entries) < 2 * size**2 else "remove the rest"
        raise InputError(
            f"{path}: two {size} × {size} matrices need {2 * size**2:,} numbers "
            f"but the file has {len(entries):,}; {remedy}"
        )
    return entries.reshape(2, size, size)
