import itertools
import json
import math
from collections import Counter

import numpy as np
import pytest
from scipy.optimize import Bounds, rosen

from antroute import InputError, minimize
from antroute.cli import main
from antroute.solver.pictures.continuous import draw
from antroute.solver.problems.continuous.orthogonal import orthogonal_array

both = pytest.mark.parametrize("method", ["orthogonal", "recursive"])


def bowl(x, centre=1.0):
    return ((x - centre) ** 2).sum(axis=0)


@pytest.mark.parametrize(
    ("factors", "shape"), [(1, (3, 1)), (4, (9, 4)), (5, (27, 13)), (99, (81, 40))]
)
def test_the_arrays_are_orthogonal(factors, shape):
    array = orthogonal_array(factors)
    assert array.shape == shape and not array[0].any()
    for one, other in itertools.combinations(array.T.tolist(), 2):
        assert list(Counter(zip(one, other, strict=True)).values()) == [shape[0] // 9] * 9


@both
def test_the_ants_alone_find_a_bowls_bottom(method):
    result = minimize(bowl, Bounds([-5] * 3, 9), (2.0,), method=method, maxfev=6000, polish=False)
    assert result.success and result.x == pytest.approx([2, 2, 2], abs=1e-4)


@both
def test_polishing_follows_a_curved_valley(method):
    result = minimize(rosen, [(-5, 10)] * 3, method=method, maxfev=10_000, vectorized=True)
    assert result.x == pytest.approx(np.ones(3), abs=1e-3)


def test_recursive_ants_recover_a_curves_parameters():
    times, truth = np.linspace(0, 5, 40)[:, None], [2.5, 0.7, 6.0, 0.4]

    def curve(height, decay, frequency, phase):
        return height * np.exp(-decay * times) * np.cos(frequency * times + phase)

    result = minimize(
        lambda x: ((curve(*x) - curve(*truth)) ** 2).sum(axis=0),
        [(0, 10), (0, 5), (0, 20), (-math.pi, math.pi)],
        method="recursive",
        maxfev=12_000,
        polish=False,
        vectorized=True,
    )
    assert result.x == pytest.approx(truth, abs=1e-4)


@both
@pytest.mark.parametrize("budget", [2, 7, 31, 500])
def test_the_budget_and_the_bounds_hold(method, budget):
    seen = []

    def spoiler(x):
        seen.append(x.copy())
        x[:] = 99
        return seen[-1].sum()

    result = minimize(spoiler, [(0.1, 0.7), (2, 2), (-3, -1)], method=method, maxfev=budget)
    assert result.nfev == len(seen) <= budget
    assert (np.min(seen, 0) >= [0.1, 2, -3]).all() and (np.max(seen, 0) <= [0.7, 2, -1]).all()
    assert result.fun == result.x.sum() == np.sum(seen, axis=1).min()


@both
def test_seeds_vectorising_and_a_first_guess(method):
    def run(**options):
        return minimize(bowl, [(-3, 5)] * 2, method=method, maxfev=300, polish=False, **options)

    assert run(rng=4).fun == run(rng=4, vectorized=True).fun != run(rng=5).fun
    assert run(x0=[1, 1]).fun == 0


@both
def test_nan_is_avoided(method):
    result = minimize(
        lambda x: x[0] if x[0] > 0.5 else math.nan, [(0, 1)], method=method, maxfev=2000
    )
    assert result.fun == pytest.approx(0.5, abs=1e-3)
    assert not minimize(lambda x: math.nan, [(0, 1)], method=method, maxfev=200).success


def test_a_noisy_function_warns():
    random = np.random.default_rng(1)
    with pytest.warns(UserWarning, match="noisy"):
        assert minimize(lambda x: bowl(x) + random.random(), [(-9, 9)], maxfev=500).fun < 0.5


@both
def test_other_ways_to_stop(method):
    def run(**options):
        return minimize(bowl, [(-5, 5)] * 2, method=method, **options)

    assert "callback" in run(callback=lambda best: best.fun < 0.01).message
    assert run(maxiter=3).nit == 3
    reached = run(target=1e-3)
    assert "target" in reached.message and reached.fun <= 1e-3 and reached.nfev < 5000


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"bounds": [(1, 0)]}, r"bounds\[0\]"),
        ({"bounds": [(0, 1), (0, None)]}, r"bounds\[1\]"),
        ({"bounds": (0, 1)}, "pair for each"),
        ({"x0": [3]}, "within its bounds"),
        ({"method": "recursiv"}, "did you mean 'recursive'"),
        ({"fun": lambda x: None}, "one real number"),
    ],
)
def test_bad_arguments_are_named(arguments, message):
    with pytest.raises(InputError, match=message):
        minimize(**{"fun": bowl, "bounds": [(0, 1)]} | arguments)


def test_the_command_runs_a_python_file_and_slices_are_drawn(tmp_path, capsys):
    path = tmp_path / "model.py"
    path.write_text("bounds = [(-4, 4)]\ndef objective(x):\n    return (x[0] - 3) ** 2 - 1\n")
    main(["solve", str(path), "--method", "recursive", "--evaluations", "900", "--json"])
    assert json.loads(capsys.readouterr().out)["solution"] == pytest.approx([3], abs=1e-6)
    assert len(draw(minimize(bowl, [(0, 2)] * 5, maxfev=500).search).axes) == 5


def test_a_slow_function_is_not_called_long_after_time_is_up():
    assert minimize(lambda x: x @ x, [(-1, 1)] * 3, time=0).nfev == 2  # one, and its check
