"""Lines, numbers and rows from instance files, with errors that name the line."""

import itertools
import math
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from antroute.errors import InputError

Line = tuple[int, str]  # its number and its text

_NUMERIC = re.compile(r"[-+]?\.?\d[\d.,eE+-]*")


class Row(NamedTuple):
    line: int
    values: np.ndarray


def read_lines(path: Path) -> Iterator[Line]:
    """Stripped lines, one by one, so that a reader can refuse a file by its header."""
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        yield from enumerate(map(str.strip, file), 1)


def check_length(path: Path, most: int, limit: str) -> None:
    """Refuse a file of more than `most` filled lines as past the `limit`, before parsing any."""
    filled = (text for _, text in read_lines(path) if text.strip(",;"))
    if next(itertools.islice(filled, most, None), None):
        raise _too_long(path, limit)


def _too_long(path: Path, limit: str) -> InputError:
    return InputError(f"{path}: it is past the limit of {limit}; solve a part")


def numbers(path: Path, lines: Sequence[Line]) -> np.ndarray:
    """Every word of the lines, as one array of finite floats."""
    with suppress(ValueError):
        values = np.fromiter(map(float, (w for _, text in lines for w in text.split())), float)
        if np.isfinite(values).all():
            return values
    number, word = next((n, w) for n, text in lines for w in text.split() if not _is_number(w))
    raise InputError(f"{path}, line {number}: {word[:40]!r} is not a number; correct or remove it")


def _is_number(word: str) -> bool:
    try:
        return math.isfinite(float(word))
    except ValueError:
        return False


def read_rows(path: Path, most: int, limit: str) -> list[Row]:
    """At least one row, as typed or as saved from a spreadsheet.

    Left out: # comments, titles above the numbers, and `labels:`. A file of more than `most`
    numbers is past the `limit`.
    """
    rows: list[Row] = []
    count = 0
    for line, text in read_lines(path):
        cells = cells_of(text)
        if not cells or ((not rows or cells[-1].endswith(":")) and _is_wordy(cells)):
            continue
        if (count := count + len(cells)) > most:
            raise _too_long(path, limit)
        if len(values := numbers(path, [(line, " ".join(cells))])) != len(cells):
            raise InputError(f"{path}, line {line}: every cell must hold one number; correct it")
        rows.append(Row(line, values))
    if not rows:
        raise InputError(f"{path}: it holds no rows of numbers; give a plain UTF-8 text file")
    return rows


def _is_wordy(cells: list[str]) -> bool:
    return 2 * sum(bool(_NUMERIC.fullmatch(cell)) for cell in cells) < len(cells)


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
