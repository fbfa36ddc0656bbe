"""The pheromone core: choice, deposit, evaporation and bounds over one row of trails.

Routers and the static solver call these same functions, from Python or from compiled code.
"""

import math

import numpy as np

from antroute.jit import inline


@inline
def attraction(trail: float, heuristic: float, alpha: float, beta: float) -> float:
    """An option's weight in an ant's choice: trail^alpha × heuristic^beta."""
    return _power(trail, alpha) * _power(heuristic, beta)


@inline
def choose(weights: np.ndarray, draw: float, barred: int = -1) -> int:
    """Pick an index in proportion to its weight, given a uniform `draw` from [0, 1).

    The `barred` index is left out. Returns -1 if nothing has weight.
    """
    total = 0.0
    for index in range(len(weights)):
        total += weights[index] if index != barred else 0.0
    mark = draw * total
    # Counting the sums at or below the mark needs no branch that the processor could mispredict.
    chosen, running = 0, 0.0
    for index in range(len(weights)):
        running += weights[index] if index != barred else 0.0
        chosen += running <= mark
    return chosen if chosen < len(weights) else -1


@inline
def strongest(weights: np.ndarray) -> int:
    """The first index with the greatest weight, or -1 if nothing has weight."""
    chosen, most = -1, 0.0
    for index in range(len(weights)):
        if weights[index] > most:
            chosen, most = index, weights[index]
    return chosen


@inline
def deposit(row: np.ndarray, index: int, amount: float) -> None:
    """Lay pheromone on one trail."""
    row[index] += amount


@inline
def retention(rate: float, elapsed: float) -> float:
    """The share of a trail that is left after `elapsed` time, however that time is divided."""
    return math.exp(-rate * elapsed)


@inline
def faded(trail: float, kept: float, rest: float = 0.0) -> float:
    """A trail that has kept only the share `kept` of its distance from the level `rest`."""
    return rest + (trail - rest) * kept


@inline
def evaporate(row: np.ndarray, kept: float, rest: float = 0.0) -> None:
    """Fade every trail of a row."""
    for index in range(len(row)):
        row[index] = faded(row[index], kept, rest)


@inline
def bound(row: np.ndarray, low: float, high: float) -> None:
    """Hold every trail of a row within [low, high]."""
    for index in range(len(row)):
        row[index] = min(max(row[index], low), high)


@inline
def normalise(row: np.ndarray) -> float:
    """Scale a row to sum to 1, unless it is all zero. Returns the sum that it had."""
    total = 0.0
    for index in range(len(row)):
        total += row[index]
    if total > 0:
        for index in range(len(row)):
            row[index] /= total
    return total


@inline
def _power(base: float, exponent: float) -> float:
    if exponent == 1:
        return base
    return base * base if exponent == 2 else base**exponent
