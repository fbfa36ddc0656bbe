"""A shortcut for the simulation: it skips the rounds of a network in which nothing changes."""

import numpy as np
import simpy

from antroute.engine.clock import Clock
from antroute.engine.router import Process
from antroute.protocols.trail.ports import GRAIN

STILL = 30  # ticks in which no port's load or toll changes, after which a lull begins
REST = 100  # ticks between the rounds that are still played


class Lull:
    """It watches the true loads and links, but only to tell when rounds would matter again."""

    def __init__(self, env: Clock, tick: float, skipping: bool) -> None:
        self._env, self._tick = env, tick
        self.stirred = np.zeros(1)  # when any router last saw a change
        self.end: simpy.Event | None = None  # during a lull
        if skipping:
            env.on_change = self.stir
            env.process(self._watch())

    def stir(self) -> None:
        self.stirred[0] = self._env.now
        if self.end:
            self.end.succeed()
            self.end = None

    def rest(self) -> simpy.Event:
        """During a lull, the wait for the next round that is played."""
        return self._env.any_of([self._env.timeout(REST * self._tick), *filter(None, [self.end])])

    def _watch(self) -> Process:
        env, tick, plane = self._env, self._tick, self._env.plane
        accepted, signalled, usual_bits = plane.meters["accepted"], plane.control_bits, 0.0
        while True:
            began, bits, carried = env.now, signalled[0], accepted.copy()
            yield env.timeout(STILL * tick)
            earlier_bits, usual_bits = usual_bits, (signalled[0] - bits) / STILL
            signalling_steady = abs(usual_bits - earlier_bits) <= 0.03 * usual_bits
            if self.stirred[0] > began or plane.links["loss"].any() or not signalling_steady:
                continue
            self.end, usual = env.event(), (accepted - carried) / STILL
            allowed = GRAIN * tick * plane.links["capacity"]
            while self.end:
                bits, expected = signalled[0], accepted + usual
                yield env.timeout(tick)
                signalled[0] = bits + usual_bits  # the overhead counts what is skipped
                moved = (np.abs(accepted - expected) > allowed).any()
                if moved or self.stirred[0] > began:
                    self.stir()
