"""How much of the time each pair of routers has a path, from how often links fail."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from antroute.network import paths
from antroute.network.draft import FIBRE_KM_PER_S
from antroute.network.model import Network
from antroute.studies.failures.cases import Failure
from antroute.studies.failures.day import YEAR

FAILURES_A_YEAR, KM_FOR_ONE_MORE = 0.1, 1000  # of a link with no `mtbf`
REPAIR_HOURS = 12
MOST_DOUBLES = 50_000  # that cut routers off


class Outage(NamedTuple):
    """Something that takes links down, independently of everything else."""

    links: tuple[int, ...]
    chance: float  # the share of the time for which it does


def outages(network: Network, shared: Sequence[Failure]) -> list[Outage]:
    """Each link, and each shared failure, which is as likely as that of its most reliable link."""
    km = np.where(network.length >= 0, network.length, network.delay * FIBRE_KM_PER_S)
    mtbf = np.where(network.mtbf > 0, network.mtbf, YEAR / (FAILURES_A_YEAR + km / KM_FOR_ONE_MORE))
    mttr = np.where(network.mttr >= 0, network.mttr, 3600 * REPAIR_HOURS)
    down = mttr / (mtbf + mttr)
    down = np.maximum(down, down[network.reverse])
    several = [failure.links for failure in shared if len(failure.links) > 1]
    sets = [*dict.fromkeys(several), *((link,) for link in network.links.tolist())]
    return [Outage(links, float(down[list(links)].min())) for links in sets]


def on_assumed_times(network: Network) -> Iterator[str]:
    if count := int((~(network.mtbf > 0))[network.links].sum()):
        yield (
            f"Links with no `mtbf` ({count:,}) fail {FAILURES_A_YEAR:g} times a year, and once "
            f"more for each {KM_FOR_ONE_MORE:,} km."
        )
    if count := int((~(network.mttr >= 0))[network.links].sum()):
        yield f"Links with no `mttr` ({count:,}) take {REPAIR_HOURS} hours to repair."


def availability(network: Network, causes: Sequence[Outage]) -> tuple[np.ndarray, float]:
    """By target and source, the share of the time with a path; and the probability left out.

    Inclusion and exclusion, cut short after two outages: each single one counts with its chance,
    and each double with what it adds to its two singles. So a cut still counts while a third link
    is down elsewhere. The result is exact but for the time that is left out.
    """
    chances = np.array([cause.chance for cause in causes])
    doubles = np.array([*_cutting_doubles(network, causes)], int).reshape(-1, 2)
    likeliest = np.argsort(-chances[doubles].prod(axis=1), kind="stable")
    doubles, skipped = np.split(doubles[likeliest], [MOST_DOUBLES])
    both = chances[doubles].prod(axis=1)
    alone = chances - np.bincount(doubles.ravel(), np.repeat(both, 2), len(causes))
    states = [(cause.links, weight) for cause, weight in zip(causes, alone, strict=True)]
    states += [
        (causes[a].links + causes[b].links, w) for (a, b), w in zip(doubles, both, strict=True)
    ]

    half = np.zeros((network.size, network.size))
    for links, weight in states:
        part = paths.components(network, Failure(links=links).working(network))
        minor = part != np.bincount(part).argmax()
        half[minor] += (part[minor, None] != part) * np.where(minor, weight / 2, weight)
    part = paths.components(network)
    available = np.clip(1 - half - half.T, 0, 1) * (part[:, None] == part)
    return available, min(_three_or_more(chances) + float(chances[skipped].prod(axis=1).sum()), 1.0)


def hazard(network: Network, causes: Sequence[Outage]) -> np.ndarray:
    """By arc, a length such that a path is up for exp(−its length) of the time."""
    lengths = np.zeros(network.arcs)
    for links, chance in causes:
        lengths[list(links)] -= np.log1p(-chance)
    return lengths + lengths[network.reverse]


def _cutting_doubles(network: Network, causes: Sequence[Outage]) -> Iterator[tuple[int, int]]:
    """The pairs of outages that may part routers otherwise than the sum of the two alone.

    The shared ones come first in `causes`. Removing a link is a step of Gaussian elimination on
    the `cycle_marks`, after which the bridges are the links marked 0.
    """
    intact, shared = paths.cycle_marks(network), len(causes) - len(network.links)
    for one, (links, _) in enumerate(causes):
        marks, cuts = intact.copy(), False
        for link in links:
            pivot = int(marks[link])
            cuts |= not pivot
            marks[marks & (pivot & -pivot) != 0] ^= pivot
        bridges = (marks == 0) & (cuts | (intact != 0))
        others = [*range(shared), *(shared + np.flatnonzero(bridges[network.links])).tolist()]
        yield from ((one, other) for other in others if other > one)


def _three_or_more(chances: np.ndarray) -> float:
    none, one, two, more = 1.0, 0.0, 0.0, 0.0
    for chance in chances.tolist():
        more += two * chance
        two += (one - two) * chance
        one += (none - one) * chance
        none -= none * chance
    return more
