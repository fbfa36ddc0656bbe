"""The load that forwarding tables would put on each arc if no queue ever overflowed."""

from dataclasses import dataclass
from zlib import crc32

import numpy as np

from antroute.engine.plane import Plane
from antroute.jit import inline, no_alloc
from antroute.record import Record

SAMPLES = 5


class PeakLoad:
    """The busiest arc's offered utilisation over a time in which no link changes."""

    def __init__(self, plane: Plane, start: float, stop: float) -> None:
        self._plane, self._slices = plane, np.linspace(start, stop, SAMPLES + 1)
        self.times = self._slices[1:]  # when `sample` must be called
        self.value: float | None = None  # after the last of them
        self._samples: list[tuple[tuple[int, int], np.ndarray]] = []

    def sample(self) -> None:
        plane, samples = self._plane, self._samples
        start, stop = self._slices[len(samples) :][:2]
        demand = plane.setup.traffic.demand(plane.setup.network.size, start, stop)
        checksums = crc32(plane.routes.data), crc32(demand.astype(np.float32).data)
        if samples and samples[-1][0] == checksums:
            samples.append(samples[-1])
        else:
            samples.append((checksums, offered_by_tables(plane, demand) / plane.links["capacity"]))
        if len(samples) == SAMPLES:
            self.value = float(np.mean([load for _, load in samples], axis=0).max())
            samples.clear()


def offered_by_tables(plane: Plane, demand: np.ndarray) -> np.ndarray:
    """Bit/s by arc. Traffic follows the plane's rules, around loops too, up to its hop limit."""
    network = plane.setup.network
    push = _Push(
        first=network.first,
        target=network.target.astype(np.int64),
        reverse=network.reverse.astype(np.int64),
        links=plane.links,
        routes=plane.routes,
        demand=np.ascontiguousarray(demand.T),
        waves=np.zeros((2, network.arcs)),
        load=np.zeros(network.arcs),
        hop_limit=plane.setup.hop_limit,
        u_turns=plane.u_turns,
    )
    for destination in np.flatnonzero(demand.any(axis=0)).tolist():
        _push_toward(push, destination)
    return push.load


@dataclass(frozen=True, eq=False)
class _Push(Record):
    first: np.ndarray
    target: np.ndarray
    reverse: np.ndarray
    links: np.ndarray
    routes: np.ndarray
    demand: np.ndarray  # by destination and source
    waves: np.ndarray  # by arc, the traffic on its odd and on its even hops
    load: np.ndarray
    hop_limit: int
    u_turns: bool


@no_alloc
def _push_toward(push: _Push, destination: int) -> None:
    negligible = 0.0
    for router in range(len(push.demand)):
        rate = push.demand[destination, router]
        negligible += 1e-12 * rate
        if rate > 0:
            _split(push, destination, router, -1, rate, 0)
    for hop in range(push.hop_limit):
        moving = False
        for arc in range(len(push.load)):
            rate, push.waves[hop & 1, arc] = push.waves[hop & 1, arc], 0.0
            if rate > negligible and push.links[arc]["up"]:
                push.load[arc] += rate
                if push.target[arc] != destination and hop + 1 < push.hop_limit:
                    back = -1 if push.u_turns else push.reverse[arc]
                    rate *= 1 - push.links[arc]["loss"]
                    _split(push, destination, push.target[arc], back, rate, ~hop & 1)
                    moving = True
        if not moving:
            break


@inline
def _split(push: _Push, destination: int, router: int, back: int, rate: float, wave: int) -> None:
    row, first, last = push.routes[destination], push.first[router], push.first[router + 1]
    total, barred = ways_on(row, first, last, back)
    if total > 0:
        for arc in range(first, last):
            push.waves[wave, arc] += rate * (row[arc] * (arc != barred) / total)


@inline
def ways_on(row: np.ndarray, first: int, last: int, back: int) -> tuple[float, int]:
    """The total weight of the arcs by which traffic may leave a router, and the arc barred.

    The arc `back` is barred unless it is the only way, since turning back beats dropping.
    """
    total = 0.0
    for arc in range(first, last):
        total += row[arc] * (arc != back)
    return (total, back) if total > 0 or back < 0 else (row[back], -1)
