import json
import subprocess
import sys

import pytest
from rich.console import Console
from study.samples import NET_CSV, PROTOCOL, SCENARIO

from antroute.cli import main, terminal


@pytest.fixture
def command(here, capsys):
    def call(*arguments):
        return main([*arguments, "--no-plots"]), *capsys.readouterr()

    return call


def test_run_prints_one_json_document_whatever_a_protocol_prints(here, command):
    (here / "mine.py").write_text(f"{PROTOCOL}        print('hello')\n")
    status, out, err = command(
        "run", "s.toml", "--json", "--protocol=ospf,mine:Mine", "--set=events.link=[b,c]"
    )
    document = json.loads(out)
    assert (status, "hello" in err) == (0, True)
    assert [(run["protocol"], run["seed"]) for run in document["runs"]] == [
        *[("ospf", 1), ("ospf", 2), ("Mine", 1), ("Mine", 2)]
    ]
    assert document["runs"][0]["incidents"][0]["event"] == "failure of b – c"
    assert document["bounds"]["peak_utilisation"] == pytest.approx(1 / 3)  # after the failure


def test_an_edited_scenario_just_runs_and_overwrites_nothing(here, command):
    assert str(here / "results/s-1") in command("run", "s.toml")[2]
    (here / "s.toml").write_text(SCENARIO.replace('"2 s"', '"3 s"'))
    assert str(here / "results/s-2") in command("run", "s.toml")[2]


def test_the_report_covers_the_whole_folder(here):
    assert main(["run", "s.toml", "--protocol=mine:Mine", "--out=out", "--no-plots"]) == 0
    assert not list(here.glob("out/*.png"))
    assert main(["run", "s.toml", "--protocol=ospf", "--seeds=3", "--out=out"]) == 0
    assert "Mine" in (here / "out/report.html").read_text(encoding="utf-8")
    assert list(here.glob("out/*.png"))


def test_a_sweep_finds_its_own_folder_again(command):
    sweep = "sweep", "s.toml", "--vary", "traffic.rate=1 Mbit/s,2 Mbit/s"
    overall, after_event = command(*sweep, "--full")[1].split("Event: failure of a – b")
    assert "2 Mbit/s      static" in overall
    assert after_event.count("never") >= 2
    assert "s-2" in command(*sweep, "--set=warmup=0.5")[2]
    _, out, err = command(*sweep, "--json", "--seeds=3")
    assert "8 of 12 runs are already in" in err
    assert json.loads(out)["runs"][-1]["settings"] == {"traffic.rate": "2 Mbit/s"}


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("        {}['x']\n", "line 11, in start: KeyError: 'x'\n    {}['x']"),
        ("        router.every(0.5, lambda: 1 / 0)\n", "line 11, in <lambda>: ZeroDivisionError"),
        ("        router.ports[0].send('big')\n        router.env.timeout(-1)\n", "in start: "),
        ("import no_such_module\n", "line 11, in <module>: ModuleNotFoundError"),
        ("def (\n", "line 11, in <module>: SyntaxError"),
    ],
)
def test_a_protocol_that_raises_is_shown_at_its_own_line(here, command, code, message):
    (here / "mine.py").write_text(PROTOCOL + code)
    status, _, err = command("run", "s.toml", "--protocol=mine:Mine")
    assert status == 2
    assert f"antroute: s.toml: protocols.Mine: {here / 'mine.py'}, line " in err
    assert message in err
    assert not list(here.glob("results/*"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["run", "gean"], "did you mean 'geant'"),
        (["run", "s", "--set=warmup"], "write a key and a value"),
        (["run", "s", "--seeds=0"], "give from 1 to"),
        (["run", "s", "--out=net.csv/x"], "cannot write"),
        (["sweep", "s", "--vary=warmup=0", "--vary=warmup=1"], "given twice"),
    ],
)
def test_bad_input_gives_status_2_and_one_message(command, arguments, message):
    status, out, err = command(*arguments)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert message in err


@pytest.mark.parametrize("name", ["<script>", "=1+1", "$x$", "東京", "[red]", "[/]", ":smile:"])
def test_a_routers_name_stays_text(here, command, name):
    (here / "net.csv").write_text(NET_CSV.replace("\na,", f"\n{name},"), encoding="utf-8")
    text = SCENARIO.replace('"a"', f'"{name}"') + f'[protocols."{name}"]\nkind = "static"'
    (here / "s.toml").write_text(text, encoding="utf-8")
    out = command("run", "s.toml", "--seeds=1")[1]
    assert f"failure of {name} – b" in out
    assert f"\n{name}  " in out


def test_a_narrow_terminal_gets_every_figure_whole_and_no_control_character(monkeypatch, capsys):
    monkeypatch.setattr(terminal, "_out", Console(force_terminal=True, width=30))
    terminal.table(["name", "one", "two"], [["a\x1b[2J", "12.3 ± 0.4 ms", "45.6 ± 0.7 ms"]])
    rows = [line for line in capsys.readouterr().out.splitlines() if "ms" in line]
    assert rows == [r"a\x1b[2J  12.3 ± 0.4 ms", r"a\x1b[2J  45.6 ± 0.7 ms"]


def test_help_imports_nothing_heavy():
    code = "import sys, antroute.cli as c; c._parser(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "numba", "pydantic", "rich"} & set(loaded)
