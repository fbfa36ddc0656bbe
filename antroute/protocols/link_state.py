"""Link-state routing: flood each router's link costs, and run Dijkstra on what has arrived."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
import simpy

from antroute.engine.plan import Plan
from antroute.engine.router import Port, Router
from antroute.network.paths import router_routes
from antroute.protocols.neighbours import Neighbourly
from antroute.protocols.throttle import Throttle
from antroute.protocols.ties import keep_one
from antroute.settings import Seconds, Timer

ACK_BYTES = 64


class Advert(NamedTuple):
    origin: int
    sequence: int
    arcs: slice
    costs: np.ndarray
    size: int  # bytes
    urgent: bool  # it tells of a failure, a repair or a new setting, and so is not paced


class LinkState(Neighbourly):
    """Subclasses say what links cost, in `planned_costs` and `own_costs`."""

    usual_split = "flow"

    class Options(Neighbourly.Options):
        multipath: bool = True
        spf_delay: Seconds = 0.0
        spf_hold: Seconds = 0.05
        spf_max_hold: Seconds = 5.0
        installation_delay: Seconds = 0.15  # to compute routes and write them to the line cards
        up_hold: Seconds = 5.0
        processing: Seconds = 0.001  # for each update received
        pacing: Seconds = 0.05  # the least gap between routine updates, which bundle their adverts
        acknowledge: bool = True  # if not, acknowledgements ride on other traffic at no cost
        retransmit: Timer = 5.0
        refresh: Timer = 1800.0

    @classmethod
    def planned_costs(cls, plan: Plan, options: Any) -> np.ndarray:
        """Every arc's cost at time 0, when the network has converged."""
        raise NotImplementedError

    def own_costs(self) -> np.ndarray:
        """What this router's ports cost now."""
        raise NotImplementedError

    def __init__(self, router: Router, options: Any) -> None:
        super().__init__(router, options)
        # By arc, as last heard. The routers share one copy until they hear of a change.
        self._planned = router.plan.once("costs", lambda: self.planned_costs(router.plan, options))
        self.database = self._planned
        self.adverts: dict[int, Advert] = {}  # the newest from each origin
        self._news: dict[int, list[Port]] = {}  # origins to be flooded, and the ports that know
        self._outdated = False  # whether the database has changed since the last SPF run
        timers = options.spf_delay, options.spf_hold, options.spf_max_hold
        self.spf = Throttle(self.env, self.compute_routes, *timers)
        self.origination = Throttle(self.env, partial(self.advertise, urgent=True), *timers)
        self._routine = Throttle(self.env, self._catch_up, 0.0, options.pacing, options.pacing)

    def start(self) -> None:
        self.router.routes = self.shortest_routes(self._planned)
        self.router.every(self.options.refresh, self.advertise)

    def neighbour_changed(self, port: Port, was_usable: bool) -> None:
        if not self._record(self.router.arcs, self.advertised_costs()):
            return
        if not self.usable[port.index]:
            self.withdraw(port)
        elif not was_usable:  # the two sides may have missed each other's news
            self._send(list(self.adverts.values()), port)
        self.origination.request()
        self.spf.request()

    def withdraw(self, port: Port) -> None:
        """Stop using a port at once. Equal-cost next hops take over before SPF has run."""
        self.router.routes[:, port.index] = 0

    def advertised_costs(self) -> np.ndarray:
        return np.where(self.usable, self.own_costs(), np.inf)

    def advertise(self, urgent: bool = False) -> None:
        router = self.router
        last = self.adverts.get(router.index)
        sequence = last.sequence + 1 if last else 1
        costs = self.advertised_costs()
        size = 64 + 8 * len(costs)
        self._accept([Advert(router.index, sequence, router.arcs, costs, size, urgent)], [])

    def receive(self, message: list[Advert], port: Port) -> None:
        self._accept(message, [port])

    def compute_routes(self) -> None:
        """Run SPF on the database as it is now. The routes take effect when they are installed."""
        costs, self._outdated = self.two_way_costs(), False
        if delay := self.options.installation_delay:
            self.env.timeout(delay).callbacks.append(lambda _: self.install(costs))
        else:
            self.install(costs)

    def install(self, costs: np.ndarray) -> None:
        """A new route whose ports have all failed in the meantime leaves the old one in place."""
        routes = self.shortest_routes(costs)
        if not all(self.usable):
            working = routes * self.usable
            overtaken = routes.any(axis=1) & ~working.any(axis=1)
            routes = np.where(overtaken[:, None], self.router.routes, working)
        self.router.routes = routes

    def shortest_routes(self, costs: np.ndarray) -> np.ndarray:
        router, routes = self.router, np.empty(self.router.routes.shape)
        router_routes(router.plan.network, costs, router.index, routes)
        if not self.options.multipath:
            keep_one(routes, router.index)
        return routes

    def two_way_costs(self) -> np.ndarray:
        """The database, less the links that only one end advertises."""
        back = self.database[self.router.plan.network.reverse]
        return np.where(back < np.inf, self.database, np.inf)

    def _record(self, arcs: slice, costs: np.ndarray) -> bool:
        """Write a router's costs into the database. Says whether they were news."""
        if self.database[arcs].tobytes() == costs.tobytes():
            return False
        if self.database is self._planned:
            self.database = self._planned.copy()
        self.database[arcs], self._outdated = costs, True
        return True

    def _accept(self, update: list[Advert], ingress: list[Port]) -> None:
        adverts, news, urgent = self.adverts, self._news, False
        for advert in update:
            origin, sequence, arcs, costs, _, pressing = advert
            known = adverts.get(origin)
            if known is None or sequence > known.sequence:
                adverts[origin], news[origin] = advert, ingress
                self._record(arcs, costs)
                urgent |= pressing
            elif known is advert and origin in news:
                news[origin] = news[origin] + ingress
        if urgent:
            self._flood()
            if self._outdated:
                self.spf.request()
        elif news:
            self._routine.request()

    def _catch_up(self) -> None:
        self._flood()
        if self._outdated and not self.spf.pending:
            self.compute_routes()

    def _flood(self) -> None:
        news = [(self.adverts[origin], told) for origin, told in self._news.items()]
        self._news.clear()
        for port in self.router.ports:
            if update := [advert for advert, told in news if port not in told]:
                self._send(update, port)

    def _send(self, update: list[Advert], port: Port) -> None:
        if update and self.usable[port.index]:
            size = sum([advert.size for advert in update])
            hop = port.send(size, True, self.options.processing)
            hop.callbacks.append(partial(self._deliver, update, port))

    def _deliver(self, update: list[Advert], port: Port, hop: simpy.Event) -> None:
        if not hop.value:
            self._resend_later(update, port)
            return
        port.neighbour.protocol.receive(update, port.far_end)
        if self.options.acknowledge:
            port.far_end.send(ACK_BYTES).callbacks.append(
                lambda ack: None if ack.value else self._resend_later(update, port)
            )

    def _resend_later(self, update: list[Advert], port: Port) -> None:
        self.env.timeout(self.options.retransmit).callbacks.append(
            lambda _: self._send([own for own in update if self.adverts[own.origin] is own], port)
        )
