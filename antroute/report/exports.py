"""A result's figures and tables as files for a paper or a spreadsheet."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from io import BytesIO
from types import ModuleType
from typing import Any

from matplotlib.figure import Figure

from antroute.drawing.style import at_width
from antroute.errors import InputError, suggest
from antroute.report.text.latex import latex
from antroute.report.text.tables import TextTable
from antroute.results.comparison import EvaporationStudy
from antroute.storage.folder import spreadsheet_cell

PICTURES = ("pdf", "svg", "png")
FORMATS = (*PICTURES, "tex", "csv")
DOTS_PER_INCH = 300

Maker = Callable[[], bytes]


def exports(
    kind: ModuleType,
    result: Any,
    formats: Iterable[str],
    only: Iterable[str],
    width: str,
    choices: Mapping[str, Any],
) -> dict[str, Maker]:
    """By file name, what makes its bytes. `kind` is the module of the result's page."""
    formats = [{"latex": "tex"}.get(name.lower(), name.lower()) for name in formats]
    for name in formats:
        if name not in FORMATS:
            raise InputError(f"no format {name!r}; {suggest('', FORMATS)}")
    makers: dict[tuple[str, str], Maker] = {}
    with at_width(width):
        figures = kind.figures(result, **choices) if set(formats) & set(PICTURES) else {}
    for suffix in formats:
        if suffix in PICTURES:
            makers |= {(n, suffix): partial(_picture, own, suffix) for n, own in figures.items()}
        elif suffix == "tex":
            tables = kind.tables(result).items()
            makers |= {(name, suffix): partial(_tex, own) for name, own in tables if own.rows}
        else:
            makers |= {
                (name, suffix): partial(_csv, result, name) for name in getattr(kind, "CSV", ())
            }
    if not makers:
        raise InputError(f"these results have nothing to save as {' or '.join(formats)}; try tex")
    names, only = dict.fromkeys(name for name, _ in makers), list(only)
    for name in only:
        if name not in names:
            raise InputError(
                f"no {name!r} can be saved as {' or '.join(formats)}; {suggest(name, names)}"
            )
    return {".".join(key): make for key, make in makers.items() if key[0] in (only or names)}


def _picture(figure: Figure, suffix: str) -> bytes:
    figure.savefig(file := BytesIO(), format=suffix, dpi=DOTS_PER_INCH)
    return file.getvalue()


def _tex(table: TextTable) -> bytes:
    return latex(table).encode()


def _csv(result: Any, name: str) -> bytes:
    """Nothing if the table has no rows."""
    frame = (result.by_rate if isinstance(result, EvaporationStudy) else result).table(name)
    frame = frame.rename(columns=spreadsheet_cell)
    words = frame.select_dtypes(exclude="number").columns
    frame[words] = frame[words].map(spreadsheet_cell)
    return frame.to_csv(index=False).encode("utf-8-sig") if len(frame) else b""
