"""Terminal output. Results go to standard output and the rest to standard error, as plain text."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import zip_longest
from typing import TYPE_CHECKING

from rich import box
from rich.cells import cell_len
from rich.console import Console, JustifyMethod
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn
from rich.table import Table

from antroute.cli import printable

if TYPE_CHECKING:
    from antroute.study import tables

_GAP = 3  # between columns
_out = Console(markup=False, emoji=False, highlight=False)
_err = Console(markup=False, emoji=False, highlight=False, stderr=True)


def say(text: str) -> None:
    """Print part of the result."""
    _out.print(printable(text), soft_wrap=True)


def note(text: str) -> None:
    """Print a remark that is not part of the result."""
    _err.print(printable(text), style="dim", soft_wrap=True)


def table(header: Sequence[str], rows: Iterable[Sequence[str]], *, labels: int = 1) -> None:
    """Print a table whose first `labels` columns are text and the rest figures.

    Nothing is cut: the columns that a narrow terminal has no room for follow in a further block.
    """
    lines = [[printable(cell) for cell in line] for line in (header, *rows)]
    widths = [max(map(cell_len, column)) + _GAP for column in zip_longest(*lines, fillvalue="")]
    room = _out.width if _out.is_terminal else sum(widths)
    blocks = [list(range(min(labels + 1, len(widths))))]
    for column in range(labels + 1, len(widths)):
        if sum(widths[shown] for shown in blocks[-1]) + widths[column] - _GAP > room:
            blocks.append(list(range(labels)))
        blocks[-1].append(column)
    for block in blocks:
        grid = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
        for column in block:
            side: JustifyMethod = "left" if column < labels else "right"
            grid.add_column(lines[0][column], justify=side, overflow="fold")
        for line in lines[1:]:
            grid.add_row(*(line[column] for column in block if column < len(line)))
        console = Console(markup=False, emoji=False, highlight=False, width=room)
        console.print(*[""] * (block is not blocks[0]), grid)


def show(result: "tables.Table") -> None:
    """Print a table with its title and notes, if it has rows."""
    if result.rows:
        _out.print(printable(result.title), style="bold", soft_wrap=True)
        table(result.header, result.rows, labels=result.labels)
        say("\n".join([*result.notes, ""]))


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        note(record.getMessage())


@contextmanager
def logged_notes() -> Iterator[None]:
    """Print what the package logs inside the block as notes."""
    log, handler = logging.getLogger("antroute"), _Notes()
    level = log.level
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    try:
        yield
    finally:
        log.removeHandler(handler)
        log.setLevel(level)


@contextmanager
def progress(title: str) -> Iterator[Callable[..., None]]:
    """A progress bar. Yields `update(share done, status text)`."""
    label, status = (
        TextColumn(f"{{task.{f}}}", markup=False) for f in ("description", "fields[s]")
    )
    columns = label, BarColumn(), TaskProgressColumn(), TimeRemainingColumn(), status
    with Progress(*columns, console=_err, transient=True, disable=not _err.is_terminal) as bar:
        task = bar.add_task(title, total=1.0, s="")
        yield lambda share, text="": bar.update(task, completed=share, s=text)
