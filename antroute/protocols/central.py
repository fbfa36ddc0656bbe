"""`controller`: central traffic engineering, whose messages cross the links that it manages."""

from collections.abc import Callable, Generator, Iterable, Sequence
from dataclasses import replace
from typing import Annotated, Any

import numpy as np
import simpy
from pydantic import Field

from antroute.engine.controller import Controller, Observation
from antroute.engine.router import Port, Process, Router
from antroute.network.bounds import Optimiser
from antroute.protocols.neighbours import Neighbourly
from antroute.protocols.tunnels import Tunnels
from antroute.settings import Seconds, Share, Timer

HEADER_BYTES = 64
TRIES, RETRY = 3, 0.2  # a lost report or table is sent again after so many seconds, as by TCP
TRUSTED = 10.0  # seconds of counting that replace the matrix; a shorter count is blended in
TOLERANCE = 1e-3  # of the optimum

Path = list[Port]
Errand = Callable[[Router, Path], Process]
Outcome = Generator[simpy.Event, Any, bool]


class Switch(Neighbourly):
    """A router under the controller. It repairs what it can, and reports the rest."""

    controller: "TrafficEngineer"

    def __init__(self, router: Router, options: Any) -> None:
        super().__init__(router, options)
        self.tunnels = Tunnels.of(router, "auto")
        self._capacity = router.links["capacity"].copy()  # as at the last alarm

    def install(self, weights: np.ndarray) -> None:
        self.router.routes = weights * self.usable

    def neighbour_changed(self, port: Port, was_usable: bool) -> None:
        router, usable = self.router, self.usable[port.index]
        self.tunnels.costs[router.arcs] = np.where(self.usable, router.costs("auto"), np.inf)
        resized = abs(port.capacity / self._capacity[port.index] - 1) > 1 - self.options.ceiling
        if usable != was_usable or (usable and resized):
            self._capacity[port.index] = port.capacity
            self.install(router.routes)
            self.tunnels.repair(router)
            self.controller.link_changed(port)


class TrafficEngineer(Controller):
    """It polls the routers, solves for the least delay under a ceiling, and installs the result."""

    class Options(Neighbourly.Options):
        period: Timer = 300.0
        ceiling: Annotated[Share, Field(gt=0)] = 0.8
        computation_delay: Seconds = 0.3
        installation_delay: Seconds = 0.15
        up_hold: Seconds = 5.0

    agent = Switch
    usual_split = "flow"
    live_options = ("ceiling",)

    def __init__(self, routers: Sequence[Router], options: Any) -> None:
        super().__init__(routers, options)
        self.optimiser = Optimiser(self.plan.network, TOLERANCE)
        self.demand, self.links = self.plan.opening_demand(), self.plan.links.copy()  # as reported
        farness = np.minimum(self.plan.distances("time"), 1e6).sum(axis=0)
        self._sites = [routers[index] for index in np.argsort(farness, kind="stable")]
        self._polled, self._alarm = 0.0, self.env.event()

    def decide(self, seen: Observation) -> np.ndarray:
        capacity, delay = seen.links["capacity"] * seen.links["up"], seen.links["delay"]
        bits, ceiling = self.plan.packet_bits, self.options.ceiling
        return self.optimiser.routes(seen.demand, bits, capacity, delay, ceiling)

    def start(self) -> None:
        self.install(self.decide(self._picture(self.observe())))
        self.env.process(self.keep_time())

    def keep_time(self) -> Process:
        """A round follows every alarm, or else the period. Rounds do not overlap."""
        while True:
            due = max(self._polled + self.options.period - self.env.now, 0.0)
            yield self.env.timeout(due) | self._alarm
            yield from self.round()

    def link_changed(self, port: Port) -> None:
        """Flood an alarm. It counts if it reaches the controller, and is news there."""
        noticed = self.env.now

        def ring(router: Router, _: Path) -> Process:
            if router is self._site() and noticed >= self._polled:
                self._ring()
            yield from ()

        self.env.process(self._flood(port.router, [], {}, ring))

    def round(self) -> Process:
        """Collect, compute, send out the tables, and have the routers switch to them together."""
        trust = min((self.env.now - self._polled) / min(self.options.period, TRUSTED), 1.0)
        self._polled, self._alarm, seen = self.env.now, self.env.event(), self.observe()
        paths: dict[Router, Path] = {}

        def report(router: Router, path: Path) -> Process:
            links, own = seen.links[router.arcs], self.demand[router.index]
            links["up"] &= router.protocol.usable
            size = HEADER_BYTES + 4 * len(own) + 12 * len(links)
            if (yield from self._carry(_back(path), size)):
                own += trust * (seen.demand[router.index] - own)
                self.links[router.arcs] = links

        yield from self._flood(self._site(), [], paths, report)
        routes = self.decide(self._picture(seen))
        yield self.env.timeout(self.options.computation_delay)
        sent = yield self._together(self._send_table(*way) for way in paths.items())
        if not all(sent.values()):  # old and new tables could loop, so it starts again
            self._ring()
            return
        yield self._together(self._carry(path, HEADER_BYTES) for path in paths.values())
        for router in paths:
            router.protocol.install(routes[:, router.arcs])
        for router in paths:  # a link may have failed since the poll
            router.protocol.tunnels.repair(router)

    def _ring(self) -> None:
        if not self._alarm.triggered:
            self._alarm.succeed()

    def _together(self, processes: Iterable[Process | Outcome]) -> simpy.Event:
        return self.env.all_of(map(self.env.process, processes))

    def _picture(self, seen: Observation) -> Observation:
        """The network as its reports have told it."""
        return replace(seen, links=self.links, demand=self.demand)

    def _site(self) -> Router:
        """The controller has standbys, and runs at the most central router that has a link."""
        return next((site for site in self._sites if any(site.protocol.usable)), self._sites[0])

    def _send_table(self, router: Router, path: Path) -> Outcome:
        """Whether a router's table, at two bytes a weight, was sent, written and acknowledged."""
        if not (yield from self._carry(path, HEADER_BYTES + 2 * router.routes.size)):
            return False
        yield self.env.timeout(self.options.installation_delay)
        return (yield from self._carry(_back(path), HEADER_BYTES))

    def _carry(self, path: Path, size: float) -> Outcome:
        """Whether a message crossed every link of a path."""
        for _ in range(TRIES):
            for port in path:
                if not (yield port.send(size)):
                    break
            else:
                return True
            yield self.env.timeout(RETRY)
        return False

    def _flood(
        self, router: Router, path: Path, paths: dict[Router, Path], errand: Errand
    ) -> Process:
        """Take a short message on to every router. Each notes its way, and runs the `errand`."""
        if path and not (yield path[-1].send(HEADER_BYTES)):
            return
        if router not in paths:
            paths[router] = path
            ports = [
                port for port in router.protocol.usable_ports() if port not in _back(path[-1:])
            ]
            onward = [self._flood(port.neighbour, [*path, port], paths, errand) for port in ports]
            yield self._together([errand(router, path), *onward])


def _back(path: Path) -> Path:
    return [port.far_end for port in reversed(path)]
