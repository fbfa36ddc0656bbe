"""One arc through one step: a finite queue with random arrivals, and then a wire.

The queue is taken to be in the stationary state of M/M/1/K that has its present mean level (the
pointwise stationary fluid flow approximation). The level then changes by what that state admits
less what it sends. Below capacity it settles at the Pollaczek-Khinchine mean; above, it fills.
"""

import math

import numpy as np

from antroute.engine.fluid.state import State
from antroute.engine.fluid.waiting import lateness, short_wait
from antroute.jit import inline, no_alloc

LEAST_CAPACITY = 0.01  # the share that messages leave to data, however many they are
LEAST_VARIABILITY = 1e-3


@no_alloc
def plan_arc(state: State, arc: int, seconds: float) -> None:
    """Work out what an arc does with the traffic expected in a step of this length."""
    port, link = state.ports[arc], state.links[arc]
    if not link["up"]:
        port["admitted"] = port["busy"] = port["wait"] = port["will_queue"] = 0.0
        return
    capacity = max(link["capacity"] - port["reserved"], LEAST_CAPACITY * link["capacity"])
    service = capacity * seconds
    offered = max(port["rate"] * seconds, 1e-12 * service)
    port["load"] = offered / service

    # Smoother traffic acts like an M/M/1 queue of smaller packets, with room for more of them.
    variability = _variability(port)
    unit = port["size"] * variability
    room = (buffer_room(state, arc) - 1) / variability + 1
    waiting, busy, admitted = _queue(port["queued"] / unit, offered / unit, service / unit, room)
    port["will_queue"] = max(waiting * unit, port["queued"] - service)
    port["admitted"], port["busy"] = admitted, busy
    port["quantum"] = port["size"] * (1 + port["scatter"]) / 2 / capacity
    port["wait"] = port["will_queue"] / capacity / busy

    transit = link["delay"] + port["size"] / link["capacity"]
    port["sojourn"] = port["wait"] + transit
    short = short_wait(state)
    port["charged"] = port["sojourn"] if port["wait"] <= short else short + link["delay"]
    leaving = port["queued"] + offered * admitted - port["will_queue"]
    port["late"] = lateness(state, arc, capacity, max(leaving, 0.0))
    on_wire = port["held"] - port["queued"]
    arrived = on_wire * min(seconds / transit, 1.0) + busy * service * max(1 - transit / seconds, 0)
    # First in, first out: what the arc held leaves before anything that it admits.
    port["released"] = _share(arrived, port["held"])
    port["through"] = _share(arrived - port["held"], offered * admitted)


@inline
def buffer_room(state: State, arc: int) -> float:
    """How many mean packets an arc's buffer holds."""
    bits = max(state.buffer_seconds * state.links[arc]["capacity"], state.buffer_bits)
    return max(state.buffer_packets, bits / state.ports[arc]["size"])


@inline
def _share(part: float, whole: float) -> float:
    return 1.0 if part >= whole else max(part / whole, 0.0) if whole > 0 else 0.0


@inline
def _variability(port: np.void) -> float:
    """Kingman's factor: the mean of the squared coefficients of variation of gaps and sizes."""
    # For evenly spaced streams, a closed form that follows the exact wait in N·D/D/1.
    regularity, idle = port["regularity"], max(1 - port["load"], 1e-3) ** 2
    gaps = 2 * (1 - regularity) / (1 + math.sqrt(1 + 4 * regularity * (1 - idle) / idle))
    return max((gaps * (1 - port["smoothed"]) + port["scatter"]) / 2, LEAST_VARIABILITY)


@inline
def _queue(level: float, offered: float, service: float, room: float) -> tuple[float, float, float]:
    """One implicit Euler step, in packets. Gives what `stationary` does."""
    total = level + offered
    busy = 2 * total / (total + service + math.sqrt((total - service) ** 2 + 4 * total))
    if room * (1 - busy) > 30:  # the buffer is never full, which leaves a quadratic
        return busy * busy / (1 - busy), busy, 1.0

    # Bisect on a scale that is fine near a load of 1, where the level changes fastest.
    point, stride = 0.0, math.asinh(40 * room)
    waiting = admitted = 0.0
    for _ in range(44):
        waiting, busy, admitted = stationary(math.sinh(point) / room, room)
        stride /= 2
        point += stride if waiting + service * busy < level + offered * admitted else -stride
    return waiting, busy, admitted


@inline
def stationary(log_load: float, room: float) -> tuple[float, float, float]:
    """M/M/1/K: the mean number waiting, the chance of being busy, and that of having room."""
    slope = max(abs(log_load), 1e-6 / room)  # a full queue mirrors an empty one
    one, every = math.expm1(slope), np.expm1(slope * (room + 1))  # this may be infinite
    length, far_end = 1 / one - (room + 1) / every, one / every
    if log_load < 0:
        busy = (1 - far_end) / (1 + one)
        return max(length - busy, 0.0), busy, 1 - far_end
    return max(room - length - 1 + far_end, 0.0), 1 - far_end, (1 - far_end) / (1 + one)
