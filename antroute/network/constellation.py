"""Satellites in circular orbits, each linked to two in its own plane and one in each next plane."""

import math
from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from antroute.errors import InputError
from antroute.network.draft import Draft, Link, Node, check_size
from antroute.network.model import Network
from antroute.network.schedule import ROW

EARTH_KM = 6371.0
EARTH_GM = 398_600.4418  # km³/s²
LIGHT_KM_PER_S = 299_792.458
CAPACITY = 25e6
STEPS = 600  # in an orbit
NOTICE = 5.0  # seconds by which a closing is announced
MOST_ROWS = 10_000_000
POLAR = 80.0  # the least inclination at which the planes span half of the equator


@dataclass(frozen=True)
class Constellation:
    """The defaults are like Iridium's. Links between planes close above `latitude`."""

    planes: int = 6
    satellites: int = 11  # in each plane
    km: float = 780  # above the ground
    inclination: float = 86.4
    latitude: float = 60

    def __post_init__(self) -> None:
        check_size(self.planes * self.satellites, 0)
        if self.inclination > 180 or self.latitude > 90:
            raise InputError("give an inclination up to 180 degrees, and a latitude up to 90")
        least = math.ceil(math.pi / math.acos(EARTH_KM / self._radius))
        if self.satellites < least:
            raise InputError(
                f"at {self.km:g} km the Earth hides {self.satellites} satellites in a plane from "
                f"each other; use at least {least}, or raise `km`"
            )

    @property
    def period(self) -> float:
        """Seconds for an orbit."""
        return 2 * math.pi * math.sqrt(self._radius**3 / EARTH_GM)

    def draft(self) -> Draft:
        """The network at time 0, with every link that ever opens."""
        x, y, z = self._positions(0.0).T
        places = np.degrees([np.arctan2(y, x), np.arcsin(z)]).T.tolist()
        nodes: dict[Hashable, Node] = {
            index: Node("p{}s{}".format(*divmod(index, self.satellites)), *place)
            for index, place in enumerate(places)
        }
        delays = self._state(0.0, *self._ends)[0].tolist()
        links = [Link(a, b, CAPACITY, d) for a, b, d in zip(*self._ends, delays, strict=True)]
        note = (
            f"An orbit takes {self.period / 60:.1f} minutes, and links between planes are closed "
            f"above latitude {self.latitude:g}°."
        )
        return Draft(nodes, links, geographic=True, assumptions=[note])

    def rows(self, network: Network, duration: float) -> np.ndarray:
        """The schedule of the links between planes. Each step has the values of its middle."""
        ones, others = network.source[network.links], network.target[network.links]
        links = np.flatnonzero(ones // self.satellites != others // self.satellites)
        step = self.period / STEPS
        steps = np.arange(math.ceil(duration / step))
        if len(steps) * len(links) > MOST_ROWS:
            most = MOST_ROWS / len(links) * step
            raise InputError(
                f"this constellation can be followed for {most:,.0f} s; shorten the run"
            )
        middles = (steps[:STEPS] + 0.5) * step
        orbit = np.array([self._state(time, ones[links], others[links]) for time in middles])
        rows = np.zeros((len(steps), len(links)), ROW)
        rows["time"], rows["link"], rows["capacity"] = steps[:, None] * step, links, np.nan
        rows["delay"], rows["up"] = orbit[steps % STEPS].swapaxes(0, 1)
        return rows.ravel()

    @property
    def _radius(self) -> float:
        return EARTH_KM + self.km

    @property
    def _polar(self) -> bool:
        return abs(self.inclination - 90) <= 90 - POLAR

    @cached_property
    def _ends(self) -> list[list[int]]:
        """Polar orbits leave a seam, where the first and last planes pass in opposite ways."""
        grid = np.arange(self.planes * self.satellites).reshape(self.planes, -1)
        pairs = [(grid, np.roll(grid, -1, axis=1)), (grid[:-1], grid[1:])]
        if not self._polar and self.planes > 2:
            pairs.append((grid[-1], np.roll(grid[0], -(self.planes // 2))))
        return np.hstack([np.reshape(pair, (2, -1)) for pair in pairs]).tolist()

    def _positions(self, time: float) -> np.ndarray:
        """Unit vectors, by satellite. Each plane is about half a place ahead of the one before."""
        plane, place = np.divmod(np.arange(self.planes * self.satellites), self.satellites)
        node = (np.pi if self._polar else 2 * np.pi) * plane / self.planes
        ahead = plane * (self.planes // 2) / self.planes
        angle = 2 * np.pi * (time / self.period + (place + ahead) / self.satellites)
        tilt = math.radians(self.inclination)
        level = (np.cos(angle) + 1j * np.sin(angle) * math.cos(tilt)) * np.exp(1j * node)
        return np.c_[level.real, level.imag, np.sin(angle) * math.sin(tilt)]

    def _state(
        self, time: float, ones: np.ndarray | list[int], others: np.ndarray | list[int]
    ) -> tuple[np.ndarray, np.ndarray]:
        """The delay between satellites, and whether both are clear of the poles and in sight."""
        positions = self._positions(time)
        one, other = positions[ones], positions[others]
        in_sight = np.linalg.norm(one + other, axis=1) / 2 * self._radius > EARTH_KM
        clear = np.maximum(abs(one[:, 2]), abs(other[:, 2])) <= math.sin(
            math.radians(self.latitude)
        )
        delay = np.linalg.norm(one - other, axis=1) * self._radius / LIGHT_KM_PER_S
        return delay, in_sight & clear
