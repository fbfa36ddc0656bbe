"""The links that need more capacity, and the network with it added."""

import math
from collections import defaultdict
from typing import Any, NamedTuple

import numpy as np

from antroute.network.bundles import Bundles
from antroute.network.model import Network
from antroute.studies.failures.cases import link_names
from antroute.studies.failures.effects import ROUNDING
from antroute.studies.failures.exposure import is_over
from antroute.studies.failures.ranking import RankedCases
from antroute.studies.failures.tables import Row, link_rows


class Upgrade(NamedTuple):
    """A bundle gains members, and any other link has its rate multiplied."""

    links: list[int]  # of the bundle, the one with the fastest members first
    arc: int  # that has the worst load
    members: int  # to add
    factor: int


def plan_upgrades(result: RankedCases, label: str) -> list[Upgrade]:
    """The steps that keep the protocol's present routes within the target, the worst link first."""
    network, worst = result.network, result.exposures[label].worst_utilisation
    # Where failures come in twos, a new member would bring new cases with it.
    singles = all(len(case.failure.names) == 1 for case in result.cases)
    upgrades = []
    for links in _bundled(network):
        arc = max([*links, *network.reverse[links].tolist()], key=worst.item)
        if is_over(worst[arc], result.target):
            growth, members = (
                worst[arc] / result.target / (1 + ROUNDING),
                network.members[links].sum(),
            )
            if singles and members > 1:
                upgrades.append(Upgrade(links, arc, int(math.ceil(growth * members) - members), 1))
            else:
                upgrades.append(Upgrade(links, arc, 0, math.ceil(growth)))
    return sorted(upgrades, key=lambda upgrade: -worst[upgrade.arc])


def upgrade_rows(result: RankedCases, label: str) -> list[Row]:
    """A row for each link or bundle, which shows its worse direction."""
    network, by_arc, names = result.network, link_rows(result, label), link_names(result.network)
    worst, rows = result.exposures[label].worst_utilisation, []
    for links, arc, members, factor in plan_upgrades(result, label):
        both = np.array([links, network.reverse[links]])
        arcs = both[int(arc not in links)]
        remedies = {by_arc[own]["remedy"] for own in both[is_over(worst[both], result.target)]}
        capacity = float(network.capacity[arcs].sum())
        member = float(network.capacity[arcs[0]] / network.members[arcs[0]])
        whole = f"{network.link_name(links[0])} ({network.bundle[links[0]] or 'bundle'})"
        rows.append(
            {"link": whole if len(links) > 1 else names[links[0]]}
            | {key: value for key, value in by_arc[arc].items() if key != "circuit"}
            | {
                "capacity_bps": capacity,
                "capacity_needed_bps": float(worst[arc] * capacity / result.target),
                "remedy": next(own for own in ("capacity", None, "routing") if own in remedies),
                "upgrade_to_bps": capacity * factor + members * member,
                "members_to_add": members,
            }
        )
    return rows


def upgraded_links(result: RankedCases, label: str) -> list[Row]:
    """A links file with the upgrades made. Its weights keep the traffic where it is."""
    network, costs = result.network, result.exposures[label].costs
    risks = [set(own) for own in network.risks]
    for failure in (case.failure for case in result.cases if case.failure.kinds == ("group",)):
        for arc in np.flatnonzero(~failure.working(network)):
            risks[arc].add(failure.names[0])
    columns = {
        "delay_s": network.delay,
        "metric": network.weight if costs is None else costs,
        "length_km": network.length,
        "mtbf_s": network.mtbf,
        "mttr_s": network.mttr,
    }
    if network.geographic and network.positions is not None:
        for end, routers in ("source", network.source), ("target", network.target):
            columns[f"{end}_lon"], columns[f"{end}_lat"] = network.positions[routers].T
    by_link = {upgrade.links[0]: upgrade for upgrade in plan_upgrades(result, label)}
    directed = any(
        not np.array_equal(own, own[network.reverse], equal_nan=True)
        for own in (network.capacity, columns["delay_s"], columns["metric"])
    )
    rows: list[Row] = []

    def add(link: int, members: int, factor: int, **text: Any) -> None:
        for arc in (link, network.reverse[link])[: 1 + directed]:
            rows.append(
                {
                    "source": network.names[network.source[arc]],
                    "target": network.names[network.target[arc]],
                    "capacity_bps": network.capacity[arc] / network.members[arc] * members * factor,
                    **{key: own.item(arc) for key, own in columns.items() if own[arc] == own[arc]},
                    "members": members,
                    **{key: value for key, value in text.items() if value},
                    **({"directed": 1} if directed else {}),
                }
            )

    for number, links in enumerate(_bundled(network), 1):
        _, _, more, factor = by_link.get(links[0], Upgrade(links, 0, 0, 1))
        alone = len(links) == 1
        name = network.bundle[links[0]] or ("" if alone else f"bundle {number}")
        for link in links:
            text = {"circuit": network.circuit[link], "risks": "; ".join(sorted(risks[link]))}
            add(link, network.members.item(link) + more * alone, factor, bundle=name, **text)
        common = "; ".join(sorted(set.intersection(*(risks[link] for link in links))))
        for _ in range(0 if alone else more):
            add(links[0], 1, 1, bundle=name, risks=common)
    return rows


def _bundled(network: Network) -> list[list[int]]:
    bundles, leader = defaultdict(list), Bundles(network).leader
    for link in network.links.tolist():
        bundles[leader[link]].append(link)
    rates = network.capacity / network.members
    return [sorted(links, key=lambda link: -rates[link]) for links in bundles.values()]
