"""Findings, on made-up results whose truth is known."""

from dataclasses import replace
from itertools import permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from antroute.report.text.evaporation import evaporation_finding
from antroute.report.text.findings import comparison_finding
from antroute.report.text.rankings import rank
from antroute.report.text.sweep import sweep_finding, sweep_table
from antroute.results.comparison import EvaporationStudy, Sweep


@pytest.fixture(scope="module")
def made_up(comparison):
    """A comparison without events, from each protocol's delays in ms, one a seed, and its loss."""
    trace = replace(comparison.runs[0].trace, link_dropped=None)
    blank = replace(comparison.runs[0], incidents=(), peak_utilisation=0.5, trace=trace)

    def make(settings=None, **protocols):
        runs = [
            replace(blank, protocol=label, seed=seed, delay_mean_s=ms and ms / 1e3, loss=loss)
            for label, (delays, loss) in protocols.items()
            for seed, ms in enumerate(delays, 1)
        ]
        return replace(comparison, runs=tuple(runs), episodes=(), settings=settings or {})

    return make


@pytest.fixture(scope="module")
def with_events(comparison):
    """Give a made-up comparison events: by name, what each run's incident holds."""
    calm = replace(comparison.runs[0].incidents[0], lost=0, recovery_s=0.0, adaptation_s=0.0)

    def add(result, **events):
        def incidents(run):
            return tuple(replace(calm, event=name, **own(run)) for name, own in events.items())

        runs = tuple(replace(run, incidents=incidents(run)) for run in result.runs)
        episodes = tuple(replace(comparison.episodes[0], label=name, end=99) for name in events)
        return replace(result, runs=runs, episodes=episodes)

    return add


def test_loss_comes_before_a_lower_delay(made_up):
    result = made_up(trail=([9, 10, 11], 0.0008), ospf=([19, 20.1, 20.9], 0))
    assert comparison_finding(result) == (
        "Over 3 seeds, loss was lowest under ospf (0%), against 0.08% under trail. "
        "Mean delay was lowest under trail (10 ms), against 20 ms under ospf."
    )


def test_a_gap_inside_its_interval_is_not_claimed(made_up):
    text = comparison_finding(made_up(trail=([5, 10, 15], 0), ospf=([20, 9, 16], 0)))
    assert text.endswith("did not clearly differ: 10 ms under trail and 15 ms under ospf.")
    text = comparison_finding(made_up(a=([5, 6], 0), b=([20, 9], 0), c=([9, 10], 0)))
    assert text.endswith("against 9.5 ms under c; b (14.5 ms) was not clearly behind.")


def test_ties_are_ties(made_up):
    result = made_up(trail=([10, 10], 0), ospf=([10.00001] * 2, 1e-12), spf=([12, 12], 0))
    assert comparison_finding(result) == (
        "Over 2 seeds, loss was 0% under ospf, spf and trail alike. "
        "Mean delay was lowest under ospf and trail (10 ms), against 12 ms under spf."
    )


def test_a_delay_that_loss_flatters_is_exposed(made_up):
    result = made_up(trail=([10, 10], 0.01), spf=([50, 50], 0), ospf=([8, 8], 0.3))
    assert "But ospf’s delay leaves out the 30% of packets" in comparison_finding(result)


def test_one_seed_and_one_protocol(made_up):
    assert comparison_finding(made_up(ospf=([10], 0.5))) == (
        "On one seed, which gives no interval, loss was 50% under ospf. "
        "Mean delay was 10 ms under ospf."
    )


def test_only_the_seeds_that_all_ran_are_compared(made_up):
    text = comparison_finding(made_up(trail=([9, 30, 30], 0), ospf=([10], 0)))
    assert text.startswith("On one seed")
    assert "lowest under trail (9 ms), against 10 ms under ospf" in text


def test_seeds_in_which_nothing_arrived_are_owned_up_to(made_up):
    text = comparison_finding(made_up(a=([None, 5], 0.5), b=([9, 9], 0), c=([None, None], 1)))
    assert text.endswith("No packet was delivered under c. Under a, nothing arrived in 1 seed.")


def test_a_later_event_counts(made_up, with_events):
    def second(run):
        stuck = {"lost": sum(run.dropped.values()), "recovery_s": None}
        return stuck if run.protocol == "ospf" else {}

    result = made_up(trail=([9, 9], 0), ospf=([9, 9], 0.1))
    text = comparison_finding(with_events(result, cut=lambda _: {}, repair=second))
    assert "Most of ospf’s loss came during “repair”" in text
    assert text.endswith("ospf did not recover during “repair”.")


FIGURES = st.tuples(
    st.lists(st.sampled_from([5, 5.001, 6, 20]), min_size=2, max_size=2),
    st.sampled_from([0, 1e-9, 0.001, 0.2]),
)


@given(st.lists(st.fixed_dictionaries(dict.fromkeys("abc", FIGURES)), min_size=1, max_size=2))
def test_the_order_of_protocols_and_of_points_changes_nothing(made_up, points):
    def findings(order, step):
        made = [made_up({"x": x}, **{p: own[p] for p in order}) for x, own in enumerate(points)]
        return comparison_finding(made[0]), sweep_finding(Sweep(tuple(made[::step])))

    assert len({findings(order, step) for order in permutations("abc") for step in (1, -1)}) == 1


@given(st.lists(st.tuples(st.integers(1, 9), st.integers(3, 12)), min_size=3, max_size=6))
def test_a_protocol_is_behind_just_when_the_paired_t_test_says_so(pairs):
    a, b = zip(*pairs, strict=True)
    ranking = rank({"a": dict(enumerate(a)), "b": dict(enumerate(b))}, "s")
    gaps = {x - y for x, y in pairs}
    clear = gaps != {0} if len(gaps) == 1 else stats.ttest_rel(a, b).pvalue < 0.05
    assert ranking.behind == ["a" if sum(a) > sum(b) else "b"] * bool(clear)


def test_a_sweep_says_where_the_protocols_part_and_from_whom(made_up):
    points = [
        made_up({"load": load}, ospf=([10, 10], lost), trail=([ms, ms], 0), spf=([30, 30], 0))
        for load, ms, lost in [(0.3, 11, 0), (0.9, 8, 0.2), (0.5, 10, 0), (0.7, 8.5, 0.02)]
    ]
    assert sweep_finding(Sweep(tuple(points))) == (
        "trail’s loss was the same as spf’s at every point; "
        "lower than ospf’s from load = 0.7 up (0% against 20% at 0.9). "
        "trail’s mean delay was lower than spf’s at every point (8 ms against 30 ms at 0.9); "
        "lower than ospf’s from load = 0.7 up (8 ms against 10 ms at 0.9), "
        "but higher at load = 0.3 (11 ms against 10 ms)."
    )
    loads = [row[0] for row in sweep_table(Sweep(tuple(points))).rows if row[1] == "spf"]
    assert loads == ["0.3", "0.5", "0.7", "0.9"]


def test_a_sweep_says_where_a_sure_gap_becomes_a_wide_one(made_up):
    points = [
        made_up({"load": load}, a=([9, 9], 0), b=([9, 9], lost))
        for load, lost in [(1, 1e-4), (2, 0.02), (3, 0.1)]
    ]
    assert "at every point, by over 0.5 points from load = 2 up" in sweep_finding(
        Sweep(tuple(points))
    )


def test_a_sweep_of_two_keys_names_the_one_that_decides(made_up):
    points = [
        made_up({"size": size, "load": load}, a=([9, 9], 0), b=([9, 9], 0.1 * (load > 1)))
        for size in ("small", "large")
        for load in (1, 2, 3)
    ]
    assert "lower than b’s from load = 2 up (" in sweep_finding(Sweep(tuple(points)))


def test_a_sweep_of_an_option_names_every_best_value(made_up):
    points = [
        made_up({"protocols.a.x": x}, a=([ms], 0)) for x, ms in [(1, 9), (2, 5), (3, 5), (4, 7)]
    ]
    assert sweep_finding(Sweep(tuple(points))) == (
        "a’s loss did not clearly depend on x. a’s mean delay was best from x = 2 to 3 (5 ms), "
        "against 9 ms at x = 1. Each point had one seed, which gives no interval."
    )


@pytest.fixture
def rates(made_up, with_events):
    """A study's finding, from each rate's delays, loss and time to adapt to a repair."""

    def point(rate, delays, loss=0, adapts=1.0):
        result = made_up({EvaporationStudy.RATE: rate}, trail=(delays, loss))
        return with_events(result, cut=lambda _: {}, repair=lambda _: {"adaptation_s": adapts})

    def finding(*points):
        sweep = Sweep(tuple(point(*own) for own in points))
        return evaporation_finding(EvaporationStudy(sweep, Sweep(())))

    return finding


def test_evaporation_is_credited_for_a_repair_though_all_rates_tie_in_the_failure(rates):
    assert rates((0, [11, 11], 0, 45), (".5", [10, 10], 0, 0.8), (5, [10, 10], 0, 0.8)) == (
        "trail’s best evaporation rate was 0.5 or 5 for the scenario as written. After “repair”, "
        "its adaptation took 45 s with no evaporation, and 800 ms at 0.5."
    )


def test_a_few_more_packets_lost_do_not_outweigh_any_delay(rates):
    assert "rate was 2 for" in rates((0, [26, 26], 0.000242), (2, [5, 5], 0.000248))
    assert "rate was 0 for" in rates((0, [26, 26], 0.000242), (2, [5, 5], 0.0005))


def test_no_rate_wins_a_tie(rates):
    assert rates((0, [10, 10]), (0.1, [10, 10]), (1, [6, 13])) == (
        "trail’s best evaporation rate was unclear for the scenario as written."
    )


def test_evaporation_that_harms_is_said_to(rates):
    text = rates((0, [10, 10]), (5, [8, 8], 0.1, None))
    assert "rate was 0 for the scenario" in text  # though the lossy rate has less delay
    assert "took 1 s with no evaporation, and over " in text


def test_a_missing_control_is_not_made_up(rates):
    assert "no evaporation" not in rates((0.1, [9, 9]), (0.5, [5, 5]))
