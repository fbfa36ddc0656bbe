"""A scenario's steady change: its schedule or constellation, and its `[[drift]]` tables."""

import os
from pathlib import Path

import numpy as np

from antroute.engine.setup import Stream
from antroute.errors import InputError, located
from antroute.network import constellation, drift
from antroute.network.drift import Swing
from antroute.network.generators import read_recipe
from antroute.network.model import Network
from antroute.network.readers.schedules import read_schedule
from antroute.network.schedule import ROW, Schedule
from antroute.scenario.model import Scenario


class SteadyChange:
    def __init__(self, scenario: Scenario, network: Network) -> None:
        self.scenario, self._network = scenario, network
        self.assumptions: list[str] = []
        self.files: list[Path] = []
        with located("network.topology"):
            orbits = self._orbits()
        with located("network.schedule"):
            listed = self._listed()
        if len(orbits) and len(listed):
            raise InputError("network.schedule: a constellation has its own; use [[events]]")
        self.scheduled = len(orbits) + len(listed) > 0
        notice = scenario.network.notice
        if notice is None and (listed["up"] == 0).any():
            self.assumptions.append(
                "Routers find that the schedule has closed a link as they find a failure; "
                "network.notice tells them beforehand."
            )
        notice = constellation.NOTICE * bool(len(orbits)) if notice is None else notice
        self.planned = Schedule(network, orbits if len(orbits) else listed, notice)
        for quantity in {settings.of for settings in scenario.drift}:
            self.swing(quantity, 1)  # refuses what is too long

    def schedule(self, seed: int) -> Schedule:
        """The links' steady values."""
        swings = {field: self.swing(field, seed) for field in ("capacity", "delay")}
        return self.planned.drifting({field: swing for field, swing in swings.items() if swing})

    def swing(self, quantity: str, seed: int) -> Swing | None:
        """The factors of each router's "demand", or each link's "capacity" or "delay"."""
        network, duration, swings = self._network, self.scenario.duration, []
        items = network.size if quantity == "demand" else len(network.links)
        for number, own in enumerate(self.scenario.drift, 1):
            if own.of == quantity and own.amount:
                random = np.random.default_rng((seed, Stream.DRIFT, number))
                with located(f"drift[{number}]"):
                    drift.count_steps(own.period / drift.STEPS, duration)
                    swings.append(
                        drift.cycle(items, own.amount, own.period, own.stagger, random)
                        if own.shape == "sine"
                        else drift.wander(items, own.amount, own.period, duration, random)
                    )
        with located("drift"):
            return drift.product(swings, duration) if swings else None

    def _orbits(self) -> np.ndarray:
        network, links = self._network, self.scenario.network
        generated = isinstance(links.topology, str | Network) and not network.files
        if not generated or network.name.partition(":")[0].strip().lower() != "constellation":
            return np.zeros(0, ROW)
        satellites = constellation.Constellation(**read_recipe(network.name))
        rows = satellites.rows(network, self.scenario.duration)
        if links.delay is not None:
            rows["delay"] = np.nan
        return rows

    def _listed(self) -> np.ndarray:
        source = self.scenario.network.schedule
        if source is None:
            return np.zeros(0, ROW)
        if isinstance(source, str | Path):
            self.files.append(source := self.scenario.base / os.path.expanduser(source))
        with located(source if self.files else "the table"):
            rows, notes = read_schedule(source, self._network)
        self.assumptions += notes
        if rows["time"].min() >= self.scenario.duration:
            raise InputError(
                f"its first row is at {rows['time'].min():g} s, after the run has ended; "
                "count its times from the start of the run"
            )
        return rows
