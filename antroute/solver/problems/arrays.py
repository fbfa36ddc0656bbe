"""Users' numbers into arrays, and back."""

from typing import Any

import numpy as np

from antroute.errors import InputError

LARGEST = 1e100  # sums of squares and of products must stay finite


def floats(given: Any) -> np.ndarray:
    """A new array of whatever was given; an empty one if that is no array of numbers."""
    try:
        return np.array(given, float, order="C")
    except (TypeError, ValueError, OverflowError):
        return np.empty(0)


def check_range(values: np.ndarray, name: str, low: float = -LARGEST) -> None:
    """Refuse NaN, and anything below `low` or too large to reckon with."""
    if values.size and not low <= values.min() <= values.max() <= LARGEST:
        bad = values[~((values >= low) & (values <= LARGEST))][0]
        raise InputError(f"{name} include {bad:g}; give finite numbers from {low:g} to {LARGEST:g}")


def check_count(count: int, most: int, things: str, where: object = None) -> None:
    """Refuse more than `most` things. `where` is their file or instance, if not said elsewhere."""
    if count > most:
        message = f"it is past the limit of {most:,} {things}; solve a part"
        raise InputError(message if where is None else f"{where}: {message}")


def amounts(given: Any, name: str, dimensions: int) -> np.ndarray:
    """A user's list or matrix of numbers, none negative."""
    values = floats(given)
    if values.ndim != dimensions or not values.size:
        raise InputError(f"{name} must be a {'list' if dimensions == 1 else 'matrix'} of numbers")
    check_range(values, name, 0)
    return values


def plain(values: np.ndarray | float) -> Any:
    """A number or an array in Python's own types: ints, if all are exactly whole."""
    array = np.asarray(values)
    whole = (np.abs(array) < 2**53).all() and not (array % 1).any()
    return (array.astype(np.int64) if whole else array).tolist()
