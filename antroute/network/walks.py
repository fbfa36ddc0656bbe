"""Walks along routes: demand is pushed down them, and the lengths of paths are summed up them."""

import numpy as np

from antroute.jit import no_alloc
from antroute.network.model import Network


def loop_free(network: Network, routes: np.ndarray, orders: np.ndarray) -> np.ndarray:
    """What `paths.ecmp_toward` gives, as a flow for each destination that is quick to walk.

    A flow lists the arcs in use, upstream first, with the share of its router's traffic on each.
    """
    most = len(network.links) + 1
    steps = [("arcs", "i4", most), ("shares", "f8", most), ("used", "?", network.arcs)]
    flows = np.empty(len(routes), np.dtype([("end", "i8"), ("count", "i8"), *steps], align=True))
    flows["end"], flows["used"] = orders[:, 0], routes > 0
    _list_steps(network.first, routes, orders, *_steps(flows))
    return flows


def using(flows: np.ndarray, arcs: np.ndarray) -> np.ndarray:
    """The rows of the flows that use any of the marked arcs."""
    return np.flatnonzero(flows["used"][:, arcs].any(axis=1))


def push(
    network: Network,
    flows: np.ndarray,
    rows: np.ndarray,
    demand: np.ndarray,
    admitted: np.ndarray,
    part: np.ndarray,
) -> np.ndarray:
    """The bit/s that some flows offer, by arc and matrix. `demand` is by target, source and matrix.

    Each arc passes on its `admitted` share. A router sends only within its own `part`.
    """
    load, through = np.zeros((network.arcs, demand.shape[2])), np.empty(demand.shape[1:])
    ends = network.source, network.target, flows["end"]
    _push(*ends, *_steps(flows), rows, demand, admitted, part, through, load)
    return load


def longest(
    network: Network, flows: np.ndarray, rows: np.ndarray, lengths: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """By row and source: the length of the longest path in use, and the next router on it.

    With no path the length is infinite.
    """
    found = np.full((len(rows), network.size), np.inf)
    found[np.arange(len(rows)), flows["end"][rows]] = 0
    onward = np.zeros(found.shape, np.int32)
    _longest(network.source, network.target, *_steps(flows)[:2], rows, lengths, found, onward)
    return found, onward


def mean_length(
    network: Network, weights: np.ndarray, up: np.ndarray, lengths: np.ndarray, bonus: float = 0.0
) -> np.ndarray:
    """By destination and source, the mean length travelled, plus a `bonus` for arriving.

    `weights` is a whole forwarding table, which may loop. Traffic ends at an arc that is not `up`.
    """
    found = bonus * np.eye(network.size)
    _mean_length(network.first, network.target, weights, up, lengths, found)
    return found


def _steps(flows: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    return flows["count"], flows["arcs"], flows["shares"]


@no_alloc
def _list_steps(
    first: np.ndarray,
    routes: np.ndarray,
    orders: np.ndarray,
    counts: np.ndarray,
    arcs: np.ndarray,
    shares: np.ndarray,
) -> None:
    for row in range(len(routes)):
        count = 0
        for router in orders[row, :0:-1]:
            for arc in range(first[router], first[router + 1]):
                arcs[row, count], shares[row, count] = arc, routes[row, arc]
                count += routes[row, arc] > 0
        counts[row] = count


@no_alloc
def _push(
    source: np.ndarray,
    target: np.ndarray,
    ends: np.ndarray,
    counts: np.ndarray,
    arcs: np.ndarray,
    shares: np.ndarray,
    rows: np.ndarray,
    demand: np.ndarray,
    admitted: np.ndarray,
    part: np.ndarray,
    through: np.ndarray,
    load: np.ndarray,
) -> None:
    routers, matrices = through.shape
    for row in rows:
        for matrix in range(matrices):
            for router in range(routers):
                sends = part[router] == part[ends[row]]
                through[router, matrix] = demand[ends[row], router, matrix] * sends
        for step in range(counts[row]):
            arc, share = arcs[row, step], shares[row, step]
            tail, head, passed = source[arc], target[arc], admitted[arc]
            if matrices == 1:  # far quicker than a loop of one turn
                rate = share * through[tail, 0]
                load[arc, 0] += rate
                through[head, 0] += passed * rate
            else:
                for matrix in range(matrices):
                    rate = share * through[tail, matrix]
                    load[arc, matrix] += rate
                    through[head, matrix] += passed * rate


@no_alloc
def _longest(
    source: np.ndarray,
    target: np.ndarray,
    counts: np.ndarray,
    arcs: np.ndarray,
    rows: np.ndarray,
    lengths: np.ndarray,
    found: np.ndarray,
    onward: np.ndarray,
) -> None:
    for place, row in enumerate(rows):
        previous = -1
        for step in range(counts[row] - 1, -1, -1):
            arc = arcs[row, step]
            router, length = source[arc], lengths[arc] + found[place, target[arc]]
            if router != previous or length > found[place, router]:
                found[place, router], onward[place, router] = length, target[arc]
            previous = router


@no_alloc
def _mean_length(
    first: np.ndarray,
    target: np.ndarray,
    weights: np.ndarray,
    up: np.ndarray,
    lengths: np.ndarray,
    found: np.ndarray,
) -> None:
    for end in range(len(found)):
        for _ in range(len(found) + 50):
            moving = False
            for router in range(len(found)):
                total, mean = 0.0, 0.0
                for arc in range(first[router], first[router + 1]):
                    total += weights[end, arc]
                    mean += weights[end, arc] * up[arc] * (lengths[arc] + found[end, target[arc]])
                if total > 0 and router != end:
                    moving |= mean / total > found[end, router] * (1 + 1e-7)
                    found[end, router] = mean / total
            if not moving:
                break
