"""Plots and the HTML report. Nothing heavy is imported until something is drawn."""

from collections.abc import Mapping
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any

from antroute.errors import InputError

if TYPE_CHECKING:
    from antroute.report.html.markup import Page

REPORT = "report.html"

# For each class of result, the module of `pages` that has its `figures`, `page` and `brief`.
_KINDS = {
    "Comparison": "comparison",
    "Sweep": "sweep",
    "EvaporationStudy": "evaporation",
    "FailureAnalysis": "failures",
    "Reproduction": "paper",
    "SolveResult": "solver",
}


def save(result: Any, folder: str | Path, **choices: Any) -> list[Path]:
    """Write a result's figures as PNG files, then its report, and return their paths.

    For a comparison, `choices` may name the `router` and `destination` whose trails are drawn.
    """
    pictures, made = _draw(result, choices)
    files = {f"{name}.png": png for name, png in pictures.items()} | {REPORT: made.html.encode()}
    return [write(Path(folder).expanduser() / name, data) for name, data in files.items()]


def page(result: Any, **choices: Any) -> "Page":
    """A result's whole report, which a notebook shows and whose `html` is the file's text."""
    return _draw(result, choices)[1]


def gif(result: Any, file: str | Path, destination: str | None = None) -> Path:
    """Write a comparison's replay as an animated GIF of less than 2 MB."""
    from antroute.report.figures.animation import animation
    from antroute.results.comparison import Comparison

    if not isinstance(result, Comparison):
        raise InputError("only a comparison has a replay; give the results of `antroute run`")
    if Path(file).suffix.lower() != ".gif":
        raise InputError(f"{file}: give the replay a name that ends in .gif")
    return write(Path(file).expanduser(), animation(result, destination))


def brief(result: Any) -> str:
    """A result's finding and main tables as a little HTML, for `_repr_html_`."""
    return _kind(result).brief(result)


def write(path: Path, data: bytes) -> Path:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}; mend that and repeat") from None
    return path


def _draw(result: Any, choices: Mapping[str, Any]) -> "tuple[dict[str, bytes], Page]":
    from antroute.drawing.style import NARROW_FOLDER, at_width, png

    kind = _kind(result)
    pictures = {name: png(figure) for name, figure in kind.figures(result, **choices).items()}
    with at_width("column"):
        narrow = kind.figures(result, **choices)
    pictures |= {f"{NARROW_FOLDER}/{name}": png(figure) for name, figure in narrow.items()}
    return pictures, kind.page(result, pictures)


def _kind(result: Any) -> ModuleType:
    several = isinstance(result, list | tuple) and result  # the solver's runs
    name = type(result[0] if several else result).__name__
    if name not in _KINDS or (several and name != "SolveResult"):
        raise InputError(f"no report shows a {type(result).__name__}; give a {' or '.join(_KINDS)}")
    return import_module(f"antroute.report.html.{_KINDS[name]}")
