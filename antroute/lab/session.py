"""One run in the lab: its clock, what a user can do to it, and what the page is shown."""

from dataclasses import asdict
from time import monotonic
from typing import Annotated, Any

import numpy as np
from pydantic import Field, validate_call

from antroute.drawing.style import colours
from antroute.engine.observers.replay import pheromone
from antroute.errors import InputError
from antroute.report.html.replay import journeys, map_data
from antroute.scenario.keys.events import EventSettings
from antroute.scenario.resolved import ResolvedScenario
from antroute.simulation import Simulation

MOST_ACTIONS = 500
MOST_TABLES = 50  # of traffic, each of which may hold a flow for every pair of routers
SLICE = 0.025  # seconds of work before the page is answered
PATIENCE = 0.2  # seconds of lost time that are made up
ANTS = 3  # followed at a time, for a second at most

Amount = Annotated[float, Field(ge=0, le=1e7)]


class Session:
    """It moves only while a page asks for frames, a slice at a time, so no click waits long."""

    def __init__(self, resolved: ResolvedScenario) -> None:
        self.sides = [Simulation(resolved, label) for label in resolved.protocols]
        self.now, self.playing, self.speed, self.fault = 0.0, False, 1.0, ""
        self._first, self._end, self._actions = resolved, resolved.scenario.duration, 0
        self._goal, self._piece, self._looked = 0.0, 1e-3, monotonic()

    @validate_call
    def pace(self, playing: bool, speed: Amount, ahead: Amount = 0) -> None:
        """Play or pause. The next `ahead` seconds pass as fast as they can."""
        self.playing, self.speed, self._goal = playing, speed, self.now + ahead

    @validate_call
    def apply(self, event: dict[str, Any]) -> None:
        if set(EventSettings.read(event | {"at": 0}).options or ()) - {"evaporation"}:
            raise InputError("of a protocol's options, the lab changes only `evaporation`")
        self._admit()
        for side in self.sides:
            side.apply(event)

    @validate_call
    def surge(self, name: str, rate: float, seconds: Amount, to: str | None = None) -> None:
        """Add traffic from everyone `to` one router, or else in the shape of the first table."""
        if len(self.sides[0].scenario.traffic) >= MOST_TABLES:
            raise InputError(f"a run holds {MOST_TABLES} tables of traffic at most; restart it")
        self._admit()
        # A protocol may be configured with the first second's traffic, so that stays as it was.
        usual, start = self._first.scenario.traffic[0], max(self.now, 1.0)
        keys = ["packet_size"] if to else ["packet_size", "matrix", "sources", "targets"]
        table = {"rate": rate, "start": start, "stop": start + seconds, "targets": [to]}
        for side in self.sides:
            side.add_traffic(table | {key: getattr(usual, key) for key in keys})
            side.apply({"kind": "mark", "name": name, "at": start, "duration": seconds})

    def look(self) -> None:
        """Simulate toward the time that is due, for one slice at most."""
        began = monotonic()
        due = self._goal + (began - self._looked) * self.speed * self.playing
        self._goal, self._looked = (
            max(self._goal, min(due, self.now + PATIENCE * self.speed)),
            began,
        )
        while self.behind and (before := monotonic()) < began + SLICE:
            self._advance(piece := min(self._piece, self._goal - self.now))
            affordable = piece * SLICE / 4 / max(monotonic() - before, 1e-6)
            self._piece = max(min(affordable, 2 * self._piece), 1e-6)

    def nudge(self) -> None:
        """Move on by an instant, so that no two actions, nor an action and the end, coincide."""
        self._advance(min(self._piece, 1e-3))

    @property
    def behind(self) -> bool:
        return not self.fault and self.now < min(self._goal - 1e-3, self._end)

    def world(self) -> dict[str, Any]:
        """What stays the same throughout."""
        scenario, network = self._first.scenario, self._first.network
        return map_data(network) | {
            **scenario.model_dump(include={"name", "description", "duration"}),
            "colours": list(colours(scenario.protocols).items()),
            "usual": {"delay": network.delay.tolist(), "capacity": network.capacity.tolist()},
            "demand": self._first.workloads[0].shape().sum(axis=0).tolist(),
        }

    def frame(self, destination: int, router: int | None) -> dict[str, Any]:
        """The present, with the trails toward a destination and perhaps a router's table."""
        first = self.sides[0]
        near = sorted(first.setup.episodes, key=lambda episode: abs(episode.start - self.now))
        return {
            **{key: getattr(self, key) for key in ("now", "playing", "speed", "behind", "fault")},
            **{key: first.plane.links[key].tolist() for key in ("up", "loss", "delay", "capacity")},
            "events": list(map(asdict, near[:50])),
            "senders": np.flatnonzero(first.plane.originated[:, destination]).tolist(),
            "sides": [_shown(side, destination, router) for side in self.sides],
        }

    def _admit(self) -> None:
        self.nudge()
        self._actions += 1
        if self.fault or self.now >= self._end or self._actions > MOST_ACTIONS:
            raise InputError(f"this run has ended, or had its {MOST_ACTIONS} changes; restart it")

    def _advance(self, seconds: float) -> None:
        if not self.fault:
            self.now = min(round(self.now + seconds, 3 if seconds >= 1e-3 else 6), self._end)
            try:
                for side in self.sides:
                    side.run_until(self.now)
            except InputError as error:
                self.playing, self.fault = False, str(error)


def _shown(side: Simulation, destination: int, router: int | None) -> dict[str, Any]:
    env, own = side.env, None if router is None else side.routers[router]
    ants = journeys(env.sightings)
    if not (ants and side.now < ants[0][0] + 1 and any(a and a.is_alive for a in env.followed)):
        env.followed, env.sightings, env.to_follow = {}, [], ANTS
    arrays = {
        "sent": side.plane.transmitted(side.now).round(),
        "possible": side.plane.possible(side.now).round(),
        "routes": side.plane.routes[destination],
        "trails": pheromone(side.routers, destination),
        "ownRoutes": own and own.routes,
        "ownTrails": own and own.protocol.trails,
    }
    lists = {key: np.nan_to_num(row).tolist() for key, row in arrays.items() if row is not None}
    options = side.options.model_dump(include={"evaporation", "adaptive"})
    return lists | options | {"ants": ants, "totals": asdict(side.totals())}
