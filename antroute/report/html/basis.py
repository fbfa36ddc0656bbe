"""What the pages of a scenario's results share: what was simulated, and what was assumed."""

import json
from collections.abc import Iterable, Sequence

from antroute.digests import plain
from antroute.network.model import Network
from antroute.report.html.markup import bullets, folded, section, tag
from antroute.report.text.numbers import counted
from antroute.scenario.model import Scenario


def about(scenario: Scenario, networks: Sequence[Network], more: str) -> str:
    routers, links = [own.size for own in networks], [len(own.links) for own in networks]
    size = f"{_from_to(routers, 'router')}, {_from_to(links, 'link')}"
    return " · ".join(filter(None, [scenario.description, size, more]))


def basis(scenario: Scenario, assumptions: Iterable[str], title: str = "The scenario") -> str:
    """What the numbers rest on. The scenario's folder is left out, since reports are passed on."""
    table = {key: value for key, value in plain(scenario).items() if key != "base"}
    return section(
        "Assumptions",
        bullets(assumptions) or tag("p", "Nothing was assumed beyond the scenario."),
        folded(title, tag("pre", json.dumps(table, indent=2, ensure_ascii=False), "card")),
    )


def _from_to(counts: list[int], noun: str) -> str:
    return f"{min(counts):,} to " * (min(counts) < max(counts)) + counted(max(counts), noun)
