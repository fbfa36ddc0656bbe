"""Tables of plain text, from which the terminal, the page and LaTeX each make their own."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest

from rich.cells import cell_len

BEST = "best possible"


@dataclass(frozen=True)
class TextTable:
    title: str
    header: list[str]
    rows: list[list[str]]
    notes: list[str] = field(default_factory=list)  # sentences to print beneath
    labels: int = 1  # how many columns, from the left, are text rather than figures
    terms: Mapping[str, str] = field(default_factory=dict)  # what headings of its own mean

    def __str__(self) -> str:
        lines = zip(*aligned([self.header, *self.rows], self.labels), strict=True)
        return "\n".join([self.title, *("   ".join(line).rstrip() for line in lines), *self.notes])


@dataclass(frozen=True)
class Summary:
    """A result on one screen, as the terminal, `print` and a notebook show it."""

    finding: str
    tables: Sequence[TextTable]
    notice: str = ""  # of runs that are missing
    remarks: Sequence[str] = ()  # sentences to print beneath

    def __str__(self) -> str:
        tables = (str(table) for table in self.tables if table.rows)
        parts = self.notice, self.finding, *tables, "\n".join(self.remarks)
        return "\n\n".join(filter(None, parts))


def aligned(lines: Iterable[Sequence[str]], labels: int) -> list[list[str]]:
    """The columns, each padded to one width on the screen. Only the first `labels` keep left."""
    columns = []
    for number, cells in enumerate(zip_longest(*lines, fillvalue="")):
        width = max(map(cell_len, cells))
        spaced = ((cell, " " * (width - cell_len(cell))) for cell in cells)
        columns.append([cell + gap if number < labels else gap + cell for cell, gap in spaced])
    return columns
