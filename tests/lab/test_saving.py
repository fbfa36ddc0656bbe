"""What is done in the lab, and saved, gives the same totals when it is run whole."""

import random
from pathlib import Path

import networkx as nx
import pytest

import antroute
from antroute.lab import session as sessions
from antroute.lab.scenarios import ending, pinned, write
from antroute.lab.session import Session
from antroute.scenario.resolved import ResolvedScenario

KINDS = {
    "as it is": {},
    "past its planned failure": {"events.at": 1, "events.duration": 1},
    "fluid": {"network.engine": "fluid"},
    "with a link yet to open": {"events.kind": "open", "traffic.load_basis": "intact"},
    "with traffic yet to start": {"traffic": [{"load": 0.2, "start": 25}, {"load": 0.4}]},
    "constant rates": {"traffic.arrivals": "cbr", "traffic.packet_size": 300},
    "tcp": {"traffic.arrivals": "tcp", "traffic.flow_size": "20 kB"},
    "drifting": {"drift": {"of": "demand", "amount": 0.5, "period": 4, "shape": "random"}},
    "in bursts": {"traffic.arrivals": "on-off", "duration": 6, "events.at": 5.5},
    "protocols that are told the traffic": {"protocols": ["controller", "ospf-tuned", "antnet"]},
}


def begin(scenario, settings=None):
    whole = ResolvedScenario(antroute.load_scenario(scenario, settings))
    return Session(ResolvedScenario(pinned(whole)))


def go(session, seconds):
    session.pace(False, 1, seconds)
    while session.behind:
        session.look()
        session.frame(0, 0)


@pytest.mark.parametrize("kind", KINDS)
def test_a_saved_scenario_gives_the_labs_totals(ring, kind):
    session, draw = begin(ring, KINDS[kind]), random.Random(kind)
    events = [
        {"link": ["a", "d"]},
        {"kind": "repair", "link": ["a", "d"]},
        {"node": "b", "silent": True},
        {"kind": "repair", "node": "b"},
        {"kind": "change", "link": ["b", "a", 2], "delay": 0.03, "capacity": 2e5},
        {"kind": "set", "options": {"evaporation": 2}},
    ]
    for event in events:  # the first is at time 0, and some come while the lab is paused
        session.apply(event)
        go(session, draw.choice([0, draw.random()]))
    session.surge("hot spot", 8e5, 1, "d")
    session.surge("more", 5e5, 1e7)
    go(session, 2)
    file = write(ending(session.sides[0].resolved, session.now), Path.cwd())
    saved = antroute.load_scenario(file)
    assert (saved.duration == session.now) == (kind != "in bursts")
    go(session, saved.duration - session.now)

    for side, run in zip(session.sides, antroute.run(file, jobs=1).runs, strict=True):
        totals = side.totals()
        shown = totals.sent, totals.delivered, totals.dropped, totals.delay_s / totals.delivered
        whole = run.sent, run.delivered, sum(run.dropped.values()), run.delay_mean_s
        assert whole == pytest.approx(shown, rel=1e-9)


def test_the_lab_keeps_the_scenarios_load_and_busiest_link(ring):
    whole, lab = ResolvedScenario(antroute.load_scenario(ring)), begin(ring).sides[0].resolved
    assert lab.workloads[0].shape() == pytest.approx(whole.workloads[0].shape())
    assert list(lab.timetable.fixed[0].arcs) == list(whole.timetable.fixed[0].arcs)
    assert "busiest" not in repr(lab.scenario.events)


def test_saving_overwrites_nothing(ring, tmp_path):
    (mine := tmp_path / "ring-lab-1.toml").write_text("mine")
    assert write(begin(ring).sides[0].scenario, tmp_path).name == "ring-lab-2.toml"
    assert mine.read_text() == "mine"


def test_a_graph_object_is_not_saved_as_something_else(ring, tmp_path):
    network = {"topology": nx.cycle_graph(4), "capacity": "1 Mbit/s", "delay": "1 ms"}
    with pytest.raises(antroute.InputError, match="Python objects"):
        write(begin(ring, {"network": network}).sides[0].scenario, tmp_path)
    assert not list(tmp_path.glob("*.toml"))


def test_a_run_has_a_last_action_and_a_last_moment(ring, monkeypatch):
    monkeypatch.setattr(sessions, "MOST_ACTIONS", 1)
    (session := begin(ring)).apply({"node": "a"})
    with pytest.raises(antroute.InputError, match="had its 1 changes"):
        session.apply({"node": "b"})
    go(session := begin(ring, KINDS["in bursts"]), 100)
    assert session.now == 6
    with pytest.raises(antroute.InputError, match="has ended"):
        session.apply({"node": "b"})


def test_sampled_ants_are_not_hoarded(ring):
    go(session := begin(ring), 2)
    for _ in range(300):
        go(session, 0.05)
    assert len(session.sides[0].env.sightings) < 100
    assert len(session.sides[0].env.followed) < 10
