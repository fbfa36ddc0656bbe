"""The quadratic assignment problem."""

from pathlib import Path
from typing import Any

import numpy as np

from antroute.errors import InputError
from antroute.solver.problems.qap.problem import QuadraticAssignment
from antroute.solver.problems.qap.qaplib import read_qaplib

MOST_ITEMS = 1000


def load(source: Any) -> QuadraticAssignment:
    """A QAPLIB file, or a pair of square matrices: flows and distances."""
    if isinstance(source, Path):
        name, matrices = source.stem, read_qaplib(source)
    else:
        name, matrices = "assignment", _pair(source)
    if (size := len(matrices[0])) > MOST_ITEMS:
        raise InputError(f"{name}: {size:,} items are more than the limit of {MOST_ITEMS:,}")
    return QuadraticAssignment(name, *matrices)


def _pair(source: Any) -> np.ndarray:
    try:
        matrices = np.array(source, float, order="C")
    except (TypeError, ValueError):
        matrices = np.empty(0)
    if not matrices.size or matrices.shape != (2, *matrices.shape[-1:] * 2):
        raise InputError("give (flows, distances): two square matrices of numbers, of one size")
    if not np.isfinite(matrices).all():
        raise InputError("the flows and distances must be finite; replace NaN and infinity")
    return matrices
