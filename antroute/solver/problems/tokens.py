"""Numbers from the lines of an instance file, with errors that name the line."""

import math
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from antroute.errors import InputError

Line = tuple[int, str]  # its number and its text


def lines_of(data: bytes) -> list[Line]:
    return list(enumerate(data.decode("utf-8-sig", errors="replace").splitlines(), 1))


def numbers(path: Path, lines: Sequence[Line]) -> np.ndarray:
    """Every word of the lines, as one array of finite floats."""
    with suppress(ValueError):
        values = np.fromiter(map(float, _words(lines)), float)
        if np.isfinite(values).all():
            return values
    number, word = next((n, w) for n, text in lines for w in text.split() if not _is_number(w))
    raise InputError(f"{path}, line {number}: {word[:40]!r} is not a number; correct or remove it")


def _words(lines: Sequence[Line]) -> Iterable[str]:
    return (word for _, text in lines for word in text.split())


def _is_number(word: str) -> bool:
    try:
        return math.isfinite(float(word))
    except ValueError:
        return False
