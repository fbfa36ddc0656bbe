"""Everything about a run except its protocol, so that rivals meet the same world."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

from antroute.network.model import Network
from antroute.network.overrides import Override
from antroute.network.traffic import Traffic


class Stream(IntEnum):
    """What each of a seed's independent random streams is for."""

    PACKETS, DEMAND, FAILURES, LOSS, SPLITTING, ROUTING = range(6)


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
    episodes: Sequence[Episode] = ()
    engine: str = "packet"
    buffer: int = 1000  # packets at a port, the one being sent included
    router_buffer: float = math.inf  # bits shared by a router's ports
    hop_limit: int = 64
    ttl: float = math.inf  # seconds
    detection: float = 0.03
    resolution: float = 0.1  # of the time series
