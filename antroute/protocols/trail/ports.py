"""What a router makes of its own ports: the delay that one more packet would add to all."""

import math
from dataclasses import dataclass

import numpy as np

from antroute import pheromone
from antroute.jit import inline, no_alloc
from antroute.record import Record

# Beyond this utilisation the cost rises in a straight line. Any steeper, and routes oscillate.
KNEE = 0.88
HEADROOM = 0.005  # the least service time that is charged, as a share of a typical trip
LOSS_PRICE = 50.0  # in typical trips, for a port that loses everything
OVERFLOW_PRICE = 250.0  # likewise, for one that turns away as much as it sends
LOSS_MEMORY = 50  # scouts

PORT = np.dtype(
    [
        ("cost", "f8"),
        ("utilisation", "f8"),  # smoothed, and offered: it can exceed 1
        ("offered", "f8"),  # bits, at the last reading
        ("overflow", "f8"),  # the smoothed share of its capacity that a full queue turned away
        ("refused", "f8"),  # bits, at the last reading
        ("loss", "f8"),  # the smoothed share of scouts that followed a lost one
        ("heard", "f8"),  # when the last scout came
        ("patience", "f8"),  # how long a silence closes the port
        ("expected", "i8"),  # the number of the next scout
    ]
)


@dataclass(frozen=True, eq=False)
class Gauge(Record):
    ports: np.ndarray
    links: np.ndarray
    meters: np.ndarray
    packet_bits: float
    typical_trip: float
    smoothing: float
    queue_weight: float
    marginal: bool


@no_alloc
def measure(gauge: Gauge, now: float, elapsed: float) -> None:
    """Update every port's cost. It is infinite if the port is down or has fallen silent."""
    for index in range(len(gauge.ports)):
        port, link, meter = gauge.ports[index], gauge.links[index], gauge.meters[index]
        if elapsed > 0:
            offered = meter["accepted"] + meter["refused"]
            recent = max(offered - port["offered"], 0.0) / elapsed / link["capacity"]
            kept = pheromone.retention(1 / gauge.smoothing, elapsed)
            port["utilisation"] = pheromone.faded(port["utilisation"], kept, recent)
            recent = (meter["refused"] - port["refused"]) / elapsed / link["capacity"]
            port["overflow"] = pheromone.faded(port["overflow"], kept, recent)
            port["offered"], port["refused"] = offered, meter["refused"]
        service = gauge.packet_bits / link["capacity"]
        # A fast link queues for microseconds until it overflows, which would be no warning.
        charged = max(service, HEADROOM * gauge.typical_trip)
        port["cost"] = (
            link["delay"]
            + service
            + charged * (slowdown(port["utilisation"], gauge.marginal) - 1)
            + gauge.queue_weight * max(meter["busy_until"] - now, 0.0)
            + gauge.typical_trip * (LOSS_PRICE * port["loss"] + OVERFLOW_PRICE * port["overflow"])
        )
        if not link["up"] or now - port["heard"] > port["patience"]:
            port["cost"] = math.inf


@inline
def slowdown(utilisation: float, marginal: bool) -> float:
    """An M/M/1 queue's delay, or its marginal delay, in service times."""
    idle, order = 1 - min(utilisation, KNEE), 1 + marginal
    return (1 + order * max(utilisation - KNEE, 0.0) / idle) / (idle * idle if marginal else idle)


@inline
def note_scout(gauge: Gauge, index: int, number: int, now: float) -> None:
    """A gap in the scouts' numbers shows loss that no port reports."""
    port = gauge.ports[index]
    missed = 1.0 if number > port["expected"] else 0.0
    port["loss"] = pheromone.faded(port["loss"], 1 - 1 / LOSS_MEMORY, missed)
    port["heard"], port["expected"] = now, number + 1
