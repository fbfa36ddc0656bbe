"""The least peak load that any routing could reach after a failure."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from antroute.network.bounds import Optimiser
from antroute.network.bundles import Bundles
from antroute.network.model import Network
from antroute.studies.failures.cases import Failure
from antroute.studies.failures.day import Day
from antroute.studies.failures.exposure import is_over

_EXACT_UP_TO = 10_000  # routers × arcs
_AFFORDABLE = 30_000_000  # routers × arcs × matrices × cases


@dataclass(frozen=True, eq=False)
class LeastPeaks:
    """Each matrix may have its own routing, and the worst matrix counts."""

    network: Network
    day: Day

    @property
    def batch(self) -> int:
        return min(self.affordable // 60 + 1, 100)

    @property
    def affordable(self) -> int:
        """How many cases take about a minute."""
        return max(_AFFORDABLE // (self.network.size * self.network.arcs * len(self.day.times)), 5)

    def __call__(self, failures: Iterable[Failure]) -> Iterator[float]:
        optimiser = self._optimiser()
        return (self._peak(optimiser, own.capacity(self.network), 0.0)[0] for own in failures)

    def unavoidable(
        self, overloads: Iterable[tuple[Failure, np.ndarray]], worst: np.ndarray, target: float
    ) -> np.ndarray:
        """By arc, the upgrades that even the best routing needs. With them it needs no others.

        `overloads` are failures, each with the arcs that a protocol then takes past the target,
        and `worst` is each arc's highest load. While no routing meets the target in a case, the
        tightest bottleneck among those arcs is upgraded.
        """
        network, optimiser = self.network, self._optimiser()
        leader, growth = Bundles(network).leader, np.ones(network.arcs)
        link = np.minimum(leader, leader[network.reverse])
        for failure, arcs in overloads:
            while len(left := arcs[growth[arcs] == 1]):
                peak, tolls = self._peak(optimiser, failure.capacity(network) * growth, target)
                if not is_over(peak, target):
                    break
                upgraded = link == link[left[tolls[left].argmax()]]
                growth[upgraded] = worst[upgraded].max() / target
        return growth > 1

    def _optimiser(self) -> Optimiser:
        exact = self.network.size * self.network.arcs <= _EXACT_UP_TO
        return Optimiser(self.network, 0.0 if exact else 1e-3)

    def _peak(
        self, optimiser: Optimiser, capacity: np.ndarray, at_least: float
    ) -> tuple[float, np.ndarray]:
        """The worst matrix's least peak, if that is higher than `at_least`, and its tolls."""
        day, worst, tolls = self.day, at_least, optimiser.tolls
        demands, ceilings = day.demand[day.pairs], np.full(len(day.times), np.inf)
        for matrix in np.argsort(-day.totals).tolist():
            if ceilings[matrix] > worst:
                low, high = optimiser.peak(day.matrix(matrix), capacity, worst)
                if is_over(low, worst):
                    worst, tolls = low, optimiser.tolls
                # The same routing serves any matrix that is nowhere above a multiple of this one.
                multiples = (demands / np.maximum(demands[:, matrix, None], 1e-9)).max(axis=0)
                ceilings = np.minimum(ceilings, high * multiples) if high else ceilings
        return worst, tolls
