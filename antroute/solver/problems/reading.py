"""Lines, numbers and rows from instance files, with errors that name the line."""

import io
import itertools
import math
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from antroute.errors import InputError, located
from antroute.tabular import files
from antroute.tabular.numerals import find_marks, is_bare, plain_figure
from antroute.tabular.sheets import cells_of

Line = tuple[int, str]  # its number and its text

MOST_BYTES = 1_000_000_000


class Row(NamedTuple):
    line: int
    values: np.ndarray


def read_text(path: Path) -> str:
    with located(path):
        return files.read_text(path, MOST_BYTES).replace("−", "-")


def read_lines(path: Path) -> Iterator[Line]:
    """Stripped lines, one by one, so that a reader can refuse a file by its header."""
    lines = io.TextIOWrapper(io.BytesIO(read_text(path).encode()), "utf-8")
    return enumerate(map(str.strip, lines), 1)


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
    listed: list[tuple[int, list[str]]] = []
    count = 0
    for line, text in read_lines(path):
        cells = cells_of(text)
        if not cells or ((not listed or cells[-1].endswith(":")) and _is_wordy(cells)):
            continue
        if (count := count + len(cells)) > most:
            raise _too_long(path, limit)
        if not re.search(r"[;\t|]", text) and "," in "".join(cells):
            numbers(path, [(line, " ".join(cells))])  # between spaces, 3,5 may be a pair: refuse
        listed.append((line, cells))
    if not listed:
        raise InputError(f"{path}: it holds no rows of numbers; give a plain text file")
    return [Row(*row) for row in zip(dict(listed), typed_numbers(path, listed), strict=True)]


def typed_numbers(path: Path, rows: list[tuple[int, list[str]]]) -> Iterator[np.ndarray]:
    """Each line's cells as numbers, which may have decimal commas or grouped digits."""
    marked = (cell for _, cells in rows for cell in cells if "," in cell or "." in cell)
    marks = find_marks(itertools.islice(marked, 10_000), ",")
    for line, cells in rows:
        text = " ".join(cells)
        if "," in text or "." in marks.grouping or text.count(" ") >= len(cells):
            with located(f"{path}, line {line}"):
                text = " ".join(plain_figure(cell, marks) for cell in cells)
        if len(values := numbers(path, [(line, text)])) != len(cells):
            raise InputError(f"{path}, line {line}: every cell must hold one number; correct it")
        yield values


def _is_wordy(cells: list[str]) -> bool:
    return 2 * sum(map(is_bare, cells)) < len(cells)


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
