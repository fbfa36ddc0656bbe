"""Link lists and traffic matrices in CSV, as spreadsheets save them."""

import csv
import io
import math
import re
import unicodedata
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

from antroute.errors import InputError, located
from antroute.network.draft import Draft, Link, Node, check_size
from antroute.network.readers.attributes import ENDS, Attribute, attribute, resembles
from antroute.network.readers.spelling import check_spelling

Row = tuple[int, list[str]]  # a line number and its cells
Columns = dict[str, tuple[int, Attribute]]  # by meaning

_SEPARATORS = ",;\t|"
_TITLE_ROWS = 50
_AXES = ("longitude", "latitude")
_COORDINATES = [f"{end} {axis}" for end in ENDS for axis in _AXES]
_BLANKS = {"", "-", "–", "n/a", "na", "#n/a", "nan", "null", "none"}
_GROUPED = re.compile(r"[1-9]\d{0,2}([ ',.’])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?")
_RATE_UNIT = re.compile(r"(?<![a-z])[kmgt]?b(?:it|yte)?s?(?:/s|ps)\b", re.IGNORECASE)
_TOTALS = ("total", "sum", "grand total")
_FIGURE = re.compile(r"\d(?:[\d ',.’]*\d)?")


def read_links(text: str) -> Draft:
    """One duplex link a row."""
    table = _find_header(text, _names_ends)
    if not table:
        raise InputError(
            "found no topology in it; use GML, GraphML, node-link JSON, SNDlib, REPETITA, or CSV "
            "whose header names each link's ends, as in source,target,capacity_bps,delay_s"
        )
    draft = Draft(geographic=True)
    for line, values in table.records("capacity", "delay", "weight", "length", *_COORDINATES):
        with located(f"line {line}"):
            for end in ENDS:
                place = (values.pop(f"{end} {axis}", math.nan) for axis in _AXES)
                _add_router(draft, Node(values[end], *place))
            draft.links.append(Link(**values))
        check_size(len(draft.nodes), len(draft.links))
    draft.assumptions += check_spelling(
        [str(getattr(link, end)) for link in draft.links for end in ENDS]
    )
    known = [name for name in table.header if attribute(name)]
    if all(len(name) == 1 for name in known) and draft.nodes.keys() & known:
        raise InputError(
            f"line {table.line} may be a header or a link between {' and '.join(known)}; start "
            "the file with a header such as source,target,capacity_bps,delay_s"
        )
    draft.pair_if_mirrored()
    rows = {(link.source, link.target) for link in draft.links if not link.directed}
    if both := sum((b, a) in rows for a, b in rows if a != b) // 2:
        draft.assumptions.append(
            f"Each row is a duplex link, so pairs listed both ways ({both}) have parallel links."
        )
    draft.assumptions += table.assumptions
    return draft


def _add_router(draft: Draft, node: Node) -> None:
    """One row is enough to place a router."""
    known = draft.nodes.setdefault(node.label, node)
    if math.hypot(known.x - node.x, known.y - node.y) > 0.1:
        raise InputError(
            f"an earlier row puts {node.label!r} elsewhere; make its coordinates agree"
        )
    if math.isnan(known.x + known.y):
        draft.nodes[node.label] = node


def read_matrix(
    text: str, is_router: Callable[[str], bool], notes: list[str]
) -> Iterator[tuple[str, str, str, float]]:
    """The place, source, target and bit/s of each entry in a pair list or a square table."""

    def names_routers(cells: list[str]) -> bool:
        known = sum(map(is_router, cells[1:]))
        return known > 1 and 2 * known >= len(list(filter(None, cells)))

    table = _find_header(text, lambda cells: _names_ends(cells) or names_routers(cells))
    if table and names_routers(table.header):
        yield from table.square(is_router)
    elif table:
        for line, values in table.records("rate"):
            if "rate" not in values:
                raise InputError(f"line {line}: no rate; the columns are source,target,rate_bps")
            yield f"line {line}", values["source"], values["target"], values["rate"]
    else:
        raise InputError(
            "found no traffic matrix in it; a CSV file needs the header source,target,rate_bps, "
            "or this network's router names along its first row and first column"
        )
    notes += table.assumptions


class _Table:
    def __init__(self, top: list[Row], rows: list[Row], separator: str) -> None:
        *titles, (self.line, self.header) = top
        self.title = " ".join(cell for _, cells in titles for cell in cells)
        self.rows = [row for row in rows if row[1] != self.header]
        self.separator = separator
        self.assumptions: list[str] = []
        self.decimal = ""

    def records(self, *meanings: str) -> Iterator[tuple[int, dict[str, Any]]]:
        """Each row's two ends, and the numbers that it gives for these meanings."""
        self._take_units()
        columns = self._columns((*ENDS, *meanings))
        figures = [columns[meaning][0] for meaning in meanings if meaning in columns]
        self._find_decimal([c for _, row in self.rows for i in figures for c in row[i : i + 1]])
        for line, cells in self.rows:
            values: dict[str, Any] = {}
            with located(f"line {line}"):
                cells = self._padded(cells)
                blank, other = sorted(cells[columns[end][0]] for end in ENDS)
                if not blank and other.lower() in _TOTALS:
                    continue
                for meaning, (index, kind) in columns.items():
                    if meaning in meanings:
                        if cells[index].lower() not in _BLANKS:
                            with located(self.header[index]):
                                values[meaning] = self._number(cells[index], kind)
                    elif cells[index]:
                        values[meaning] = cells[index]
                    else:
                        raise InputError(f"it names no {meaning}; fill that in or delete the row")
            yield line, values

    def square(self, is_router: Callable[[str], bool]) -> Iterator[tuple[str, str, str, float]]:
        """Rows are sources and columns are targets. The corner or a title may hold the unit."""
        corner = min((next(i for i, c in enumerate(row) if c) for _, row in self.rows), default=0)
        corner = min(corner, len(self.header) - 1)
        if is_router(self.header[corner]):
            raise InputError(
                f"line {self.line}: a square table needs a corner cell before its router names, "
                "and a list needs the header source,target,rate_bps"
            )
        unit = _RATE_UNIT.search(f"{self.header[corner]} {self.title}")
        kind = Attribute("rate", unit[0] if unit else "")
        self._find_decimal([cell for _, cells in self.rows for cell in cells[corner + 1 :]])

        def is_total(name: str) -> bool:
            return name.lower() in _TOTALS and not is_router(name)

        def is_remark(index: int) -> bool:
            cells = (c.lstrip("+-.,") for _, row in self.rows for c in row[index : index + 1])
            return not is_router(self.header[index]) and not any(map(_FIGURE.match, cells))

        targets = [(i, n) for i, n in enumerate(self.header) if i > corner and not is_total(n)]
        self._note_unread([name for index, name in targets if name and is_remark(index)])
        targets = [(index, name) for index, name in targets if not is_remark(index)]
        blanks = 0
        for line, cells in self.rows:
            with located(place := f"line {line}"):
                cells = self._padded(cells)
                if is_total(source := cells[corner]):
                    continue
                for index, name in targets:
                    if cells[index].lower() not in _BLANKS:
                        yield place, source, name, self._number(cells[index], kind)
                    else:
                        blanks += name.casefold() != source.casefold()
        if blanks:
            self.assumptions.append(f"Pairs whose cell has no figure ({blanks}) send nothing.")

    def _take_units(self) -> None:
        """A row of units right under the header serves the columns whose names give none."""
        cells, header = self.rows[0][1] if self.rows else [], list(self.header)
        for index, (name, cell) in enumerate(zip(self.header, cells, strict=False)):
            if (own := attribute(name)) and cell.lower() not in _BLANKS:
                header[index] = f"{own.meaning} ({cell.strip('()[]')})"
                kind = attribute(header[index])
                if not kind or (own.unit and own.parse(1) != kind.parse(1)):
                    return
        if header != self.header:
            self.header, self.rows = header, self.rows[1:]

    def _columns(self, meanings: tuple[str, ...]) -> Columns:
        columns: Columns = {}
        unread = []
        for index, name in enumerate(self.header):
            if (kind := attribute(name)) and kind.meaning in meanings:
                if kind.meaning in columns:
                    raise InputError(
                        f"line {self.line}: both {self.header[columns[kind.meaning][0]]!r} and "
                        f"{name!r} give the {kind.meaning}; rename or delete one"
                    )
                columns[kind.meaning] = index, kind
            elif name:
                unread.append(name)
        for name in unread:
            if (kind := resembles(name)) and kind.meaning in set(meanings) - set(columns):
                raise InputError(
                    f"line {self.line}: {kind.unit!r} in {name!r} is not a unit of {kind.meaning}; "
                    "use a name like capacity_mbps, delay_ms or rate_bps"
                )
        self._note_unread(unread)
        return columns

    def _note_unread(self, names: list[str]) -> None:
        if names:
            self.assumptions.append(f"These columns are not read: {', '.join(names)}.")

    def _padded(self, cells: list[str]) -> list[str]:
        if len(cells) > len(self.header):
            raise InputError(
                "it has more cells than the header; put quotes round any value that holds "
                f"{self.separator!r}"
            )
        return cells + [""] * (len(self.header) - len(cells))

    def _find_decimal(self, cells: list[str]) -> None:
        """Take the decimal mark from the figures that can be read in only one way."""
        marks = set()
        for cell in cells:
            if figure := _FIGURE.search(cell):
                if not (grouped := _GROUPED.fullmatch(figure[0])):
                    marks |= set(figure[0]) & {".", ","}
                elif grouped[1] in ".," and len(figure[0]) - figure[0].index(grouped[1]) > 4:
                    marks |= {".", ","} - {grouped[1]}
        if len(marks) == 1:
            self.decimal = marks.pop()

    def _number(self, cell: str, kind: Attribute) -> float:
        text = cell
        if figure := _FIGURE.search(cell):
            digits = figure[0]
            if grouped := _GROUPED.fullmatch(digits):
                mark = grouped[1]
                either = mark in ".," and len(digits) - digits.index(mark) == 4
                decimal = self.decimal or ("." if mark == "." and self.separator != ";" else "")
                if either and not decimal:
                    raise InputError(
                        f"the {mark!r} in {cell!r} may mark decimals or thousands; write "
                        f"{digits.replace(mark, '')} or {digits}0"
                    )
                if not (either and mark == decimal):
                    digits = digits.replace(mark, "")
            text = cell.replace(figure[0], digits.replace(",", "."), 1)
        return kind.parse_typed(text, self.assumptions)


def _names_ends(cells: list[str]) -> bool:
    return set(ENDS) <= {kind.meaning for kind in map(attribute, cells) if kind}


def _find_header(text: str, is_header: Callable[[list[str]], bool]) -> _Table | None:
    for separator in _SEPARATORS:
        rows = _rows(text, separator)
        top = []
        for row in islice(rows, _TITLE_ROWS):
            top.append(row)
            if is_header(row[1]):
                return _Table(top, list(rows), separator)
    return None


def _rows(text: str, separator: str) -> Iterator[Row]:
    """The rows that hold anything, without comments or empty cells at their ends."""
    lines = io.StringIO(unicodedata.normalize("NFC", text), newline=None)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    try:
        for row in reader:
            cells = [" ".join(cell.split()) for cell in row]
            while cells and not cells[-1]:
                cells.pop()
            if cells and not (cells[0].startswith("#") and (len(cells) == 1 or "# " in cells[0])):
                yield reader.line_num, cells
    except csv.Error as error:
        raise InputError(f"line {reader.line_num}: {error}; look for an unclosed quote") from None
