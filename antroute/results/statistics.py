"""Means over replications, with Student's 95% intervals."""

import math
from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Estimate:
    """A mean over the `n` seeds that had a value. It needs one seed, and its interval two."""

    mean: float | None
    half_width: float | None
    n: int

    @property
    def low(self) -> float | None:
        return None if self.mean is None or self.half_width is None else self.mean - self.half_width

    @property
    def high(self) -> float | None:
        return None if self.mean is None or self.half_width is None else self.mean + self.half_width

    @property
    def significant(self) -> bool:
        """Whether the interval leaves out zero."""
        return self.half_width is not None and abs(self.mean or 0) > self.half_width


def estimate(values: Iterable[float | None]) -> Estimate:
    known = [value for value in values if value is not None]
    if (n := len(known)) < 2:
        return Estimate(known[0] if known else None, None, n)
    from scipy.special import stdtrit

    mean = known[0] + math.fsum(value - known[0] for value in known) / n  # exact if all are equal
    variance = math.fsum((value - mean) ** 2 for value in known) / (n - 1)
    return Estimate(mean, float(stdtrit(n - 1, 0.975)) * math.sqrt(variance / n), n)
