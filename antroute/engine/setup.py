"""Everything about a run except its protocol, so that rivals meet the same world."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

import numpy as np

from antroute.network.buffers import USUAL_BUFFER, Buffer
from antroute.network.model import Network
from antroute.network.overrides import Override
from antroute.network.schedule import Schedule
from antroute.network.traffic import Traffic


class Stream(IntEnum):
    """What each of a seed's independent random streams is for."""

    PACKETS, DEMAND, FAILURES, LOSS, SPLITTING, ROUTING, DRIFT = range(7)


@dataclass(frozen=True)
class Episode:
    """A stretch of time after an event, to be reported as an incident."""

    label: str
    start: float
    end: float
    optimal_delay: float | None = None
    optimal_peak: float | None = None


@dataclass(frozen=True, eq=False)
class Setup:
    network: Network
    traffic: Traffic
    duration: float
    warmup: float = 0.0
    seed: int = 1
    overrides: Sequence[Override] = ()
    schedule: Schedule | None = None
    episodes: Sequence[Episode] = ()
    steps: Sequence[float] = ()  # when a matrix of traffic starts or stops
    engine: str = "packet"
    buffer: Buffer = USUAL_BUFFER
    router_buffer: float = math.inf  # bits shared by a router's ports
    hop_limit: int = 64
    ttl: float = math.inf  # seconds
    detection: float = 0.03
    resolution: float = 0.1  # of the time series
    watched_arcs: Sequence[int] = ()  # those that get a time series of their own

    @cached_property
    def steady(self) -> Schedule:
        """The links' values beneath the overrides, even if they never change."""
        return self.schedule or Schedule(self.network)

    @cached_property
    def grid(self) -> np.ndarray:
        """The times that bound the intervals of the series."""
        starts = np.arange(0, self.duration * (1 - 1e-9), self.resolution).round(9)
        return np.append(starts, self.duration)
