"""What a router makes of its own ports: the delay that one more packet would add, and a toll."""

import math
from dataclasses import dataclass

import numpy as np

from antroute import pheromone
from antroute.jit import inline, no_alloc
from antroute.protocols.signalling import is_silent
from antroute.protocols.slowdown import slowdown
from antroute.record import Record

SAMPLE = 3500  # packets, over which a load is smoothed
QUICKEST = 0.02  # seconds, likewise
PEAK_MEMORY = 1.0  # seconds
SURPRISE = 6.0  # standard deviations: a greater change of load is believed at once
GRAIN = 1e-3  # a smaller one is not acted on, so that routes can come to rest
BRIM = 0.95  # and from this one a port is about to overflow
LEAST_ROOM = 0.1  # of a port's capacity

# Prices are in trips, a network's own scale of delay.
BASE_TOLL, FIRM_TOLL, MOST_TOLL = 0.2, 1.0, 30.0
RAMP = 0.1  # the toll is charged from this far below the ceiling, and in full at the ceiling
GIVE = 0.012  # the least load by which the ceiling gives way, for each trip of toll past FIRM_TOLL
OVERLOAD_PRICE = 50.0  # for a whole link's worth of load above BRIM
LOSS_PRICE = 50.0  # for a port that loses everything

PORT = np.dtype(
    [
        ("cost", "f8"),  # seconds; infinite if the port is down or has fallen silent
        ("stiffness", "f8"),  # what the cost would gain, at its present slope, if the load doubled
        ("sent", "f8"),  # bit/s
        ("room", "f8"),  # bit/s
        ("toll", "f8"),
        ("load", "f8"),  # `smoothed`, as it was last acted on
        ("peak", "f8"),  # the highest recent load, by which stiffness, sent and room are reckoned
        ("smoothed", "f8"),  # offered utilisation, which can exceed 1
        ("memory", "f8"),  # seconds over which it is usually smoothed
        ("offered", "f8"),  # bits, at the last reading
    ]
)


@dataclass(frozen=True, eq=False)
class Gauge(Record):
    ports: np.ndarray
    hearing: np.ndarray
    links: np.ndarray
    meters: np.ndarray
    packet_bits: float
    trip: float  # seconds
    tick: float
    ceiling: float
    smoothing: float
    queue_weight: float
    marginal: bool


@no_alloc
def measure(gauge: Gauge, now: float, elapsed: float) -> tuple[bool, bool, bool]:
    """Update every port. Returns whether any has closed or opened, is overloaded, has changed."""
    turned = overloaded = changed = False
    for index in range(len(gauge.ports)):
        port = gauge.ports[index]
        was_open, load, toll = port["cost"] < math.inf, port["load"], port["toll"]
        if elapsed > 0:
            _read_load(gauge, index, elapsed)
            _adjust_toll(gauge, port, elapsed)
        _set_cost(gauge, index, now)
        is_open = gauge.links[index]["up"] and not is_silent(gauge.hearing[index], now)
        port["cost"] = port["cost"] if is_open else math.inf
        turned |= is_open != was_open
        overloaded |= is_open and port["load"] > 1
        changed |= port["load"] != load or port["toll"] != toll
    return turned, overloaded, changed


@inline
def _read_load(gauge: Gauge, index: int, elapsed: float) -> None:
    port, meter, capacity = gauge.ports[index], gauge.meters[index], gauge.links[index]["capacity"]
    offered, service = meter["accepted"] + meter["refused"], gauge.packet_bits / capacity
    recent, port["offered"] = max(offered - port["offered"], 0.0) / elapsed / capacity, offered
    variance = 2 * service / elapsed * max(port["smoothed"], recent, 0.1)  # of Poisson arrivals
    surprise = (recent - port["smoothed"]) ** 2 / (variance * SURPRISE**2)
    port["memory"] = min(SAMPLE * service, gauge.smoothing)
    memory = max(port["memory"] / (1 + surprise**2), min(QUICKEST, gauge.smoothing))
    kept = pheromone.retention(1 / memory, elapsed)
    port["smoothed"] = pheromone.faded(port["smoothed"], kept, recent)
    if abs(port["smoothed"] - port["load"]) > GRAIN:
        port["load"] = port["smoothed"]
    peak = pheromone.faded(
        port["peak"], pheromone.retention(1 / PEAK_MEMORY, elapsed), port["load"]
    )
    port["peak"] = peak if peak > port["load"] + GRAIN else port["load"]


@inline
def _adjust_toll(gauge: Gauge, port: np.void, elapsed: float) -> None:
    """A toll grows while its port is over the ceiling, and far faster if it is full."""
    give = GIVE * (1 + 4 * port["memory"])  # a high toll magnifies the noise of a slow link
    aim = gauge.ceiling - 0.01 + give * max(port["toll"] - FIRM_TOLL, 0.0)
    excess, full = port["load"] - aim, min(max(port["load"] - 0.97, 0.0) / 0.03, 1.0)
    if abs(excess) > 2 * GRAIN or full > 0:
        growth = (0.7 * min(max(excess, -0.3), 0.3) + 0.3 * full) * min(elapsed / gauge.tick, 1.0)
        toll = (BASE_TOLL + port["toll"]) * math.exp(growth) - BASE_TOLL
        port["toll"] = min(max(toll, 0.0), MOST_TOLL)


@inline
def _set_cost(gauge: Gauge, index: int, now: float) -> None:
    port, link = gauge.ports[index], gauge.links[index]
    load, service = port["load"], gauge.packet_bits / link["capacity"]
    queueing = slowdown(load, gauge.marginal)[0]
    toll_slope, tolled = (BASE_TOLL + port["toll"]) / RAMP, max(gauge.ceiling - RAMP, GRAIN)
    prices = toll_slope * max(load - tolled, 0.0) + OVERLOAD_PRICE * max(load - BRIM, 0.0)
    port["cost"] = (
        link["delay"]
        + service * queueing
        + gauge.queue_weight * max(gauge.meters[index]["busy_until"] - now, 0.0)
        + gauge.trip * (prices + LOSS_PRICE * gauge.hearing[index]["loss"])
    )
    # Each price's slope is felt before the price begins, so that traffic slows as it nears it.
    peak = port["peak"]
    slopes = (
        toll_slope * min(peak / tolled, 1.0) ** 4 + OVERLOAD_PRICE * min(peak / BRIM, 1.0) ** 40
    )
    port["stiffness"] = peak * (service * slowdown(peak, gauge.marginal)[1] + gauge.trip * slopes)
    port["sent"] = max(peak, GRAIN) * link["capacity"]
    port["room"] = max(1 - peak, LEAST_ROOM) * link["capacity"]
