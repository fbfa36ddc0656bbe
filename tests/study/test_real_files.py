"""Every published or typed topology runs a scenario, disconnected ones included."""

import pytest

import antroute

PATTERNS = "zoo/*.gml", "zoo/*.graphml", "repetita/*.graph", "sndlib-syntax/*", "typed/*"


@pytest.mark.parametrize("pattern", PATTERNS)
def test_each_file_runs(outside_data, pattern):
    files = sorted(outside_data.glob(pattern))
    assert files
    for file in files:
        links = {"topology": file, "default_capacity": "1 Gbit/s", "default_delay": "1 ms"}
        traffic = {"rate": "100 Mbit/s", "targets": 3}
        scenario = {"duration": 0.2, "network": links, "traffic": traffic, "protocols": ["ospf"]}
        packet, fluid = (
            antroute.run(scenario, settings={"network.engine": engine}).runs[0]
            for engine in ("packet", "fluid")
        )
        for run in packet, fluid:
            ended = run.delivered + sum(run.dropped.values())
            assert run.sent == pytest.approx(ended + run.in_flight), file.name
            assert ended > 0, file.name
        assert fluid.loss == pytest.approx(packet.loss, abs=0.05), file.name
