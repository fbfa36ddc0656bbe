"""Cities in a CSV file: columns x, y and perhaps z, or latitude and longitude, and a name."""

import csv
import itertools
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from antroute.errors import InputError
from antroute.solver.problems.reading import check_length
from antroute.solver.problems.tsp.instance import MOST_CITIES, Instance
from antroute.solver.problems.tsp.metric import EXACT, SPHERE, from_points

Row = tuple[int, list[str]]  # a line number and its cells

_TITLES = {
    "x": r"x|x ?coord\w*|easting",
    "y": r"y|y ?coord\w*|northing",
    "z": r"z|z ?coord\w*",
    "latitude": r"lat|latitude",
    "longitude": r"lon|lng|long|longitude",
    "name": r"(city |node |stop )?(id|name)|city|node|stop|label|place",
}
_MOST_ABOVE = 50  # rows of titles and the header
_TOTALS = {"total", "totals", "grand total", "sum", "average", "mean"}
_NUMBER = re.compile(r"[-+]?(\d+([.,]\d*)?|[.,]\d+)(e[-+]?\d+)?", re.IGNORECASE)
_COMMENT = re.compile(r"#\s")
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")


def read(path: Path) -> Instance:
    check_length(path, MOST_CITIES + _MOST_ABOVE, f"{MOST_CITIES:,} cities")
    try:
        return _read(path)
    except UnicodeDecodeError:
        raise InputError(f"{path}: it is not UTF-8 text; save it as 'CSV UTF-8'") from None
    except csv.Error as error:
        raise InputError(f"{path}: {error}; look for an unclosed quote") from None


def _read(path: Path) -> Instance:
    columns, rows = _table(path)
    if rows and _TOTALS & {cell.lower().rstrip(":") for cell in rows[-1][1]}:
        raise InputError(f"{path}: line {rows[-1][0]} looks like a total, not a city; delete it")
    geographic = "latitude" in columns and "longitude" in columns
    axes = ["latitude", "longitude"] if geographic else [a for a in "xyz" if a in columns]
    cells = [(line, "".join(row[columns[a] : columns[a] + 1])) for line, row in rows for a in axes]
    for line, cell in cells:
        if not _NUMBER.fullmatch(cell):
            raise InputError(
                f"{path}: line {line}: {cell[:40]!r} is not a number; write it as 1234.5"
            )
    commas = [(line, cell) for line, cell in cells if "," in cell]
    if commas and not geographic and all(_THOUSANDS.fullmatch(cell) for _, cell in commas):
        line, cell = commas[0]
        raise InputError(
            f"{path}: line {line}: the comma in {cell!r} may mark decimals or thousands; "
            f"write {cell.replace(',', '.')} or {cell.replace(',', '')}"
        )
    points = np.array([cell.replace(",", ".") for _, cell in cells], float).reshape(-1, len(axes))
    labels = _labels(path, rows, columns.get("name"))
    if not geographic:
        return Instance(
            path.stem, labels, from_points(EXACT, points), "Euclidean", display=points[:, :2]
        )
    for at in np.flatnonzero((np.abs(points) > [90, 360]).any(axis=1)):
        raise InputError(
            f"{path}: line {rows[at][0]}: no such place; give latitude, longitude in degrees"
        )
    metric = from_points(SPHERE, np.radians(points))
    return Instance(path.stem, labels, metric, "great circles, in km", display=points[:, ::-1])


def _table(path: Path) -> tuple[dict[str, int], list[Row]]:
    """The columns by meaning, and the rows below the header. Bare rows of x and y need none."""
    for separator in ";\t|, ":
        rows = _rows(path, separator)
        head = list(itertools.islice(rows, _MOST_ABOVE))
        for at, (line, header) in enumerate(head):
            if columns := _columns(path, line, header):
                below = (row for row in itertools.chain(head[at + 1 :], rows) if row[1] != header)
                return columns, _body(path, below, len(header), separator)
        if head and all(len(row) == 2 and all(map(_NUMBER.fullmatch, row)) for _, row in head):
            return {"x": 0, "y": 1}, _body(path, itertools.chain(head, rows), 2, separator)
    raise InputError(f"{path}: found no cities; it needs a header such as name,x,y or name,lat,lon")


def _rows(path: Path, separator: str) -> Iterator[Row]:
    """The rows that are neither empty nor comments."""
    with path.open(encoding="utf-8-sig", newline="") as file:
        reader = csv.reader(file, delimiter=separator, skipinitialspace=True)
        for row in reader:
            cells = list(map(str.strip, row))
            if any(cells) and not _COMMENT.match(" ".join(cells)):
                yield reader.line_num, cells


def _columns(path: Path, line: int, header: list[str]) -> dict[str, int] | None:
    """Each meaning's first column, if this row is a header that names coordinates."""
    columns: dict[str, int] = {}
    repeated = []
    for index, title in enumerate(header):
        word = re.split(r"[(\[]", title)[0].strip().replace("_", " ").lower()  # without its unit
        for meaning, titles in _TITLES.items():
            if re.fullmatch(titles, word) and columns.setdefault(meaning, index) != index:
                repeated += [meaning] * (meaning != "name")
    if not (columns.keys() >= {"x", "y"} or columns.keys() >= {"latitude", "longitude"}):
        return None
    if repeated:
        raise InputError(f"{path}: line {line}: two columns give {repeated[0]}; keep one")
    return columns


def _body(path: Path, rows: Iterator[Row], width: int, separator: str) -> list[Row]:
    body = list(rows)
    for line, row in body:
        if any(row[width:]):
            raise InputError(
                f"{path}: line {line} has more cells than the header; "
                f"put quotes round any value that holds {separator!r}"
            )
    return body


def _labels(path: Path, rows: list[Row], column: int | None) -> list[Any]:
    if column is None:
        return list(range(1, len(rows) + 1))
    names = ["".join(row[column : column + 1]) for _, row in rows]
    counts = Counter(names)
    for name, (line, _) in zip(names, rows, strict=True):
        if not name or counts[name] > 1:
            raise InputError(
                f"{path}: line {line}: the name {name!r} is empty or repeated; change it"
            )
    return (
        [int(n) for n in names]
        if all(re.fullmatch(r"0|[1-9]\d{0,17}", n) for n in names)
        else names
    )
