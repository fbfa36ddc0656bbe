import numpy as np
import pytest

from antroute import InputError, solve
from antroute.solver.pictures.runs import pictures

CITIES = np.random.default_rng(4).uniform(0, 100, (50, 2))
USUAL = np.linalg.norm(CITIES[:, None] - CITIES, axis=2)


def run(**options):
    return solve(CITIES, "dynamic-tsp", **{"changes": 4, "period": 50} | options)


def test_one_change_redraws_the_published_share_of_weights():
    table = run(changes=1, magnitude=0.25).problem.instance.metric.table
    changed = ~np.isclose(table, USUAL)
    assert np.array_equal(table, table.T)
    assert changed.mean() == pytest.approx(2 * 0.25 - 0.25**2, abs=0.04)
    assert np.std(table[changed] / USUAL[changed]) == pytest.approx(0.2, abs=0.02)


def test_one_change_replaces_its_share_of_cities():
    places = run(changes=1, change="cities", magnitude=0.2).problem.instance.display
    assert (places != CITIES).any(axis=1).sum() == 10


@pytest.mark.parametrize("change", ["weights", "cities"])
def test_every_algorithm_meets_the_same_changes(change):
    runs = [
        run(change=change, algorithm=algorithm, seed=seed, local_search=seed == 3)
        for seed, algorithm in enumerate(["max-min", "population", "adaptive", "hyper-cube"])
    ]
    table = runs[0].problem.instance.metric.table
    for each in runs:
        assert np.array_equal(each.problem.instance.metric.table, table)
        assert each.cost == pytest.approx(table[each.solution, np.roll(each.solution, 1)].sum())
        assert each.cost == pytest.approx(each.problem.curve[-1])
        assert each.solutions == 200
    assert "evaporation" in pictures(runs)


def test_without_change_offline_performance_is_the_mean_best_so_far():
    result = run(magnitude=0)
    best = [min(h.cost for h in result.history if h.iterations <= i) for i in range(1, 9)]
    assert result.details["offline_performance"] == pytest.approx(np.mean(best))


def test_after_small_changes_kept_trails_beat_a_restart():
    kept, fresh = (run(magnitude=0.05, changes=30, on_change=way) for way in ("keep", "restart"))
    assert kept.details["offline_performance"] < 0.97 * fresh.details["offline_performance"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"change": "weight"}, "did you mean 'weights'"),
        ({"magnitude": 2}, "from 0 to 1"),
        ({"algorithm": "focused"}, "for the static TSP"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(InputError, match=message):
        run(**options)
