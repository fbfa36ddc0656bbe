"""The pace of change that a router sees for itself, in the data that starts there and its links.

Routing moves neither, so this cannot mistake the protocol's own swings for change. Messengers
spread the highest pace, which fades. They carry it as *unrest*: the time at which it will be 1.
"""

import math
from dataclasses import dataclass

import numpy as np

from antroute import pheromone
from antroute.jit import inline
from antroute.protocols.trail.ports import Gauge
from antroute.record import Record

QUICK, SLOW = 0.5, 2.0  # seconds over which two means are taken
NOISE = 3.0  # standard deviations between them that count for nothing
FADING = 4.0  # seconds
MOST_PACE = 0.15  # a second
URGE = 35.0  # the haste that a pace of 1 calls for

MEANS = np.dtype([("originated", "f8"), ("quick", "f8"), ("slow", "f8")])  # bits, then bit/s


@dataclass(frozen=True, eq=False)
class Watch(Record):
    originated: np.ndarray
    means: np.ndarray
    delays: np.ndarray  # by port, a slow mean


@inline
def unrest(watch: Watch, gauge: Gauge, now: float, elapsed: float) -> float:
    """That of this router alone."""
    pace = _own_pace(watch, gauge, now, elapsed) if elapsed > 0 else 0.0
    return now + FADING * math.log(min(pace + 1e-9, MOST_PACE))


@inline
def urge(unrest: float, now: float) -> float:
    return URGE * math.exp((unrest - now) / FADING)


@inline
def _own_pace(watch: Watch, gauge: Gauge, now: float, elapsed: float) -> float:
    """The share by which demand or a link's delay is changing in a second."""
    means, total = watch.means[0], 0.0
    for bits in watch.originated:
        total += bits
    rate, means["originated"] = (total - means["originated"]) / elapsed, total
    quick = min(pheromone.retention(1 / QUICK, elapsed), 1 - elapsed / now)
    slow = min(pheromone.retention(1 / SLOW, elapsed), 1 - elapsed / now)
    means["quick"] = pheromone.faded(means["quick"], quick, rate)
    means["slow"] = pheromone.faded(means["slow"], slow, rate)
    capacity = change = 0.0
    for port in range(len(watch.delays)):
        link = gauge.links[port]
        capacity += link["capacity"] / len(watch.delays)
        watch.delays[port] = pheromone.faded(watch.delays[port], slow, link["delay"])
        change = max(change, abs(link["delay"] - watch.delays[port]) / gauge.trip)
    noise = math.sqrt(means["slow"] * gauge.packet_bits / QUICK)
    swing = abs(means["quick"] - means["slow"]) - NOISE * noise
    return max(change, swing / max(means["slow"], capacity / 2)) / SLOW
