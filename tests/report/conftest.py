import networkx as nx
import pytest
from browsers import browser, firefox, visit  # noqa: F401
from report.browsing import command

import antroute

NAMES = ["<script>", "</script>", "=1+1", "$x$", "_x", "東京", "$\\bad{$", "<!--"]
LABELS = ["_ants $a^$", "</script><img src=x onerror=alert(1)>"]


@pytest.fixture(scope="session")
def scenario():
    """A ring of routers with awkward names, one of whose links fails from 4 to 8 s."""
    return {
        "name": "</title><b>ring</b>",
        "duration": 12,
        "warmup": 1,
        "seeds": 2,
        "network": {"topology": nx.cycle_graph(NAMES), "capacity": "1 Mbit/s", "delay": "2 ms"},
        "traffic": [{"matrix": "uniform", "load": 0.3}],
        "events": [{"at": 4, "duration": 4, "link": NAMES[:2]}],
        "protocols": {LABELS[0]: {"kind": "antnet"}, LABELS[1]: {"kind": "static"}, "ospf": {}},
    }


@pytest.fixture(scope="session")
def comparison(scenario, tmp_path_factory):
    return antroute.run(scenario, jobs=1, out=tmp_path_factory.mktemp("comparison"))


@pytest.fixture(scope="session")
def grid(scenario, tmp_path_factory):
    vary = {"traffic.load": [0.4, 0.1, 0.2], "network.delay": ["1 ms", "5 ms"]}
    out = tmp_path_factory.mktemp("grid")
    return antroute.sweep(scenario, vary, protocols=["ospf", "static"], jobs=1, out=out)


@pytest.fixture(scope="session")
def saved(comparison):
    return command("report", comparison.folder)["path"]
