from dataclasses import replace

import pytest

from antroute.report.text.findings import (
    comparison_finding,
    evaporation_finding,
    sweep_finding,
)
from antroute.results.comparison import EvaporationStudy, Sweep


@pytest.fixture
def made_up(comparison):
    """A comparison from each protocol's delays in ms, one a seed, and its loss."""

    def make(**protocols):
        runs = [
            replace(comparison.runs[0], protocol=label, seed=seed, delay_mean_s=ms / 1e3, loss=loss)
            for label, (delays, loss) in protocols.items()
            for seed, ms in enumerate(delays, 1)
        ]
        return replace(comparison, runs=tuple(runs))

    return make


def test_a_clear_win(made_up):
    result = made_up(trail=([9, 10, 11], 0), ospf=([19, 20.1, 20.9], 0.02))
    assert comparison_finding(result) == (
        "Over 3 seeds, trail’s mean delay was 50% lower than ospf’s (10 ms against 20 ms), "
        "and its loss was lower than ospf’s (0% against 2%)."
    )


def test_a_defeat_is_called_one(made_up):
    result = made_up(antnet=([30, 31, 29], 0), ospf=([10, 10, 10], 0.01))
    assert "was 3 times ospf’s (30 ms against 10 ms), but its loss" in comparison_finding(result)
    result = made_up(antnet=([12, 12, 12], 0), ospf=([10, 10, 10], 0))
    assert "20% higher than ospf’s" in comparison_finding(result)
    assert "loss was the same as ospf’s (0%)" in comparison_finding(result)


def test_a_gap_inside_its_interval_is_not_claimed(made_up):
    text = comparison_finding(made_up(trail=([5, 10, 15], 0), ospf=([20, 9, 16], 0)))
    assert "not clearly different from ospf’s (10 ms against 15 ms)" in text
    assert "lower" not in text


def test_a_gap_past_the_digits_shown_is_no_win(made_up):
    result = made_up(trail=([10, 10], 0.01), ospf=([10.00001, 10.00001], 0.01 + 1e-12))
    assert comparison_finding(result).count("was the same as ospf’s") == 2


def test_each_metric_meets_its_own_best_rival(made_up):
    result = made_up(trail=([10, 10], 0.01), spf=([50, 50], 0), ospf=([8, 8], 0.3))
    assert "25% higher than ospf’s" in comparison_finding(result)
    assert "loss was higher than spf’s (1% against 0%)" in comparison_finding(result)
    assert "ospf’s delay leaves out the 30% of packets it lost" in comparison_finding(result)


def test_one_seed_and_one_protocol(made_up):
    assert comparison_finding(made_up(ospf=([10], 0.5))) == (
        "On one seed, which gives no interval, ospf’s mean delay was 10 ms, and its loss was 50%."
    )


def test_a_sweep_counts_wins_and_defeats(made_up):
    points = [
        replace(made_up(trail=([ms, ms], 0), ospf=([10, 10], 0)), settings={"load": load})
        for load, ms in [(0.1, 11), (0.5, 9), (0.9, 8)]
    ]
    assert sweep_finding(Sweep(tuple(points))) == (
        "trail’s mean delay ranged from 8 ms (load = 0.9) to 11 ms (load = 0.1), and its loss "
        "stayed at 0%. Beside ospf, trail’s delay was lower at 2 of 3 points and higher at 1; "
        "its loss was the same at every point."
    )


def test_only_the_seeds_that_both_protocols_ran_are_compared(made_up):
    text = comparison_finding(made_up(trail=([9, 30, 30], 0), ospf=([10], 0)))
    assert text.startswith("On one seed, which gives no interval, trail’s mean delay was 10% lower")
    assert "(9 ms against 10 ms)" in text


def test_a_sweep_says_plainly_that_no_point_differs_and_which_have_one_seed(made_up):
    unclear = replace(made_up(trail=([5, 15], 0), ospf=([20, 9], 0)), settings={"load": 1})
    single = replace(made_up(trail=([5], 0), ospf=([20], 0)), settings={"load": 2})
    assert "delay was not clearly different at any point;" in sweep_finding(Sweep((unclear,) * 2))
    assert sweep_finding(Sweep((unclear, single))).endswith(
        "Of 2 points, 1 had one seed, which gives no interval."
    )


def test_a_delay_that_rests_on_fewer_seeds_says_so(made_up):
    result = made_up(trail=([5, 5], 0), ospf=([9, 9], 0))
    runs = (replace(result.runs[0], delay_mean_s=None), *result.runs[1:])
    assert "Delay rests on 1 seed," in comparison_finding(replace(result, runs=runs))


@pytest.fixture
def rates(made_up):
    """An evaporation study's finding, from each rate's delays and lost packets by seed."""

    def point(rate, delays, lost=(0, 0)):
        result = made_up(trail=(delays, 0))
        runs = tuple(
            replace(r, incidents=(replace(r.incidents[0], delay_mean_s=r.delay_mean_s, lost=n),))
            for r, n in zip(result.runs, lost, strict=True)
        )
        return replace(result, runs=runs, settings={EvaporationStudy.RATE: rate})

    def finding(*points):
        sweep = Sweep(tuple(point(*own) for own in points))
        return evaporation_finding(EvaporationStudy(sweep, sweep))

    return finding


@pytest.mark.parametrize("rate", [0.1, ".1"])
@pytest.mark.parametrize(
    ("delays", "ending"),
    [
        ([5, 5], "0.1 per second, and 50% lower than that with none (5 ms against 10 ms)."),
        ([6, 12], "but not clearly different from that with none (9 ms against 10 ms)."),
        ([20, 20], "evaporation, and 50% lower than that at 0.1 per second (10 ms against 20 ms)."),
    ],
)
def test_a_best_evaporation_is_tested_against_another(rates, rate, delays, ending):
    assert rates((0, [10, 10]), (rate, delays)).endswith(ending)


def test_a_missing_control_is_not_made_up(rates):
    assert "lower than that at 0.1 per second" in rates((0.1, [9, 9]), (0.5, [5, 5]))


@pytest.mark.parametrize(
    ("lost", "verdict"), [([100, 3900], "not clearly different from"), ([1990, 2010], "lower than")]
)
def test_lost_packets_are_named_and_tested_too(rates, lost, verdict):
    assert rates((0, [10, 10], lost), (0.1, [5, 5], [200, 200])).endswith(
        f"trail’s count of lost packets was {verdict} that with none (200 against 2,000)."
    )
