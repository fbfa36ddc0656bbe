"""The `trail` router, its scouts and its ants."""

import math
from typing import Any

import numpy as np

from antroute.engine.router import Port, Process, Protocol, Router
from antroute.protocols.demand import MEMORY, RecentDemand, pick_destination
from antroute.protocols.signalling import TICK, Budget, expect_vector, mean_trip, vector_bytes
from antroute.protocols.throttle import Throttle
from antroute.protocols.trail import news, table
from antroute.protocols.trail.lull import Lull
from antroute.protocols.trail.options import TrailOptions
from antroute.protocols.trail.start import first_table
from antroute.protocols.trail.table import COST, NEWS, RESERVE
from antroute.record import KernelMethod

ROW_BYTES = 6  # of the news of one destination
ROWS_PER_SECOND = 1000  # that a router renews at most, so a large network ticks more slowly
ALARM_HOLD = 0.002  # seconds between urgent scouts, at first
HURRY = 4  # times the usual pace, for ten ticks after any port was overloaded
CREDIT, CREDIT_EARNED = 100, 0.05  # hurried rounds: the most in hand, and those earned by another
SAVED = 120.0  # seconds of the budget, likewise the most in hand

# By whether there are scouts too: the ants' share of the budget, how many leave in a second for
# each full link of data, and how many leave a router with no data in a tick.
ANT_PACE = {True: (0.2, 15, 0.02), False: (0.8, 100, 0.1)}

Path = list[tuple[Port, float]]  # each port taken, and the share of the data that takes it


def ant_bytes(hops: float) -> float:
    return 24 + ROW_BYTES + 2 * hops


class Trail(Protocol):
    """A subclass may override `next_port`, `reinforcement`, `evaporate` or `lay` alone."""

    Options = TrailOptions
    live_options = "evaporation", "adaptive", "ceiling"
    usual_split = "flow"

    next_port = KernelMethod(news.next_port)
    reinforcement = KernelMethod(table.reinforcement)
    evaporate = KernelMethod(table.evaporate)
    _deposit = KernelMethod(table.deposit)
    _survey = KernelMethod(news.survey)
    _tell = KernelMethod(news.tell)
    _hear = KernelMethod(news.hear)
    _report = KernelMethod(news.report)
    _note_ant = KernelMethod(news.note_ant)

    def __init__(self, router: Router, options: Any) -> None:
        super().__init__(router, options)
        plan = router.plan
        share = options.budget * (1 - ANT_PACE[options.scouts][0] * options.ants)
        row_bytes = ROW_BYTES * options.scouts
        # There is no use in ticking faster than a scout may leave by the fastest link.
        gap = 8 * vector_bytes(plan.network.size, row_bytes) / (share * plan.network.capacity.max())
        tick = options.tick or max(TICK, plan.network.size / ROWS_PER_SECOND, gap)
        self.pace = Budget.of(plan, tick, share, row_bytes)
        self.table = first_table(router, options, self.pace)
        self.trails, self.deposits = self.table.trails, self.table.deposits
        self._destinations = plan.once("destinations", lambda: np.arange(plan.network.size))
        self._faded, self._laid = self.table.rows["faded"], self.table.rows["laid"]
        self._scouts_sent = [0 for _ in router.ports]
        self._surveyed, self._trouble, self._hurried = 0.0, -math.inf, False
        self._alarm = Throttle(self.env, self._spread_news, 0.0, ALARM_HOLD, 4 * ALARM_HOLD)
        self._lull = plan.once("lull", lambda: Lull(self.env, tick))

    def costs(self, destinations: np.ndarray) -> np.ndarray:
        """The cost in seconds to each of these `destinations` by each port; infinite if closed."""
        return self.table.gauge.ports["cost"] + self.table.beyond[destinations, :, COST]

    def start(self) -> None:
        self._survey(0.0, 0.0)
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
        self.look_around()

    def rounds(self) -> Process:
        """Renew every row and send the scouts: once a tick, or sooner on word of an overload."""
        env, tick, ticks = self.env, self.pace.tick, 0
        credit = most = min(CREDIT, SAVED / tick)
        periods = self.pace.vector_ticks[self.router.arcs].tolist()
        yield env.timeout(tick * self.router.random.random())
        while True:
            self.look_around()
            self.renew(self._destinations)
            for port, period in zip(self.router.ports, periods, strict=True):
                if ticks % period == 0:
                    self.send_scout(port, urgent=False)
            self._hurried = credit >= 1 and env.now - self._trouble < 10 * tick
            ticks, credit = (
                ticks + 1,
                min(credit + (-1 if self._hurried else CREDIT_EARNED), most),
            )
            if self._lull.end:
                yield from self._sit_out_lull()
            else:
                yield env.timeout(tick / HURRY if self._hurried else tick)

    def look_around(self) -> None:
        """Measure the ports. If one has closed or opened, mend the routes and raise the alarm."""
        now, scouts = self.env.now, self.options.scouts
        in_use = None if scouts else self.router.routes > RESERVE
        mended, overloaded, changed = self._survey(now, now - self._surveyed)
        self._surveyed, self._trouble = now, now if overloaded else self._trouble
        if changed or not self.options.skip_lulls:
            self._lull.stir()
        if mended and scouts:
            self._alarm.request()
        elif mended:
            for row in np.flatnonzero((in_use & (self.router.routes == 0)).any(axis=1)).tolist():
                self.router.launch(self.forward_ant(row, curious=False))

    def renew(self, destinations: np.ndarray) -> None:
        """Evaporate the trails to these `destinations`, and lay more where news has come."""
        now = self.env.now
        self.evaporate(destinations, now - self._faded[destinations])
        self._faded[destinations] = now
        self.reinforcement(destinations)
        self._deposit(destinations, now)

    def send_scout(self, port: Port, urgent: bool) -> None:
        """A scout goes one hop. With `scouts` off it is empty, and only shows that a link works."""
        if port.up:
            load = np.empty(NEWS * len(self._destinations))
            rows = self._tell(port.index, urgent, load) if self.options.scouts else 0
            if rows or not urgent:
                scout = self._scouts_sent[port.index], urgent, load[: NEWS * rows], self._trouble
                port.post(scout, vector_bytes(rows, ROW_BYTES + 2 * urgent))
                self._scouts_sent[port.index] += 1

    def receive(self, message: tuple[int, bool, np.ndarray, float], port: Port) -> None:
        number, urgent, load, trouble = message
        if trouble > self._trouble and len(load):
            self._trouble = trouble
        if self._hear(port.index, number, urgent, load, self.env.now):
            self._alarm.request()

    def nest(self) -> Process:
        """Send ants in proportion to the data that starts here, and to where it goes."""
        env, router, plan, fixed = (
            self.env,
            self.router,
            self.router.plan,
            self.options.ant_interval,
        )
        demand, draw = RecentDemand.of(router), router.random.random
        pick = demand.bind(pick_destination)
        share, per_link, when_idle = ANT_PACE[self.options.scouts]
        bits = 8 * ant_bytes(plan.once("mean hops", lambda: mean_trip(plan, "hops")) / 2)
        # An ant crosses each link twice, so they use up their budget when links are half full.
        data_per_ant = max(
            plan.network.capacity.mean() / per_link, bits / (share * self.options.budget)
        )
        yield env.timeout((fixed or self.pace.tick) * draw())
        while True:
            destination = pick(env.now, draw())
            if not self.options.scouts and len(lost := self._unreached()) and draw() < 0.5:
                destination = int(router.random.choice(lost))
            router.launch(self.forward_ant(destination, curious=True))
            rate = demand.recent.sum() / min(env.now + 1e-9, MEMORY) / data_per_ant
            rate = min(max(rate, when_idle / self.pace.tick), 2 * per_link)
            wait = fixed or 1 / (rate * HURRY if self._hurried else rate)
            yield self._lull.rest() if self._lull.end else env.timeout(wait)

    def forward_ant(self, destination: int, curious: bool) -> Process:
        """Walk to the destination, or into a loop. A `curious` ant may take one hop at random,
        and any does where there is no route."""
        router, draw, ingress = self.router, self.router.random.random, -1
        path: Path = []
        visited: dict[Router, int] = {}
        while router.index != destination and router not in visited:
            choice = router.protocol.next_port(destination, ingress, draw())
            if choice < 0 or (curious and draw() < self.options.exploration):
                others = [port.index for port in router.ports if port.up and port.index != ingress]
                if not others:
                    break
                choice, curious = others[int(draw() * len(others))], False
            visited[router], port = len(path), router.ports[choice]
            path.append((port, router.routes.item(destination, choice)))
            if not (yield port.send(ant_bytes(len(path)))):
                return
            router, ingress = port.neighbour, port.far_end.index
        # A loop that data also follows is cut where the least of it does.
        loop = path[visited.get(router, len(path)) :]
        weakest, share = min(loop, key=lambda hop: hop[1], default=(None, 0.0))
        yield from self.backward_ant(destination, path, weakest if share > 0 else None)

    def backward_ant(self, destination: int, path: Path, blamed: Port | None) -> Process:
        """Retrace the path, carrying each router's news to the one before it."""
        load, arrived = np.empty(NEWS), bool(path) and path[-1][0].neighbour.index == destination
        while path:
            port, _ = path.pop()
            here, far = port.router.protocol, port.neighbour.protocol
            far._report(destination, port.far_end.index, load)
            load[COST], trouble = math.inf if port is blamed else load[COST], far._trouble
            if not (yield port.far_end.send(ant_bytes(len(path)))):
                return
            here._trouble = max(here._trouble, trouble)
            here.lay(destination, port.index, arrived, load)

    def lay(self, destination: int, port: int, arrived: bool, load: np.ndarray) -> None:
        """A backward ant brings its `load` of news of the way to `destination` by `port`, and
        says whether it `arrived` there. Its row is renewed now, unless it just has been."""
        now = self.env.now
        if self._note_ant(destination, port, arrived, load) and not self.options.scouts:
            self.router.launch(self.forward_ant(destination, curious=False))
        if now - self._laid.item(destination) > TICK:
            if now - self._surveyed > TICK:
                self.look_around()
            self.renew(self._destinations[destination : destination + 1])

    def _unreached(self) -> np.ndarray:
        """The destinations that have been sent data, and now have no route."""
        return np.flatnonzero((self.router.originated > 0) > self.router.routes.any(axis=1))

    def _spread_news(self) -> None:
        for port in self.router.ports:
            self.send_scout(port, urgent=True)

    def _sit_out_lull(self) -> Process:
        """No link loses anything in a lull, so the scouts that are skipped count as heard."""
        hearing = self.table.gauge.hearing
        patience, hearing["patience"] = hearing["patience"].copy(), math.inf
        yield self._lull.rest()
        hearing["patience"] = patience
        hearing["heard"] = self.env.now - self.pace.tick + self.router.links["delay"]
        self.look_around()
        yield self.env.timeout(self.pace.tick * self.router.random.random())
