"""The receiving end: it puts segments in order, and acknowledges them (RFCs 5681, 2018, 2883).

It chains segments in order of arrival, and an acknowledgement says how long that chain was. So one
number does for the cumulative acknowledgement and all the SACK blocks.
"""

import math

import numpy as np

from antroute.engine.pool import NONE
from antroute.engine.tcp.state import Transport, payload
from antroute.jit import inline

ACK_DELAY = 0.04  # seconds


@inline
def on_segment(tcp: Transport, connection: np.void, header: np.void, now: float) -> float:
    """Take in a segment, and set when to acknowledge it. Returns the bytes now passed on."""
    slot, seq, passed_on = header["segment"], header["seq"], 0.0
    may_wait = connection["ack_due"] == math.inf and seq == connection["arrivals"] > 0
    may_wait &= seq == connection["rcv_nxt"]
    if connection["ack_due"] == math.inf or seq != connection["rcv_nxt"]:
        connection["echo"] = header["stamp"]
    if seq < connection["rcv_nxt"] or tcp.segments[slot]["received"]:
        connection["duplicate"] = seq
    else:
        tcp.segments[slot]["received"] = True
        if connection["arrivals"] == connection["reported"]:
            connection["first_unreported"] = slot
        else:
            tcp.segments[connection["last_arrival"]]["next_arrival"] = slot
        connection["last_arrival"] = slot
        connection["arrivals"] += 1
        while seq == connection["rcv_nxt"] and slot != NONE and tcp.segments[slot]["received"]:
            passed_on += payload(connection, seq)
            connection["rcv_nxt"] = seq = seq + 1
            slot = tcp.segments[slot]["next"]
    connection["ack_due"] = now + ACK_DELAY * may_wait
    return passed_on


@inline
def acknowledge(connection: np.void, ack: np.void) -> None:
    """Fill in the header of an acknowledgement."""
    ack["count"], ack["seq"] = connection["arrivals"], connection["duplicate"]
    ack["stamp"] = connection["echo"]
    connection["ack_due"], connection["duplicate"] = math.inf, -1
