"""A result's figures and tables as files for a paper."""

from collections.abc import Callable, Iterable
from io import BytesIO

from matplotlib.figure import Figure

from antroute.drawing.style import at_width
from antroute.errors import InputError, suggest
from antroute.report.text.latex import latex
from antroute.report.text.tables import TextTable

PICTURES = ("pdf", "svg", "png")
FORMATS = (*PICTURES, "tex")
DOTS_PER_INCH = 300


def exports(
    draw: Callable[[], dict[str, Figure]],
    tabulate: Callable[[], dict[str, TextTable]],
    formats: Iterable[str],
    only: Iterable[str],
    width: str,
) -> dict[str, bytes]:
    """Each file's bytes, by its name."""
    formats = [{"latex": "tex"}.get(name.lower(), name.lower()) for name in formats]
    for name in formats:
        if name not in FORMATS:
            raise InputError(f"no format {name!r}; {suggest('', FORMATS)}")
    with at_width(width):
        figures = draw() if set(formats) & set(PICTURES) else {}
    tables = tabulate() if "tex" in formats else {}
    tables = {name: table for name, table in tables.items() if table.rows}
    names, only = figures | tables, list(only)
    if not names:
        raise InputError(f"these results have nothing to save as {' or '.join(formats)}; try tex")
    for name in only:
        if name not in names:
            raise InputError(
                f"no {name!r} can be saved as {' or '.join(formats)}; {suggest(name, names)}"
            )
    return {
        f"{name}.{suffix}": _file(own, suffix)
        for suffix in formats
        for name, own in (tables if suffix == "tex" else figures).items()
        if name in (only or names)
    }


def _file(content: Figure | TextTable, suffix: str) -> bytes:
    if isinstance(content, TextTable):
        return latex(content).encode()
    content.savefig(file := BytesIO(), format=suffix, dpi=DOTS_PER_INCH)
    return file.getvalue()
