"""One run: a protocol on every router, events on the links, a data plane, and observers."""

import gc
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pkgutil import resolve_name
from random import Random
from typing import Any

import numpy as np

from antroute.engine.clock import Clock
from antroute.engine.controller import Controller
from antroute.engine.forwarding import Forwarding
from antroute.engine.links import LinkChanges
from antroute.engine.observers.custom import Observer
from antroute.engine.observers.recorder import Recorder
from antroute.engine.plan import Plan
from antroute.engine.plane import Plane
from antroute.engine.results import Run
from antroute.engine.router import Router, Routing
from antroute.engine.setup import Episode, Setup, Stream
from antroute.errors import InputError
from antroute.network.overrides import Override
from antroute.network.traffic import Traffic
from antroute.streams import stream

# Each is imported when it is used.
PLANES = {
    "packet": "antroute.engine.packet.plane:PacketPlane",
    "fluid": "antroute.engine.fluid.plane:FluidPlane",
}
PIECES = 200  # of a run, after each of which the plane's limits are checked


@contextmanager
def reclaimed() -> Iterator[None]:
    """Free the simulations made in this block as it ends.

    Routers refer to each other, so their arrays would wait for a full garbage collection, and
    dozens of finished runs could pile up. With older objects frozen, one takes a millisecond.
    """
    gc.freeze()
    try:
        yield
    finally:
        gc.collect()
        gc.unfreeze()


class Simulator:
    """The engine, in its own terms of arcs and arrays. `Simulation` speaks a scenario's."""

    def __init__(
        self,
        setup: Setup,
        protocol: type[Routing],
        options: Routing.Options | None = None,
        observers: Sequence[Observer] = (),
    ) -> None:
        self.options = options = options or protocol.Options()
        self._kind, network = protocol, setup.network
        salt = int(stream(setup.seed, Stream.SPLITTING)[0]) >> 1
        forwarding = Forwarding.of(
            options, protocol.usual_split, salt, fluid=setup.engine == "fluid"
        )
        self.plane: Plane = resolve_name(PLANES[setup.engine])(setup, forwarding)
        self.env = Clock(self.plane)
        plan = Plan(setup, self.plane.known)
        random = Random(int(stream(setup.seed, Stream.ROUTING)[0]))
        self.routers = [Router(self.env, plan, index, random) for index in range(network.size)]
        self.env.routers = self.routers
        self.ports = [port for router in self.routers for port in router.ports]  # by arc
        for port, reverse in zip(self.ports, network.reverse.tolist(), strict=True):
            port.far_end = self.ports[reverse]
            port.neighbour = port.far_end.router
        self.controller: Controller | None = None
        self._start(protocol)
        self._recorder = Recorder(
            self.env, self.routers, observers, self, metered=protocol.flickers
        )
        self._links = LinkChanges(self.env, self.ports, self._recorder)
        self.env.changes.each(sorted(setup.steps), self.env.note_change)

    @property
    def setup(self) -> Setup:
        return self.plane.setup

    @property
    def now(self) -> float:
        """The simulated time, in seconds."""
        return self.env.now

    def advance(self, until: float, progress: Callable[[float], None] | None = None) -> None:
        """Simulate up to a time. `progress` is told the share of the run that has passed."""
        longest = self.setup.duration / PIECES
        piece = longest / 1000 if progress else longest  # so that a slow pace shows early
        while True:
            piece = min(2 * piece, longest)
            self.env.run(until if until < self.now + 1.5 * piece else self.now + piece)
            self.plane.check()
            if progress:
                progress(self.now / self.setup.duration)
            if self.now == until:
                break

    def run(self, label: str = "", progress: Callable[[float], None] | None = None) -> Run:
        """Simulate to the end, and sum up."""
        self.advance(self.setup.duration, progress)
        return self.summary(label, self.setup.episodes)

    def summary(self, label: str, episodes: Sequence[Episode]) -> Run:
        """The run so far, with an incident for each of these episodes."""
        if not 0 <= self.plane.routes.min() <= self.plane.routes.max() < np.inf:
            raise InputError(
                "its routes hold a NaN, infinite or negative weight; keep them finite and 0 or more"
            )
        return self._recorder.summary(label, episodes, self._links.times)

    def add_overrides(self, overrides: Iterable[Override], episodes: Sequence[Episode]) -> None:
        """Change links from now or later. `episodes` replaces the list of those to report."""
        overrides = list(overrides)
        self.plane.extend(
            replace(self.setup, overrides=[*self.setup.overrides, *overrides], episodes=episodes),
            self.now,
        )
        self._recorder.expect_turns()
        self._links.add(overrides)
        self.env.changes.call_due()

    def add_sources(self, traffic: Traffic, steps: Iterable[float]) -> None:
        """Add traffic that starts now or later, and whose matrix changes at the times `steps`."""
        self.env.changes.each(steps := sorted(steps), self.env.note_change)
        joined, steps = Traffic.join([self.setup.traffic, traffic]), [*self.setup.steps, *steps]
        self.plane.extend(replace(self.setup, traffic=joined, steps=steps), self.now)
        if self.env.swarm:
            self.env.swarm.reconnect()
        self._recorder.expect_turns()
        self._recorder.load.traffic_changed()

    def change_options(self, time: float, values: Mapping[str, Any]) -> None:
        """Give every router other values for some options, now or later."""
        self._kind.changed_options(self.options, values)  # refuse at once
        self.env.changes.add(time, partial(self._set_options, values))

    def _start(self, protocol: Any) -> None:
        if issubclass(protocol, Controller):
            self.controller, protocol = protocol(self.routers, self.options), protocol.agent
        for router in self.routers:
            router.protocol = protocol(router, self.options)
            if self.controller:
                router.protocol.controller = self.controller
        for part in self._parts():
            part.start()

    def _set_options(self, values: Mapping[str, Any]) -> None:
        self.options = self._kind.changed_options(self.options, values)
        for part in self._parts():
            part.options = self.options
            part.options_changed()

    def _parts(self) -> list[Routing]:
        return [*(router.protocol for router in self.routers), *filter(None, [self.controller])]
