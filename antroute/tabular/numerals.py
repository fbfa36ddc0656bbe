"""Numbers, times and truth values as people write them in cells."""

import math
import re
import unicodedata
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import UTC, datetime
from functools import cache
from typing import NamedTuple

from antroute.errors import InputError

BLANKS = {"", "-", "–", "—", "n/a", "na", "#n/a", "nan", "null", "none"}
DATE_LAYOUTS = ("%d.%m.%Y", "%d/%m/%Y", "%m/%d/%Y", "%d %b %Y", "%d-%b-%Y", "%b %d, %Y")

_FIGURE = re.compile(r"\d(?:[\d ',.’]*\d)?")
_GROUPED = re.compile(r"[1-9]\d{0,2}([ ',.’])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?")
_NUMERIC = re.compile(r"[-+−–]?[.,]?\d(?:[\d',.’]| (?=\d{3}))*(?:[eE][-+]?\d+)?")
_CLOCK = re.compile(r"(\d{1,4}):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))? ?(?:([ap])m)?", re.IGNORECASE)
_TRUTHS = dict.fromkeys(("1", "1.0", "true", "yes", "y", "on", "up"), 1.0)
_TRUTHS |= dict.fromkeys(("0", "0.0", "false", "no", "n", "off", "down"), 0.0)


class Marks(NamedTuple):
    """How to read 1,500 and 1.500. A mark that is in neither text is ambiguous."""

    decimal: str
    grouping: str


def is_bare(cell: str) -> bool:
    """Whether a cell holds a number and no unit."""
    return bool(_NUMERIC.fullmatch(cell))


def is_figure(cell: str) -> bool:
    """Whether a cell starts with a number."""
    return bool(_NUMERIC.match(cell))


def find_marks(cells: Iterable[str], separator: str) -> Marks:
    """Take the decimal mark from the figures that can be read in only one way.

    Failing that it is a point, except between semicolons.
    """
    marks = set()
    for cell in cells:
        if figure := _FIGURE.search(cell):
            if not (grouped := _GROUPED.fullmatch(figure[0])) or grouped[1] not in ".,":
                marks |= set(figure[0]) & {".", ","}
            elif len(figure[0]) - figure[0].index(grouped[1]) > 4:
                marks |= {".", ","} - {grouped[1]}
    if marks == {","}:
        return Marks(",", ".")
    return Marks(".", ",") if marks == {"."} else Marks("." * (separator != ";"), "")


def plain_figure(cell: str, marks: Marks) -> str:
    """A cell with a decimal point and no grouping of digits."""
    decimal, grouping = marks
    cell = unicodedata.normalize("NFKC", cell)
    if figure := _FIGURE.search(cell):
        digits = figure[0]
        if grouped := _GROUPED.fullmatch(digits):
            mark = grouped[1]
            either = mark in ".," and len(digits) - digits.index(mark) == 4
            if either and mark not in decimal + grouping:
                raise InputError(
                    f"the {mark!r} in {cell!r} may mark decimals or thousands; write "
                    f"{digits.replace(mark, '')} or {digits}0"
                )
            if not (either and mark in decimal):
                digits = digits.replace(mark, "")
        cell = cell.replace(figure[0], digits.replace(",", "."), 1)
    return re.sub("^[−–]", "-", cell)


def reader(parse: Callable[[object], float], unit: str, marks: Marks) -> Callable[[str], float]:
    """A function that reads a cell, whose bare number is in `unit`. A blank is NaN."""
    fraction = rf"(?:[{marks.decimal}]\d+)?" if marks.decimal else ""
    simple = re.compile(rf"(-?\d{{1,30}}{fraction}) ?([a-zA-Z/]*)").fullmatch

    @cache
    def exponent(own: str) -> str | None:
        """A unit as a power of ten, which `float` applies exactly and many times faster."""
        with suppress(InputError):
            digits, _, power = f"{parse(f'1 {own or unit}'):.15e}".partition("e")
            return f"e{power}" if float(digits) == 1 else None
        return None

    def read(cell: str) -> float:
        if (match := simple(cell)) and (power := exponent(match[2])):
            return float(match[1].replace(",", ".") + power)
        if cell.lower() in BLANKS:
            return math.nan
        text = plain_figure(cell, marks)
        return parse(f"{text} {unit}" if unit and is_bare(text) else text)

    return read


def truth(cell: str) -> float:
    """1 for true, 0 for false, and NaN for a blank."""
    if (word := cell.lower()) not in _TRUTHS and word not in BLANKS:
        raise InputError(f"{cell!r:.60} is neither true nor false; write one of those, or 1 or 0")
    return _TRUTHS.get(word, math.nan)


def is_moment(cell: str) -> bool:
    """Whether a cell looks like a date or a time of day, and not like a length of time."""
    return bool(re.search(r"\d:\d|\d[-/.]\d+[-/.]\d|^\d{8}[-T]\d|[a-z]{3}\W.*\d{4}", cell, re.I))


def moment(cell: str, layout: str = "") -> float:
    """A time of day in seconds from midnight, or a date in seconds from 1970.

    A date follows ISO 8601, unless `layout` is one of `DATE_LAYOUTS`.
    """
    if clock := _CLOCK.fullmatch(cell):
        hours = int(clock[1]) % 12 + 12 * (clock[4] in "pP") if clock[4] else int(clock[1])
        return 3600 * hours + 60 * int(clock[2]) + float(clock[3] or 0)
    try:
        if not layout:
            when = datetime.fromisoformat(cell.replace("/", "-").removesuffix(" UTC"))
            return when.replace(tzinfo=when.tzinfo or UTC).timestamp()
        clock = _CLOCK.search(cell)
        day = datetime.strptime(_CLOCK.sub("", cell).strip(" ,"), layout).replace(tzinfo=UTC)
        return day.timestamp() + (moment(clock[0]) if clock else 0)
    except ValueError:
        raise InputError(f"{cell!r:.60} is not a time; write it like 2024-03-01 14:05") from None
