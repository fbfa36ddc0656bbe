"""The `trail` router, its ants and its scouts."""

from typing import Annotated, Any

import numpy as np
from pydantic import Field

from antroute.engine.router import Port, Process, Protocol, Router
from antroute.protocols.demand import RecentDemand, pick_destination
from antroute.protocols.options import Start
from antroute.protocols.throttle import Throttle
from antroute.protocols.trail import table
from antroute.protocols.trail.pace import ant_bytes, pace, scout_bytes
from antroute.protocols.trail.ports import PORT, Gauge
from antroute.record import KernelMethod
from antroute.settings import NonNegative, Period, Positive, Share, Timer

FIRST_TRAIL = 5.0  # deposits' worth, on the shortest paths
MISSED_SCOUTS = 3.5  # a longer silence closes a port
MAX_HOPS = 255  # a scout has one byte for them


class Trail(Protocol):
    class Options(Protocol.Options):
        evaporation: NonNegative = 0.05
        bias: NonNegative = 2.0
        adaptive: bool = False
        beta: Annotated[NonNegative, Field(le=50)] = 2.0
        max_shift: Positive = 0.5
        cutoff: Annotated[Share, Field(le=0.5)] = 0.01
        marginal: bool = True
        smoothing: Period = 3.0
        queue_weight: NonNegative = 0.3
        greed: Annotated[Share, Field(lt=1)] = 0.3
        exploration: Share = 0.05
        scouts: bool = True
        tick: Timer | None = None
        ant_interval: Timer | None = None
        start: Start = "shortest"
        u_turns: bool = False

    refresh = KernelMethod(table.refresh)
    next_port = KernelMethod(table.next_port)
    lay = KernelMethod(table.lay)
    tell = KernelMethod(table.tell)
    hear = KernelMethod(table.hear)

    def __init__(self, router: Router, options: Any) -> None:
        super().__init__(router, options)
        plan = router.plan
        self.pace = plan.once("pace", lambda: pace(plan, options.tick))
        self.scout_ticks = self.pace.scout_ticks[router.arcs].tolist()
        self.ticks = 0
        self.scouts_sent = [0 for _ in router.ports]
        self.table = self._first_table()
        self.trails = self.table.trails
        self.pick_destination = RecentDemand.of(router).bind(pick_destination)
        hold = self.pace.tick / 10 * max(self.scout_ticks, default=1)
        self.alarm = Throttle(self.env, self.spread_news, 0.0, hold, hold)

    def start(self) -> None:
        self.refresh(0.0)
        self.router.every(self.pace.tick, self.tick)
        self.router.every(self.options.ant_interval or self.pace.ant_interval, self.launch)

    def tick(self) -> None:
        self.ticks += 1
        self.refresh(self.env.now)
        for port, period in zip(self.router.ports, self.scout_ticks, strict=True):
            if self.ticks % period == 0:
                self.send_scout(port)

    def port_changed(self, port: Port) -> None:
        self.spread_news()

    def spread_news(self) -> None:
        """Repair at once what can be repaired here, and tell the neighbours."""
        self.refresh(self.env.now)
        for port in self.router.ports:
            self.send_scout(port)

    def send_scout(self, port: Port) -> None:
        """A scout is an ant that goes one hop, with this router's cost to every destination."""
        if self.options.scouts and port.up:
            routers = len(self.table.trails)
            news = np.empty(2 * routers)
            self.tell(port.index, news)
            port.post((self.scouts_sent[port.index], news), scout_bytes(routers))
            self.scouts_sent[port.index] += 1

    def receive(self, message: tuple[int, np.ndarray], port: Port) -> None:
        if self.hear(port.index, *message, self.env.now):
            self.alarm.request()

    def launch(self) -> None:
        destination = self.pick_destination(self.env.now, self.router.random.random())
        self.router.launch(self.forward_ant(destination))

    def forward_ant(self, destination: int) -> Process:
        """Walk to the destination, now and then by a random first hop. A loop is fatal."""
        router, draw = self.router, self.router.random.random
        path: list[tuple[Port, int]] = []  # the port taken at each router, and the one come in by
        visited, ingress = set(), -1
        while router.index != destination:
            if not path and draw() < self.options.exploration:
                choice = int(draw() * len(router.ports)) if router.ports else -1
            else:
                choice = router.protocol.next_port(destination, ingress, draw())
            if choice < 0 or router in visited:
                return
            visited.add(router)
            port = router.ports[choice]
            if not (yield port.send(ant_bytes(len(path)))):
                return
            path.append((port, ingress))
            router, ingress = port.neighbour, port.far_end.index
        yield from self.backward_ant(destination, path)

    def backward_ant(self, destination: int, path: list[tuple[Port, int]]) -> Process:
        """Retrace the path, carrying each router's cost to go to the one before it."""
        cost = 0.0
        while path:
            port, ingress = path.pop()
            if not (yield port.far_end.send(ant_bytes(len(path)))):
                return
            cost = port.router.protocol.lay(destination, port.index, cost, ingress)

    def _first_table(self) -> table.TrailTable:
        router, options, plan = self.router, self.options, self.router.plan
        hop_limit = min(plan.hop_limit, MAX_HOPS)
        trails = np.zeros(router.routes.shape)
        cost_beyond, hops_beyond = trails + np.inf, trails + hop_limit
        if options.start == "shortest":
            neighbours = plan.network.target[router.arcs]
            trails[:] = FIRST_TRAIL * plan.routes("time")[:, router.arcs]
            cost_beyond[:] = plan.distances("time")[:, neighbours]
            hops_beyond[:] = np.minimum(plan.distances("hops")[:, neighbours], hop_limit)
        ports = np.zeros(len(router.ports), PORT)
        inward = plan.network.reverse[router.arcs]
        ports["heard"] = plan.network.delay[inward]
        gap = self.pace.tick * self.pace.scout_ticks[inward]
        ports["patience"] = MISSED_SCOUTS * gap if options.scouts else np.inf
        gauge = Gauge(
            ports=ports,
            links=router.links,
            meters=router.meters,
            packet_bits=plan.packet_bits,
            typical_trip=self.pace.typical_trip,
            smoothing=options.smoothing,
            queue_weight=options.queue_weight,
            marginal=options.marginal,
        )
        constants = ("evaporation", "bias", "adaptive", "beta", "max_shift", "cutoff", "greed")
        return table.TrailTable(
            gauge=gauge,
            trails=trails,
            cost_beyond=cost_beyond,
            hops_beyond=hops_beyond,
            shares=trails / FIRST_TRAIL,
            routes=router.routes,
            regret=np.zeros(len(trails)),
            refreshed=np.zeros(1),
            home=router.index,
            hop_limit=hop_limit,
            **{name: getattr(options, name) for name in constants},
        )
