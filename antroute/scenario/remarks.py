"""What a user may not expect of a scenario, as sentences for the results' assumptions."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from antroute.engine.plan import usual_metric
from antroute.network.bundles import Bundles
from antroute.network.model import Network
from antroute.scenario.model import Scenario

VAST = (
    "With so many destinations the least delay is not sought, and the least peak load, which also "
    "scales `load`, may be about 5% too low."
)

_SLOWEST_RATE = 2000  # bit/s
_LONGEST_TIMES = {"delay": 1, "default_delay": 1, "detection": 5}  # seconds


def on_metrics(network: Network, options: Mapping[str, Any]) -> Iterator[str]:
    """How links are costed where the scenario does not say. `options` is by label."""
    bundles = Bundles(network)
    if bundles.guessed and (count := bundles.shared.sum() // 2):
        yield (
            f"Parallel links of one rate and delay ({count:,}) are taken for bundles, whose "
            "capacities add up in their cost; a `bundle` or `weight` column says otherwise."
        )
    if labels := [label for label, own in options.items() if getattr(own, "metric", "") == "auto"]:
        if usual_metric(network) == "weight":
            costs = "the topology's weights"
        elif np.ptp(bundles.total(network.capacity)):
            costs = "inverse to capacity, as on most routers"
        else:
            costs = (
                "inverse to capacity, which is the same on every link, so paths have fewest hops"
            )
        yield f"Link costs are {costs}. The option `metric` of {', '.join(labels)} sets others."


def on_units(scenario: Scenario) -> Iterator[str]:
    """Values that look as if their unit was forgotten."""
    parts = {"network": scenario.network} | {
        f"{name}[{number}]": part
        for name in ("traffic", "events")
        for number, part in enumerate(getattr(scenario, name), 1)
    }
    for name, part in parts.items():
        for key, value in ((key, value) for key, value in part if isinstance(value, float)):
            if key in ("capacity", "default_capacity", "rate") and value < _SLOWEST_RATE:
                yield _bare(f"{name}.{key}", value, "bit/s", "Mbit/s")
            elif key in _LONGEST_TIMES and value >= _LONGEST_TIMES[key]:
                yield _bare(f"{name}.{key}", value, "s", "ms")


def _bare(key: str, value: float, unit: str, likelier: str) -> str:
    return (
        f'{key} is {value:g} {unit}. For another unit, write it out, as in "{value:g} {likelier}".'
    )
