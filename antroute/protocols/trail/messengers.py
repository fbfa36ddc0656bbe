"""The journeys of an ant and of a scout."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from antroute.engine.walks import Steps, World, beyond, call_on, cross
from antroute.jit import inline, no_alloc
from antroute.protocols.signalling import vector_bytes
from antroute.protocols.trail.news import hear, next_port, report, tell
from antroute.protocols.trail.renewal import lay
from antroute.protocols.trail.table import COST, NEWS, TrailTable, cheapest
from antroute.record import Record
from antroute.streams import below, uniform

ROW_BYTES = 6  # of the news of one destination


@dataclass(frozen=True, eq=False)
class Ant(Record):
    world: World
    path: np.ndarray  # the routers that it has left
    ports: np.ndarray  # by which it did
    shares: np.ndarray  # of the data that takes those ports
    news: np.ndarray
    exploration: float


@dataclass(frozen=True, eq=False)
class Scout(Record):
    world: World
    news: np.ndarray
    empty: bool  # it only shows that a link works


def new_ant(world: World, protocol: Any) -> Ant:
    path, ports = np.zeros((2, len(world.tables)), np.int64)
    shares, exploration = np.zeros(len(path)), protocol.options.exploration
    return Ant(world, path, ports, shares, np.zeros(NEWS), exploration)


def new_scout(world: World, protocol: Any) -> Scout:
    return Scout(world, np.empty(NEWS * len(world.tables)), not protocol.options.scouts)


@no_alloc
def journey(ant: Ant, source: int, destination: int, curious: int) -> Steps:
    """Walk to the destination, or into a loop, and carry each router's news to the one before.

    A `curious` ant may take the cheapest ports, and one hop at random. Any other is sent to test a
    repair: it goes as data does, and is followed by another until one arrives or no route is left.
    """
    world, router, ingress, hops = ant.world, source, -1, 0
    may_stray = curious > 0
    while router != destination and _place(ant, router, hops) == hops:
        table, draw = world.tables[router], uniform(world.chance)
        port = next_port(
            table, destination, ingress, draw if curious else table.greed + draw * (1 - table.greed)
        )
        if port < 0 or (may_stray and uniform(world.chance) < ant.exploration):
            port, may_stray = _any_port(table, ingress, world.chance), False
        if port < 0:
            break
        step = cross(world, router, port, ant_bytes(hops + 1), True, 0.0)
        ant.path[hops], ant.ports[hops] = router, port
        ant.shares[hops], hops = table.routes[destination, port], hops + 1
        yield step
        router, ingress = beyond(world, router, port)

    arrived, blamed = router == destination, _weakest(ant, _place(ant, router, hops), hops)
    while hops > 0:
        hops -= 1
        router, port = ant.path[hops], ant.ports[hops]
        far, back = beyond(world, router, port)
        report(world.tables[far], destination, back, ant.news)
        ant.news[COST] = math.inf if hops == blamed else ant.news[COST]
        word = _word(world.tables[far])
        yield cross(world, far, back, ant_bytes(hops), True, 0.0)
        table = world.tables[router]
        _pass_on(table, word)
        mended = lay(table, destination, port, arrived, ant.news, world.clock[0])
        if hops == 0 and not (curious or arrived) and cheapest(table, destination, -1) >= 0:
            mended = table.rows[destination]["bereft"] = True
        if mended:
            yield call_on(router)


@no_alloc
def errand(scout: Scout, router: int, port: int, urgent: int) -> Steps:
    """Go one hop, with news of every destination or, if `urgent`, of those whose hops changed."""
    world, table = scout.world, scout.world.tables[router]
    if not table.gauge.links[port]["up"]:
        return
    rows = 0 if scout.empty else tell(table, port, urgent > 0, scout.news)
    if rows or not urgent:
        number, word = table.scouts_sent[port], _word(table)
        table.scouts_sent[port] += 1
        yield cross(world, router, port, vector_bytes(rows, ROW_BYTES + 2 * urgent), True, 0.0)
        far, back = beyond(world, router, port)
        table = world.tables[far]
        if rows:
            _pass_on(table, word)
        if hear(table, back, number, urgent > 0, scout.news[: NEWS * rows], world.clock[0]):
            yield call_on(far)


@inline
def ant_bytes(hops: float) -> float:
    return 24 + ROW_BYTES + 2 * hops


@inline
def _word(table: TrailTable) -> tuple[float, float]:
    """What every messenger carries beside its news: the latest word of overload and of change."""
    return table.state[0]["trouble"], table.state[0]["unrest"]


@inline
def _pass_on(table: TrailTable, word: tuple[float, float]) -> None:
    state = table.state[0]
    state["trouble"], state["unrest"] = (
        max(state["trouble"], word[0]),
        max(state["unrest"], word[1]),
    )


@inline
def _place(ant: Ant, router: int, hops: int) -> int:
    """Where a router stands in the path; `hops` if it is new."""
    place = 0
    while place < hops and ant.path[place] != router:
        place += 1
    return place


@inline
def _any_port(table: TrailTable, barred: int, chance: np.ndarray) -> int:
    chosen, seen = -1, 0
    for port in range(len(table.gauge.links)):
        if table.gauge.links[port]["up"] and port != barred:
            seen += 1
            chosen = port if below(chance, seen) == 0 else chosen
    return chosen


@inline
def _weakest(ant: Ant, first: int, last: int) -> int:
    """A loop that data also follows is cut at the hop that least of it takes. Otherwise -1."""
    weakest = first
    for hop in range(first, last):
        weakest = hop if ant.shares[hop] < ant.shares[weakest] else weakest
    return weakest if first < last and ant.shares[weakest] > 0 else -1
