"""The constellation against spherical trigonometry."""

import math

import numpy as np
import pytest
from pytest import approx

import antroute
from antroute.errors import InputError
from antroute.network.topology import load_network
from antroute.scenario.resolved import ResolvedScenario

RADIUS, LIGHT = 6371 + 780, 299_792.458
ORBIT = 2 * math.pi * math.sqrt(RADIUS**3 / 398_600.4418)


def scenario(recipe="", **more):
    network = {"topology": f"constellation:planes=6,satellites=11{recipe}", "engine": "fluid"}
    return {"duration": 7000, "network": network, "traffic": {"rate": 1e8}} | more


def ground_point(name, time, inclination, spread):
    """Latitude and longitude, in a frame that does not turn with the Earth."""
    plane, place = map(int, name[1:].split("s"))
    along, tilt = 2 * math.pi * (time / ORBIT + (place + plane / 2) / 11), math.radians(inclination)
    east = math.atan2(math.cos(tilt) * math.sin(along), math.cos(along))
    return math.asin(math.sin(tilt) * math.sin(along)), east + math.radians(spread) * plane / 6


@pytest.mark.parametrize(("inclination", "spread", "count"), [(86.4, 180, 121), (53, 360, 132)])
def test_delays_and_closings_follow_the_geometry(inclination, spread, count):
    resolved = ResolvedScenario(antroute.load_scenario(scenario(f",inclination={inclination}")))
    network, schedule = resolved.network, resolved.steady.planned
    assert (network.size, len(network.links), round(ORBIT / 60)) == (66, count, 100)
    for step in range(0, 690, 37):
        time = (step + 0.5) * ORBIT / 600
        for arc, link in enumerate(schedule.links(time)):
            ends = [network.names[end[arc]] for end in (network.source, network.target)]
            (y0, x0), (y1, x1) = (ground_point(end, time, inclination, spread) for end in ends)
            apart = np.arccos(np.sin(y0) * np.sin(y1) + np.cos(y0) * np.cos(y1) * np.cos(x1 - x0))
            assert link["delay"] == approx(2 * RADIUS * math.sin(apart / 2) / LIGHT)
            clear = math.degrees(max(abs(y0), abs(y1))) < 60 and RADIUS * np.cos(apart / 2) > 6371
            assert link["up"] == (clear or ends[0][:2] == ends[1][:2])


def test_ospf_loses_nothing_to_planned_closings():
    result = antroute.run(scenario(duration=200), protocols=["ospf"], jobs=1)
    assert len(np.unique(result.runs[0].trace.frame_working, axis=0)) > 2
    assert result.runs[0].loss < 1e-12
    assert len(str(result).splitlines()) < 24


def test_satellites_that_cannot_see_each_other_are_refused():
    with pytest.raises(InputError, match="at least 7"):
        load_network("constellation:satellites=5")
