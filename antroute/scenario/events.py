"""A scenario's events, turned into overrides on arcs and episodes to report."""

import math
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from antroute.engine.setup import Episode, Stream
from antroute.errors import InputError, located, suggest
from antroute.network.model import Network
from antroute.network.overrides import (
    Override,
    Overrides,
    change_times,
    link_state,
    usable_capacity,
)
from antroute.network.paths import busiest_link
from antroute.network.schedule import Schedule
from antroute.scenario.keys.common import Link
from antroute.scenario.keys.events import EventSettings
from antroute.scenario.model import Scenario

MAX_OUTAGES = 100_000  # from all flapping and random events


class Places:
    """Finds the links that a scenario names, each as one of its arcs."""

    def __init__(self, scenario: Scenario, network: Network, demand: np.ndarray) -> None:
        self._network, self._groups, self._demand = network, scenario.groups, demand
        self.assumptions: list[str] = []

    def of(self, event: EventSettings) -> list[int]:
        network = self._network
        if event.node is not None:
            return np.flatnonzero(network.source == network.router(event.node)).tolist()
        if event.group is not None:
            return self.group(event.group)
        named = [event.link] if event.link else event.links
        return network.links.tolist() if named is None else self.links(named)

    def group(self, name: str) -> list[int]:
        if name not in self._groups:
            remedy = suggest(name, self._groups) if self._groups else "list it under [groups]"
            raise InputError(f"no group {name!r}; {remedy}")
        return self.links(self._groups[name])

    @cached_property
    def _busiest(self) -> int:
        return busiest_link(self._network, self._demand)

    def links(self, named: list[Link]) -> list[int]:
        """Each once, however often and from whichever end it is named."""
        arcs = [arc for link in named for arc in self.arcs(link)]
        return list(dict.fromkeys(min(arc, int(self._network.reverse[arc])) for arc in arcs))

    def arcs(self, link: Link) -> list[int]:
        """Those that lead from the first router named to the second."""
        if link == "busiest":
            return [self._busiest]
        network, (one, other, *which) = self._network, link
        arcs = network.joining(network.router(one), network.router(other))
        if not arcs:
            ends = network.target[network.source == network.router(one)]
            neighbours = dict.fromkeys(network.names[end] for end in ends)
            raise InputError(
                f"no link joins {one!r} and {other!r}; {one!r} has links to "
                f"{', '.join(neighbours) or 'nobody'}"
            )
        if not which and len(arcs) > 1:
            self.assumptions.append(
                f"{len(arcs)} links join {one} and {other}, and the first is meant. "
                'A third item, such as 2 or "all", names others.'
            )
        choices = {"all": arcs} | {str(n): [arc] for n, arc in enumerate(arcs, 1)}
        if (choice := which[0].lower() if which else "1") not in choices:
            raise InputError(
                f"{choice!r} is none of the parallel links; {suggest(choice, choices)}"
            )
        return choices[choice]


class Timetable:
    def __init__(self, scenario: Scenario, network: Network, places: Places) -> None:
        self._scenario, self._network = scenario, network
        self._events: list[tuple[EventSettings, list[int]]] = []
        self.fixed: list[Override] = []  # the same for every seed
        outages = 0.0
        for number, event in enumerate(scenario.events, 1):
            with located(f"events[{number}]"):
                links = places.of(event)
                self._events.append((event, links))
                if (outages := outages + self._outages(event, links)) > MAX_OUTAGES:
                    raise InputError(
                        f"about {outages:,.0f} outages pass the limit of {MAX_OUTAGES:,}; "
                        "space them out"
                    )
                self.fixed += self._fixed_overrides(event, links)
        self.seeded = any(event.mtbf for event in scenario.events)

    def capacities(self, schedule: Schedule) -> list[np.ndarray]:
        """The distinct usable capacities that the schedule and the fixed overrides give."""
        duration, fixed = self._scenario.duration, Overrides(self.fixed)
        planned = schedule.times(duration, "up", "capacity").tolist()
        distinct: dict[bytes, np.ndarray] = {}
        for time in sorted({0.0, *change_times(self.fixed, duration), *planned}):
            links = link_state(self._network, fixed.at(time), time, schedule.links(time))
            capacity = usable_capacity(links)
            distinct[capacity.tobytes()] = capacity
        return list(distinct.values())

    def overrides(self, seed: int) -> list[Override]:
        drawn = (
            override
            for number, (event, links) in enumerate(self._events)
            for override in self._random_overrides(event, links, (seed, Stream.FAILURES, number))
        )
        return [*self.fixed, *drawn]

    def latest_overrides(self, seed: int) -> list[Override]:
        """Those of the last event alone."""
        (event, links), number = self._events[-1], len(self._events) - 1
        drawn = self._random_overrides(event, links, (seed, Stream.FAILURES, number))
        return [*self._fixed_overrides(event, links), *drawn]

    def episodes(self) -> list[Episode]:
        """Each event's time in force, cut short by the next event."""
        starts = [*sorted(event.at for event, _ in self._events), self._scenario.duration]
        return [
            Episode(
                event.name or self._label(event, links),
                event.at,
                min(self._end(event), starts[bisect_right(starts, event.at)]),
            )
            for event, links in self._events
        ]

    def _fixed_overrides(self, event: EventSettings, links: list[int]) -> Iterator[Override]:
        arcs, values = self._both_ways(links), _values(event)
        if event.kind == "open":
            yield Override(arcs, values, 0.0, event.at)
            yield Override(arcs, values, event.at + (event.duration or math.inf))
        elif event.every:
            for start in np.arange(event.at, self._end(event) - 1e-9, event.every).tolist():
                end = min(start + (event.duration or event.every / 2), event.until or math.inf)
                yield Override(arcs, values, start, end)
        elif event.kind in ("fail", "change", "repair"):
            yield Override(arcs, values, event.at, event.at + (event.duration or math.inf))

    def _random_overrides(
        self, event: EventSettings, links: list[int], seed: tuple[int, ...]
    ) -> Iterator[Override]:
        if not (event.mtbf and event.mttr):
            return
        for unit in _units(event, links):
            random, repaired = np.random.default_rng((*seed, *unit[:1])), event.at
            while (failed := repaired + random.exponential(event.mtbf)) < self._end(event):
                repaired = failed + random.exponential(event.mttr)
                yield Override(self._both_ways(unit), _values(event), failed, repaired)

    def _outages(self, event: EventSettings, links: list[int]) -> float:
        span = self._end(event) - event.at
        if event.mtbf and event.mttr:
            return len(_units(event, links)) * span / (event.mtbf + event.mttr)
        return span / (event.every or math.inf)

    def _end(self, event: EventSettings) -> float:
        return min(event.end, self._scenario.duration)

    def _both_ways(self, links: list[int]) -> np.ndarray:
        return np.union1d(links, self._network.reverse[links]).astype(np.int64)

    def _label(self, event: EventSettings, links: list[int]) -> str:
        if event.kind == "mark":
            return "mark"
        if event.options:
            return ", ".join(f"{key} set to {value}" for key, value in event.options.items())
        place = event.node or event.group
        if not place:
            place = self._network.link_name(links[0]) if len(links) == 1 else f"{len(links)} links"
        what = {
            "fail": "flapping" if event.every else "failure",
            "change": f"{' and '.join(event.changes)} change",
            "repair": "repair",
            "open": "opening",
            "random": "random failure",
        }[event.kind]
        return f"{'silent ' if event.silent else ''}{what} of {place}"


def _units(event: EventSettings, links: list[int]) -> list[list[int]]:
    """A node's links, or a group's, fail together; other links each on their own."""
    together = event.node is not None or event.group is not None
    return [links] if together else [[link] for link in links]


def _values(event: EventSettings) -> dict[str, float]:
    if event.kind == "repair":
        return {"up": True, "loss": 0.0}
    return event.changes or ({"loss": 1.0} if event.silent else {"up": False})
