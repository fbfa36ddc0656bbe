"""Traffic as a table of sources: each sends at a steady mean rate between two times.

A Poisson matrix is one source that picks a flow for each packet. A session, a burst or a
constant-rate stream is a source with a single flow. For TCP's sources, see transfers.py.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from antroute.errors import InputError
from antroute.network.drift import Swing

MAX_SOURCES = 5_000_000
MAX_FLOWS = 30_000_000

SOURCE = np.dtype(
    [
        ("start", "f8"),
        ("stop", "f8"),
        ("gap", "f8"),  # mean seconds between packets
        ("bits", "f8"),  # mean packet size
        ("first_flow", "u4"),
        ("flows", "u4"),
        ("window", "u4"),  # most packets that may wait at their first router; 0 is no limit
        ("sizes", "u4"),  # of TCP flows: a place among the traffic's `sizes`
        ("congestion", "u1"),  # 0 unless it is TCP
        ("aggregate", "?"),
        ("fixed_gap", "?"),
        ("fixed_size", "?"),
    ],
    align=True,
)
FLOW = np.dtype([("source", "u4"), ("target", "u4"), ("share", "f8")])


@dataclass(frozen=True)
class Packets:
    """What a source's packets are like."""

    bits: float = 4096.0
    fixed_size: bool = False
    window: int = 0
    aggregate: bool = True  # whether each of its flows stands for very many real ones


@dataclass(frozen=True, eq=False)
class Sizes:
    """A distribution of the bytes in a TCP flow."""

    sizes: np.ndarray
    below: np.ndarray  # the share of flows with each size or an earlier one

    @classmethod
    def of(cls, sizes: ArrayLike, weights: ArrayLike) -> "Sizes":
        distinct, owners = np.unique(np.array(sizes, float).round().clip(1), return_inverse=True)
        running = np.cumsum(np.bincount(owners, weights))
        return cls(distinct, running / running[-1])

    @property
    def mean(self) -> float:
        return float(self.sizes @ np.diff(self.below, prepend=0))

    @property
    def endless(self) -> bool:
        return bool(np.isinf(self.sizes[0]))


@dataclass(frozen=True, eq=False)
class Traffic:
    sources: np.ndarray
    flows: np.ndarray  # a source's flows are consecutive, and their shares sum to 1
    swing: Swing | None = None  # by router, the factor on all that it sends
    sizes: tuple[Sizes, ...] = ()  # empty unless there is TCP

    @staticmethod
    def join(parts: Sequence["Traffic"]) -> "Traffic":
        sources = np.concatenate([np.zeros(0, SOURCE), *(p.sources for p in parts)], dtype=SOURCE)
        sources["first_flow"] = np.cumsum(sources["flows"]) - sources["flows"]
        flows = np.concatenate([np.zeros(0, FLOW), *(p.flows for p in parts)])
        sizes = tuple(dict.fromkeys(own for part in parts for own in part.sizes))
        ends = np.cumsum([len(part.sources) for part in parts], dtype=int)
        for part, own in zip(parts, np.split(sources["sizes"], ends), strict=False):
            if part.sizes:
                own[:] = np.array([sizes.index(kind) for kind in part.sizes])[own]
        return Traffic(sources, flows, parts[0].swing if parts else None, sizes)

    def drifting(self, swing: Swing | None) -> "Traffic":
        """The same under a swing. Sources are split so that each belongs to one router."""
        if not swing:
            return self
        owners = np.repeat(np.arange(len(self.sources)), self.sources["flows"])
        begins = np.diff([owners, self.flows["source"]], prepend=-1).any(axis=0)
        firsts, flows = np.flatnonzero(begins), self.flows.copy()
        sources, shares = self.sources[owners[firsts]], np.add.reduceat(flows["share"], firsts)
        sources["first_flow"], sources["flows"] = firsts, np.diff(firsts, append=len(flows))
        sources["gap"] /= shares
        flows["share"] /= np.repeat(shares, sources["flows"])
        return replace(self, sources=sources, flows=flows, swing=swing)

    def demand(self, routers: int, start: float, stop: float) -> np.ndarray:
        """Mean bit/s by source and target between two times."""
        rates = self._seconds_on(start, stop) * self.sources["bits"] / self.sources["gap"]
        by_flow = np.repeat(rates / (stop - start), self.sources["flows"]) * self.flows["share"]
        pairs = self.flows["source"].astype(np.int64) * routers + self.flows["target"]
        return np.bincount(pairs, by_flow, routers**2).astype(float).reshape(routers, routers)

    def packets(self, start: float, stop: float) -> float:
        """How many packets to expect between two times."""
        return float(np.sum(self._seconds_on(start, stop) / self.sources["gap"]))

    def mean_bits(self, start: float, stop: float) -> float:
        """The mean packet size between two times."""
        bits = np.sum(self._seconds_on(start, stop) / self.sources["gap"] * self.sources["bits"])
        return float(bits / self.packets(start, stop)) if bits else Packets.bits

    def _seconds_on(self, start: float, stop: float) -> np.ndarray:
        """By source. Under a swing each second counts by its factor."""
        starts, stops = (self.sources[end].clip(start, stop) for end in ("start", "stop"))
        seconds = np.maximum(stops - starts, 0)
        if self.swing:
            on = np.flatnonzero(seconds)
            routers = self.flows["source"][self.sources["first_flow"][on]]
            before, after = (self.swing.integral(ends[on], routers) for ends in (starts, stops))
            seconds[on] = np.maximum(after - before, 0)
        return seconds


def poisson(
    demand: np.ndarray, start: float, stop: float, packets: Packets, flows_per_pair: int = 1
) -> Traffic:
    """Independent Poisson packets for every pair."""
    if not demand.any():
        return Traffic.join([])
    pairs, rates = _pairs(demand, flows_per_pair)
    traffic = bursts(pairs[:1], start, stop, rates.sum(), packets, fixed_gap=False)
    traffic.sources["flows"] = len(pairs)
    pairs["share"] = rates / rates.sum()
    return Traffic(traffic.sources, pairs)


def constant(
    demand: np.ndarray,
    start: float,
    stop: float,
    packets: Packets,
    random: np.random.Generator,
    flows_per_pair: int = 1,
) -> Traffic:
    """Evenly spaced packets for every pair, each with a random phase."""
    pairs, rates = _pairs(demand, flows_per_pair)
    starts = start + random.random(len(pairs)) * packets.bits / rates
    return bursts(pairs, starts, stop, rates, packets, fixed_gap=True)


def sessions(
    demand: np.ndarray,
    start: float,
    stop: float,
    packets: Packets,
    random: np.random.Generator,
    length: float,
    gap: float,
) -> Traffic:
    """Poisson arrivals of sessions, each of `length` packets `gap` apart, both on average.

    There are none at `start`, so the load takes a few session lifetimes to reach `demand`.
    """
    pairs, rates = _pairs(demand, 1)
    expected = rates * (stop - start) / (length * packets.bits)
    _refuse_beyond(MAX_SOURCES, expected.sum(), "sessions", "make them longer or fewer")
    pairs = np.repeat(pairs, random.poisson(expected))
    starts = random.uniform(start, stop, len(pairs))
    stops = np.minimum(starts + random.exponential(length * gap, len(pairs)), stop)
    return bursts(pairs, starts, stops, packets.bits / gap, packets, fixed_gap=False)


def on_off(
    demand: np.ndarray,
    start: float,
    stop: float,
    packets: Packets,
    random: np.random.Generator,
    on: float,
    off: float,
    shape: float,
    flows_per_pair: int = 1,
) -> Traffic:
    """Flows that alternate between Poisson bursts and silence, both of Pareto length.

    Each starts at a random moment of its cycle, so the mean rate is `demand` from the start.
    """
    pairs, rates = _pairs(demand, flows_per_pair)
    expected = len(pairs) * (1 + (stop - start) / (on + off))
    _refuse_beyond(MAX_SOURCES, expected, "bursts", "lengthen `on` and `off`, or use fewer flows")
    flow = np.arange(len(pairs))
    now = np.full(len(pairs), float(start))
    sending = random.random(len(pairs)) < on / (on + off)
    # What remains of a Pareto period seen at a random moment, in units of the shortest period.
    draw = shape * (1 - random.random(len(pairs)))
    length = np.where(draw > 1, (shape - draw) / (shape - 1), draw ** (-1 / (shape - 1)))
    periods = [np.zeros((3, 0))]
    while len(flow):
        end = np.minimum(now + length * np.where(sending, on, off) * (shape - 1) / shape, stop)
        periods.append(np.array([flow, now, end])[:, sending])
        flow, now, sending = flow[end < stop], end[end < stop], ~sending[end < stop]
        length = 1 + random.pareto(shape, len(flow))
    owners, starts, stops = np.hstack(periods)
    flow = owners.astype(int)
    peak = rates[flow] * (on + off) / on
    return bursts(pairs[flow], starts, stops, peak, packets, fixed_gap=False)


def bursts(
    flows: np.ndarray,
    start: float | np.ndarray,
    stop: float | np.ndarray,
    rate: float | np.ndarray,
    packets: Packets,
    *,
    fixed_gap: bool,
) -> Traffic:
    """One source for each flow, sending `rate` bit/s."""
    _refuse_beyond(MAX_SOURCES, len(flows), "sources", "use Poisson arrivals or fewer flows")
    sources = np.zeros(len(flows), SOURCE)
    sources["start"], sources["stop"], sources["gap"] = start, stop, packets.bits / rate
    sources["bits"], sources["fixed_size"] = packets.bits, packets.fixed_size
    sources["first_flow"], sources["flows"] = np.arange(len(flows)), 1
    sources["window"], sources["fixed_gap"] = packets.window, fixed_gap
    sources["aggregate"] = packets.aggregate
    return Traffic(sources, flows)


def _pairs(demand: np.ndarray, copies: int) -> tuple[np.ndarray, np.ndarray]:
    """The flows that have demand, and their rates."""
    _refuse_beyond(MAX_FLOWS, int(np.count_nonzero(demand)) * copies, "flows", "lower `flows`")
    places = np.flatnonzero(demand > 0).astype(np.uint32).repeat(copies)
    pairs = np.ones(len(places), FLOW)
    pairs["source"], pairs["target"] = np.divmod(places, np.uint32(len(demand)))
    return pairs, demand.take(places) / copies


def _refuse_beyond(limit: int, count: float, what: str, remedy: str) -> None:
    if count > limit:
        raise InputError(f"about {count:,.0f} {what} pass the limit of {limit:,}; {remedy}")
