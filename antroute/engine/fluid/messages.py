"""Control messages stay discrete. Each meets a random state of the queue that it crosses."""

import numpy as np

from antroute.engine import plane
from antroute.engine.fluid.ledgers import read
from antroute.engine.fluid.queueing import buffer_room
from antroute.engine.fluid.state import DESTROYED, State
from antroute.engine.fluid.stepping import reach
from antroute.engine.pool import NONE, allocate, release
from antroute.jit import inline, no_alloc
from antroute.streams import exponential, uniform

METER_WIDTH = plane.METER.itemsize // 8
BURST = 0.005  # seconds of a link's time: more messages than expected by this much end a step


@no_alloc
def send(state: State, arc: int, bits: float, priority: bool, now: float) -> tuple[int, float]:
    """Queue a control message. An urgent one is never refused for want of room."""
    port, link, lane = state.ports[arc], state.links[arc], state.lanes[arc, int(priority)]
    full = (buffer_room(state, arc) - 1) * port["size"] / link["capacity"]
    if not link["up"] or (
        not priority and (lane["sent"] > now + full or uniform(state.chance) > port["admitted"])
    ):
        return NONE, now
    ticket = int(allocate(state.pool, state.messages))
    if ticket == NONE:
        return NONE, now
    wait = _random_wait(state, port, priority, full)
    lane["sent"] = max(now + wait, lane["sent"]) + bits / link["capacity"]
    lane["due"] = max(lane["sent"] + link["delay"], lane["due"])  # a link never reorders
    state.messages[ticket]["due"], state.messages[ticket]["arc"] = lane["due"], arc

    meter = state.meters.at_start[arc]
    meter["accepted"] += bits
    meter["packets"] += 1
    meter["waited"] += lane["sent"] - now
    port["signalled"] += bits
    expected = 2 * port["control"] * (now - state.step[0]["start"]) + BURST * link["capacity"]
    state.step[0]["disturbed"] |= port["signalled"] > expected
    state.control_bits[0] += bits
    return ticket, lane["due"]


@no_alloc
def collect(state: State, ticket: int, processing: float, now: float) -> float:
    """Only the meters of the two routers that a message passes between are brought up to date."""
    elapsed, arc = reach(state, now), state.messages[ticket]["arc"]
    if ticket == NONE:
        return plane.LOST
    release(state.pool, state.messages, np.uint32(ticket))
    if arc == DESTROYED:
        return plane.LOST
    for router in state.target[arc], state.target[state.reverse[arc]]:
        first, last = state.first[router], state.first[router + 1]
        read(state.meters, METER_WIDTH * first, METER_WIDTH * last, elapsed)
    loss = state.links[arc]["loss"]
    return plane.LOST if loss > 0 and uniform(state.chance) < loss else plane.ARRIVED


@inline
def _random_wait(state: State, port: np.void, priority: bool, full: float) -> float:
    """An urgent message waits for the packet being sent, and any other for the whole queue."""
    if uniform(state.chance) >= port["busy"]:
        return 0.0
    draw = exponential(state.chance)
    if priority:
        return port["quantum"] * draw
    # A settled queue is exponential about empty or full. One that fills or drains is level.
    mean, load = port["wait"] + port["quantum"], port["load"]
    spread = min(port["quantum"] / abs(1 - load), mean, max(full + port["quantum"] - mean, 0.0))
    return max(mean + spread * (draw - 1) * (1 if load < 1 else -1), 0.0)
