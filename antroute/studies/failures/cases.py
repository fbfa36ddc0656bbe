"""The failures to try."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations
from typing import TYPE_CHECKING

import numpy as np

from antroute.errors import InputError, located
from antroute.network.model import Network

if TYPE_CHECKING:  # stored results open without the engine
    from antroute.scenario.resolved import ResolvedScenario

MAX_CASES = 100_000


@dataclass(frozen=True)
class Failure:
    """Some links, routers or groups, all down at once. With none, it is the intact network."""

    names: tuple[str, ...] = ()
    kinds: tuple[str, ...] = ()  # "link", "node" or "group", for each name
    links: tuple[int, ...] = ()  # all that are down, as arcs of `Network.links`, in order

    def __add__(self, other: "Failure") -> "Failure":
        links = tuple(sorted({*self.links, *other.links}))
        return Failure(self.names + other.names, self.kinds + other.kinds, links)

    def working(self, network: Network) -> np.ndarray:
        """By arc, whether it is still up."""
        up = np.ones(network.arcs, bool)
        up[list(self.links)] = False
        return up & up[network.reverse]


def list_failures(
    resolved: "ResolvedScenario", *, links: bool, nodes: bool, groups: bool, depth: int
) -> list[Failure]:
    """Each single failure of the chosen kinds and, at depth 2, each pair that fails more links."""
    if depth not in (1, 2):
        raise InputError(f"depth: give 1 for single failures or 2 for pairs too, not {depth!r}")
    if not (links or nodes or groups):
        raise InputError("nothing is to fail; ask for links, nodes or groups")
    singles = [
        *(_links(resolved.network) if links else ()),
        *(_nodes(resolved.network) if nodes else ()),
        *(_groups(resolved) if groups else ()),
    ]
    if (count := len(singles) + (depth - 1) * math.comb(len(singles), 2)) > MAX_CASES:
        raise InputError(
            f"{count:,} cases pass the limit of {MAX_CASES:,}; try single failures, or list the "
            "links that matter under [groups] and fail only those"
        )
    pairs = ((a + b, a, b) for a, b in combinations(singles if depth == 2 else (), 2))
    return singles + [both for both, a, b in pairs if both.links not in (a.links, b.links)]


def _links(network: Network) -> Iterator[Failure]:
    """Parallel links are numbered as a scenario's events number them."""
    names = [network.link_name(arc) for arc in network.links]
    total, seen = Counter(names), Counter[str]()
    for arc, name in zip(network.links.tolist(), names, strict=True):
        seen[name] += 1
        yield Failure((f"{name} ({seen[name]})" if total[name] > 1 else name,), ("link",), (arc,))


def _nodes(network: Network) -> Iterator[Failure]:
    for router, name in enumerate(network.names):
        yield Failure((name,), ("node",), _as_links(network, range(*network.first[router:][:2])))


def _groups(resolved: "ResolvedScenario") -> Iterator[Failure]:
    if not resolved.scenario.groups:
        raise InputError('there are no groups; add [groups] with, say, duct = [["a", "b"]]')
    for name in resolved.scenario.groups:
        with located(f"groups.{name}"):
            arcs = resolved.places.group(name)
        yield Failure((name,), ("group",), _as_links(resolved.network, arcs))


def _as_links(network: Network, arcs: range | list[int]) -> tuple[int, ...]:
    return tuple(sorted({min(arc, int(network.reverse[arc])) for arc in arcs}))
