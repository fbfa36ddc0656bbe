"""Changes to the links: made on the plane when they fall due, and then noticed by the routers."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import partial

import numpy as np

from antroute.engine.clock import Clock
from antroute.engine.observers.recorder import Recorder
from antroute.engine.router import Port
from antroute.network.overrides import Override

NEWS = 0.05  # a steady value has to move by this share before a protocol is interrupted


class LinkChanges:
    """Events' overrides lie on top of the schedule's steady values."""

    def __init__(self, clock: Clock, ports: Sequence[Port], recorder: Recorder) -> None:
        self._clock, self._plane, self._ports = clock, clock.plane, ports
        self._recorder, setup = recorder, clock.plane.setup
        self._schedule = setup.steady
        self._turning: dict[float, list[Override]] = {}  # by the time of their start or end
        self._covering: dict[int, list[Override]] = defaultdict(list)  # by arc, the latest last
        self._unnoticed: dict[float, tuple[np.ndarray, np.ndarray, float]] = {}
        self._told = self._plane.known.copy()  # what each port's protocol last heard
        self._closes_at = np.zeros(setup.network.arcs)
        self._kept: dict[int, np.ndarray] = {}  # by closing arc, the destinations left on it
        self.times: list[float] = []  # of the events so far
        started = (override for override in setup.overrides if override.start <= 0)
        self._cover(sorted(started, key=lambda override: override.start))
        self._plan(setup.overrides, after=0.0)

        self._steps = self._schedule.changes(setup.duration)
        self._expect_step()
        lead = self._schedule.notice + setup.detection
        for time, arcs in self._schedule.closings() if self._schedule.notice else ():
            clock.changes.add(max(time - lead, 0.0), partial(self._announce, arcs, time))

    def add(self, overrides: Iterable[Override]) -> None:
        """Overrides that start now or later. They take effect with the clock's `changes`."""
        self._plan(overrides, after=-1.0)

    def _plan(self, overrides: Iterable[Override], after: float) -> None:
        for override in overrides:
            for time in override.start, override.end:
                if after < time < self._plane.setup.duration:
                    if time not in self._turning:
                        self._clock.changes.add(time, self._event)
                    self._turning.setdefault(time, []).append(override)

    def _cover(self, turning: Sequence[Override]) -> None:
        """Take in overrides that have just started, and let go of those that have ended."""
        now = self._clock.now
        for override in turning:
            for arc in override.arcs.tolist():
                own = *self._covering[arc], override
                self._covering[arc] = [each for each in own if each.end > now]

    def _event(self) -> None:
        self._recorder.turn()
        self.times.append(self._clock.now)
        self._cover(turning := self._turning.pop(self._clock.now))
        self._change(np.unique(np.concatenate([override.arcs for override in turning])))

    def _expect_step(self) -> None:
        if coming := next(self._steps, None):
            self._clock.changes.add(coming[0], partial(self._step, coming[1]))

    def _step(self, arcs: np.ndarray) -> None:
        self._change(arcs)
        self._expect_step()

    def _change(self, arcs: np.ndarray) -> None:
        plane, now = self._plane, self._clock.now
        links, before = self._schedule.links(now, arcs), plane.links[arcs]
        for place, arc in enumerate(arcs.tolist()):
            for override in self._covering.get(arc, ()):
                for field, value in override.values.items():
                    links[field][place] = value
            if arc in self._kept and now >= self._closes_at[arc]:
                plane.routes[self._kept.pop(arc), arc] = 0
        changed = _differ(links, before)
        if ((links["capacity"] != before["capacity"]) | (links["up"] != before["up"])).any():
            self._recorder.load.step()
        for arc, link in zip(arcs[changed].tolist(), links[changed], strict=True):
            plane.change(arc, link, now)
            self._clock.note_change()
        faster = (links["capacity"] > before["capacity"]) | (links["delay"] < before["delay"])
        if (plane.meters["busy_until"][arcs[faster]] > now).any():
            self._clock.retime_hops()
        self._report(arcs)

    def _announce(self, arcs: np.ndarray, closes_at: float) -> None:
        """Routers will see these ports go down, while the link still carries what it is given."""
        self._closes_at[arcs] = closes_at
        self._report(arcs)

    def _report(self, arcs: np.ndarray) -> None:
        now = self._clock.now
        if now in self._unnoticed:  # changes made at one time are noticed as one
            arcs = np.union1d(arcs, self._unnoticed[now][0])
        else:
            self._clock.changes.add(now + self._plane.setup.detection, partial(self._notice, now))
        links = self._plane.links[arcs]
        links["loss"], links["up"] = 0, links["up"] & (now >= self._closes_at[arcs])
        self._unnoticed[now] = arcs, links, 0.0 if self.times[-1:] == [now] else NEWS

    def _notice(self, changed_at: float) -> None:
        arcs, links, least = self._unnoticed.pop(changed_at)
        self._plane.notice(arcs, links, self._clock.now)
        news = np.sort(arcs[_differ(links, self._told[arcs], least)])
        self._told[news] = self._plane.known[news]
        for port in (self._ports[arc] for arc in news.tolist()):
            if self._clock.now < self._closes_at[port.arc] and self._plane.links["up"][port.arc]:
                self._drain(port)
            else:
                port.router.protocol.port_changed(port)

    def _drain(self, port: Port) -> None:
        """A router that gives up a closing port, and has no other way yet, keeps using it."""
        routes = port.router.routes
        before = routes.copy()
        port.router.protocol.port_changed(port)
        emptied = routes.sum(axis=1) == 0
        routes[emptied] = before[emptied]
        self._kept[port.arc] = emptied | self._kept.get(port.arc, False)


def _differ(these: np.ndarray, those: np.ndarray, share: float = 0.0) -> np.ndarray:
    """Which links differ in any field by more than a share. Two missing weights are equal."""
    differ = (these["up"] != those["up"]) | (np.isnan(these["weight"]) != np.isnan(those["weight"]))
    for field in "capacity", "delay", "weight", "loss":
        differ |= np.abs(these[field] - those[field]) > share * those[field]
    return differ
