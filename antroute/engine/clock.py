"""A SimPy environment that keeps a data plane at its own time."""

import math
from collections.abc import Callable, Iterable, Iterator
from heapq import heapify, heappop, heappush, heapreplace
from itertools import count
from types import SimpleNamespace
from typing import Any

import numpy as np
import simpy
from simpy.events import NORMAL, EventPriority

from antroute.engine.plane import ARRIVED, Plane
from antroute.engine.swarm import CALLING, ENDED, FAILED, Swarm
from antroute.errors import InputError

# At any one time, observers look first. Then the world changes, and then SimPy's processes run.
OBSERVE, CHANGE = EventPriority(-2), EventPriority(-1)

_blank = object.__new__
_STARTED: Any = SimpleNamespace(_ok=True, _value=None)
_NEVER: Any = math.inf, NORMAL, 0, None


class Hop(simpy.Event):
    """A control message crossing one link. Its value is whether it arrived."""

    ticket: int
    processing: float


class Clock(simpy.Environment):
    """Whenever a process runs, the data plane has been advanced to `now`."""

    def __init__(self, plane: Plane) -> None:
        super().__init__(0.0)
        self.plane = plane
        self.observations, self.changes = Agenda(self, OBSERVE), Agenda(self, CHANGE)
        self.to_follow = 0  # how many of the next ants to sample
        self.followed: dict[simpy.Process | None, int] = {}
        self.sightings: list[tuple[int, int, float, float]] = []  # ant, arc, departure, arrival
        self.on_change: Callable[[], None] | None = None  # for a shortcut that skips quiet times
        self.routers: list[Any] = []
        self.swarm: Swarm | None = None  # of compiled walks, once there are any
        self.walk_time = np.zeros(1)  # `now`, where a walk can read it
        self._trips: dict[int, simpy.Event] = {}  # by ant
        self._escorts: dict[int, simpy.Process | None] = {}  # of the followed ones

    def launch(self, ant: Any) -> simpy.Process:
        """Start an ant's process, and note its every hop if it is among those sampled.

        A `trip` only sets off and waits, so it begins here, without an event to start it.
        """
        is_trip = getattr(ant, "gi_code", None) is Clock.trip.__code__
        process = _blank(simpy.Process) if is_trip else simpy.Process(self, ant)
        if self.to_follow:
            self.followed[process], self.to_follow = len(self.followed), self.to_follow - 1
        if is_trip:
            process.env, process.callbacks, process._generator = self, [], ant
            caller = self._active_proc
            process._resume(_STARTED)
            self._active_proc = caller
        return process

    def note_change(self) -> None:
        """A link or the traffic has just changed."""
        if self.on_change:
            self.on_change()

    def hop(self, arc: int, bits: float, priority: bool, processing: float) -> Hop:
        """Send a message. The event is set up by hand, as this runs for every hop of every ant."""
        hop = _blank(Hop)
        hop.env, hop.callbacks, hop._ok, hop._value = self, [], True, False
        hop.processing = processing
        hop.ticket, due = self.plane.send(arc, bits, priority, self._now)
        heappush(self._queue, (due + processing, NORMAL, next(self._eid), hop))
        if self._active_proc in self.followed:
            self.sightings.append((self.followed[self._active_proc], arc, self._now, due))
        return hop

    def gather(self) -> Swarm:
        """The swarm, which is made when it is first needed."""
        self.swarm = self.swarm or Swarm(self.plane, self.walk_time)
        return self.swarm

    def trip(self, kind: int, router: int, aim: int, mode: int) -> Iterator[simpy.Event]:
        """The process of an ant whose walk is compiled."""
        swarm: Any = self.swarm
        ant = swarm.launch(kind, router, aim, mode, self._now, True)
        if self._active_proc in self.followed:
            swarm.flight.ants["followed"][ant], self._escorts[ant] = True, self._active_proc
        self._trips[ant] = end = simpy.Event(self)
        yield end

    def errand(self, kind: int, router: int, aim: int, mode: int) -> None:
        """Start a compiled walk that nothing waits for."""
        swarm: Any = self.swarm
        swarm.launch(kind, router, aim, mode, self._now, False)

    def at(self, time: float, priority: EventPriority = NORMAL) -> simpy.Event:
        """An event at exactly this time, which a timeout could miss by a rounding error."""
        event = simpy.Event(self)
        event._ok, event._value = True, None
        heappush(self._queue, (time, priority, next(self._eid), event))
        return event

    def run_to(self, until: float) -> None:
        """Play every event before a time, and let the observers see that time."""
        self._play(until)
        self.plane.advance(until)
        self._now = until
        self.observations.call_due()

    def step(self) -> None:
        """SimPy's own, with the data moved up to the event."""
        end = self.plane.setup.duration
        if not self._play(math.nextafter(end, math.inf), once=True):
            raise InputError(f"the run ends at {end:g} s; lengthen `duration`")

    def run(self, until: Any = None) -> Any:
        """SimPy's own. Without `until` it goes to the end of the run."""
        if isinstance(until, simpy.Event):
            return super().run(until)
        end = self.plane.setup.duration
        if not self._now <= (until := end if until is None else until) <= end:
            raise InputError(
                f"cannot run to {until:g} s; give a time from {self._now:g} to {end:g} s"
            )
        return self.run_to(until)

    def retime_hops(self) -> None:
        """Bring messages forward after a link has become faster."""
        for place, (time, _, order, event) in enumerate(self._queue):
            if type(event) is Hop:
                due = max(self.plane.due(event.ticket) + event.processing, self.now)
                self._queue[place] = min(time, due), NORMAL, order, event
        heapify(self._queue)
        if self.swarm:
            self.swarm.retime(self._now)

    def _play(self, until: float, once: bool = False) -> bool:
        """Play the events before a time, each with the data moved up to it. With `once`, stop
        after the first, and say whether there was one."""
        queue, step = self._queue, super().step
        advance, collect = self.plane.advance, self.plane.collect
        while True:
            time, _, order, event = queue[0] if queue else _NEVER
            swarm = self.swarm if time > self._now else None
            if swarm and (ant := swarm.play(time if time < until else until)):
                self._attend(swarm, ant)
                continue
            if time >= until:
                return False
            if type(event) is Hop:
                outcome, self._now = collect(event.ticket, event.processing, time), time
                if outcome >= 0:  # it was overtaken
                    heapreplace(queue, (outcome, NORMAL, order, event))
                    continue
                event._value = outcome == ARRIVED
            elif time > self._now:
                advance(time)
            elif type(event) is simpy.Process and event._ok and not (event.callbacks or once):
                ended: Any = heappop(queue)[3]  # nothing waits for it
                ended.callbacks = None
                continue
            step()
            if once:
                return True

    def _attend(self, swarm: Swarm, ant: int) -> None:
        """Do in Python what a compiled walk has stopped for."""
        self._now, why = self.walk_time.item(), swarm.why()
        if why == ENDED:
            end = self._trips.pop(ant)
            end._ok, end._value = True, None
            for callback in end.callbacks:  # as SimPy's step would, without the trip to its queue
                callback(end)
        elif why == CALLING:
            self.routers[~swarm.flight.step["arc"].item()].protocol.called()
        elif why == FAILED:
            raise RuntimeError("a compiled rule raised an error, or chose a port that is not there")
        elif self._escorts[ant] in self.followed:
            arc, due = swarm.flight.step["arc"].item(), swarm.flight.sent["due"].item()
            self.sightings.append((self.followed[self._escorts[ant]], arc, self._now, due))


class Agenda:
    """Calls to make at set times. However many they are, they barely lengthen SimPy's queue."""

    def __init__(self, clock: Clock, priority: EventPriority) -> None:
        self._clock, self._priority, self._order = clock, priority, count()
        self._calls: list[tuple[float, int, Callable[[], object]]] = []
        self._alarms: set[float] = set()

    def add(self, time: float, action: Callable[[], object]) -> None:
        heappush(self._calls, (time, next(self._order), action))
        self._set_alarm()

    def each(self, times: Iterable[float], action: Callable[[], object]) -> None:
        """Call `action` at each of some rising times, which are drawn one by one."""
        coming = iter(times)

        def call() -> None:
            action()
            if (time := next(coming, None)) is not None:
                self.add(time, call)

        if (first := next(coming, None)) is not None:
            self.add(first, call)

    def call_due(self, alarm: simpy.Event | None = None) -> None:
        calls, now = self._calls, self._clock._now
        while calls and calls[0][0] <= now:
            heappop(calls)[2]()
        if alarm:
            self._alarms.discard(now)
        if calls:
            self._set_alarm()

    def _set_alarm(self) -> None:
        if (time := self._calls[0][0]) not in self._alarms:
            self._alarms.add(time)
            self._clock.at(time, self._priority).callbacks.append(self.call_due)
