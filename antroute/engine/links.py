"""Changes to the links: made on the plane when they fall due, and then noticed by the routers."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial

import numpy as np

from antroute.engine.clock import Clock
from antroute.engine.router import Port
from antroute.network.overrides import Override, link_state


class LinkChanges:
    """`before_event` is called just before an override starts or ends."""

    def __init__(self, clock: Clock, ports: Sequence[Port], before_event: Callable[[], None]):
        self._clock, self._plane, self._ports = clock, clock.plane, ports
        self._before_event = before_event
        self._starting: dict[float, list[Override]] = {}  # by each time at which anything happens
        self._unnoticed: dict[float, tuple[np.ndarray, np.ndarray]] = {}  # arcs, and their values
        self.times: list[float] = []  # of the changes so far
        overrides = self._plane.setup.overrides
        self._active = [override for override in overrides if override.start <= 0 < override.end]
        self._plan(overrides, after=0.0)

    def add(self, overrides: Iterable[Override]) -> None:
        """Overrides that start now or later. They take effect with the clock's `changes`."""
        self._plan(overrides, after=-1.0)

    def _plan(self, overrides: Iterable[Override], after: float) -> None:
        for override in overrides:
            for time in override.start, override.end:
                if after < time < self._plane.setup.duration and time not in self._starting:
                    self._starting[time] = []
                    self._clock.changes.add(time, self._change)
            if override.start in self._starting:
                self._starting[override.start].append(override)

    def _change(self) -> None:
        plane, now = self._plane, self._clock.now
        self._before_event()
        self.times.append(now)
        self._active = [own for own in self._active + self._starting.pop(now) if own.end > now]
        links = link_state(plane.setup.network, self._active, now)
        changed = np.flatnonzero(_differ(links, plane.links))
        for arc in changed.tolist():
            plane.change(arc, links[arc], now)
        self._clock.retime_hops()
        if now in self._unnoticed:  # changes made at one time are noticed as one
            changed = np.union1d(changed, self._unnoticed[now][0])
        else:
            self._clock.changes.add(now + plane.setup.detection, partial(self._notice, now))
        self._unnoticed[now] = changed, links[changed]

    def _notice(self, changed_at: float) -> None:
        arcs, links = self._unnoticed.pop(changed_at)
        links["loss"] = 0
        news = arcs[_differ(links, self._plane.known[arcs])]
        self._plane.known[arcs] = links
        for port in (self._ports[arc] for arc in news):
            port.router.protocol.port_changed(port)


def _differ(these: np.ndarray, those: np.ndarray) -> np.ndarray:
    """Which links differ in any field. A missing weight equals a missing weight."""
    pairs = ((these[field], those[field]) for field in these.dtype.names or ())
    return np.any([(a != b) & ~(np.isnan(a) & np.isnan(b)) for a, b in pairs], axis=0)
