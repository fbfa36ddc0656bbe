"""Frames of link load, trails and sampled ants, for pictures of a run."""

from collections.abc import Sequence

import numpy as np

from antroute.engine.clock import Clock
from antroute.engine.router import Router
from antroute.network.overrides import usable_capacity

FRAMES = 120
ANTS_PER_FRAME = 4
TRAIL_ENTRIES = 16_000  # kept in each frame: all destinations of a small network, a few of a large


def pheromone(routers: Sequence[Router], destinations: np.ndarray | int) -> np.ndarray | None:
    """The trails toward some destinations, by arc. None if the protocol has no trails."""
    if routers[0].protocol.trails is None:
        return None
    return np.hstack([router.protocol.trails[destinations] for router in routers])


class Replay:
    def __init__(self, clock: Clock, routers: Sequence[Router]) -> None:
        self._clock, self._routers = clock, routers
        setup = clock.plane.setup
        self.times = np.linspace(0, setup.duration, FRAMES + 1).round(9)
        self._watched = self._most_affected()[: max(1, TRAIL_ENTRIES // setup.network.arcs)]
        self._transmitted = np.zeros(setup.network.arcs)
        self._frames: list[dict[str, np.ndarray]] = []
        clock.to_follow = ANTS_PER_FRAME
        clock.observations.each(np.minimum(self.times[1:], setup.duration).tolist(), self.capture)

    def capture(self) -> None:
        plane, before = self._clock.plane, self._transmitted
        self._transmitted = plane.transmitted(self._clock.now)
        rate = (self._transmitted - before) * FRAMES / plane.setup.duration
        utilisation = (rate / plane.links["capacity"]).clip(0, 1).astype(np.float16)
        frame = {"frame_utilisation": utilisation, "frame_working": self._working()}
        self._frames.append(frame | self._tables())
        self._clock.to_follow = ANTS_PER_FRAME

    def arrays(self) -> dict[str, np.ndarray]:
        frames, keys = self._frames, ("frame_utilisation", "frame_working", *self._tables())
        return {
            **{key: np.array([frame[key] for frame in frames]) for key in keys},
            "frame_time": self.times[: len(frames) + 1],
            "watched": self._watched,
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

    def _tables(self) -> dict[str, np.ndarray]:
        routes = self._split(self._clock.plane.routes[self._watched])[0]
        if (laid := pheromone(self._routers, self._watched)) is None:
            return {"frame_trails": routes}
        trails, totals = self._split(laid)
        strength = totals.clip(0, np.finfo(np.float16).max).astype(np.float16)
        return {"frame_trails": trails, "frame_routes": routes, "frame_strength": strength}

    def _split(self, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Weights by destination and arc as 255ths of their router's total, and those totals."""
        network = self._clock.plane.setup.network
        totals, wired = np.zeros((len(weights), network.size)), np.diff(network.first) > 0
        totals[:, wired] = np.add.reduceat(weights, network.first[:-1][wired], axis=1)
        with np.errstate(invalid="ignore"):  # a bad weight is reported when the run ends
            shares = weights / np.maximum(totals[:, network.source], 1e-300)
            return np.rint(255 * shares).astype(np.uint8), totals

    def _most_affected(self) -> np.ndarray:
        """Destinations by the traffic that they draw, those behind an event's links first."""
        plan, overrides = self._routers[0].plan, self._clock.plane.setup.overrides
        drawn = plan.demand().sum(axis=0)
        if overrides:
            drawn = drawn * (1e-6 + plan.routes("time")[:, overrides[0].arcs].sum(axis=1))
        return np.argsort(-drawn, kind="stable")
