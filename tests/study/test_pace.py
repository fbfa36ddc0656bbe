"""A scenario at another pace, against timetables worked out by hand."""

import networkx as nx
import numpy as np
import pytest

from antroute.network.overrides import link_state
from antroute.scenario.pace import STILL, Change
from antroute.scenario.reading import load_scenario
from antroute.scenario.resolved import ResolvedScenario

AB = ["a", "b"]
BASE = {
    "duration": 100,
    "warmup": 10,
    "protocols": ["ospf"],
    "network": {"topology": nx.cycle_graph("abcd"), "capacity": 1e6, "delay": 0.001},
    "traffic": [{"load": 0.4}],
}


def resolved(**settings):
    return ResolvedScenario(load_scenario(BASE, settings))


def paced(period, seed=1, **settings):
    return Change(resolved(**settings)).at_pace(period, 24).setup(seed)


def course(setup, field, times):
    """The values of the link between a and b."""
    states = (link_state(setup.network, setup.overrides, t, setup.steady.links(t)) for t in times)
    return [links[field][setup.network.links[0]].item() for links in states]


@pytest.mark.parametrize(
    ("events", "up"),
    [
        ([{"at": 50}], [1, 0, 0, 1, 1, 0, 0, 1, 1]),
        ([{"at": 10}], [1, 0, 0, 1, 1, 0, 0, 1, 1]),
        ([{"at": 50, "duration": 1}], [1, 0, 0, 1, 1, 0, 0, 1, 1]),
        ([{"at": 50, "kind": "open"}], [0, 1, 1, 0, 0, 1, 1, 0, 0]),
        ([{"at": 50}, {"at": 60, "kind": "repair"}], [1, 0, 1, 1, 1, 0, 1, 1, 1]),
        ([{"at": 50, "every": 20, "duration": 15, "until": 80}], [1, 0, 0, 0, 1, 0, 0, 0, 1]),
        ([{"at": 5}], [0] * 9),  # part of the set-up, and no change
    ],
)
def test_events_go_round_once_in_a_period(events, up):
    events, times = [{"link": AB} | event for event in events], np.arange(9.5, 18)
    assert course(paced(4, events=events), "up", times) == up
    assert course(paced(STILL, events=events), "up", times) == up[:1] * 9


def test_a_schedule_is_played_in_a_loop_from_its_state_after_the_warm_up():
    rows = {"time": [5, 20, 90], "source": ["a"] * 3, "target": ["b"] * 3}
    schedule = {"network.schedule": rows | {"delay": ["2 ms", "3 ms", "4 ms"]}}
    times = np.arange(9.5, 16)
    expected = np.array([2, 3, 4, 2, 3, 4, 2]) / 1e3
    assert course(paced(3, **schedule), "delay", times) == pytest.approx(expected)
    assert course(paced(STILL, **schedule), "delay", times) == pytest.approx([0.002] * 7)


def test_a_scheduled_value_goes_back_to_the_network_s_own():
    rows = {"time": [20], "source": ["a"], "target": ["b"], "capacity": ["2 Mbit/s"]}
    setup = paced(2, **{"network.schedule": rows})
    assert course(setup, "capacity", np.arange(9.5, 13)) == [1e6, 2e6, 1e6, 2e6]


def test_traffic_alternates_at_the_scale_that_it_had():
    traffic = [{"targets": ["a"], "load": 0.5, "stop": 70}, {"rate": 1e5, "start": 70}]
    original, setup = resolved(traffic=traffic).setup(1), paced(4, traffic=traffic)
    for then, now in (0, 0), (80, 10), (0, 12), (80, 30), (0, 33):
        expected = original.traffic.demand(4, then, then + 1)
        assert setup.traffic.demand(4, now, now + 1) == pytest.approx(expected)


def test_holding_still_keeps_a_load_that_was_set_for_the_failure():
    settings = {"traffic.load_basis": "after-events", "events": [{"link": AB, "at": 50}]}
    expected = resolved(**settings).setup(1).traffic.demand(4, 20, 21)
    assert paced(STILL, **settings).traffic.demand(4, 20, 21) == pytest.approx(expected)


def test_drift_keeps_its_course_and_is_held_where_it_began():
    drift, times = {"of": "delay", "period": 60}, np.linspace(0.01, 3.9, 7)
    expected = course(resolved(drift=drift).setup(1), "delay", 15 * times)
    assert len(set(expected)) == 7
    assert course(paced(4, drift=drift), "delay", times) == expected
    assert course(paced(STILL, drift=drift), "delay", times) == expected[:1] * 7


def test_random_failures_keep_their_share_of_the_time():
    event = {"kind": "random", "link": AB, "mtbf": 300, "mttr": 100}
    outages = paced(0.02, events=[event]).overrides
    assert len(outages) == pytest.approx(24 / 0.02, rel=0.1)
    assert sum(own.end - own.start for own in outages) == pytest.approx(24 / 4, rel=0.1)
    assert not paced(STILL, events=[event]).overrides


def test_a_mark_is_no_change():
    assert not Change(resolved(events=[{"kind": "mark", "at": 50}])).exists
