"""The ways toward one destination, laid out so that a fluid can be pushed along them in order.

Traffic waits at *places*. Each router is one. So is each port that a router uses, for the traffic
that came in by it and may not turn back. A *leg* is a share of a place's traffic and the arc that
it takes. Two neighbours that send to each other thus make no loop, unless traffic really circles.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from antroute.casts import signed
from antroute.engine.forwarding import ways_on
from antroute.jit import inline, no_alloc
from antroute.network.model import Network
from antroute.record import Record

FAINT = 1e-14  # a smaller share of a row matters only where it is the last way left

LEG = np.dtype([("share", "f8"), ("arc", "u4"), ("there", "u4")])
PLACE = np.dtype([("total", "f8"), *((name, "u4") for name in ("first", "last", "next", "router"))])
_FILLED = np.dtype([("legs", "u4"), ("places", "u4")])


@dataclass(frozen=True, eq=False)
class Ways(Record):
    first: np.ndarray
    target: np.ndarray
    reverse: np.ndarray
    u_turns: bool
    places: np.ndarray  # the routers, and then the ports by arc; each has a run of `legs`
    legs: np.ndarray
    used: np.ndarray  # by arc, whether its router sends more than a faint share by it
    seen: np.ndarray  # by place
    order: np.ndarray  # the places reached, each after those that it feeds, but for loops
    stack: np.ndarray
    filled: np.ndarray

    @classmethod
    def over(cls, network: Network, u_turns: bool) -> "Ways":
        places = np.zeros(network.size + network.arcs, PLACE)
        places["router"] = np.append(np.arange(network.size), network.source)
        turns = 0 if u_turns else int(np.square(np.diff(network.first)).sum())
        return cls(
            first=network.first.astype(np.uint32),
            target=network.target.astype(np.uint32),
            reverse=network.reverse.astype(np.uint32),
            u_turns=u_turns,
            places=places,
            legs=np.zeros(network.arcs + turns + 1, LEG),
            used=np.zeros(network.arcs, bool),
            seen=np.zeros(len(places), bool),
            order=np.zeros(len(places), np.uint32),
            stack=np.zeros(len(places), np.uint32),
            filled=np.zeros(1, _FILLED),
        )


@no_alloc
def begin(ways: Ways, row: np.ndarray, destination: int) -> None:
    """Take up a row of weights, with no place reached yet."""
    for place in range(len(ways.seen)):
        ways.seen[place] = False
    legs = 0
    for router in range(len(ways.first) - 1):
        legs = _list_legs(ways, row, router, -1, legs, router != destination)
    ways.filled[0]["legs"], ways.filled[0]["places"] = legs, 0


@inline
def entrance(ways: Ways, arc: int) -> int:
    """The place at which traffic arrives by an arc."""
    back = ways.reverse[arc]
    barred = ways.used[back] & (not ways.u_turns)
    place: Any = np.uint32(len(ways.first) - 1 + back) if barred else ways.target[arc]
    return place


@inline
def visit(ways: Ways, row: np.ndarray, place: int) -> None:
    """Add to the order a place that has traffic, and all that it leads to."""
    if not ways.seen[place]:
        _explore(ways, row, np.uint32(place))


@inline
def reached(ways: Ways) -> int:
    """How many places are in the order."""
    return ways.filled[0]["places"]


@no_alloc
def _explore(ways: Ways, row: np.ndarray, start: np.uint32) -> None:
    """A depth-first search, which completes each leg as it passes."""
    filled, routers, depth, here = ways.filled[0], len(ways.first) - 1, 0, start
    while True:
        if not ways.seen[here] and here >= routers:
            back = signed(here) - routers
            filled["legs"] = _list_legs(ways, row, signed(here), back, filled["legs"], True)
        ways.seen[here], place = True, ways.places[here]
        if place["next"] < place["last"]:
            leg = ways.legs[place["next"]]
            place["next"] += 1
            leg["share"], leg["there"] = (
                row[leg["arc"]] / place["total"],
                entrance(ways, leg["arc"]),
            )
            if not ways.seen[leg["there"]]:
                ways.stack[depth], depth, here = here, depth + 1, leg["there"]
            continue
        ways.order[filled["places"]] = here
        filled["places"] += 1
        if not depth:
            break
        depth, here = depth - 1, ways.stack[depth - 1]


@inline
def _list_legs(ways: Ways, row: np.ndarray, here: int, back: int, legs: int, sends: bool) -> int:
    """Put a place's legs after so many others. Returns how many there then are."""
    place = ways.places[here]
    first, last = ways.first[place["router"]], ways.first[place["router"] + 1]
    place["total"], barred = ways_on(row, first, last, back)
    faint = FAINT * place["total"] if place["total"] > 0 and sends else math.inf
    place["first"] = place["next"] = legs
    for arc in range(first, last):
        used = (row[arc] > faint) & (arc != barred)
        ways.legs[np.uint32(legs)]["arc"], legs = arc, legs + used
        if back < 0:
            ways.used[arc] = used
    place["last"] = legs
    return legs
