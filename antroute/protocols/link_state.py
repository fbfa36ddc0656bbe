"""Link-state routing: flood each router's link costs, and run Dijkstra on what has arrived."""

from typing import Any, NamedTuple

import numpy as np

from antroute.engine.router import Port, Process, Router
from antroute.network.paths import router_routes
from antroute.protocols.neighbours import Neighbourly
from antroute.protocols.throttle import Throttle
from antroute.settings import Seconds, Timer

ACK_BYTES = 64


class Advert(NamedTuple):
    origin: int
    sequence: int
    arcs: slice
    costs: np.ndarray

    @property
    def size(self) -> int:
        return 64 + 8 * len(self.costs)


class LinkState(Neighbourly):
    """Subclasses say what links cost, in `planned_costs` and `own_costs`."""

    class Options(Neighbourly.Options):
        spf_delay: Seconds = 0.0
        spf_hold: Seconds = 0.05
        spf_max_hold: Seconds = 5.0
        processing: Seconds = 0.001  # for each advert received
        retransmit: Timer | None = 5.0  # None floods without acknowledgements

    def __init__(self, router: Router, options: Any) -> None:
        super().__init__(router, options)
        self.database = self.planned_costs().copy()  # cost by arc, as last heard
        self.adverts: dict[int, Advert] = {}  # the newest from each origin
        timers = options.spf_delay, options.spf_hold, options.spf_max_hold
        self.spf = Throttle(self.env, self.compute_routes, *timers)
        self.origination = Throttle(self.env, self.advertise, *timers)

    def planned_costs(self) -> np.ndarray:
        """Every arc's cost at time 0, when the network has converged."""
        raise NotImplementedError

    def own_costs(self) -> np.ndarray:
        """What this router's ports cost now."""
        raise NotImplementedError

    def start(self) -> None:
        self.compute_routes()

    def neighbour_changed(self, port: Port, was_usable: bool) -> None:
        self.database[self.router.arcs] = np.where(self.usable, self.own_costs(), np.inf)
        if not self.usable[port.index]:
            self.withdraw(port)
        elif not was_usable:  # the two sides may have missed each other's news
            for advert in self.adverts.values():
                self._pass_on(advert, port)
        self.origination.request()
        self.spf.request()

    def withdraw(self, port: Port) -> None:
        """Stop using a port at once. Equal-cost next hops take over before SPF has run."""
        self.router.routes[:, port.index] = 0

    def advertise(self) -> None:
        router = self.router
        last = self.adverts.get(router.index)
        costs = np.where(self.usable, self.own_costs(), np.inf)
        self._accept(Advert(router.index, last.sequence + 1 if last else 1, router.arcs, costs))

    def receive(self, message: Advert, port: Port) -> None:
        known = self.adverts.get(message.origin)
        if known is None or message.sequence > known.sequence:
            self._accept(message, port)

    def compute_routes(self) -> None:
        router = self.router
        router_routes(router.plan.network, self.two_way_costs(), router.index, router.routes)

    def two_way_costs(self) -> np.ndarray:
        """The database, less the links that only one end advertises."""
        back = self.database[self.router.plan.network.reverse]
        return np.where(back < np.inf, self.database, np.inf)

    def _accept(self, advert: Advert, ingress: Port | None = None) -> None:
        self.adverts[advert.origin] = advert
        for port in self.router.ports:
            if port is not ingress and self.usable[port.index]:
                self._pass_on(advert, port)
        if self.database[advert.arcs].tobytes() != advert.costs.tobytes():
            self.database[advert.arcs] = advert.costs
            self.spf.request()

    def _pass_on(self, advert: Advert, port: Port) -> None:
        if self.options.retransmit:
            self.env.process(self._send_until_acknowledged(advert, port))
        else:
            port.post(advert, advert.size, self.options.processing)

    def _send_until_acknowledged(self, advert: Advert, port: Port) -> Process:
        while self.usable[port.index] and self.adverts[advert.origin] is advert:
            if (yield port.send(advert.size, processing=self.options.processing)):
                port.neighbour.protocol.receive(advert, port.far_end)
                if (yield port.far_end.send(ACK_BYTES)):
                    return
            yield self.env.timeout(self.options.retransmit)
