"""The manual's examples run, and its links lead somewhere."""

import re
import runpy
import shlex
from pathlib import Path
from types import SimpleNamespace

import pytest

from antroute.cli import main

ROOT = Path(__file__).parent.parent
PAGES = [*ROOT.glob("*.md"), *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"(?:`([\w.-]+)`:\n\n)?^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_examples_run(page, tmp_path, monkeypatch):
    """A block that follows a file's name is saved as that file. The tutorial's commands run too."""
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "example"}
    for file, language, text in BLOCK.findall(page.read_text(encoding="utf-8")):
        if Path(file).suffix in (".csv", ".toml", ".py"):
            Path(file).write_text(text, encoding="utf-8")
        if language == "python":
            exec(compile(text, page.name, "exec"), names)
        elif language == "sh" and page.stem.endswith("tutorial"):
            assert main([*shlex.split(text)[1:]]) == 0


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    prose = BLOCK.sub("", page.read_text(encoding="utf-8"))
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]


@pytest.fixture(scope="module")
def reference():
    return SimpleNamespace(**runpy.run_path(str(ROOT / "docs" / "reference.py")))


def test_the_api_reference_is_current(reference):
    assert reference.PAGE.read_text(encoding="utf-8") == reference.page(), "run docs/reference.py"


def test_every_public_parameter_is_explained(reference):
    unexplained = [
        f"{name}({own.name})"
        for name, value in reference.public()
        for own in reference.parameters(value)
        if not re.search(rf"\b{own.name}\b", value.__doc__ or "")
    ]
    assert unexplained == []
