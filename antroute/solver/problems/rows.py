"""Small files that hold rows of numbers, as typed or as saved from a spreadsheet."""

import re
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from antroute.errors import InputError
from antroute.solver.problems.tokens import lines_of, numbers

_NUMBER = re.compile(r"[-+]?\.?\d[\d.,eE+-]*")


class Row(NamedTuple):
    line: int
    values: np.ndarray


def read_rows(path: Path) -> list[Row]:
    """At least one row. Left out: # comments, titles above the numbers, and `labels:`."""
    rows: list[Row] = []
    for line, text in lines_of(path.read_bytes()):
        cells = cells_of(text)
        wordy = 2 * sum(bool(_NUMBER.fullmatch(cell)) for cell in cells) < len(cells)
        if not cells or (wordy and (not rows or cells[-1].endswith(":"))):
            continue
        if len(values := numbers(path, [(line, " ".join(cells))])) != len(cells):
            raise InputError(f"{path}, line {line}: every cell must hold one number; correct it")
        rows.append(Row(line, values))
    if not rows:
        raise InputError(f"{path}: it holds no rows of numbers; give a plain UTF-8 text file")
    return rows


def cells_of(text: str) -> list[str]:
    """A line's cells. A comma separates them only where it cannot be a decimal mark."""
    text = text.partition("#")[0].replace('"', "").strip().strip(",;")
    if ";" in text or ("," in text and not re.search(r"\d\s+[-\d]", text)):
        return [cell.strip() for cell in text.split(";" if ";" in text else ",")]
    return text.split()


def table(path: Path, rows: list[Row], shape: tuple[int, int], what: str) -> np.ndarray:
    """Rows as a matrix that must have this shape."""
    for line, values in rows:
        if len(values) != shape[1]:
            raise InputError(
                f"{path}, line {line}: it has {len(values)} numbers; a row of {what} "
                f"needs {shape[1]}"
            )
    if len(rows) != shape[0]:
        remedy = "the file is cut short" if len(rows) < shape[0] else "remove the rest"
        raise InputError(f"{path}: expected {shape[0]} rows of {what}, not {len(rows)}; {remedy}")
    return np.array([row.values for row in rows])


def amounts(given: Any, name: str, dimensions: int) -> np.ndarray:
    """A user's list or matrix of finite numbers, none negative."""
    try:
        values = np.array(given, float, order="C")
    except (TypeError, ValueError):
        values = np.empty(0)
    if values.ndim != dimensions or not values.size:
        raise InputError(f"{name} must be a {'list' if dimensions == 1 else 'matrix'} of numbers")
    for bad in values[~(np.isfinite(values) & (values >= 0))]:
        raise InputError(f"{name} include {bad:g}; give finite numbers of 0 or more")
    return values


def plain(values: np.ndarray) -> list[Any]:
    """An array as lists, of ints if all its numbers are whole."""
    return (values if (values % 1).any() else values.astype(np.int64)).tolist()
