"""A port's price: the delay that one more packet would add to all, and a toll near the ceiling."""

import math
from dataclasses import dataclass

import numpy as np

from antroute import pheromone
from antroute.jit import inline, no_alloc
from antroute.protocols.signalling import is_silent
from antroute.protocols.slowdown import slowdown
from antroute.record import Record

LEAST_ROOM = 0.2  # of its capacity, which even a full port offers, so that traffic can trade places
LOSS_PRICE = 50.0  # in typical trips, for a port that loses everything

PORT = np.dtype(
    [
        ("price", "f8"),  # seconds
        ("utilisation", "f8"),  # smoothed, and offered: it can exceed 1
        ("load", "f8"),  # the same in bit/s
        ("offered", "f8"),  # bits, at the last reading
        ("toll", "f8"),  # in typical trips
        ("room", "f8"),  # bit/s that it may be asked to take on
    ]
)


@dataclass(frozen=True, eq=False)
class Prices(Record):
    ports: np.ndarray
    hearing: np.ndarray
    links: np.ndarray
    meters: np.ndarray
    packet_bits: float
    typical_trip: float
    smoothing: float
    queue_weight: float
    ceiling: float


@no_alloc
def measure(prices: Prices, now: float, elapsed: float) -> None:
    """Update every port's price. It is infinite if the port is down or has fallen silent."""
    kept = pheromone.retention(1 / prices.smoothing, elapsed)
    if elapsed > 0:  # at first, the plain mean of what there has been
        kept = min(kept, 1 - elapsed / now)
    for index in range(len(prices.ports)):
        port, link, meter = prices.ports[index], prices.links[index], prices.meters[index]
        rise = 0.0
        if elapsed > 0:
            offered = meter["accepted"] + meter["refused"]
            recent = max(offered - port["offered"], 0.0) / elapsed / link["capacity"]
            port["utilisation"] = pheromone.faded(port["utilisation"], kept, recent)
            port["offered"] = offered
            noise = math.sqrt(2 * prices.packet_bits / link["capacity"] / elapsed)
            rise = max(recent - port["utilisation"] - 6 * noise, 0.0)
        load, hearing = port["utilisation"], prices.hearing[index]
        port["load"] = link["capacity"] * load
        port["room"] = link["capacity"] * max(max(1 - load, LEAST_ROOM) - 3 * rise, 0.001)
        port["price"] = (
            link["delay"]
            + prices.packet_bits / link["capacity"] * slowdown(load, True)[0]
            + prices.queue_weight * max(meter["busy_until"] - now, 0.0)
            + prices.typical_trip * _toll(port, load - prices.ceiling, elapsed)
            + prices.typical_trip * LOSS_PRICE * hearing["loss"]
        )
        if not link["up"] or is_silent(hearing, now):
            port["price"] = math.inf


@inline
def _toll(port: np.void, excess: float, elapsed: float) -> float:
    """A fast link queues for microseconds until it overflows, so delay alone gives no warning.

    The toll grows while the load is above the ceiling, and leaks, so that it stays finite where no
    routing can meet the ceiling. A slope that starts a little below damps it.
    """
    toll = port["toll"]
    growth = min(excess, 0.3) - 0.006 * toll
    port["toll"] = toll = max((0.2 + toll) * math.exp(growth * min(elapsed, 1.0)) - 0.2, 0.0)
    return toll + 20 * (0.2 + toll) * max(excess + 0.1, 0.0)
