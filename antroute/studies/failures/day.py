"""The traffic that every failure meets: one matrix, or a series of them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

YEAR = 365 * 86400  # s


@dataclass(frozen=True, eq=False)
class Day:
    times: np.ndarray  # by matrix: when it begins, in s
    demand: np.ndarray  # bit/s by target, source and matrix

    @cached_property
    def totals(self) -> np.ndarray:
        return self.demand.sum(axis=(0, 1))

    @cached_property
    def busiest(self) -> int:
        """The matrix with the most traffic."""
        return int(self.totals.argmax())

    @cached_property
    def pairs(self) -> tuple[np.ndarray, np.ndarray]:
        """The targets and sources of the pairs that have traffic, the largest demand first."""
        greatest = self.demand.max(axis=2).T
        sources, targets = np.nonzero(greatest)
        order = np.argsort(-greatest[sources, targets], kind="stable")
        return targets[order], sources[order]

    @cached_property
    def rates(self) -> np.ndarray:
        """By pair, its greatest bit/s."""
        return self.demand.max(axis=2)[self.pairs]

    def matrix(self, index: int) -> np.ndarray:
        """Bit/s by source and target."""
        return np.ascontiguousarray(self.demand[:, :, index].T)

    def between(self, part: np.ndarray) -> np.ndarray:
        """By matrix, the bit/s between routers in different parts."""
        minor = part != np.bincount(part).argmax()  # most failures cut off only a few routers
        inward = self.demand[minor][part[minor, None] != part]
        return inward.sum(axis=0) + self.demand[np.ix_(~minor, minor)].sum(axis=(0, 1))
