"""A network as a file lists it, and its assembly into arcs. What the file omits stays NaN."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from itertools import chain
from math import nan
from typing import Any

import numpy as np

from antroute.errors import InputError
from antroute.network.model import Network

MOST_ROUTERS = 5_000
MOST_LINKS = 50_000
FIBRE_KM_PER_S = 200_000

_EARTH_RADIUS_KM = 6371.0
_INVISIBLE = re.compile("[\\x00-\\x1f\\x7f-\\x9f\\u200b\\ud800-\\udfff\\ufeff]")


@dataclass(frozen=True)
class Node:
    label: str
    x: float = nan
    y: float = nan
    endpoint: bool = True


@dataclass(frozen=True)
class Link:
    source: Hashable
    target: Hashable
    capacity: float = nan
    delay: float = nan
    weight: float = nan
    length: float = nan  # km
    capacity_origin: str = "read"
    directed: bool = False  # it pairs up with a directed link that runs the other way
    circuit: str = ""
    risks: tuple[str, ...] = ()
    bundle: str = ""
    members: float = nan
    mtbf: float = nan
    mttr: float = nan

    def __post_init__(self) -> None:
        for name in ("capacity", "mtbf"):
            if (value := getattr(self, name)) <= 0 or value == math.inf:
                raise InputError(f"the {name} is {value:g}; make it positive or leave it out")
        for name in ("delay", "weight", "length", "mttr"):
            if getattr(self, name) < 0:
                raise InputError(f"the {name} is {getattr(self, name):g}; it cannot be negative")


@dataclass
class Draft:
    nodes: dict[Hashable, Node] = field(default_factory=dict)
    links: list[Link] = field(default_factory=list)
    geographic: bool = False
    demands: list[tuple[Hashable, Hashable, float]] = field(default_factory=list)
    two_way_demands: bool = False
    assumptions: list[str] = field(default_factory=list)

    def pair_if_mirrored(self) -> None:
        """If several links are all listed both ways, take those for directions, not parallels."""
        listed = Counter((link.source, link.target) for link in self.links)
        if len(listed) > 2 and all(listed[b, a] == count for (a, b), count in listed.items()):
            self.links = [replace(link, directed=True) for link in self.links]
            self.assumptions.append("Each link is listed both ways; those are its two directions.")

    def demands_are_one_way(self) -> bool:
        pairs = {(source, target) for source, target, _ in self.demands if source != target}
        return not any((target, source) in pairs for source, target in pairs)

    def assemble(self, name: str) -> Network:
        check_size(len(self.nodes), len(self.links))
        index = {key: number for number, key in enumerate(self.nodes)}
        for a, b, *_ in chain(((link.source, link.target) for link in self.links), self.demands):
            if unknown := [end for end in (a, b) if end not in index]:
                raise InputError(f"{a} – {b}: there is no node {unknown[0]!r}; add it to the nodes")
        notes = list(dict.fromkeys(self.assumptions))
        proper = [link for link in self.links if link.source != link.target]
        if not proper:
            raise InputError("it holds no links between routers; is this the topology file?")
        if loops := len(self.links) - len(proper):
            notes.append(f"Links from a router to itself ({loops}) are left out.")

        # Arcs 2k and 2k + 1 are the two directions of link k, until they are sorted by source.
        pairs = _pair_up(proper, notes)
        ends = np.array([index[end] for link, _ in pairs for end in (link.source, link.target)])
        order = np.argsort(ends, kind="stable")
        source, target = ends[order], ends[order ^ 1]
        arcs = [pairs[arc // 2][arc % 2] for arc in order]
        capacity, delay, weight, length, members, mtbf, mttr = (
            np.array([getattr(arc, key) for arc in arcs], float)
            for key in ("capacity", "delay", "weight", "length", "members", "mtbf", "mttr")
        )
        positions = np.array([(node.x, node.y) for node in self.nodes.values()], float)
        positions[~np.isfinite(positions).all(axis=1)] = nan
        placed = not np.isnan(positions).all()
        geographic = self.geographic and placed and not (np.abs(positions) > (180, 90)).any()
        if geographic:
            spans = great_circle(positions[source], positions[target])
            length = np.where(np.isnan(length), spans, length)
        origin = np.select([delay >= 0, length >= 0], ["read", "distance"], "missing")
        return Network(
            name=name,
            names=_unique_names(self.nodes, notes),
            source=source,
            target=target,
            reverse=np.argsort(order)[order ^ 1],
            capacity=capacity,
            delay=np.where(np.isnan(delay), length / FIBRE_KM_PER_S, delay),
            weight=weight,
            endpoints=np.array([node.endpoint for node in self.nodes.values()]),
            positions=positions if placed else None,
            geographic=geographic,
            demands=self._matrix(index) if self.demands else None,
            assumptions=tuple(notes),
            capacity_origin=tuple(a.capacity_origin if a.capacity > 0 else "missing" for a in arcs),
            delay_origin=tuple(origin.tolist()),
            self_loops=loops,
            listed_demands=len(self.demands),
            two_way_demands=self.two_way_demands,
            circuit=tuple(arc.circuit for arc in arcs),
            risks=tuple(arc.risks for arc in arcs),
            bundle=tuple(arc.bundle for arc in arcs),
            members=np.nan_to_num(members, nan=1).astype(np.int64),
            mtbf=mtbf,
            mttr=mttr,
            length=length,
        )

    def _matrix(self, index: dict[Hashable, int]) -> np.ndarray:
        matrix = np.zeros((len(index), len(index)))
        for source, target, rate in self.demands:
            if not 0 <= rate < math.inf:
                raise InputError(f"the demand from {source} to {target} is {rate:g}; correct it")
            matrix[index[source], index[target]] += rate * (source != target)
        return matrix


def check_size(routers: float, links: float) -> None:
    """Refuse a network whose forwarding tables, an entry per router and arc, would not fit."""
    if routers > MOST_ROUTERS or links > MOST_LINKS:
        raise InputError(
            f"it is past the limit of {MOST_ROUTERS:,} routers and {MOST_LINKS:,} links; "
            "use a part of the network"
        )


def great_circle(start: np.ndarray, end: np.ndarray) -> np.ndarray:
    """Kilometres between rows of longitude and latitude."""
    (x0, y0), (x1, y1) = np.radians(start).T, np.radians(end).T
    haversine = np.sin((y1 - y0) / 2) ** 2 + np.cos(y0) * np.cos(y1) * np.sin((x1 - x0) / 2) ** 2
    return 2 * _EARTH_RADIUS_KM * np.arcsin(np.sqrt(np.clip(haversine, 0, 1)))


def _pair_up(links: list[Link], notes: list[str]) -> list[list[Link]]:
    """Each duplex link's two directions.

    Among parallel directed links, like is paired with like, whatever the order of the rows.
    """
    listed: dict[tuple[Hashable, Hashable], list[int]] = defaultdict(list)
    for at, link in enumerate(links):
        if link.directed:
            listed[link.source, link.target].append(at)
    opposite: dict[int, int] = {}
    for (source, target), forth in listed.items():
        back = listed.get((target, source), [])
        if back and forth[0] < back[0]:
            opposite |= _opposites(links, forth, back)
    opposite |= {back: forth for forth, back in opposite.items()}
    if lone := sum(map(len, listed.values())) - len(opposite):
        notes.append(f"Directed links with no opposite ({lone}) are taken to work both ways.")
    return [
        _duplex(link, links[opposite.get(at, at)])
        for at, link in enumerate(links)
        if opposite.get(at, at) >= at
    ]


def _opposites(links: list[Link], forth: list[int], back: list[int]) -> dict[int, int]:
    """Match by circuit, then by equal values, and what is left in order of capacity and delay."""

    def values(at: int) -> tuple[float, ...]:
        link = links[at]
        return tuple(-1 if math.isnan(v) else v for v in (link.capacity, link.delay, link.weight))

    matched: dict[int, int] = {}
    for key in (lambda at: links[at].circuit or at), values, (lambda _: None):
        waiting, taken = defaultdict(list), set(matched.values())
        for at in sorted(set(back) - taken, key=lambda at: (values(at), at), reverse=True):
            waiting[key(at)].append(at)
        for at in sorted(set(forth) - matched.keys(), key=lambda at: (values(at), at)):
            if waiting[key(at)]:
                matched[at] = waiting[key(at)].pop()
    return matched


def _duplex(forth: Link, back: Link) -> list[Link]:
    """What belongs to the whole link needs saying in only one direction."""
    if forth is back:
        return [forth, back]
    shared: dict[str, Any] = {"risks": tuple(sorted({*forth.risks, *back.risks}))}
    for name in ("circuit", "bundle", "members", "mtbf", "mttr"):
        given = {v for link in (forth, back) if (v := getattr(link, name)) != "" and v == v}
        if len(given) == 1:
            shared[name] = given.pop()
    return [replace(link, **shared) for link in (forth, back)]


def _unique_names(nodes: dict[Hashable, Node], notes: list[str]) -> tuple[str, ...]:
    uses = Counter(node.label for node in nodes.values())
    names: dict[str, None] = {}
    for key, node in nodes.items():
        if _INVISIBLE.search(name := node.label):
            raise InputError(f"the name {name!r} holds an invisible character; remove it")
        while name in names or uses[name] > (name == node.label):
            name += f"#{key}"
        names[name] = None
    if renamed := [name for name in names if name not in uses]:
        notes.append(f"Routers that share a label have their id added, as in {renamed[0]!r}.")
    return tuple(names)
