"""What a newcomer's slips and omissions lead to."""

import pytest
from study.samples import PROTOCOL, SCENARIO, graph, triangle

import antroute
from antroute.report.text.comparison import loss_table
from antroute.scenario.reading import parse_values

ONE_FLOW = {"matrix": {("a", "b"): 4e5}}


@pytest.mark.parametrize("protocol", ["static", "ospf", "ospf-lfa"])
@pytest.mark.parametrize(
    ("capacity", "weight", "hops", "said"),
    [
        (1e6, None, 1, "fewest hops"),
        (4e5, None, 2, "inverse to capacity, as on most routers"),
        (1e6, 3, 2, "the topology's weights"),
        (4.9e5, 1, 1, "the topology's weights"),
    ],
)
def test_shortest_paths_go_by_what_routers_would(protocol, capacity, weight, hops, said):
    network = graph()
    network["a"]["b"][0]["capacity"] = capacity
    for *ends, values in network.edges(data=True) if weight else ():
        values["weight"] = weight if ends == ["a", "b"] else 1
    scenario = triangle(network={"topology": network}, traffic=ONE_FLOW, protocols=[protocol])
    result = antroute.run(scenario)
    assert result.runs[0].hops_mean == hops
    assert said in result.assumptions[-1]
    told = antroute.run(scenario, settings={f"protocols.{protocol}.metric": "hops"})
    assert (told.runs[0].hops_mean, told.assumptions) == (1, ())


@pytest.mark.parametrize("engine", ["packet", "fluid"])
def test_an_event_has_its_own_peak_load(engine):
    events = [
        {"at": 2, "link": ["a", "b"], "duration": 2},
        {"at": 6, "link": ["a", "b"], "every": 1},
    ]
    scenario = triangle(traffic=ONE_FLOW, events=events, protocols=["ospf"])
    (run,) = (result := antroute.run(scenario, settings={"network.engine": engine})).runs
    cut, flapping = run.incidents
    assert result.bounds.peak_utilisation == pytest.approx(0.4)
    assert (cut.peak_utilisation, cut.optimal_peak_utilisation) == pytest.approx((0.4, 0.4))
    assert flapping.peak_utilisation == pytest.approx(0.4)

    crowded = {"matrix": {("a", "b"): 4e5, ("a", "c"): 7e5}}
    (run,) = antroute.run(scenario | {"traffic": crowded}).runs
    assert (run.peak_utilisation, run.incidents[0].peak_utilisation) == pytest.approx((1.1, 1.1))


def test_a_protocol_that_delivers_nothing_never_recovers():
    idle = {"idle": {"kind": antroute.Protocol}}
    result = antroute.run(triangle(events=[{"at": 5, "link": ["a", "b"]}], protocols=idle))
    (incident,) = result.runs[0].incidents
    assert (incident.recovery_s, incident.adaptation_s) == (None, None)
    table = loss_table(result)
    assert (table.header, table.rows) == (["protocol", "no route"], [["idle", "100%"]])


def test_routes_may_be_assigned(here):
    (here / "mine.py").write_text(PROTOCOL.replace("routes[:] =", "routes ="))
    mine, static = antroute.run("s.toml", protocols=["mine:Mine", "static"], seeds=1).runs
    assert mine.delivered == static.delivered > 0


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("router.every(1, print())", r"mine.py, line 11.*pass it without calling it"),
        ("router.every(0, print)", r"mine.py, line 11.*positive period"),
        ("router.launch(x for x in [5])", r"(?s)mine.py.*line 11.*Invalid yield"),
        ("router.routes[0] = float('nan')", "NaN"),
        ("router.routes[0] = -1", "negative"),
    ],
)
def test_a_protocols_slip_gives_one_message(here, line, message):
    (here / "mine.py").write_text(f"{PROTOCOL}        {line}")
    with pytest.raises(antroute.InputError, match=message):
        antroute.run("s.toml", protocols=["mine:Mine"], jobs=1)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("seeds = 2", 'protocols = ["ospf"]', "drop any list"),
        ("net.csv", r"C:\Users\net.csv", "with / in place of"),
        ('rate = "1 Mbit/s"', "load = 80", '"80%"'),
        ("[network]", '[network]\nbuffer = "50 Mbps"', "a time such as"),
        ("seeds = 2", "load = 1", "its path is traffic.load"),
        ("seeds = 2", "evaporation = 1", "protocols.trail.evaporation"),
    ],
)
def test_a_slip_in_a_scenario_gets_its_own_remedy(here, old, new, message):
    (here / "s.toml").write_text(SCENARIO.replace(old, new))
    with pytest.raises(antroute.InputError, match=message):
        antroute.load_scenario("s.toml")


def test_the_wrong_kind_of_path(here):
    with pytest.raises(antroute.InputError, match="a topology, not a scenario"):
        antroute.run("net.csv")
    with pytest.raises(antroute.InputError, match="there is no folder"):
        antroute.load("nowhere")
    with pytest.raises(antroute.InputError, match="is a scenario; give the topology"):
        antroute.info("s.toml")
    with pytest.raises(antroute.InputError, match="a dictionary, not a MultiGraph"):
        antroute.run(graph())


@pytest.mark.parametrize("key", ["network.capacity", "network.delay", "network.detection"])
def test_a_forgotten_unit_is_pointed_out(key):
    assert f"{key} is 50 " in antroute.run(triangle(), settings={key: 50}).assumptions[-1]


def test_numbers_as_they_are_typed():
    assert parse_values(".05,-.5,2.,0,0.05,10,100") == [0.05, -0.5, 2, 0, 0.05, 10, 100]
    with pytest.raises(antroute.InputError, match="decimal point"):
        parse_values("0,05")
