"""The public interface for central routing: one object observes the network and installs routes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from antroute.engine.router import Port, Process, Protocol, Router, Routing
from antroute.errors import InputError
from antroute.settings import Seconds, Timer


@dataclass(frozen=True, eq=False)
class Observation:
    """The network as its routers saw it at one time. Rates are means since the last one."""

    time: float
    links: np.ndarray
    """By arc, as its router has noticed: `up`, `capacity`, `delay` and `weight`."""
    utilisation: np.ndarray
    """By arc, the bits that came to its queue over those that it could send. It can pass 1."""
    backlog: np.ndarray
    """By arc, the seconds needed to send what is queued."""
    demand: np.ndarray
    """Bit/s by source and target."""


class Agent(Protocol):
    """A controller's presence on a router. It keeps data off the ports that are down."""

    controller: "Controller"

    def install(self, weights: np.ndarray) -> None:
        """Use these weights, by destination and port, from now on."""
        self.installed = weights
        self.router.routes = weights * self.router.links["up"]

    def port_changed(self, port: Port) -> None:
        self.install(self.installed)
        self.controller.link_changed(port)


class Controller(Routing):
    """Central routing. Subclass it and write `decide`, which is called at every `interval` and
    whenever a router notices a change to a link.

    Its `env`, `options` and `plan` are as a protocol's. `routers` lists every `Router`.
    """

    class Options(Routing.Options):
        """The keys of the controller's table in a scenario. Subclass it to add your own."""

        interval: Timer = 1.0
        observation_delay: Seconds = 0.05
        installation_delay: Seconds = 0.05

    agent: type[Protocol] = Agent
    """The protocol that each router runs, which is given the same options and this `controller`."""

    def __init__(self, routers: Sequence[Router], options: Any) -> None:
        self.routers, self.options = routers, options
        self.env, self.plan = routers[0].env, routers[0].plan
        self._observed: tuple[float, Any, Any] = 0.0, 0.0, 0.0
        self._alerted = -1.0

    def decide(self, seen: Observation) -> np.ndarray | None:
        """New weights by destination and arc, or None to keep the present ones.

        `seen` is `observation_delay` old, and the answer takes effect `installation_delay` later.
        """
        return None

    def start(self) -> None:
        """Called at time 0. It installs shortest paths, and starts the timer."""
        self.install(self.plan.routes("auto"))
        self.env.process(self.keep_time())

    def observe(self) -> Observation:
        """Read every router now."""
        plane, now = self.env.plane, self.env.now
        arrived, originated = plane.meters["accepted"] + plane.meters["refused"], plane.originated
        then, arrived_then, originated_then = self._observed
        self._observed, seconds = (now, arrived, originated.copy()), (now - then) or np.inf
        utilisation = np.maximum(arrived - arrived_then, 0) / seconds / plane.known["capacity"]
        demand = (originated - originated_then) / seconds
        return Observation(now, plane.known.copy(), utilisation, plane.backlog(now), demand)

    def install(self, routes: np.ndarray) -> None:
        """Give every router its part of `routes`, by destination and arc, at once."""
        routes, shape = np.array(routes, float), self.env.plane.routes.shape
        if routes.shape != shape:
            raise InputError(f"routes are by destination and arc, {shape}, and not {routes.shape}")
        for router in self.routers:
            router.protocol.install(routes[:, router.arcs])

    def link_changed(self, port: Port) -> None:
        """Called when the router of `port` notices a change. It starts a round, once for all."""
        if self.env.now > self._alerted:
            self._alerted = self.env.now
            self.react()

    def keep_time(self) -> Process:
        while True:
            yield self.env.timeout(self.options.interval)
            if self.env.now > self._alerted:
                self.react()

    def react(self) -> None:
        """Start a round."""
        self.env.process(self.round())

    def round(self) -> Process:
        """Observe, decide and install, with the delay of each."""
        seen = self.observe()
        yield self.env.timeout(self.options.observation_delay)
        if (routes := self.decide(seen)) is not None:
            routes = np.array(routes)
            yield self.env.timeout(self.options.installation_delay)
            self.install(routes)
