"""The lab's server answers its own page and nobody else, and stops when it is told to."""

import json
import signal
import socket
import subprocess
import sys
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest

from antroute.cli import main

LOOK = {"run": 1, "do": "look", "values": {}, "destination": 0, "router": None}


def ask(url, body=None, **headers):
    parts = urlsplit(url)
    connection = HTTPConnection(parts.netloc, timeout=60)
    text = json.dumps(LOOK | body) if isinstance(body, dict) else body
    connection.request("GET" if body is None else "POST", f"/?{parts.query}", text, headers)
    with connection.getresponse() as response:
        return response.status, response.read().decode()


def test_only_its_own_page_is_answered(start):
    url = start().url
    origin, cut = url.partition("/?")[0], {"do": "apply", "values": {"event": {"node": "a"}}}
    assert urlsplit(url).hostname == "127.0.0.1"
    for body in None, cut:
        for wrong in origin, f"{origin}/?token=", url[:-1], url + "%C3%A9", url + "%ff":
            assert ask(wrong, body)[0] == 403
        for other in "http://example.test", "null", "http://127.0.0.1:1":
            assert ask(url, body, Origin=other)[0] == 403
        for host in "example.test", "localhost.example.test":
            assert ask(url, body, Host=host, Origin=f"http://{host}")[0] == 403
    status, text = ask(url, {}, Origin=origin)
    assert status == 200
    assert all(json.loads(text)["frame"]["up"])


def test_a_malformed_message_is_refused_and_changes_nothing(start, ring):
    ring.with_name("trap.py").write_text("open('ran', 'w')")
    url = start().url
    for body in (
        *("", "{", "[]", "null", "{}", "[" * 5000, b"\xff"),
        *({"do": "_advance"}, {"run": "x"}, {"destination": 99}, {"router": 99}, {"more": 1}),
        {"do": "pace", "values": {"playing": True, "speed": float("nan")}},
        {"do": "apply", "values": {"event": {"link": ["a", "nowhere"]}}},
        {"do": "apply", "values": {"event": {"kind": "set", "Options": {"ceiling": 1}}}},
        {"do": "apply", "values": {"event": {"kind": "set", "options": 3}}},
        {"do": "surge", "values": {"name": "x", "rate": -1, "seconds": 1}},
        {"do": "surge", "values": {"name": "x", "rate": 1, "seconds": 1, "matrix": "a.csv"}},
        {"do": "open", "values": {"name": "inputs/ring.toml", "protocols": []}},
        {"do": "open", "values": {"name": str(ring), "protocols": ["trap:Trap"]}},
    ):
        status, text = ask(url, body)
        assert (status, list(json.loads(text))) == (400, ["error"]), body
    assert ask(url, " " * 20_000)[0] == 413
    frame = json.loads(ask(url, {})[1])["frame"]
    assert (len(frame["events"]), frame["playing"], frame["fault"]) == (1, False, "")
    assert not (ring.parents[1] / "ran").exists()


def test_an_action_meant_for_an_earlier_run_is_dropped(start, ring):
    url = start().url
    ask(url, {"do": "open", "values": {"name": str(ring), "protocols": ["static"]}})
    answer = json.loads(ask(url, {"do": "apply", "values": {"event": {"node": "a"}}})[1])
    assert [label for label, _ in answer["run"]["colours"]] == ["static", "trail"]
    assert all(json.loads(ask(url, {"run": 2})[1])["frame"]["up"])


def test_the_command_prints_its_address_and_stops_cleanly():
    command = [sys.executable, "-m", "antroute", "lab", "--no-browser", "--json"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **pipes) as process:
        try:
            url = json.loads(process.stdout.readline())["url"]
            assert "antroute lab" in ask(url)[1]
            process.send_signal(signal.SIGINT)
            rest, notes = process.communicate(timeout=60)
        finally:
            process.kill()
    assert (process.returncode, rest, "Traceback" in notes) == (0, "", False)
    socket.create_server(("127.0.0.1", urlsplit(url).port)).close()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("nowhere", "no scenario 'nowhere'"),
        ("--port 70000", "up to 65535"),
        ("--protocol ospf", "need a scenario"),
        ("--port {taken}", "choose another"),
    ],
)
def test_bad_input_is_one_message(start, capsys, arguments, message):
    taken = urlsplit(start(None).url).port
    assert main(["lab", "--no-browser", *arguments.format(taken=taken).split()]) == 2
    assert message in capsys.readouterr().err
