"""The latest analysis of a folder: one of its records, and the files that users open."""

import logging
import os
from dataclasses import asdict, replace
from typing import Any

import numpy as np
import tomli_w

from antroute.digests import plain
from antroute.errors import InputError
from antroute.scenario.model import Scenario
from antroute.storage.comparisons import read_network, split
from antroute.storage.folder import Store
from antroute.studies.failures.cases import Failure
from antroute.studies.failures.day import Day
from antroute.studies.failures.exposure import Exposure
from antroute.studies.failures.ranking import Case, Outcome
from antroute.studies.failures.results import MOST_PAIRS_SAVED, TABLES, FailureAnalysis
from antroute.studies.failures.upgrades import upgraded_links
from antroute.studies.failures.workbook import write_workbook

WORKBOOK, UPGRADED = "failures.xlsx", "upgraded.toml"
_KEY, _LINKS, _TRAFFIC = "ranking", "upgraded-links", "upgraded-traffic"

log = logging.getLogger("antroute")


def save_analysis(store: Store, result: FailureAnalysis, day: Day) -> None:
    arrays, network = split(result.network)
    arrays |= {"day.times": day.times, "day.demand": day.demand}
    exposures = []
    for number, exposure in enumerate(result.exposures.values()):
        own, rest = split(exposure)
        arrays |= {f"{number}.{name}": array for name, array in own.items()}
        exposures.append(rest)
    document = {
        "scenario": plain(result.scenario),
        "network": network,
        "demand_bps": result.demand_bps,
        "cases": [asdict(case) for case in result.ranked],
        "assumptions": result.assumptions,
        "target": result.target,
        "exposures": exposures,
        "probability_left_out": result.probability_left_out,
    }
    store.put(_KEY, document, arrays)
    tables = {kind: result.rows(kind, MOST_PAIRS_SAVED) for kind in TABLES}
    if len(day.rates) > MOST_PAIRS_SAVED:
        log.info(f'The largest {MOST_PAIRS_SAVED:,} pairs are saved; table("pairs") has them all.')
    for name in "upgrades", _LINKS, _TRAFFIC:
        store.drop_table(name)
    (store.folder / UPGRADED).unlink(missing_ok=True)
    for kind, rows in tables.items():
        store.put_table(kind, rows)
    if result.overloads(result.protocols[0]):
        _save_upgraded(store, result, day)
    write_workbook(store.folder / WORKBOOK, tables, result)


def read_analysis(store: Store) -> FailureAnalysis:
    if _KEY not in store:
        raise InputError(f"the ranking in {store.folder} is unfinished; repeat its command")
    document, arrays = store.document(_KEY), store.arrays(_KEY)
    intact, *cases = map(_case, document["cases"])

    def under(prefix: object) -> dict[str, Any]:
        parts = (name.partition(".") for name in arrays)
        return {rest: arrays[f"{head}.{rest}"] for head, _, rest in parts if head == str(prefix)}

    exposures = enumerate(zip(intact.outcomes, document.get("exposures", ()), strict=False))
    return FailureAnalysis(
        Scenario.read(document["scenario"]),
        read_network(store, _KEY, document["network"]),
        document["demand_bps"],
        intact,
        tuple(cases),
        tuple(document["assumptions"]),
        store.folder,
        document.get("target", 1.0),
        Day(**under("day")) if under("day") else None,
        {label: Exposure(**rest, **under(number)) for number, (label, rest) in exposures},
        document.get("probability_left_out"),
    )


def _case(stored: dict[str, Any]) -> Case:
    failure = Failure(**{key: tuple(values) for key, values in stored["failure"].items()})
    outcomes = {label: Outcome(**own) for label, own in stored["outcomes"].items()}
    return replace(Case(**stored), failure=failure, outcomes=outcomes)


def _save_upgraded(store: Store, result: FailureAnalysis, day: Day) -> None:
    """A scenario with the first protocol's upgrades, and with the same routes and traffic."""
    scenario, label = plain(result.scenario), result.protocols[0]
    own, protocol = result.exposures[label], scenario["protocols"][label]
    if own.costs is not None:
        kind = "ospf" if own.reroutes else "static"
        protocol = {"kind": kind, "metric": "weight", "multipath": own.multipath}
    store.put_table(_LINKS, upgraded_links(result, label))
    traffic = [
        {key: plain(value) for key, value in part if key in part.model_fields_set and value}
        | {"matrix": str((result.scenario.base / str(plain(part.matrix))).resolve())}
        for part in result.scenario.traffic
    ]
    relative = any("load" in part or not os.path.exists(part["matrix"]) for part in traffic)
    # A CSV file that we write has a quote before each name that looks like a formula.
    if relative or any(name.startswith(tuple("=+-@")) for name in result.network.names):
        store.put_table(_TRAFFIC, _demands(result, day))
        traffic = [{"matrix": f"{_TRAFFIC}.csv"}]
    table = {
        "name": f"{scenario['name']}-upgraded",
        **({"duration": scenario["duration"]} if len(day.times) > 1 else {}),
        "network": {"topology": f"{_LINKS}.csv"},
        "traffic": traffic,
        "protocols": {label: protocol},
    }
    (store.folder / UPGRADED).write_text(tomli_w.dumps(table), encoding="utf-8")


def _demands(result: FailureAnalysis, day: Day) -> list[dict[str, Any]]:
    names, linked = result.network.names, np.diff(result.network.first) > 0
    return [
        ({"time_s": time} if len(day.times) > 1 else {})
        | {"source": names[source], "target": names[target], "rate_bps": rates[matrix]}
        for matrix, time in enumerate(day.times.tolist())
        for target, source, rates in zip(*day.pairs, day.demand[day.pairs], strict=True)
        if linked[source] and linked[target]
    ]
