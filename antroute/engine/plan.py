"""What operators know before a run starts, and may configure every router with."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

import numpy as np

from antroute.engine.setup import Setup
from antroute.errors import InputError, suggest
from antroute.network import paths
from antroute.network.bundles import Bundles
from antroute.network.model import Network
from antroute.network.overrides import with_links

Value = TypeVar("Value")

METRICS = ("auto", "hops", "delay", "time", "capacity", "weight")


def usual_metric(network: Network) -> str:
    """What routers go by unless told otherwise: the weights, if every link has one."""
    return "weight" if (network.weight > 0).all() else "capacity"


class Plan:
    """The network as it is at time 0, and the traffic that it is meant to carry."""

    def __init__(self, setup: Setup, links: np.ndarray) -> None:
        self.links = links.copy()
        self.network = with_links(setup.network, links)
        self.packet_bits = round(setup.traffic.mean_bits(0, setup.duration), 6)
        self.hop_limit = setup.hop_limit
        self.bundles = Bundles(setup.network)
        self._setup = setup
        self._shared: dict[Hashable, Any] = {}

    def once(self, key: Hashable, compute: Callable[[], Value]) -> Value:
        """Work something out for the first router that asks, and share it with the rest."""
        if key not in self._shared:
            self._shared[key] = compute()
        return self._shared[key]

    def demand(self) -> np.ndarray:
        """Mean bit/s by source and target over the measured time."""
        setup = self._setup
        return setup.traffic.demand(self.network.size, setup.warmup, setup.duration)

    def opening_demand(self) -> np.ndarray:
        """Likewise over the warm-up, or the first second if that is longer."""
        setup = self._setup
        return setup.traffic.demand(self.network.size, 0.0, max(setup.warmup, 1.0))

    def costs(self, metric: str) -> np.ndarray:
        """Cost by arc, infinite where a link starts down."""
        return self.once(("costs", metric), lambda: self.arc_costs(metric, self.links))

    def arc_costs(self, metric: str, links: np.ndarray) -> np.ndarray:
        """Cost by arc for any state of the links. A bundle's members all have its one cost."""
        match usual_metric(self.network) if metric == "auto" else metric:
            case "hops":
                costs = np.ones(len(links))
            case "delay":
                costs = np.maximum(links["delay"], 1e-7)  # so that equal-cost paths cannot loop
            case "time":  # of a mean packet, without queueing
                costs = links["delay"] + self.packet_bits / links["capacity"]
            case "capacity":  # the reference bandwidth stays as it was planned
                costs = self.network.capacity.max() / self.bundles.total(links["capacity"])
            case "weight":
                if len(lacking := np.flatnonzero(~((costs := links["weight"]) > 0))):
                    raise InputError(
                        f"{self.network.name}: link {self.network.link_name(lacking[0])} has no "
                        'positive weight; give every link a `weight`, or use the metric "hops", '
                        '"delay" or "capacity"'
                    )
            case _:
                raise InputError(f"there is no metric {metric!r}; {suggest(metric, METRICS)}")
        return np.where(links["up"], self.bundles.least(costs), np.inf)

    def distances(self, metric: str) -> np.ndarray:
        """Least cost by destination and router."""
        return self.once(
            ("distances", metric), lambda: paths.distances(self.network, self.costs(metric))
        )

    def routes(self, metric: str) -> np.ndarray:
        """Shortest paths as shares by destination and arc, split evenly among equals."""
        return self.once(
            ("routes", metric), lambda: paths.ecmp_routes(self.network, self.costs(metric))
        )
