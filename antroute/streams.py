"""Seeded random streams whose state is one array element, so that kernels draw cheaply."""

import math

import numpy as np

from antroute.jit import inline


def stream(seed: int, *purpose: int) -> np.ndarray:
    """A stream that is independent of every other seed's and purpose's."""
    return np.random.SeedSequence(seed, spawn_key=purpose).generate_state(1, np.uint64)


@inline
def scramble(number: np.uint64) -> float:
    """Hash a 64-bit number into [0, 1), by SplitMix64's finaliser."""
    number = np.multiply(number ^ (number >> np.uint64(30)), np.uint64(0xBF58476D1CE4E5B9))
    number = np.multiply(number ^ (number >> np.uint64(27)), np.uint64(0x94D049BB133111EB))
    return float(np.int64((number ^ (number >> np.uint64(31))) >> np.uint64(11))) * 2.0**-53


@inline
def uniform(state: np.ndarray) -> float:
    """The next draw from [0, 1)."""
    state[0] = np.add(state[0], np.uint64(0x9E3779B97F4A7C15))
    return scramble(state[0])


@inline
def below(state: np.ndarray, count: int) -> int:
    """A whole number from 0 to `count` - 1."""
    return int(uniform(state) * count)


@inline
def exponential(state: np.ndarray) -> float:
    """An exponential draw with mean 1."""
    return -math.log(1.0 - uniform(state))
