"""The event loop: packets are born, forwarded, and delivered or dropped."""

import math

import numpy as np

from antroute.engine import plane
from antroute.engine.forwarding import BY_FLOW, arc_for_flow, arc_for_packet, signed
from antroute.engine.packet import queues, sources
from antroute.engine.packet.state import (
    DATA,
    DESTROYED,
    LANDED,
    MESSAGE,
    URGENT,
    State,
    calendar_key,
    float_bits,
    leaf_mask,
    next_leaf,
)
from antroute.engine.pool import NONE, allocate, release
from antroute.jit import inline, no_alloc
from antroute.streams import uniform


@no_alloc
def advance(state: State, until: float) -> None:
    """Play every event up to a time."""
    last = calendar_key(state, leaf_mask(state), until)
    while state.calendar[1] <= last:
        leaf = next_leaf(state)
        lane = leaf - len(state.wires)
        if lane < 0:
            arc = np.uint32(leaf)
            slot = queues.pop(state, arc)
            packet, loss = state.packets[slot], state.links[arc]["loss"]
            now, router = packet["due"], state.wires[arc]["far_router"]
            if loss > 0 and uniform(state.loss_stream) < loss:
                _drop(state, slot, plane.LINK_LOSS, leaf)
                continue
            if packet["kind"] != DATA:
                packet["kind"] = LANDED
                continue
            if router == packet["target"]:
                _deliver(state, slot, now)
                continue
            back = -1 if state.forwarding.u_turns else signed(state.wires[arc]["reverse"])
            _forward(state, slot, router, back, -1, now)
        else:
            slot, now = sources.emit(state, lane), state.lanes[lane]["due"]
            if slot == NONE:
                return
            router = np.uint32(state.flows[state.packets[slot]["flow"]]["source"])
            due = sources.next_due(state, lane)  # early, as its logarithm is slow
            _forward(state, slot, router, -1, lane, now)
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
            _drop(state, queues.pop(state, port), plane.FAILURE, arc)
        state.meters[port]["busy_until"] = state.wires[port]["last_due"] = now
    elif queues.being_sent(state, port, now) != NONE:
        queues.retime_after(state, port, state.wires[port]["unsent"])


@inline
def _forward(
    state: State, slot: np.uint32, router: np.uint32, back: int, lane: int, now: float
) -> None:
    packet = state.packets[slot]
    word, bit = router >> np.uint32(6), np.uint64(1) << np.uint64(router & np.uint32(63))
    if state.visited[slot, word] & bit and not packet["looped"]:
        packet["looped"] = True
        state.tally[np.uint8(packet["born"] >= state.warmup)]["looped"] += 1
    state.visited[slot, word] |= bit

    row = state.routes[packet["target"]]
    first, last = signed(state.first[router]), signed(state.first[router + np.uint32(1)])
    if state.forwarding.split == BY_FLOW:
        way = arc_for_flow(row, first, last, back, signed(packet["flow"]), state.forwarding.salt)
    else:
        way = arc_for_packet(row, first, last, back, uniform(state.split_stream))
    arc = np.uint32(way)
    window = state.sources[state.lanes[lane]["source"]]["window"] if lane >= 0 else 0

    if window and state.windows[lane, state.lanes[lane]["admitted"] % window] > now:
        cause = plane.WINDOW
    elif way < 0:
        cause = plane.NO_ROUTE
    elif packet["hops"] >= state.hop_limit:
        cause = plane.HOP_LIMIT
    elif not state.links[arc]["up"]:
        cause = plane.FAILURE if state.known[arc]["up"] else plane.PORT_DOWN
    elif max(now, state.meters[arc]["busy_until"]) - packet["born"] > state.ttl:
        cause = plane.TTL
    elif queues.is_full(state, arc, now) or _router_is_full(state, router, packet["bits"], now):
        state.meters[arc]["refused"] += packet["bits"]
        cause = plane.QUEUE
    else:
        packet["hops"] += 1
        queues.append(state, arc, slot, now)
        if window:
            state.windows[lane, state.lanes[lane]["admitted"] % window] = packet["sent"]
            state.lanes[lane]["admitted"] += 1
        return
    _drop(state, slot, cause, -1 if cause == plane.WINDOW else way)


@inline
def _router_is_full(state: State, router: np.uint32, bits: float, now: float) -> bool:
    if state.router_buffer == math.inf:
        return False
    for arc in range(state.first[router], state.first[router + 1]):
        bits += max(state.meters[arc]["busy_until"] - now, 0.0) * state.links[arc]["capacity"]
    return bits > state.router_buffer


@inline
def _deliver(state: State, slot: np.uint32, now: float) -> None:
    packet = state.packets[slot]
    flow = state.flows[packet["flow"]]
    counted = np.uint8(packet["born"] >= state.warmup)
    tally, delay = state.tally[counted], now - packet["born"]
    tally["delivered"] += 1
    tally["bits"] += packet["bits"]
    tally["delay"] += delay
    tally["hops"] += packet["hops"]
    tally["direct_hops"] += packet["hops"] * (not packet["looped"])
    tally["fewest_hops"] += flow["fewest_hops"]
    tally["reordered"] += packet["born"] < flow["newest"]
    flow["newest"] = max(flow["newest"], packet["born"])
    flow["delivered"] += counted
    flow["delay"] += counted * delay
    where = (float_bits(delay) >> plane.BIN_SHIFT) - plane.FIRST_BIN
    state.histogram[min(max(where, 0), plane.BINS - 1)] += counted
    release(state.pool, state.packets, slot)


@inline
def _drop(state: State, slot: np.uint32, cause: int, arc: int) -> None:
    packet = state.packets[slot]
    if packet["kind"] == DATA:
        counted = np.uint8(packet["born"] >= state.warmup)
        state.tally[counted]["dropped"][cause] += 1
        state.flow_drops[packet["flow"]] += counted
        if arc >= 0:
            state.dropped[counted, arc] += 1
        release(state.pool, state.packets, slot)
    else:
        packet["kind"] = DESTROYED
