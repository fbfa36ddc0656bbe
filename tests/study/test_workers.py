import gc
import os
import signal
import subprocess
import sys
import time
import weakref
from dataclasses import asdict
from functools import partial
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from study.samples import PROTOCOL, contents, triangle

import antroute
from antroute.execution import executor
from antroute.protocols.static import Static

# It leaves a file named after its process, and holds the test's own back until a worker has come.
SIGNING = f"""{PROTOCOL}
        import os, pathlib, time
        print("a protocol may print")
        pathlib.Path(f"{{os.getpid()}}.pid").touch()
        while len(list(pathlib.Path().glob("*.pid"))) < 2:
            time.sleep(0.01)
"""


def wait_for(override):
    deadline = time.monotonic() + 100
    while not override():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def assert_identical(one, other):
    assert one.runs == other.runs
    for run, rival in zip(one.runs, other.runs, strict=True):
        np.testing.assert_equal(asdict(run.trace), asdict(rival.trace))


def test_two_processes_give_what_one_gives(here):
    protocols = ["mine:Mine", "antnet", "ospf"]
    alone = antroute.run("s.toml", protocols=protocols, jobs=1)
    # The worker takes the waiting runs in turn, and so comes to the protocol's second seed.
    (here / "mine.py").write_text(SIGNING)
    assert_identical(antroute.run("s.toml", protocols=protocols, jobs=2), alone)
    assert len(list(here.glob("*.pid"))) == 2


def test_a_protocol_imports_the_files_beside_it(here):
    (folder := here / "lab").mkdir()
    for name in "s.toml", "net.csv":
        (here / name).rename(folder / name)
    (folder / "mine.py").write_text("import parts\nclass Mine(parts.Mine): pass")

    def run(parts, **how):
        (folder / "parts.py").write_text(parts)
        return antroute.run("lab/s.toml", protocols=["mine:Mine"], seeds=3, **how)

    assert run(PROTOCOL, out="kept").runs[0].delivered > 0
    assert run(SIGNING, jobs=2).runs[0].delivered > 0
    routeless = f"{PROTOCOL}        router.routes[:] = 0"
    assert run(routeless).runs[0].delivered == 0
    with pytest.raises(antroute.InputError, match="a change to the code of"):
        run(routeless, out="kept")


def test_a_finished_run_frees_its_memory():
    planes = []

    class Watched(Static):
        def start(self):
            planes.append(weakref.ref(self.env.plane))

    gc.disable()
    try:
        antroute.run(triangle(protocols={"watched": {"kind": Watched}}), seeds=2, jobs=1)
    finally:
        gc.enable()
    assert [plane() for plane in planes] == [None] * 6


def test_a_small_job_starts_no_worker(monkeypatch):
    monkeypatch.setattr(executor, "TRIAL", 60)
    monkeypatch.setattr(executor, "Worker", pytest.fail)
    assert len(antroute.run(triangle(), seeds=3).runs) == 3


def _in_a_worker(action, caller, flag, progress):
    if os.getpid() != caller:
        flag.touch()
        action()
    wait_for(flag.exists)
    return os.getpid()


def _die():
    os.kill(os.getpid(), signal.SIGKILL)


def _refuse():
    raise antroute.InputError("no good")


def test_a_killed_workers_task_is_done_by_another(tmp_path, caplog):
    results, task = {}, partial(_in_a_worker, _die, os.getpid(), tmp_path / "flag")
    executor.execute([task] * 3, results.__setitem__, jobs=2)
    assert results == dict.fromkeys(range(3), os.getpid())
    assert "a worker was killed" in caplog.text


def test_a_workers_error_reaches_the_caller(tmp_path):
    task = partial(_in_a_worker, _refuse, os.getpid(), tmp_path / "flag")
    with pytest.raises(antroute.InputError, match=r"^no good$"):
        executor.execute([task] * 3, print, jobs=2)


def test_dask_gives_the_same_without_the_clients_files(request, monkeypatch):
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(
        n_workers=1, threads_per_worker=2, host="127.0.0.1", dashboard_address=None
    ) as cluster:
        # The worker started in another folder, so it finds neither net.csv nor the module.
        monkeypatch.syspath_prepend(request.getfixturevalue("here"))
        protocols = {"antnet": {}, "file": {"kind": "mine:Mine"}}
        protocols["class"] = {"kind": import_module("mine").Mine}
        request.addfinalizer(lambda: sys.modules.pop("mine"))
        table = triangle(network={"topology": "net.csv"}, protocols=protocols, seeds=2)
        vary = {"traffic.rate": [1e5, 1e6]}
        remote = antroute.sweep(table, vary, scheduler=cluster.scheduler_address, out="out")
        Path("mine.py").write_text(f"{PROTOCOL}        1 / 0\n")
        with pytest.raises(antroute.InputError, match=r"mine\.py, line 11, in start: ZeroDiv"):
            antroute.run(table, protocols=["file"], scheduler=cluster.scheduler_address)
    Path("mine.py").write_text(PROTOCOL)
    for point, local in zip(remote, antroute.sweep(table, vary, jobs=1), strict=True):
        assert_identical(point, local)


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_a_stopped_sweep_resumes_to_the_same_table(here, stop):
    hold = "        import os, time\n        while os.path.exists('hold'):\n"
    hold += "            open('held', 'w').close(), time.sleep(0.01)\n"
    (here / "mine.py").write_text(PROTOCOL + hold)
    (here / "hold").touch()
    command = [sys.executable, "-m", "antroute", "sweep", "s.toml", "--vary=network.buffer=5,50"]
    command += ["--protocol=ospf,static,mine:Mine", "--out=out", "--jobs=1"]
    environment = os.environ | {"PYTHONPATH": str(Path(antroute.__file__).parent.parent)}
    with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True) as process:
        try:
            wait_for((here / "held").exists)
        finally:
            process.send_signal(stop)
        said = process.stderr.read()
    if stop == signal.SIGINT:
        assert process.returncode == 130
        assert "finished runs are kept" in said
        assert "Traceback" not in said
    stamps = {file: file.stat().st_mtime_ns for file in contents(here / "out/runs")}
    assert len(stamps) == len(antroute.load("out").table()) == 2

    (here / "hold").unlink()
    protocols = ["ospf", "static", "mine:Mine"]
    for out in ("out", "unbroken"):
        antroute.sweep("s.toml", {"network.buffer": [5, 50]}, protocols=protocols, out=out)
    assert (here / "out/runs.csv").read_bytes() == (here / "unbroken/runs.csv").read_bytes()
    assert stamps == {file: file.stat().st_mtime_ns for file in stamps}


@pytest.mark.parametrize(
    ("seconds", "said"),
    [
        ([1, 40], None),
        ([1, 100], "one of its runs alone will take about 96 s"),
        ([2] * 40, "it will"),
    ],
)
def test_long_work_is_announced_within_seconds(seconds, said, monkeypatch, caplog):
    clock, heard = [0.0], []
    monkeypatch.setattr(executor, "time", SimpleNamespace(monotonic=lambda: clock[0]))

    def task(length, progress):
        for second in range(length):
            progress(second / length)
            heard.extend([clock[0]] * len(caplog.records))
            clock[0] += 1

    executor.execute([partial(task, own) for own in seconds], lambda *_: None, jobs=1)
    assert (said in caplog.text and heard[0] <= 5) if said else not heard


def test_a_run_that_cannot_fit_in_memory_is_refused(monkeypatch):
    monkeypatch.setattr("antroute.scenario.memory.usable_memory", lambda: 4e6)
    network = {"topology": "grid:rows=10,columns=10", "capacity": 1e6, "delay": 0.001}
    scenario = {"duration": 0.01, "network": network, "traffic": {"rate": 1e3}}
    antroute.Simulation(scenario, "static")
    with pytest.raises(antroute.InputError, match="of memory"):
        antroute.Simulation(scenario, "trail")
