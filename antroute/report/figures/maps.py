"""Maps of a network, plain or coloured by a value on each arc."""

from collections.abc import Sequence
from typing import Any
from unicodedata import east_asian_width

import numpy as np
from matplotlib import colormaps, patheffects
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import ListedColormap, Normalize
from matplotlib.figure import Figure

from antroute.drawing.geometry import lanes, layout
from antroute.drawing.style import INK, figure, short
from antroute.network.model import Network

_HEAT = ListedColormap(colormaps["inferno_r"](np.linspace(0.08, 0.85, 256)))
_MOST_NAMES = 60
_NAMES_PER_SQUARE_INCH = 4
_SIDES = np.array([(0, 1), (0, -1), (1, 0), (-1, 0), (1, 1), (-1, 1), (1, -1), (-1, -1)])


def network_map(network: Network) -> Figure:
    """A `network`'s routers where their file puts them, and its links, with any bridges dotted."""
    from antroute.network.paths import bridges

    with figure(9, 6.5) as fig:
        axes, cut = fig.add_subplot(), bridges(network)
        draw_network(axes, network, marked=cut)
        axes.set_title(network.name + ", with its bridges dotted" * bool(len(cut)))
    return fig


def draw_network(
    axes: Axes,
    network: Network,
    values_by_arc: np.ndarray | None = None,
    *,
    limits: tuple[float, float] | None = None,
    marked: Sequence[int] | np.ndarray = (),
    dots: str = INK,
    named: Sequence[int] | np.ndarray = (),
    places: np.ndarray | None = None,
    widths: np.ndarray | None = None,
) -> LineCollection:
    """Draw the network, and return its lines for a colour bar.

    Each arc colours the half of its link that leaves its source; NaN is grey. Parallel links bow
    apart. The links of `marked` arcs are dotted. The `named` routers are labelled first, and
    then the rest, if they are few for the room. Lines widen with their value, unless there are
    `widths` by arc.
    """
    places = layout(network) if places is None else places
    halves = _half_links(network, places)
    scale = float(np.clip(9 / np.sqrt(network.size), 0.3, 1.4))
    lines = LineCollection(list(halves), linewidths=1.2 * scale, colors="#8a97a5")
    if values_by_arc is not None:
        values = np.asarray(values_by_arc, float)
        norm = Normalize(*(limits or (0, values[np.isfinite(values)].max(initial=0) or 1)))
        level = np.nan_to_num(np.clip(np.asarray(norm(values)), 0, 1))
        order = np.argsort(level, kind="stable")  # the highest on top
        lines = LineCollection(
            list(halves[order]),
            array=values[order],
            cmap=_HEAT.with_extremes(bad="#cccccc"),
            norm=norm,
            linewidths=(scale * (1 + 2 * level) if widths is None else widths)[order],
        )
    axes.add_collection(lines)
    arcs = np.asarray(marked, int)
    dotted = halves[np.union1d(arcs, network.reverse[arcs])]
    axes.add_collection(
        LineCollection(list(dotted), colors=dots, linewidths=2 * scale, linestyles=":")
    )
    fill = np.where(network.endpoints, "#22303c", "white")
    x, y = places.T
    axes.scatter(x, y, s=14 * scale**2, c=fill, edgecolors="#22303c", lw=scale / 2, zorder=3)
    weights = 0.2 + (level if values_by_arc is not None else np.zeros(network.arcs))
    weights[arcs] = 2
    _name_routers(axes, network, places, np.asarray(named, int), halves, weights)
    axes.set_aspect("equal", adjustable="datalim")
    axes.margins(0.06)
    axes.set_axis_off()
    return lines


def middles(network: Network, places: np.ndarray) -> np.ndarray:
    """By arc: the middle of its link as it is drawn."""
    return _half_links(network, places)[:, -1]


def _half_links(network: Network, places: np.ndarray) -> np.ndarray:
    """[arc, point, xy]: a curve from each arc's source to the middle of its link."""
    lane = lanes(network)
    bow = lane * min(0.1, 0.15 / (lane.max(initial=0) + 0.5))
    start = places[network.source, None]
    along = places[network.target, None] - start
    part = np.linspace(0, 0.5, 7)[:, None]
    across = along[..., ::-1] * (-1, 1) * bow[:, None, None]
    return start + part * along + 4 * part * (1 - part) * across


def _name_routers(
    axes: Axes,
    network: Network,
    places: np.ndarray,
    first: np.ndarray,
    halves: np.ndarray,
    weights: np.ndarray,
) -> None:
    """Name `first`, then the best connected, each on the free side that hides the least weight."""
    frame = 72 * np.array(axes.get_window_extent().size) / axes.figure.dpi  # in points, as below
    few = network.size <= min(_MOST_NAMES, _NAMES_PER_SQUARE_INCH * frame.prod() / 72**2)
    rest = np.argsort(-np.diff(network.first), kind="stable")[: network.size if few else 0]
    middle = (places.min(axis=0) + places.max(axis=0)) / 2
    per_point = (1.12 * np.ptp(places, axis=0) / frame).max() or 1.0
    spots, links = (places - middle) / per_point, (halves[:, 1:] - middle) / per_point
    style: dict[str, Any] = {"size": 7.5, "ha": "center", "va": "center", "parse_math": False}
    style |= {"textcoords": "offset points", "in_layout": False, "zorder": 5}
    style["path_effects"] = [patheffects.withStroke(linewidth=2, foreground="white")]
    taken = np.column_stack([spots, np.full_like(spots, 2)])[: len(rest)]  # centres, half sizes
    for router in dict.fromkeys([*first, *rest]):
        name = short(network.names[router], 24)
        half = np.array([sum(4 if east_asian_width(c) == "W" else 2.2 for c in name), 4])
        offsets = _SIDES * (half + np.where(_SIDES.all(axis=1, keepdims=True), 2.5, 4.5))
        centres = spots[router] + offsets
        free = (abs(centres) + half <= frame / 2 + (0, 6)).all(axis=1)
        free &= (abs(centres[:, None] - taken[:, :2]) > half + taken[:, 2:]).any(axis=2).all(axis=1)
        hidden = (abs(centres[:, None, None] - links) < half + 1).all(axis=3).sum(axis=2) @ weights
        if free.any():
            side = np.where(free, hidden, np.inf).argmin()
            taken = np.vstack([taken, [*centres[side], *half]])
            axes.annotate(name, tuple(places[router]), tuple(offsets[side]), **style)
