"""The best that any routing could do in a scenario."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Bounds:
    """The best that any routing could do between two times. None where it does not hold."""

    peak_utilisation: float | None = None
    delay_mean_s: float | None = None
    from_s: float = 0.0
    until_s: float = 0.0
