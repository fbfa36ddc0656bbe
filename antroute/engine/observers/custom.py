"""A user's own measurements."""

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import count
from numbers import Real
from typing import Any

import numpy as np

from antroute.engine.clock import Clock
from antroute.errors import InputError

MOST_VALUES = 10_000_000


class Observer:
    """Looks at a simulation at regular times. Subclass it, and write `observe`."""

    interval: float | None = None
    """Seconds between looks. By default, the scenario's `resolution`."""

    def observe(self, simulation: Any) -> Mapping[str, float] | None:
        """Read `simulation`, a `Simulation`, without changing it.

        The numbers returned, by name, become a row of the table "observed".
        """
        raise NotImplementedError


class CustomObservers:
    def __init__(self, clock: Clock, observers: Sequence[Observer], simulation: Any) -> None:
        self._clock, self._simulation = clock, simulation
        self._names: dict[str, int] = {}
        self._values: list[tuple[float, int, float]] = []
        for observer in observers:
            interval = (
                clock.plane.setup.resolution if observer.interval is None else observer.interval
            )
            if not (isinstance(interval, Real) and interval >= 1e-6):
                raise InputError(
                    f"{type(observer).__name__}.interval: give seconds, not {interval!r}"
                )
            times = map(partial(_multiple, interval), count(1))
            clock.observations.each(times, partial(self._look, observer))

    def arrays(self) -> dict[str, np.ndarray]:
        """Fields of a `Trace`."""
        names = np.array(list(self._names), str)
        return {"observed_names": names, "observed": np.array(self._values).reshape(-1, 3)}

    def _look(self, observer: Observer) -> None:
        for name, value in (observer.observe(self._simulation) or {}).items():
            if not isinstance(value, Real | np.bool_):
                raise InputError(
                    f"{type(observer).__name__}: {name!r} is {value!r:.60}; give a number"
                )
            column = self._names.setdefault(str(name), len(self._names))
            self._values.append((self._clock.now, column, float(value)))
        if len(self._values) > MOST_VALUES:
            raise InputError(
                f"observers gave over {MOST_VALUES:,} values; lengthen their `interval`"
            )


def _multiple(interval: float, number: int) -> float:
    return round(interval * number, 9)
