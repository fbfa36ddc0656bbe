"""The settled routes of a shortest-path protocol, after any failure."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from antroute.network import paths
from antroute.network.bundles import Bundles
from antroute.network.model import Network
from antroute.network.walks import longest, loop_free
from antroute.protocols.ties import keep_one
from antroute.studies.failures.cases import Failure


@dataclass(frozen=True, eq=False)
class ShortestPaths:
    network: Network
    costs: np.ndarray  # by arc; equal within a bundle, whose cost stays when a member fails
    reroutes: bool
    multipath: bool

    @cached_property
    def bundles(self) -> Bundles:
        return Bundles(self.network)

    def toward(self, failure: Failure, ends: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Routes and orders, as `paths.ecmp_toward` gives them."""
        network, bundles = self.network, self.bundles
        members = failure.members(network)
        alive = bundles.total(members)
        usable = (bundles.leader == np.arange(network.arcs)) & ((alive > 0) | (not self.reroutes))
        costs = np.where(usable, self.costs, np.inf)
        if self.multipath:
            routes, orders = paths.ecmp_toward(network, costs, ends)
        else:  # the hash that breaks ties goes by the row
            routes, orders = paths.ecmp_toward(network, costs, np.arange(network.size))
            for router in range(network.size):
                keep_one(routes[:, network.first[router] : network.first[router + 1]], router)
            routes, orders = routes[ends], orders[ends]
        if bundles.shared.any():
            stakes = np.where(alive > 0, members, network.members)
            routes = routes.take(bundles.leader, axis=1) * (stakes / bundles.total(stakes))
        return routes, orders

    def flows(self, failure: Failure, ends: np.ndarray) -> np.ndarray:
        return loop_free(self.network, *self.toward(failure, ends))

    def longest(self, failure: Failure, ends: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        """By end and source, the length of the longest path in use. Dead links have no end."""
        return self._longest(failure, ends, lengths)[0]

    def slowest(self, failure: Failure, targets: np.ndarray, sources: np.ndarray) -> list[str]:
        """For each of these pairs, the routers on its slowest path, or nothing if it is cut off."""
        ends, rows = np.unique(targets, return_inverse=True)
        delays, onward = self._longest(failure, ends, self.network.delay)
        names, found = self.network.names, []
        for row, router, end in zip(rows.tolist(), sources.tolist(), targets.tolist(), strict=True):
            path = [router] if delays[row, router] < np.inf else []
            while path and path[-1] != end:
                path.append(onward.item(row, path[-1]))
            found.append(" → ".join(names[router] for router in path))
        return found

    def _longest(
        self, failure: Failure, ends: np.ndarray, lengths: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        lengths = np.where(failure.working(self.network), lengths, np.inf)
        return longest(self.network, self.flows(failure, ends), np.arange(len(ends)), lengths)
