"""Maps of a network, plain or coloured by a value on each arc."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib import colormaps, patheffects
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import ListedColormap, Normalize

from antroute.network.model import Network
from antroute.network.paths import components, distances

_HEAT = ListedColormap(colormaps["inferno_r"](np.linspace(0.08, 0.85, 256)))
_MOST_NAMES = 60
_PIVOTS = 200


def layout(network: Network) -> np.ndarray:
    """An x and y for each router, to draw with equal aspect. It is the same on every call."""
    if network.positions is None:
        return _free_layout(network)
    places = network.positions.copy()
    if network.geographic:
        x = places[:, 0]
        if 0 < np.nanmax(x % 360) - np.nanmin(x % 360) < 0.9 * (np.nanmax(x) - np.nanmin(x)):
            x %= 360  # the network spans the Pacific
        x *= max(np.cos(np.radians(np.nanmean(places[:, 1]))), 0.3)
    unknown = np.isnan(places[:, 0])
    low, span = np.nanmin(places, axis=0), np.ptp(places[~unknown], axis=0).max() or 1.0
    if unknown.any() and len(np.unique(places[~unknown], axis=0)) < 3:
        return _free_layout(network)

    # An unplaced router settles among its neighbours, a little aside so that it hides none.
    turn = 2.4 * np.arange(network.size)
    aside = 0.03 * span * np.c_[np.cos(turn), np.sin(turn)]
    degree = np.diff(network.first)[:, None]
    part = components(network)
    adrift = ~np.isin(part, part[~unknown])
    places[unknown] = np.nanmean(places, axis=0)
    for _ in range(100 * bool(unknown.any())):
        around = np.zeros_like(places)
        np.add.at(around, network.source, places[network.target])
        places[unknown] = ((places + around + aside) / (degree + 1))[unknown]
    row, column = np.divmod(np.arange(adrift.sum()), 30)  # wholly unplaced parts line up below
    places[adrift] = low + span / 30 * np.c_[column, -2 - row]
    return places


def draw_network(
    axes: Axes,
    network: Network,
    values_by_arc: np.ndarray | None = None,
    *,
    label: str = "",
    limits: tuple[float, float] | None = None,
    marked: Sequence[int] | np.ndarray = (),
    names: bool | None = None,
    places: np.ndarray | None = None,
) -> LineCollection:
    """Draw the network, and return its lines for a colour bar.

    Each arc colours the half of its link that leaves its source; NaN is grey. Parallel links bow
    apart. A `label` adds a colour bar, `marked` arcs' links are dashed, and `names` labels the
    routers (by default, if there are few).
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
        if label:
            axes.figure.colorbar(lines, ax=axes, label=label, shrink=0.7)
    axes.add_collection(lines)
    arcs = np.asarray(marked, int)
    dashed = halves[np.union1d(arcs, network.reverse[arcs])]
    axes.add_collection(
        LineCollection(list(dashed), colors="#0072B2", linewidths=2 * scale, linestyles=":")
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
    links = network.links
    pairs = list(zip(network.source[links].tolist(), network.target[links].tolist(), strict=True))
    total = Counter(pairs)
    seen: Counter[tuple[int, int]] = Counter()
    bow = np.zeros(network.arcs)
    for arc, pair in zip(links, pairs, strict=True):
        bow[arc] = (seen[pair] - (total[pair] - 1) / 2) * min(0.1, 0.3 / total[pair])
        seen[pair] += 1
    bow[network.reverse[links]] = -bow[links]
    start = places[network.source, None]
    along = places[network.target, None] - start
    part = np.linspace(0, 0.5, 7)[:, None]
    across = along[..., ::-1] * (-1, 1) * bow[:, None, None]
    return start + part * along + 4 * part * (1 - part) * across


def _name_routers(axes: Axes, network: Network, places: np.ndarray) -> None:
    """Write each name above its router, or below if that is taken, best connected first."""
    inches = np.array(axes.get_window_extent().size) / axes.figure.dpi
    per_point = (np.ptp(places, axis=0) / (72 * inches)).max() or 1.0
    style: dict[str, Any] = {"size": 6.5, "ha": "center", "va": "center", "parse_math": False}
    style["textcoords"] = "offset points"
    style["path_effects"] = [patheffects.withStroke(linewidth=2, foreground="white")]
    taken: list[tuple[float, float, float]] = []
    for router in np.argsort(-np.diff(network.first), kind="stable"):
        name = network.names[router][:24]
        x, y = places[router] / per_point
        reach = 2.0 * len(name)
        for side in (1, -1):
            height = y + 7 * side
            if all(abs(x - a) > reach + r or abs(height - b) > 7 for a, b, r in taken):
                taken.append((x, height, reach))
                axes.annotate(name, tuple(places[router]), (0, 7 * side), **style)
                break


def flatten(distances: np.ndarray) -> np.ndarray:
    """Points in the plane for the rows of a table of distances, by classical scaling."""
    squares = distances**2 - np.mean(distances**2, axis=0)
    directions, lengths, _ = np.linalg.svd(squares - squares.mean(1)[:, None], full_matrices=False)
    return np.pad(directions * np.sqrt(lengths), ((0, 0), (0, 1)))[:, :2]


def _free_layout(network: Network) -> np.ndarray:
    """Distances on the page imitate hop counts, by stress majorisation against a few pivots."""
    hops = distances(network, np.ones(network.arcs))
    hops[np.isinf(hops)] = hops[np.isfinite(hops)].max() + 1
    random = np.random.default_rng(0)
    pivots = random.permutation(network.size)[:_PIVOTS]
    wanted = hops[:, pivots]
    points = flatten(wanted) @ np.array([1, 1j])
    points *= wanted.max() / 2 / np.abs(points).max()
    points += 0.1 * np.exp(2j * np.pi * random.random(network.size))
    pull = np.where(wanted > 0, 1 / np.maximum(wanted, 1) ** 2, 0)
    for _ in range(60):
        apart = points[:, None] - points[pivots]
        ideal = points[pivots] + wanted * apart / (np.abs(apart) + 1e-9)
        points = 0.2 * points + 0.8 * (pull * ideal).sum(axis=1) / pull.sum(axis=1)
    return np.c_[points.real, points.imag]
