"""What failures do once routing has settled, and the tally of that over many failures."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np

from antroute.studies.failures.cases import Failure
from antroute.studies.failures.day import Day

Arrays = dict[str, np.ndarray]

NO_CASE = np.iinfo(np.int32).max
ROUNDING = 1e-9  # loads and delays that differ by a smaller share are equal


class Effect(NamedTuple):
    utilisation: np.ndarray  # offered, by arc and matrix
    matrix: int  # in which most is lost
    lost_bps: float  # in that matrix, of the demand that has a path
    delay: np.ndarray  # by target and source; infinite where traffic is cut off
    congested: np.ndarray  # likewise: whether it crosses an overloaded link
    settled: bool = True
    simulated_s: float | None = None


class Method(Protocol):
    """A way to find a protocol's effects. Cases come in batches, which share the intact network."""

    @property
    def batch(self) -> int:
        """How many cases make one task."""

    def __call__(self, failures: Iterable[Failure]) -> Iterator[Effect]: ...


def summarise(
    day: Day, failures: Sequence[Failure], effects: Iterable[Effect]
) -> tuple[list[dict[str, Any]], Arrays]:
    """A batch as it is stored: figures by case, loads by case and arc, and a tally by pair."""
    figures, loads, matrices = [], [], []
    tally: Arrays = {}
    targets, sources = day.pairs
    places = targets * len(day.demand) + sources
    for index, (failure, effect) in enumerate(zip(failures, effects, strict=True)):
        delay = effect.delay.take(places)
        cut = np.isinf(delay)
        congested = effect.congested.take(places) & ~cut
        if not failure.names:
            tally["delay"] = delay
        delay = np.where(cut, -1.0, delay)
        for router in failure.routers:  # nothing could save its own traffic
            cut &= (targets != router) & (sources != router)
        case = np.int32(index)
        counts = {"cuts": cut.astype(np.int32), "congestions": congested.astype(np.int32)}
        tally_pairs(
            tally,
            counts
            | {"worst_delay": delay, "slowest_case": np.full(len(delay), case)}
            | {"cut_by": np.where(cut, case, NO_CASE)}
            | {"congested_by": np.where(congested, case, NO_CASE)},
        )
        loads.append(effect.utilisation.max(axis=1))
        matrices.append(effect.utilisation.argmax(axis=1).astype(np.int32))
        hurt = np.flatnonzero(cut | congested)
        figures.append(
            {key: getattr(effect, key) for key in ("matrix", "lost_bps", "settled", "simulated_s")}
            | {"hurt": len(hurt), "largest_hurt": hurt[:3].tolist()}
        )
    return figures, tally | {"loads": np.array(loads), "matrices": np.array(matrices)}


def tally_pairs(tally: Arrays, more: Arrays) -> None:
    """Add the pairs' figures from further cases. Among equals, the earliest case is named."""
    if "cuts" not in tally:
        tally |= more
        return
    slower = is_worse(
        more["worst_delay"], more["slowest_case"], tally["worst_delay"], tally["slowest_case"]
    )
    for key in "worst_delay", "slowest_case":
        np.copyto(tally[key], more[key], where=slower)
    for count, first in ("cuts", "cut_by"), ("congestions", "congested_by"):
        tally[count] += more[count]
        np.minimum(tally[first], more[first], out=tally[first])


def is_worse(value: np.ndarray, case: Any, other: np.ndarray, its_case: np.ndarray) -> np.ndarray:
    """Where a value is higher than the other, or equal to it and from an earlier case."""
    return (value > other * (1 + ROUNDING)) | (value >= other * (1 - ROUNDING)) & (case < its_case)
