"""The effects of failures on protocols whose settled routes can only be found by running them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from antroute.engine.offered import offered_by_tables
from antroute.network import bounds, paths
from antroute.network.model import Network
from antroute.network.walks import mean_length
from antroute.protocols.trail.protocol import Trail
from antroute.scenario.model import Scenario
from antroute.scenario.resolved import ResolvedScenario
from antroute.simulation import Simulation
from antroute.studies.failures import forking
from antroute.studies.failures.cases import Failure
from antroute.studies.failures.day import Day
from antroute.studies.failures.effects import Effect
from antroute.studies.failures.settling import LONGEST, SAMPLE, Settling

LEAD = 30.0  # seconds at least on the intact network, before the failure
CONGESTED_SHARE = 0.01  # of a pair's traffic


@dataclass(frozen=True, eq=False)
class Simulated:
    """The protocol learns the busiest matrix, meets each failure, and runs until it settles."""

    scenario: dict[str, Any]  # on the intact network, with the failure due at its `warmup`
    day: Day
    protocol: type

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
            "duration": lead + LONGEST,
            "network": links | {"topology": resolved.network, "engine": "fluid"},
            "traffic": {"matrix": day.matrix(day.busiest), "packet_size": size},
            "protocols": {label: chosen | {"kind": protocol, "split": "packet"}},
        }
        return Simulated(scenario, day, protocol)

    @property
    def batch(self) -> int:
        """Cases share their lead, but not in users' code, whose output a fork would lose."""
        return 50 if self.protocol.__module__.startswith("antroute.") else 1

    def __call__(self, failures: Iterable[Failure]) -> Iterator[Effect]:
        resolved, simulation = ResolvedScenario(Scenario.read(self.scenario)), None
        for failure in failures:
            if not simulation:
                simulation = Simulation(resolved)
                simulation.run_until(resolved.scenario.warmup)
                idle = offered_by_tables(simulation.plane, 0 * self.day.matrix(0))
                self._effect(simulation, idle)  # loads the kernels once for all the copies
            trial = partial(self._fail, simulation, failure)
            effect = forking.on_a_copy(trial) if self.batch > 1 else None
            if not effect:
                effect, simulation = trial(), None
            yield effect

    def _fail(self, simulation: Simulation, failure: Failure) -> Effect:
        network, start, traffic = simulation.network, simulation.now, self.scenario["traffic"]
        demand = bounds.routable(network, traffic["matrix"], failure.capacity(network))
        for event in _events(network, failure):
            simulation.apply(event)
        if not demand.any():
            return self._effect(simulation, np.zeros(network.arcs))
        if (demand != traffic["matrix"]).any():  # what is cut off is no longer sent
            _end_traffic(simulation)
            simulation.add_traffic(traffic | {"matrix": demand})
        watch = Settling(simulation.totals(), quick=self.protocol is Trail)
        while not watch.over:
            simulation.run_until(start + watch.seconds + SAMPLE)
            load = offered_by_tables(simulation.plane, demand) / simulation.plane.links["capacity"]
            watch.add(simulation.totals(), load)
        return self._effect(simulation, watch.load)._replace(
            lost_bps=watch.loss * float(demand.sum()),
            settled=watch.settled,
            simulated_s=watch.seconds,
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
        number = network.joining(source, target).index(link) + 1
        return [network.names[source], network.names[target], str(number)]

    if failure.links:
        yield {"links": [named(link) for link in failure.links]}
    for link in dict.fromkeys(failure.thinned):
        left = min(capacity[link], capacity[network.reverse[link]])
        yield {"kind": "change", "link": named(link), "capacity": float(left)}


def _end_traffic(simulation: Simulation) -> None:
    setup = simulation.setup
    sources = setup.traffic.sources.copy()
    sources["stop"] = simulation.now
    ended = replace(setup.traffic, sources=sources)
    simulation.plane.extend(replace(setup, traffic=ended), simulation.now)
