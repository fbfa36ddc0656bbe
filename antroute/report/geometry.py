"""Where routers and links go on a map that must show something on every link."""

import numpy as np
from scipy.spatial import KDTree

from antroute.network.model import Network
from antroute.report.maps import layout

SHAPES = 0.9, 1.35  # the least and most width for a height of 1
ROOM = 0.65  # the distance that routers keep, as a share of what an even grid would give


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
    parallel: dict[tuple[int, int], list[int]] = {}
    forward = np.flatnonzero(network.source < network.target)
    for arc in forward.tolist():
        parallel.setdefault((network.source[arc], network.target[arc]), []).append(arc)
    for arcs in parallel.values():
        lane[arcs] = np.arange(len(arcs)) - (len(arcs) - 1) / 2
    lane[network.reverse[forward]] = -lane[forward]
    return lane


def _centred(points: np.ndarray) -> np.ndarray:
    middle = (points.min(axis=0) + points.max(axis=0)) / 2
    return (points - middle) / (np.ptp(points, axis=0).max() or 1)
