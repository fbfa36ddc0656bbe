"""The packet plane's arrays, and the calendar that orders its events."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from antroute.jit import inline
from antroute.record import Record

DATA, MESSAGE, URGENT, LANDED, DESTROYED = range(5)  # the last two await collection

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
        ("far_port", "u4"),
    ],
    align=True,
)

# Sources that never overlap in time share a lane, which takes one place in the calendar.
LANE = np.dtype([("due", "f8"), ("source", "u4"), ("admitted", "i8")], align=True)

FLOW_STATE = np.dtype(
    [
        ("keep", "f8"),  # Walker's alias table: the chance of the first of the `choices` of flow
        ("newest", "f8"),  # the latest birth among its delivered packets
        ("choices", "u4", 2),
        ("source", "u2"),
        ("target", "u2"),
        ("fewest_hops", "u2"),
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
    successors: np.ndarray  # by source, the next in its lane, or -1
    lanes: np.ndarray
    windows: np.ndarray  # by lane, when its latest packets leave their first router
    flows: np.ndarray
    links: np.ndarray
    known: np.ndarray
    routes: np.ndarray
    meters: np.ndarray
    originated: np.ndarray
    tally: np.ndarray
    histogram: np.ndarray
    control_bits: np.ndarray
    packet_stream: np.ndarray
    loss_stream: np.ndarray
    split_stream: np.ndarray
    flow_salt: int
    warmup: float
    buffer: int
    router_buffer: float
    hop_limit: int
    ttl: float
    per_flow: bool
    u_turns: bool


# Indices are stored unsigned, which spares Numba's check for a negative one at every access.
signed: Any = np.int64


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
    return float_bits(time) & ~leaf_mask(state) | leaf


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
