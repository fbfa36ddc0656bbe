import itertools
from collections import Counter

import networkx as nx
import numpy as np
import pytest
from scipy.stats import chisquare

from antroute import InputError, Problem, pick, solve
from antroute.report.expectation import against_model
from antroute.solver.colony import Colony
from antroute.solver.expectation import Imbalance, Model
from antroute.solver.learning import CrossEntropy, Gradient
from antroute.solver.problem import Solution
from antroute.solver.registry import load
from antroute.solver.rules import AntSystem
from antroute.solver.settings import Settings


class Tours(Problem):
    """Directed tours from city 0, as the arcs taken."""

    def __init__(self, cities):
        self.distances = np.random.default_rng(1).uniform(1, 10, (cities, cities))
        self.shape = self.distances.shape

    def choices(self, taken):
        size = self.shape[0]
        visited = [0, *(arc % size for arc in taken)]
        return [visited[-1] * size + city for city in range(size) if city not in visited]

    def construct(self, ant):
        taken = []
        while options := self.choices(taken):
            taken.append(options[pick(ant, np.array(options), np.ones(len(options)))])
        return np.array(taken)

    def cost(self, arcs):
        return self.distances.flat[arcs].sum() + self.distances[arcs[-1] % self.shape[0], 0]

    def components(self, arcs):
        return arcs


def colony_of(problem, rule, **settings):
    return Colony(problem, Settings(algorithm="", local_search=False, **settings), rule)


def two_tree():
    graph = nx.Graph([(at, at + 1, {"weight": weight}) for at, weight in enumerate([1, 2, 2, 1])])
    return load(graph, "k-tree", k=2)


@pytest.mark.parametrize("alpha", [1, 2])
def test_the_expected_gradient_step_matches_finite_differences(alpha):
    problem, logs = Tours(5), np.random.default_rng(2).normal(0, 0.2, 25)
    model = Model(problem)
    colony = colony_of(problem, Gradient, ants=2, alpha=alpha, step=0.1)
    ant, scores = colony.ants[0], {}
    colony.flat[:] = np.exp(logs)
    while len(scores) < 24:
        ant.score[:] = 0
        walk = tuple(problem.construct(ant))
        scores[walk] = ant.score.copy()

    # Every pair of walks that two ants can take, weighted by its chance.
    chances, expected = model.probabilities(np.exp(alpha * logs)), np.zeros(25)
    for pair in itertools.product(range(24), repeat=2):
        colony.flat[:], colony.rule.spread = np.exp(logs), 1.0
        colony.scores[:] = [scores[model.walks[at]] for at in pair]
        colony.rule.fit([Solution(None, model.costs[at], k) for k, at in enumerate(pair)])
        expected += chances[list(pair)].prod() * (np.log(colony.flat) - logs)

    def cost(logs):
        return model.probabilities(np.exp(alpha * logs)) @ model.costs

    slopes = np.array([cost(logs + nudge) - cost(logs - nudge) for nudge in 1e-5 * np.eye(25)])
    assert np.abs(expected).max() > 0.01
    assert expected == pytest.approx(-0.1 * slopes / 2e-5, abs=1e-9)


def test_cross_entropy_moves_toward_the_elites_frequencies():
    colony = colony_of(load([1, 2, 3, 4], "bridge"), CrossEntropy, elite=0.5, evaporation=0.7)
    colony.rule.update([Solution([branch], branch + 1) for branch in (0, 0, 1, 2, 3, 3)])
    assert colony.flat == pytest.approx(0.3 / 4 + 0.7 * np.array([2, 1, 0, 0]) / 3)


@pytest.mark.parametrize("algorithm", ["gradient", "cross-entropy"])
def test_both_rules_solve_a_small_tour_without_a_heuristic(algorithm):
    problem = Tours(8)
    orders = (np.array([0, *rest]) for rest in itertools.permutations(range(1, 8)))
    optimum = min(problem.cost(order[:-1] * 8 + order[1:]) for order in orders)
    assert solve(problem, algorithm=algorithm, target=optimum, iterations=150).cost == optimum


def test_the_gradient_refuses_what_it_cannot_learn_from():
    with pytest.raises(InputError, match="ants 2 or more"):
        solve(Tours(4), algorithm="gradient", ants=1)
    with pytest.raises(InputError, match="give fewer ants"):
        solve(Tours(60), algorithm="gradient", ants=100_000)
    with pytest.raises(InputError, match="no record"):
        solve([[1, 2], [3, 4]], "open-shop", algorithm="gradient")


def test_the_models_quality_falls_on_the_two_cardinality_tree():
    model = Model(two_tree())
    run = model.run(5000, 0.01)
    qualities = [model.quality(run[at]) for at in (0, 100, 200, 500, 1000, 5000)]
    assert qualities == pytest.approx(
        [0.3125, 0.30919, 0.30505, 0.29559, 0.29035, 0.28868], abs=1e-5
    )
    assert model.probabilities(run[-1])[model.costs == 4].sum() == pytest.approx(0.536, abs=1e-3)
    escaped = model.run(12_000, 0.01, [0.5, 0.5, 0.5, 0.5001])[-1]
    assert model.quality(escaped) == pytest.approx(1 / 3, abs=1e-3)


def test_real_ants_show_the_dip():
    model = Model(two_tree())
    ends = [model.quality(model.sample(400, 0.01, 10, seed)[-1]) for seed in range(3)]
    assert ends == pytest.approx([model.quality(model.run(400, 0.01)[-1])] * 3, abs=0.003)


def test_compiled_ants_walk_as_the_model_says():
    graph = nx.Graph((*edge, {"weight": 1}) for edge in nx.house_graph().edges)
    problem = load(graph, "k-tree", k=3)
    model, colony = Model(problem), colony_of(problem, AntSystem, ants=1, beta=0)
    colony.flat[:] = [1, 2, 3, 1, 2, 3]
    counts = Counter(tuple(problem.construct(colony.ants[0])) for _ in range(10_000))
    seen = [counts[walk] for walk in model.walks]
    assert chisquare(seen, 10_000 * model.probabilities(colony.flat)).pvalue > 0.001


def test_competition_balance():
    assert Model(two_tree()).imbalance() == Imbalance((), {0: 2, 1: 4, 2: 4, 3: 2})
    ring = nx.Graph((at, (at + 1) % 5, {"weight": at + 1}) for at in range(5))
    for problem in Tours(5), load(ring, "k-tree", k=2), load([1, 2], "bridge"):
        assert Model(problem).imbalance() is None


def test_too_large_a_model_is_refused():
    with pytest.raises(InputError, match="smaller case"):
        Model(Tours(12))


@pytest.mark.parametrize("ants", [1, 25])
def test_the_bridge_matches_the_exact_expected_update(ants):
    bridge = load([1, 2], "bridge")
    colony, steps = colony_of(bridge, AntSystem, ants=ants, evaporation=0.1), []
    colony.offer(Solution(np.array([0]), 1.0))
    for _ in range(1500):
        colony.flat[:] = 0.3 * ants, 0.7 * ants
        colony.step()
        steps.append(colony.flat / ants)
    exact, deviation = [0.27 + 0.1 * 0.3 / 1, 0.63 + 0.1 * 0.7 / 2], 0.1 * np.sqrt(0.21 / ants)
    assert Model(bridge).update([0.3, 0.7], 0.1) == pytest.approx(exact)
    assert np.mean(steps, axis=0) == pytest.approx(exact, abs=3 * deviation / np.sqrt(1500))
    assert np.std(steps, axis=0) == pytest.approx([deviation, deviation / 2], rel=0.06)


def test_many_ants_follow_the_model_and_are_drawn():
    model = Model(load([1, 2], "bridge"))
    assert model.sample(40, 0.1, 400) == pytest.approx(model.run(40, 0.1), abs=0.03)
    picture = against_model(model, iterations=5, evaporation=0.1, ants=[1, 2], seeds=2)
    assert [len(axes.lines) for axes in picture.axes] == [4, 4]
    assert solve([3, 2, 5], "bridge").solution == 2
