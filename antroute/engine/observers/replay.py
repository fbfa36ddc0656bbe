"""Frames of link load, trails and sampled ants, for pictures of a run."""

from collections.abc import Sequence

import numpy as np

from antroute.engine.clock import Clock
from antroute.engine.router import Router
from antroute.network.overrides import usable_capacity

FRAMES = 120
ANTS_PER_FRAME = 4
TRAIL_ENTRIES = 16_000  # kept in each frame: all destinations of a small network, a few of a large


class Replay:
    def __init__(self, clock: Clock, routers: Sequence[Router]) -> None:
        self._clock, self._routers = clock, routers
        setup = clock.plane.setup
        self.times = np.linspace(0, setup.duration, FRAMES + 1).round(9)
        self._watched = self._most_affected()[: max(1, TRAIL_ENTRIES // setup.network.arcs)]
        self._rows = np.unique(setup.network.first[setup.network.source], return_inverse=True)
        self._transmitted = np.zeros(setup.network.arcs)
        self._frames: list[tuple[np.ndarray, np.ndarray, np.ndarray]] = []
        clock.to_follow = ANTS_PER_FRAME
        clock.observations.each(np.minimum(self.times[1:], setup.duration).tolist(), self.capture)

    def capture(self) -> None:
        plane, before = self._clock.plane, self._transmitted
        self._transmitted = plane.transmitted(self._clock.now)
        rate = (self._transmitted - before) * FRAMES / plane.setup.duration
        utilisation = (rate / plane.links["capacity"]).clip(0, 1).astype(np.float16)
        self._frames.append((utilisation, self._working(), self._trail_shares()))
        self._clock.to_follow = ANTS_PER_FRAME

    def arrays(self) -> dict[str, np.ndarray]:
        utilisation, working, trails = (
            np.array([frame[n] for frame in self._frames]) for n in range(3)
        )
        return {
            "frame_time": self.times[: len(self._frames) + 1],
            "frame_utilisation": utilisation,
            "frame_working": working,
            "watched": self._watched,
            "frame_trails": trails,
            "ant_hops": np.array(self._clock.sightings).reshape(-1, 4),
        }

    def _working(self) -> np.ndarray:
        """By arc, at the frame's end. So that it is seen, an outage within the frame counts too."""
        plane, began = self._clock.plane, self.times[len(self._frames)]
        working = usable_capacity(plane.links) > 0
        for own in plane.setup.overrides:
            if began <= own.start < own.end <= self._clock.now:
                working[own.arcs] &= own.values.get("up", True) and own.values.get("loss", 0) < 1
        return working

    def _trail_shares(self) -> np.ndarray:
        trails = self._clock.plane.routes[self._watched]
        if self._routers[0].protocol.trails is not None:
            trails = np.hstack([router.protocol.trails[self._watched] for router in self._routers])
        starts, owner = self._rows
        totals = np.add.reduceat(trails, starts, axis=1)[:, owner]
        with np.errstate(invalid="ignore"):  # a bad weight is reported when the run ends
            return np.rint(255 * trails / np.maximum(totals, 1e-300)).astype(np.uint8)

    def _most_affected(self) -> np.ndarray:
        """Destinations by the traffic that they draw, those behind an event's links first."""
        plan, overrides = self._routers[0].plan, self._clock.plane.setup.overrides
        drawn = plan.demand().sum(axis=0)
        if overrides:
            drawn = drawn * (1e-6 + plan.routes("time")[:, overrides[0].arcs].sum(axis=1))
        return np.argsort(-drawn, kind="stable")
