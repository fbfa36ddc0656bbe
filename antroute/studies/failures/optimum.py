"""The least peak load that any routing could reach after a failure."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from antroute.network.bounds import Optimiser
from antroute.network.model import Network
from antroute.studies.failures.cases import Failure
from antroute.studies.failures.day import Day

_EXACT_UP_TO = 10_000  # routers × arcs
_AFFORDABLE = 30_000_000  # routers × arcs × matrices × cases


@dataclass(frozen=True, eq=False)
class Optimum:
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
        network, day = self.network, self.day
        exact = network.size * network.arcs <= _EXACT_UP_TO
        optimiser, demands = Optimiser(network, 0.0 if exact else 1e-3), day.demand[day.pairs]
        for failure in failures:
            worst, ceilings = 0.0, np.full(len(day.times), np.inf)
            for matrix in np.argsort(-day.totals).tolist():
                if ceilings[matrix] > worst:
                    low, high = optimiser.peak(day.matrix(matrix), failure.capacity(network), worst)
                    worst = max(worst, low)
                    # The same routing serves any matrix that is nowhere above a multiple of this.
                    multiples = (demands / np.maximum(demands[:, matrix, None], 1e-9)).max(axis=0)
                    ceilings = np.minimum(ceilings, high * multiples) if high else ceilings
            yield worst
