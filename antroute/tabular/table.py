"""A table's cells, handed out a column at a time as names, numbers, times or truth values."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import compress, islice
from typing import Any

import numpy as np

from antroute.errors import InputError, located
from antroute.tabular import numerals
from antroute.tabular.fields import DATE, TIME, Field

TOTALS = {"total", "totals", "grand total", "sum", "average", "mean"}

_EVIDENCE = 10_000  # the figures of a column that are asked for the decimal mark


class Table:
    """Columns of text under a header. `select` says which field each column holds.

    A column is converted once for each distinct cell, so that long tables are read quickly.
    """

    def __init__(
        self,
        header: list[str],
        columns: list[list[str]],
        lines: Sequence[Any],
        *,
        word: str = "line",
        separator: str = "",
    ) -> None:
        self.header, self.columns = header, columns
        self.lines, self.word = lines, word  # what messages call each row
        self.separator = separator
        self.title = ""  # whatever stands above the header
        self.assumptions: list[str] = []  # sentences for the user
        self.unread: dict[str, list[str]] = {}  # the columns that hold no selected field
        self._found: dict[Field, list[tuple[int, str]]] = {}  # each column and its unit
        self._marks = numerals.Marks(".", "")

    def __len__(self) -> int:
        return len(self.lines)

    def __contains__(self, field: Field) -> bool:
        return bool(self._found.get(field))

    def place(self, row: int | np.integer) -> str:
        """Where a row stands, such as "line 12"."""
        return f"{self.word} {self.lines[int(row)]}"

    def error(self, row: int | np.integer, message: str) -> InputError:
        """An error that names a row's place."""
        return InputError(f"{self.place(row)}: {message}")

    def refuse(self, rows: np.ndarray | np.bool_, message: str) -> None:
        """Raise an error at the first of the rows that a mask marks, if there is one."""
        if rows.any():
            raise self.error(int(rows.argmax()), message)

    def note(self, sentence: str) -> None:
        """Tell the user, once, of something that was assumed."""
        if sentence not in self.assumptions:
            self.assumptions.append(sentence)

    def note_unread(self, titles: Iterable[str]) -> None:
        """Tell the user of columns that are left out."""
        if named := list(filter(None, titles)):
            listed = ", ".join(named[:20]) + ", …" * (len(named) > 20)
            kind = "attributes of links" if self.word == "link" else "columns"
            self.note(f"These {kind} are not read: {listed}.")

    def keep(self, rows: np.ndarray) -> None:
        """Drop the rows that a mask does not mark."""
        if not rows.all():
            self.columns = [list(compress(cells, rows)) for cells in self.columns]
            self.lines = list(compress(self.lines, rows))

    def move_first(self, at: int) -> None:
        """Make the column at this index the first."""
        self.header.insert(0, self.header.pop(at))
        self.columns.insert(0, self.columns.pop(at))

    def select(
        self,
        needs: Sequence[Field],
        takes: Sequence[Field] = (),
        units: Mapping[str, str] | None = None,
    ) -> "Table":
        """Find the columns of these fields, and name the others as unread.

        A row of totals is dropped. `units` gives the unit of bare numbers, by a field's name.
        """
        units = units or {}
        for field in (*needs, *takes):
            named = ((at, field.unit_in(title)) for at, title in enumerate(self.header))
            found = [(at, unit) for at, unit in named if unit is not None]
            self._found[field] = sorted(found, key=lambda c: self.header[c[0]] != field.name)
        if needs and len(self):
            self._take_row_of_units()
        read = {at for found in self._found.values() for at, _ in found}
        self.unread = {t: self.columns[at] for at, t in enumerate(self.header) if at not in read}
        for field, found in self._found.items():
            found[:] = [(at, unit or units.get(field.name, "")) for at, unit in found]
            for title in (
                self.unread if field.units and not found and field.name not in units else ()
            ):
                if field is not TIME and (unit := field.ending_of(title)):
                    raise InputError(
                        f"{unit!r} in {title!r} is not a unit of {field.name}; use a name like "
                        f"{field.name}_{field.units[-1]}"
                    )
        self.note_unread(self.unread)
        self._drop_totals([cells for field in needs for cells in self.cells(field)])
        self.find_marks([cells for f in self._found if f.parse for cells in self.cells(f)])
        return self

    def cells(self, field: Field) -> list[list[str]]:
        """The text of each column that holds a field."""
        return [self.columns[at] for at, _ in self._found.get(field, ())]

    def names(self, field: Field, *, needed: bool = True) -> list[str]:
        """A column of text, in which no cell may be blank if it is `needed`."""
        names = self._merged(field, lambda at, _: np.array(self.names_at(at), object), "")
        if needed:
            self.refuse(names == "", f"it names no {field.name}; fill that in or delete the row")
        return names.tolist()

    def names_at(self, at: int) -> list[str]:
        """The column at this index as text."""
        cells = self.columns[at]
        if not self.separator and all(cell.endswith(".0") for cell in cells):
            return [cell[:-2] for cell in cells]  # pandas has turned whole numbers into floats
        return cells

    def indices(self, field: Field, index_of: Callable[[str], int]) -> np.ndarray:
        """A column of names, each turned into a number by a function such as `Network.router`."""
        return self.convert(self.names(field), index_of).astype(np.int64)

    def numbers(self, field: Field) -> np.ndarray:
        """A column in SI units. It has NaN for a blank, and throughout if the table lacks it."""
        return self._merged(field, lambda at, unit: self.numbers_at(at, field, unit), np.nan)

    def truths(self, field: Field) -> np.ndarray:
        """A column of 1 for true, yes or up, 0 for false, no or down, and NaN for a blank."""
        return self._merged(
            field,
            lambda at, _: self.convert(self.columns[at], numerals.truth, self.header[at]),
            np.nan,
        )

    def times(self) -> np.ndarray:
        """`TIME` in seconds, added to `DATE` if that was selected too.

        A time of day counts from midnight, and a date from the table's earliest.
        """
        total, dated = np.zeros(len(self)), False
        for field in filter(self.__contains__, (DATE, TIME)):
            cells = self.names(field)
            if any(map(numerals.is_moment, cells[:1])):
                values = self._moments(cells, field.name)
                dated |= values.max() > 1e8
            elif field is DATE:  # the days are counted
                values = self.numbers_at(self._found[DATE][0][0], TIME, "d")
            else:
                values = self.numbers(TIME)
            total += values
        self.refuse(np.isnan(total), "it gives no time; fill that in or delete the row")
        return total - total.min() if dated else total

    def numbers_at(self, at: int, field: Field, unit: str) -> np.ndarray:
        """The column at this index as a field's numbers, of which bare ones are in `unit`."""
        assert field.parse
        cells, title = self.columns[at], self.header[at]
        marks = self._marks if field.thousands else numerals.Marks(".,", "")
        values = self.convert(cells, numerals.reader(field.parse, unit, marks), title)
        if field.units and not unit and any(map(numerals.is_bare, cells)):
            usual, other = field.units
            for row in (
                np.flatnonzero(field.doubtful(np.nan_to_num(values))) if field.doubtful else ()
            ):
                if numerals.is_bare(cells[row]):
                    raise self.error(
                        row,
                        f"{title}: {cells[row]} has no unit; add one, or put it in the name, as in "
                        f"{field.name}_{other} or {field.name}_{usual}{field.remedy}",
                    )
            self.note(field.bare_note)
        return values

    def grid(self, columns: Sequence[int], field: Field, unit: str = "") -> np.ndarray:
        """The columns at these indices, which all hold one field, as an array of rows."""
        self.find_marks([self.columns[at] for at in columns])
        values = [self.numbers_at(at, field, unit) for at in columns]
        return np.array(values).reshape(len(columns), len(self)).T

    def convert(
        self, cells: list[str], read: Callable[[str], float], title: str = ""
    ) -> np.ndarray:
        """A column's cells through a function, whose errors are given their place."""
        values: dict[str, Any] = dict.fromkeys(cells)
        try:
            for cell in values:
                values[cell] = read(cell)
        except InputError:
            with located(self.place(cells.index(cell)) + f": {title}" * bool(title)):
                raise
        return np.fromiter(map(values.__getitem__, cells), float, len(cells))

    def find_marks(self, columns: list[list[str]]) -> None:
        """Settle whether a comma or a point marks decimals, from these columns."""
        most = max(_EVIDENCE // max(len(columns), 1), 10)
        marked = ((c for c in cells if "," in c or "." in c) for cells in columns)
        evidence = {cell for cells in marked for cell in islice(cells, most)}
        self._marks = numerals.find_marks(evidence, self.separator)

    def _moments(self, cells: list[str], title: str) -> np.ndarray:
        """Day and month may stand in either order, as long as the intervals do not depend on it."""
        readings = []
        for layout in numerals.DATE_LAYOUTS:
            with suppress(InputError):
                readings.append(self.convert(cells, partial(numerals.moment, layout=layout)))
        for other in readings[1:]:
            self.refuse(
                other - other[0] != readings[0] - readings[0][0],
                f"{title}: the day or the month may come first; write dates like 2024-03-01",
            )
        return readings[0] if readings else self.convert(cells, numerals.moment, title)

    def _merged(self, field: Field, read: Callable[[int, str], np.ndarray], blank: Any) -> Any:
        """Several columns may give one field, as long as they agree where both have a value."""

        def given(values: np.ndarray) -> np.ndarray:
            return values != "" if blank == "" else ~np.isnan(values)

        if not (found := self._found.get(field)):
            return np.full(len(self), blank, object if blank == "" else float)
        merged, first = read(*found[0]), self.header[found[0][0]]
        for at, unit in found[1:]:
            values, title = read(at, unit), self.header[at]
            clashes = given(merged) & given(values) & (merged != values)
            if clashes.any() and first == field.name and field.name not in title.lower():
                self.note_unread([title])
            else:
                self.refuse(
                    clashes,
                    f"both {first!r} and {title!r} give the {field.name}, and they disagree; "
                    "rename or delete one",
                )
                merged = np.where(given(merged), merged, values)
        return merged

    def _take_row_of_units(self) -> None:
        """A row of units right under the header serves the columns whose titles give none."""
        row, taken = [cells[0].strip("()[]") for cells in self.columns], {}
        for field, found in self._found.items():
            for at, own in found:
                if field.parse and row[at] and field.knows(row[at]):
                    if own and field.parse(f"1 {own}") != field.parse(f"1 {row[at]}"):
                        return
                    taken[at] = row[at]
                elif row[at].lower() not in numerals.BLANKS:
                    counted = field.parse and not field.units and row[at].isalpha()  # as "flows"
                    if not counted:
                        return
        if taken or all(cell.lower() in numerals.BLANKS for cell in row):
            self.keep(np.arange(len(self)) > 0)
            for found in self._found.values():
                found[:] = [(at, taken.get(at, own)) for at, own in found]

    def _drop_totals(self, needed: list[list[str]]) -> None:
        kept = np.ones(len(self), bool)
        for cells in (cells for cells in needed if "" in cells):
            for row in np.flatnonzero(np.array(cells, object) == ""):
                kept[row] = not any(c[row].lower().rstrip(":") in TOTALS for c in self.columns)
        self.keep(kept)
