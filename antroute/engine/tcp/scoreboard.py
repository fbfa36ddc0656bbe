"""The sender's record of its segments: which are in flight, acknowledged or lost (RFC 6675)."""

import numpy as np

from antroute.engine.pool import NONE, allocate, release
from antroute.engine.tcp.state import Transport
from antroute.jit import inline, no_alloc


@inline
def pipe(connection: np.void) -> int:
    """How many segments are thought to be in the network."""
    outstanding = connection["nxt"] - connection["una"]
    return outstanding - connection["sacked_out"] - connection["lost_out"]


@inline
def add(tcp: Transport, connection: np.void) -> np.uint32:
    """The next new segment, or NONE if memory has run out."""
    slot = allocate(tcp.segment_pool, tcp.segments)
    if slot != NONE:
        segment = tcp.segments[slot]
        segment["seq"], segment["next"] = connection["nxt"], NONE
        segment["received"] = segment["acked"] = segment["lost"] = segment["resent"] = False
        if connection["first"] == NONE:
            connection["first"] = slot
        else:
            tcp.segments[connection["last"]]["next"] = slot
        connection["last"] = slot
        connection["nxt"] += 1
    return slot


@inline
def enlist(tcp: Transport, connection: np.void, slot: np.uint32) -> None:
    """Count a segment as the newest in flight."""
    segment, newest = tcp.segments[slot], connection["newest"]
    segment["earlier"], segment["later"] = newest, NONE
    tcp.segments[newest]["later"] = connection["newest"] = slot
    connection["resent_out"] += segment["resent"]
    if newest == NONE:
        connection["oldest"] = slot
    if connection["oldest_flying"] == NONE:
        connection["oldest_flying"] = slot


@inline
def delist(tcp: Transport, connection: np.void, slot: np.uint32) -> None:
    """Stop counting a segment as in flight or lost."""
    segment = tcp.segments[slot]
    earlier, later = segment["earlier"], segment["later"]
    tcp.segments[earlier]["later"], tcp.segments[later]["earlier"] = later, earlier
    if connection["oldest"] == slot:
        connection["oldest"] = later
    if connection["oldest_flying"] == slot:
        connection["oldest_flying"] = later
    if connection["newest"] == slot:
        connection["newest"] = earlier
    connection["lost_out"] -= segment["lost"]
    connection["resent_out"] -= segment["resent"] and not segment["lost"]
    segment["lost"] = False


@inline
def advance(tcp: Transport, connection: np.void) -> bool:
    """Forget the segments that are acknowledged cumulatively. False if there are none."""
    una = connection["una"]
    while connection["first"] != NONE and tcp.segments[connection["first"]]["acked"]:
        slot = connection["first"]
        connection["first"] = tcp.segments[slot]["next"]
        connection["una"] += 1
        connection["sacked_out"] -= 1
        release(tcp.segment_pool, tcp.segments, slot)
    return connection["una"] > una


@inline
def lose_oldest(tcp: Transport, connection: np.void) -> None:
    """Take the oldest segment in flight for lost."""
    segment = tcp.segments[connection["oldest_flying"]]
    segment["lost"], connection["oldest_flying"] = True, segment["later"]
    connection["lost_out"] += 1
    connection["resent_out"] -= segment["resent"]


@no_alloc
def lose_all(tcp: Transport, connection: np.void) -> None:
    """Take every unacknowledged segment for lost, to be sent again in sequence."""
    slot = connection["first"]
    while slot != NONE:
        if not tcp.segments[slot]["acked"]:
            delist(tcp, connection, slot)
            enlist(tcp, connection, slot)
        slot = tcp.segments[slot]["next"]
    while connection["oldest_flying"] != NONE:
        lose_oldest(tcp, connection)


@inline
def lose_none(tcp: Transport, connection: np.void) -> None:
    """Take the segments that were thought lost to be in flight after all."""
    slot = connection["oldest_flying"] = connection["oldest"]
    for _ in range(connection["lost_out"]):
        segment = tcp.segments[slot]
        segment["lost"], slot = False, segment["later"]
        connection["resent_out"] += segment["resent"]
    connection["lost_out"] = 0
