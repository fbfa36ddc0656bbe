"""Tabu search over swaps of two items' places, after Taillard's robust tabu search."""

from typing import NamedTuple

import numpy as np

from antroute.jit import inline, kernel, no_alloc
from antroute.streams import below


class _Tables(NamedTuple):
    """Each is indexed by two items, unless noted."""

    flows: np.ndarray
    apart: np.ndarray  # the distance between their present places
    there: np.ndarray  # what the first would cost at the second's place, if nobody else moved
    flow_terms: np.ndarray  # these two multiplied correct a swap for the pair's own dealings
    apart_terms: np.ndarray
    barred_until: np.ndarray  # [item, place]
    rows: np.ndarray  # scratch


@kernel
def swap_search(
    flows: np.ndarray,
    distances: np.ndarray,
    start: np.ndarray,
    steps: int,
    tenure: int,
    random: np.ndarray,
) -> np.ndarray:
    """The best assignment met in so many swaps from `start`.

    An item may not return to a place for up to `tenure` steps, unless its partner is free to move.
    """
    size, places, best = len(start), start.copy(), start.copy()
    blank = np.zeros((5, size, size))
    tables = _Tables(flows, blank[0], blank[1], blank[2], blank[3], blank[4], np.empty((2, size)))
    _start(tables, distances, places)
    above_best = 0.0
    for step in range(steps):
        change, one, other = _best_swap(tables, places, step, -above_best)
        if one < 0:
            continue
        for item in one, other:
            tables.barred_until[item, places[item]] = step + 2 + below(random, tenure)
        _swap(tables, places, one, other)
        above_best += change
        if above_best < 0:
            above_best, best = 0.0, places.copy()
    return best


@no_alloc
def _start(tables: _Tables, distances: np.ndarray, places: np.ndarray) -> None:
    flows, apart, size = tables.flows, tables.apart, len(places)
    for i in range(size):
        for j in range(size):
            apart[i, j] = distances[places[i], places[j]]
    for i in range(size):
        for j in range(size):
            tables.flow_terms[i, j] = flows[i, i] + flows[j, j] - flows[i, j] - flows[j, i]
            tables.apart_terms[i, j] = apart[i, i] + apart[j, j] - apart[i, j] - apart[j, i]
        _account(tables, i, i, 0.0)


@no_alloc
def _best_swap(
    tables: _Tables, places: np.ndarray, step: int, record: float
) -> tuple[float, int, int]:
    """The least change in cost, and its two items. A barred swap must beat the `record`."""
    there, here, barred_until = tables.there, tables.rows[0], tables.barred_until
    least, one, other = np.inf, -1, -1
    for i in range(len(places)):
        here[i] = own = there[i, i]
        for j in range(i):
            change = there[i, j] + there[j, i] - own - here[j]
            change += tables.flow_terms[i, j] * tables.apart_terms[i, j]
            if change < least and (
                change < record
                or min(barred_until[i, places[j]], barred_until[j, places[i]]) <= step
            ):
                least, one, other = change, i, j
    return least, one, other


@no_alloc
def _swap(tables: _Tables, places: np.ndarray, one: int, other: int) -> None:
    places[one], places[other] = places[other], places[one]
    _swap_columns(tables.there, one, other)
    for table in tables.apart, tables.apart_terms:
        _swap_columns(table, one, other)
        _swap_columns(table.T, one, other)
    _account(tables, one, other, 1.0)


@no_alloc
def _account(tables: _Tables, one: int, other: int, swapped: float) -> None:
    """Add to `there` everybody's dealings with `one`, or else the effect of swapping two."""
    flows, apart, way_in, way_out = tables.flows, tables.apart, tables.rows[0], tables.rows[1]
    for j in range(len(flows)):
        way_in[j] = apart[j, one] - swapped * apart[j, other]
        way_out[j] = apart[one, j] - swapped * apart[other, j]
    for i in range(len(flows)):
        flow_in = flows[i, one] - swapped * flows[i, other]
        flow_out = flows[one, i] - swapped * flows[other, i]
        if flow_in != 0 or flow_out != 0:
            for j in range(len(flows)):
                tables.there[i, j] += flow_in * way_in[j] + flow_out * way_out[j]


@inline
def _swap_columns(table: np.ndarray, one: int, other: int) -> None:
    for i in range(len(table)):
        table[i, one], table[i, other] = table[i, other], table[i, one]
