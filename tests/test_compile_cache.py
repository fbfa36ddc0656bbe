"""Each test runs a copy of the package in new processes."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import antroute

CALLER = """
from antroute import callee
from antroute.jit import kernel

@kernel
def answer() -> int:
    return callee.base() + 1
"""
CALLEE = "from antroute.jit import inline\n\n@inline\ndef base() -> int:\n    return {}\n"
PROGRAM = """
from antroute import caller, jit
with jit.on_compile(lambda: print("compiling")):
    print(caller.answer())
"""


@pytest.fixture
def package(tmp_path):
    (folder := tmp_path / "antroute").mkdir()
    for name in ("__init__.py", "__init__.pyi", "jit.py", "callees.py"):
        shutil.copy(Path(antroute.__file__).with_name(name), folder)
    (folder / "caller.py").write_text(CALLER)
    (folder / "callee.py").write_text(CALLEE.format(1))
    return folder


def output(package, cache):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(cache), "NUMBA_DISABLE_JIT": "0"}
    command = [sys.executable, "-B", "-c", PROGRAM]
    return subprocess.check_output(command, cwd=package.parent, env=environment, text=True).split()


def test_a_second_process_hits_the_cache_until_a_callee_is_edited(package, tmp_path):
    assert output(package, tmp_path / "cache") == ["compiling", "2"]
    assert output(package, tmp_path / "cache") == ["2"]
    (package / "callee.py").write_text(CALLEE.format(100))
    assert output(package, tmp_path / "cache") == ["compiling", "101"]


def test_it_runs_with_nowhere_to_write(package):
    before = sorted(package.rglob("*"))
    assert output(package, package / "jit.py" / "below a file") == ["compiling", "2"]
    assert sorted(package.rglob("*")) == before


@pytest.mark.parametrize("damage", [lambda data: data[:100], lambda data: data[:-9] + bytes(9)])
def test_a_damaged_file_is_compiled_again(package, tmp_path, damage):
    output(package, tmp_path / "cache")
    for file in (tmp_path / "cache").glob("*/*"):
        file.write_bytes(damage(file.read_bytes()))
    assert output(package, tmp_path / "cache") == ["compiling", "2"]
    assert output(package, tmp_path / "cache") == ["2"]
