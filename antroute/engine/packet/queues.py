"""A port's queue. Service is first come, first served, so a departure is known on arrival."""

import numpy as np

from antroute.casts import signed
from antroute.engine.packet.prefetch import prefetch
from antroute.engine.packet.state import URGENT, State, next_leaf, schedule
from antroute.engine.pool import NONE
from antroute.jit import inline, no_alloc

CACHED_ARCS = 256  # a network with no more stays in the processor's cache


@inline
def append(state: State, arc: np.uint32, slot: np.uint32, now: float) -> None:
    """Put a packet at the back of an arc's queue."""
    wire, packet = state.wires[arc], state.packets[slot]
    _transmit_next(state, arc, slot, max(now, state.meters[arc]["busy_until"]))
    packet["next"] = NONE
    wire["unsent"] = slot if wire["unsent"] == NONE else wire["unsent"]
    _count(state, arc, slot, now)
    if wire["head"] == NONE:
        wire["head"] = slot
        schedule(state, signed(arc), packet["due"])
    else:
        state.packets[wire["tail"]]["next"] = slot
    wire["tail"] = slot


@inline
def insert(state: State, arc: np.uint32, slot: np.uint32, now: float) -> None:
    """Queue a packet by its class: an urgent one waits for the one being sent, and its like."""
    packets, wire = state.packets, state.wires[arc]
    ahead = being_sent(state, arc, now) if packets[slot]["kind"] == URGENT else np.uint32(NONE)
    while ahead != NONE and packets[packets[ahead]["next"]]["kind"] == URGENT:
        ahead = packets[ahead]["next"]
    if ahead == NONE or ahead == wire["tail"]:
        append(state, arc, slot, now)
    else:
        packets[slot]["next"] = packets[ahead]["next"]
        packets[ahead]["next"] = slot
        retime_after(state, arc, ahead)
        _count(state, arc, slot, now)


@inline
def pop(state: State, arc: np.uint32) -> np.uint32:
    """Take the foremost packet off an arc."""
    wire = state.wires[arc]
    slot = wire["head"]
    following = state.packets[slot]["next"]
    wire["head"] = following
    wire["queued"] -= wire["unsent"] == slot
    wire["unsent"] = following if wire["unsent"] == slot else wire["unsent"]
    schedule(state, signed(arc), state.packets[following]["due"])
    if len(state.wires) > CACHED_ARCS:
        # Once from memory when a packet becomes the foremost, and again just before it is due.
        _prefetch_head(state, arc)
        _prefetch_head(state, np.uint32(min(next_leaf(state), len(state.wires) - 1)))
    return slot


@inline
def is_full(state: State, arc: np.uint32, now: float) -> bool:
    wire = state.wires[arc]
    if wire["queued"] < state.buffer_packets:
        return False
    backlog = max(state.meters[arc]["busy_until"] - now, 0.0)
    if backlog < state.buffer_seconds or backlog * state.links[arc]["capacity"] < state.buffer_bits:
        return False
    being_sent(state, arc, now)  # only now is the exact count worth finding
    return wire["queued"] >= state.buffer_packets


@no_alloc
def being_sent(state: State, arc: np.uint32, now: float) -> np.uint32:
    """The packet in transmission, or NONE. Makes the arc's `queued` exact."""
    wire = state.wires[arc]
    while wire["unsent"] != NONE and state.packets[wire["unsent"]]["sent"] <= now:
        wire["unsent"] = state.packets[wire["unsent"]]["next"]
        wire["queued"] -= 1
    return wire["unsent"]


@no_alloc
def retime_after(state: State, arc: np.uint32, slot: np.uint32) -> None:
    """Work out again the times of all packets behind this one."""
    meter = state.meters[arc]
    meter["busy_until"] = state.packets[slot]["sent"]
    state.wires[arc]["last_due"] = state.packets[slot]["due"]
    while state.packets[slot]["next"] != NONE:
        slot = state.packets[slot]["next"]
        _transmit_next(state, arc, slot, meter["busy_until"])


@inline
def _prefetch_head(state: State, arc: np.uint32) -> None:
    """Start loading what the next arrival by an arc will need."""
    slot, router = state.wires[arc]["head"], state.wires[arc]["far_router"]
    routes = state.routes[state.packets[slot]["target"]]
    prefetch(state.packets, state.packets[slot]["next"])
    prefetch(routes, state.first[router])
    prefetch(routes, state.first[router + np.uint32(1)] - np.uint32(1))
    prefetch(state.visited[slot], router >> np.uint32(6))


@inline
def _transmit_next(state: State, arc: np.uint32, slot: np.uint32, start: float) -> None:
    link, wire, packet = state.links[arc], state.wires[arc], state.packets[slot]
    sent = start + packet["bits"] / link["capacity"]
    due = max(sent + link["delay"], wire["last_due"])  # a shortened link must not reorder
    packet["sent"], packet["due"] = sent, due
    state.meters[arc]["busy_until"], wire["last_due"] = sent, due


@inline
def _count(state: State, arc: np.uint32, slot: np.uint32, now: float) -> None:
    meter, packet = state.meters[arc], state.packets[slot]
    state.wires[arc]["queued"] += 1
    meter["accepted"] += packet["bits"]
    meter["packets"] += 1
    meter["waited"] += packet["sent"] - now
