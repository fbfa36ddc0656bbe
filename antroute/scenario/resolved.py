"""A scenario made ready to run: its network read, traffic scaled and events placed."""

import math
from collections.abc import Callable, Iterable, Iterator
from copy import copy
from functools import cached_property, lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from antroute.engine.observers.custom import Observer
from antroute.engine.router import Routing
from antroute.engine.setup import Setup, Stream
from antroute.errors import InputError, located
from antroute.execution.user_code import naming_user_faults
from antroute.network import bounds, paths
from antroute.network.overrides import usable_capacity
from antroute.network.topology import load_network
from antroute.network.traffic import Traffic
from antroute.protocols.registry import find_protocol, load_class, protocol_file
from antroute.scenario.events import Places, Timetable
from antroute.scenario.keys.events import EventSettings
from antroute.scenario.keys.traffic import TrafficSettings
from antroute.scenario.memory import check_fit, run_bytes
from antroute.scenario.model import Scenario
from antroute.scenario.optimum import Optimum, find_optimum, no_optimum, worst_peak
from antroute.scenario.remarks import VAST, on_metrics, on_units
from antroute.scenario.steady import SteadyChange
from antroute.scenario.workload import Workload

USUAL_HOPS_PER_SECOND = 15e6  # only to explain a refusal
MAX_HOPS = 1e12  # in one packet run
MAX_WATCHED = 10_000_000  # rows of the watched links' series


class ResolvedScenario:
    def __init__(self, scenario: Scenario) -> None:
        self.scenario = scenario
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
            self.workloads: list[Workload] = []
            check_fit(self.memory)  # before the traffic, whose scale may be slow to find
            self.steady = SteadyChange(scenario, self.network)
            tables = enumerate(scenario.traffic, 1)
            self.workloads = [self._workload(*table) for table in tables]
            check_fit(self.memory)
            demand = np.sum([workload.shape() for workload in self.workloads], axis=0)
            self._vast = bounds.is_vast(self.network, demand)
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
        return self.amended(events=[*self.scenario.events, event])

    def with_traffic(self, table: TrafficSettings) -> "ResolvedScenario":
        """A copy with one more table of traffic."""
        amended = self.amended(traffic=[*self.scenario.traffic, table])
        amended.workloads = [*self.workloads, amended._workload(len(self.workloads) + 1, table)]
        if table.load_basis == "after-events":
            amended.workloads[-1].scale_to_load(self._worst_peak_utilisation)
        return amended

    def until(self, time: float) -> "ResolvedScenario":
        """As if the run ended at this time, with the same traffic up to then."""
        if time >= self.scenario.duration or time <= self.scenario.warmup:
            return self
        events = [event for event in self.scenario.events if event.at < time]
        return self.amended(duration=time, events=events)

    def amended(self, **values: Any) -> "ResolvedScenario":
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
        demands = (text for part in self.workloads for text in part.assumptions)
        options = {label: own for label, (_, own) in self.protocols.items()}
        read = (
            *self.network.assumptions,
            *self.steady.assumptions,
            *demands,
            *self.places.assumptions,
        )
        unused = [
            f"events[{number}] sets options for none of the protocols that ran."
            for number, event in enumerate(self.scenario.events, 1)
            if event.options and not any(self.option_changes(own, [event]) for own in options)
        ]
        remarks = *on_metrics(self.network, options), *on_units(self.scenario), *unused
        return [*dict.fromkeys(read), *remarks, *[VAST] * self._vast]

    @property
    def files(self) -> list[Path]:
        """Every input file other than the scenario's own."""
        kinds = *map(self.scenario.kind, self.protocols), *self.scenario.observers
        code = filter(None, (protocol_file(kind, self.scenario.base) for kind in kinds))
        demands = (file for part in self.workloads for file in part.files)
        return list(dict.fromkeys([*self.network.files, *self.steady.files, *demands, *code]))

    def protocol_file(self, label: str) -> Path | None:
        return protocol_file(self.scenario.kind(label), self.scenario.base)

    def optimum(self, seed: int, progress: Callable[[float], object] = bool) -> Optimum:
        """The best that any routing could do, throughout a run on this seed."""
        if (world := self.world(seed)) not in self.optima:
            if all(part.smooth for part in self.workloads):
                self.optima[world] = find_optimum(self.setup(seed), progress)
            else:
                self.optima[world] = no_optimum(self.scenario.duration)
        return self.optima[world]

    def world(self, seed: int) -> int | None:
        """The seed, if the demand or the links depend on it."""
        drawn = any(part.seeded for part in self.workloads) or self.timetable.seeded
        return seed if drawn or self.scenario.drift else None

    def knowing(self, seed: int, optimum: Optimum) -> "ResolvedScenario":
        """A copy that need not work out this seed's optimum."""
        known = copy(self)
        known.optima = {self.world(seed): optimum}
        return known

    @cached_property
    def optima(self) -> dict[int | None, Optimum]:
        """Those found so far, by `world`."""
        return {}

    @cached_property
    def expected_hops(self) -> float:
        """About how many link crossings one packet run has to simulate."""
        duration, hops = self.scenario.duration, self._fewest_hops.T
        demand = self._typical_traffic.demand(self.network.size, 0, duration)
        mean_hops = (demand * hops).sum() / max(demand.sum(), 1e-300)
        return self._typical_traffic.packets(0, duration) * max(mean_hops, 1)

    @property
    def memory(self) -> float:
        """About how many bytes its largest run takes."""
        kinds = (kind for kind, _ in self.protocols.values())
        pairs = sum(part.pairs for part in self.workloads)
        return run_bytes(self.network, kinds, pairs, fluid=self.scenario.network.engine == "fluid")

    @property
    def hop_limit(self) -> int:
        return self.scenario.network.hop_limit or max(64, 2 * int(self._fewest_hops.max()))

    def traffic(self, seed: int) -> Traffic:
        return Traffic.join([self.table_traffic(n, seed) for n in range(len(self.workloads))])

    def table_traffic(self, number: int, seed: int) -> Traffic:
        """That of one table, counted from 0."""
        random = np.random.default_rng((seed, Stream.DEMAND, number))
        return self.workloads[number].traffic(random).drifting(self.steady.swing("demand", seed))

    def setup(self, seed: int) -> Setup:
        scenario, links = self.scenario, self.scenario.network
        return Setup(
            self.network,
            self.traffic(seed),
            scenario.duration,
            warmup=scenario.warmup,
            seed=seed,
            overrides=self.timetable.overrides(seed),
            schedule=self.steady.schedule(seed),
            episodes=self.timetable.episodes(),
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
            intact = usable_capacity(self.steady.planned.links(0.0))
            workload.scale_to_load(partial(worst_peak, self.network, [intact]))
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

    def _worst_peak_utilisation(self, demands: Iterator[np.ndarray]) -> float:
        return worst_peak(self.network, self.timetable.capacities(self.steady.planned), demands)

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


@lru_cache(maxsize=1)  # it may be large, and a sweep holds many experiments
def _first_traffic(resolved: ResolvedScenario) -> Traffic:
    return resolved.traffic(1)


def _resolution(duration: float) -> float:
    """A tenth of a second, or the power of ten that gives from 100 to 10,000 intervals."""
    finest, coarsest = math.ceil(math.log10(duration / 1e4)), math.floor(math.log10(duration / 100))
    return 10.0 ** max(min(-1, coarsest), finest)
