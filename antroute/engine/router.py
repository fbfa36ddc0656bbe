"""The public interface for protocols: a router, its ports, and the hooks that it calls."""

from collections.abc import Callable, Generator, Mapping
from random import Random
from typing import Annotated, Any, Literal

import numpy as np
import simpy

from antroute.engine.clock import Clock
from antroute.engine.plan import Plan
from antroute.errors import InputError
from antroute.settings import Period, Settings, Word

Process = Generator[simpy.Event, Any, None]


class Routing:
    """What a `Protocol` and a `Controller` share."""

    class Options(Settings):
        """The keys of the protocol's table in a scenario. Subclass it to add your own."""

        split: Annotated[Literal["auto", "packet", "flow", "flowlet"], Word] = "auto"
        flowlet_gap: Period = 0.05  # the pause after which a flow may change its path
        u_turns: bool = True  # may data leave by the port it came in on, when it has a choice?

    options: Any

    live_options: tuple[str, ...] = ("evaporation",)
    """The options that may change during a run. `options` is then replaced by a new object."""

    usual_split = "packet"
    """How real flows are split unless the options say: by "packet", "flow" or "flowlet"."""

    flickers = False
    """Whether the routes swing several times a second. Samples of them would then say little, so
    peak load is counted at the ports."""

    def start(self) -> None:
        """Called at time 0, once every router has its protocol."""

    def options_changed(self) -> None:
        """Called after `options` has been replaced, for a class that keeps copies of them."""

    @classmethod
    def changed_options(cls, options: Any, values: Mapping[str, Any]) -> Any:
        """`options` with new `values`, by key, which must be among the `live_options`."""
        values = {key.lower().replace("-", "_"): value for key, value in values.items()}
        changed = cls.Options.read(
            {key: getattr(options, key) for key in options.model_fields_set} | values
        )
        if fixed := [key for key in values if key not in cls.live_options]:
            raise InputError(
                f"`{fixed[0]}` cannot change during a run (see {cls.__name__}.live_options); "
                "set it in the protocol's table"
            )
        return changed


class Protocol(Routing):
    """A routing protocol. Each router runs its own instance, which fills `router.routes`."""

    trails: np.ndarray | None = None
    """Pheromone by destination and port, for the pictures. Without it they show the routes."""

    def __init__(self, router: "Router", options: Any) -> None:
        self.router, self.options, self.env = router, options, router.env

    def receive(self, message: Any, port: "Port") -> None:
        """Called when a message that a neighbour posted arrives on `port`."""

    def port_changed(self, port: "Port") -> None:
        """Called when the router notices that a port is down, up, or has other values."""

    def called(self) -> None:
        """Called when a `Walk` yields `call_on` at this router."""


class Router:
    """One router. A protocol may use its own router, and the one where its ant has arrived."""

    protocol: Any

    def __init__(self, env: Clock, plan: Plan, index: int, random: Random) -> None:
        plane, network = env.plane, plan.network
        self.env, self.plan, self.index, self.random = env, plan, index, random
        self.name = network.names[index]
        self.arcs = slice(*network.first[index : index + 2].tolist())
        self._routes = plane.routes[:, self.arcs]
        self.links = plane.known[self.arcs]  # by port: up, capacity, delay, weight
        self.meters = plane.meters[self.arcs]  # by port: see `plane.METER`
        self.originated = plane.originated[index]  # bits so far, by destination
        self.ports = [Port(self, port) for port in range(len(self.links))]
        self._all_packets, self._inward = plane.meters["packets"], network.reverse[self.arcs]

    @property
    def routes(self) -> np.ndarray:
        """Data's weights by destination and port. Assigning copies into the table."""
        return self._routes

    @routes.setter
    def routes(self, weights: np.ndarray) -> None:
        self._routes[:] = weights

    def costs(self, metric: str) -> np.ndarray:
        """Each port's cost under a metric, infinite if it is down."""
        return self.plan.arc_costs(metric, self.env.plane.known)[self.arcs]

    def received(self) -> list[float]:
        """By port, how many packets and messages the neighbour has sent this way so far."""
        return self._all_packets[self._inward].tolist()

    def launch(self, ant: Process) -> simpy.Process:
        """Start an ant: a SimPy process, a sample of which the report's replay follows."""
        return self.env.launch(ant)

    def every(self, period: float, action: Callable[[], object]) -> simpy.Process:
        """Call `action` once a period, starting at a random moment of the first."""
        if not callable(action):
            raise TypeError("`every` takes a function; pass it without calling it")
        if not period > 0:
            raise ValueError(f"`every` takes a positive period, not {period!r}")

        def repeat(wait: float) -> Process:
            while True:
                yield simpy.Timeout(self.env, wait)
                action()
                wait = period

        return self.env.process(repeat(self.random.random() * period))


class Port:
    """A router's end of a link. Its values are those that the router has noticed."""

    neighbour: Router
    far_end: "Port"  # the neighbour's port on the same link

    def __init__(self, router: Router, index: int) -> None:
        self.router, self.index, self.arc = router, index, router.arcs.start + index
        self._env, self._up = router.env, router.links["up"]

    @property
    def up(self) -> bool:
        return self._up.item(self.index)

    @property
    def capacity(self) -> float:
        return float(self.router.links[self.index]["capacity"])

    @property
    def delay(self) -> float:
        return float(self.router.links[self.index]["delay"])

    @property
    def backlog(self) -> float:
        """Seconds needed to send what is queued."""
        return max(float(self.router.meters[self.index]["busy_until"]) - self._env.now, 0.0)

    def send(self, size: float, priority: bool = True, processing: float = 0.0) -> simpy.Event:
        """Cross the link with `size` bytes: `arrived = yield port.send(size)`.

        Without priority the message queues with the data. `processing` is time spent at the
        far end before it takes effect.
        """
        return self._env.hop(self.arc, 8 * size, priority, processing)

    def post(self, message: Any, size: float, processing: float = 0.0) -> None:
        """Send a `message` of `size` bytes to the neighbour's `receive`. It may be lost.

        It has priority. `processing` is time spent at the far end before it takes effect.
        """

        def deliver(hop: simpy.Event) -> None:
            if hop._value:
                self.neighbour.protocol.receive(message, self.far_end)

        self._env.hop(self.arc, 8 * size, True, processing).callbacks.append(deliver)
