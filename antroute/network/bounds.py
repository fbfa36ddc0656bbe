"""The best that any routing could do: the least peak utilisation and the least mean delay."""

import highspy
import numpy as np

from antroute.network.flows import Flow
from antroute.network.model import Network
from antroute.network.paths import components

DELAY_TOLERANCE = 1e-4


def routable(
    network: Network, demand: np.ndarray, capacity: np.ndarray | None = None
) -> np.ndarray:
    """The demand without the pairs that are cut off. A capacity of 0 marks a dead link."""
    part = components(network, _capacity(network, capacity) > 0)
    return np.where((part[:, None] == part) & ~np.eye(network.size, dtype=bool), demand, 0.0)


def least_peak_utilisation(
    network: Network, demand: np.ndarray, capacity: np.ndarray | None = None
) -> float:
    """The lowest utilisation of the busiest arc that any routing of the routable demand reaches."""
    capacity = _capacity(network, capacity)
    demand = routable(network, demand, capacity)
    if not (total := demand.sum()):
        return 0.0
    ends = np.flatnonzero(demand.any(axis=0))
    size, arcs, count = network.size, network.arcs, len(ends)
    supply = demand.T[ends] / total * size
    lower, upper = supply.copy(), supply.copy()
    lower[np.arange(count), ends] = -np.inf
    solver = highspy.Highs()
    solver.setOptionValue("output_flag", False)
    none = np.empty(0)
    lower, upper = (
        np.r_[np.full(arcs, -np.inf), lower.ravel()],
        np.r_[np.zeros(arcs), upper.ravel()],
    )
    solver.addRows(len(lower), lower, upper, 0, none, none, none)
    solver.addCol(1, 0, np.inf, arcs, np.arange(arcs), -capacity / capacity.max())
    offset = arcs + size * np.arange(count)[:, None]
    rows = np.broadcast_arrays(np.arange(arcs), offset + network.source, offset + network.target)
    columns = count * arcs
    zeros = np.zeros(columns)
    solver.addCols(
        columns,
        zeros,
        zeros,
        zeros + np.inf,
        3 * columns,
        3 * np.arange(columns),
        np.stack(rows, axis=2).ravel(),
        np.tile([1.0, 1.0, -1.0], columns),
    )
    solver.run()
    return float(solver.getObjectiveValue() * total / size / capacity.max())


def optimal_delay(
    network: Network,
    demand: np.ndarray,
    packet_bits: float,
    capacity: np.ndarray | None = None,
    delay: np.ndarray | None = None,
) -> float | None:
    """The mean delay of a packet under the best fixed split, with M/M/1 links and propagation.

    None if there is no routable demand, or more than the network can carry.
    """
    capacity = _capacity(network, capacity)
    demand = routable(network, demand, capacity)
    if not (total := demand.sum()):
        return None
    alive = capacity > 0
    room = np.where(alive, capacity, capacity.max()) / total
    service = packet_bits / total / room
    delay = network.delay if delay is None else delay
    base = np.where(alive, delay + service, np.inf)
    flow = Flow(network, demand / total, base)
    hop = flow.load[alive] @ base[alive] / flow.load.sum()
    toll = np.zeros(network.arcs)
    lower, upper = 0.0, np.inf
    for step in range(5000):
        used = flow.load / room
        stiffness = hop + toll + toll @ flow.load / flow.load.sum()
        toll, _ = _queue_toll(service, toll + stiffness * used, stiffness)
        if used.max() < 1:
            upper = min(upper, flow.load @ (delay + service / (1 - used)))
        if step % 8 == 0:
            paid = flow.cheapest(base + toll)
            lower = max(lower, paid - room @ (np.sqrt(toll + service) - np.sqrt(service)) ** 2)
            if upper <= lower * (1 + DELAY_TOLERANCE):
                break
            if upper == np.inf and paid >= (toll + np.where(alive, base, 0)) @ room:
                return None
        ahead, slope = _queue_toll(service, toll + stiffness * used, stiffness)
        flow.rebalance(base, ahead - slope * used, slope / room)
    return float(upper) if upper < np.inf else None


def _queue_toll(
    service: np.ndarray, push: np.ndarray, stiffness: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Solve toll(u) + stiffness × u = push, where toll(u) = service / (1 − u)² − service.

    Returns the toll, and its slope with respect to the utilisation behind `push`.
    """
    excess = push + service - stiffness
    idle = np.minimum(
        np.cbrt(service / stiffness / 2), np.sqrt(service / 2 / np.maximum(excess, 1e-300))
    )
    idle = np.maximum(idle, -excess / stiffness)
    for _ in range(8):  # Newton's method, which rises to the root from this start
        idle += (service / idle**2 - stiffness * idle - excess) / (
            2 * service / idle**3 + stiffness
        )
    return np.maximum(service / idle**2 - service, 0), 1 / (1 / stiffness + idle**3 / 2 / service)


def _capacity(network: Network, capacity: np.ndarray | None) -> np.ndarray:
    if capacity is None:
        return network.capacity
    return np.where(capacity[network.reverse] > 0, capacity, 0.0)
