"""How each link and each pair of routers fares under one protocol, over all the cases."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from antroute.studies.failures.effects import NO_CASE, ROUNDING, Arrays, is_worse, tally_pairs

_PAIRS_CASES = "slowest_case", "cut_by", "congested_by"


@dataclass(frozen=True, eq=False)
class Exposure:
    """A case is given by its rank: 0 is the intact network, and `NO_CASE` is none."""

    utilisation: np.ndarray  # by arc, when intact
    worst_utilisation: np.ndarray
    worst_case: np.ndarray
    worst_matrix: np.ndarray
    remedy: np.ndarray  # if it is past the target: "routing", "capacity", or "" if unknown
    delay: np.ndarray  # by pair, in the order of `Day.pairs`; when intact
    worst_delay: np.ndarray  # negative if it never has a path
    slowest_case: np.ndarray
    cuts: np.ndarray  # how many cases cut it off
    cut_by: np.ndarray  # the first of them to be tried
    congestions: np.ndarray
    congested_by: np.ndarray
    availability: np.ndarray
    costs: np.ndarray | None = None  # with the next two, the routing of a computed protocol
    reroutes: bool = True
    multipath: bool = True


class Tally:
    """Gathers a protocol's batches as they come, in any order, and keeps only what is needed."""

    def __init__(self, arcs: int, target: float) -> None:
        self.figures: dict[int, dict[str, Any]] = {}  # by case, in the order of the list
        self._target, self._pairs = target, Arrays()
        self.worst, self._intact = np.zeros(arcs), np.zeros(arcs)
        self._case, self._matrix = np.full(arcs, NO_CASE), np.zeros(arcs, int)
        self.over: dict[int, np.ndarray] = {}  # by case, the arcs that are over the target

    def add(self, cases: list[int], figures: list[dict[str, Any]], arrays: Arrays) -> None:
        loads, matrices = arrays.pop("loads"), arrays.pop("matrices")
        for case, own, load, matrix in zip(cases, figures, loads, matrices, strict=True):
            worse = is_worse(load, case, self.worst, self._case)
            self.worst[worse], self._matrix[worse] = load[worse], matrix[worse]
            self._case[worse] = case
            self.over[case] = np.flatnonzero(is_over(load, self._target))
            arc = int(np.argmax(load >= load.max() * (1 - ROUNDING)))
            self.figures[case] = own | {"arc": arc, "peak": load.max(), "peak_at": matrix[arc]}
        if 0 in cases:
            self._intact, self._pairs["delay"] = loads[cases.index(0)].copy(), arrays.pop("delay")
        tally_pairs(self._pairs, arrays | {key: _as(cases, arrays[key]) for key in _PAIRS_CASES})

    def fields(self, ranks: list[int]) -> dict[str, Any]:
        """Those of an `Exposure` that come from the cases, each of which has one of the `ranks`."""
        return {
            **self._pairs,
            **{key: _as(ranks, self._pairs[key]) for key in _PAIRS_CASES},
            "utilisation": self._intact,
            "worst_utilisation": self.worst,
            "worst_case": _as(ranks, self._case),
            "worst_matrix": self._matrix,
        }


def is_over(utilisation: Any, target: float) -> Any:
    return utilisation > target * (1 + ROUNDING)


def _as(numbers: list[int], cases: np.ndarray) -> np.ndarray:
    """The cases, numbered anew."""
    return np.array([*numbers, NO_CASE], np.int32)[np.minimum(cases, len(numbers))]
