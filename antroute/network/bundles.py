"""Which parallel links act as one, and how they share its traffic."""

from collections import defaultdict
from collections.abc import Callable, Hashable
from functools import cached_property

import numpy as np

from antroute.network.model import Network


class Bundles:
    """A bundle is one link to the routing protocol, and its members carry equal shares.

    Parallel links are a bundle if the file gives them one name. So are those of one rate and
    delay, if it gives neither names nor weights. Any other link is a bundle by itself.
    """

    def __init__(self, network: Network) -> None:
        self._network = network
        self.guessed = not any(network.bundle) and not (network.weight > 0).all()
        self.leader = np.arange(network.arcs)  # by arc: the first arc of its bundle
        for links in parallel(network, self._kind):
            self.leader[links] = links[0]
            self.leader[network.reverse[links]] = network.reverse[links[0]]

    @cached_property
    def shared(self) -> np.ndarray:
        """By arc, whether its bundle has other arcs."""
        return self.total(np.ones(self._network.arcs)) > 1

    def total(self, values: np.ndarray) -> np.ndarray:
        """By arc, the sum of the values over its bundle."""
        return np.bincount(self.leader, values)[self.leader]

    def least(self, values: np.ndarray) -> np.ndarray:
        """By arc, the least of the values in its bundle."""
        least, shared = values.copy(), np.flatnonzero(self.shared)
        np.minimum.at(least, self.leader[shared], values[shared])
        return least[self.leader]

    def _kind(self, link: int) -> Hashable:
        network = self._network
        if self.guessed:  # measured delays agree only in their first digits
            return network.capacity[link] / network.members[link], f"{network.delay[link]:.1e}"
        return network.bundle[link] or link


def parallel(network: Network, kind: Callable[[int], Hashable] = lambda _: 0) -> list[list[int]]:
    """The sets of two or more links that join the same routers and are of the same kind."""
    sets = defaultdict(list)
    for link in network.links.tolist():
        sets[network.source[link], network.target[link], kind(link)].append(link)
    return [links for links in sets.values() if len(links) > 1]
