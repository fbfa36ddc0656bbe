"""The look that every figure shares."""

import logging
import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from io import BytesIO
from itertools import cycle
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axis import Axis, XAxis
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager
from matplotlib.rcsetup import cycler
from matplotlib.ticker import FuncFormatter, LogLocator, NullLocator
from PIL import Image

from antroute.units import show

# Okabe and Ito's colours, then Tol's muted ones: both sets suit colour-blind readers.
PALETTE = (
    *("#D55E00", "#0072B2", "#009E73", "#E69F00", "#CC79A7", "#56B4E9", "#000000"),
    *("#882255", "#332288", "#999933", "#777777", "#44AA99", "#AA4499", "#117733"),
)
INK, SHADE, EVENT, EVENT_INK = "#333333", "#f0f0f0", "#f9ece8", "#8c2f21"
FAILED = "#c4001d"  # the cross on a link that is down
LOAD_COLOURS = LinearSegmentedColormap.from_list(
    "load", ["#d9dadf", "#bcbad8", "#9a8ec6", "#7450a5", "#3a0a5e"]
)
BOUND: dict[str, Any] = {"color": INK, "linestyle": (0, (4, 2)), "linewidth": 1.1}

_PROTOCOLS = (
    *("trail", "ospf", "antnet", "ospf-tuned", "spf", "ospf-lfa", "oracle"),
    *("bellman-ford", "q-routing", "antnet-fa", "static"),
)
_EAST_ASIAN_FONTS = (
    *("Noto Sans CJK JP", "Hiragino Sans", "Arial Unicode MS", "Microsoft YaHei", "Yu Gothic"),
    *("Malgun Gothic", "Droid Sans Fallback"),
)
_SETTINGS: Any = {
    "text.parse_math": False,  # a router called $x$ stays text
    "axes.prop_cycle": cycler(color=PALETTE),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 11,
    "axes.axisbelow": True,
    "grid.color": "#e6e6e6",
    "legend.frameon": False,
    "font.size": 9.5,
    "lines.linewidth": 1.6,
    "figure.dpi": 130,
    "figure.constrained_layout.hspace": 0.05,
    "figure.constrained_layout.wspace": 0.04,
}


class Picture(Figure):
    """A figure that keeps the style whenever it is drawn, and shows itself in a notebook."""

    def draw(self, renderer: Any) -> None:
        with _styled():
            super().draw(renderer)

    def savefig(self, *arguments: Any, **options: Any) -> None:
        with _styled():
            super().savefig(*arguments, **options)

    def _repr_png_(self) -> bytes:
        return png(self)


@contextmanager
def figure(width: float = 8, height: float = 4.5) -> Iterator[Figure]:
    """A new figure to draw on inside the block. Matplotlib's global state is left alone."""
    with _styled():
        yield Picture(figsize=(width, height), layout="constrained")


def png(picture: Figure) -> bytes:
    """Drawn once; `savefig` would draw it twice, the first time only to lay it out."""
    file, canvas = BytesIO(), FigureCanvasAgg(picture)
    canvas.draw()
    pixels(canvas).save(file, "PNG", dpi=(picture.dpi,) * 2)
    return file.getvalue()


def pixels(canvas: FigureCanvasAgg) -> Image.Image:
    return Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")


def colours(labels: Iterable[str]) -> dict[str, str]:
    """A built-in protocol always has the same colour. Other labels take those that are left."""
    labels = list(dict.fromkeys(labels))
    fixed = dict(zip(_PROTOCOLS, PALETTE, strict=False))
    taken = {fixed[label] for label in labels if label in fixed}
    free = cycle(colour for colour in PALETTE if colour not in taken)
    return {label: fixed.get(label) or next(free) for label in labels}


def looks(labels: Iterable[str]) -> dict[str, dict[str, Any]]:
    """How to draw each protocol's lines: in its colour, and with the first on top."""
    ranked = enumerate(colours(labels).items())
    return {label: {"color": colour, "zorder": 3 - rank / 1000} for rank, (label, colour) in ranked}


def legend(picture: Figure, entries: Mapping[str, Any]) -> None:
    """Name each handle, in a row below the figure. A name such as _x is shown too."""
    names = [short(name, 60) for name in entries]
    widths, room = [len(name) + 8 for name in names], int(14 * picture.get_figwidth())
    columns = len(names) if sum(widths) <= room else max(1, room // max(widths))
    box = picture.legend(
        entries.values(), ["-"] * len(names), loc="outside lower center", ncols=columns
    )
    for text, name in zip(box.get_texts(), names, strict=True):
        text.set_text(name)


def in_units(axis: Axis, unit: str) -> None:
    """Label the ticks as quantities, such as 20 ms."""
    if axis.get_scale() == "log":
        low, high = sorted(axis.get_view_interval())
        span = high / low  # a horizontal axis has room for fewer labels
        few = (1, 3) if isinstance(axis, XAxis) and span > 30 else (1, 2, 5)
        steps = (1,) if span > 300 else few if span > 6 else range(1, 10)
        axis.set_major_locator(LogLocator(subs=tuple(steps)))
        axis.set_minor_locator(NullLocator())
    axis.set_major_formatter(FuncFormatter(lambda value, _: show(value, unit) if value else "0"))


def short(text: str, length: int = 28) -> str:
    """Cut from the middle, since long names often differ only at their ends."""
    tail = (length - 1) // 3
    return (
        text if len(text) <= length else f"{text[: length - 1 - tail]}…{text[len(text) - tail :]}"
    )


@contextmanager
def _styled() -> Iterator[None]:
    """Apply the style, and hush the complaints that a font lacks a letter or a weight."""
    log, hush = logging.getLogger("matplotlib.font_manager"), logging.Filter("nothing")
    with mpl.rc_context(_SETTINGS | {"font.family": _fonts()}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", r"Glyph \d+ .*missing from|Matplotlib currently does not")
        log.addFilter(hush)
        try:
            yield
        finally:
            log.removeFilter(hush)


@cache
def _fonts() -> list[str]:
    installed = set(fontManager.get_font_names())
    return ["DejaVu Sans", *(name for name in _EAST_ASIAN_FONTS if name in installed)]
