"""Where routers and links go on a map."""

from functools import lru_cache

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra
from scipy.spatial import KDTree

from antroute.network.bundles import parallel
from antroute.network.model import Network

SHAPES = 0.9, 1.35  # the least and most width for a height of 1
ROOM = 0.65  # the distance that routers keep, as a share of what an even grid would give
PIVOTS = 200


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
    adrift = np.isinf(_hops(network, np.flatnonzero(~unknown), min_only=True))
    places[unknown] = np.nanmean(places, axis=0)
    for _ in range(100 * bool(unknown.any())):
        around = np.zeros_like(places)
        np.add.at(around, network.source, places[network.target])
        places[unknown] = ((places + around + aside) / (degree + 1))[unknown]
    row, column = np.divmod(np.arange(adrift.sum()), 30)  # wholly unplaced parts line up below
    places[adrift] = low + span / 30 * np.c_[column, -2 - row]
    return places


@lru_cache(maxsize=1)  # a report asks for each of its maps
def places(network: Network) -> np.ndarray:
    """The routers around the origin, 1 across at most, with crowded regions opened out."""
    points = _centred(layout(network))
    if network.positions is None:
        return points
    width, height = np.ptp(points, axis=0)
    for axis, span in zip(points.T, (np.clip(width / (height or 1), *SHAPES), 1), strict=True):
        distinct, which = np.unique(axis.round(6), return_inverse=True)
        opened = np.append(0, np.cumsum(np.sqrt(np.diff(distinct))))  # wide gaps shrink the most
        axis[:] = span * opened[which] / (opened[-1] or 1)
    room = ROOM * np.sqrt(np.ptp(points, axis=0).clip(0.1).prod() / len(points))
    points += np.random.default_rng(0).normal(0, 1e-6, points.shape)  # parts those in one place
    for _ in range(20):
        one, other = KDTree(points).query_pairs(room, output_type="ndarray").T
        apart = points[one] - points[other]
        push = 0.3 * apart * (room / np.linalg.norm(apart, axis=1, keepdims=True) - 1)
        np.add.at(points, one, push)
        np.add.at(points, other, -push)
    return _centred(points)


def lanes(network: Network) -> np.ndarray:
    """By arc: how many lanes to its right it is drawn, so that parallel links lie apart."""
    lane = np.zeros(network.arcs)
    for links in parallel(network):
        lane[links] = np.arange(len(links)) - (len(links) - 1) / 2
        lane[network.reverse[links]] = -lane[links]
    return lane


def flatten(distances: np.ndarray) -> np.ndarray:
    """Points in the plane for the rows of a table of distances, by classical scaling."""
    squares = distances**2 - np.mean(distances**2, axis=0)
    directions, lengths, _ = np.linalg.svd(squares - squares.mean(1)[:, None], full_matrices=False)
    return np.pad(directions * np.sqrt(lengths), ((0, 0), (0, 1)))[:, :2]


def _free_layout(network: Network) -> np.ndarray:
    """Distances on the page imitate hop counts, by stress majorisation against a few pivots."""
    random = np.random.default_rng(0)
    pivots = random.permutation(network.size)[:PIVOTS]
    wanted = _hops(network, pivots).T
    wanted[np.isinf(wanted)] = wanted[np.isfinite(wanted)].max() + 1
    points = flatten(wanted) @ np.array([1, 1j])
    points *= wanted.max() / 2 / np.abs(points).max()
    points += 0.1 * np.exp(2j * np.pi * random.random(network.size))
    pull = np.where(wanted > 0, 1 / np.maximum(wanted, 1) ** 2, 0)
    for _ in range(60):
        apart = points[:, None] - points[pivots]
        ideal = points[pivots] + wanted * apart / (np.abs(apart) + 1e-9)
        points = 0.2 * points + 0.8 * (pull * ideal).sum(axis=1) / pull.sum(axis=1)
    return np.c_[points.real, points.imag]


def _hops(network: Network, origins: np.ndarray, min_only: bool = False) -> np.ndarray:
    """The fewest links from each origin, or from the nearest, to each router."""
    ends = np.array([network.source, network.target], np.int32)
    graph = csr_array((np.ones(network.arcs), tuple(ends)), shape=(network.size,) * 2)
    return dijkstra(graph, indices=origins, unweighted=True, min_only=min_only)


def _centred(points: np.ndarray) -> np.ndarray:
    middle = (points.min(axis=0) + points.max(axis=0)) / 2
    return (points - middle) / (np.ptp(points, axis=0).max() or 1)
