"""Cities in a table: x, y and perhaps z, or latitude and longitude, or a square of distances."""

import re
from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np

from antroute.errors import InputError
from antroute.solver.problems.tsp.instance import Instance
from antroute.solver.problems.tsp.metric import EXACT, SPHERE, from_points
from antroute.solver.problems.tsp.objects import check_size, tabled
from antroute.tabular import Field, Sheets, Table, is_table
from antroute.tabular.fields import LATITUDE, LONGITUDE
from antroute.tabular.numerals import is_bare, is_figure
from antroute.tabular.sheets import has_fields
from antroute.tabular.table import TOTALS
from antroute.units import number

_UNIT = r"(?: k?m| [(\[].*)?"
_X, _Y, _Z = (
    Field(axis, f"(?:{axis}(?: coord[a-z]*)?|{word}){_UNIT}", number)
    for axis, word in (("x", "easting"), ("y", "northing"), ("z", "z"))
)
_NAME = Field("name", "(?:city |node |stop )?(?:id|name)|city|node|stop|label|place")
_DISTANCE = Field("distance", "distance", lambda v: np.inf if v in ("inf", "∞") else number(v))
_SPHERE, _PLANE = (LATITUDE, LONGITUDE), (_X, _Y)


def has_titles(source: Any) -> bool:
    """Whether this is a table with titled columns, and not an array or places by name."""
    if not is_table(source):
        return False
    if not isinstance(source, Mapping):
        return any(isinstance(title, str) for title in source.columns)
    titles = list(source)  # x, y and z alone may well be the names of three cities
    if has_fields(_SPHERE, titles) or (has_fields(_PLANE, titles) and not has_fields([_Z], titles)):
        return True
    return any(len(values) > 3 for values in source.values() if hasattr(values, "__len__"))


def read(sheets: Sheets, name: str, revisits: bool) -> Instance:
    if table := sheets.square():
        return _distances(table, name, revisits)
    table = sheets.headed(lambda titles: has_fields(_SPHERE, titles) or has_fields(_PLANE, titles))
    if table is None:
        if not (table := sheets.bare(lambda cells: len(cells) == 2 and all(map(is_bare, cells)))):
            raise InputError(
                "found no cities; it needs a header such as name,x,y or name,lat,lon, or the same "
                "names along its first row and down its first column"
            )
        table.header = ["x", "y"]
    if len(table) and TOTALS & {cells[-1].lower().rstrip(":") for cells in table.columns}:
        raise InputError(f"{table.place(-1)} looks like a total, not a city; delete it")
    geographic = has_fields(_SPHERE, table.header)
    axes = _SPHERE if geographic else (*_PLANE, _Z)[: 2 + has_fields([_Z], table.header)]
    table.select(axes)
    points = np.column_stack([table.numbers(axis) for axis in axes])
    table.refuse(np.isnan(points).any(axis=1), "a coordinate is missing; fill it in")
    named = [at for at, title in enumerate(table.header) if has_fields([_NAME], [title])]
    if not (named or table.header[0] or all(map(is_figure, table.columns[0]))):
        named = [0]  # a DataFrame's index
    labels = _labels(table, named[0]) if named else list(range(1, len(table) + 1))
    if not geographic:
        return Instance(
            name, labels, from_points(EXACT, points), "Euclidean", display=points[:, :2]
        )
    outside = (np.abs(points) > [90, 360]).any(axis=1)
    table.refuse(outside, "no such place; give latitude, longitude in degrees")
    metric = from_points(SPHERE, np.radians(points))
    return Instance(name, labels, metric, "great circles, in km", display=points[:, ::-1])


def _distances(table: Table, name: str, revisits: bool) -> Instance:
    """A blank is a missing edge, unless only one triangle of the table is filled."""
    check_size(name, len(table))
    labels, distances = _labels(table, 0), table.grid(range(1, len(table) + 1), _DISTANCE)
    given = np.nan_to_num(distances) != 0
    if not (np.triu(given, 1).any() and np.tril(given, -1).any()):
        distances = np.fmax(distances, distances.T)
    distances[np.isnan(distances)] = np.inf
    return tabled(name, labels, distances, revisits, None)


def _labels(table: Table, column: int) -> list[Any]:
    names = table.names_at(column)
    counts = Counter(names)
    for row, name in enumerate(names):
        if not name or counts[name] > 1:
            raise table.error(row, f"the name {name!r} is empty or repeated; change it")
    numbered = all(re.fullmatch(r"0|[1-9]\d{0,17}", name) for name in names)
    return [int(name) if numbered else name for name in names]
