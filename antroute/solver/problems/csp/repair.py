"""Ant-Solver: ants assign every variable, break as few constraints as they can, and then repair.

A label is a variable with one of its values. Trails join pairs of labels.
"""

from collections.abc import Hashable
from typing import Any

import numpy as np

from antroute.errors import InputError
from antroute.jit import inline, kernel, no_alloc
from antroute.pheromone import attraction
from antroute.solver.ant import Ant, decide
from antroute.solver.problems.csp.model import BITS, UNASSIGNED, Constraint, Domains, Network
from antroute.solver.problems.csp.problem import Satisfaction
from antroute.streams import below

_MOST_LABELS = 4000
_IDLE_SWEEPS = 10


class Repair(Satisfaction):
    """The answer gives every variable a value. Its cost is how many constraints that breaks."""

    scorable = False  # a choice rests on a sum of trails

    def __init__(self, name: str, domains: Domains, constraints: list[Constraint]) -> None:
        self._columns = max(map(len, domains.values()))
        if (labels := len(domains) * self._columns) > _MOST_LABELS:
            raise InputError(f"repair takes {_MOST_LABELS:,} variables × values; use propagate")
        super().__init__(name, domains, constraints, propagation=False)
        self.shape = labels, labels
        self._order = np.argsort(-np.diff(self._network.starts)[: len(domains)], kind="stable")

    def defaults(self, algorithm: str) -> dict[str, Any]:
        own = {"ants": 10, "evaporation": 0.02, "floor": 0.0025} if algorithm == "max-min" else {}
        return {"alpha": 2.0, "beta": 10.0} | own

    def construct(self, ant: Ant) -> np.ndarray:
        return _complete(ant, self._network, self._order, self._columns)

    def improve(self, value: np.ndarray, ant: Ant) -> np.ndarray:
        return _mend(self._network, value, ant.stream)

    def cost(self, value: np.ndarray) -> int:
        return _broken(self._network, value)

    def components(self, value: np.ndarray) -> np.ndarray:
        labels = np.arange(len(value)) * self._columns + value
        return (labels[:, None] * self.shape[1] + labels).ravel()

    def check(self, answer: dict[Hashable, Any]) -> int:
        if len(answer) != len(self.domains):
            raise ValueError("the answer must give every variable a value")
        return len(self.broken(answer))

    def details(self, answer: dict[Hashable, Any]) -> dict[str, Any]:
        broken = [list(constraint.scope) for constraint in self.broken(answer)]
        return {"status": "unknown" if broken else "satisfied", "broken": broken}


@kernel
def _complete(ant: Ant, net: Network, order: np.ndarray, columns: int) -> np.ndarray:
    labels, label = net.variables * columns, 0
    values, pull = np.full(net.variables, UNASSIGNED), np.full(labels, 1e-30)
    components, weights = np.empty(columns, np.int64), np.empty(columns)
    for variable in order:
        size, first = net.sizes[variable], variable * columns
        for value in range(size):
            values[variable], components[value] = value, label * labels + first + value
            heuristic = 1 / (1 + _clashes(net, values, variable))
            weights[value] = attraction(pull[first + value], heuristic, ant.alpha, ant.beta)
        values[variable] = max(decide(ant, components[:size], weights[:size]), 0)
        label = first + values[variable]
        for other, trail in enumerate(ant.trails[label * labels : (label + 1) * labels]):
            pull[other] += trail
    return values


@kernel
def _mend(net: Network, given: np.ndarray, stream: np.ndarray) -> np.ndarray:
    """Give each variable in conflict a value with the fewest clashes, for as long as that gains."""
    values, idle = given.copy(), 0
    while idle < _IDLE_SWEEPS:
        idle += 1
        for variable in range(net.variables):
            before = fewest = _clashes(net, values, variable)
            chosen, ties = values[variable], 0
            for value in range(net.sizes[variable] if before else 0):
                values[variable] = value
                clashes = _clashes(net, values, variable)
                if clashes <= fewest:
                    ties, fewest = 1 + ties * (clashes == fewest), clashes
                    chosen = value if below(stream, ties) == 0 else chosen
            values[variable], idle = chosen, 0 if fewest < before else idle
    return values


@no_alloc
def _broken(net: Network, values: np.ndarray) -> int:
    count = 0
    for link in range(net.starts[net.variables]):
        near, far = net.links[link, 0], net.links[link, 1]
        once = near < far if far < net.variables else near == net.links[net.starts[far], 0]
        count += once and _breaks(net, values, link)
    return count


@no_alloc
def _clashes(net: Network, values: np.ndarray, variable: int) -> int:
    count = 0
    for link in range(net.starts[variable], net.starts[variable + 1]):
        count += _breaks(net, values, link)
    return count


@inline
def _breaks(net: Network, values: np.ndarray, link: int) -> bool:
    """Whether the values given so far leave this link's constraint no way to hold."""
    near, far, table = net.links[link, 0], net.links[link, 1], net.links[link, 2]
    if far < net.variables:
        if values[far] == UNASSIGNED:
            return False
        bits = net.supports[table + values[far] // BITS * net.sizes[near] + values[near]]
        return bits >> values[far] % BITS & 1 == 0
    for word in range(net.words[far + 1] - net.words[far]):
        bits = -1
        for each in range(net.starts[far], net.starts[far + 1]):
            member, table = net.links[each, 0], net.links[each, 2]
            if values[member] != UNASSIGNED:
                bits &= net.supports[table + word * net.sizes[member] + values[member]]
        if bits:
            return False
    return True
