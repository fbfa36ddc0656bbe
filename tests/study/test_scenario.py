from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from study.samples import SCENARIO, graph, triangle

from antroute import InputError, load_scenario
from antroute.network.topology import load_network
from antroute.scenario.keys.events import EventSettings
from antroute.scenario.keys.network import NetworkSettings
from antroute.scenario.keys.traffic import TrafficSettings
from antroute.scenario.model import Scenario
from antroute.scenario.reading import parse_value, parse_values, ready_scenarios
from antroute.scenario.resolved import ResolvedScenario


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("duration", "duraton", "unknown key 'duraton'; did you mean 'duration'"),
        ("[[events]]", "[[event]]", "did you mean 'events'"),
        ("rate =", "rat =", r"traffic\[1\]: unknown key 'rat'; did you mean 'rate'"),
        ("[[traffic]]", "warmup = 1\n[[traffic]]", "'warmup'; it belongs at the top"),
        ("seeds = 2", "buffer = 2", r"belongs under \[network\]"),
        ('"b"]', '"bb"]', r"events\[1\]: net.csv has no router 'bb'; did you mean 'b'"),
        ('"b"]', '"a"]', "no link joins 'a' and 'a'; 'a' has links to b, c"),
        ("protocols.ospf", "protocols.opsf", "unknown protocol 'opsf'; did you mean 'ospf'"),
        ("[protocols.ospf]", "[protocols.ospf]\nmetrik = 1", "ospf: .*did you mean 'metric'"),
        ("[protocols.ospf]", "[protocols.x]\nkind = 3", "`kind` names a protocol"),
        ("[protocols.ospf]", "[protocols.static]", "line 17.*name each protocol once"),
        ("seeds = 2", "seeds = 2\nseeds = 3", "line 4.*give each key once"),
        ('"2 s"', "2 s", "line 2.*need straight quotes"),
        ("seeds = 2", "seeds =\xa02", r"'seeds =\\xa02'"),
        ('"2 s"', '"2 Mbit/s"', "duration: '2 Mbit/s' is not a time"),
        ('"2 s"', '"1 s"', r"events\[1\].at: 1 s is not before the end"),
        ('at = "1 s"', "", "`at` is missing"),
        ("seeds = 2", "seeds = 0", "seeds: give from 1 to 10,000"),
        ("seeds = 2", "seeds = true", "seeds: give how many"),
        ("seeds = 2", "seeds = [4, 4]", "listed twice"),
        ('rate = "1 Mbit/s"', "", "add `load` or `rate`"),
        ('rate = "1 Mbit/s"', "rate = 1\nload = 1", "both set the amount"),
        ('rate = "1 Mbit/s"', "rate = 1\non = 3", '`on` needs arrivals = "on-off"'),
        ('"1 Mbit/s"', '"9000 Tbit/s"', 'set network.engine = "fluid"'),
        ('link = ["a", "b"]', 'group = "duct"', r"no group 'duct'; list it under \[groups\]"),
        ('link = ["a", "b"]', 'node = "a"\ndelay = 1', '`delay` does not go with kind = "fail"'),
        ('link = ["a", "b"]', 'node = "a"\nevery = "1 us"', "pass the limit of 100,000"),
        ('link = ["a", "b"]', "links = []", r"events\[1\].links"),
    ],
)
def test_a_mistake_names_the_file_the_key_and_the_remedy(here, old, new, message):
    (here / "s.toml").write_text(SCENARIO.replace(old, new), encoding="utf-8")
    with pytest.raises(InputError, match=rf"^s\.toml: .*{message}"):
        ResolvedScenario(load_scenario("s.toml"))


def test_other_spellings_give_the_same_scenario(here):
    clean = dict(load_scenario("s.toml"))
    text = SCENARIO.replace("[[traffic]]\nrate", "[Traffic]\nRATE").replace('"2 s"', '"2000ms"')
    (here / "s.toml").write_text(f'Name = "s"{text}', encoding="utf-8-sig", newline="\r\n")
    assert dict(load_scenario("s")) == clean


def test_settings_reach_into_lists_and_labels():
    table = triangle(traffic=[{"rate": 1}, {"load": 1}], protocols={"a0.5": {}, "b": {}})
    settings = {
        "Traffic.packet-size": 100,
        "traffic.2.load": "off",
        "traffic.2.rate": "2 kbit/s",
        "protocols.*.kind": "ospf",
        "protocols.a0.5.metric": "delay",
    }
    scenario = load_scenario(table, settings)
    assert [(t.rate, t.load, t.packet_size) for t in scenario.traffic] == [
        (1, None, 100),
        (2000, None, 100),
    ]
    assert scenario.protocols == {
        "a0.5": {"kind": "ospf", "metric": "delay"},
        "b": {"kind": "ospf"},
    }
    assert table["protocols"] == {"a0.5": {}, "b": {}}
    with pytest.raises(InputError, match="an entry from 1 to 2"):
        load_scenario(table, {"traffic.0.load": 1})


def test_chosen_protocols_keep_their_options():
    table = triangle(protocols={"ospf": {"metric": "delay"}, "frozen": {"kind": "static"}})
    chosen = load_scenario(table, protocols=["OSPF", "static"]).protocols
    assert chosen == {"ospf": {"metric": "delay"}, "static": {}}
    with pytest.raises(InputError, match="did you mean 'frozen'"):
        load_scenario(table, protocols=["frozn"])
    with pytest.raises(InputError, match="that protocol is not run"):
        load_scenario(table, {"protocols.antnet.evaporation": 1}, ["ospf"])


def test_files_named_outside_a_scenario_are_found_in_the_current_folder(here):
    settings = {"network.topology": "net.csv", "traffic.matrix": "uniform", "events": []}
    experiment = ResolvedScenario(load_scenario("geant", settings, ["mine:Mine"]))
    assert experiment.files == [here / "net.csv", here / "mine.py"]


def test_a_scenario_can_be_altered_again_and_keeps_its_objects():
    network = load_network(graph())
    first = load_scenario(triangle(network={"topology": network}, seeds=np.int64(3)))
    second = load_scenario(first, {"network.buffer": 5})
    assert second.network.topology is network
    assert (first.network.buffer, second.network.buffer, second.seeds) == (None, 5, (1, 2, 3))


def test_a_router_may_be_called_off():
    scenario = load_scenario(triangle(events={"at": 1, "node": "off", "duration": "off"}))
    assert (scenario.events[0].node, scenario.events[0].duration) == ("off", None)


def test_values_as_typed_in_a_shell():
    assert parse_values("0.5, 1,10 Mbit/s,true,") == [0.5, 1, "10 Mbit/s", True]
    assert parse_values('[a,b],["c, d", e],busiest') == [["a", "b"], ["c, d", "e"], "busiest"]
    assert parse_value("{at = 1}") == {"at": 1}


@pytest.mark.parametrize("name", ready_scenarios())
def test_ready_scenarios_are_valid(name):
    assert load_scenario(name).description


KEYS = [
    prefix + key
    for prefix, part in {
        "": Scenario,
        "network.": NetworkSettings,
        "traffic.": TrafficSettings,
        "events.": EventSettings,
    }.items()
    for key in part.model_fields
] + ["protocols.static", "protocols.static.kind", "groups.g", "traffic.1", "seeds.x"]
ODD = [0, 1, -1, 2.5, 1e300, float("nan"), True, "", "a", "1 s", [], ["a", "b"], [[]], {}, {"a": 1}]


@pytest.mark.parametrize("key", KEYS)
def test_any_value_of_any_key_is_accepted_or_refused_cleanly(key):
    table = triangle(events={"at": 1, "link": ["a", "b"]})
    outcomes = set()
    for value in ODD:
        try:
            outcomes.add(type(ResolvedScenario(load_scenario(table, {key: value})).setup(1)))
        except InputError:
            outcomes.add(InputError)
    assert InputError in outcomes


@given(st.text("[]{},'\"=ab1 .\n", max_size=20))
def test_any_typed_value_parses(text):
    with suppress(InputError):
        assert load_scenario(triangle(), {"description": parse_value(text)}).duration == 10
