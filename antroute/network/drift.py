"""Values that swing about their mean, in a cycle or at random."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from antroute.errors import InputError

STEPS = 64  # in a period
MOST_STEPS = 1_000_000
MOST_FACTORS = 30_000_000
NUDGE = 1e-6  # of a step, so that rounding cannot put its start in the step before


@dataclass(frozen=True, eq=False)
class Swing:
    """A factor for each of some routers or links, which is constant through each step of time."""

    step: float  # seconds
    factors: np.ndarray  # by step and item; after the last row they begin again

    def at(self, time: float) -> np.ndarray:
        """Every item's factor."""
        return self.factors[int(time / self.step + NUDGE) % len(self.factors)]

    def times(self, until: float) -> np.ndarray:
        """When the factors change, before a time."""
        return np.arange(1, math.ceil(until / self.step - NUDGE)) * self.step

    def integral(self, times: np.ndarray, items: np.ndarray) -> np.ndarray:
        """Each item's factor, summed over the seconds up to its time."""
        steps, part = np.divmod(times / self.step, 1)
        cycles, rows = np.divmod(steps.astype(np.int64), len(self.factors))
        whole = cycles * self._sums[-1, items] + self._sums[rows, items]
        return (whole - (1 - part) * self.factors[rows, items]) * self.step

    @cached_property
    def _sums(self) -> np.ndarray:
        return np.cumsum(self.factors, axis=0)


def cycle(
    items: int, amount: float, period: float, stagger: float, random: np.random.Generator
) -> Swing:
    """Sines, each of which lags by a random part of the share `stagger` of a period."""
    phases = (np.arange(STEPS)[:, None] + 0.5) / STEPS - stagger * random.random(items)
    return Swing(period / STEPS, 1 + amount * np.sin(2 * np.pi * phases))


def wander(
    items: int, amount: float, memory: float, duration: float, random: np.random.Generator
) -> Swing:
    """Ornstein–Uhlenbeck processes, settled from the start, and squeezed into 1 ± `amount`."""
    step, kept = memory / STEPS, math.exp(-1 / STEPS)
    walk = random.standard_normal((count_steps(step, duration, items), items))
    walk[1:] *= math.sqrt(1 - kept**2)
    for row in range(1, len(walk)):
        walk[row] += kept * walk[row - 1]
    return Swing(step, 1 + amount * np.tanh(walk, out=walk))


def product(swings: Sequence[Swing], duration: float) -> Swing:
    """Several swings of the same items at once, in the shortest of their steps."""
    if len(swings) == 1:
        return swings[0]
    step = min(swing.step for swing in swings)
    middles = (np.arange(count_steps(step, duration, swings[0].factors.shape[1])) + 0.5) * step
    rows = (s.factors[(middles / s.step).astype(int) % len(s.factors)] for s in swings)
    return Swing(step, np.asarray(math.prod(rows)))


def count_steps(step: float, duration: float, items: int = 1) -> int:
    """How many steps a run takes. Too many to make, or to hold for each item, are refused."""
    most = min(MOST_STEPS, MOST_FACTORS // items)
    if duration / step > most:
        raise InputError(
            f"the run lasts {duration / step / STEPS:,.0f} periods, and the limit here is "
            f"{most // STEPS:,}; lengthen `period` or shorten `duration`"
        )
    return math.ceil(duration / step)
