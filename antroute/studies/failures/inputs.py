"""A scenario as a failure analysis reads it: one network, steady matrices, and no events."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from antroute.engine.setup import Setup
from antroute.errors import InputError
from antroute.network.model import Network
from antroute.network.traffic import Packets, poisson
from antroute.scenario.keys.common import MAX_DURATION
from antroute.scenario.reading import ScenarioLike, load_scenario
from antroute.scenario.resolved import ResolvedScenario
from antroute.studies.failures.day import Day


@dataclass(frozen=True, eq=False)
class Inputs:
    resolved: ResolvedScenario
    day: Day

    @property
    def network(self) -> Network:
        return self.resolved.network

    @cached_property
    def setup(self) -> Setup:
        """What protocols plan for: the matrix with the most traffic."""
        traffic = poisson(self.day.matrix(self.day.busiest), 0.0, 1.0, Packets(self._packet_bits))
        return Setup(self.network, traffic, 1.0)

    @property
    def buffers(self) -> np.ndarray:
        """By arc, how many packets its buffer holds."""
        buffer = self.resolved.scenario.network.port_buffer
        return buffer.room(self.network.capacity, self._packet_bits)

    @property
    def assumptions(self) -> Iterator[str]:
        """A series that ends is no surprise here, so that remark of the scenario's is left out."""
        yield from (own for own in self.resolved.assumptions if "they send nothing" not in own)
        if (matrices := len(self.day.times)) > 1:
            yield f"Each link is judged in its own worst of {matrices:,} traffic matrices."
        if ignored := _without_bearing(self.resolved):
            yield f"These play no part in a failure analysis: {', '.join(ignored)}."

    @property
    def _packet_bits(self) -> float:
        return 8 * self.resolved.scenario.traffic[0].packet_size


def read_inputs(
    source: ScenarioLike, settings: Mapping[str, Any] | None, protocols: Iterable[str] | None
) -> Inputs:
    """A scenario needs only its network. The rest defaults to its own demands and weights."""
    defaults = {"duration": MAX_DURATION, "traffic": {"matrix": "topology"}, "protocols": ["ospf"]}
    scenario = load_scenario(source, settings, protocols, defaults)
    if any(own.endless for own in scenario.traffic):
        raise InputError(
            f"{scenario.origin}: unlimited TCP flows have no rate to plan for; "
            "give a `flow_size`, and `load` or `rate`"
        )
    # No packet will be simulated, so the packet engine's limits must not apply.
    fluid = scenario.network.model_copy(update={"engine": "fluid"})
    resolved = ResolvedScenario(scenario.model_copy(update={"network": fluid}))
    resolved.scenario = scenario
    return Inputs(resolved, _day(resolved))


def _day(resolved: ResolvedScenario) -> Day:
    """A matrix for each time at which some traffic begins. Between them it can only fall."""
    intervals = [interval for part in resolved.workloads for interval in part.intervals()]
    times = np.unique([start for start, _, _ in intervals])
    demand = np.zeros((resolved.network.size, resolved.network.size, len(times)))
    for start, stop, matrix in intervals:
        demand[:, :, slice(*np.searchsorted(times, [start, stop]))] += matrix.T[:, :, None]
    return Day(times, demand)


def _without_bearing(resolved: ResolvedScenario) -> list[str]:
    scenario = resolved.scenario
    given = {
        "the scenario's events": scenario.events,
        "the schedule of the links": resolved.steady.scheduled,
        "drift": scenario.drift,
        "network.ttl": scenario.network.ttl,
        "network.router_buffer": scenario.network.router_buffer,
        "arrivals other than Poisson": any(own.arrivals != "poisson" for own in scenario.traffic),
        "fixed packet sizes": any(own.sizes == "fixed" for own in scenario.traffic),
        "traffic.spread": any(own.spread for own in scenario.traffic),
        "splitting by flow": any("flow" in own.split for _, own in resolved.protocols.values()),
    }
    return [name for name, value in given.items() if value]
