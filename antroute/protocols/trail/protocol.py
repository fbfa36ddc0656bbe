"""The `trail` router, its scouts and its ants."""

import math
from typing import Any

import numpy as np

from antroute.engine.router import Port, Process, Protocol, Router
from antroute.engine.walks import Walk
from antroute.protocols.demand import RecentDemand, pick_destination, recent_rates
from antroute.protocols.signalling import (
    MISSED_VECTORS,
    TICK,
    Budget,
    expect_vector,
    mean_trip,
    vector_bytes,
)
from antroute.protocols.throttle import Throttle
from antroute.protocols.trail import news, renewal, table
from antroute.protocols.trail.lull import Lull
from antroute.protocols.trail.messengers import (
    ROW_BYTES,
    ant_bytes,
    errand,
    journey,
    new_ant,
    new_scout,
)
from antroute.protocols.trail.options import TrailOptions
from antroute.protocols.trail.start import first_table
from antroute.protocols.trail.table import COST
from antroute.rules import KernelMethod

ROWS_PER_SECOND = 1000  # that a router renews at most, so a large network ticks more slowly
ALARM_HOLD = 0.002  # seconds between urgent scouts, at first
HURRY = 4  # times the usual pace, for ten ticks after any port was overloaded
CREDIT, CREDIT_EARNED = 100, 0.05  # hurried rounds: the most in hand, and those earned by another
SAVED = 120.0  # seconds of the budget, likewise the most in hand

SCOUTS_SHARE = 0.88, 0.2  # of the budget beside ants: for full scouts, and for empty ones
ANTS_PER_LINK = 100  # that leave in a second for each full link of data, at the full budget
IDLE_ANTS = 0.02, 0.1  # that leave a router with no data in a tick: beside scouts, and alone


class Trail(Protocol):
    """A subclass may override `next_port`, `reinforcement`, `evaporate` or `lay` alone."""

    Options = TrailOptions
    live_options = "evaporation", "adaptive", "ceiling"
    usual_split = "flow"

    next_port = KernelMethod(news.next_port)
    reinforcement = KernelMethod(table.reinforcement)
    evaporate = KernelMethod(table.evaporate)
    renew = KernelMethod(renewal.renew, rules=("evaporate", "reinforcement"))
    lay = KernelMethod(renewal.lay, rules=("renew",))
    look_around = KernelMethod(renewal.look_around)
    ant = Walk(journey, new_ant, rules=("next_port", "lay"))
    scout = Walk(errand, new_scout, process=False)

    def __init__(self, router: Router, options: Any) -> None:
        super().__init__(router, options)
        plan = router.plan
        share = options.budget * (SCOUTS_SHARE[not options.scouts] if options.ants else 1)
        row_bytes = ROW_BYTES * options.scouts
        # There is no use in ticking faster than a scout may leave by the fastest link.
        gap = 8 * vector_bytes(plan.network.size, row_bytes) / (share * plan.network.capacity.max())
        tick = options.tick or max(TICK, plan.network.size / ROWS_PER_SECOND, gap)
        self.pace = Budget.of(plan, tick, share, row_bytes)
        self._lull = plan.once("lull", lambda: Lull(self.env, tick, options.skip_lulls))
        self.table = first_table(router, options, self.pace, self._lull.stirred)
        self.trails, self.deposits = self.table.trails, self.table.deposits
        self._hurried = False
        self._alarm = Throttle(self.env, self._spread_news, 0.0, ALARM_HOLD, 4 * ALARM_HOLD)

    def costs(self, destinations: np.ndarray) -> np.ndarray:
        """The cost in seconds to each of these `destinations` by each port; infinite if closed."""
        return self.table.gauge.ports["cost"] + self.table.beyond[destinations, :, COST]

    def start(self) -> None:
        self.look_around(0.0)
        if self.router.ports:
            self.env.process(self.rounds())
            if self.options.ants:
                self.env.process(self.nest())

    def options_changed(self) -> None:
        self.table.update(evaporation=self.options.evaporation, adaptive=self.options.adaptive)
        self.table.gauge.update(ceiling=self.options.ceiling)
        self._lull.stir()

    def port_changed(self, port: Port) -> None:
        expect_vector(self.table.gauge.hearing[port.index], port.delay, self.env.now)
        self._lull.stir()
        self._survey(self.env.now)

    def called(self) -> None:
        """Routes have had to be mended. Tell the neighbours or, without scouts, send ants."""
        if self.options.scouts:
            self._alarm.request()
        else:
            for destination in np.flatnonzero(self.table.rows["bereft"]).tolist():
                self.router.launch(self.ant(destination, False))
        self.table.rows["bereft"] = False

    def rounds(self) -> Process:
        """Renew every row and send the scouts: once a tick, or sooner on word of an overload."""
        env, tick, ticks, trouble = self.env, self.pace.tick, 0, self.table.state["trouble"]
        credit = most = min(CREDIT, SAVED / tick)
        periods = self.pace.vector_ticks[self.router.arcs].tolist()
        yield env.timeout(tick * self.router.random.random())
        while True:
            now = env.now
            self._survey(now)
            self.renew(self.table.destinations, now)
            for port, period in enumerate(periods):
                if ticks % period == 0:
                    self.scout(port, False)
            ticks += 1
            self._hurried = credit >= 1 and now - trouble.item() < 10 * tick
            credit = credit - 1 if self._hurried else min(credit + CREDIT_EARNED, most)
            if self._lull.end:
                yield from self._sit_out_lull()
            else:
                yield env.timeout(tick / HURRY if self._hurried else tick)

    def nest(self) -> Process:
        """Send ants in proportion to the data that starts here, and to where it goes."""
        env, router, options = self.env, self.router, self.options
        plan, demand, draw = router.plan, RecentDemand.of(router), router.random.random
        pick, weigh = demand.bind(pick_destination), demand.bind(recent_rates)
        bits = 8 * ant_bytes(plan.once("mean hops", lambda: mean_trip(plan, "hops")) / 2)
        # An ant crosses each link twice, so they would use the budget when links are half full.
        data_per_ant = max(plan.network.capacity.mean() / ANTS_PER_LINK, bits / options.budget)
        least = IDLE_ANTS[not options.scouts] / self.pace.tick
        yield env.timeout((options.ant_interval or self.pace.tick) * draw())
        while True:
            destination = pick(env.now, draw())
            if not options.scouts and len(lost := self._unreached()) and draw() < 0.5:
                destination = int(router.random.choice(lost))
            router.launch(self.ant(destination, True))
            # Scouts are the cheaper way to follow many destinations, and ants to follow a few.
            total, typical = weigh()
            data = 0.6 * typical if options.scouts else 0.7 * (total + typical)
            rate = min(max(data / data_per_ant, least), 2 * ANTS_PER_LINK)
            wait = options.ant_interval or 1 / (rate * HURRY if self._hurried else rate)
            yield self._lull.rest() if self._lull.end else env.timeout(wait)

    def _survey(self, now: float) -> None:
        if self.look_around(now):
            self.called()

    def _unreached(self) -> np.ndarray:
        """The destinations that have been sent data, and now have no route."""
        return np.flatnonzero((self.router.originated > 0) > self.router.routes.any(axis=1))

    def _spread_news(self) -> None:
        for port in self.router.ports:
            self.scout(port.index, True)

    def _sit_out_lull(self) -> Process:
        """No link loses anything in a lull, so the scouts that are skipped count as heard.
        Afterwards they and the rounds keep the times that they would have had."""
        env, hearing, began = self.env, self.table.gauge.hearing, self.env.now
        tick = self.pace.tick
        patience, hearing["patience"] = hearing["patience"].copy(), math.inf
        yield self._lull.rest()
        hearing["patience"] = patience
        if self.options.adaptive:  # which would take the lull for a long wait for news
            for field in "laid", "faded":
                times = self.table.rows[field]
                times += np.minimum(env.now - began, env.now - times) // tick * tick
        hearing["heard"] = env.now - (env.now - hearing["heard"]) % (patience / MISSED_VECTORS)
        self._survey(env.now)
        yield env.timeout((began - env.now + 1e-9) % tick)
