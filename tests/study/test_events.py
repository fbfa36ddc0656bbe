import numpy as np
import pytest
from study.samples import graph, triangle

import antroute
from antroute.network.overrides import change_times, link_state
from antroute.scenario.resolved import ResolvedScenario

AB = ["a", "b"]


def prepared(*events, edges=("ab", "bc", "ac"), **changes):
    table = triangle(events=list(events), network={"topology": graph(edges)}, **changes)
    return ResolvedScenario(antroute.load_scenario(table))


def link_states(network, overrides, until):
    return [(time, link_state(network, overrides, time)) for time in change_times(overrides, until)]


def history(experiment, seed=1):
    """Each time at which the set of links that are down changes, with that set."""
    network, overrides = experiment.network, experiment.timetable.overrides(seed)
    states = [(0, link_state(network, overrides, 0))]
    states += link_states(network, overrides, experiment.scenario.duration)
    changes, last = {}, ""
    for time, links in states:
        assert (links["up"] == links["up"][network.reverse]).all()
        down = (network.link_name(arc) for arc in network.links if not links["up"][arc])
        if (now := " ".join(sorted(name.replace(" – ", "") for name in down))) != last:
            changes[round(time, 9)] = last = now
    return changes


@pytest.mark.parametrize(
    ("events", "expected"),
    [
        ([{"at": 2, "link": ["b", "a"]}], {2: "ab"}),
        ([{"at": 0, "link": AB, "duration": 3}], {0: "ab", 3: ""}),
        ([{"at": 2, "node": "c", "duration": 1}], {2: "ac bc", 3: ""}),
        ([{"at": 2, "group": "duct"}], {2: "ab ac"}),
        ([{"at": 2, "links": [AB, ["c", "b"]]}], {2: "ab bc"}),
        ([{"at": 6, "link": AB, "every": 2}], {6: "ab", 7: "", 8: "ab", 9: ""}),
        (
            [{"at": 1, "link": AB, "every": 3, "duration": 2, "until": 5}],
            {1: "ab", 3: "", 4: "ab", 5: ""},
        ),
        ([{"kind": "open", "at": 4, "link": AB}], {0: "ab", 4: ""}),
        ([{"kind": "open", "at": 4, "link": AB, "duration": 2}], {0: "ab", 4: "", 6: "ab"}),
        (
            [{"at": 1, "link": AB, "duration": 3}, {"at": 2, "node": "a", "duration": 4}],
            {1: "ab", 2: "ab ac", 6: ""},
        ),
        (
            [{"at": 1, "link": AB, "duration": 5}, {"at": 2, "link": AB, "duration": 1}],
            {1: "ab", 6: ""},
        ),
        ([{"kind": "mark", "at": 1}, {"at": 2, "link": AB, "silent": True}], {}),
    ],
)
def test_when_links_are_down(events, expected):
    assert history(prepared(*events, groups={"duct": [AB, ["a", "c"]]})) == expected


def test_parallel_links():
    edges = ("ab", "ab", "bc", "ac")
    first, second, both = (
        prepared({"at": 1, "link": [*AB, *which]}, edges=edges) for which in ([], [2], ["all"])
    )
    assert [history(e) for e in (first, second, both)] == [{1: "ab"}, {1: "ab"}, {1: "ab ab"}]
    assert not set(first.timetable.fixed[0].arcs) & set(second.timetable.fixed[0].arcs)
    assert "the first is meant" in first.assumptions[0]
    assert not second.places.assumptions
    with pytest.raises(antroute.InputError, match="none of the parallel links"):
        prepared({"at": 1, "link": [*AB, 3]}, edges=edges)


def test_the_busiest_link_is_no_bridge():
    traffic = {"matrix": {("d", "b"): 3e5, ("d", "c"): 1e5}}
    experiment = prepared(
        {"at": 1, "link": "busiest"}, edges=("ab", "bc", "ac", "ad"), traffic=traffic
    )
    assert history(experiment) == {1: "ab"}


def test_nested_changes_are_undone_in_turn():
    change = {"kind": "change", "link": AB}
    experiment = prepared(
        change | {"at": 1, "duration": 6, "capacity": 5e5, "delay": "9 ms"},
        change | {"at": 2, "duration": 1, "capacity": 1e5},
    )
    states = link_states(experiment.network, experiment.timetable.fixed, 10)
    assert [(time, links["capacity"].min(), links["delay"].max()) for time, links in states] == [
        (1, 5e5, 0.009),
        (2, 1e5, 0.009),
        (3, 5e5, 0.009),
        (7, 1e6, 0.001),
    ]
    assert [(e.start, e.end) for e in experiment.timetable.episodes()] == [(1, 2), (2, 3)]


@pytest.mark.parametrize(("place", "both_down"), [({}, 0.2**2), ({"node": "a"}, 0.2)])
def test_random_failures_match_their_availability(place, both_down):
    experiment = prepared({"kind": "random", "mtbf": 4, "mttr": 1, **place}, duration=20_000)
    times = np.arange(0, 20_000, 0.5)
    down = np.zeros((experiment.network.arcs, len(times)), bool)
    for override in (overrides := experiment.timetable.overrides(1)):
        down[override.arcs, slice(*times.searchsorted([override.start, override.end]))] = True
    assert down[:2].mean(axis=1) == pytest.approx(1 / (4 + 1), rel=0.06)
    assert (down[0] & down[1]).mean() == pytest.approx(both_down, rel=0.12)
    assert np.mean([c.end - c.start for c in overrides]) == pytest.approx(1, rel=0.05)


def test_random_failures_follow_the_seed_and_keep_to_their_time():
    experiment = prepared({"kind": "random", "at": 3, "until": 6, "mtbf": 0.5, "mttr": 0.1})
    assert history(experiment, 1) == history(experiment, 1) != history(experiment, 2)
    assert all(3 < override.start < 6 for override in experiment.timetable.overrides(1))


@pytest.mark.parametrize(("silent", "seconds_lost"), [(False, 0.5 + 0.15 + 0.002), (True, 4)])
def test_ospf_loses_what_is_sent_until_it_has_noticed_and_installed(silent, seconds_lost):
    table = triangle(
        traffic={
            "matrix": {("a", "b"): 8e5},
            "arrivals": "cbr",
            "sizes": "fixed",
            "packet_size": 100,
        },
        events={"at": 2, "link": AB, "duration": 4, "silent": silent},
    )
    run = antroute.run(table, protocols=["ospf"], settings={"network.detection": 0.5}).runs[0]
    assert run.incidents[0].lost == pytest.approx(1000 * seconds_lost, abs=60)
    assert (run.incidents[0].recovery_s is None) == silent


def test_bounds_match_the_closed_form_of_the_traffic_that_has_a_path():
    # From a to c there is one route of two links, and after the event none.
    matrix = {("a", "c"): 6e5}
    experiment = prepared(
        {"at": 6, "link": AB}, edges=("ab", "bc"), traffic={"matrix": matrix}, warmup=2
    )
    optimum = experiment.optimum(1)
    assert optimum.between(2, 10) == pytest.approx((0.6, 2 * (0.001 + 4096 / 4e5)), rel=1e-3)
    assert optimum.between(6, 10) == (0, None)


def test_an_episode_has_the_optimum_of_the_damaged_network():
    experiment = prepared({"at": 6, "link": ["a", "c"]}, traffic={"matrix": {("a", "c"): 6e5}})
    optimum, (episode,) = experiment.optimum(1), experiment.timetable.episodes()
    assert optimum.between(0, 6)[0] == pytest.approx(0.3)
    assert optimum.on_episode(episode).optimal_delay == pytest.approx(0.02248, rel=1e-3)


@pytest.mark.parametrize(
    ("traffic", "event", "has_peak"),
    [
        ({"sizes": "fixed"}, None, True),
        ({"arrivals": "cbr"}, None, True),
        ({"rate": 7e6}, None, True),
        ({"arrivals": "on-off"}, None, False),
        ({"arrivals": "sessions", "packet_gap": 0.01}, None, False),
        ({}, {"kind": "change", "at": 0, "link": AB, "loss": 0.5}, False),
    ],
)
def test_bounds_are_null_where_they_do_not_hold(traffic, event, has_peak):
    experiment = prepared(*filter(None, [event]), traffic={"rate": 6e5} | traffic)
    peak, delay = experiment.optimum(1).between(0, 10)
    assert delay is None
    assert (peak is not None) == has_peak
