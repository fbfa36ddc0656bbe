"""A network as arrays of arcs."""

from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path
from typing import Any
from unicodedata import normalize

import numpy as np

from antroute.errors import InputError, suggest

BLANKS: dict[str, Any] = {"circuit": "", "risks": (), "bundle": "", "members": 1}
BLANKS |= dict.fromkeys(("mtbf", "mttr", "length"), np.nan)

_NONE = partial(np.empty, 0)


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
    # What an operator may know of each link, by arc. One that is left out is filled with blanks.
    circuit: tuple[str, ...] = ()  # its name, or ""
    risks: tuple[tuple[str, ...], ...] = ()  # the shared-risk groups that it belongs to
    bundle: tuple[str, ...] = ()  # the name of the bundle that it is a member of, or ""
    members: np.ndarray = field(default_factory=_NONE)  # equal circuits that share its `capacity`
    mtbf: np.ndarray = field(default_factory=_NONE)  # s: the mean time between failures, or NaN
    mttr: np.ndarray = field(default_factory=_NONE)  # s: the mean time to repair, or NaN
    length: np.ndarray = field(default_factory=_NONE)  # km, given or by great circle, or NaN

    def __post_init__(self) -> None:
        for name, blank in BLANKS.items():
            if (given := getattr(self, name)) is None or not len(given):
                numeric = isinstance(blank, int | float)
                vars(self)[name] = np.full(self.arcs, blank) if numeric else (blank,) * self.arcs
        vars(self)["risks"] = tuple(map(tuple, self.risks))  # JSON stores them as lists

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
        if (index := self._indices.get(normalize("NFC", str(name)))) is None:
            raise InputError(f"{self.name} has no router {name!r}; {suggest(name, self.names)}")
        return index

    def joining(self, source: int, target: int) -> list[int]:
        """The arcs from one router to another. Users number these parallel links from 1."""
        first, last = self.first[source : source + 2]
        return (first + np.flatnonzero(self.target[first:last] == target)).tolist()

    def port_name(self, arc: int) -> str:
        """The router that an arc leads to, with the link's number if it has parallels."""
        arcs = self.joining(self.source[arc], self.target[arc])
        return self.names[self.target[arc]] + f" ({arcs.index(arc) + 1})" * (len(arcs) > 1)

    def arc_name(self, arc: int) -> str:
        """One direction of a link, such as "a → b"."""
        return f"{self.names[self.source[arc]]} → {self.port_name(arc)}"

    def link_name(self, arc: int) -> str:
        """The two ends of an arc's link, for people to read."""
        return f"{self.names[self.source[arc]]} – {self.names[self.target[arc]]}"

    def details(self, arc: int) -> dict[str, Any]:
        """What is known of an arc's circuit, risks, bundle, members, mtbf, mttr and length."""
        values = {name: getattr(self, name)[arc] for name in BLANKS}
        plain = {k: v.item() if isinstance(v, np.generic) else v for k, v in values.items()}
        return {name: v for name, v in plain.items() if v == v and v != BLANKS[name]}

    def __repr__(self) -> str:
        return f"<Network {self.name}: {self.size} routers, {len(self.links)} links>"

    @cached_property
    def _indices(self) -> dict[str, int]:
        return {normalize("NFC", name): index for index, name in enumerate(self.names)}
