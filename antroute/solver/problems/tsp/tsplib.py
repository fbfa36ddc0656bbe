"""TSPLIB's files: instances of TYPE TSP or ATSP, and tours."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from antroute.errors import InputError, suggest
from antroute.solver.problems import reading
from antroute.solver.problems.arrays import check_range, plain
from antroute.solver.problems.tsp import metric
from antroute.solver.problems.tsp.instance import MOST_CITIES, MOST_TABLED, Instance
from antroute.solver.problems.tsp.objects import tabled
from antroute.tabular.files import unpacked

# The function of each EDGE_WEIGHT_TYPE, and its number of coordinates.
_FUNCTIONS = {
    "EUC_2D": (metric.ROUNDED, 2),
    "EUC_3D": (metric.ROUNDED, 3),
    "EXACT_2D": (metric.EXACT, 2),
    "EXACT_3D": (metric.EXACT, 3),
    "CEIL_2D": (metric.CEILING, 2),
    "MAN_2D": (metric.MANHATTAN, 2),
    "MAN_3D": (metric.MANHATTAN, 3),
    "MAX_2D": (metric.MAXIMUM, 2),
    "MAX_3D": (metric.MAXIMUM, 3),
    "ATT": (metric.ATT, 2),
    "GEO": (metric.GEO, 2),
    "XRAY1": (metric.XRAY1, 3),
    "XRAY2": (metric.XRAY2, 3),
}
# Whether each format lists the upper triangle by rows (or, the same, the lower by columns).
_TRIANGLES = {
    f"{half}{diagonal}_{way}": (half == "UPPER") == (way == "ROW")
    for half in ("UPPER", "LOWER")
    for diagonal in ("", "_DIAG")
    for way in ("ROW", "COL")
}
_KEYWORD = re.compile(r"^[ \t]*([A-Za-z]\w*)[ \t]*(:?)(.*)", re.MULTILINE)


class _File:
    """A file's `KEY: value` lines and its sections of numbers."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.text = reading.read_text(path)
        self.values: dict[str, str] = {}
        self.sections: dict[str, tuple[int, int]] = {}
        marks = [
            m
            for m in _KEYWORD.finditer(self.text)
            if m[2] or m[1].upper().endswith(("_SECTION", "EOF"))
        ]
        for mark, stop in zip(
            marks, [*(m.start() for m in marks[1:]), len(self.text)], strict=False
        ):
            key = mark[1].upper()
            if key in self.sections:
                raise self.error(f"{key} appears twice; keep one instance in a file")
            if key.endswith("_SECTION"):
                self.sections[key] = mark.start(3), stop
            else:
                self.values[key] = mark[3].strip()

    def error(self, message: str) -> InputError:
        return InputError(f"{self.path}: {message}")

    def word(self, key: str) -> str:
        if not self.values.get(key):
            raise self.error(f"no {key} line; a TSPLIB file needs one, such as '{key}: …'")
        return self.values[key].split()[0].upper()

    def numbers(self, section: str, count: int | None = None) -> np.ndarray:
        if section not in self.sections:
            raise self.error(f"no {section}; add it, or check that the file is complete")
        start, stop = self.sections[section]
        lines = enumerate(self.text[start:stop].split("\n"), self.text.count("\n", 0, start) + 1)
        numbers = reading.numbers(self.path, list(lines))
        if count is not None and len(numbers) != count:
            raise self.error(
                f"{section} holds {len(numbers):,} numbers where DIMENSION calls for {count:,}; "
                "correct DIMENSION, or check that the file is complete"
            )
        return numbers

    def points(self, section: str, size: int, axes: int) -> tuple[list[int], np.ndarray]:
        rows = self.numbers(section, size * (axes + 1)).reshape(size, -1)
        if len(np.unique(rows[:, 0])) < size or (rows[:, 0] % 1).any():
            raise self.error(f"each line of {section} must begin with a city number of its own")
        check_range(rows, f"{self.path}: the numbers in {section}")
        return [int(label) for label in rows[:, 0]], rows[:, 1:]


def read(path: Path) -> Instance:
    file = _File(path)
    if "TYPE" in file.values and file.word("TYPE") not in ("TSP", "ATSP"):
        raise file.error(f"TYPE is {file.word('TYPE')}; give an instance of TYPE TSP or ATSP")
    dimension, kind = file.word("DIMENSION"), file.word("EDGE_WEIGHT_TYPE")
    sparse = "EDGE_DATA_SECTION" in file.sections
    most = MOST_TABLED if kind == "EXPLICIT" or sparse else MOST_CITIES
    if not (dimension.isdecimal() and 1 <= float(dimension) <= most):
        raise file.error(f"DIMENSION is {dimension}; give a whole number from 1 to {most:,}")
    size, display = int(float(dimension)), None
    if kind == "EXPLICIT":
        labels, distances = list(range(1, size + 1)), metric.from_table(_table(file, size))
    elif kind in _FUNCTIONS:
        function, axes = _FUNCTIONS[kind]
        labels, points = file.points("NODE_COORD_SECTION", size, axes)
        display = points[:, :2]
        if kind[:3] in ("EUC", "MAN", "MAX", "CEI") and (points % 1).any():
            _check_scale(file, kind, points)
        if kind == "GEO":  # degrees.minutes, with the value of π that the published optima use
            degrees = np.trunc(points) + (points - np.trunc(points)) * 5 / 3
            points, display = 3.141592 * degrees / 180, degrees[:, ::-1]
        distances = metric.from_points(function, points)
    else:
        raise file.error(f"EDGE_WEIGHT_TYPE is {kind}; {suggest(kind, ['EXPLICIT', *_FUNCTIONS])}")
    if display is None and "DISPLAY_DATA_SECTION" in file.sections:
        shown, points = file.points("DISPLAY_DATA_SECTION", size, 2)
        display = points[np.argsort(shown)]
    index = {label: city for city, label in enumerate(labels)}
    name, fixed = unpacked(path).stem, _fixed(file, index)
    if sparse:
        table = np.where(_listed_edges(file, index), metric.tabulate(distances), np.inf)
        return replace(tabled(name, labels, table, False, display), fixed=fixed)
    return Instance(name, labels, distances, kind, fixed, display)


def read_tour(path: Path) -> list[Any]:
    """The city numbers of a file's first tour."""
    numbers = _File(path).numbers("TOUR_SECTION").tolist()
    return plain(np.array(numbers[: [*numbers, -1].index(-1)]))


def tour_text(name: str, cities: list[int]) -> str:
    head = [
        f"NAME: {' '.join(name.split())}",
        "TYPE: TOUR",
        f"DIMENSION: {len(cities)}",
        "TOUR_SECTION",
    ]
    return "\n".join([*head, *map(str, cities), "-1", "EOF", ""])


def _table(file: _File, size: int) -> np.ndarray:
    layout = file.word("EDGE_WEIGHT_FORMAT")
    if layout == "FULL_MATRIX":
        table = file.numbers("EDGE_WEIGHT_SECTION", size * size).reshape(size, size)
    elif layout in _TRIANGLES:
        diagonal = "DIAG" in layout
        numbers = file.numbers("EDGE_WEIGHT_SECTION", size * (size - 1) // 2 + size * diagonal)
        listed, table = np.tri(size, k=diagonal - 1, dtype=bool), np.zeros((size, size))
        listed = listed.T if _TRIANGLES[layout] else listed
        table[listed] = table.T[listed] = numbers
    else:
        known = ["FULL_MATRIX", *_TRIANGLES]
        raise file.error(f"EDGE_WEIGHT_FORMAT is {layout}; {suggest(layout, known)}")
    np.fill_diagonal(table, 0)
    return table


def _check_scale(file: _File, kind: str, points: np.ndarray) -> None:
    """Refuse cities so close together that rounding leaves nothing of their distances."""
    if 0 < (span := np.linalg.norm(np.ptp(points, axis=0))) < 1.5:
        result = "0" if span < 0.5 and kind.startswith("EUC") else "0, 1 or 2"
        raise file.error(
            f"{kind} rounds to whole numbers, so every distance rounds to {result}; multiply the "
            f"coordinates by 1,000,000, or set EDGE_WEIGHT_TYPE to EXACT_{points.shape[1]}D"
        )


def _listed_edges(file: _File, index: dict[int, int]) -> np.ndarray:
    """Which pairs of cities an incomplete graph joins."""
    if (layout := file.word("EDGE_DATA_FORMAT")) not in (known := ("EDGE_LIST", "ADJ_LIST")):
        raise file.error(f"EDGE_DATA_FORMAT is {layout}; {suggest(layout, known)}")
    joined = np.zeros((len(index), len(index)), bool)
    start = None
    for label in file.numbers("EDGE_DATA_SECTION").tolist():
        if label != -1 and label not in index:
            raise file.error(f"EDGE_DATA_SECTION names {label:g}; use the file's city numbers")
        if label == -1 or start is None:
            start = index.get(label)
        else:
            joined[start, index[label]] = True
            start = start if layout == "ADJ_LIST" else None
    return joined if "ATSP" in file.values.get("TYPE", "").upper() else joined | joined.T


def _fixed(file: _File, index: dict[int, int]) -> np.ndarray:
    section = "FIXED_EDGES_SECTION"
    listed = file.numbers(section).tolist() if section in file.sections else []
    cities = [city for city in listed if city != -1]
    if len(cities) % 2 or not index.keys() >= set(cities):
        raise file.error("FIXED_EDGES_SECTION must list pairs of the file's city numbers")
    return np.array([index[city] for city in cities], np.int64).reshape(-1, 2)
