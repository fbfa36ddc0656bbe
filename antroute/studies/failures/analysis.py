"""`failures`: judges every case under every protocol, keeps the verdicts, and ranks them."""

import logging
import os
from collections.abc import Iterable, Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from functools import partial
from typing import Any, Literal

from antroute.digests import digest
from antroute.engine.simulator import reclaimed
from antroute.errors import located
from antroute.execution.executor import check_jobs, execute
from antroute.execution.worker import Progress
from antroute.network.model import Network
from antroute.scenario.reading import ScenarioLike
from antroute.simulation import warm_up
from antroute.storage.folder import Store, writing
from antroute.storage.provenance import input_facts, protocol_records, scenario_facts
from antroute.studies.batch import Out
from antroute.studies.failures.cases import Failure, list_failures
from antroute.studies.failures.inputs import Inputs, read_inputs
from antroute.studies.failures.judges import (
    SHORTEST_PATH,
    Computed,
    Judge,
    Optimum,
    Verdict,
    cut_off,
)
from antroute.studies.failures.results import Case, FailureAnalysis, Outcome
from antroute.studies.failures.simulated import Simulated
from antroute.studies.failures.stored import save_analysis

OPTIMUM = "optimum"
DIGITS = 7  # of a share of the demand; the rest is rounding error

Verdicts = dict[tuple[int, ...], Any]  # by the links that are down

log = logging.getLogger("antroute")


def failures(
    scenario: ScenarioLike,
    *,
    links: bool = True,
    nodes: bool = False,
    groups: bool = False,
    depth: int = 1,
    optimum: bool | Literal["all"] = True,
    protocols: Iterable[str] | None = None,
    settings: Mapping[str, Any] | None = None,
    jobs: int | None = None,
    scheduler: Any = None,
    out: Out = None,
    progress: Progress | None = None,
) -> FailureAnalysis:
    """Fail each link in turn, and rank the cases by the traffic that is cut off or lost.

    `nodes` and `groups` add each router and each of the scenario's groups, and `depth=2` adds all
    pairs. The best possible routing is found for as many of the worst cases as take about a minute;
    `optimum="all"` finds it for all, and `False` for none. The rest is as for `run`.
    """
    check_jobs(jobs, scheduler)
    inputs = read_inputs(scenario, settings, protocols)
    resolved = inputs.resolved
    with located(resolved.scenario.origin):
        listed = list_failures(resolved, links=links, nodes=nodes, groups=groups, depth=depth)
        records, seed = protocol_records(resolved), inputs.setup.seed
        names = {label: f"{record['runs']}-{seed}" for label, record in records.items()}
        judges = {name: _judge(inputs, label) for label, name in names.items()}
    network, total = resolved.network, float(inputs.demand.sum())
    listed, later = [Failure(), *listed], None
    if optimum:
        best = Optimum(network, inputs.demand, resolved.least_peak(inputs.demand))
        if optimum == "all" or len(listed) - 1 <= best.affordable:
            judges[OPTIMUM] = best
        else:
            later = best

    def stage(done: float, share: float) -> dict[str, Any]:
        told = progress and (lambda part: progress(done + share * part))
        return {"jobs": jobs, "scheduler": scheduler, "progress": told}

    with _store(inputs, out) as store:
        verdicts = _hear(judges, network, listed, store, stage(0, 0.5 if later else 1))
        intact, *cases = (_case(inputs, failure, names, verdicts) for failure in listed)
        cases.sort(
            key=lambda c: (
                -round(c.harm_bps / total, DIGITS),
                -round(c.worst_peak_utilisation, DIGITS),
            )
        )
        if later:
            worst = [case.failure for case in (intact, *cases[: later.affordable])]
            optima = _hear({OPTIMUM: later}, network, worst, store, stage(0.5, 0.5))[OPTIMUM]
            intact, *cases = (
                replace(case, optimal_peak_utilisation=optima.get(case.failure.links))
                for case in (intact, *cases)
            )
        result = FailureAnalysis(
            resolved.scenario,
            network,
            total,
            intact,
            tuple(cases),
            (*resolved.assumptions, *inputs.assumptions),
            store.folder if store else None,
        )
        if store:
            save_analysis(store, result)
    return result


def _judge(inputs: Inputs, label: str) -> Judge:
    protocol, options = inputs.resolved.protocols[label]
    if protocol in SHORTEST_PATH:
        with located(f"protocols.{label}"):
            return Computed(inputs.setup, inputs.demand, protocol, options)
    options = options.model_copy(update={"split": "packet"})
    where = f"{inputs.resolved.scenario.origin}: protocols.{label}"
    return Simulated(inputs.setup, inputs.demand, protocol, options, where)


def _store(inputs: Inputs, out: Out) -> AbstractContextManager[Store | None]:
    if out is None:
        return nullcontext()
    scenario = inputs.resolved.scenario
    facts = scenario_facts(scenario) | input_facts(inputs.resolved)
    return writing(out, "failures", facts, f"{scenario.name}-failures")


def _hear(
    judges: dict[str, Judge],
    network: Network,
    listed: list[Failure],
    store: Store | None,
    how: dict[str, Any],
) -> dict[str, Verdicts]:
    """Every judge's verdict on each distinct failure. Those in the store are not repeated."""
    verdicts: dict[str, Verdicts] = {name: {} for name in judges}
    distinct = {failure.links: failure for failure in listed}
    batches: list[tuple[str, list[Failure]]] = []
    for name, judge in judges.items():
        for document in map(store.document, store.keys(name)) if store else ():
            verdicts[name] |= {tuple(down): verdict for down, verdict in document}
        missing = [failure for down, failure in distinct.items() if down not in verdicts[name]]
        size = min(judge.batch, len(missing) // (how["jobs"] or os.cpu_count() or 1) + 1)
        batches += [(name, missing[first : first + size]) for first in range(0, len(missing), size)]
    wanted = len(judges) * len(distinct)
    if store and (known := wanted - sum(len(batch) for _, batch in batches)):
        log.info(f"{known:,} of {wanted:,} results are already in {store.folder}.")

    def finished(index: int, found: Verdicts) -> None:
        name = batches[index][0]
        verdicts[name] |= found
        if store:
            store.put(f"{name}/{digest(list(found))[:16]}", list(found.items()))

    tasks = [partial(_try, judges[name], network, batch) for name, batch in batches]
    try:
        execute(tasks, finished, prepare=warm_up, **how)
    except KeyboardInterrupt:
        if store:
            log.info(f"The finished cases are kept; to resume, add --out {store.folder}")
        raise
    return verdicts


def _try(judge: Judge, network: Network, batch: list[Failure], progress: Progress) -> Verdicts:
    verdicts = {}
    cases = (failure.working(network) for failure in batch)
    with reclaimed():
        for failure, verdict in zip(batch, judge(cases), strict=True):
            verdicts[failure.links] = verdict
            progress(len(verdicts) / len(batch))
    return verdicts


def _case(
    inputs: Inputs, failure: Failure, names: dict[str, str], verdicts: dict[str, Verdicts]
) -> Case:
    network, demand = inputs.resolved.network, inputs.demand
    cut, total = cut_off(network, demand, failure.working(network)), demand.sum()

    def outcome(verdict: Verdict) -> Outcome:
        share = verdict.loss - cut / total
        lost = float(share * total) if round(share, DIGITS) > 0 else 0.0
        arc = verdict.bottleneck
        ends = network.names[network.source[arc]], network.names[network.target[arc]]
        return Outcome(
            verdict.peak_utilisation,
            " → ".join(ends) if verdict.peak_utilisation else None,
            min(float((cut + lost) / total), 1.0),
            lost,
            verdict.settled,
            verdict.simulated_s,
        )

    outcomes = {
        label: outcome(Verdict(*verdicts[name][failure.links])) for label, name in names.items()
    }
    return Case(failure, cut, verdicts.get(OPTIMUM, {}).get(failure.links), outcomes)
