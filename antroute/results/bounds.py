"""The best that any routing could do in a comparison, from the optimum that each run carries."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from antroute.engine.results import Run, Trace
from antroute.engine.setup import Episode


class Series(NamedTuple):
    """The optimum through a run. Entry i covers `time[i]` to `time[i + 1]`; NaN is no bound."""

    time: np.ndarray
    delay_mean_s: np.ndarray
    peak_utilisation: np.ndarray


@dataclass(frozen=True)
class Bounds:
    """The best that any routing could do between two times. None where it does not hold.

    Where seeds meet different traffic or links, it is the mean of their own bounds.
    """

    peak_utilisation: float | None = None
    """The least peak load of the worst state."""
    delay_mean_s: float | None = None
    """The least mean delay of each state, weighted by the traffic that has a path in it."""
    from_s: float = 0.0
    until_s: float = 0.0
    tolerance: float | None = None
    """The share by which either may differ from the true value."""
    _traces: tuple[Trace, ...] = field(default=(), repr=False, compare=False)

    @classmethod
    def of(cls, runs: Sequence[Run], start: float, stop: float) -> "Bounds":
        """The bounds of some `runs`, which were measured from `start` to `stop`."""
        runs = _one_a_seed(runs)
        return cls(
            _mean(run.optimal_peak_utilisation for run in runs),
            _mean(run.optimal_delay_s for run in runs),
            start,
            stop,
            max((run.optimum_tolerance or 0 for run in runs), default=0) or None,
            tuple(run.trace for run in runs),
        )

    @cached_property
    def series(self) -> Series | None:
        """Both bounds for each interval of the runs' time series. None for results in format 1."""
        if not self._traces:
            return None
        both = [(trace.optimal_delay_s, trace.optimal_peak_utilisation) for trace in self._traces]
        return Series(self._traces[0].time, *np.array(both).mean(axis=0))

    def to_dict(self) -> dict[str, Any]:
        """Everything but the series."""
        return {own.name: getattr(self, own.name) for own in fields(self) if own.compare}


def with_optima(episodes: Sequence[Episode], runs: Sequence[Run]) -> tuple[Episode, ...]:
    """Each episode with the mean, over the seeds, of its incidents' bounds."""
    runs = _one_a_seed(runs)
    return tuple(
        replace(
            episode,
            optimal_delay=_mean(run.incidents[event].optimal_delay_s for run in runs),
            optimal_peak=_mean(run.incidents[event].optimal_peak_utilisation for run in runs),
        )
        for event, episode in enumerate(episodes)
    )


def _one_a_seed(runs: Sequence[Run]) -> list[Run]:
    return [run for _, run in sorted({run.seed: run for run in runs}.items())]


def _mean(values: Iterable[float | None]) -> float | None:
    """None if any is. The mean of equal values is exactly that value."""
    known = np.array(list(values), float)
    if not len(known) or np.isnan(known).any():
        return None
    return float(known[0] + np.mean(known - known[0]))
