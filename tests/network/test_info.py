import json
from dataclasses import replace

import numpy as np
import pytest
from network import samples
from network.networks import build, tangle

import antroute
from antroute.cli import main
from antroute.drawing.geometry import layout
from antroute.drawing.style import figure
from antroute.network.topology import read_network
from antroute.report.figures.maps import draw_network


def test_info_describes_a_topology_with_gaps(save, capsys):
    path = str(save(samples.SNDLIB))
    assert main(["info", path, "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert [found[key] for key in ("nodes", "links", "components", "bridges")] == [3, 2, 1, 2]
    assert found["capacity_bps"]["origins"] == {"read": 1, "missing": 1}
    assert "default_capacity" in found["gaps"][0]

    assert main(["info", path, "--default-capacity", "1 Gbit/s", "--links"]) == 0
    text = capsys.readouterr().out
    assert "10 Mbit/s to 1 Gbit/s (1 read, 1 assumed)" in text
    assert "10 Mbit/s / 20 Mbit/s" in text


def test_info_lists_the_names(capsys):
    assert main(["info"]) == 0
    text = capsys.readouterr().out
    assert all(name in text for name in ("nsfnet", "germany50", "regular:nodes=50"))


def test_info_draws_a_map(tmp_path):
    assert main(["info", "simplenet", "--map", str(tmp_path / "map.png")]) == 0
    assert (tmp_path / "map.png").read_bytes().startswith(b"\x89PNG")
    assert main(["info", "simplenet", "--map", str(tmp_path / "links.csv")]) == 2


def test_geographic_layout_keeps_shapes_and_places_the_unknown():
    graph = build([(0, 1), (1, 2), (2, 3), (4, 5)])
    positions = np.array([(179, 59.5), (-179, 59.5), (-179, 60.5), *[(np.nan, np.nan)] * 3])
    places = layout(replace(graph, positions=positions, geographic=True))
    assert np.linalg.norm(np.diff(places[:4], axis=0), axis=1) == pytest.approx([1, 1, 0], abs=0.04)
    assert len(np.unique(places, axis=0)) == 6


@pytest.mark.parametrize(
    "network", [build([(0, 1)]), tangle(0, links=5)[0], read_network("nttnet")]
)
def test_a_free_layout_is_repeatable_and_keeps_routers_apart(network):
    places = layout(network)
    assert np.array_equal(places, layout(network))
    apart = np.linalg.norm(places[:, None] - places, axis=2)
    assert apart[np.triu_indices(network.size, 1)].min() > 0.2


def test_every_arc_has_a_line_of_its_own():
    network = build([(0, 1), (0, 1)])
    with figure() as sheet:
        lines = draw_network(sheet.add_subplot(), network, np.array([0.4, 0.1, np.nan, 0.2]))
    assert sorted(lines.get_array().compressed()) == [0.1, 0.2, 0.4]
    assert len({tuple(segment[3]) for segment in lines.get_segments()}) == 4


def test_a_solvers_instance_is_described_too(tmp_path):
    (mesh := tmp_path / "path.graph").write_text("3 2\n2\n1 3\n2\n")
    found = antroute.info(mesh)
    assert (found["problem"], found["vertices"], found["edges"]) == ("partition", 3, 2)
    (cities := tmp_path / "cities.csv").write_text("x,y\n0,0\n3,4\n6,0\n")
    assert antroute.info(cities, "tsp")["cities"] == 3
