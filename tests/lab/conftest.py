from contextlib import ExitStack, closing

import pytest
from browsers import browser, firefox  # noqa: F401

import antroute

LINKS = """source,target,capacity,delay
a,b,1 Mbit/s,2 ms
a,b,1 Mbit/s,9 ms
b,<i>c,1 Mbit/s,2 ms
<i>c,d,1 Mbit/s,2 ms
d,a,1 Mbit/s,2 ms
"""
SCENARIO = """duration = "30 s"
warmup = "5 s"
protocols = ["trail", "ospf"]
network = { topology = "links.csv" }
traffic = [{ load = 0.5, load_basis = "after-events" }]
events = [{ at = "20 s", link = "busiest", duration = "5 s" }]
"""


@pytest.fixture
def ring(tmp_path, monkeypatch):
    """A scenario's file, in a folder beneath the current one."""
    monkeypatch.chdir(tmp_path)
    (folder := tmp_path / "inputs").mkdir()
    (folder / "links.csv").write_text(LINKS)
    (folder / "ring.toml").write_text(SCENARIO)
    return folder / "ring.toml"


@pytest.fixture
def start(ring):
    """Opens labs, by default on the ring, and closes them afterwards."""
    with ExitStack() as labs:
        yield lambda scenario=ring, **options: labs.enter_context(
            closing(antroute.open_lab(scenario, browser=False, **options))
        )
