"""What happens to a packet at a router: it is forwarded, delivered or dropped."""

import math

import numpy as np

from antroute.casts import signed
from antroute.engine import forwarding, plane
from antroute.engine.forwarding import BY_FLOW, BY_PACKET, FLOWLETS
from antroute.engine.packet import queues
from antroute.engine.packet.state import ACK, DATA, DESTROYED, State, transport_of
from antroute.engine.pool import release
from antroute.engine.tcp.measures import strike
from antroute.engine.tcp.state import Transport
from antroute.jit import inline
from antroute.streams import scramble, uniform


@inline
def forward(
    state: State, slot: np.uint32, router: np.uint32, back: int, lane: int, now: float
) -> None:
    packet = state.packets[slot]
    word, bit = router >> np.uint32(6), np.uint64(1) << np.uint64(router & np.uint32(63))
    if state.visited[slot, word] & bit and not packet["looped"]:
        packet["looped"] = True
        state.tally[np.uint8(packet["born"] >= state.warmup)]["looped"] += packet["kind"] != ACK
    state.visited[slot, word] |= bit

    way = _way_on(state, packet, router, back, now)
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
    drop(state, slot, cause, -1 if cause == plane.WINDOW else way, now)


@inline
def _way_on(state: State, packet: np.void, router: np.uint32, back: int, now: float) -> int:
    rule, row = state.forwarding, state.routes[packet["target"]]
    first, last = signed(state.first[router]), signed(state.first[router + np.uint32(1)])
    split = rule.flow_split if packet["port"] else rule.split
    if split == BY_PACKET:
        return forwarding.arc_for_packet(row, first, last, back, uniform(state.split_stream))
    key = forwarding.flow_key(rule, packet["flow"], packet["port"])
    if split == BY_FLOW:
        return forwarding.arc_for_flow(row, first, last, back, key)
    target, draw = signed(packet["target"]), uniform(state.split_stream)
    entry = state.flowlets[router, int(scramble(~key ^ np.uint64(target)) * FLOWLETS)]
    return forwarding.arc_for_flowlet(
        row, first, last, back, key, entry, target, draw, now, rule.flowlet_gap
    )


@inline
def _router_is_full(state: State, router: np.uint32, bits: float, now: float) -> bool:
    if state.router_buffer == math.inf:
        return False
    for arc in range(state.first[router], state.first[router + 1]):
        bits += max(state.meters[arc]["busy_until"] - now, 0.0) * state.links[arc]["capacity"]
    return bits > state.router_buffer


@inline
def deliver(state: State, slot: np.uint32, overtaken: bool, now: float) -> None:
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
    tally["reordered"] += overtaken
    flow["delivered"] += counted
    flow["delay"] += counted * delay
    state.histogram[plane.bin_of(delay)] += counted
    release(state.pool, state.packets, slot)


@inline
def is_overtaken(state: State, packet: np.void) -> bool:
    """By a later packet of its flow. Not so in an aggregate whose real flows keep their paths."""
    flow, rule = state.flows[packet["flow"]], state.forwarding
    late, flow["newest"] = packet["born"] < flow["newest"], max(flow["newest"], packet["born"])
    return late & ((packet["port"] > 0) | (rule.split == rule.flow_split))


@inline
def drop(state: State, slot: np.uint32, cause: int, arc: int, now: float) -> None:
    packet = state.packets[slot]
    if packet["kind"] > ACK:
        packet["kind"] = DESTROYED
        return
    if cause != plane.QUEUE:
        _strike(state, transport_of(state), slot, now)
    if packet["kind"] != ACK:
        counted = np.uint8(packet["born"] >= state.warmup)
        state.tally[counted]["dropped"][cause] += 1
        state.flow_drops[packet["flow"]] += counted
        if arc >= 0:
            state.dropped[counted, arc] += 1
    release(state.pool, state.packets, slot)


@inline
def _strike(state: State, tcp: Transport | None, slot: np.uint32, now: float) -> None:
    if tcp is not None and state.packets[slot]["kind"] != DATA:
        header = tcp.headers[slot]
        if tcp.connections[header["connection"]]["serial"] == header["serial"]:
            strike(tcp.connections[header["connection"]], now)
