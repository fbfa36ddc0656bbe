import itertools
import json

import numpy as np
import pytest

from antroute import InputError, solve
from antroute.cli import main
from antroute.solver.problems.open_shop import load
from antroute.solver.problems.open_shop.beam import _mirror
from antroute.solver.problems.open_shop.improve import reinsert
from antroute.streams import stream

TIMES = [[3, 5, 2], [4, 1, 6]]


def makespan(times, order):
    jobs, machines = [0] * len(times), [0] * len(times[0])
    for job, machine in order:
        jobs[job] = machines[machine] = max(jobs[job], machines[machine]) + times[job][machine]
    return max(jobs)


def taillard(size, time_seed, machine_seed):
    """Taillard's generator (1993), which gives his instances from their published seeds."""

    def draws(seed):
        while True:
            seed = seed * 16807 % (2**31 - 1)
            yield seed / (2**31 - 1)

    for_times, for_machines, times = draws(time_seed), draws(machine_seed), np.zeros((size, size))
    for job in range(size):
        machines = list(range(size))
        for at in range(size):
            other = at + int(next(for_machines) * (size - at))
            machines[at], machines[other] = machines[other], machines[at]
        times[job, machines] = [1 + int(next(for_times) * 99) for _ in range(size)]
    return times


def test_taillards_first_instance_is_solved_to_its_published_optimum():
    result = solve(taillard(4, 1166510396, 164000672), "open-shop", iterations=50)
    assert (result.cost, result.details["lower_bound"]) == (193, 186)


@pytest.mark.parametrize("seed", range(4))
def test_the_beam_alone_agrees_with_brute_force(seed):
    times = np.random.default_rng(seed).integers(20, 40, (3, 3)).tolist()
    times[0][0] = times[1][2] = 0
    operations = [(j, m) for j in range(3) for m in range(3) if times[j][m]]
    optimum = min(makespan(times, order) for order in itertools.permutations(operations))
    assert solve(times, "open-shop", width=50, local_search=False, iterations=3).cost == optimum


@pytest.mark.parametrize("shape", [(1, 1), (1, 5), (6, 1), (9, 2), (2, 7)])
def test_with_two_jobs_or_machines_the_lower_bound_is_met(shape):
    """Gonzalez and Sahni (1976) proved that it can be."""
    times = np.random.default_rng(1).random(shape)
    result = solve(times, "open-shop", iterations=50)
    assert result.cost == pytest.approx(max(times.sum(0).max(), times.sum(1).max()))
    assert result.stopped_by == "optimal"


def test_a_shop_without_work_takes_no_time():
    assert solve(np.zeros((2, 3)), "open-shop").cost == 0


def test_mirrored_trails_stand_for_the_reversed_schedule():
    shop = load(np.random.default_rng(4).integers(1, 99, (4, 3)))
    starts = np.random.default_rng(5).permutation(12).astype(float)
    forward, backward = shop.components(starts), shop.components(-starts)
    assert sorted(_mirror(shop._shop)[forward]) == backward.tolist()


def test_local_search_never_lengthens_a_schedule():
    random = np.random.default_rng(2)
    shop = load(random.integers(1, 99, (5, 4)))
    order, spans = random.permutation(20), []
    for moves in range(0, 200, 5):
        starts = reinsert(shop._shop, order.copy(), moves, stream(1))
        spans.append(shop.check(shop.answer(starts)))
    assert spans[0] == makespan(shop.times, [divmod(operation, 4) for operation in order])
    assert spans == sorted(spans, reverse=True) and spans[-1] < spans[0]


def test_a_wide_beam_beats_one_ant_and_threads_change_nothing():
    times = np.random.default_rng(3).integers(1, 99, (8, 8))
    options = {"iterations": 2, "ants": 2, "local_search": False}
    wide = solve(times, "open-shop", **options)
    assert wide.cost < solve(times, "open-shop", width=1, **options).cost
    assert wide.solution == solve(times, "open-shop", threads=2, **options).solution


@pytest.mark.parametrize(
    ("starts", "fault"),
    [([[0, 2, 8], [3, 8, 10]], "job 1"), ([[0, 3, 8], [2, 8, 10]], "machine 1")],
)
def test_the_check_finds_overlaps(starts, fault):
    with pytest.raises(ValueError, match=fault):
        load(TIMES).check(starts)


@pytest.mark.parametrize(
    "text",
    [
        "2 3\n3 5 2\n4 1 6\n",
        "\ufeffMy shop\r\n\r\nsaw;drill;paint\r\n3;5;2\r\n;;\r\n4;1;6;\r\n",
        '# times\n2,3,\n"3", "5", "2"\n4,1,6.0',
        "number of jobs, number of machines, time seed, machine seed, upper bound, lower bound :\n"
        "2 3 11 12 11 11\nprocessing times :\n5 2 3\n6 4 1\nmachines :\n2 3 1\n3 1 2\n",
    ],
)
def test_files_as_people_save_them(tmp_path, text):
    (path := tmp_path / "shop.txt").write_text(text, encoding="utf-8")
    assert load(path).times.tolist() == TIMES


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no rows of numbers"),
        ("3 3\n3 5 2\n4 1 6", "cut short"),
        ("2 3\n3 5 2\n4 1", "line 3: it has 2 numbers"),
        ("3,5,2\n4,,6", "line 2: every cell"),
        ("3,5 5,5 2,5\n4,5 1,5 6,5", "line 1: '3,5' is not a number"),
        ("x3 5 2\n4 1 6", "line 1: 'x3'"),
        ("3 5 2\n4 -1 6", "include -1"),
    ],
)
def test_bad_files_are_named(tmp_path, text, message):
    (path := tmp_path / "shop.txt").write_text(text)
    with pytest.raises(InputError, match=f"shop.txt.*{message}"):
        load(path)


def test_the_command_saves_a_schedule_and_a_gantt_chart(tmp_path, capsys):
    (path := tmp_path / "shop.txt").write_text("2 3\n3 5 2\n4 1 6\n")
    main(["solve", str(path), "--problem", "open-shop", "--json", "--out", str(tmp_path)])
    assert json.loads(capsys.readouterr().out)["cost"] == 11
    rows = np.loadtxt(tmp_path / "shop-1/shop.schedule.csv", delimiter=",", skiprows=1)
    assert (rows[:, 3] - rows[:, 2]).tolist() == np.ravel(TIMES).tolist()
    assert (tmp_path / "shop-1/solution.png").exists()


def test_a_published_instance(outside_data):
    assert solve(outside_data / "openshop/ta10x10_1os.txt", "open-shop", iterations=30).cost == 637


def test_times_beyond_whole_numbers_keep_their_value():
    assert solve([[1e19, 2e19, 4e19]], "open-shop").cost == 7e19
