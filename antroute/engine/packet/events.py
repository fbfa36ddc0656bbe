"""The event loop: packets are born, forwarded, and delivered or dropped."""

import numpy as np

from antroute.casts import signed
from antroute.engine import plane
from antroute.engine.packet import hops, hosts, queues, sources
from antroute.engine.packet.state import (
    ACK,
    DESTROYED,
    LANDED,
    MESSAGE,
    URGENT,
    State,
    calendar_key,
    leaf_mask,
    next_leaf,
    transport_of,
)
from antroute.engine.pool import NONE, allocate, release
from antroute.jit import no_alloc
from antroute.streams import uniform


@no_alloc
def advance(state: State, until: float) -> None:
    """Play every event up to a time."""
    last, tcp = calendar_key(state, leaf_mask(state), until), transport_of(state)
    while state.calendar[1] <= last:
        leaf = next_leaf(state)
        lane = leaf - len(state.wires)
        if lane < 0:
            arc = np.uint32(leaf)
            slot = queues.pop(state, arc)
            packet, loss = state.packets[slot], state.links[arc]["loss"]
            now, router = packet["due"], state.wires[arc]["far_router"]
            if loss > 0 and uniform(state.loss_stream) < loss:
                hops.drop(state, slot, plane.LINK_LOSS, leaf, now)
                continue
            if packet["kind"] > ACK:
                packet["kind"] = LANDED
                continue
            if router == packet["target"]:
                if not hosts.receive(state, tcp, slot, now):
                    hops.deliver(state, slot, hops.is_overtaken(state, packet), now)
                continue
            back = -1 if state.forwarding.u_turns else signed(state.wires[arc]["reverse"])
            hops.forward(state, slot, router, back, -1, now)
        elif not hosts.play_lane(state, tcp, lane):
            slot, now = sources.emit(state, lane), state.lanes[lane]["due"]
            if slot == NONE:
                return
            router = np.uint32(state.flows[state.packets[slot]["flow"]]["source"])
            due = sources.next_due(state, lane)  # early, as its logarithm is slow
            hops.forward(state, slot, router, -1, lane, now)
            sources.wait_until(state, lane, due)


@no_alloc
def send(state: State, arc: int, bits: float, priority: bool, now: float) -> tuple[int, float]:
    """Queue a control message. An urgent one is never refused for want of room."""
    port = np.uint32(arc)
    refused = not state.links[port]["up"] or (not priority and queues.is_full(state, port, now))
    slot = np.uint32(NONE) if refused else allocate(state.pool, state.packets)
    if slot == NONE:
        return NONE, now
    packet = state.packets[slot]
    packet["bits"], packet["kind"] = bits, URGENT if priority else MESSAGE
    queues.insert(state, port, slot, now)
    state.control_bits[0] += bits
    return signed(slot), packet["due"]


@no_alloc
def collect(state: State, ticket: int, processing: float, now: float) -> float:
    advance(state, now)
    packet = state.packets[ticket]
    if ticket == NONE or state.pool[0]["exhausted"]:
        return plane.LOST
    if packet["kind"] != DESTROYED and packet["due"] + processing > now:
        return packet["due"] + processing
    release(state.pool, state.packets, np.uint32(ticket))
    return plane.ARRIVED if packet["kind"] == LANDED else plane.LOST


@no_alloc
def apply_change(state: State, arc: int, now: float) -> None:
    """Act on an arc's new values: a failure destroys all that it holds, queued or in flight."""
    port = np.uint32(arc)
    if not state.links[port]["up"]:
        while state.wires[port]["head"] != NONE:
            hops.drop(state, queues.pop(state, port), plane.FAILURE, arc, now)
        state.meters[port]["busy_until"] = state.wires[port]["last_due"] = now
    elif queues.being_sent(state, port, now) != NONE:
        queues.retime_after(state, port, state.wires[port]["unsent"])
