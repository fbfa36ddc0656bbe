"""One run: a protocol on every router, events on the links, and a data plane beneath."""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pkgutil import resolve_name
from random import Random

import numpy as np

from antroute.engine.clock import Clock
from antroute.engine.measure import Observer
from antroute.engine.plan import Plan
from antroute.engine.plane import Plane
from antroute.engine.results import Run
from antroute.engine.router import Process, Protocol, Router
from antroute.engine.setup import Setup, Stream
from antroute.errors import InputError
from antroute.network.overrides import link_states
from antroute.streams import stream

# Each is imported when it is used.
PLANES = {
    "packet": "antroute.engine.packet.plane:PacketPlane",
    "fluid": "antroute.engine.fluid.plane:FluidPlane",
}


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
    def __init__(
        self, setup: Setup, protocol: type[Protocol], options: Protocol.Options | None = None
    ) -> None:
        options = options or protocol.Options()
        network = setup.network
        self.setup = setup
        self.plane: Plane = resolve_name(PLANES[setup.engine])(
            setup, per_flow=options.split == "flow", u_turns=options.u_turns
        )
        self.env = Clock(self.plane)
        plan = Plan(setup, self.plane.known)
        random = Random(int(stream(setup.seed, Stream.ROUTING)[0]))
        self.routers = [Router(self.env, plan, index, random) for index in range(network.size)]
        self.ports = [port for router in self.routers for port in router.ports]  # by arc
        for port, reverse in zip(self.ports, network.reverse.tolist(), strict=True):
            port.far_end = self.ports[reverse]
            port.neighbour = port.far_end.router
        for router in self.routers:
            router.protocol = protocol(router, options)
        self.env.process(self.change_links())
        for router in self.routers:
            router.protocol.start()

    def run(self, label: str = "", progress: Callable[[float], None] | None = None) -> Run:
        """Simulate to the end. `progress` is told the share of the time that has passed."""
        observer = Observer(self.env, self.routers)
        agenda = observer.agenda()
        for step, (time, tasks) in enumerate(agenda):
            self.env.run_to(time)
            for task in tasks:
                task()
            if step % (len(agenda) // 200 + 1) == 0:
                self.plane.check()
                if progress:
                    progress(time / self.setup.duration)
        self.plane.check()
        if not 0 <= self.plane.routes.min() <= self.plane.routes.max() < np.inf:
            raise InputError(
                "its routes hold a NaN, infinite or negative weight; keep them finite and 0 or more"
            )
        return observer.summary(label)

    def change_links(self) -> Process:
        """Apply the setup's overrides, and tell the routers after the detection time."""
        setup, plane = self.setup, self.plane
        for time, links in link_states(setup.network, setup.overrides, setup.duration):
            yield self.env.at(time)
            changed = np.flatnonzero(_differ(links, plane.links))
            for arc in changed.tolist():
                plane.change(arc, links[arc], time)
            self.env.retime_hops()
            self.env.process(self._notice(changed, links[changed]))

    def _notice(self, arcs: np.ndarray, links: np.ndarray) -> Process:
        yield self.env.timeout(self.setup.detection)
        links["loss"] = 0
        news = arcs[_differ(links, self.plane.known[arcs])]
        self.plane.known[arcs] = links
        for port in (self.ports[arc] for arc in news):
            port.router.protocol.port_changed(port)


def _differ(these: np.ndarray, those: np.ndarray) -> np.ndarray:
    """Which links differ in any field. A missing weight equals a missing weight."""
    pairs = ((these[field], those[field]) for field in these.dtype.names or ())
    return np.any([(a != b) & ~(np.isnan(a) & np.isnan(b)) for a, b in pairs], axis=0)
