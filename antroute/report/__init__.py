"""Plots and the HTML report. Nothing heavy is imported until something is drawn."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any

from antroute.errors import InputError

if TYPE_CHECKING:
    from antroute.report.html.markup import Page
    from antroute.report.text.tables import Summary

__all__ = ["export", "gif", "page", "save"]

REPORT = "report.html"

# Each class of result has a module of this name in `text`, with its `summary` and `tables`, and one
# in `html`, with its `figures` and `page`.
_KINDS = {
    "Comparison": "comparison",
    "Sweep": "sweep",
    "EvaporationStudy": "evaporation",
    "FailureAnalysis": "failures",
    "Reproduction": "paper",
    "SolveResult": "solver",
}


def save(result: Any, folder: str | Path, **choices: Any) -> list[Path]:
    """Write the figures of a `result` in a `folder` as PNG files, and then its report.

    For a comparison, `choices` may name the `router` and `destination` whose trails are drawn.
    Returns the files' paths, the report's last.
    """
    pictures, made = _draw(result, choices)
    files = {f"{name}.png": png for name, png in pictures.items()} | {REPORT: made.html.encode()}
    return [write(Path(folder).expanduser() / name, data) for name, data in files.items()]


def export(
    result: Any,
    folder: str | Path,
    formats: str | Iterable[str] = ("pdf", "tex"),
    *,
    only: str | Iterable[str] = (),
    width: str = "column",
    **choices: Any,
) -> list[Path]:
    """Write the figures and tables of a `result` in a `folder`, and return their paths.

    `formats` are any of "pdf", "svg" and "png" for figures, and "tex" for the page's tables.
    `only` names the figures or tables wanted, such as "over-time" or "links". `width` is the
    figures': "column", "page" or a length such as "8.5 cm". `choices` are those of `save`.
    """
    from antroute.report.exports import exports

    formats, only = ([own] if isinstance(own, str) else list(own) for own in (formats, only))
    figures = partial(_module("html", result).figures, result, **choices)
    made = exports(figures, partial(_module("text", result).tables, result), formats, only, width)
    return [write(Path(folder).expanduser() / name, data) for name, data in made.items()]


def page(result: Any, **choices: Any) -> "Page":
    """The whole report of a `result`, which a notebook shows and whose `html` is the file's text.

    `choices` are those of `save`.
    """
    return _draw(result, choices)[1]


def gif(result: Any, file: str | Path, destination: str | None = None) -> Path:
    """Write the replay of a `result` of `run` to a `file`, as an animated GIF of less than 2 MB.

    The trails shown lead to `destination`, by default the one that the first event affects most.
    """
    from antroute.report.figures.animation import animation
    from antroute.results.comparison import Comparison

    if not isinstance(result, Comparison):
        raise InputError("only a comparison has a replay; give the results of `antroute run`")
    if Path(file).suffix.lower() != ".gif":
        raise InputError(f"{file}: give the replay a name that ends in .gif")
    return write(Path(file).expanduser(), animation(result, destination))


def summary(result: Any, *, full: bool = False, **options: Any) -> "Summary":
    """A result's finding, with its main tables or, if `full`, with all of them."""
    text = _module("text", result)
    found = text.summary(result, **options)
    return replace(found, tables=[*text.tables(result).values()]) if full else found


def write(path: Path, data: bytes) -> Path:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}; mend that and repeat") from None
    return path


def _draw(result: Any, choices: Mapping[str, Any]) -> "tuple[dict[str, bytes], Page]":
    from antroute.drawing.style import NARROW_FOLDER, at_width, png

    kind = _module("html", result)
    pictures = {name: png(figure) for name, figure in kind.figures(result, **choices).items()}
    with at_width("column"):
        narrow = kind.figures(result, **choices)
    pictures |= {f"{NARROW_FOLDER}/{name}": png(figure) for name, figure in narrow.items()}
    return pictures, kind.page(result, pictures)


def _module(package: str, result: Any) -> ModuleType:
    several = isinstance(result, list | tuple) and result  # the solver's runs
    name = type(result[0] if several else result).__name__
    if name not in _KINDS or (several and name != "SolveResult"):
        raise InputError(f"no report shows a {type(result).__name__}; give a {' or '.join(_KINDS)}")
    return import_module(f"antroute.report.{package}.{_KINDS[name]}")
