"""Hello and BFD messages, by which a router notices a link that has failed silently."""

import math
from collections.abc import Sequence
from typing import Any, Self

from pydantic import model_validator

from antroute.engine.router import Port, Process, Protocol, Router
from antroute.errors import InputError
from antroute.settings import Count, Seconds, Timer

HELLO_BYTES = 68  # OSPF's, with one neighbour, over IP
BFD_BYTES = 52  # over UDP and IP


class Neighbourly(Protocol):
    """A protocol that uses a port only while it is up and its neighbour is heard from."""

    class Options(Protocol.Options):
        hello: Timer | None = 10.0
        dead: Timer = 40.0
        bfd: Timer | None = None  # its interval; it then stands in for the hellos
        bfd_multiplier: Count = 3
        up_hold: Seconds = 0.0  # how long a link must have been back before it is used

        @model_validator(mode="after")
        def _dead_after_hello(self) -> Self:
            if self.hello and not self.bfd and self.dead <= self.hello:
                raise InputError("`dead` must be longer than `hello`; four times is usual")
            return self

    def __init__(self, router: Router, options: Any) -> None:
        super().__init__(router, options)
        self.usable = [port.up for port in router.ports]
        self._up = self.usable.copy()
        self._usable_from = [0.0 if up else math.inf for up in self._up]
        self._heard = [0.0 for _ in router.ports]
        self._patience = options.bfd * options.bfd_multiplier if options.bfd else options.dead
        if options.bfd or options.hello:
            for port in router.ports:
                self.env.process(self._greet(port))
                self.env.process(self._listen(port))

    def neighbour_changed(self, port: Port, was_usable: bool) -> None:
        """Called when `usable[port.index]` or the port's values have changed."""

    def usable_ports(self) -> Sequence[Port]:
        return [port for port in self.router.ports if self.usable[port.index]]

    def port_changed(self, port: Port) -> None:
        was_up, self._up[port.index] = self._up[port.index], port.up
        if port.up and not was_up:
            self._heard[port.index] = self.env.now + port.delay
        # New values for a link that has fallen silent do not bring it back.
        self._set_alive(port, port.up and (self._alive(port) or not was_up))

    def _greet(self, port: Port) -> Process:
        bfd, random = self.options.bfd, self.router.random
        interval, size = (bfd, BFD_BYTES) if bfd else (self.options.hello, HELLO_BYTES)
        yield self.env.timeout(interval * random.random())
        while True:
            port.send(size).callbacks.append(
                lambda hop: hop.value and port.neighbour.protocol._hear(port.far_end)
            )
            # BFD shortens each interval by up to a quarter, so that routers do not synchronise.
            yield self.env.timeout(interval * random.uniform(0.75, 1) if bfd else interval)

    def _hear(self, port: Port) -> None:
        self._heard[port.index] = self.env.now
        if not self._alive(port) and port.up:
            self._set_alive(port, True)

    def _listen(self, port: Port) -> Process:
        self._heard[port.index] = port.delay  # the first greeting cannot come sooner
        while True:
            left = self._heard[port.index] + self._patience - self.env.now
            if left <= 1e-9 and self._alive(port):
                self._set_alive(port, False)
            yield self.env.timeout(left if left > 1e-9 else self._patience)

    def _alive(self, port: Port) -> bool:
        return self._usable_from[port.index] < math.inf

    def _set_alive(self, port: Port, alive: bool) -> None:
        if not alive:
            self._usable_from[port.index] = math.inf
        elif not self._alive(port):
            self._usable_from[port.index] = due = self.env.now + self.options.up_hold
            if self.options.up_hold:
                self.env.at(due).callbacks.append(lambda _: self._review(port))
        self._review(port)

    def _review(self, port: Port) -> None:
        usable = self.env.now >= self._usable_from[port.index]
        was_usable, self.usable[port.index] = self.usable[port.index], usable
        self.neighbour_changed(port, was_usable)
