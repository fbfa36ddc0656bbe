from itertools import product

import numpy as np
import pytest
from network.networks import build, tangle

from antroute.network import reroute
from antroute.network.bounds import least_peak_utilisation, routable
from antroute.network.objectives import DELAY, LOAD, Objective, total_cost
from antroute.network.paths import bridges, ecmp_load
from antroute.network.weights import tuned_weights


def congestion(load, capacity):
    return total_cost(Objective(LOAD, capacity, capacity, 1.0, 1.0), load)


def test_the_cost_is_fortz_and_thorups_until_a_link_is_almost_full():
    def cost(load):
        return congestion(np.array([load]), np.array([1.0]))

    assert [cost(1 / 3), cost(0.9), cost(0.95)] == pytest.approx([1 / 3, 11 / 3, 11 / 3 + 3.5])
    assert cost(1.0) > 32 / 3


@pytest.mark.parametrize("seed", range(6))
def test_incremental_loads_equal_fresh_ones(seed):
    network, demand = tangle(seed, size=14, links=14 + 4 * seed)
    random = np.random.default_rng(seed)
    routing = reroute.start(network, routable(network, demand), network.weight)
    for router in random.integers(network.size, size=150):
        ports = routing.weights[slice(*network.first[router : router + 2])]
        before, routing.counters[reroute.LOGGED] = ports.copy(), 0
        ports[:] = np.where(
            random.random(len(ports)) < 0.5, random.integers(1, 6, len(ports)), ports
        )
        reroute.reroute(routing, router, before)
        if random.random() < 0.3:
            reroute.undo(routing)
            ports[:] = before
        assert routing.load == pytest.approx(ecmp_load(network, routing.weights, demand), abs=1e-3)


def test_the_search_finds_the_best_weights_of_a_triangle():
    network = build([(0, 1), (1, 2), (0, 2, {"capacity": 4e5})])
    demand = 1e5 * np.array([[0, 3, 6], [1, 0, 4], [7, 0, 0]])

    def cost(weights):
        return congestion(ecmp_load(network, weights, demand), network.capacity)

    best = min(map(cost, product((1, 2, 3), repeat=6)))
    assert cost(tuned_weights(network, demand)) == pytest.approx(best)


def test_tuning_is_repeatable_and_relieves_congestion():
    network, demand = tangle(3, size=12, links=24)
    demand *= 0.9 / least_peak_utilisation(network, demand)
    weights = tuned_weights(network, demand)
    assert np.array_equal(weights, tuned_weights(network, demand))
    assert set(weights) <= set(range(1, 1001))
    tuned, usual = (
        (ecmp_load(network, each, demand) / network.capacity).max()
        for each in (weights, 1 / network.capacity)
    )
    assert 0.9 - 1e-9 <= tuned < usual


def test_the_cost_of_delay_is_the_bits_on_their_way():
    objective = Objective(DELAY, np.array([1e6]), np.array([0.01]), 4096.0, 0.01)
    assert total_cost(objective, np.array([6e5])) == pytest.approx(6e5 * (0.01 + 4096 / 4e5))


def test_each_objective_wins_on_its_own_measure():
    network, demand = tangle(3, size=8, links=15)
    demand *= 0.6 / least_peak_utilisation(network, demand)

    def worst_peak(weights):
        arcs = np.arange(network.arcs)
        cuts = [
            np.isin(arcs, [a, network.reverse[a]])
            for a in set(network.links) - set(bridges(network))
        ]
        loads = [ecmp_load(network, np.where(cut, np.inf, weights), demand) for cut in cuts]
        return (loads / network.capacity).max()

    def delay(weights):
        load = ecmp_load(network, weights, demand)
        return load @ (network.delay + 4096 / np.maximum(network.capacity - load, 1e-9))

    load, quick, safe = (
        tuned_weights(network, demand, aim) for aim in ("load", "delay", "failure")
    )
    assert delay(quick) < min(delay(load), delay(safe))
    assert worst_peak(safe) <= min(map(worst_peak, (load, quick, network.weight)))
