"""Q-routing (Boyan and Littman, 1994), with the replies to an interval's packets sent as one."""

from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from antroute.engine.router import Port, Router
from antroute.jit import inline, no_alloc
from antroute.pheromone import faded
from antroute.protocols.neighbours import Neighbourly
from antroute.record import Floats, Record
from antroute.settings import Seconds, Share, Timer

REPLY_BYTES = 12  # for each packet answered, or each destination offered


class QRouting(Neighbourly):
    class Options(Neighbourly.Options):
        interval: Timer = 0.005
        learning_rate: Annotated[Share, Field(gt=0)] = 0.5
        processing: Seconds = 0.001  # for each reply received

    def __init__(self, router: Router, options: Any) -> None:
        super().__init__(router, options)
        plan, size = router.plan, len(router.routes)
        onward = plan.distances("time")[:, plan.network.target[router.arcs]]
        self.table = table = Estimates(
            q=np.ascontiguousarray(onward + plan.costs("time")[router.arcs]),
            best=np.zeros(size),
            chosen=np.full(size, -1),
            turn=np.zeros(len(router.ports), np.int64),
            routes=router.routes,
            links=router.links,
            meters=router.meters,
            read=router.meters.copy(),
            home=router.index,
            rate=options.learning_rate,
            packet_bits=plan.packet_bits,
        )
        self._learn, self._hope = table.bind(learn), table.bind(hope)
        self._choose_routes = table.bind(choose_routes)
        self._answered = [0.0] * len(router.ports)  # packets, and the replies that need no answer
        self._good_news = False

    def start(self) -> None:
        self._choose_routes()
        self.router.every(self.options.interval, self._reply)

    def neighbour_changed(self, port: Port, was_usable: bool) -> None:
        if self.usable[port.index]:
            self._good_news = True
        else:
            self.table.q[:, port.index] = np.inf
            self._choose_routes()

    def receive(self, message: tuple[np.ndarray, int], port: Port) -> None:
        """The neighbour's estimates, and how many packets they answer: none, after a repair."""
        estimates, packets = message
        self._answered[port.index] += 1
        if not self.usable[port.index]:
            return
        if packets:
            self._learn(port.index, estimates, packets)
        else:
            self._good_news |= self._hope(port.index, estimates, self.env.now)

    def _reply(self) -> None:
        """Answer what has arrived. After a repair, offer every estimate to every neighbour."""
        best, processing = self.table.best.copy(), self.options.processing
        for port, received in zip(self.router.ports, self.router.received(), strict=True):
            if self._good_news:
                port.post((best, 0), REPLY_BYTES * len(best), processing)
            elif (packets := int(received - self._answered[port.index])) > 0:
                self._answered[port.index] += packets
                port.post((best, packets), REPLY_BYTES * packets, processing)
        self._good_news = False


@dataclass(frozen=True, eq=False)
class Estimates(Record):
    q: np.ndarray  # seconds to each destination through each port
    best: np.ndarray  # by destination
    chosen: np.ndarray  # likewise: its port, or -1
    turn: np.ndarray  # by port, the destination that was last given a step
    routes: np.ndarray
    links: np.ndarray
    meters: np.ndarray
    read: np.ndarray  # the meters when the last reply came
    home: int
    rate: float
    packet_bits: float


@no_alloc
def learn(table: Estimates, port: int, onward: Floats, packets: int) -> None:
    """Take one step for each packet answered. The destinations that use the port take turns."""
    meter, read, link = table.meters[port], table.read[port], table.links[port]
    queued, waited = meter["packets"] - read["packets"], meter["waited"] - read["waited"]
    read["packets"], read["waited"] = meter["packets"], meter["waited"]
    hop = link["delay"] + (waited / queued if queued > 0 else table.packet_bits / link["capacity"])
    users = 0
    for destination in range(len(onward)):
        users += table.chosen[destination] == port
    each, spare = divmod(packets, max(users, 1))
    destination = table.turn[port]
    for _ in range(len(onward)):
        destination = destination + 1 if destination + 1 < len(onward) else 0
        old, seen = table.q[destination, port], hop + onward[destination]
        if table.chosen[destination] == port:
            kept = (1 - table.rate) ** (each + (spare > 0))
            table.q[destination, port] = faded(old, kept, seen) if seen < np.inf else seen
            if spare > 0:
                table.turn[port], spare = destination, spare - 1
        elif old == np.inf:
            table.q[destination, port] = seen
        else:
            continue
        _choose_route(table, destination)
        if each == spare == 0:
            return


@no_alloc
def hope(table: Estimates, port: int, onward: Floats, now: float) -> bool:
    """Lower the estimates that a neighbour's offer beats. Says whether any best one fell."""
    link, improved = table.links[port], False
    hop = max(table.meters[port]["busy_until"] - now, 0.0)
    hop += link["delay"] + table.packet_bits / link["capacity"]
    for destination in range(len(onward)):
        offered = hop + onward[destination]
        improved |= offered < 0.99 * table.best[destination]
        table.q[destination, port] = min(table.q[destination, port], offered)
        _choose_route(table, destination)
    return improved


@no_alloc
def choose_routes(table: Estimates) -> None:
    for destination in range(len(table.best)):
        _choose_route(table, destination)


@inline
def _choose_route(table: Estimates, destination: int) -> None:
    least, chosen = 0.0 if destination == table.home else np.inf, -1
    for port in range(table.q.shape[1]):
        if table.q[destination, port] < least:
            least, chosen = table.q[destination, port], port
    table.best[destination] = least
    if chosen != table.chosen[destination]:
        table.chosen[destination] = chosen
        for port in range(table.q.shape[1]):
            table.routes[destination, port] = port == chosen
