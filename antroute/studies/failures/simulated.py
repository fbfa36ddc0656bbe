"""The effects of failures on protocols whose settled routes can only be found by running them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from antroute.engine.offered import offered_by_tables
from antroute.network import bounds, paths
from antroute.network.loading import mean_length
from antroute.network.model import Network
from antroute.scenario.model import Scenario
from antroute.scenario.resolved import ResolvedScenario
from antroute.simulation import Simulation
from antroute.studies.failures import forking
from antroute.studies.failures.cases import Failure
from antroute.studies.failures.day import Day
from antroute.studies.failures.effects import Effect

LEAD = 30.0  # seconds at least on the intact network, before the failure
WINDOW = 10.0
MOST_WINDOWS = 18
SAMPLES = 5  # of the tables, in each window
LOSS_BAND, PEAK_BAND = 0.001, 0.02  # within which three windows must stay
CONGESTED_SHARE = 0.01  # of a pair's traffic


@dataclass(frozen=True, eq=False)
class Simulated:
    """The protocol learns the busiest matrix, meets each failure, and runs until it settles."""

    scenario: dict[str, Any]  # on the intact network, with the failure due at its `warmup`
    day: Day
    built_in: bool

    @staticmethod
    def of(resolved: ResolvedScenario, label: str, day: Day) -> "Simulated":
        given, (protocol, options) = resolved.scenario, resolved.protocols[label]
        links = {key: getattr(given.network, key) for key in ("buffer", "hop_limit", "detection")}
        chosen = {key: getattr(options, key) for key in options.model_fields_set}
        lead, size = max(given.warmup, LEAD), given.traffic[0].packet_size
        scenario = {
            "name": given.origin,
            "seeds": given.seeds[:1],
            "warmup": lead,
            "duration": lead + MOST_WINDOWS * WINDOW,
            "network": links | {"topology": resolved.network, "engine": "fluid"},
            "traffic": {"matrix": day.matrix(day.busiest), "packet_size": size},
            "protocols": {label: chosen | {"kind": protocol, "split": "packet"}},
        }
        return Simulated(scenario, day, protocol.__module__.startswith("antroute."))

    @property
    def batch(self) -> int:
        """Cases share their lead, but not in users' code, whose output a fork would lose."""
        return 20 if self.built_in else 1

    def __call__(self, failures: Iterable[Failure]) -> Iterator[Effect]:
        network, traffic = self.scenario["network"]["topology"], self.scenario["traffic"]
        lead, whole, shared = self.scenario["warmup"], traffic["matrix"], None
        for failure in failures:
            demand = bounds.routable(network, whole, failure.capacity(network))
            if (demand != whole).any():  # what is cut off is no longer sent
                after = [traffic | {"matrix": demand, "start": lead}] * bool(demand.any())
                yield self._fail(self._lead([traffic | {"stop": lead}, *after]), failure, demand)
                continue
            shared = shared or self._lead([traffic])
            trial = partial(self._fail, shared, failure, demand)
            if not (effect := self.built_in and forking.on_a_copy(trial)):
                effect, shared = trial(), None
            yield effect

    def _lead(self, traffic: list[dict[str, Any]]) -> Simulation:
        """A run that has reached the moment of the failure."""
        simulation = Simulation(
            ResolvedScenario(Scenario.read(self.scenario | {"traffic": traffic}))
        )
        simulation.run_until(self.scenario["warmup"])
        # Load the kernels that measure a case once for all the copies.
        self._effect(simulation, offered_by_tables(simulation.plane, 0 * traffic[0]["matrix"]))
        return simulation

    def _fail(self, simulation: Simulation, failure: Failure, demand: np.ndarray) -> Effect:
        network, start = simulation.network, simulation.now
        for event in _events(network, failure):
            simulation.apply(event)
        if not demand.any():
            return self._effect(simulation, np.zeros(network.arcs))
        totals, loads = [simulation.totals()], []
        for window in range(MOST_WINDOWS):
            load = np.zeros(network.arcs)
            for sample in range(1, SAMPLES + 1):
                simulation.run_until(start + WINDOW * (window + sample / SAMPLES))
                load += offered_by_tables(simulation.plane, demand) / SAMPLES
            totals.append(simulation.totals())
            loads.append(load / simulation.plane.links["capacity"])
            sent, delivered, dropped = np.diff(
                [(t.sent, t.delivered, t.dropped) for t in totals], axis=0
            ).T
            figures = (dropped / sent, LOSS_BAND), (np.max(loads, axis=1), PEAK_BAND)
            level = abs(1 - (delivered + dropped)[-2:].sum() / sent[-2:].sum()) <= LOSS_BAND
            settled = bool(level and all(_steady(*figure) for figure in figures))
            if level and all(_steady(*figure) or _hovers(figure[0]) for figure in figures):
                break
        return self._effect(simulation, np.mean(loads[-2:], axis=0))._replace(
            lost_bps=float(dropped[-2:].sum() / sent[-2:].sum() * demand.sum()),
            settled=settled,
            simulated_s=WINDOW * len(loads),
        )

    def _effect(self, simulation: Simulation, busiest: np.ndarray) -> Effect:
        """The other matrices follow the tables as they stand."""
        network, plane, day = simulation.network, simulation.plane, self.day
        up, capacity = plane.links["up"].copy(), plane.links["capacity"]
        utilisation = np.column_stack(
            [
                busiest if n == day.busiest else offered_by_tables(plane, day.matrix(n)) / capacity
                for n in range(len(day.times))
            ]
        )
        mean = partial(mean_length, network, np.asarray(plane.routes, float), up)
        part = paths.components(network, up)
        reached = (part[:, None] == part) & (mean(np.zeros(network.arcs), 1.0) > 0.5)
        congested = mean(1.0 * (utilisation.max(axis=1) > 1)) > CONGESTED_SHARE
        delay = np.where(reached, mean(network.delay), np.inf)
        return Effect(utilisation, day.busiest, 0.0, delay, congested, simulated_s=0.0)


def _events(network: Network, failure: Failure) -> Iterator[dict[str, Any]]:
    capacity = failure.capacity(network)

    def named(link: int) -> list[str]:
        source, target = network.source[link], network.target[link]
        number = (network.target[network.first[source] : link + 1] == target).sum()
        return [network.names[source], network.names[target], str(number)]

    if failure.links:
        yield {"links": [named(link) for link in failure.links]}
    for link in dict.fromkeys(failure.thinned):
        left = min(capacity[link], capacity[network.reverse[link]])
        yield {"kind": "change", "link": named(link), "capacity": float(left)}


def _steady(series: np.ndarray, band: float) -> bool:
    return len(series) >= 3 and bool(np.ptp(series[-3:]) <= band)


def _hovers(series: np.ndarray) -> bool:
    """Whether it has moved less between the last two threes than from one value to the next."""
    last = series[-6:]
    return len(last) == 6 and abs(last[3:].mean() - last[:3].mean()) <= np.abs(np.diff(last)).mean()
