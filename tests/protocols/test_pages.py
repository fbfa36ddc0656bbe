import json
import re
from pathlib import Path

import pytest

from antroute.cli import main
from antroute.protocols.registry import BUILT_IN, find_protocol

DOCS = Path(__file__).parents[2] / "docs"


def test_the_protocol_on_the_page_runs_from_its_scenario(tmp_path, monkeypatch, capsys):
    page = (DOCS / "extending/own-protocol.md").read_text(encoding="utf-8")
    for language, name in ("python", "my_ants.py"), ("toml", "mine.toml"):
        (tmp_path / name).write_text(re.search(f"```{language}\n(.*?)```", page, re.S)[1])
    monkeypatch.chdir(tmp_path)
    assert main(["run", "mine.toml", "--json", "--no-plots", "--jobs", "1"]) == 0
    mine, static = json.loads(capsys.readouterr().out)["runs"]
    assert mine["loss"] < static["loss"] / 2
    assert mine["incidents"][0]["recovery_s"] is not None
    assert static["incidents"][0]["recovery_s"] is None


@pytest.mark.parametrize("name", [name for name in BUILT_IN if name != "trail"])
def test_every_option_is_documented(name):
    page = "".join(file.read_text(encoding="utf-8") for file in DOCS.glob("using/*protocols.md"))
    assert [key for key in find_protocol(name).Options.model_fields if f"`{key}`" not in page] == []
