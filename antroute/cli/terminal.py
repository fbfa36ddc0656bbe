"""Terminal output. Results go to standard output and the rest to standard error, as plain text."""

import logging
import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager

from rich.cells import cell_len
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

from antroute.report.text.tables import Summary, TextTable, aligned

_GAP = "  "  # between columns
_out = Console(markup=False, emoji=False, highlight=False)
_err = Console(markup=False, emoji=False, highlight=False, stderr=True)


def printable(text: str) -> str:
    """Users' text with its control characters spelt out, so that it cannot steer a terminal."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", lambda match: repr(match[0])[1:-1], text)


def say(text: str) -> None:
    """Print part of the result."""
    _out.print(printable(text), soft_wrap=True)


def say_finding(text: str) -> None:
    """Print a finding, folded between words if this is a terminal."""
    _out.print(printable(text) + "\n", soft_wrap=not _out.is_terminal, width=min(_out.width, 100))


def note(text: str) -> None:
    """Print a remark that is not part of the result."""
    _err.print(printable(text), style="dim", soft_wrap=True)


def table(
    header: Sequence[str], rows: Iterable[Sequence[str]], *, labels: int = 1, brief: bool = False
) -> None:
    """Print a table whose first `labels` columns are text and the rest figures.

    The columns that a narrow terminal has no room for follow in a further block, unless `brief`.
    """
    columns = aligned((list(map(printable, line)) for line in (header, *rows)), labels)
    room = _out.width if _out.is_terminal else math.inf
    blocks = [columns[: labels + 1]]
    for column in columns[labels + 1 :]:
        if cell_len(_GAP.join(cells[0] for cells in [*blocks[-1], column])) > room:
            blocks.append(columns[:labels])
        blocks[-1].append(column)
    rule = "-" if _out.options.ascii_only else "─"
    for number, block in enumerate(blocks[:1] if brief else blocks):
        heading, *body = map(_GAP.join, zip(*block, strict=True))
        _out.out("\n" * bool(number) + heading.rstrip(), style="bold", highlight=False)
        _out.out(rule * cell_len(heading), *map(str.rstrip, body), sep="\n", highlight=False)


def show(result: TextTable, *, brief: bool = False) -> None:
    """Print a table with its title and notes, if it has rows."""
    if result.rows:
        _out.print(printable(result.title), style="bold", soft_wrap=True)
        table(result.header, result.rows, labels=result.labels, brief=brief)
        say("\n".join([*result.notes, ""]))


def show_summary(summary: Summary, *, brief: bool = False) -> None:
    say_finding(summary.finding)
    for content in summary.tables:
        show(content, brief=brief)
    for remark in summary.remarks:
        say(remark)


def compile_note() -> AbstractContextManager[None]:
    """Explain the wait, if anything inside the block has to be compiled."""
    from antroute.jit import on_compile

    return on_compile(
        lambda: note("Compiling the kernels that this job needs; each is compiled only once.")
    )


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
