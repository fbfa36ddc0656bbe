"""A table of plain text, from which the terminal, the page and LaTeX each make their own."""

from collections.abc import Mapping
from dataclasses import dataclass, field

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
        lines = [self.header, *self.rows]
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        pads = [str.ljust] * self.labels + [str.rjust] * (len(widths) - self.labels)
        aligned = (zip(pads, line, widths, strict=True) for line in lines)
        body = ("   ".join(pad(cell, width) for pad, cell, width in line) for line in aligned)
        return "\n".join([self.title, *map(str.rstrip, body), *self.notes])
