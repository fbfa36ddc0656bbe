"""Offered load: what the forwarding tables would put on each arc if no queue ever overflowed.

Traffic follows the forwarding rule, round loops too, up to the hop limit. Demand between routers
that no working path joins is cut off, and loads nothing.
"""

from dataclasses import dataclass

import numpy as np

from antroute.engine.forwarding import (
    Forwarding,
    Ordering,
    arc_for_flow,
    sort_upstream_first,
    ways_on,
)
from antroute.engine.plane import Plane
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
    ordering: Ordering
    reverse: np.ndarray
    links: np.ndarray
    routes: np.ndarray
    demand: np.ndarray  # bit/s by destination and source
    load: np.ndarray  # bit/s by arc
    shares: np.ndarray  # by destination and arc, as they were when traffic last came by
    moved: np.ndarray  # one sum of the bit/s that have since changed port
    part: np.ndarray  # by router, a label that all those it can reach share
    # Bit/s, and those times their hops: at each router, then at each port that bars its way back.
    waiting: np.ndarray
    pending: np.ndarray  # by router, whether anything waits
    hop_limit: int

    @classmethod
    def over(cls, plane: Plane) -> "Push":
        network = plane.setup.network
        return cls(
            forwarding=plane.forwarding,
            ordering=Ordering.over(network.first, network.target),
            reverse=network.reverse.astype(np.int64),
            links=plane.links,
            routes=plane.routes,
            demand=np.zeros((network.size, network.size)),
            load=np.zeros(network.arcs),
            shares=np.zeros(plane.routes.shape, np.uint16),
            moved=np.zeros(1),
            part=np.zeros(network.size, np.int64),
            waiting=np.zeros((network.size + network.arcs, 2)),
            pending=np.zeros(network.size, bool),
            hop_limit=plane.setup.hop_limit,
        )


@no_alloc
def find_parts(push: Push) -> None:
    """Label the routers by the part of the working network that they are in."""
    first, target, stack = push.ordering.first, push.ordering.target, push.ordering.order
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
    first, routers = push.ordering.first, len(push.part)
    negligible, moving = 0.0, True
    for router in range(routers):
        rate = push.demand[destination, router] * (push.part[router] == push.part[destination])
        push.waiting[router, 0], push.waiting[router, 1], push.pending[router] = rate, 0.0, rate > 0
        negligible += NEGLIGIBLE * rate
    sort_upstream_first(push.ordering, push.routes[destination], destination)
    while moving:
        moving = False
        for router in push.ordering.order:
            if push.pending[router] and router != destination:
                push.pending[router], moving = False, True
                rate = _forward(push, destination, router, -1, negligible)
                if not push.forwarding.u_turns:
                    for back in range(first[router], first[router + 1]):
                        if push.waiting[routers + back, 0] > 0:
                            rate += _forward(push, destination, router, back, negligible)
                push.moved[0] += rate * _share_moved(push, destination, router)


@no_alloc
def push_flow(push: Push, key: np.uint64, router: int, destination: int, rate: float) -> None:
    """Add to `load` a flow that keeps to one path."""
    first, row, back = push.ordering.first, push.routes[destination], -1
    for _ in range(push.hop_limit * (push.part[router] == push.part[destination])):
        arc = arc_for_flow(row, first[router], first[router + 1], back, key)
        if arc < 0 or not push.links[arc]["up"]:
            break
        push.load[arc] += rate
        rate *= 1 - push.links[arc]["loss"]
        router, back = (
            push.ordering.target[arc],
            -1 if push.forwarding.u_turns else push.reverse[arc],
        )
        if router == destination:
            break


@inline
def _forward(push: Push, destination: int, router: int, back: int, negligible: float) -> float:
    """Send on what waits at a router, or at its port `back`. Returns its rate."""
    ordering, row, routers = push.ordering, push.routes[destination], len(push.part)
    first, last = ordering.first[router], ordering.first[router + 1]
    here = router if back < 0 else routers + back
    rate, hops = push.waiting[here, 0], push.waiting[here, 1] + push.waiting[here, 0]
    push.waiting[here, 0] = push.waiting[here, 1] = 0.0
    total, barred = ways_on(row, first, last, back)
    if not (total > 0 and hops <= (push.hop_limit + 0.5) * rate):
        return rate
    for arc in range(first, last):
        share = row[arc] / total
        if share * rate > negligible and arc != barred and push.links[arc]["up"]:
            push.load[arc] += share * rate
            share *= 1 - push.links[arc]["loss"]
            there = ordering.target[arc]
            push.pending[there] = True
            if not push.forwarding.u_turns and ordering.feeds[push.reverse[arc]]:
                there = routers + push.reverse[arc]
            push.waiting[there, 0] += share * rate
            push.waiting[there, 1] += share * hops
    return rate


@inline
def _share_moved(push: Push, destination: int, router: int) -> float:
    """The share of a router's row that has gone to other ports since it was last remembered."""
    row, shares = push.routes[destination], push.shares[destination]
    first, last = push.ordering.first[router], push.ordering.first[router + 1]
    total, lost = ways_on(row, first, last, -1)[0], 0
    if 0 < total < np.inf:
        for arc in range(first, last):
            share = int(WHOLE * row[arc] / total + 0.5)
            lost += max(int(shares[arc]) - share, 0)
            shares[arc] = share
    return lost / WHOLE
