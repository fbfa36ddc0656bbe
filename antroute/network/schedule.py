"""The steady values of links over time: rows of a table, and drift on top of them."""

from collections.abc import Iterator, Mapping
from copy import copy

import numpy as np

from antroute.network.drift import Swing
from antroute.network.model import Network
from antroute.network.overrides import link_state

# A link is named by its place in `Network.links`. NaN leaves a value as it was.
ROW = np.dtype([("time", "f8"), ("link", "i4"), ("up", "f4"), ("capacity", "f8"), ("delay", "f8")])

_ALL = slice(None)


class Schedule:
    """A row holds, in both directions, until the link's next. Of two at one time the later wins.

    Routers are told `notice` seconds before a row closes a link.
    """

    def __init__(self, network: Network, rows: np.ndarray | None = None, notice: float = 0) -> None:
        self.notice = notice
        self.swings: Mapping[str, Swing] = {}  # by field
        self._own, count = link_state(network, (), 0.0), len(network.links)
        self._arcs = np.c_[network.links, network.reverse[network.links]]  # by link
        self._link_of = np.argsort(self._arcs.ravel()) // 2

        first = np.full(count, np.array((-1, 0, 1, np.nan, np.nan), ROW))
        first["link"] = np.arange(count)
        rows = first if rows is None else np.concatenate([first, rows])
        self._times, ranks = np.unique(rows["time"], return_inverse=True)
        keys = rows["link"] * np.int64(len(self._times)) + ranks
        order = np.argsort(keys, kind="stable")
        rows, keys = rows[order], keys[order]
        for field in "up", "capacity", "delay":
            given = ~np.isnan(rows[field]) | (rows["time"] < 0)
            rows[field] = rows[field][np.maximum.accumulate(given * np.arange(len(rows)))]
        last = np.append(np.diff(keys) > 0, True)
        self.rows, self._keys = rows[last], keys[last]  # by link, then time

    def drifting(self, swings: Mapping[str, Swing]) -> "Schedule":
        """The same rows, with the "capacity" or "delay" of each link multiplied by its factor."""
        schedule = copy(self)
        schedule.swings = swings
        return schedule

    def links(self, time: float, arcs: np.ndarray | slice = _ALL) -> np.ndarray:
        """The `LINK` values of some arcs, or of all."""
        values, links = self._own[arcs].copy(), self._link_of[arcs]
        keys = links * len(self._times) + self._times.searchsorted(time, "right")
        rows = self.rows[self._keys.searchsorted(keys) - 1]
        values["up"] = rows["up"]
        for field in "capacity", "delay":
            np.copyto(values[field], rows[field], where=~np.isnan(rows[field]))
            if field in self.swings:
                values[field] *= self.swings[field].at(time)[links]
        return values

    def highest(self, field: str) -> float:
        """A bound on the "capacity" or the "delay" of any link at any time."""
        factor = self.swings[field].factors.max() if field in self.swings else 1
        return float(np.nanmax(self.rows[field], initial=self._own[field].max()) * factor)

    def times(self, until: float, *fields: str) -> np.ndarray:
        """When any of these fields changes, or any at all, after time 0 and before `until`."""
        fields = fields or ("up", "capacity", "delay")
        times = [self.jumps(field)["time"] for field in fields]
        times += [self.swings[field].times(until) for field in fields if field in self.swings]
        merged = np.unique(np.concatenate(times))
        return merged[(merged > 0) & (merged < until)]

    def jumps(self, field: str, share: float = 0.0) -> np.ndarray:
        """The rows that change a field by more than a share of what it was."""
        rows = self.rows
        values = rows[field]
        values = np.where(np.isnan(values), self._own[field][self._arcs[rows["link"], 0]], values)
        before = np.roll(values, 1)
        return rows[(np.abs(values - before) > share * before) & (rows["time"] >= 0)]

    def changes(self, until: float) -> Iterator[tuple[float, np.ndarray]]:
        """Each of the `times`, with the arcs that may change then."""
        times, rows = self.times(until), self.rows[np.argsort(self.rows["time"], kind="stable")]
        steps = [swing.times(until) for swing in self.swings.values()]
        drifts = np.isin(times, np.concatenate([[], *steps]))
        firsts, lasts = (rows["time"].searchsorted(times, side) for side in ("left", "right"))
        for time, first, last, every in zip(times, firsts, lasts, drifts, strict=True):
            yield float(time), self._arcs[_ALL if every else rows["link"][first:last]].ravel()

    def closings(self) -> list[tuple[float, np.ndarray]]:
        """When a row closes a link after time 0, and the link's arcs, in order of time."""
        rows = self.jumps("up")
        rows = np.sort(rows[(rows["up"] == 0) & (rows["time"] > 0)], order="time")
        return list(zip(rows["time"].tolist(), self._arcs[rows["link"]], strict=True))
