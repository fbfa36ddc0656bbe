"""Terminal output. Results go to standard output and the rest to standard error, as plain text."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from rich import box
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn
from rich.table import Table

if TYPE_CHECKING:
    from antroute.study import tables

_out = Console(markup=False, emoji=False, highlight=False)
_err = Console(markup=False, emoji=False, highlight=False, stderr=True)


def say(text: str) -> None:
    """Print part of the result."""
    _out.print(text, soft_wrap=True)


def note(text: str) -> None:
    """Print a remark that is not part of the result."""
    _err.print(text, style="dim", soft_wrap=True)


def table(header: Sequence[str], rows: Iterable[Sequence[str]], *, labels: int = 1) -> None:
    """Print a table whose first `labels` columns are text and the rest figures. Nothing is cut."""
    grid = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for column, title in enumerate(header):
        grid.add_column(title, justify="left" if column < labels else "right", overflow="fold")
    for row in rows:
        grid.add_row(*row)
    width = _out.width if _out.is_terminal else 1000
    Console(markup=False, emoji=False, highlight=False, width=width).print(grid)


def show(result: "tables.Table") -> None:
    """Print a table with its title and notes, if it has rows."""
    if result.rows:
        _out.print(result.title, style="bold", soft_wrap=True)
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
