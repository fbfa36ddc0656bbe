"""An ant and its one decision, for problems written in plain Python or compiled."""

from dataclasses import dataclass

import numpy as np

from antroute.jit import inline, kernel
from antroute.pheromone import attraction, choose, faded, strongest
from antroute.record import Record
from antroute.streams import below, uniform


@dataclass(frozen=True, eq=False)
class Ant(Record):
    """What an ant knows. A component is an index into `trails`, the colony's table made flat."""

    number: int
    trails: np.ndarray
    stream: np.ndarray  # its own, so that threads cannot change what it draws
    alpha: float
    beta: float
    greed: float
    wear: float  # how far each step pulls the trail that it used toward `rest`
    rest: float
    score: np.ndarray  # by component, this walk's sum of [chosen] − probability; or empty


@kernel
def pick(ant: Ant, components: np.ndarray, heuristics: np.ndarray) -> int:
    """Let an ant choose one option, in proportion to trail^α × heuristic^β.

    Returns the option's position in `components`, or -1 if there are none.

    Args:
        ant: The ant that `Problem.construct` was given.
        components: An array of each feasible option's trail, numbered row × columns + column.
        heuristics: An array of each option's appeal apart from its trail, such as 1 / distance.
    """
    if len(heuristics) != len(components):
        raise ValueError("pick needs one heuristic value for each component")
    weights = np.empty(len(components))
    for at in range(len(components)):
        if not 0 <= components[at] < len(ant.trails):
            raise IndexError("a component lies outside the problem's shape")
        weights[at] = attraction(ant.trails[components[at]], heuristics[at], ant.alpha, ant.beta)
    chosen = decide(ant, components, weights)
    if chosen < 0 and len(components) > 0:
        return below(ant.stream, len(components))
    return chosen


@inline
def select(ant: Ant, weights: np.ndarray) -> int:
    """A position by weight or by greed, which leaves no mark. Returns -1 if nothing has weight."""
    if ant.greed > 0 and uniform(ant.stream) < ant.greed:
        return strongest(weights)
    return choose(weights, uniform(ant.stream))


@inline
def decide(ant: Ant, components: np.ndarray, weights: np.ndarray) -> int:
    """Like `pick`, given each option's whole weight. Returns -1 if nothing has weight."""
    chosen = select(ant, weights)
    if chosen < 0:
        return chosen
    taken = components[chosen]
    if ant.wear > 0:
        ant.trails[taken] = faded(ant.trails[taken], 1 - ant.wear, ant.rest)
    if len(ant.score) > 0:
        total = 0.0
        for at in range(len(weights)):
            total += weights[at]
        for at in range(len(weights)):
            ant.score[components[at]] -= weights[at] / total
        ant.score[taken] += 1
    return chosen
