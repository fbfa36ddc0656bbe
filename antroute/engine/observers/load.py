"""Peak load and route churn, from samples of the offered load.

Peak load is the highest mean over a sliding window. A window never spans a turn, which is an event
or a step in the traffic, so a state that is briefer than a window is measured on its own.
So is a sample's load on a link whose queue overflowed, which swinging routes could average away.
"""

import math
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from antroute.casts import signed
from antroute.engine.clock import Clock
from antroute.engine.forwarding import BY_FLOW, BY_FLOWLET, flow_key
from antroute.engine.offered import Push, find_parts, push_flow, push_toward
from antroute.engine.senders import Senders, gather, packet_rate
from antroute.jit import inline, no_alloc
from antroute.record import Record

WINDOW = 2.0  # seconds
SAMPLES = 8  # in a window; fewer on a large network or in a long run
FINE_ENTRIES = 100_000  # routers × arcs
MOST_SAMPLES = 200_000
MOST_STEPS = 50_000  # of steady change that are measured each on its own
_INSTANT = 1e-9


class Loads(NamedTuple):
    """The busiest arc's offered utilisation in each slice of time between two samples."""

    starts: np.ndarray
    ends: np.ndarray
    own: np.ndarray  # in the slice alone
    peak: np.ndarray  # in its window
    arc: np.ndarray  # which has that peak

    def between(self, start: float, stop: float) -> "Loads":
        first = np.searchsorted(self.ends, start + _INSTANT)
        last = np.searchsorted(self.starts, stop - _INSTANT)
        return Loads(*(column[first:last] for column in self))

    def by_interval(self, times: np.ndarray) -> np.ndarray:
        """The highest `peak` between each of these times and the next."""
        firsts = np.searchsorted(self.ends, times[:-1] + _INSTANT).clip(max=len(self.ends) - 1)
        lasts = (np.searchsorted(self.starts, times[1:] - _INSTANT) - 1).clip(0)
        return np.maximum(np.maximum.reduceat(self.peak, firsts), self.peak[lasts])


class LoadObserver:
    """With `metered`, the ports' counts of arrivals stand in for the load that the tables give.

    So they do from when TCP or flowlets start, whose load no table can foretell.
    """

    def __init__(self, clock: Clock, *, metered: bool) -> None:
        self._clock, plane = clock, clock.plane
        self._setup = setup = plane.setup
        arcs = setup.network.arcs
        samples = min(max(SAMPLES * FINE_ENTRIES // (2 * plane.routes.size), 2), SAMPLES)
        self._gap = max(WINDOW / samples, setup.duration / MOST_SAMPLES)
        self._quiet_gap = max(WINDOW, 20 * setup.duration / MOST_SAMPLES)
        self._least_step = setup.duration / MOST_STEPS
        self._gauge = gauge = Gauge(
            push=Push.over(plane),
            senders=Senders.of(setup.traffic),
            meters=plane.meters,
            route_bits=plane.routes.view(np.uint64),
            link_bits=plane.links.view(np.uint64),
            wanted=np.zeros(setup.network.size, bool),
            arrived=np.zeros(arcs),
            refused=np.zeros(arcs),
            slices=np.zeros((SAMPLES + 2, arcs)),
            overflows=np.zeros((SAMPLES + 2, arcs)),
            seconds=np.zeros(SAMPLES + 2),
            peaks=np.zeros(arcs),
            longest_queue=np.zeros(arcs),
            sums=np.zeros(1, _SUMS),
            warmup=setup.warmup,
            metered_from=0.0 if metered else math.inf,
        )
        self._meter_if_needed()
        self._sample, self._fold = gauge.bind(sample), gauge.bind(fold)
        self._slices: list[tuple[float, float]] = []  # the end and own peak of each
        self._windows: list[tuple[float, int]] = []  # the peak and its arc, for all but the latest
        self._sampled = self._turned = self._changed = self._due = 0.0
        self._schedule(self._gap)
        if swing := setup.traffic.swing:
            clock.observations.each(swing.times(setup.duration).tolist(), self.step)

    def turn(self) -> None:
        """End the present window, as links or traffic are about to change."""
        self._take_sample()
        now = self._changed = self._clock.now
        # Counts of packets over a moment say nothing, so they join the next window.
        brief = now > self._gauge.metered_from and now - self._turned <= WINDOW / 4
        if not brief or now == self._setup.warmup:
            self._close_window()
            self._gauge.seconds[:], self._turned = 0, now
        self._schedule(self._gap)

    def step(self) -> None:
        """A turn for a step of steady change, unless those come too thick and fast."""
        if self._clock.now - self._turned > self._least_step:
            self.turn()

    def traffic_changed(self) -> None:
        self._gauge.update(senders=Senders.of(self._clock.plane.setup.traffic))
        self._meter_if_needed()

    def loads(self) -> Loads:
        windows = self._windows + [self._fold(False)] * (len(self._slices) - len(self._windows))
        ends, own = np.array(self._slices or [(self._clock.now, 0.0)]).T
        peak, arc = np.array(windows or [(0.0, 0)]).T
        return Loads(np.append(0.0, ends[:-1]), ends, own, peak, arc.astype(int))

    def by_arc(self) -> dict[str, np.ndarray]:
        peaks = self._gauge.peaks.copy()
        if len(self._slices) > len(self._windows):  # a window is open
            self._fold(True)
        measured, self._gauge.peaks[:] = self._gauge.peaks.copy(), peaks
        return {"link_peak": measured, "link_longest_queue_s": self._gauge.longest_queue.copy()}

    def churn(self) -> float:
        """The share of forwarded traffic that the tables moved to another port, each second."""
        sums = self._gauge.sums[0]
        return float(sums["moved"] / sums["forwarded"]) if sums["forwarded"] > 0 else 0.0

    def _meter_if_needed(self) -> None:
        plane, gauge = self._clock.plane, self._gauge
        sources, flowlets = plane.setup.traffic.sources, plane.forwarding.flow_split == BY_FLOWLET
        starts = sources["start"][(sources["congestion"] > 0) | (flowlets & ~sources["aggregate"])]
        gauge.update(metered_from=float(starts.min(initial=gauge.metered_from)))

    def _schedule(self, gap: float) -> None:
        self._due = round((math.floor(self._clock.now / gap + 1e-6) + 1) * gap, 9)
        self._clock.observations.add(self._due, partial(self._tick, self._due))

    def _tick(self, due: float) -> None:
        if due == self._due:  # else a turn has replaced it
            self._take_sample()
            self._schedule(self._quiet_gap if due - self._changed > WINDOW else self._gap)

    def _take_sample(self) -> None:
        now = self._clock.now
        if now - self._sampled > _INSTANT:
            own, changed = self._sample(self._sampled, now)
            self._slices.append((now, own))
            self._sampled, self._changed = now, now if changed else self._changed
            if now - self._turned > WINDOW - _INSTANT:
                self._close_window()

    def _close_window(self) -> None:
        if unmeasured := len(self._slices) - len(self._windows):
            self._windows += [self._fold(self._sampled > self._setup.warmup)] * unmeasured


_SUMS = np.dtype([("slices", "i8"), ("checksum", "u8"), ("moved", "f8"), ("forwarded", "f8")])


@dataclass(frozen=True, eq=False)
class Gauge(Record):
    push: Push
    senders: Senders
    meters: np.ndarray
    route_bits: np.ndarray  # the routes and the links again, to be summed as whole numbers
    link_bits: np.ndarray
    wanted: np.ndarray  # by destination, whether it has demand
    arrived: np.ndarray  # by arc, the bits metered at the last sample
    refused: np.ndarray
    slices: np.ndarray  # a ring of the latest utilisations by arc
    overflows: np.ndarray  # likewise, where the queue overflowed; no more than really came
    seconds: np.ndarray  # the length of each
    peaks: np.ndarray  # by arc, after the warm-up
    longest_queue: np.ndarray
    sums: np.ndarray
    warmup: float
    metered_from: float


@no_alloc
def sample(gauge: Gauge, start: float, stop: float) -> tuple[float, bool]:
    """Add the slice that has just ended. Returns its peak, and whether anything has changed."""
    push, sums, metered = gauge.push, gauge.sums[0], stop > gauge.metered_from
    new_demand = stop > gauge.senders.place[0]["steady_until"]
    if new_demand:
        _renew_demand(gauge, start, stop, True)
    checksum, push.moved[0] = _checksum(gauge), 0.0
    changed = new_demand or checksum != sums["checksum"]
    if changed:
        find_parts(push)
        _push_demand(gauge)
        if not metered:
            _follow_hashes(gauge, start, stop)
    sums["checksum"], sums["slices"] = checksum, sums["slices"] + 1

    newest, counted, peak = sums["slices"] % len(gauge.seconds), stop > gauge.warmup, 0.0
    gauge.seconds[newest] = stop - start
    sums["moved"] += push.moved[0] * counted
    for arc in range(len(push.load)):
        meter, rate, capacity = gauge.meters[arc], push.load[arc], push.links[arc]["capacity"]
        sums["forwarded"] += rate * (stop - start) * counted
        arrived = meter["accepted"] + meter["refused"]
        counted_rate = max(arrived - gauge.arrived[arc], 0) / (stop - start)
        overflow = min(rate, counted_rate) * (meter["refused"] > gauge.refused[arc] and not metered)
        gauge.arrived[arc], gauge.refused[arc] = arrived, meter["refused"]
        gauge.slices[newest, arc] = (counted_rate if metered else rate) / capacity
        gauge.overflows[newest, arc] = overflow / capacity
        peak = max(peak, gauge.slices[newest, arc])
        backlog = (meter["busy_until"] - stop) * counted
        gauge.longest_queue[arc] = max(gauge.longest_queue[arc], backlog)
    return peak, changed or metered


@no_alloc
def fold(gauge: Gauge, counted: bool) -> tuple[float, int]:
    """The busiest arc's mean over the latest window, and that arc. `counted` updates `peaks`."""
    ring, newest = len(gauge.seconds), gauge.sums[0]["slices"]
    length, seconds = 0, 1e-300
    while length < ring and seconds < WINDOW - _INSTANT:
        seconds += gauge.seconds[(newest - length) % ring]
        length += 1
    peak, busiest = 0.0, 0
    for arc in range(len(gauge.peaks)):
        mean, overflow, place = 0.0, 0.0, newest % ring
        for _ in range(length):
            mean += gauge.slices[place, arc] * gauge.seconds[place]
            overflow = max(overflow, gauge.overflows[place, arc])
            place = place - 1 if place else ring - 1
        mean = max(mean / seconds, overflow)
        gauge.peaks[arc] = max(gauge.peaks[arc], mean * counted)
        if mean > peak:
            peak, busiest = mean, arc
    return peak, busiest


@no_alloc
def _renew_demand(gauge: Gauge, start: float, stop: float, hashed_too: bool) -> None:
    senders, demand = gauge.senders, gauge.push.demand
    for destination in range(len(demand)):
        if gauge.wanted[destination]:
            gauge.wanted[destination] = False
            for router in range(len(demand)):
                demand[destination, router] = 0.0
    for index in senders.active[: gather(senders, start, stop)]:
        source = senders.sources[index]
        if _is_hashed(gauge, source) and not hashed_too:
            continue
        rate = packet_rate(senders, source, start, stop) * source["bits"]
        for flow in senders.flows[source["first_flow"] : source["first_flow"] + source["flows"]]:
            demand[flow["target"], flow["source"]] += rate * flow["share"]
            gauge.wanted[flow["target"]] = True


@no_alloc
def _push_demand(gauge: Gauge) -> None:
    _clear(gauge.push.load)
    for destination in range(len(gauge.wanted)):
        if gauge.wanted[destination]:
            push_toward(gauge.push, destination)


@no_alloc
def _follow_hashes(gauge: Gauge, start: float, stop: float) -> None:
    """Move hashed flows to their own paths. Their proportional split has served only for churn."""
    push, senders, any_hashed = gauge.push, gauge.senders, False
    for index in senders.active[: senders.place[0]["active"]]:
        source = senders.sources[index]
        if not _is_hashed(gauge, source):
            continue
        if not any_hashed:
            any_hashed = True
            _renew_demand(gauge, start, stop, False)
            _push_demand(gauge)
            _renew_demand(gauge, start, stop, True)
        rate = packet_rate(senders, source, start, stop) * source["bits"]
        first = signed(source["first_flow"])
        for number in range(first, first + source["flows"]):
            flow = senders.flows[number]
            key = flow_key(push.forwarding, number, int(not source["aggregate"]))
            push_flow(
                push, key, signed(flow["source"]), signed(flow["target"]), rate * flow["share"]
            )


@inline
def _is_hashed(gauge: Gauge, source: np.void) -> bool:
    rule = gauge.push.forwarding
    return (rule.split if source["aggregate"] else rule.flow_split) == BY_FLOW


@inline
def _checksum(gauge: Gauge) -> np.uint64:
    """Of the links' values, and of the routes to the destinations that have demand."""
    total = _mixed_in(np.uint64(1), gauge.link_bits)
    for destination in range(len(gauge.wanted)):
        if gauge.wanted[destination]:
            total = _mixed_in(total, gauge.route_bits[destination])
    return total


@inline
def _mixed_in(total: np.uint64, words: np.ndarray) -> np.uint64:
    for word in words:
        total = np.multiply(total ^ word ^ (total >> np.uint64(29)), np.uint64(0x9E3779B97F4A7C15))
    return total


@inline
def _clear(values: np.ndarray) -> None:
    for index in range(len(values)):
        values[index] = 0.0
