import errno
import json
import os
import shutil
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from study.samples import NET_CSV, PROTOCOL, SCENARIO, contents, graph, triangle

import antroute
from antroute import InputError
from antroute.cli import main
from antroute.storage import comparisons as archive
from antroute.storage import folder as store
from antroute.studies import batch


@pytest.fixture
def simulated(monkeypatch):
    """The label and seed of each run that is really simulated."""
    calls, run = [], batch.simulate

    def counted(self, label, seed, progress):
        calls.append((label, seed))
        return run(self, label, seed, progress)

    monkeypatch.setattr(batch, "simulate", counted)
    return calls


def defined(source):
    """A protocol as a notebook would define it, with no file behind it."""
    names = {"__name__": "notebook"}
    exec(source, names)
    return names["Mine"]


@pytest.mark.parametrize("most_held", [0, 100])
def test_a_folder_opens_whole_without_its_inputs(here, monkeypatch, most_held):
    monkeypatch.setattr(archive.read_comparisons, "__defaults__", (most_held,))
    made = antroute.run("s.toml", protocols=["ospf", "mine:Mine"], out="out")
    for name in ("s.toml", "net.csv", "mine.py"):
        (here / name).unlink()
    found = antroute.load(shutil.move("out", "moved"))
    assert found.to_dict() == made.to_dict() | {"folder": str(here / "moved")}
    assert (dict(found.scenario), found.episodes) == (dict(made.scenario), made.episodes)
    np.testing.assert_equal(asdict(found.network), asdict(made.network))
    for one, other in zip(found.runs, made.runs, strict=True):
        np.testing.assert_equal(asdict(one.trace), asdict(other.trace))
    saved = pd.read_csv("moved/runs.csv")
    pd.testing.assert_frame_equal(saved, made.table(), rtol=1e-12)


def test_objects_in_memory_are_stored_and_told_apart(tmp_path, simulated):
    def table(edges=("ab", "bc"), rate=1e5, source="LIMIT = [1]"):
        mine = defined(f"{source}{PROTOCOL}        self.limit = LIMIT\n")
        return triangle(
            network={"topology": graph(edges)},
            traffic={"matrix": np.full((3, 3), rate)},
            protocols={"mine": {"kind": mine}},
        )

    made = antroute.run(table(), out=tmp_path)
    assert antroute.run(table(), out=tmp_path).runs == antroute.load(tmp_path).runs == made.runs
    assert len(simulated) == 1
    assert antroute.load(tmp_path).network.names == ("a", "b", "c")
    for change, name in (
        ({"edges": ("ab", "ac")}, "network"),
        ({"rate": 2e5}, "traffic"),
        ({"source": "LIMIT = [2]"}, "the code of notebook:Mine"),
    ):
        with pytest.raises(InputError, match=f"a change to {name}"):
            antroute.run(table(**change), out=tmp_path)


@pytest.mark.parametrize(
    ("file", "text", "name"),
    [
        ("s.toml", SCENARIO.replace('"2 s"', '"3 s"'), "duration"),
        ("s.toml", SCENARIO.replace("ospf]", "ospf]\nmetric = 'delay'"), "protocols.ospf"),
        ("net.csv", NET_CSV.replace("1e6", "2e6"), "the file net.csv"),
        ("mine.py", PROTOCOL.replace("hops", "delay"), "the file mine.py"),
        (None, None, "antroute's code"),
    ],
)
def test_a_change_is_never_mixed_with_older_results(here, monkeypatch, file, text, name):
    options = {"protocols": ["ospf", "mine:Mine"], "seeds": 1, "out": "out"}
    antroute.run("s.toml", **options)
    before = contents(here / "out")
    if file:
        (here / file).write_text(text)
    else:
        monkeypatch.setattr(store, "code_digest", lambda: "edited")
    with pytest.raises(InputError, match=f"a change to {name}; .* give another folder"):
        antroute.run("s.toml", **options)
    assert contents(here / "out") == before


def test_more_seeds_protocols_and_values_extend_a_folder(here, simulated):
    antroute.sweep("s.toml", {"traffic.rate": [2e5]}, protocols=["ospf"], seeds=1, out="out")
    (here / "s.toml").write_text(f'# reworded\ndescription = "new"{SCENARIO}')
    antroute.sweep("s.toml", {"traffic.rate": [100_000, 200_000]}, seeds=[1, 5], out="out")
    assert len(simulated) == 8
    assert len(pd.read_csv("out/runs.csv")) == len(antroute.load("out").table()) == 8
    with pytest.raises(InputError, match="a change to the varied keys"):
        antroute.sweep("s.toml", {"warmup": [0]}, out="out")
    with pytest.raises(InputError, match="results of `antroute sweep`"):
        antroute.run("s.toml", out="out")


def test_protocols_with_unlike_seeds_are_paired_on_those_they_share(here):
    antroute.run("s.toml", protocols=["ospf"], seeds=3, out="out")
    antroute.run("s.toml", protocols=["static"], seeds=[2, 3, 4], out="out")
    found = antroute.load("out")
    assert (found.summary()["static"]["loss"].n, found.differences()["static"]["loss"].n) == (3, 2)


@pytest.mark.parametrize("protocols", [["mine:Mine"], ["ospf", "mine:Mine"]])
def test_a_protocol_that_failed_may_be_mended_and_run_into_the_same_folder(here, protocols):
    (here / "mine.py").write_text(f"{PROTOCOL}        1 / 0\n")
    with pytest.raises(InputError, match="ZeroDivisionError"):
        antroute.run("s.toml", protocols=protocols, out="out")
    assert (here / "out").exists() == ("ospf" in protocols)
    (here / "mine.py").write_text(PROTOCOL)
    assert antroute.run("s.toml", protocols=protocols, out="out").runs == antroute.load("out").runs


def test_a_folder_of_other_files_is_left_alone(here):
    before = contents(here)
    for out, message in ((".", "holds other files"), ("net.csv", "is a file")):
        with pytest.raises(InputError, match=message):
            antroute.run("s.toml", out=out)
    with pytest.raises(InputError, match="holds no antroute results"):
        antroute.load(".")
    assert contents(here) == before


def test_a_second_writer_is_turned_away(here):
    refused = []

    def intrude(share):
        if not refused:
            with pytest.raises(InputError, match="another antroute is writing"):
                antroute.run("s.toml", out="out")
            refused.append(True)

    assert antroute.run("s.toml", out="out", progress=intrude).runs == antroute.load("out").runs
    assert refused


@pytest.mark.parametrize("room", range(7))
def test_a_full_disk_leaves_a_folder_that_resumes(here, monkeypatch, room):
    writes = iter(range(room))

    def fsync(file):
        if next(writes, None) is None:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch, pytest.raises(InputError, match=r"cannot write .* space"):
        patch.setattr(os, "fsync", fsync)
        antroute.run("s.toml", out="out")
    assert antroute.run("s.toml", out="out").runs == antroute.run("s.toml").runs
    assert not list(here.rglob(".partial"))


def test_a_damaged_run_is_named_and_can_be_made_again(here, simulated):
    made = antroute.run("s.toml", out="out")
    file = next(here.glob("out/runs/ospf-*"))
    file.write_bytes(file.read_bytes()[:500])
    with pytest.raises(InputError, match=f"{file.name} is damaged or misnamed; delete it"):
        antroute.load("out")
    file.unlink()
    assert antroute.run("s.toml", out="out").runs == made.runs
    assert len(simulated) == 5


def test_a_copied_record_is_never_taken_for_another(here):
    made = antroute.sweep("s.toml", {"network.buffer": [5, 50]}, protocols=["ospf"], out="out")
    point = next(here.glob("out/points/*"))
    point.with_stem(f"{point.stem} copy").write_bytes(point.read_bytes())
    assert antroute.load("out").rows() == made.rows()
    one, other = sorted(here.glob("out/runs/*-seed1.npz"))
    other.write_bytes(one.read_bytes())
    with pytest.raises(InputError, match=f"{other.name} is damaged or misnamed"):
        antroute.load("out")


def test_a_manifest_without_its_facts_is_damaged(here):
    antroute.run("s.toml", out="out")
    (here / "out/manifest.json").write_text('{"antroute_format": 2, "kind": "run"}')
    with pytest.raises(InputError, match=r"manifest\.json is damaged"):
        antroute.run("s.toml", out="out")


def test_users_text_is_neither_a_formula_nor_a_path(tmp_path):
    labels = ["=1+1", "../../x", "東京", "@a", "A", "a"]
    table = triangle(
        events={"at": 1, "node": "a", "name": "-2+3"},
        protocols={label: {"kind": "static"} for label in labels},
    )
    antroute.run(table, out=tmp_path / "out")
    saved = pd.read_csv(tmp_path / "out/incidents.csv")
    assert list(saved.protocol) == ["'=1+1", "../../x", "東京", "'@a", "A", "a"]
    assert set(saved.event) == {"'-2+3"}
    assert antroute.load(tmp_path / "out").protocols == labels
    assert len({file.name.lower() for file in tmp_path.glob("out/runs/*")}) == len(labels)


def test_format_1_still_opens():
    """The `format-1` folders were saved by release 0.1. Never regenerate them."""
    folder = Path(__file__).with_name("format-1")
    found = antroute.load(folder)
    assert found.vary == {"network.buffer": [2, 1000]}
    saved = pd.read_csv(folder / "runs.csv")
    pd.testing.assert_frame_equal(found.table()[saved.columns], saved)
    assert found[1].network.names == ("a", "b", "c")
    assert found[1].scenario.events[0].link == ["a", "b"]
    assert found[1].runs[0].trace.sent.sum() == saved.sent[1]


def test_format_1_failures_still_open():
    folder = Path(__file__).with_name("format-1-failures")
    found, saved = antroute.load(folder), pd.read_csv(folder / "failures.csv")
    pd.testing.assert_frame_equal(found.table()[saved.columns], saved)
    assert found.cases[0].outcomes["ospf"].peak_utilisation == pytest.approx(1.2)


@pytest.mark.parametrize(
    ("name", "shown"), [("", "network.buffer"), ("-failures", "120%"), ("-solve", "box")]
)
def test_format_1_still_gives_a_report(name, shown, tmp_path):
    copy = shutil.copytree(Path(__file__).with_name(f"format-1{name}"), tmp_path / "copy")
    assert main(["report", str(copy)]) == 0
    assert shown in (copy / "report.html").read_text(encoding="utf-8")


def test_a_later_format_asks_for_an_upgrade(tmp_path):
    (tmp_path / "manifest.json").write_text(json.dumps({"antroute_format": 3, "kind": "run"}))
    with pytest.raises(InputError, match="format 3, from a later antroute; upgrade"):
        antroute.load(tmp_path)
