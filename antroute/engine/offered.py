"""Offered load: what the forwarding tables would put on each arc if no queue ever overflowed.

Traffic follows the forwarding rule, round loops too, up to the hop limit. Demand between routers
that no working path joins is cut off, and loads nothing.
"""

from dataclasses import dataclass

import numpy as np

from antroute.casts import signed
from antroute.engine.forwarding import Forwarding, arc_for_flow
from antroute.engine.plane import Plane
from antroute.engine.ways import Ways, begin, reached, visit
from antroute.jit import inline, no_alloc
from antroute.record import Record

NEGLIGIBLE = 1e-7  # of a destination's demand
WHOLE = 2**16 - 1  # a remembered share of 1


def offered_by_tables(plane: Plane, demand: np.ndarray) -> np.ndarray:
    """Bit/s by arc for `demand[source, target]`, split in proportion to the present routes."""
    push = Push.over(plane)
    push.demand[:] = demand.T
    find_parts(push)
    for destination in np.flatnonzero(demand.any(axis=0)).tolist():
        push_toward(push, destination)
    return push.load


@dataclass(frozen=True, eq=False)
class Push(Record):
    forwarding: Forwarding
    ways: Ways
    links: np.ndarray
    routes: np.ndarray
    demand: np.ndarray  # bit/s by destination and source
    load: np.ndarray  # bit/s by arc
    shares: np.ndarray  # by destination and arc, as they were when traffic last came by
    moved: np.ndarray  # one sum of the bit/s that have since changed port
    part: np.ndarray  # by router, a label that all those it can reach share
    waiting: np.ndarray  # by place: bit/s, and those times their hops
    passing: np.ndarray  # by router, the bit/s that it forwards
    hop_limit: int

    @classmethod
    def over(cls, plane: Plane) -> "Push":
        network = plane.setup.network
        return cls(
            forwarding=plane.forwarding,
            ways=Ways.over(network, plane.forwarding.u_turns),
            links=plane.links,
            routes=plane.routes,
            demand=np.zeros((network.size, network.size)),
            load=np.zeros(network.arcs),
            shares=np.zeros(plane.routes.shape, np.uint16),
            moved=np.zeros(1),
            part=np.zeros(network.size, np.int64),
            waiting=np.zeros((network.size + network.arcs, 2)),
            passing=np.zeros(network.size),
            hop_limit=plane.setup.hop_limit,
        )


@no_alloc
def find_parts(push: Push) -> None:
    """Label the routers by the part of the working network that they are in."""
    first, target, stack = push.ways.first, push.ways.target, push.ways.stack
    for router in range(len(push.part)):
        push.part[router] = -1
    for root in range(len(push.part)):
        depth = 0
        if push.part[root] < 0:
            stack[0], push.part[root], depth = root, root, 1
        while depth:
            depth -= 1
            router = stack[depth]
            for arc in range(first[router], first[router + 1]):
                link = push.links[arc]
                if link["up"] and link["loss"] < 1 and push.part[target[arc]] < 0:
                    stack[depth], push.part[target[arc]] = target[arc], root
                    depth += 1


@no_alloc
def push_toward(push: Push, destination: int) -> None:
    """Add one destination's `demand` to `load`, and what has changed port to `moved`."""
    ways, row, negligible, moving = push.ways, push.routes[destination], 0.0, True
    begin(ways, row, destination)
    for router in range(len(push.part)):
        rate = push.demand[destination, router] * (push.part[router] == push.part[destination])
        push.waiting[router, 0], push.waiting[router, 1], push.passing[router] = rate, 0.0, 0.0
        negligible += NEGLIGIBLE * rate
        if rate > 0:
            visit(ways, row, router)
    while moving:
        moving = False
        for here in ways.order[: reached(ways)][::-1]:
            if push.waiting[here, 0] > 0:
                moving = True
                _forward(push, here, negligible)
    for router in range(len(push.part)):
        if push.passing[router] > 0 and router != destination:
            push.moved[0] += push.passing[router] * _share_moved(push, destination, router)


@no_alloc
def push_flow(push: Push, key: np.uint64, router: int, destination: int, rate: float) -> None:
    """Add to `load` a flow that keeps to one path."""
    first, row, back = push.ways.first, push.routes[destination], -1
    for _ in range(push.hop_limit * (push.part[router] == push.part[destination])):
        arc = arc_for_flow(row, signed(first[router]), signed(first[router + 1]), back, key)
        if arc < 0 or not push.links[arc]["up"]:
            break
        push.load[arc] += rate
        rate *= 1 - push.links[arc]["loss"]
        router = push.ways.target[arc]
        back = -1 if push.forwarding.u_turns else push.ways.reverse[arc]
        if router == destination:
            break


@inline
def _forward(push: Push, here: int, negligible: float) -> None:
    """Send on what waits at a place."""
    place, rate = push.ways.places[here], push.waiting[here, 0]
    hops, push.waiting[here, 0], push.waiting[here, 1] = push.waiting[here, 1] + rate, 0.0, 0.0
    push.passing[place["router"]] += rate
    if hops > (push.hop_limit + 0.5) * rate:
        return
    for index in range(place["first"], place["last"]):
        leg = push.ways.legs[index]
        link, share = push.links[leg["arc"]], leg["share"]
        if share * rate > negligible and link["up"]:
            push.load[leg["arc"]] += share * rate
            share *= 1 - link["loss"]
            push.waiting[leg["there"], 0] += share * rate
            push.waiting[leg["there"], 1] += share * hops


@inline
def _share_moved(push: Push, destination: int, router: int) -> float:
    """The share of a router's row that has gone to other ports since it was last remembered."""
    row, shares = push.routes[destination], push.shares[destination]
    total, lost = push.ways.places[router]["total"], 0
    if 0 < total < np.inf:
        for arc in range(push.ways.first[router], push.ways.first[router + 1]):
            share = int(WHOLE * row[arc] / total + 0.5)
            lost += max(int(shares[arc]) - share, 0)
            shares[arc] = share
    return lost / WHOLE
