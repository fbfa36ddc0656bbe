"""The lab's web server. It answers only its own page, on this machine."""

import asyncio
import gc
import secrets
import socket
import webbrowser
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from threading import Thread
from typing import Any, Literal, NoReturn

from aiohttp import web
from pydantic import validate_call

from antroute.errors import InputError
from antroute.lab.scenarios import ending, pinned, write
from antroute.lab.session import Session
from antroute.protocols.registry import BUILT_IN
from antroute.report.html.markup import asset
from antroute.report.html.replay import with_map
from antroute.scenario.model import Scenario
from antroute.scenario.reading import ScenarioLike, load_scenario, ready_scenarios
from antroute.scenario.resolved import ResolvedScenario

SCRIPTS = "line", "feed", "menu", "tools", "lab"
Action = Literal["look", "open", "save", "pace", "apply", "surge"]


class Lab:
    """A lab that is being served, in a thread of its own. `url` is its address."""

    def __init__(self, own: Scenario | None, port: int) -> None:
        self._offered: dict[str, ScenarioLike] = {**ready_scenarios()}
        self._session: Session | None = None
        self._run: dict[str, Any] = {"number": 0}
        if own:
            self._offered[own.origin] = own
            self._open(own.origin, [])
        try:
            listener = socket.create_server(("127.0.0.1", port))
        except (OSError, OverflowError):
            raise InputError(f"port {port} cannot be used; choose another, up to 65535") from None
        self._token = secrets.token_urlsafe(24)
        self.url = f"http://127.0.0.1:{listener.getsockname()[1]}/?token={self._token}"
        app, self._loop = web.Application(client_max_size=10_000), asyncio.new_event_loop()
        app.add_routes([web.get("/", self._handle), web.post("/", self._handle)])
        serve = partial(web.run_app, app, sock=listener, loop=self._loop, handle_signals=False)
        self._thread = Thread(target=serve, kwargs={"print": None}, daemon=True)
        self._thread.start()

    def wait(self) -> None:
        """Serve until Python is interrupted, or `close` is called."""
        while self._thread.is_alive():
            self._thread.join(0.5)

    def close(self) -> None:
        """Stop serving, and free the port."""
        if self._thread.is_alive():
            self._loop.call_soon_threadsafe(_stop)
            self._thread.join(5)

    async def _handle(self, request: web.Request) -> web.Response:
        own, token = f"http://{request.host}", request.query.get("token", "")
        if not (
            request.host.partition(":")[0] in ("127.0.0.1", "localhost")
            and request.headers.get("Origin", own) == own
            and secrets.compare_digest(token.encode(), self._token.encode())
        ):
            raise web.HTTPForbidden(text="Open the whole address that `antroute lab` printed.")
        if request.method != "POST":
            script = "\n".join(asset(f"lab/{name}.js") for name in SCRIPTS)
            style = f"<style>{asset('page.css')}{asset('lab/lab.css')}</style>"
            page = asset("lab/head.html") + style + with_map(asset("lab/lab.html"), script)
            return web.Response(text=page, content_type="text/html")
        try:
            return web.json_response(self._answer(**await request.json()))
        except (ValueError, TypeError, IndexError, OSError, RecursionError) as error:
            return web.json_response({"error": str(error)}, status=400)

    @validate_call
    def _answer(
        self, run: int, do: Action, values: dict[str, Any], destination: int, router: int | None
    ) -> dict[str, Any]:
        """Act, and give a frame. A page that shows an earlier `run` is told of this one."""
        if do == "open":
            self._open(**values)
        if run != self._run["number"] or not (session := self._session):
            return {"run": self._run}
        if do != "save":
            getattr(session, do)(**values)
            return {"frame": session.frame(destination, router)}
        session.nudge()
        saved = ending(session.sides[0].resolved, session.now)
        return {"file": str(write(saved, Path.cwd())), "until": saved.duration}

    def _open(self, name: str, protocols: list[str]) -> None:
        """A page chooses only among what it was offered, so it can name no file and no class."""
        labels = [*load_scenario(self._offered[name]).protocols] if name in self._offered else []
        if not labels or not set(protocols) <= {*labels, *BUILT_IN}:
            raise InputError("choose a scenario and its protocols from the menus")
        pair = [*dict.fromkeys([*protocols, labels[0], labels[-1], "ospf", "trail"])][:2]
        whole = ResolvedScenario(load_scenario(self._offered[name], protocols=pair))
        self._session = Session(ResolvedScenario(pinned(whole)))
        about = {"number": self._run["number"] + 1, "key": name, "protocols": [*labels, *BUILT_IN]}
        self._run = about | self._session.world()
        gc.collect()  # the last run's routers refer to each other


def _stop() -> NoReturn:
    raise web.GracefulExit


def open_lab(
    scenario: ScenarioLike | None = None,
    *,
    protocols: Sequence[str] | None = None,
    settings: Mapping[str, Any] | None = None,
    port: int = 0,
    browser: bool = True,
) -> Lab:
    """Start a lab, and return at once. It serves until its `close()`, or until Python ends.

    Args:
        scenario: A file, a ready scenario's name or a dictionary. Without one, the page has a menu.
        protocols: Labels, built-in names or "file:Class". The first and last are shown at first.
        settings: Values that replace the scenario's, by dotted key.
        port: The port to listen on. By default, any that is free.
        browser: Whether to open the page in the usual browser.
    """
    if scenario is None and (protocols or settings):
        raise InputError("protocols and settings need a scenario; name one, such as geant")
    lab = Lab(None if scenario is None else load_scenario(scenario, settings, protocols), port)
    if browser:
        webbrowser.open(lab.url)
    return lab
