"""The narrow interface between the control plane and a data plane."""

from abc import ABC, abstractmethod
from collections.abc import Callable

import numpy as np

from antroute.engine.forwarding import Forwarding
from antroute.engine.setup import Setup
from antroute.engine.tcp.state import Transport
from antroute.jit import inline
from antroute.network.overrides import link_state

# Why data is dropped.
CAUSES = ("queue", "failure", "port_down", "link_loss", "no_route", "hop_limit", "ttl", "window")
QUEUE, FAILURE, PORT_DOWN, LINK_LOSS, NO_ROUTE, HOP_LIMIT, TTL, WINDOW = range(len(CAUSES))

# How a control message ends, in place of the time at which it is due.
ARRIVED, LOST = -1.0, -2.0

# What a router can read off one of its ports. All but the first are running totals.
METER = np.dtype(
    [
        ("busy_until", "f8"),  # when everything now queued will have been sent
        ("accepted", "f8"),  # bits put in the queue
        ("refused", "f8"),  # bits turned away because it was full
        ("packets", "f8"),  # packets put in the queue
        ("waited", "f8"),  # their seconds of queueing and transmission
    ]
)

# Running totals over data packets.
TALLY = np.dtype(
    [
        ("sent", "f8"),
        ("delivered", "f8"),
        ("bits", "f8"),  # delivered
        ("delay", "f8"),  # of those delivered, summed
        ("hops", "f8"),  # likewise
        ("direct_hops", "f8"),  # of those delivered without a loop
        ("fewest_hops", "f8"),  # that those delivered could have taken
        ("looped", "f8"),
        ("reordered", "f8"),
        ("dropped", "f8", len(CAUSES)),
    ]
)

# Totals over the packets born after the warm-up between two routers. `bits` is of those sent.
PAIR = np.dtype(
    [("source", "i4"), ("target", "i4")]
    + [(total, "f8") for total in ("sent", "bits", "delivered", "dropped", "delay")]
)

# Delays are counted in bins that are the leading bits of the float itself: 128 to an octave.
BIN_SHIFT = 45
FIRST_BIN = int(np.float64(2.0**-30).view(np.int64)) >> BIN_SHIFT
BINS = 46 * 128
BIN_EDGES = ((FIRST_BIN + np.arange(BINS + 1)) << BIN_SHIFT).view(np.float64)


@inline
def bin_of(value: float) -> int:
    bits = np.float64(value).view(np.int64)
    return min(max((int(bits) >> BIN_SHIFT) - FIRST_BIN, 0), BINS - 1)


class Plane(ABC):
    """Moves data by the forwarding tables. It knows no protocol and never calls back."""

    advance: Callable[[float], None]
    """`advance(time)` moves all data up to that time."""

    send: Callable[[int, float, bool, float], tuple[int, float]]
    """`send(arc, bits, priority, now)` gives a control message's ticket and when it is due."""

    collect: Callable[[int, float, float], float]
    """`collect(ticket, processing, now)` advances, then gives ARRIVED or LOST and frees the
    ticket, or gives the later time at which the message will have arrived and been processed."""

    transport: Transport | None = None
    """TCP's state, once there is such traffic."""

    def __init__(self, setup: Setup, forwarding: Forwarding) -> None:
        network = setup.network
        self.setup, self.forwarding = setup, forwarding
        steady = setup.steady.links(0.0)
        self.links = link_state(network, setup.overrides, 0.0, steady)  # as they are
        self.known = self.links.copy()  # as their routers have noticed
        self.known["loss"] = 0
        self.routes = np.zeros((network.size, network.arcs))  # weights by destination and arc
        self.meters = np.zeros(network.arcs, METER)
        self.originated = np.zeros((network.size, network.size))  # bits by source and target
        self.tally = np.zeros(2, TALLY)  # of packets born in the warm-up, and after it
        self.dropped = np.zeros((2, network.arcs))  # likewise, by the arc that they were for or on
        self.histogram = np.zeros(BINS)  # delays of those born after it
        self.control_bits = np.zeros(1)
        self._forgone = np.zeros(network.arcs)  # capacity × time less this is `possible`

    def backlog(self, now: float) -> np.ndarray:
        """The seconds that each arc needs to send what is queued."""
        return np.maximum(self.meters["busy_until"] - now, 0)

    def transmitted(self, now: float) -> np.ndarray:
        """The bits that each arc has sent so far."""
        return self.meters["accepted"] - self.backlog(now) * self.links["capacity"]

    def possible(self, now: float) -> np.ndarray:
        """The bits that each arc's capacity, as it has changed, adds up to so far."""
        return self.links["capacity"] * now - self._forgone

    def change(self, arc: int, link: np.void, now: float) -> None:
        """Give an arc new `LINK` values. This may come at any time, unannounced."""
        self._forgone[arc] += (link["capacity"] - self.links["capacity"][arc]) * now
        self._change(arc, link, now)

    def notice(self, arcs: np.ndarray, links: np.ndarray, now: float) -> None:
        """Let the routers of some arcs know these `LINK` values."""
        self.known[arcs] = links

    def extend(self, setup: Setup, now: float) -> None:
        """Go on with a setup that has more traffic or overrides, none of them in the past."""
        self.setup = setup

    @abstractmethod
    def _change(self, arc: int, link: np.void, now: float) -> None:
        """Put an arc's new values in `links`, and act on them."""

    @abstractmethod
    def queued(self, now: float) -> np.ndarray:
        """The seconds that packets have spent at each arc's port so far, added up."""

    @abstractmethod
    def pairs(self, now: float) -> np.ndarray:
        """`PAIR` rows. A pair of routers may have several, which add up."""

    @abstractmethod
    def due(self, ticket: int) -> float:
        """When a control message is now expected to arrive."""

    @abstractmethod
    def in_flight(self) -> float:
        """How many of the packets born after the warm-up are still on their way."""

    @abstractmethod
    def check(self) -> None:
        """Raise InputError if the run has passed one of the plane's limits."""
