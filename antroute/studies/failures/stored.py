"""The latest ranking of a folder, as one of its records."""

from dataclasses import asdict
from typing import Any

from antroute.digests import plain
from antroute.errors import InputError
from antroute.scenario.model import Scenario
from antroute.storage.comparisons import read_network, split
from antroute.storage.folder import Store
from antroute.studies.failures.cases import Failure
from antroute.studies.failures.results import Case, FailureAnalysis, Outcome

_KEY = "ranking"


def save_analysis(store: Store, result: FailureAnalysis) -> None:
    arrays, network = split(result.network)
    document = {
        "scenario": plain(result.scenario),
        "network": network,
        "demand_bps": result.demand_bps,
        "cases": [asdict(case) for case in (result.intact, *result.cases)],
        "assumptions": result.assumptions,
    }
    store.put(_KEY, document, arrays)
    store.put_table("failures", result.rows())


def read_analysis(store: Store) -> FailureAnalysis:
    if _KEY not in store:
        raise InputError(f"the ranking in {store.folder} is unfinished; repeat its command")
    document = store.document(_KEY)
    intact, *cases = map(_case, document["cases"])
    return FailureAnalysis(
        Scenario.read(document["scenario"]),
        read_network(store, _KEY, document["network"]),
        document["demand_bps"],
        intact,
        tuple(cases),
        tuple(document["assumptions"]),
        store.folder,
    )


def _case(stored: dict[str, Any]) -> Case:
    failure = Failure(**{key: tuple(values) for key, values in stored["failure"].items()})
    outcomes = {label: Outcome(**own) for label, own in stored["outcomes"].items()}
    return Case(failure, stored["disconnected_bps"], stored["optimal_peak_utilisation"], outcomes)
