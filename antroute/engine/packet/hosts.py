"""Where TCP meets the network. A host is attached to its router by a link that takes no time.

The event loop gives `receive` and `play_lane` the state's transport. Where that is None the
compiler drops their bodies, so a run without TCP neither compiles it nor pays for it.
"""

import numpy as np

from antroute.casts import signed
from antroute.engine.packet import hops, sources
from antroute.engine.packet.state import ACK, ALARM_LANE, DATA, SEGMENT, State, schedule
from antroute.engine.pool import NONE, release
from antroute.engine.tcp import connections, measures, receiver, sender
from antroute.engine.tcp.state import Transport, payload
from antroute.jit import inline, no_alloc
from antroute.network.transfers import HEADER_BYTES
from antroute.streams import uniform

PORTS = 2**16 - 1


@inline
def receive(state: State, tcp: Transport | None, slot: np.uint32, now: float) -> bool:
    """Take a packet that has reached its target. False if it is not TCP's."""
    if tcp is None:
        return False
    packet, header = state.packets[slot], tcp.headers[slot]
    if packet["kind"] == DATA:
        return False
    index = signed(header["connection"])
    connection = tcp.connections[index]
    is_open = connection["serial"] == header["serial"]
    if packet["kind"] == ACK:
        if is_open:
            sender.on_ack(tcp, connection, header, now)
        release(state.pool, state.packets, slot)
    else:
        arrivals, expected = connection["arrivals"], connection["rcv_nxt"]
        overtaken = is_open and header["count"] < connection["latest_order"]
        if is_open:
            connection["latest_order"] = max(connection["latest_order"], header["count"])
            passed_on = receiver.on_segment(tcp, connection, header, now)
            if connection["rcv_nxt"] > expected:
                measures.count_progress(tcp, connection, passed_on, now)
        if connection["arrivals"] == arrivals:
            tcp.counts[0]["duplicates"] += packet["born"] >= state.warmup
        hops.deliver(state, slot, overtaken, now)
    if is_open:
        _respond(state, tcp, index, now)
    return True


@inline
def play_lane(state: State, tcp: Transport | None, index: int) -> bool:
    """Ring an alarm, or open the connection that a lane has due. False if it is not TCP's."""
    if tcp is None:
        return False
    if index == ALARM_LANE:
        now, woken = connections.next_alarm(tcp), connections.ring(tcp)
        _schedule_alarm(state, tcp)
    else:
        now, source = state.lanes[index]["due"], tcp.sources[state.lanes[index]["source"]]
        if not source["congestion"]:
            return False
        flow = state.lanes[index]["flow"]
        woken = connections.open_one(tcp, source, flow, uniform(state.streams[index]), now)
        sources.wait_until(state, index, sources.next_due(state, index))
    if woken != NONE:
        _respond(state, tcp, woken, now)
    return True


@no_alloc
def _respond(state: State, tcp: Transport, index: int, now: float) -> None:
    """Send all that either end of a connection now may."""
    connection = tcp.connections[index]
    while True:
        acking, segment, size = connection["ack_due"] <= now, np.uint32(NONE), 0.0
        if not acking:
            segment = sender.next_segment(tcp, connection, now)
            if segment == NONE:
                break
            size = payload(connection, tcp.segments[segment]["seq"])
        kind, bits = ACK if acking else SEGMENT, 8 * (size + HEADER_BYTES)
        slot = sources.create(state, connection["flow"], kind, bits, now)
        if slot == NONE:
            return
        header = tcp.headers[slot]
        header["connection"], header["serial"] = index, connection["serial"]
        if acking:
            receiver.acknowledge(connection, header)
        else:
            sender.describe(tcp, segment, header)
        state.packets[slot]["port"] = 1 + connection["serial"] % PORTS
        ends = state.flows[connection["flow"]]
        hops.forward(
            state, slot, np.uint32(ends["target"] if acking else ends["source"]), -1, -1, now
        )
    if connections.rest(tcp, index, now):
        _schedule_alarm(state, tcp)


@inline
def _schedule_alarm(state: State, tcp: Transport) -> None:
    schedule(state, len(state.wires) + ALARM_LANE, connections.next_alarm(tcp))
