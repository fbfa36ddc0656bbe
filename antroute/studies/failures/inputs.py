"""A scenario as a failure analysis reads it: one network, one steady matrix, and no events."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from antroute.engine.setup import Setup
from antroute.network.traffic import Packets, poisson
from antroute.scenario.keys.common import MAX_DURATION
from antroute.scenario.reading import ScenarioLike, load_scenario
from antroute.scenario.resolved import ResolvedScenario
from antroute.studies.failures.simulated import LEAD, MOST_WINDOWS, WINDOW


@dataclass(frozen=True, eq=False)
class Inputs:
    resolved: ResolvedScenario
    demand: np.ndarray
    setup: Setup  # with that demand as Poisson traffic, long enough for any protocol to settle
    assumptions: list[str]


def read_inputs(
    source: ScenarioLike, settings: Mapping[str, Any] | None, protocols: Iterable[str] | None
) -> Inputs:
    """A scenario needs only its network. The rest defaults to its own demands and weights."""
    defaults = {"duration": MAX_DURATION, "traffic": {"matrix": "topology"}, "protocols": ["ospf"]}
    fluid = {**(settings or {}), "network.engine": "fluid"}
    resolved, assumptions = ResolvedScenario(load_scenario(source, fluid, protocols, defaults)), []
    demand, time = _busiest_demand(resolved)
    if time is not None:
        assumptions.append(f"Traffic varies, so the greatest is used, from {time:,.10g} s.")
    if ignored := _without_bearing(resolved):
        assumptions.append(f"These play no part in a failure analysis: {', '.join(ignored)}.")
    return Inputs(resolved, demand, _setup(resolved, demand), assumptions)


def _busiest_demand(resolved: ResolvedScenario) -> tuple[np.ndarray, float | None]:
    """The matrix with the most traffic, and when it begins if there are several."""
    intervals = [interval for part in resolved.workloads for interval in part.intervals()]
    starts, stops, totals = np.array([(*span, matrix.sum()) for *span, matrix in intervals]).T
    times = np.unique(starts).tolist()
    time = max(times, key=lambda time: totals[(starts <= time) & (time < stops)].sum())
    demand = np.sum([matrix for start, stop, matrix in intervals if start <= time < stop], axis=0)
    return demand, time if len(times) > 1 else None


def _without_bearing(resolved: ResolvedScenario) -> list[str]:
    scenario = resolved.scenario
    given = {
        "the scenario's events": scenario.events,
        "network.ttl": scenario.network.ttl,
        "network.router_buffer": scenario.network.router_buffer,
        "arrivals other than Poisson": any(own.arrivals != "poisson" for own in scenario.traffic),
        "fixed packet sizes": any(own.sizes == "fixed" for own in scenario.traffic),
        "traffic.spread": any(own.spread for own in scenario.traffic),
        'split = "flow"': any(own.split == "flow" for _, own in resolved.protocols.values()),
    }
    return [name for name, value in given.items() if value]


def _setup(resolved: ResolvedScenario, demand: np.ndarray) -> Setup:
    scenario = resolved.scenario
    lead = max(scenario.warmup, LEAD)
    duration = lead + MOST_WINDOWS * WINDOW
    return Setup(
        resolved.network,
        poisson(demand, 0.0, duration, Packets(8 * scenario.traffic[0].packet_size)),
        duration,
        warmup=lead,
        seed=scenario.seeds[0],
        engine="fluid",
        buffer=scenario.network.port_buffer,
        hop_limit=resolved.hop_limit,
        detection=scenario.network.detection,
    )
