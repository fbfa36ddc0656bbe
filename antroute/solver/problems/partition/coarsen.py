"""Smaller graphs that stand for a larger one: pairs of neighbours merge, level by level."""

from typing import NamedTuple

import numpy as np

from antroute.jit import kernel
from antroute.pheromone import attraction
from antroute.solver.ant import Ant, select
from antroute.streams import below

_STRETCH = 256  # vertices are visited in random order within such runs, which suits the cache


class Level(NamedTuple):
    """The arrays of a `Graph`, and the weights of its vertices."""

    starts: np.ndarray
    neighbours: np.ndarray
    weights: np.ndarray
    masses: np.ndarray


@kernel
def match(level: Level, parts: np.ndarray, heaviest: float, ant: Ant) -> np.ndarray:
    """Number the groups of the next level. A vertex prefers a light mate over a heavy edge.

    Mates are in the same one of `parts`, and together weigh no more than `heaviest`.
    """
    starts, neighbours, weights, masses = level
    size = len(masses)
    groups, order, appeal = np.full(size, -1), np.arange(size), np.empty(size)
    waiting = np.full(size, -1)  # by vertex, a neighbour that found no mate
    count, loner = 0, -1
    for at in range(size):
        other = at + below(ant.stream, min(size, (at // _STRETCH + 1) * _STRETCH) - at)
        vertex, order[other] = order[other], order[at]
        if groups[vertex] >= 0:
            continue
        first, degree = starts[vertex], starts[vertex + 1] - starts[vertex]
        room = heaviest - masses[vertex]
        for arc in range(degree):
            mate, weight = neighbours[first + arc], weights[first + arc]
            free = (groups[mate] < 0) & (masses[mate] <= room) & (parts[mate] == parts[vertex])
            rating = weight * weight / (masses[mate] + heaviest * 1e-9)
            appeal[arc] = attraction(1.0, rating, 1.0, ant.beta) if free else 0.0
        chosen = select(ant, appeal[:degree])
        groups[vertex] = count
        count += 1
        if chosen >= 0:
            groups[neighbours[first + chosen]] = groups[vertex]
        elif degree <= 1:  # leaves of one hub pair up, and so do isolated vertices
            mate = waiting[neighbours[first]] if degree else loner
            if mate >= 0 and masses[mate] <= room and parts[mate] == parts[vertex]:
                groups[vertex], count, vertex = groups[mate], count - 1, -1
            if degree:
                waiting[neighbours[first]] = vertex
            else:
                loner = vertex
    return groups


@kernel
def contract(level: Level, groups: np.ndarray, count: int) -> Level:
    """The graph of `count` groups, with weights summed. Vertices of group -1 are left out."""
    starts, neighbours, weights, masses = level
    first, following = np.full(count + 1, -1), np.empty(len(groups), np.int64)
    for vertex in range(len(groups)):
        following[vertex], first[groups[vertex]] = first[groups[vertex]], vertex
    new_starts, new_masses = np.zeros(count + 1, np.int64), np.zeros(count)
    new_neighbours, new_weights = np.empty_like(neighbours), np.empty_like(weights)
    slots, arcs = np.full(count, -1), 0
    for group in range(count):
        vertex, begun = first[group], arcs
        while vertex >= 0:
            new_masses[group] += masses[vertex]
            for arc in range(starts[vertex], starts[vertex + 1]):
                other = groups[neighbours[arc]]
                if other < 0 or other == group:
                    continue
                if slots[other] < begun:
                    slots[other], new_neighbours[arcs], new_weights[arcs] = arcs, other, 0.0
                    arcs += 1
                new_weights[slots[other]] += weights[arc]
            vertex = following[vertex]
        new_starts[group + 1] = arcs
    return Level(new_starts, new_neighbours[:arcs], new_weights[:arcs], new_masses)
