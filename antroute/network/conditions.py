"""What happens to links over time, and the state that it leaves them in."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from antroute.network.model import Network

LINK = np.dtype(
    [("capacity", "f8"), ("delay", "f8"), ("weight", "f8"), ("loss", "f8"), ("up", "?")], align=True
)


@dataclass(frozen=True, eq=False)
class Condition:
    """Some arcs have other values, by field of `LINK`, from `start` until `end`.

    Conditions may overlap. For each field the latest to start wins, so a link that two failures
    cover is down until both are over. No router is told of `loss`: a loss of 1 is a silent failure.
    """

    arcs: np.ndarray
    values: dict[str, float]
    start: float
    end: float = math.inf


def link_state(network: Network, conditions: Iterable[Condition], time: float) -> np.ndarray:
    """Every arc's `LINK` values at a time."""
    links = np.zeros(network.arcs, LINK)
    links["capacity"], links["delay"] = network.capacity, network.delay
    links["weight"], links["up"] = network.weight, True
    active = (condition for condition in conditions if condition.start <= time < condition.end)
    for condition in sorted(active, key=lambda condition: condition.start):
        for field, value in condition.values.items():
            links[field][condition.arcs] = value
    return links


def change_times(conditions: Iterable[Condition], until: float) -> list[float]:
    """When a condition starts or ends, after time 0 and before `until`."""
    times = {time for condition in conditions for time in (condition.start, condition.end)}
    return sorted(time for time in times if 0 < time < until)


def link_states(
    network: Network, conditions: Sequence[Condition], until: float
) -> Iterator[tuple[float, np.ndarray]]:
    """Each of the `change_times`, with the state from then on."""
    coming = sorted(conditions, key=lambda condition: condition.start)[::-1]
    active: list[Condition] = []
    for time in change_times(conditions, until):
        while coming and coming[-1].start <= time:
            active.append(coming.pop())
        active = [condition for condition in active if condition.end > time]
        yield time, link_state(network, active, time)


def with_links(network: Network, links: np.ndarray) -> Network:
    """The network with these capacities, delays and weights."""
    capacity, delay, weight = (links[key].copy() for key in ("capacity", "delay", "weight"))
    return replace(network, capacity=capacity, delay=delay, weight=weight)


def usable_capacity(links: np.ndarray) -> np.ndarray:
    """Capacity by arc, with 0 where nothing gets through."""
    return np.where(links["up"] & (links["loss"] < 1), links["capacity"], 0.0)
