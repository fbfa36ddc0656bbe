"""An AntNet ant's journey: forward to its destination, and back the way that it came."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from antroute.engine.walks import Steps, World, beyond, cross
from antroute.jit import inline, no_alloc
from antroute.protocols.antnet.table import learn, next_port, queued_bits
from antroute.record import Record
from antroute.streams import uniform


@dataclass(frozen=True, eq=False)
class Ant(Record):
    world: World
    path: np.ndarray  # the routers that it has reached
    times: np.ndarray  # at which it did
    ports: np.ndarray  # by which it left them
    visited: np.ndarray  # by router
    processing: float
    packet_bits: float


def new_ant(world: World, protocol: Any) -> Ant:
    path, ports, visited = np.zeros((3, len(world.tables)), np.int64)
    constants = protocol.options.processing, protocol.router.plan.packet_bits
    return Ant(world, path, np.zeros(len(path)), ports, visited, *constants)


@no_alloc
def journey(ant: Ant, source: int, destination: int, flying: int) -> Steps:
    """A `flying` ant passes the queues, and on its way back reckons what data would need."""
    world, router, hops, born = ant.world, source, 0, ant.world.clock[0]
    ant.path[0], ant.times[0], steps_left = source, born, 2 * len(ant.visited) + 16
    for other in range(len(ant.visited)):
        ant.visited[other] = 0

    while router != destination:
        ant.visited[router], draw = 1, uniform(world.chance)
        port = next_port(world.tables[router], destination, ant.visited, world.clock[0], draw)
        if port < 0 or steps_left == 0:
            return
        ant.ports[hops], steps_left = port, steps_left - 1
        yield cross(world, router, port, ant_bytes(hops), flying > 0, ant.processing)
        router = beyond(world, router, port)[0]
        if ant.visited[router]:
            hops = _forget_loop(ant, router, hops, born)
            if hops < 0:
                return
        else:
            hops += 1
            ant.path[hops], ant.times[hops] = router, world.clock[0]

    here = hops
    while here > 0:
        here -= 1
        router, port = ant.path[here], ant.ports[here]
        far, back = beyond(world, router, port)
        yield cross(world, far, back, ant_bytes(hops), True, ant.processing)
        table, now = world.tables[router], world.clock[0]
        if flying:
            link, bits = table.links[port], queued_bits(table, port, now) + ant.packet_bits
            hop = bits / link["capacity"] + link["delay"] + ant.processing
            ant.times[here] = ant.times[here + 1] - hop
        learn(table, ant.path[: hops + 1], ant.times[: hops + 1], here, port, now)


@inline
def ant_bytes(hops: int) -> int:
    return 24 + 8 * hops


@inline
def _forget_loop(ant: Ant, router: int, hops: int, born: float) -> int:
    """Returns the hops that are left, or -1 if the loop took most of the ant's life."""
    now = ant.world.clock[0]
    while ant.path[hops] != router:
        ant.visited[ant.path[hops]], hops = 0, hops - 1
    lost = now - ant.times[hops]
    for earlier in range(hops + 1):
        ant.times[earlier] += lost
    return -1 if lost > (now - born) / 2 else hops
