"""Opening and closing connections, and the alarms that wake them."""

import math

import numpy as np

from antroute.casts import signed
from antroute.engine.pool import NONE, allocate, release
from antroute.engine.tcp import measures, sender
from antroute.engine.tcp.state import ENDLESS, Transport
from antroute.jit import inline, no_alloc
from antroute.network import heap
from antroute.network.transfers import CUBIC, HEADER_BYTES


@no_alloc
def open_one(tcp: Transport, source: np.void, flow: np.uint32, draw: float, now: float) -> int:
    """A connection that is ready to send its SYN, or NONE. A uniform `draw` picks its size."""
    index = allocate(tcp.connection_pool, tcp.connections)
    if index == NONE:
        return NONE
    tcp.connections[index] = tcp.connections[NONE]  # which stays blank
    connection = tcp.connections[index]
    tcp.counts[0]["opened"] += 1
    connection["serial"], connection["flow"] = tcp.counts[0]["opened"], flow
    size = tcp.sizes[np.searchsorted(tcp.shares, source["sizes"] + draw, side="right")]
    connection["size"], connection["mss"] = size, source["bits"] / 8 - HEADER_BYTES
    connection["end"] = 1 + math.ceil(min(size / connection["mss"], ENDLESS))
    connection["until"] = source["stop"] if size == math.inf else math.inf
    connection["started"] = connection["timer_started"] = connection["progressed"] = now
    connection["alarm"] = connection["ack_due"] = connection["reorder_due"] = math.inf
    connection["backoff"] = connection["reo_wnd_mult"] = connection["probe_end"] = 1
    connection["duplicate"] = connection["struck_end"] = -1
    window = connection["window"]
    window["cwnd"], window["epoch"], window["cubic"] = 1.0, math.inf, source["congestion"] == CUBIC
    return signed(index)


@inline
def rest(tcp: Transport, index: int, now: float) -> bool:
    """Close a connection that is done, or see that it will be woken. True if an alarm was set.

    Deadlines mostly recede, so an alarm is left to ring early rather than moved each time.
    """
    connection, counts = tcp.connections[index], tcp.counts[0]
    if connection["una"] == connection["end"]:
        if connection["size"] == math.inf:
            measures.count_flow(tcp, connection, now)
        connection["serial"], connection["alarm"] = 0, math.inf
        release(tcp.connection_pool, tcp.connections, np.uint32(index))
        return False
    due = max(min(sender.deadline(connection), connection["ack_due"]), now)
    if due >= connection["alarm"]:
        return False
    if counts["alarms"] + 1 == len(tcp.alarm_times):
        tcp.connection_pool[0]["exhausted"] = True
        return False
    connection["alarm"] = due
    counts["alarms"] = heap.push(tcp.alarm_times, tcp.alarm_owners, counts["alarms"], due, index)
    return True


@inline
def next_alarm(tcp: Transport) -> float:
    return tcp.alarm_times[0] if tcp.counts[0]["alarms"] else math.inf


@inline
def ring(tcp: Transport) -> int:
    """Take the next alarm. Returns the connection that it wakes, or NONE if it was replaced."""
    now, index = tcp.alarm_times[0], tcp.alarm_owners[0]
    tcp.counts[0]["alarms"] = heap.pop(tcp.alarm_times, tcp.alarm_owners, tcp.counts[0]["alarms"])
    connection = tcp.connections[index]
    if connection["alarm"] != now:
        return NONE
    connection["alarm"] = math.inf
    if sender.deadline(connection) <= now:
        sender.on_timer(tcp, connection, now)
    return index
