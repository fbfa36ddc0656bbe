"""Distance-vector routing with costs that follow the load."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from antroute.engine.router import Port, Router
from antroute.jit import inline, no_alloc
from antroute.protocols.load_cost import LoadCost, LoadCostOptions, measure
from antroute.protocols.neighbours import Neighbourly
from antroute.protocols.throttle import Throttle
from antroute.protocols.ties import keep_one_way
from antroute.record import Floats, Record
from antroute.settings import Seconds

# A vector's entry is a cost plus HOP for each link on the way. Costs are whole numbers, so both
# can be read back, and a path with more links than there are routers is known to be a loop.
HOP = 2.0**-16


class BellmanFord(Neighbourly):
    usual_split = "flow"

    class Options(Neighbourly.Options, LoadCostOptions):
        multipath: bool = True
        processing: Seconds = 0.001  # for each vector received
        trigger_hold: Seconds = 0.01  # the least gap between triggered updates

    def __init__(self, router: Router, options: Any) -> None:
        super().__init__(router, options)
        load = LoadCost.of(router, options)
        neighbours = np.array([port.neighbour.index for port in router.ports], np.int64)
        hops = router.plan.distances("hops")
        self.vectors = vectors = Vectors(
            heard=np.ascontiguousarray(hops[:, neighbours].T) * (1 + HOP),
            distance=np.zeros(len(hops)),
            costs=load.costs,
            usable=np.array(self.usable, bool),
            neighbours=neighbours,
            routes=router.routes,
            home=router.index,
            multipath=options.multipath,
        )
        self._measure = load.bind(measure)
        self._choose_routes, self._offer = vectors.bind(choose_routes), vectors.bind(offer)
        self._hear_vector = vectors.bind(hear)
        hold = options.trigger_hold
        self._trigger = Throttle(self.env, lambda: self._announce(urgent=True), 0.0, hold, hold)

    def start(self) -> None:
        self._choose_routes()
        self.router.every(self.options.interval, self._tick)

    def neighbour_changed(self, port: Port, was_usable: bool) -> None:
        if self.usable[port.index] == was_usable:
            return
        self.vectors.usable[:] = self.usable
        if not self.usable[port.index]:
            self.vectors.heard[port.index] = np.inf
        self._choose_routes()
        self._trigger.request()

    def receive(self, message: tuple[np.ndarray, bool], port: Port) -> None:
        """News of a failure or repair is passed on at once; news of load waits for the timer."""
        vector, urgent = message
        if self._hear_vector(port.index, vector) and urgent:
            self._trigger.request()

    def _tick(self) -> None:
        if self._measure():
            self._choose_routes()
        self._announce(urgent=False)

    def _announce(self, urgent: bool) -> None:
        routers = len(self.router.routes)
        for port in self.usable_ports():
            vector = np.empty(routers)
            self._offer(port.index, vector)
            port.post((vector, urgent), 24 + 12 * routers, self.options.processing)


@dataclass(frozen=True, eq=False)
class Vectors(Record):
    heard: np.ndarray  # by port and destination
    distance: np.ndarray
    costs: np.ndarray  # by port
    usable: np.ndarray
    neighbours: np.ndarray
    routes: np.ndarray
    home: int
    multipath: bool


@no_alloc
def choose_routes(vectors: Vectors) -> None:
    for destination in range(len(vectors.distance)):
        _choose_route(vectors, destination)


@no_alloc
def hear(vectors: Vectors, port: int, vector: Floats) -> bool:
    """Take in a neighbour's distances. Says whether any route or distance changed."""
    changed = False
    for destination in range(len(vector)):
        if vectors.heard[port, destination] != vector[destination]:
            vectors.heard[port, destination] = vector[destination]
            changed |= _choose_route(vectors, destination)
    return changed


@no_alloc
def offer(vectors: Vectors, port: int, vector: Floats) -> None:
    """The distances to tell one neighbour: infinite for what is routed through it."""
    for destination in range(len(vector)):
        vector[destination] = vectors.distance[destination]
    for other in range(len(vectors.costs)):
        if vectors.neighbours[other] == vectors.neighbours[port]:
            for destination in range(len(vector)):
                if vectors.routes[destination, other] > 0:
                    vector[destination] = np.inf


@no_alloc
def _choose_route(vectors: Vectors, destination: int) -> bool:
    """Use the ports on the shortest paths heard of. Says whether that changes anything."""
    least = 0.0 if destination == vectors.home else np.inf
    for port in range(len(vectors.costs)):
        least = min(least, _through(vectors, port, destination))
    if least < np.inf and least - np.floor(least) >= len(vectors.distance) * HOP:
        least = np.inf
    changed, vectors.distance[destination] = least != vectors.distance[destination], least
    for port in range(len(vectors.costs)):
        shortest = least < np.inf and _through(vectors, port, destination) == least
        changed |= vectors.routes[destination, port] > 0 and not shortest
        vectors.routes[destination, port] = shortest
    if not vectors.multipath:
        keep_one_way(vectors.routes, vectors.home, destination)
    return changed


@inline
def _through(vectors: Vectors, port: int, destination: int) -> float:
    distance = vectors.heard[port, destination] + vectors.costs[port] + HOP
    return distance if vectors.usable[port] else np.inf
