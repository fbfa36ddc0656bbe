"""Which sources are sending, as time moves forward."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from antroute.jit import inline, no_alloc
from antroute.network.drift import NUDGE
from antroute.network.traffic import Traffic
from antroute.record import Record

_PLACE = np.dtype([("opened", "i8"), ("active", "i8"), ("steady_until", "f8")])


@dataclass(frozen=True, eq=False)
class Drift(Record):
    """The traffic's `Swing`. Without one there are no factors."""

    factors: np.ndarray
    step: float

    @classmethod
    def of(cls, traffic: Traffic) -> "Drift":
        swing = traffic.swing
        return cls(swing.factors, swing.step) if swing else cls(np.ones((0, 0)), math.inf)


@dataclass(frozen=True, eq=False)
class Senders(Record):
    sources: np.ndarray  # in order of start
    flows: np.ndarray
    active: np.ndarray
    place: np.ndarray
    drift: Drift

    @classmethod
    def of(cls, traffic: Traffic) -> "Senders":
        sources = traffic.sources[np.argsort(traffic.sources["start"], kind="stable")]
        active, place = np.zeros(len(sources), np.int64), np.zeros(1, _PLACE)
        return cls(sources, traffic.flows, active, place, Drift.of(traffic))


@no_alloc
def gather(senders: Senders, start: float, stop: float) -> int:
    """List in `active` the sources that send between two times, and count them.

    Their rates hold for any later stretch that ends by `steady_until`.
    """
    place, sources, active = senders.place[0], senders.sources, senders.active
    while place["opened"] < len(sources) and sources[place["opened"]]["start"] < stop:
        active[place["active"]] = place["opened"]
        place["opened"] += 1
        place["active"] += 1
    change = sources[place["opened"]]["start"] if place["opened"] < len(sources) else math.inf
    change, count = min(change, _factor(senders.drift, 0, start)[1]), 0
    for index in active[: place["active"]]:
        source = sources[index]
        if source["stop"] > start:
            change = min(change, source["start"] if source["start"] > start else source["stop"])
            active[count] = index
            count += 1
    place["active"], place["steady_until"] = count, change
    return count


@inline
def packet_rate(senders: Senders, source: np.void, start: float, stop: float) -> float:
    """A source's mean packets a second between two times."""
    router = np.int64(senders.flows[source["first_flow"]]["source"])
    time, end, seconds = max(source["start"], start), min(source["stop"], stop), 0.0
    while time < end:
        factor, until = _factor(senders.drift, router, time)
        seconds, time = seconds + factor * (min(until, end) - time), until
    return seconds / (stop - start) / source["gap"]


@no_alloc
def after_gap(drift: Drift, router: Any, time: float, gap: float, stop: float) -> float:
    """When a gap ends that passes at the pace of a router's factor. Any time past `stop` serves."""
    while time < stop:
        factor, until = _factor(drift, router, time)
        if gap < factor * (until - time):
            return time + gap / factor
        gap, time = gap - factor * (until - time), until
    return time


@inline
def _factor(drift: Drift, router: Any, time: float) -> tuple[float, float]:
    """A router's factor at a time, and until when it holds."""
    if not len(drift.factors):
        return 1.0, math.inf
    step = int(time / drift.step + NUDGE)
    return drift.factors[step % len(drift.factors), router], (step + 1) * drift.step
