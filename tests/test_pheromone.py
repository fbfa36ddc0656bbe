import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from antroute import pheromone, streams


def test_choice_follows_the_weights():
    weights, state = np.array([1.0, 0.0, 2.0, 5.0, 4.0]), streams.stream(1)
    picks = [pheromone.choose(weights, streams.uniform(state), 4) for _ in range(16_000)]
    counts = np.bincount(picks, minlength=5)
    assert counts[1] == counts[4] == 0
    assert stats.chisquare(counts[[0, 2, 3]], [2000, 4000, 10_000]).pvalue > 0.01


@given(st.lists(st.sampled_from([0.0, 1e-300, 0.1, 1.0, 1e300]), max_size=6), st.booleans())
def test_a_choice_has_weight_even_at_the_ends_of_the_draw(weights, high):
    chosen = pheromone.choose(np.array(weights), 1 - 2**-53 if high else 0.0, -1)
    assert weights[chosen] > 0 if any(weights) else chosen == -1


@given(st.lists(st.floats(0, 5), min_size=1, max_size=20), st.floats(0, 3))
def test_evaporation_does_not_depend_on_the_step(steps, rate):
    row = np.array([2.0, 0.0])
    for step in steps:
        pheromone.evaporate(row, pheromone.retention(rate, step), 0.5)
    kept = math.exp(-rate * sum(steps))
    assert row == pytest.approx([0.5 + 1.5 * kept, 0.5 - 0.5 * kept])


def test_deposit_bounds_and_shares():
    row = np.array([0.0, 1.0, 2.0])
    pheromone.deposit(row, 2, 7.0)
    pheromone.bound(row, 0.5, 2.5)
    assert (pheromone.normalise(row), row.tolist()) == (4, [0.125, 0.25, 0.625])
    assert pheromone.strongest(row) == 2
    assert pheromone.attraction(3.0, 2.0, 2.0, 3.0) == 72


def test_streams_give_splitmix64s_published_output():
    state = np.array([1234567], np.uint64)
    for number in (6457827717110365317, 3203168211198807973):
        assert streams.uniform(state) == (number >> 11) / 2**53
    assert streams.stream(1, 0) != streams.stream(1, 1) != streams.stream(2, 1)
