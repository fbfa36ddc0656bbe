"""The look that every figure shares."""

import logging
import re
import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from io import BytesIO
from itertools import cycle
from textwrap import fill
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis, XAxis
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager
from matplotlib.rcsetup import cycler
from matplotlib.text import Text
from matplotlib.ticker import FuncFormatter, LogLocator, NullLocator
from PIL import Image

from antroute.errors import InputError
from antroute.units import NUMBER, PACKETS, written

WIDTHS = {"column": 3.4, "page": 7.0}  # in inches, of a paper set in two columns
NARROW_FOLDER = "narrow"  # holds the pictures drawn a column wide, which phones show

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
    *("bellman-ford", "q-routing", "gallager", "static", "antnet-fa", "controller", "ospf-tilfa"),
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
    "axes.titlesize": "large",
    "axes.axisbelow": True,
    "grid.color": "#e6e6e6",
    "legend.frameon": False,
    "font.size": 9.5,
    "lines.linewidth": 1.6,
    "figure.dpi": 130,
    "figure.constrained_layout.hspace": 0.05,
    "figure.constrained_layout.wspace": 0.04,
    "pdf.fonttype": 42,  # TrueType, since publishers refuse Type 3
    "ps.fonttype": 42,
}
_IN_PRINT: Any = {
    "font.size": 8,
    "axes.titlesize": "medium",
    "lines.linewidth": 1.2,
    "figure.dpi": 210,
    "legend.columnspacing": 1.2,
    "legend.handlelength": 1.6,
    "legend.handletextpad": 0.5,
}
_INCHES = {"in": 1, "cm": 1 / 2.54, "mm": 1 / 25.4, "pt": 1 / 72.27}
_width: ContextVar[float | None] = ContextVar("width", default=None)


class Picture(Figure):
    """A figure that keeps the style whenever it is drawn, and shows itself in a notebook."""

    in_print = False  # it was drawn at a chosen width, with smaller text
    entries: Mapping[str, Any] | None = None  # of its legend

    def draw(self, renderer: Any) -> None:
        with _styled(self.in_print):
            super().draw(renderer)

    def savefig(self, *arguments: Any, **options: Any) -> None:
        with _styled(self.in_print):
            super().savefig(*arguments, **options)

    def set_size_inches(self, *arguments: Any, **options: Any) -> None:
        """The legend is set again, in as many rows as the new width needs."""
        super().set_size_inches(*arguments, **options)
        if self.entries and self.legends:
            self.legends[0].remove()
            with _styled(self.in_print):
                legend(self, self.entries)

    def _repr_png_(self) -> bytes:
        return png(self)


@contextmanager
def at_width(width: str | None) -> Iterator[None]:
    """Lay out the figures made inside the block for print at this width.

    It is "column" (3.4 in), "page" (7 in) or a length such as "8.5 cm". None is for the screen.
    """
    length = re.fullmatch(rf"({NUMBER}) *({'|'.join(_INCHES)})", str(width).strip())
    inches = float(length[1]) * _INCHES[length[2]] if length else WIDTHS.get(str(width), 0)
    if width is not None and not 3 <= inches <= 20:
        raise InputError(f'width {width!r}: give column, page, or from 3 to 20 in, as in "8.5cm"')
    token = _width.set(inches or None)
    try:
        yield
    finally:
        _width.reset(token)


def narrow() -> bool:
    """Whether figures are being drawn too narrow for panels side by side."""
    return (_width.get() or 9) < 5


@contextmanager
def figure(width: float = 8, height: float = 4.5, across: int = 1) -> Iterator[Figure]:
    """A new figure to draw on inside the block. Matplotlib's global state is left alone.

    The size is for the screen, and `at_width` replaces it. `across` is how many panels stand side
    by side, which a narrow figure has the height to stack.
    """
    chosen = _width.get() or width
    height *= (chosen / width) ** 0.6 * (across if narrow() else 1)
    with _styled(in_print := _width.get() is not None):
        picture = Picture(figsize=(chosen, height), layout="constrained")
        picture.in_print = in_print
        yield picture
        for axes in picture.axes if in_print else ():
            for text in [axes.xaxis.label, *axes.get_children()]:
                if type(text) is Text and text not in axes.texts:  # titles and labels
                    text.set_text(folded(text.get_text(), picture))


def side_by_side(picture: Figure, count: int, **options: Any) -> list[Axes]:
    """Panels in a row, or in a column if the figure is narrow. `options` are for `subplots`."""
    if narrow():
        options.pop("width_ratios", None)
    shape = (count, 1) if narrow() else (1, count)
    return list(picture.subplots(*shape, squeeze=False, **options).flat)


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
    room = int(133 * picture.get_figwidth() / mpl.rcParams["font.size"])  # in letters
    names = [short(name, min(60, room - 8)) for name in entries]
    widths = [len(name) + (6 if mpl.rcParams["font.size"] < 9 else 8) for name in names]
    columns = len(names) if sum(widths) <= room else max(1, room // max(widths))
    box = picture.legend(
        entries.values(), ["-"] * len(names), loc="outside lower center", ncols=columns
    )
    for text, name in zip(box.get_texts(), names, strict=True):
        text.set_text(name)
    if isinstance(picture, Picture):
        picture.entries = entries


def in_units(axis: Axis, unit: str) -> None:
    """Label the ticks as quantities, such as 20 ms."""
    if axis.get_scale() == "log":
        low, high = sorted(axis.get_view_interval())
        span = high / low  # a horizontal axis has room for fewer labels
        few = (1, 3) if isinstance(axis, XAxis) and span > 30 else (1, 2, 5)
        steps = (1,) if span > 300 else few if span > 6 else range(1, 10)
        axis.set_major_locator(LogLocator(subs=tuple(steps)))
        axis.set_minor_locator(NullLocator())

    def label(tick: float, _: int) -> str:
        bare = not tick or (unit == PACKETS and tick < 1000)  # a tick may fall between two counts
        return written(tick, "" if bare else unit)

    axis.set_major_formatter(FuncFormatter(label))


def folded(text: str, picture: Figure) -> str:
    """In lines that fit. Matplotlib's own wrapping would read a name such as $x$ as maths."""
    letters = int(125 * (picture.get_figwidth() - 0.6) / mpl.rcParams["font.size"])
    return "\n".join(fill(line, letters) for line in text.splitlines())


def short(text: str, length: int = 28) -> str:
    """Cut from the middle, since long names often differ only at their ends."""
    tail = (length - 1) // 3
    return (
        text if len(text) <= length else f"{text[: length - 1 - tail]}…{text[len(text) - tail :]}"
    )


@contextmanager
def _styled(in_print: bool) -> Iterator[None]:
    """Apply the style, and hush the complaints that a font lacks a letter or a weight."""
    log, hush = logging.getLogger("matplotlib.font_manager"), logging.Filter("nothing")
    settings = _SETTINGS | {"font.family": _fonts()} | (_IN_PRINT if in_print else {})
    with mpl.rc_context(settings), warnings.catch_warnings():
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
