import itertools
import json
import math

import numpy as np
import pytest

from antroute import InputError, solve
from antroute.cli import main
from antroute.solver.pictures.sequencing import draw
from antroute.solver.problems.sequencing import load

TSPTW = "3\n0 5 9\n5 0 4\n7 3 0\n0 100\n11 30\n0 10\n# Sum of service times: 0\n"


def random_jobs(seed, count=6):
    """Set-ups that break the triangle inequality, and windows that often cannot be met."""
    random = np.random.default_rng(seed)
    durations, releases = random.integers(0, 9, count), random.integers(0, 60, count)
    return {
        "setups": random.integers(0, 30, (count + 1, count + 1)),
        "durations": durations,
        "releases": releases,
        "deadlines": releases + durations + random.integers(10, 70, count),
    }


def feasible(setups, durations, releases, deadlines):
    """Each order that is on time, with its set-up time and makespan."""
    for order in itertools.permutations(range(1, len(setups))):
        now = total = last = 0
        for job in order:
            now = max(now + setups[last, job], releases[job - 1]) + durations[job - 1]
            total, last = total + setups[last, job], job
            if now > deadlines[job - 1]:
                break
        else:
            yield order, {"setups": total + setups[last, 0], "makespan": now + setups[last, 0]}


@pytest.mark.parametrize("objective", ["setups", "makespan"])
@pytest.mark.parametrize("seed", range(20))
def test_it_agrees_with_brute_force(seed, objective):
    jobs = random_jobs(seed)
    optimum = min((costs[objective] for _, costs in feasible(**jobs)), default=math.inf)
    assert solve(jobs, "sequencing", objective=objective, iterations=30, beta=1).cost == optimum


@pytest.mark.parametrize("seed", range(20))
def test_propagation_loses_no_feasible_order(seed):
    jobs = random_jobs(seed, 5)
    problem, seen = load(jobs), set()
    problem.improve = lambda order, ant: seen.add(tuple(order[1:])) or order
    solve(problem, iterations=8, ants=100, beta=0, frozen=True)
    assert seen == {order for order, _ in feasible(**jobs)}


def test_propagation_avoids_dead_ends():
    jobs = {"setups": np.ones((12, 12)), "durations": [5] * 12, "deadlines": np.arange(12) * 6 + 5}
    options = {"iterations": 3, "beta": 0, "frozen": True}
    assert solve(jobs, "sequencing", **options).solution == list(range(1, 13))
    assert solve(jobs, "sequencing", propagation=False, **options).solution is None


def test_decimal_times_open_deadlines_and_one_job():
    jobs = {"setups": np.zeros((2, 2)), "durations": [0.1, 0.2], "deadlines": [0.1, 0.3]}
    assert solve(jobs, "sequencing", iterations=2).solution == [1, 2]
    result = solve(jobs | {"deadlines": [math.inf, 0.2]}, "sequencing", iterations=2)
    assert result.solution == [2, 1] and draw(result).axes
    assert solve({"setups": [[0]], "durations": [4]}, "sequencing", iterations=2).solution == [1]


def test_the_command_reads_a_tsptw_file(tmp_path, capsys):
    (path := tmp_path / "jobs.tw").write_text(TSPTW)
    main(["solve", str(path), "--json", "--iterations", "3", "--propagation", "off"])
    document = json.loads(capsys.readouterr().out)
    assert (document["cost"], document["solution"], document["starts"]) == (17, [2, 1], [9, 12])
    with pytest.raises(ValueError, match="job 2 misses its deadline"):
        load(path).check([1, 2])


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [("11 30", "30 11", "line 6"), ("0 10\n", "", "cut short"), ("7 3 0", "7 3", "line 4")],
)
def test_bad_files_are_named(tmp_path, old, new, message):
    (path := tmp_path / "jobs.tw").write_text(TSPTW.replace(old, new))
    with pytest.raises(InputError, match=f"jobs.tw.*{message}"):
        load(path)
