"""Which sources are sending, as time moves forward."""

import math
from dataclasses import dataclass

import numpy as np

from antroute.jit import inline, no_alloc
from antroute.network.traffic import Traffic
from antroute.record import Record

_PLACE = np.dtype([("opened", "i8"), ("active", "i8"), ("steady_until", "f8")])


@dataclass(frozen=True, eq=False)
class Senders(Record):
    sources: np.ndarray  # in order of start
    flows: np.ndarray
    active: np.ndarray
    place: np.ndarray

    @classmethod
    def of(cls, traffic: Traffic) -> "Senders":
        sources = traffic.sources[np.argsort(traffic.sources["start"], kind="stable")]
        return cls(sources, traffic.flows, np.zeros(len(sources), np.int64), np.zeros(1, _PLACE))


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
    count = 0
    for index in active[: place["active"]]:
        source = sources[index]
        if source["stop"] > start:
            change = min(change, source["start"] if source["start"] > start else source["stop"])
            active[count] = index
            count += 1
    place["active"], place["steady_until"] = count, change
    return count


@inline
def packet_rate(source: np.void, start: float, stop: float) -> float:
    """A source's mean packets a second between two times."""
    seconds_on = min(source["stop"], stop) - max(source["start"], start)
    return max(seconds_on, 0.0) / (stop - start) / source["gap"]
