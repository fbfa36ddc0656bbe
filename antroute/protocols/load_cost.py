"""The ARPANET's revised metric, as the AntNet paper has it: a link's cost follows its load."""

from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from antroute.engine.router import Router
from antroute.jit import no_alloc
from antroute.record import Record
from antroute.settings import Count, Settings, Share, Timer


class LoadCostOptions(Settings):
    interval: Timer = 0.8  # between measurements
    decay: Share = 0.9  # of the exponential mean, for each interval
    blend: Share = 0.5  # the latest interval's weight beside that mean
    max_cost: Annotated[Count, Field(le=10**6)] = 20
    max_step: Count = 1


@dataclass(frozen=True, eq=False)
class LoadCost(Record):
    links: np.ndarray
    meters: np.ndarray
    read: np.ndarray  # the meters at the last measurement
    smoothed: np.ndarray
    costs: np.ndarray  # by port
    decay: float
    blend: float
    max_cost: float
    max_step: float

    @classmethod
    def of(cls, router: Router, options: Any) -> "LoadCost":
        ports = len(router.ports)
        state = router.links, router.meters, router.meters.copy(), np.zeros(ports), np.ones(ports)
        return cls(*state, options.decay, options.blend, options.max_cost, options.max_step)


@no_alloc
def measure(load: LoadCost) -> bool:
    """Move each port's cost toward its load since the last call. Says whether any has moved."""
    moved = False
    for port in range(len(load.costs)):
        meter, read = load.meters[port], load.read[port]
        sending = (meter["accepted"] - read["accepted"]) / load.links[port]["capacity"]
        waited = meter["waited"] - read["waited"]
        read["accepted"], read["waited"] = meter["accepted"], meter["waited"]
        # In an M/M/1 queue, the share of its time that a packet spends waiting is the utilisation.
        busy = 1 - sending / waited if 0 < sending < waited else 0.0
        load.smoothed[port] += (1 - load.decay) * (busy - load.smoothed[port])
        busy = load.blend * busy + (1 - load.blend) * load.smoothed[port]
        wanted = min(1 + np.floor(load.max_cost * busy), load.max_cost)
        step = min(max(wanted - load.costs[port], -load.max_step), load.max_step)
        load.costs[port] += step
        moved |= step != 0
    return moved
