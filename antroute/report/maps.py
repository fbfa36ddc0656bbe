"""Maps of a network, plain or coloured by a value on each arc."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib import colormaps, patheffects
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import ListedColormap, Normalize
from matplotlib.figure import Figure

from antroute.network.model import Network
from antroute.report.geometry import flatten, lanes, layout
from antroute.report.style import figure, short

__all__ = ["draw_network", "flatten", "layout", "network_map"]

_HEAT = ListedColormap(colormaps["inferno_r"](np.linspace(0.08, 0.85, 256)))
_MOST_NAMES = 60


def network_map(network: Network) -> Figure:
    """The routers where their file puts them, and the links, with any bridges dotted."""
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
    names: bool | None = None,
    places: np.ndarray | None = None,
) -> LineCollection:
    """Draw the network, and return its lines for a colour bar.

    Each arc colours the half of its link that leaves its source; NaN is grey. Parallel links bow
    apart. The links of `marked` arcs are dotted, and `names` labels the routers (by default, if
    there are few).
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
            linewidths=scale * (1 + 2 * level[order]),
        )
    axes.add_collection(lines)
    arcs = np.asarray(marked, int)
    dotted = halves[np.union1d(arcs, network.reverse[arcs])]
    axes.add_collection(
        LineCollection(list(dotted), colors="#0072B2", linewidths=2 * scale, linestyles=":")
    )
    fill = np.where(network.endpoints, "#22303c", "white")
    x, y = places.T
    axes.scatter(x, y, s=14 * scale**2, c=fill, edgecolors="#22303c", lw=scale / 2, zorder=3)
    if network.size <= _MOST_NAMES if names is None else names:
        _name_routers(axes, network, places)
    axes.set_aspect("equal", adjustable="datalim")
    axes.margins(0.06)
    axes.set_axis_off()
    return lines


def _half_links(network: Network, places: np.ndarray) -> np.ndarray:
    """[arc, point, xy]: a curve from each arc's source to the middle of its link."""
    lane = lanes(network)
    bow = lane * min(0.1, 0.15 / (lane.max(initial=0) + 0.5))
    start = places[network.source, None]
    along = places[network.target, None] - start
    part = np.linspace(0, 0.5, 7)[:, None]
    across = along[..., ::-1] * (-1, 1) * bow[:, None, None]
    return start + part * along + 4 * part * (1 - part) * across


def _name_routers(axes: Axes, network: Network, places: np.ndarray) -> None:
    """Write each name above its router, or below if that is taken, best connected first."""
    inches = np.array(axes.get_window_extent().size) / axes.figure.dpi
    per_point = (np.ptp(places, axis=0) / (72 * inches)).max() or 1.0
    style: dict[str, Any] = {"size": 7.5, "ha": "center", "va": "center", "parse_math": False}
    style |= {"textcoords": "offset points", "in_layout": False}
    style["path_effects"] = [patheffects.withStroke(linewidth=2, foreground="white")]
    taken: list[tuple[float, float, float]] = []
    for router in np.argsort(-np.diff(network.first), kind="stable"):
        name = short(network.names[router], 24)
        x, y = places[router] / per_point
        reach = 2.2 * len(name)
        for side in (1, -1):
            height = y + 8 * side
            if all(abs(x - a) > reach + r or abs(height - b) > 8 for a, b, r in taken):
                taken.append((x, height, reach))
                axes.annotate(name, tuple(places[router]), (0, 8 * side), **style)
                break
