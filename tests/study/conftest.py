import pytest
from study.samples import NET_CSV, PROTOCOL, SCENARIO


@pytest.fixture
def here(tmp_path, monkeypatch):
    """The current folder, holding s.toml, its net.csv, and a user's protocol in mine.py."""
    for name, text in {"s.toml": SCENARIO, "net.csv": NET_CSV, "mine.py": PROTOCOL}.items():
        (tmp_path / name).write_text(text)
    monkeypatch.chdir(tmp_path)
    return tmp_path
