"""A scenario made ready to run: its network read, traffic scaled and events placed."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable
from copy import copy
from dataclasses import replace
from functools import cached_property, lru_cache, partial
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from antroute.digests import digest
from antroute.engine.observers.custom import Observer
from antroute.engine.router import Routing
from antroute.engine.setup import Episode, Setup, Stream
from antroute.errors import InputError, located
from antroute.execution.user_code import naming_user_faults
from antroute.network import bounds, paths
from antroute.network.overrides import link_state, link_states, usable_capacity
from antroute.network.topology import load_network
from antroute.network.traffic import Traffic
from antroute.protocols.registry import find_protocol, load_class, protocol_file
from antroute.scenario.events import Places, Timetable
from antroute.scenario.keys.events import EventSettings
from antroute.scenario.keys.traffic import TrafficSettings
from antroute.scenario.model import Scenario
from antroute.scenario.optimum import Bounds
from antroute.scenario.remarks import on_metrics, on_units
from antroute.scenario.workload import Workload

USUAL_HOPS_PER_SECOND = 15e6  # only to warn of a long run
MAX_HOPS = 1e12  # in one packet run
MAX_WATCHED = 10_000_000  # rows of the watched links' series

_SOLUTIONS: dict[str, Any] = {}


class ResolvedScenario:
    def __init__(self, scenario: Scenario) -> None:
        self.scenario = scenario
        self._peaks: dict[str, tuple[float, float]] = {}
        with located(scenario.origin):
            self.protocols = {label: self._protocol(label) for label in scenario.protocols}
            links = scenario.network
            self.network = load_network(
                links.topology,
                base=scenario.base,
                capacity=links.capacity,
                default_capacity=links.default_capacity,
                delay=links.delay,
                default_delay=links.default_delay,
                capacity_unit=links.capacity_unit,
                delay_unit=links.delay_unit,
            )
            tables = enumerate(scenario.traffic, 1)
            self.workloads = [self._workload(*table) for table in tables]
            demand = np.sum([workload.shape() for workload in self.workloads], axis=0)
            self.places = Places(scenario, self.network, demand)
            self.timetable = Timetable(scenario, self.network, self.places)
            for workload in self.workloads:
                if workload.settings.load_basis == "after-events":
                    workload.scale_to_load(self._worst_peak_utilisation)
            self.observers = [self._observer(kind) for kind in scenario.observers]
            self._watched_arcs = self._watched()
            self._check_option_changes()
            self._refuse_endless()

    def with_event(self, event: EventSettings) -> "ResolvedScenario":
        """A copy with one more event. Its traffic keeps its scale."""
        return self._amended(events=[*self.scenario.events, event])

    def with_traffic(self, table: TrafficSettings) -> "ResolvedScenario":
        """A copy with one more table of traffic."""
        amended = self._amended(traffic=[*self.scenario.traffic, table])
        amended.workloads = [*self.workloads, amended._workload(len(self.workloads) + 1, table)]
        if table.load_basis == "after-events":
            amended.workloads[-1].scale_to_load(self._worst_peak_utilisation)
        return amended

    def until(self, time: float) -> "ResolvedScenario":
        """As if the run ended at this time, with the same traffic up to then."""
        if time >= self.scenario.duration or time <= self.scenario.warmup:
            return self
        events = [event for event in self.scenario.events if event.at < time]
        return self._amended(duration=time, events=events)

    def _amended(self, **values: Any) -> "ResolvedScenario":
        amended = copy(self)
        for name in vars(self):
            if isinstance(getattr(type(self), name, None), cached_property):
                delattr(amended, name)
        amended.scenario = self.scenario.model_copy(update=values)
        if "duration" not in values:
            Scenario.read(dict(amended.scenario))  # refuses what comes after the end
        amended.timetable = Timetable(amended.scenario, self.network, self.places)
        return amended

    def option_changes(
        self, label: str, events: Iterable[EventSettings] | None = None
    ) -> list[tuple[float, dict[str, Any]]]:
        """When events give a protocol which options. One that names no protocol is for all that
        have its options."""
        known = self.protocols[label][0].Options.model_fields
        return [
            (event.at, event.options)
            for event in (self.scenario.events if events is None else events)
            if event.options
            and (
                event.protocol == label
                if event.protocol
                else all(key.lower() in known for key in event.options)
            )
        ]

    @property
    def assumptions(self) -> list[str]:
        """A sentence for each thing that the inputs did not say."""
        demands = (text for part in self.workloads for text in part.demands.assumptions)
        options = {label: own for label, (_, own) in self.protocols.items()}
        read = *self.network.assumptions, *demands, *self.places.assumptions
        unused = [
            f"events[{number}] sets options for none of the protocols that ran."
            for number, event in enumerate(self.scenario.events, 1)
            if event.options and not any(self.option_changes(own, [event]) for own in options)
        ]
        remarks = *on_metrics(self.network, options), *on_units(self.scenario), *unused
        return [*dict.fromkeys(read), *remarks]

    @property
    def files(self) -> list[Path]:
        """Every input file other than the scenario's own."""
        kinds = *map(self.scenario.kind, self.protocols), *self.scenario.observers
        code = filter(None, (protocol_file(kind, self.scenario.base) for kind in kinds))
        demands = (file for part in self.workloads for file in part.demands.files)
        return list(dict.fromkeys([*self.network.files, *demands, *code]))

    def protocol_file(self, label: str) -> Path | None:
        return protocol_file(self.scenario.kind(label), self.scenario.base)

    @cached_property
    def bounds(self) -> Bounds:
        """From the end of the warm-up until the network next changes."""
        warmup, duration = self.scenario.warmup, self.scenario.duration
        changes = [*self.timetable.changes, self.timetable.random_from]
        span = warmup, min([duration, *(t for t in changes if t > warmup)])
        peak = self._optimal_peak(*span)
        return Bounds(peak, None if peak is None else self._optimal_delay(*span), *span)

    @cached_property
    def episodes(self) -> list[Episode]:
        return [
            replace(
                episode,
                optimal_delay=self._optimal_delay(episode.start, episode.end),
                optimal_peak=self._optimal_peak(episode.start, episode.end),
            )
            for episode in self.timetable.episodes()
        ]

    @cached_property
    def expected_hops(self) -> float:
        """About how many link crossings one packet run has to simulate."""
        duration, hops = self.scenario.duration, self._fewest_hops.T
        demand = self._typical_traffic.demand(self.network.size, 0, duration)
        mean_hops = (demand * hops).sum() / max(demand.sum(), 1e-300)
        return self._typical_traffic.packets(0, duration) * max(mean_hops, 1)

    @property
    def hop_limit(self) -> int:
        return self.scenario.network.hop_limit or max(64, 2 * int(self._fewest_hops.max()))

    def warning(self, runs: int) -> str | None:
        """What to say before starting this many runs, if they will take long."""
        seconds = runs * self.expected_hops / USUAL_HOPS_PER_SECOND
        if self.scenario.network.engine != "packet" or seconds < 900:
            return None
        return (
            f"Simulating every packet will take about {seconds / 3600:.1f} processor hours. "
            'With network.engine = "fluid" the time does not depend on the link rate.'
        )

    def least_peak(self, demand: np.ndarray, capacity: np.ndarray | None = None) -> float:
        """It is in proportion to the demand, so one solution serves every scale of a matrix."""
        capacity, total = self.network.capacity if capacity is None else capacity, demand.sum()
        if not total:
            return 0.0
        if (key := digest([np.float32(demand / total), capacity])) not in self._peaks:
            peak = _solved(bounds.least_peak_utilisation, self.network, demand, capacity)
            self._peaks[key] = peak, total
        peak, solved_for = self._peaks[key]
        return float(peak * (total / solved_for))

    def traffic(self, seed: int) -> Traffic:
        return Traffic.join([self.table_traffic(n, seed) for n in range(len(self.workloads))])

    def table_traffic(self, number: int, seed: int) -> Traffic:
        """That of one table, counted from 0."""
        return self.workloads[number].traffic(np.random.default_rng((seed, Stream.DEMAND, number)))

    def setup(self, seed: int) -> Setup:
        scenario, links = self.scenario, self.scenario.network
        return Setup(
            self.network,
            self.traffic(seed),
            scenario.duration,
            warmup=scenario.warmup,
            seed=seed,
            overrides=self.timetable.overrides(seed),
            episodes=self.episodes,
            steps=[time for part in self.workloads for time in part.steps],
            engine=links.engine,
            buffer=links.port_buffer,
            router_buffer=8 * (links.router_buffer or math.inf),
            hop_limit=self.hop_limit,
            ttl=links.ttl or math.inf,
            detection=links.detection,
            resolution=self._resolution,
            watched_arcs=self._watched_arcs,
        )

    def _workload(self, number: int, settings: TrafficSettings) -> Workload:
        with located(f"traffic[{number}]"):
            workload = Workload(settings, self.network, self.scenario.base, self.scenario.duration)
            workload.scale_to_load(self.least_peak)
        return workload

    def _observer(self, kind: Any) -> type[Observer]:
        with naming_user_faults("observers"), located("observers"):
            named = isinstance(kind, str) and ":" in kind
            found = load_class(kind, self.scenario.base) if named else kind
            if not (isinstance(found, type) and issubclass(found, Observer)):
                raise InputError(
                    f'give a subclass of antroute.Observer, or "file:Class", not {kind!r:.60}'
                )
        return found

    def _watched(self) -> list[int]:
        watch, network = self.scenario.watch or [], self.network
        with located("watch"):
            links = network.links.tolist() if watch == "all" else self.places.links(watch)
            if (rows := 2 * len(links) * self.scenario.duration / self._resolution) > MAX_WATCHED:
                raise InputError(
                    f"{rows:,.0f} rows pass the limit of {MAX_WATCHED:,}; "
                    "watch fewer links, or lengthen `resolution`"
                )
        return sorted([*links, *network.reverse[links].tolist()])

    def _check_option_changes(self) -> None:
        for number, event in enumerate(self.scenario.events, 1):
            with located(f"events[{number}]"):
                for label, (protocol, options) in self.protocols.items():
                    for _, values in self.option_changes(label, [event]):
                        protocol.changed_options(options, values)

    @property
    def _resolution(self) -> float:
        return self.scenario.resolution or _resolution(self.scenario.duration)

    def _protocol(self, label: str) -> tuple[type[Routing], Routing.Options]:
        with naming_user_faults(f"protocols.{label}"), located(f"protocols.{label}"):
            protocol = find_protocol(self.scenario.kind(label), self.scenario.base)
        table = self.scenario.protocols[label]
        options = {key: value for key, value in table.items() if key.lower() != "kind"}
        return protocol, protocol.Options.read(options, "protocols", label)

    def _worst_peak_utilisation(self, demand: np.ndarray) -> float:
        fixed = self.timetable.fixed
        first = 0.0, link_state(self.network, fixed, 0.0)
        states = chain([first], link_states(self.network, fixed, self.scenario.duration))
        distinct = {usable_capacity(s).tobytes(): usable_capacity(s) for _, s in states}
        peak = partial(self.least_peak, demand)
        return max(map(peak, distinct.values()))

    def _refuse_endless(self) -> None:
        if self.scenario.network.engine == "packet" and self.expected_hops > MAX_HOPS:
            hours = self.expected_hops / USUAL_HOPS_PER_SECOND / 3600
            raise InputError(
                f"one run has {self.expected_hops:.1e} packet hops and would take about "
                f'{hours:,.0f} hours; the limit is {MAX_HOPS:.0e}, so set network.engine = "fluid"'
            )

    @property
    def _typical_traffic(self) -> Traffic:
        return _first_traffic(self)

    @cached_property
    def _fewest_hops(self) -> np.ndarray:
        return paths.fewest_hops(self.network)

    def _fixed_links(self, start: float, stop: float) -> np.ndarray | None:
        """The links' state between two times, if it and the demand are the same for every seed."""
        changes = self.timetable.changes
        changing = bisect_right(changes, start) < bisect_left(changes, stop)
        if changing or self.timetable.random_from < stop:
            return None
        if not all(part.steady for part in self.workloads):
            return None
        return link_state(self.network, self.timetable.fixed, start)

    def _optimal_peak(self, start: float, stop: float) -> float | None:
        # What a link loses unannounced loads no later link, so a protocol could beat the bound.
        if (links := self._fixed_links(start, stop)) is None or links["loss"].any():
            return None
        demand = self._typical_traffic.demand(self.network.size, start, stop)
        return self.least_peak(demand, usable_capacity(links))

    def _optimal_delay(self, start: float, stop: float) -> float | None:
        """It needs unchanging Poisson traffic, with exponential sizes of one mean."""
        if (links := self._fixed_links(start, stop)) is None:
            return None
        sources = self._typical_traffic.sources
        on = sources[(sources["start"] < stop) & (sources["stop"] > start)]
        unfit = on["fixed_gap"] | on["fixed_size"] | (on["start"] > start) | (on["stop"] < stop)
        if unfit.any() or (links["loss"] % 1).any() or len(set(on["bits"])) != 1:
            return None
        demand = self._typical_traffic.demand(self.network.size, start, stop)
        state = usable_capacity(links), links["delay"]
        return _solved(bounds.optimal_delay, self.network, demand, on["bits"][0], *state)


def _solved(bound: Callable[..., Any], *problem: Any) -> Any:
    """A sweep's points, and a scenario's events, pose the same few problems many times."""
    if (key := digest([bound, problem])) not in _SOLUTIONS:
        _SOLUTIONS[key] = bound(*problem)
    return _SOLUTIONS[key]


@lru_cache(maxsize=1)  # it may be large, and a sweep holds many experiments
def _first_traffic(resolved: ResolvedScenario) -> Traffic:
    return resolved.traffic(1)


def _resolution(duration: float) -> float:
    """A tenth of a second, or the power of ten that gives from 100 to 10,000 intervals."""
    finest, coarsest = math.ceil(math.log10(duration / 1e4)), math.floor(math.log10(duration / 100))
    return 10.0 ** max(min(-1, coarsest), finest)
