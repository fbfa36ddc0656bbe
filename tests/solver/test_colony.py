import os
import signal

import numpy as np
import pytest
from numba.core.compiler_lock import global_compiler_lock
from scipy.optimize import linear_sum_assignment

from antroute import InputError, Problem, pick, solve
from antroute.solver.registry import ALGORITHMS
from antroute.solver.search import Clock

RULES = [name for name, home in ALGORITHMS.items() if home.startswith("rules:")]


class Assignment(Problem):
    def __init__(self, size=6, scale=1.0):
        self.costs = np.random.default_rng(3).uniform(1, 10, (size, size)) * scale
        self.shape = self.costs.shape

    def construct(self, ant):
        workers = np.arange(size := len(self.costs))
        for job in range(size):
            free = workers[job:]
            chosen = pick(ant, job * size + free, np.ones(len(free)))
            free[0], free[chosen] = free[chosen], free[0]
        return workers

    def cost(self, workers):
        return self.costs[np.arange(len(workers)), workers].sum()

    def components(self, workers):
        return np.arange(len(workers)) * len(workers) + workers


@pytest.mark.parametrize("algorithm", RULES)
def test_learning_beats_frozen_trails(algorithm):
    problem = Assignment(12)
    options = {"algorithm": algorithm, "iterations": 60, "ants": 10, "evaporation": 0.2}
    learned, frozen = (solve(problem, frozen=f, greed=0.3, **options) for f in (False, True))
    optimum = problem.costs[linear_sum_assignment(problem.costs)].sum()
    assert optimum <= learned.cost < frozen.cost
    assert np.ptp(frozen.trails) == 0


@pytest.mark.parametrize("algorithm", RULES)
def test_threads_and_the_unit_of_cost_change_nothing(algorithm):
    one = solve(Assignment(), algorithm=algorithm, iterations=5)
    other = solve(Assignment(scale=1024.0), algorithm=algorithm, iterations=5, threads=3)
    assert one.solution == other.solution
    assert np.array_equal(one.trails, other.trails)


def test_negative_costs_are_minimised():
    problem = Assignment(scale=-1.0)
    optimum = problem.costs[linear_sum_assignment(problem.costs)].sum()
    assert solve(problem, target=optimum + 1e-9, iterations=300).stopped_by == "target"


@pytest.mark.parametrize(
    "limit", [{"iterations": 3}, {"time": 0}, {"target": 1e9}, {"stagnation": 2}]
)
def test_each_limit_stops_the_search(limit):
    assert [solve(Assignment(), **limit).stopped_by] == list(limit)


def test_an_interrupt_returns_the_best_so_far():
    result = solve(Assignment(), time=60, watch=lambda _: os.kill(os.getpid(), signal.SIGINT))
    assert result.stopped_by == "interrupted"
    assert sorted(result.solution) == list(range(6))
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


def test_ants_may_all_fail():
    problem = Assignment()
    problem.construct = lambda ant: None
    document = solve(problem, iterations=2).as_dict()
    assert (document["cost"], document["solution"], document["solutions"]) == (None, None, 50)


def test_a_wrong_cost_is_caught():
    problem = Assignment()
    problem.check = lambda answer: 0.0
    with pytest.raises(RuntimeError, match="checks as"):
        solve(problem, iterations=1)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"evaporation": 2}, "from 0 to 1"),
        ({"ants": 2.5}, "whole number"),
        ({"seed": 10**400}, "whole number"),
        ({"time": float("nan")}, "time is nan"),
        ({"algorithm": "maxmin"}, "did you mean 'max-min'"),
        ({"iteration": 3}, "did you mean 'iterations'"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(InputError, match=message):
        solve(Assignment(), **options)


def test_ants_that_never_walked_are_not_counted():
    assert solve(Assignment(), time=0, ants=100_000).solutions == 1


def test_a_pause_stops_the_clock_and_a_stray_end_does_not(monkeypatch):
    now = [0.0]
    monkeypatch.setattr("antroute.solver.search.perf_counter", lambda: now[0])
    clock = Clock()
    clock.on_end(None)
    with clock.running():
        now[0] += 1
        with clock.paused(), global_compiler_lock:
            now[0] += 10
        with global_compiler_lock:  # as when a kernel is fetched from the cache
            now[0] += 100
        now[0] += 2
    assert clock() == 3
