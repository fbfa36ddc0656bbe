"""The `gallager` router, which swaps vectors of marginal delays with its neighbours."""

from typing import Annotated, Any

import numpy as np
from pydantic import Field

from antroute.engine.router import Port, Protocol, Router
from antroute.protocols.gallager import table
from antroute.protocols.gallager.prices import PORT, Prices
from antroute.protocols.signalling import Budget, expect_vector, vector_bytes
from antroute.protocols.throttle import Throttle
from antroute.rules import KernelMethod
from antroute.settings import NonNegative, Period, Positive, Share, Timer

BUDGET = 0.0025  # of each link: what `trail` has for its scouts and ants together
ROW_BYTES = 4  # two for the cost, one for the hops, and one for the room and the state


class Gallager(Protocol):
    class Options(Protocol.Options):
        step: Positive = 2.5
        max_shift: Positive = 4.0
        damping: Annotated[NonNegative, Field(le=50)] = 4.5
        blocking: bool = True
        ceiling: Annotated[Share, Field(gt=0)] = 0.8
        smoothing: Period = 2.2
        queue_weight: NonNegative = 0.5
        tick: Timer | None = None
        u_turns: bool = False

    usual_split = "flow"

    step = KernelMethod(table.step)
    tell = KernelMethod(table.tell)
    hear = KernelMethod(table.hear)

    def __init__(self, router: Router, options: Any) -> None:
        super().__init__(router, options)
        self.size = vector_bytes(len(router.routes), ROW_BYTES)
        self.budget = Budget.of(router.plan, options.tick, BUDGET, ROW_BYTES)
        self.vector_ticks = self.budget.vector_ticks[router.arcs].tolist()
        self.ticks, self.sent = 0, [0 for _ in router.ports]
        self.table = self._first_table()
        hold = self.table.vector_gap / 10
        self.alarm = Throttle(self.env, self.spread_news, 0.0, hold, hold)
        self._usable = router.links["up"].copy()
        self._delay = router.links["delay"].copy()

    def start(self) -> None:
        self.step(0.0)
        self.router.every(self.budget.tick, self.tick)

    def tick(self) -> None:
        self.ticks += 1
        self.step(self.env.now)
        for port, period in zip(self.router.ports, self.vector_ticks, strict=True):
            if self.ticks % period == 0:
                self.send_vector(port)

    def port_changed(self, port: Port) -> None:
        """A new delay or capacity shows in the next vector. A failure or repair cannot wait."""
        was_up, self._usable[port.index] = self._usable[port.index], port.up
        longer, self._delay[port.index] = port.delay - self._delay[port.index], port.delay
        hearing = self.table.prices.hearing[port.index]
        hearing["heard"] += max(longer, 0.0)
        if port.up != was_up:
            expect_vector(hearing, port.delay, self.env.now)
            self.table.heard[:, port.index] = np.inf, self.table.hop_limit, 0, table.UPSTREAM
            self.spread_news()

    def spread_news(self) -> None:
        """Repair at once what can be repaired here, and tell the neighbours."""
        self.step(self.env.now)
        for port in self.router.ports:
            self.send_vector(port)

    def send_vector(self, port: Port) -> None:
        if port.up:
            vector = np.empty(table.OFFER * len(self.table.rows))
            self.tell(port.index, vector)
            port.post((self.sent[port.index], vector), self.size)
            self.sent[port.index] += 1

    def receive(self, message: tuple[int, np.ndarray], port: Port) -> None:
        if self.hear(port.index, *message, self.env.now):
            self.alarm.request()

    def _first_table(self) -> table.Table:
        """It starts on OSPF's routes. Every other port is blocked until real costs have come."""
        router, options, plan = self.router, self.options, self.router.plan
        network, hop_limit = plan.network, min(plan.hop_limit, plan.network.size)
        neighbours = network.target[router.arcs]
        heard = np.zeros((*router.routes.shape, table.OFFER))
        heard[..., table.COST] = plan.distances("time")[:, neighbours]
        heard[..., table.HOPS] = np.minimum(plan.distances("hops")[:, neighbours], hop_limit)
        upstream = plan.routes("auto")[:, network.reverse[router.arcs]] > 0
        heard[..., table.STATE] = np.where(upstream, table.UPSTREAM, table.IMPROPER)
        prices = Prices(
            ports=np.zeros(len(router.ports), PORT),
            hearing=self.budget.first_hearing(router),
            links=router.links,
            meters=router.meters,
            packet_bits=plan.packet_bits,
            typical_trip=self.budget.typical_trip,
            smoothing=options.smoothing,
            queue_weight=options.queue_weight,
            ceiling=options.ceiling,
        )
        constants = "step max_shift damping blocking"
        return table.Table(
            prices=prices,
            heard=heard,
            shares=plan.routes("auto")[:, router.arcs].copy(),
            last_costs=np.full(router.routes.shape, np.inf),
            routes=router.routes,
            rows=np.zeros(network.size, table.ROW),
            stepped=np.zeros(1),
            home=router.index,
            hop_limit=hop_limit,
            vector_gap=self.budget.tick * max(self.vector_ticks, default=1),
            **{name: getattr(options, name) for name in constants.split()},
        )
