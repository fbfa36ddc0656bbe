"""A SimPy environment that keeps a data plane at its own time."""

from heapq import heapify, heappush, heapreplace

import simpy
from simpy.events import NORMAL

from antroute.engine.plane import ARRIVED, Plane


class Hop(simpy.Event):
    """A control message crossing one link. Its value is whether it arrived."""

    def __init__(self, env: "Clock", arc: int, bits: float, priority: bool, processing: float):
        # Set up by hand, as SimPy's own Timeout is: this runs for every hop of every ant.
        self.env, self.callbacks, self._ok, self._value = env, [], True, False
        self.processing = processing
        self.ticket, due = env.plane.send(arc, bits, priority, env._now)
        heappush(env._queue, (due + processing, NORMAL, next(env._eid), self))
        if env._active_proc in env.followed:
            env.sightings.append((env.followed[env._active_proc], arc, env._now, due))


class Clock(simpy.Environment):
    """Whenever a process runs, the data plane has been advanced to `now`."""

    def __init__(self, plane: Plane) -> None:
        super().__init__(0.0)
        self.plane = plane
        self.to_follow = 0  # how many of the next ants to sample
        self.followed: dict[simpy.Process | None, int] = {}
        self.sightings: list[tuple[int, int, float, float]] = []  # ant, arc, departure, arrival

    def follow(self, ant: simpy.Process) -> None:
        """Note every hop that this ant makes."""
        self.followed[ant] = len(self.followed)
        self.to_follow -= 1

    def at(self, time: float) -> simpy.Event:
        """An event at exactly this time, which a timeout could miss by a rounding error."""
        event = simpy.Event(self)
        event._ok, event._value = True, None
        heappush(self._queue, (time, NORMAL, next(self._eid), event))
        return event

    def run_to(self, until: float) -> None:
        """Play every event before a time."""
        queue, step = self._queue, self.step
        advance, collect = self.plane.advance, self.plane.collect
        while queue and queue[0][0] < until:
            time, _, order, event = queue[0]
            if type(event) is Hop:
                outcome = collect(event.ticket, event.processing, time)
                if outcome >= 0:  # it was overtaken
                    self._now = time
                    heapreplace(queue, (outcome, NORMAL, order, event))
                    continue
                event._value = outcome == ARRIVED
            elif time > self._now:
                advance(time)
            step()
        advance(until)
        self._now = until

    def retime_hops(self) -> None:
        """Bring messages forward after a link has become faster."""
        for place, (time, _, order, event) in enumerate(self._queue):
            if type(event) is Hop:
                due = max(self.plane.due(event.ticket) + event.processing, self.now)
                self._queue[place] = min(time, due), NORMAL, order, event
        heapify(self._queue)
