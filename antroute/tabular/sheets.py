"""Finding a table in a text file, a workbook, a DataFrame or a dictionary of columns."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import timedelta
from functools import cache, partial
from itertools import chain, islice, pairwise
from pathlib import Path
from typing import Any, NamedTuple

from antroute.errors import InputError
from antroute.tabular.fields import Field
from antroute.tabular.files import read_bytes, read_text, unpacked
from antroute.tabular.numerals import BLANKS, is_figure
from antroute.tabular.table import TOTALS, Table

Row = tuple[int, list[str]]  # a line number and its cells

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
TABLES = (".csv", ".tsv", *WORKBOOKS)
MOST_CELLS = 50_000_000

_SEPARATORS = ";\t,| "
_TITLE_ROWS = 50


def is_table(source: object) -> bool:
    """Whether a Python object is a DataFrame or a dictionary of columns."""
    named = isinstance(source, Mapping) and all(isinstance(key, str) for key in source)
    return named or hasattr(source, "columns")


def read_table(source: Any, needs: Sequence[Field], takes: Sequence[Field] = ()) -> Table:
    """The table whose header names every field of `needs`, with those of `takes` that it has.

    `source` is a path, a DataFrame or a dictionary of columns. Errors name the line but not the
    file, so read and use the table inside `with located(path)`.
    """
    if (table := Sheets(source).headed(partial(has_fields, needs))) is None:
        header = ",".join(field.name for field in needs)
        raise InputError(f"found no table in it; start it with a header that has {header}")
    return table.select(needs, takes)


def has_fields(fields: Iterable[Field], titles: list[str]) -> bool:
    """Whether a header has a column for each of these fields."""
    return all(any(field.unit_in(title) is not None for title in titles[:500]) for field in fields)


def cells_of(line: str) -> list[str]:
    """The cells of a line that is not part of a table, and so may have a separator of its own.

    A comma separates them only where it cannot be a decimal mark.
    """
    line = line.partition("#")[0].partition("```")[0].replace('"', "").strip().strip(",;|")
    for separator in ";|,":
        if separator in line and not (separator == "," and re.search(r"\d\s+[-\d]", line)):
            return [cell.strip() for cell in line.split(separator)]
    return line.split()


def cell_text(value: Any) -> str:
    """A value from Python or a workbook, as it would stand in a CSV file."""
    if isinstance(value, float):
        text = "" if value != value else float.__repr__(value)
        return text + "0" * (text[-4:-3] == "." and text[-1] != "0")  # 1.125 could be thousands
    if isinstance(value, timedelta):
        return f"{value.total_seconds()!r} s"
    if isinstance(value, list | tuple | set | frozenset):
        return ";".join(sorted(map(cell_text, value)))
    text = " ".join(unicodedata.normalize("NFC", str(value)).split())
    return text if isinstance(value, str) or text not in ("None", "<NA>", "NaT", "nan") else ""


class _Reading(NamedTuple):
    """One way to see rows in a source: with one separator, or on one sheet."""

    rows: Callable[[], Iterator[Row]]
    separator: str = ""
    sheet: str = ""


class Sheets:
    """A source that may hold a table. It is read once, and can then be searched in several ways."""

    def __init__(self, source: Any) -> None:
        self.text = ""  # of a file that is not a workbook
        if is_table(source):
            self._readings = [_Reading(partial(_frame_rows, source))]
        elif not isinstance(source, str | Path):
            raise InputError(f"give a file, a DataFrame or a dict of columns, not {source!r:.60}")
        elif unpacked(path := Path(source)).suffix.lower() in WORKBOOKS:
            sheets = _workbook(path).items()
            self._readings = [
                _Reading(partial(_sheet_rows, s, 1, _shown), "", name) for name, s in sheets
            ]
        else:
            self.text = read_text(path)
            if not self.text or self.text.isspace():
                raise InputError("the file is empty; save or download it again")
            if self.text[:1000].lstrip().lower().startswith(("<!doctype html", "<html")):
                raise InputError("this is a web page; download the raw file instead")
            data = cache(lambda: unicodedata.normalize("NFC", self.text).encode())
            self._readings = [_Reading(partial(_text_rows, data, s), s) for s in _SEPARATORS]
        self._top = cache(_top)

    def headed(self, is_header: Callable[[list[str]], bool]) -> Table | None:
        """The table under the first row that is a header. Titles may stand above it."""
        for reading in self._readings:
            for at, cells in enumerate(self._top(reading)):
                if is_header(cells):
                    return self._table(reading, at)
        return None

    def square(self) -> Table | None:
        """A table of figures with the same names along its first row and down its first column."""
        for reading in self._readings:
            top = self._top(reading)
            for at, (header, below) in enumerate(pairwise(top)):
                if (corner := _corner(header, below)) is not None:
                    table = self._table(reading, at)
                    table.move_first(max(corner - len(header) + len(table.header), 0))
                    if _make_square(table):
                        return table
        return None

    def bare(self, is_row: Callable[[list[str]], bool]) -> Table | None:
        """A table without a header, whose first rows all pass a test. Its titles are blank."""
        for reading in self._readings:
            if (top := self._top(reading)) and all(map(is_row, top)):
                return self._table(reading, None)
        return None

    def _table(self, reading: _Reading, at: int | None) -> Table:
        top, word = self._top(reading), "line" if reading.separator else "row"
        header = [""] * len(top[0]) if at is None else top[at]
        width, blanks = len(header), [""] * len(header)
        lines, flat = [], []
        for line, cells in islice(reading.rows(), 0 if at is None else at + 1, None):
            if len(cells) > width:
                quotes = f"put quotes round any value that holds {reading.separator!r}"
                raise InputError(
                    f"{word} {line}: it has more cells than the "
                    f"{'first row' if at is None else 'header'}; "
                    + (quotes if reading.separator else "give each column a title")
                )
            if cells != header:
                lines.append(line)
                flat += cells
                flat += blanks[len(cells) :]
                if len(flat) > MOST_CELLS:
                    raise InputError(f"it is past the limit of {MOST_CELLS:,} cells; use a part")
        columns = [flat[index::width] for index in range(width)]
        margin = next((i for i in range(width) if header[i] or any(columns[i])), 0)
        table = Table(
            header[margin:], columns[margin:], lines, word=word, separator=reading.separator
        )
        table.title = " ".join(cell for cells in top[: at or 0] for cell in cells)
        if reading.sheet and len(self._readings) > 1:
            table.note(f"Of the workbook's sheets, {reading.sheet!r} is read.")
        return table


def _corner(header: list[str], below: list[str]) -> int | None:
    """Which column holds the rows' names, if these two rows may start a square table."""
    titles = [title.casefold() for title in header]
    words = [i for i, c in enumerate(below) if not (is_figure(c) or c.lower() in BLANKS | {"inf"})]
    remarks = len(below) > 3 and not any(map(is_figure, header))
    if len(words) <= 1 + remarks:
        for at in words or [next(i for i, cell in enumerate(below) if cell)]:
            named = below[at].casefold() in titles[:at] + titles[at + 1 :]
            if named and at < len(header) and not is_figure(header[at]):
                return at
    return None


def _make_square(table: Table) -> bool:
    """Put the columns in the order of the rows, without remarks, if they match."""
    column_of = {title.casefold(): at for at, title in enumerate(table.header) if at}
    order = [column_of.get(name.casefold(), 0) for name in table.columns[0]]
    rest = sorted(set(range(1, len(table.header))) - set(order))
    others = (table.columns[at] for at in rest if table.header[at].lower() not in TOTALS)
    if 0 in order or len(set(order)) < len(order) or any(map(is_figure, chain(*others))):
        return False
    table.note_unread(table.header[at] for at in rest)
    table.header = [table.header[0], *table.columns[0]]
    table.columns = [table.columns[at] for at in (0, *order)]
    return True


def _top(reading: _Reading) -> list[list[str]]:
    top: list[list[str]] = []
    with suppress(InputError):  # with the wrong separator, a long line is one huge cell
        top.extend(cells for _, cells in islice(reading.rows(), _TITLE_ROWS))
    return top


def _filled(rows: Iterable[Row], spaced: bool = False) -> Iterator[Row]:
    """The rows that hold anything, without comments or empty cells at their ends."""
    for line, cells in rows:
        while cells and not cells[-1]:
            cells.pop()
        marked = cells and cells[0].startswith(("#", "```"))
        if cells and not (marked and (spaced or len(cells) == 1 or "# " in cells[0])):
            yield line, cells


def _text_rows(data: Callable[[], bytes], separator: str) -> Iterator[Row]:
    lines: Iterable[str] = io.TextIOWrapper(io.BytesIO(data()), "utf-8")
    if separator == " ":
        lines = (" ".join(line.split()) for line in lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    tidy = cache(lambda cell: " ".join(cell.split()))  # equal cells then share their memory
    try:
        rows = ((reader.line_num, list(map(tidy, row))) for row in reader)
        yield from _filled(rows, separator == " ")
    except csv.Error as error:
        raise InputError(f"line {reader.line_num}: {error}; look for an unclosed quote") from None


def _workbook(path: Path) -> dict[str, list[list[Any]]]:
    from python_calamine import CalamineError, SheetVisibleEnum, load_workbook

    try:
        book = load_workbook(io.BytesIO(read_bytes(path)))
        shown = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        sheets = (book.get_sheet_by_name(name, load_merged_cells=False) for name in shown)
        return {sheet.name: sheet.to_python(False, preserve_errors=True) for sheet in sheets}
    except CalamineError as error:
        raise InputError(f"it cannot be read as a workbook ({error}); save it again") from None


def _shown(value: Any) -> str:
    """A workbook stores every number as a float, but shows 1 for 1.0."""
    return cell_text(value).removesuffix(".0" * isinstance(value, float))


def _sheet_rows(rows: Iterable[Any], start: int, text: Callable[[Any], str]) -> Iterator[Row]:
    return _filled(enumerate((list(map(text, row)) for row in rows), start))


def _frame_rows(frame: Any) -> Iterator[Row]:
    """Rows are counted from 0, as pandas does. An index counts unless it merely numbers them."""
    columns = list(frame.items())
    if (index := getattr(frame, "index", None)) is not None:
        named_columns = any(isinstance(title, str) for title, _ in columns)
        if any(index.names) or index.dtype.kind not in "iu" or not named_columns:
            levels = [(name, index.get_level_values(i)) for i, name in enumerate(index.names)]
            columns = levels + columns
    if not columns:
        raise InputError("it has no columns; give it some")
    yield -1, [cell_text(title) for title, _ in columns]
    try:
        yield from _sheet_rows(zip(*(values for _, values in columns), strict=True), 0, cell_text)
    except (TypeError, ValueError):
        raise InputError("give each column as a list, and make them equally long") from None
