"""The look that every figure shares."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib as mpl
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

# Okabe and Ito's colours, then Tol's muted ones: both sets suit colour-blind readers.
PALETTE = (
    *("#D55E00", "#0072B2", "#009E73", "#E69F00", "#CC79A7", "#56B4E9", "#000000"),
    *("#882255", "#332288", "#999933", "#777777", "#44AA99", "#AA4499", "#117733"),
)

_SETTINGS: Any = {
    "text.parse_math": False,  # a router called $x$ stays text
    "axes.prop_cycle": cycler(color=PALETTE),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 11,
    "grid.color": "#e6e6e6",
    "legend.frameon": False,
    "font.size": 9.5,
    "lines.linewidth": 1.6,
    "figure.dpi": 130,
}


@contextmanager
def figure(width: float = 8, height: float = 4.5) -> Iterator[Figure]:
    """A new figure to draw on inside the block. Matplotlib's global state is left alone."""
    with mpl.rc_context(_SETTINGS):
        yield Figure(figsize=(width, height), layout="constrained")
