"""A simulation that can be stepped, read and changed as it runs."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from antroute import units
from antroute.engine.observers.custom import Observer
from antroute.engine.results import Run, whole
from antroute.engine.router import Router, Routing
from antroute.engine.simulator import Simulator, reclaimed
from antroute.errors import InputError, located
from antroute.execution.user_code import naming_user_faults
from antroute.network.model import Network
from antroute.scenario.keys.events import EventSettings
from antroute.scenario.keys.traffic import TrafficSettings
from antroute.scenario.model import Scenario
from antroute.scenario.reading import ScenarioLike, load_scenario
from antroute.scenario.resolved import ResolvedScenario

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class LinkReading:
    """One direction of a link as it really is, whatever its router has noticed."""

    source: str
    target: str
    up: bool
    capacity_bps: float
    delay_s: float
    loss: float
    """The share of packets that it loses unnoticed. A silent failure makes it 1."""
    backlog_s: float
    """The time needed to send what is queued."""
    sent_bits: float
    """Since time 0, control messages included."""
    dropped: float
    """Data packets since time 0."""


@dataclass(frozen=True)
class Totals:
    """Sums over all data packets since time 0, the warm-up included."""

    sent: float
    delivered: float
    dropped: float
    delivered_bits: float
    delay_s: float
    """The delays of the delivered packets, added up."""


class Simulation(Simulator):
    """One protocol on one seed of a scenario, stopped at time 0.

    Args:
        scenario: A file, a ready scenario's name, a dictionary, or a loaded scenario.
        protocol: One of the scenario's labels, a built-in name, or a subclass of `Protocol` or
            `Controller`. By default, the scenario's first.
        seed: The seed of all that is random. By default, the scenario's first.
        settings: Values that replace the scenario's, by dotted key.
        observers: `Observer` objects, which join those that the scenario names.
    """

    def __init__(
        self,
        scenario: ScenarioLike | ResolvedScenario,
        protocol: str | type[Routing] | None = None,
        seed: int | None = None,
        *,
        settings: Mapping[str, Any] | None = None,
        observers: Sequence[Observer] = (),
    ) -> None:
        if not isinstance(scenario, ResolvedScenario):
            scenario, protocol = _resolved(scenario, protocol, seed, settings), None
        self.resolved, self.label = scenario, str(protocol or next(iter(scenario.protocols)))
        self._kind, options = scenario.protocols[self.label]
        setup = scenario.setup(scenario.scenario.seeds[0] if seed is None else seed)
        with self._faults_named():
            self.observers = [*(kind() for kind in scenario.observers), *observers]
            super().__init__(setup, self._kind, options, self.observers)
            for time, values in scenario.option_changes(self.label):
                self.change_options(time, values)

    @property
    def scenario(self) -> Scenario:
        """The scenario, with the events and traffic that have been added to it."""
        return self.resolved.scenario

    @property
    def network(self) -> Network:
        """The routers' names, and the arcs by which all arrays are ordered."""
        return self.setup.network

    def run_until(self, time: float | str | None = None) -> None:
        """Simulate up to `time`, in seconds or with a unit; by default, to the end.

        What the scenario has planned for exactly that time happens at the next call.
        """
        until = self.setup.duration if time is None else units.seconds(time)
        if not self.now <= until <= self.setup.duration * (1 + 1e-9):
            raise InputError(
                f"cannot run until {until:g} s; it is {self.now:g} s now, "
                f"and the scenario's `duration` is {self.setup.duration:g} s"
            )
        with self._faults_named():
            self.advance(min(until, self.setup.duration))

    def apply(self, event: Mapping[str, Any]) -> None:
        """Add an `event`, which is any `[[events]]` table. Without an `at`, it happens now."""
        added = EventSettings.read(self._from_now(event, "at"), "event")
        if added.kind == "open":
            raise InputError('an "open" link is down from time 0; use kind = "repair"')
        resolved = self.resolved.with_event(added)
        with self._faults_named():
            for time, values in resolved.option_changes(self.label, [added]):
                self.change_options(time, values)
            self.resolved, timetable = resolved, resolved.timetable
            self.add_overrides(timetable.latest_overrides(self.setup.seed), timetable.episodes())

    def add_traffic(self, traffic: Mapping[str, Any]) -> None:
        """Add `traffic`, which is any `[[traffic]]` table. Without a `start`, it starts now."""
        added = TrafficSettings.read(self._from_now(traffic, "start"), "traffic")
        resolved = self.resolved.with_traffic(added)
        sources = resolved.table_traffic(len(resolved.workloads) - 1, self.setup.seed)
        self.add_sources(sources, resolved.workloads[-1].steps)
        self.resolved = resolved

    def set_options(self, **options: Any) -> None:
        """Change the protocol's `options` now, on every router, as in `evaporation=0.5`."""
        self.apply({"kind": "set", "protocol": self.label, "options": options})

    def router(self, name: str) -> Router:
        """The router with this `name`: its `routes`, `ports` and `protocol`."""
        return self.routers[self.network.router(str(name))]

    def shares(self, router: str, destination: str) -> dict[str, float]:
        """How `router` now splits its data for `destination`, by the name of each neighbour."""
        own, shares = self.router(router), dict[str, float]()
        row = own.routes[self.router(destination).index]
        for port in (port for port in own.ports if row[port.index] > 0):
            share = float(row[port.index] / row.sum())
            shares[port.neighbour.name] = shares.get(port.neighbour.name, 0.0) + share
        return shares

    def link(self, source: str, target: str, which: int = 1) -> LinkReading:
        """The link from `source` to `target`. `which` counts parallel links from 1."""
        (arc,) = self.resolved.places.arcs([str(source), str(target), str(which)])
        return LinkReading(**{key: column[arc] for key, column in self._link_columns().items()})

    def links(self) -> "pd.DataFrame":
        """A row for each direction of each link, in order of arc, with a `LinkReading`'s fields."""
        import pandas as pd

        return pd.DataFrame(self._link_columns())

    def totals(self) -> Totals:
        """Running totals. The difference between two gives the loss and delay between them."""
        tally = self.plane.tally
        counts = (whole(tally[field].sum()) for field in ("sent", "delivered", "dropped"))
        return Totals(*counts, *(float(tally[field].sum()) for field in ("bits", "delay")))

    def result(self) -> Run:
        """The `Run` up to now. At the scenario's end it is the one that `antroute.run` gives."""
        with self._faults_named():
            resolved = self.resolved.until(self.now)
            optimum = resolved.optimum(self.setup.seed)
            episodes = list(map(optimum.on_episode, resolved.timetable.episodes()))
            return optimum.beside(self.summary(self.label, episodes), self.setup.warmup)

    def __repr__(self) -> str:
        return f"<Simulation of {self.label} on {self.scenario.name} at {self.now:g} s>"

    def _from_now(self, table: Mapping[str, Any], key: str) -> dict[str, Any]:
        table = {key: self.now} | {str(name).lower(): value for name, value in table.items()}
        with located(key):
            if (time := units.seconds(table[key])) < self.now:
                raise InputError(f"{time:g} s has passed; leave it out to mean now, {self.now:g} s")
        return table

    def _link_columns(self) -> dict[str, list[Any]]:
        plane, network = self.plane, self.network
        ends = {"source": network.source, "target": network.target}
        arrays = {
            "up": plane.links["up"],
            "capacity_bps": plane.links["capacity"],
            "delay_s": plane.links["delay"],
            "loss": plane.links["loss"],
            "backlog_s": plane.backlog(self.now),
            "sent_bits": plane.transmitted(self.now),
            "dropped": plane.dropped.sum(axis=0),
        }
        names = {key: [network.names[r] for r in routers.tolist()] for key, routers in ends.items()}
        return names | {key: array.tolist() for key, array in arrays.items()}

    @contextmanager
    def _faults_named(self) -> Iterator[None]:
        where = f"{self.scenario.origin}: protocols.{self.label}"
        with naming_user_faults(where, self._kind), located(where):
            yield


def simulate(
    resolved: ResolvedScenario,
    label: str,
    seed: int,
    progress: Callable[[float], None] | None = None,
) -> Run:
    """One protocol on one seed, from start to end. `progress` is told the share done."""

    def run() -> Run:
        simulation = Simulation(resolved, label, seed)
        with simulation._faults_named():
            simulation.advance(resolved.scenario.duration, progress)
        return simulation.result()

    with reclaimed():
        return run()


def warm_up(progress: object = None) -> None:
    """Load the libraries and kernels that any run needs."""
    table = {"duration": 1, "network": {"topology": "simplenet"}, "traffic": {"rate": 1e3}}
    Simulation(table, "static").run_until()


def _resolved(
    source: ScenarioLike,
    protocol: str | type[Routing] | None,
    seed: int | None,
    settings: Mapping[str, Any] | None,
) -> ResolvedScenario:
    """The scenario with this protocol and seed alone."""
    settings = dict(settings or {}) | ({} if seed is None else {"seeds": [seed]})
    if isinstance(protocol, type):
        own = load_scenario(source)
        label = next((n for n in own.protocols if own.kind(n) is protocol), protocol.__name__)
        table = own.protocols.get(label, {}) | {"kind": protocol}
        source, protocol = load_scenario(own, {"protocols": {label: table}}), label
    label = protocol or next(iter(load_scenario(source).protocols))
    return ResolvedScenario(load_scenario(source, settings, [label]))
