from dataclasses import replace

import networkx as nx
import pytest

import antroute
from antroute.report.findings import (
    comparison_finding,
    evaporation_finding,
    failure_finding,
    sweep_finding,
)
from antroute.study.comparison import EvaporationStudy, Sweep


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


def test_each_metric_meets_its_own_best_rival(made_up):
    result = made_up(trail=([10, 10], 0.01), spf=([50, 50], 0), ospf=([8, 8], 0.3))
    assert "25% higher than ospf’s" in comparison_finding(result)
    assert "loss was higher than spf’s (1% against 0%)" in comparison_finding(result)
    assert "ospf’s delay leaves out the 30% that it lost" in comparison_finding(result)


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
        "trail’s mean delay ran from 8 ms (load = 0.9) to 11 ms (load = 0.1), and its loss stayed "
        "at 0%. Beside ospf, its delay was lower at 2 of 3 points and higher at 1; "
        "its loss was the same at every point."
    )


def test_only_the_seeds_that_both_protocols_ran_are_compared(made_up):
    text = comparison_finding(made_up(trail=([9, 30, 30], 0), ospf=([10], 0)))
    assert text.startswith("On one seed, which gives no interval, trail’s mean delay was 10% lower")
    assert "(9 ms against 10 ms)" in text


@pytest.mark.parametrize(
    ("delays", "ending"),
    [
        ([5, 5], "0.1 per second, 50% lower than that with none (5 ms against 10 ms)."),
        ([6, 12], "not clearly different from that with none (9 ms against 10 ms)."),
        ([11, 11], "trail’s mean delay was least with no evaporation (10 ms)."),
    ],
)
def test_a_best_evaporation_is_tested_against_none(made_up, delays, ending):
    def point(rate, delays):
        result = made_up(trail=(delays, 0))
        runs = tuple(
            replace(run, incidents=(replace(run.incidents[0], delay_mean_s=run.delay_mean_s),))
            for run in result.runs
        )
        return replace(result, runs=runs, settings={EvaporationStudy.RATE: rate})

    rates = Sweep((point(0, [10, 10]), point(0.1, delays)))
    assert evaporation_finding(EvaporationStudy(rates, rates)).endswith(ending)


def test_a_failure_is_not_blamed_for_what_the_intact_network_loses(scenario):
    network = scenario["network"] | {"topology": nx.path_graph("ab")}
    overloaded = scenario | {"network": network, "traffic": [{"rate": 4e6}], "events": []}
    result = antroute.failures(overloaded, protocols=["ospf"], optimum=False, jobs=1)
    assert failure_finding(result) == (
        "Of 1 failure, the worst for ospf is a – b, with 100% of the demand lost "
        "(100% has no path left), against 50% with nothing failed."
    )
