"""The failures to try."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import combinations
from typing import TYPE_CHECKING

import numpy as np

from antroute.errors import InputError, located
from antroute.network.bundles import Bundles, parallel
from antroute.network.model import Network
from antroute.units import written

if TYPE_CHECKING:  # stored results open without the engine
    from antroute.scenario.resolved import ResolvedScenario

MAX_CASES = 100_000


@dataclass(frozen=True)
class Failure:
    """Some links, routers or groups, all down at once. With none, it is the intact network."""

    names: tuple[str, ...] = ()
    kinds: tuple[str, ...] = ()  # for each name: link, member, bundle, risk, node or group
    links: tuple[int, ...] = ()  # all that are down, as arcs of `Network.links`, in order
    thinned: tuple[int, ...] = ()  # a link for each of its members that is down
    routers: tuple[int, ...] = ()  # that are dead

    def __add__(self, other: "Failure") -> "Failure":
        links = tuple(sorted({*self.links, *other.links}))
        thinned = tuple(sorted(link for link in self.thinned + other.thinned if link not in links))
        routers = self.routers + other.routers
        return Failure(self.names + other.names, self.kinds + other.kinds, links, thinned, routers)

    @property
    def name(self) -> str:
        parts = zip(self.kinds, self.names, strict=True)
        names = (f"{kind} {n}" if kind in ("node", "group", "risk") else n for kind, n in parts)
        return " + ".join(names) or "intact"

    @property
    def key(self) -> str:
        """The same for all failures that leave the network in the same state."""
        return repr((self.links, self.thinned, self.routers))

    def working(self, network: Network) -> np.ndarray:
        """By arc, whether it is still up."""
        up = np.ones(network.arcs, bool)
        up[list(self.links)] = False
        return up & up[network.reverse]

    def members(self, network: Network) -> np.ndarray:
        """By arc, how many of its members are still up."""
        left = network.members.copy()
        np.subtract.at(left, list(self.thinned), 1)
        return np.minimum(left, left[network.reverse]) * self.working(network)

    def capacity(self, network: Network) -> np.ndarray:
        """By arc, the bit/s that are left."""
        return network.capacity * (self.members(network) / network.members)


def list_failures(
    resolved: "ResolvedScenario", *, links: bool, nodes: bool, groups: bool, depth: int
) -> list[Failure]:
    """Each single failure of the chosen kinds and, at depth 2, each pair that fails more."""
    if depth not in (1, 2):
        raise InputError(f"depth: give 1 for single failures or 2 for pairs too, not {depth!r}")
    if not (links or nodes or groups):
        raise InputError("nothing is to fail; ask for links, nodes or groups")
    network = resolved.network
    singles = [
        *((*each_link(network), *_members(network), *whole_bundles(network)) if links else ()),
        *(risks(network) if links or groups else ()),
        *(_nodes(network) if nodes else ()),
        *(_groups(resolved) if groups else ()),
    ]
    if (count := len(singles) + (depth - 1) * math.comb(len(singles), 2)) > MAX_CASES:
        raise InputError(
            f"{count:,} cases pass the limit of {MAX_CASES:,}; try single failures, or list the "
            "links that matter under [groups] and fail only those"
        )
    if depth == 1:
        return singles
    pairs = ((a + b, a, b) for a, b in combinations(singles, 2))
    twice = [one + one for one in singles if one.thinned and network.members[one.thinned[0]] > 2]
    return singles + twice + [both for both, a, b in pairs if both.key not in (a.key, b.key)]


def link_names(network: Network) -> dict[int, str]:
    """A link has its circuit's name. Parallel links without are numbered as events number them."""
    marks = {link: n for links in parallel(network) for n, link in enumerate(links, 1)}
    return {
        link: network.link_name(link) + (f" ({mark})" if mark else "")
        for link in network.links.tolist()
        for mark in [network.circuit[link] or marks.get(link)]
    }


def each_link(network: Network) -> Iterator[Failure]:
    return (Failure((name,), ("link",), (link,)) for link, name in link_names(network).items())


def whole_bundles(network: Network) -> Iterator[Failure]:
    """Each bundle of several links, and all links between two routers, which may share a duct."""
    sets = {tuple(links): "all" for links in parallel(network)}
    for links in parallel(network, Bundles(network).leader.item):
        other = sets.get(tuple(links)) or f"all of {written(network.capacity[links[0]], 'bit/s')}"
        sets[tuple(links)] = network.bundle[links[0]] or other
    for own, mark in sets.items():
        yield Failure((f"{network.link_name(own[0])} ({mark})",), ("bundle",), own)


def risks(network: Network) -> Iterator[Failure]:
    """Each shared risk that the topology names."""
    arcs = defaultdict(list)
    for arc, names in enumerate(network.risks):
        for name in names:
            arcs[name].append(arc)
    return (Failure((name,), ("risk",), _as_links(network, own)) for name, own in arcs.items())


def _members(network: Network) -> Iterator[Failure]:
    for link, name in link_names(network).items():
        if (count := network.members[link]) > 1:
            yield Failure((f"{name} (1 of {count})",), ("member",), thinned=(link,))


def _nodes(network: Network) -> Iterator[Failure]:
    for router, name in enumerate(network.names):
        links = _as_links(network, range(*network.first[router:][:2]))
        yield Failure((name,), ("node",), links, routers=(router,))


def _groups(resolved: "ResolvedScenario") -> Iterator[Failure]:
    if not (resolved.scenario.groups or any(resolved.network.risks)):
        raise InputError('there are no groups; add [groups] with, say, duct = [["a", "b"]]')
    for name in resolved.scenario.groups:
        with located(f"groups.{name}"):
            arcs = resolved.places.group(name)
        yield Failure((name,), ("group",), _as_links(resolved.network, arcs))


def _as_links(network: Network, arcs: Iterable[int]) -> tuple[int, ...]:
    return tuple(sorted({min(arc, int(network.reverse[arc])) for arc in arcs}))
