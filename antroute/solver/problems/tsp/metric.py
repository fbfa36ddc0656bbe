"""Distances between cities: TSPLIB's functions of coordinates, or a table."""

import math
from dataclasses import dataclass

import numpy as np

from antroute.casts import signed
from antroute.jit import inline, kernel, no_alloc
from antroute.record import Record

TABLE, EXACT, ROUNDED, CEILING, ATT, MANHATTAN, MAXIMUM, GEO, SPHERE, XRAY1, XRAY2 = range(11)
EARTH_KM = 6371.0088
_AROUND = 100  # a short cut is sought between so many of the nearest cities


@dataclass(frozen=True, eq=False)
class Metric(Record):
    """Three coordinates for each city, or a table. GEO and SPHERE take radians, latitude first."""

    kind: int
    size: int
    points: np.ndarray
    table: np.ndarray


def from_points(kind: int, points: np.ndarray) -> Metric:
    padded = np.zeros((len(points), 3))
    padded[:, : points.shape[1]] = points
    return Metric(kind, len(points), padded, np.zeros((0, 0)))


def from_table(table: np.ndarray) -> Metric:
    return Metric(TABLE, len(table), np.zeros((0, 3)), np.ascontiguousarray(table, np.float64))


def embedding(metric: Metric) -> np.ndarray:
    """Points whose straight-line neighbours are, near enough, the metric's."""
    if metric.kind not in (GEO, SPHERE):
        return metric.points[:, : 3 if np.ptp(metric.points[:, 2]) else 2]
    north, east = metric.points[:, 0], metric.points[:, 1]
    return np.c_[np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north)]


def nearest(metric: Metric, count: int) -> np.ndarray:
    """For each city, the `count` others that are cheapest to go to, nearest first."""
    cities = np.arange(metric.size)[:, None]
    if metric.kind == TABLE or count == metric.size - 1:
        table = metric.table.copy() if metric.kind == TABLE else tabulate(metric)
        np.fill_diagonal(table, -np.inf)
        found = np.argpartition(table, count, axis=1)[:, : count + 1]
    else:
        from scipy.spatial import KDTree

        points = embedding(metric)
        found = KDTree(points).query(points, count + 1)[1]
    lengths = np.where(found == cities, np.inf, between(metric, cities, found))
    return np.take_along_axis(found, np.argsort(lengths, kind="stable")[:, :count], axis=1)


def sites(metric: Metric) -> tuple[np.ndarray, np.ndarray]:
    """One city for each place, and each city's index among those.

    In a table, cities are at one place if they have the same distances. They stay apart where the
    place is a short cut between others, for then it pays to come back.
    """
    if metric.kind != TABLE:
        _, cities, places = np.unique(metric.points, True, True, axis=0)
        return cities, places.ravel()
    table, own = metric.table, np.arange(metric.size)
    firsts = (table == 0).argmax(axis=1)
    for city in np.flatnonzero(firsts != own):
        first = firsts[city]
        if (table[city] != table[first]).any() or (table[:, city] != table[:, first]).any():
            firsts[city] = city
    cities = np.unique(firsts)
    for first in np.unique(firsts[firsts != own]):
        near = cities[np.argsort(table[first, cities] + table[cities, first])[:_AROUND]]
        direct = table[np.ix_(near, near)]
        rounding = 1 if direct.max() >= 100 and not (direct % 1).any() else 1e-9 * direct.max()
        if (direct - table[near, first][:, None] - table[first, near]).max() > rounding:
            firsts = np.where(firsts == first, own, firsts)
    return np.unique(firsts, return_inverse=True)


def between(metric: Metric, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """The distances between cities, pair by pair, with NumPy's broadcasting."""
    sources, targets = np.broadcast_arrays(sources, targets)
    flat = (np.array(cities, np.int64).ravel() for cities in (sources, targets))
    return _between(metric, *flat).reshape(sources.shape)


def tabulate(metric: Metric) -> np.ndarray:
    cities = np.arange(metric.size)
    return between(metric, cities[:, None], cities)


@no_alloc
def length(metric: Metric, tour: np.ndarray) -> float:
    total = 0.0
    for at in range(len(tour)):
        total += distance(metric, signed(tour[at - 1]), signed(tour[at]))
    return total


@inline
def distance(metric: Metric, a: int, b: int) -> float:
    if metric.kind == TABLE:
        return metric.table[a, b]
    if metric.kind > CEILING:
        return _unusual(metric, a, b)
    points = metric.points
    x, y, z = points[a, 0] - points[b, 0], points[a, 1] - points[b, 1], points[a, 2] - points[b, 2]
    straight = math.sqrt(x * x + y * y + z * z)
    if metric.kind == ROUNDED:
        return np.floor(straight + 0.5)
    return straight if metric.kind == EXACT else np.ceil(straight)


@no_alloc
def _unusual(metric: Metric, a: int, b: int) -> float:
    kind, points = metric.kind, metric.points
    x = abs(points[a, 0] - points[b, 0])
    y = abs(points[a, 1] - points[b, 1])
    z = abs(points[a, 2] - points[b, 2])
    if kind == ATT:
        return np.ceil(math.sqrt((x * x + y * y) / 10))
    if kind == MANHATTAN:
        return np.floor(x + y + z + 0.5)
    if kind == MAXIMUM:
        return np.floor(max(x, y, z) + 0.5)
    if kind == GEO:
        east, both = math.cos(y), math.cos(points[a, 0] + points[b, 0])
        cosine = 0.5 * ((1 + east) * math.cos(x) - (1 - east) * both)
        return np.floor(6378.388 * math.acos(min(max(cosine, -1.0), 1.0)) + 1)
    if kind == SPHERE:
        across = math.cos(points[a, 0]) * math.cos(points[b, 0]) * math.sin(y / 2) ** 2
        return 2 * EARTH_KM * math.asin(min(1.0, math.sqrt(math.sin(x / 2) ** 2 + across)))
    x = min(x, abs(x - 360))
    slowest = max(x, y, z) if kind == XRAY1 else max(x / 1.25, y / 1.5, z / 1.15)
    return np.floor(100 * slowest + 0.5)


@kernel
def _between(metric: Metric, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
    lengths = np.empty(len(sources))
    for at in range(len(sources)):
        lengths[at] = distance(metric, sources[at], targets[at])
    return lengths
