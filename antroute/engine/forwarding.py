"""The forwarding rule: by which port traffic leaves a router. Both planes and offered load use it.

A row holds the weights toward one destination, by arc. A router's ports are the arcs from `first`
up to `last`, and `back` is the one that traffic came in by, or -1 if it may leave by any.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from antroute.casts import signed
from antroute.jit import inline, no_alloc
from antroute.pheromone import choose
from antroute.record import Record
from antroute.streams import scramble

SPLITS = "packet", "flow", "flowlet"
BY_PACKET, BY_FLOW, BY_FLOWLET = range(len(SPLITS))

# Each router has a table of these, into which it hashes the flows that pass.
FLOWLET = np.dtype([("ends", "f8"), ("arc", "i4"), ("target", "i4")])
FLOWLETS = 2**13


@dataclass(frozen=True, eq=False)
class Forwarding(Record):
    """How a protocol's tables are to be read."""

    split: int  # of a matrix's pair, which stands for very many flows
    flow_split: int  # of a real flow
    flowlet_gap: float
    u_turns: bool  # may data leave by the port it came in on, when it has a choice?
    salt: int  # of the hash that places flows

    @classmethod
    def of(cls, options: Any, usual: str, salt: int, *, fluid: bool) -> "Forwarding":
        """Only an explicit `split = "flow"` takes a matrix's pair for one flow."""
        split = BY_FLOW if options.split == "flow" else BY_PACKET
        flow_split = SPLITS.index(usual if options.split == "auto" else options.split)
        return cls(
            split, split if fluid else flow_split, options.flowlet_gap, options.u_turns, salt
        )


@inline
def barred_arc(row: np.ndarray, first: int, last: int, back: int) -> int:
    """The arc that traffic may not take: `back`, unless it is the only way. Then -1."""
    if back >= 0 and row[back] > 0:
        for arc in range(first, last):
            if arc != back and row[arc] > 0:
                return back
    return -1


@inline
def ways_on(row: np.ndarray, first: int, last: int, back: int) -> tuple[float, int]:
    """The total weight over which a fluid splits, and the arc that it leaves out."""
    total, barred = 0.0, barred_arc(row, first, last, back)
    for arc in range(first, last):
        total += row[arc] if arc != barred else 0.0
    return total, barred


@inline
def arc_for_packet(row: np.ndarray, first: int, last: int, back: int, draw: float) -> int:
    """An arc in proportion to its weight, given a uniform draw. -1 if there is no route."""
    barred = barred_arc(row, first, last, back)
    port = choose(row[np.uint32(first) : np.uint32(last)], draw, barred - first)
    return first + port if port >= 0 else -1


@inline
def flow_key(forwarding: Forwarding, flow: int, port: int) -> np.uint64:
    """What routers hash. The `port` tells apart the connections of one pair."""
    label = np.uint64(flow) << np.uint64(16) | np.uint64(port)
    return np.multiply(label, np.uint64(0x9E3779B97F4A7C15)) ^ np.uint64(forwarding.salt)


@no_alloc
def arc_for_flow(row: np.ndarray, first: int, last: int, back: int, key: np.uint64) -> int:
    """The arc that a flow keeps to, by weighted rendezvous hashing. -1 if there is no route.

    Each arc runs a race of its own length for each flow, at the speed of its weight. So when a
    weight changes, only the flows that must move to or from that arc do.
    """
    ways, chosen = 0, -1
    for arc in range(first, last):
        usable = row[np.uint32(arc)] > 0
        ways, chosen = ways + usable, arc if usable else chosen
    if ways < 2:
        return chosen
    soonest = math.inf
    for arc in range(first, last):
        if row[arc] > 0 and arc != back:
            finish = -math.log(1 - scramble(key ^ np.uint64(arc))) / row[arc]
            if finish <= soonest:
                chosen, soonest = arc, finish
    return chosen


@no_alloc
def arc_for_flowlet(
    row: np.ndarray,
    first: int,
    last: int,
    back: int,
    key: np.uint64,
    entry: np.void,
    target: int,
    draw: float,
    now: float,
    gap: float,
) -> int:
    """The arc that a flow keeps to until it pauses for `gap`, or that arc loses all its weight.

    Flows to one target that hash to one `entry` move as one. A flow that finds the entry in use for
    another target is hashed instead.
    """
    going, arc = now < entry["ends"], signed(entry["arc"])
    if going and entry["target"] != target:
        return arc_for_flow(row, first, last, back, key)
    if not going or arc < 0 or arc == back or not row[arc] > 0:
        arc = arc_for_packet(row, first, last, back, draw)
    entry["ends"], entry["arc"], entry["target"] = now + gap, arc, target
    return arc
