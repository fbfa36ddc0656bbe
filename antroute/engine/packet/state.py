"""The packet plane's arrays, and the calendar that orders its events."""

from dataclasses import dataclass
from typing import Any, cast

import numpy as np
from numba.extending import overload

from antroute.casts import signed
from antroute.engine.forwarding import Forwarding
from antroute.engine.senders import Drift
from antroute.engine.tcp.state import Transport
from antroute.jit import inline
from antroute.record import Record

# The kinds of packet. The first two are measured as data, and the last two await collection.
DATA, SEGMENT, ACK, MESSAGE, URGENT, LANDED, DESTROYED = range(7)

ALARM_LANE = 0  # has no source; its place in the calendar is for TCP's timers

LEAST_MASK = 1023  # so that the order of close events does not depend on the number of lanes

PACKET = np.dtype(
    [
        ("due", "f8"),  # at the far end of its link
        ("sent", "f8"),  # when its last bit leaves the port
        ("born", "f8"),
        ("bits", "f8"),
        ("next", "u4"),  # on the same link, or in the list of free slots
        ("flow", "u4"),
        ("target", "u2"),
        ("hops", "u2"),
        ("port", "u2"),  # 0 if its flow is an aggregate
        ("kind", "u1"),
        ("looped", "u1"),
    ],
    align=True,
)

# An arc's packets form one list in order of arrival: those in flight, then those queued.
WIRE = np.dtype(
    [
        ("last_due", "f8"),
        ("head", "u4"),
        ("tail", "u4"),  # meaningless while there is no head
        ("unsent", "u4"),  # the first packet not yet known to have left the port
        ("queued", "u4"),  # how many there are from that one on
        ("far_router", "u4"),
        ("reverse", "u4"),
    ],
    align=True,
)

# Sources that never overlap in time share a lane, which takes one place in the calendar.
LANE = np.dtype([("due", "f8"), ("source", "u4"), ("flow", "u4"), ("admitted", "i8")])

FLOW_STATE = np.dtype(
    [
        ("keep", "f8"),  # Walker's alias table: the chance of the first of the `choices` of flow
        ("newest", "f8"),  # the latest birth among its delivered packets
        *((total, "f8") for total in ("sent", "bits", "delivered", "delay")),  # as in a `PAIR`
        ("choices", "u4", 2),
        ("source", "u2"),
        ("target", "u2"),
        ("fewest_hops", "u2"),
        ("port", "u2"),
    ],
    align=True,
)


@dataclass(frozen=True, eq=False)
class State(Record):
    packets: np.ndarray
    visited: np.ndarray  # by packet, a bit for each router
    pool: np.ndarray
    wires: np.ndarray
    calendar: np.ndarray  # a tournament tree; its leaves are the arcs, then the lanes
    first: np.ndarray
    sources: np.ndarray
    drift: Drift
    successors: np.ndarray  # by source, the next in its lane, or -1
    lanes: np.ndarray
    windows: np.ndarray  # by lane, when its latest packets leave their first router
    streams: np.ndarray  # by lane, its present source's own random stream
    flows: np.ndarray
    flow_drops: np.ndarray
    flowlets: np.ndarray  # by router
    links: np.ndarray
    known: np.ndarray
    routes: np.ndarray
    meters: np.ndarray
    originated: np.ndarray
    tally: np.ndarray
    dropped: np.ndarray
    histogram: np.ndarray
    control_bits: np.ndarray
    loss_stream: np.ndarray
    split_stream: np.ndarray
    packet_seed: int
    warmup: float
    buffer_packets: int
    buffer_seconds: float
    buffer_bits: float
    router_buffer: float
    hop_limit: int
    ttl: float
    forwarding: Forwarding


@dataclass(frozen=True, eq=False)
class TcpState(State):
    transport: Transport


def transport_of(state: State) -> Transport | None:
    """The compiler knows whether this is None from the state's type."""
    return getattr(state, "transport", None)


@overload(transport_of, jit_options=cast(Any, {"_nrt": False, "forceinline": True}))
def _transport_of(state):  # type: ignore[no-untyped-def]  # it must match the lambdas
    return (lambda state: state.transport) if "transport" in state.fields else lambda state: None


def calendar_with_room(calendar: np.ndarray, count: int) -> np.ndarray:
    """A calendar for at least `count` leaves, with the events of a smaller one."""
    leaves, old = 1 << count.bit_length(), calendar[len(calendar) // 2 :]
    tree = np.full(2 * leaves, np.iinfo(np.int64).max)
    tree[leaves:][: len(old)] = old & ~((leaves - 1) | LEAST_MASK) | np.arange(len(old))
    while leaves := leaves // 2:
        tree[leaves : 2 * leaves] = tree[2 * leaves : 4 * leaves].reshape(-1, 2).min(axis=1)
    return tree


@inline
def float_bits(value: float) -> int:
    """A float's bits as an integer. Among positive floats, order is kept."""
    return signed(np.float64(value).view(np.int64))


@inline
def leaf_mask(state: State) -> int:
    return (len(state.calendar) >> 1) - 1


@inline
def next_leaf(state: State) -> int:
    """The leaf whose event comes first."""
    return state.calendar[1] & leaf_mask(state)


@inline
def calendar_key(state: State, leaf: int, time: float) -> int:
    """A time's bits with the leaf in the lowest, so that one integer comparison orders events.

    Events closer than a few parts in 10^11 of the clock are taken in order of leaf.
    """
    return float_bits(time) & ~(leaf_mask(state) | LEAST_MASK) | leaf


@inline
def schedule(state: State, leaf: int, time: float) -> None:
    """Set the time of a leaf's next event."""
    calendar, one = state.calendar, np.uint64(1)
    key = calendar_key(state, leaf, time)
    node = np.uint64(leaf + leaf_mask(state) + 1)
    calendar[node] = key
    while node > one:
        key = min(key, calendar[node ^ one])
        node >>= one
        calendar[node] = key
