"""The ants that are on their way, as compiled generators, and the loop that carries them.

It plays their hops in order of time, between SimPy's events, and comes back to Python only when
an ant has something to tell it.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from antroute.engine.plane import ARRIVED, Plane
from antroute.errors import InputError
from antroute.jit import inline, no_alloc
from antroute.native import EXHAUSTED, RETURNED, address_of, call
from antroute.network import heap
from antroute.record import Record

NOBODY = 0  # this ant is never given out
WAITING = -1  # the ticket of an ant that is at a router
CALLING, SEEN, ENDED, FAILED = range(4)  # why the loop has stopped at an ant

# What an ant yields. A negative `arc` calls on the router numbered `~arc`.
STEP = np.dtype(
    [("arc", "i8"), ("bits", "f8"), ("processing", "f8"), ("priority", "?")], align=True
)
SENT = np.dtype([("ticket", "i8"), ("due", "f8")])

ANT = np.dtype(
    [
        *((address, "i8") for address in ("kit", "frame", "resume")),
        ("kind", "i8"),
        ("next", "i8"),  # among the idle ants of its kind
        ("ticket", "i8"),
        ("processing", "f8"),
        ("awaited", "?"),  # by a process
        ("followed", "?"),
    ],
    align=True,
)
KIND = np.dtype([("begin", "i8"), ("idle", "i8")])
HEAD = np.dtype([("size", "i8"), ("why", "i8")])
MOST_KINDS = 16


@dataclass(frozen=True, eq=False)
class Flight(Record):
    ants: np.ndarray
    kinds: np.ndarray
    head: np.ndarray
    times: np.ndarray  # with `queue`, a heap
    queue: np.ndarray
    latest: np.ndarray  # by arc, when the last ant to enter it is due
    now: np.ndarray
    step: np.ndarray
    sent: np.ndarray
    outcome: np.ndarray
    plane: int  # the addresses of its state, and of its kernels
    send: int
    collect: int


class Swarm:
    def __init__(self, plane: Plane, now: np.ndarray) -> None:
        self._plane, self._count = plane, 1
        self._kinds: list[Callable[[], tuple[Any, ...]]] = []
        self._belongings: list[tuple[Any, ...]] = []  # kept alive for the compiled code
        self.flight = flight = Flight(
            ants=np.zeros(1, ANT),
            kinds=np.zeros(MOST_KINDS, KIND),
            head=np.zeros(1, HEAD),
            times=np.zeros(1),
            queue=np.zeros(1, np.int64),
            latest=np.zeros(len(plane.links)),
            now=now,
            step=np.zeros(1, STEP),
            sent=np.zeros(1, SENT),
            outcome=np.zeros(1),
            **self._addresses(),
        )
        self.play, self._launch = flight.bind(play), flight.bind(launch)
        self.why = flight.head["why"].item

    def add_kind(self, begin: int, resume: int, size: int, new_kit: Callable[[], Record]) -> int:
        """A generator, by its two addresses and its size. Each of its ants gets a kit."""
        if len(self._kinds) == MOST_KINDS:
            raise InputError(f"a protocol may have at most {MOST_KINDS} kinds of compiled walk")
        self.flight.kinds["begin"][len(self._kinds)] = begin
        self._kinds.append(lambda: (new_kit(), np.zeros(size // 8 + 1), resume))
        return len(self._kinds) - 1

    def launch(self, kind: int, router: int, aim: int, mode: int, now: float, awaited: bool) -> int:
        """Start an ant, whose generator is given its kit, `router`, `aim` and `mode`."""
        while (ant := self._launch(kind, router, aim, mode, now, awaited)) == NOBODY:
            self._breed(kind)
        return ant

    def reconnect(self) -> None:
        """Follow a plane that has exchanged its kernels for others."""
        self.flight.update(**self._addresses())

    def retime(self, now: float) -> None:
        """Bring ants forward after a link has become faster."""
        flight, size = self.flight, self.flight.head["size"][0]
        times, queue = flight.times[:size], flight.queue[:size]
        for place, ant in enumerate(flight.ants[queue]):
            if ant["ticket"] != WAITING:
                due = max(self._plane.due(ant["ticket"]) + ant["processing"], now)
                times[place] = min(times[place], due)
        order = np.argsort(times, kind="stable")  # what is sorted is a heap
        times[:], queue[:] = times[order], queue[order]

    def _breed(self, kind: int) -> None:
        flight, number = self.flight, self._count
        if number == len(flight.ants):
            names = "ants", "times", "queue"
            flight.update(**{name: np.resize(getattr(flight, name), 2 * number) for name in names})
        kit, frame, resume = self._kinds[kind]()
        flight.ants[number] = int(kit), frame.ctypes.data, resume, kind, NOBODY, 0, 0, False, False
        flight.kinds["idle"][kind], self._count = number, number + 1
        self._belongings.append((kit, frame))

    def _addresses(self) -> dict[str, Any]:
        bound = {name: vars(getattr(self._plane, name)) for name in ("send", "collect")}
        kernels = {name: address_of(own["overload"]) for name, own in bound.items()}
        return kernels | {"plane": int(bound["send"]["record"])}


@no_alloc
def launch(
    flight: Flight, kind: int, router: int, aim: int, mode: int, now: float, awaited: bool
) -> int:
    """Returns the ant, or NOBODY if none of its kind is idle."""
    number = flight.kinds[kind]["idle"]
    if number != NOBODY:
        ant = flight.ants[number]
        flight.kinds[kind]["idle"] = ant["next"]
        ant["ticket"], ant["awaited"], ant["followed"] = WAITING, awaited, False
        call(flight.kinds[kind]["begin"], ant["frame"], (ant["kit"], router, aim, mode))
        _wake_at(flight, number, now)
    return number


@no_alloc
def play(flight: Flight, until: float) -> int:
    """Play the hops before a time. Returns NOBODY, or the ant for which it has stopped early."""
    head = flight.head[0]
    while head["size"] and flight.times[0] < until:
        number, now = flight.queue[0], flight.times[0]
        head["size"] = heap.pop(flight.times, flight.queue, head["size"])
        ant, flight.now[0], outcome = flight.ants[number], now, ARRIVED
        if ant["ticket"] != WAITING:
            asked = flight.plane, ant["ticket"], ant["processing"], now
            call(flight.collect, flight.outcome.ctypes.data, asked)
            outcome = flight.outcome[0]
        if outcome >= 0:  # it was overtaken
            _wake_at(flight, number, outcome)
            continue
        status = EXHAUSTED
        if outcome == ARRIVED:
            status = call(ant["resume"], flight.step.ctypes.data, (ant["frame"],))
        if status != RETURNED:
            kind = flight.kinds[ant["kind"]]
            ant["next"], kind["idle"] = kind["idle"], number
            head["why"], telling = ENDED, ant["awaited"]
            if status != EXHAUSTED:
                head["why"], telling = FAILED, True
        elif flight.step[0]["arc"] < 0:
            ant["ticket"], head["why"], telling = WAITING, CALLING, True
            _wake_at(flight, number, now)
        else:
            _send(flight, number, now)
            head["why"], telling = SEEN, ant["followed"]
        if telling:
            return number
    return NOBODY


@inline
def _send(flight: Flight, number: int, now: float) -> None:
    ant, step, sent = flight.ants[number], flight.step[0], flight.sent[0]
    message = flight.plane, step["arc"], step["bits"], step["priority"], now
    call(flight.send, flight.sent.ctypes.data, message)
    ant["ticket"], ant["processing"] = sent["ticket"], step["processing"]
    due, before = sent["due"] + step["processing"], flight.latest[step["arc"]]
    if before * (1 - 1e-13) < due <= before:  # a heap may swap equals, and a link must not
        due = before * (1 + 3e-16)
    flight.latest[step["arc"]] = due
    _wake_at(flight, number, due)


@inline
def _wake_at(flight: Flight, number: int, time: float) -> None:
    head = flight.head[0]
    head["size"] = heap.push(flight.times, flight.queue, head["size"], time, number)
