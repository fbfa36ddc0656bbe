import csv
import itertools
import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import antroute
from antroute.cli import main
from antroute.solver.pictures.runs import pictures
from antroute.solver.problems.qap import load
from antroute.solver.problems.qap.tabu import swap_search
from antroute.solver.registry import ALGORITHMS
from antroute.streams import stream

# Three places on a line. Item 0 deals with both others, so it takes the middle one.
LINE = "3\n\n0 5 2\n5 0 1\n2 1 0\n\n0 1 2\n1 0 1\n2 1 0\n"


def matrices(size, seed):
    """Asymmetric and fractional, with diagonals and negative entries."""
    return np.random.default_rng(seed).uniform(-3, 9, (2, size, size))


def cost(pair, places):
    return np.sum(pair[0] * pair[1][places, :][:, places])


@given(st.integers(1, 6), st.integers(0, 999))
def test_small_instances_match_enumeration(size, seed):
    pair = matrices(size, seed)
    least = min(cost(pair, list(places)) for places in itertools.permutations(range(size)))
    assert antroute.solve(pair, "qap", iterations=5).cost == pytest.approx(least)


@given(st.integers(0, 999))
def test_the_search_follows_steepest_descent(seed):
    pair, start = matrices(12, seed), np.arange(12)
    places = start
    for steps in itertools.count(1):
        swaps = [places.copy() for _ in range(66)]
        for swap, (i, j) in zip(swaps, itertools.combinations(range(12), 2), strict=True):
            swap[[i, j]] = swap[[j, i]]
        best = min(swaps, key=lambda swap: cost(pair, swap))
        if cost(pair, best) >= cost(pair, places):
            break
        places = best
        assert np.array_equal(swap_search(*pair, start, steps, 12, stream(1)), places)


def test_trails_earn_their_place_and_threads_change_nothing():
    def run(**options):
        return antroute.solve(matrices(15, 1), "qap", iterations=200, local_search=False, **options)

    assert run().cost < run(frozen=True).cost
    assert run().solution == run(threads=3).solution


@pytest.mark.parametrize("algorithm", [name for name in ALGORITHMS if name != "focused"])
def test_the_command_with_every_rule(algorithm, tmp_path, capsys):
    (tmp_path / "line.dat").write_text(LINE)
    limits = ["--iterations", "3", "--algorithm", algorithm]
    assert main(["solve", str(tmp_path / "line.dat"), *limits, "--json"]) == 0
    document = json.loads(capsys.readouterr().out)
    assert (document["cost"], document["solution"][0]) == (18, 1)


@pytest.mark.parametrize("text", [LINE.replace("\n", " "), "\ufeff3 18\r\n" + LINE[1:]])
def test_other_layouts(text, tmp_path):
    (tmp_path / "line.dat").write_text(text, encoding="utf-8")
    assert load(tmp_path / "line.dat").files([1, 0, 2]) == {".sln": "3 18\n2 1 3\n"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "starts with its size"),
        (LINE[:-3], "18 numbers but the file has 17"),
        (LINE + "4", "remove the rest"),
        (LINE.replace("5 0", "nan 0"), "line 4: 'nan'"),
    ],
)
def test_bad_files(text, message, tmp_path):
    (tmp_path / "bad.dat").write_text(text)
    with pytest.raises(antroute.InputError, match=f"bad.dat.*{message}"):
        load(tmp_path / "bad.dat")


@pytest.mark.parametrize("source", [np.eye(2), (np.eye(2), np.eye(3)), [[[np.nan]], [[1]]], None])
def test_bad_objects(source):
    with pytest.raises(antroute.InputError, match="flows"):
        load(source)


def test_the_check_refuses_a_shared_place():
    with pytest.raises(ValueError, match="place of its own"):
        load(matrices(3, 1)).check([0, 0, 1])


@pytest.mark.parametrize("size", [1, 8])
def test_pictures(size):
    drawn = pictures(antroute.solve(matrices(size, 1), "qap", iterations=2))
    assert sorted(int(text.get_text()) for text in drawn["solution"].axes[0].texts) == [
        *range(size)
    ]


def test_published_solutions_have_their_published_costs(outside_data):
    folder = outside_data / "qaplib"
    for row in csv.DictReader((folder / "best_known.csv").read_text().splitlines()):
        words = (folder / f"{row['name']}.sln").read_text().replace(",", " ").split()
        places = np.array(words[2:], int) - 1
        places = np.argsort(places) if "inverse" in row["check"] else places
        assert load(folder / f"{row['name']}.dat").check(places.tolist()) == int(words[1])
    assert antroute.solve(folder / "nug30.dat", iterations=2000, target=6124).cost == 6124
