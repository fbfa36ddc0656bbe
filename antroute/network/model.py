"""A network as arrays of arcs."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from antroute.errors import InputError, suggest


@dataclass(frozen=True, eq=False, repr=False)
class Network:
    """Routers joined by duplex links. Each link is two arcs, one for each direction.

    Arcs are sorted by source, so a router's ports are a run of consecutive arcs.
    """

    name: str
    names: tuple[str, ...]
    source: np.ndarray  # by arc
    target: np.ndarray
    reverse: np.ndarray  # the same link's other arc
    capacity: np.ndarray  # bit/s
    delay: np.ndarray  # s
    weight: np.ndarray  # the file's IGP weight; NaN where it gives none
    endpoints: np.ndarray  # by router: whether it sends and receives generated traffic
    positions: np.ndarray | None = None  # by router: x and y, NaN where unknown
    geographic: bool = False  # positions are longitude and latitude
    demands: np.ndarray | None = None  # the topology's own: bit/s by source and target
    assumptions: tuple[str, ...] = ()  # a sentence for each thing that the file did not say
    files: tuple[Path, ...] = ()  # what was read
    capacity_origin: tuple[str, ...] = ()  # by arc: read, label, set, assumed or missing
    delay_origin: tuple[str, ...] = ()  # by arc: read, distance, set, assumed or missing
    self_loops: int = 0  # links from a router to itself, which were left out
    listed_demands: int = 0  # the entries behind `demands`, zeros included
    two_way_demands: bool = False  # each of `demands` stands for both directions

    @property
    def size(self) -> int:
        return len(self.names)

    @property
    def arcs(self) -> int:
        return len(self.source)

    @cached_property
    def first(self) -> np.ndarray:
        """Router r's ports are the arcs from `first[r]` up to `first[r + 1]`."""
        return np.searchsorted(self.source, np.arange(self.size + 1))

    @cached_property
    def links(self) -> np.ndarray:
        """One arc of each link."""
        return np.flatnonzero(np.arange(self.arcs) < self.reverse)

    def router(self, name: str) -> int:
        """The index of the router with this name."""
        if name not in self._indices:
            raise InputError(f"{self.name} has no router {name!r}; {suggest(name, self.names)}")
        return self._indices[name]

    def link_name(self, arc: int) -> str:
        """The two ends of an arc's link, for people to read."""
        return f"{self.names[self.source[arc]]} – {self.names[self.target[arc]]}"

    def __repr__(self) -> str:
        return f"<Network {self.name}: {self.size} routers, {len(self.links)} links>"

    @cached_property
    def _indices(self) -> dict[str, int]:
        return {name: index for index, name in enumerate(self.names)}
