"""What happens to links over time, and the state that it leaves them in."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from antroute.network.model import Network

LINK = np.dtype(
    [("capacity", "f8"), ("delay", "f8"), ("weight", "f8"), ("loss", "f8"), ("up", "?")], align=True
)


@dataclass(frozen=True, eq=False)
class Override:
    """Some arcs have other values, by field of `LINK`, from `start` until `end`.

    Overrides may overlap. For each field the latest to start wins, so a link that two failures
    cover is down until both are over. No router is told of `loss`: a loss of 1 is a silent failure.
    """

    arcs: np.ndarray
    values: dict[str, float]
    start: float
    end: float = math.inf


def link_state(
    network: Network, overrides: Iterable[Override], time: float, steady: np.ndarray | None = None
) -> np.ndarray:
    """Every arc's `LINK` values at a time, on top of `steady` ones or else the network's own."""
    links = np.zeros(network.arcs, LINK)
    links["capacity"], links["delay"] = network.capacity, network.delay
    links["weight"], links["up"] = network.weight, True
    if steady is not None:
        links[:] = steady
    active = (override for override in overrides if override.start <= time < override.end)
    for override in sorted(active, key=lambda override: override.start):
        for field, value in override.values.items():
            links[field][override.arcs] = value
    return links


def change_times(overrides: Iterable[Override], until: float) -> list[float]:
    """When an override starts or ends, after time 0 and before `until`."""
    times = {time for override in overrides for time in (override.start, override.end)}
    return sorted(time for time in times if 0 < time < until)


class Overrides:
    """Finds those in force at any time, however many there are."""

    def __init__(self, overrides: Sequence[Override]) -> None:
        self._overrides = overrides
        self._starts = np.array([override.start for override in overrides])
        self._ends = np.array([override.end for override in overrides])

    def at(self, time: float) -> list[Override]:
        in_force = np.flatnonzero((self._starts <= time) & (time < self._ends))
        return [self._overrides[index] for index in in_force.tolist()]


def with_links(network: Network, links: np.ndarray) -> Network:
    """The network with these capacities, delays and weights."""
    capacity, delay, weight = (links[key].copy() for key in ("capacity", "delay", "weight"))
    return replace(network, capacity=capacity, delay=delay, weight=weight)


def usable_capacity(links: np.ndarray) -> np.ndarray:
    """Capacity by arc, with 0 where nothing gets through."""
    return np.where(links["up"] & (links["loss"] < 1), links["capacity"], 0.0)
