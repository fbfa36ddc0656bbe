"""`failures`: judges every case under every protocol, keeps the verdicts, and ranks them."""

import logging
from collections.abc import Callable, Iterable, Mapping
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from typing import Any

import numpy as np

from antroute.errors import located
from antroute.network import bounds
from antroute.network.model import Network
from antroute.study.batch import Out
from antroute.study.executor import check_jobs, execute
from antroute.study.facts import input_facts, protocol_records, scenario_facts
from antroute.study.failures.cases import Failure, list_failures
from antroute.study.failures.inputs import Inputs, read_inputs
from antroute.study.failures.judges import SHORTEST_PATH, Computed, Optimum, Simulated, Verdict
from antroute.study.failures.results import Case, FailureAnalysis, Outcome
from antroute.study.failures.stored import save_analysis
from antroute.study.identity import digest
from antroute.study.scenario import ScenarioLike
from antroute.study.store import Store, writing
from antroute.study.worker import Progress

OPTIMUM = "optimum"
DIGITS = 7  # of a share of the demand; the rest is rounding error
_BATCH_ENTRIES = 500_000  # routers × arcs, over the computed cases of one task

Judge = Callable[[np.ndarray], Any]  # is told which arcs are up
Verdicts = dict[tuple[int, ...], Any]  # by the links that are down

log = logging.getLogger("antroute")


def failures(
    scenario: ScenarioLike,
    *,
    links: bool = True,
    nodes: bool = False,
    groups: bool = False,
    depth: int = 1,
    optimum: bool = True,
    protocols: Iterable[str] | None = None,
    settings: Mapping[str, Any] | None = None,
    jobs: int | None = None,
    scheduler: Any = None,
    out: Out = None,
    progress: Progress | None = None,
) -> FailureAnalysis:
    """Fail each link in turn, and rank the cases by the traffic that is cut off or lost.

    `nodes` and `groups` add each router and each of the scenario's groups, and `depth=2` adds all
    pairs. `optimum=False` leaves out the best possible routing. The rest is as for `run`.
    """
    check_jobs(jobs, scheduler)
    inputs = read_inputs(scenario, settings, protocols)
    experiment = inputs.experiment
    with located(experiment.scenario.origin):
        listed = list_failures(experiment, links=links, nodes=nodes, groups=groups, depth=depth)
        records, seed = protocol_records(experiment), inputs.setup.seed
        names = {label: f"{record['runs']}-{seed}" for label, record in records.items()}
        judges = {name: _judge(inputs, label) for label, name in names.items()}
    if optimum:
        judges[OPTIMUM] = Optimum(experiment.network, inputs.demand)
    listed = [Failure(), *listed]
    with _store(inputs, out) as store:
        how: dict[str, Any] = {"jobs": jobs, "scheduler": scheduler, "progress": progress}
        verdicts = _hear(judges, experiment.network, listed, store, how)
        intact, *cases = (_case(inputs, failure, names, verdicts) for failure in listed)
        total = float(inputs.demand.sum())
        cases.sort(key=lambda c: (-round(c.harm_bps / total, DIGITS), -c.worst_peak_utilisation))
        result = FailureAnalysis(
            experiment.scenario,
            experiment.network,
            total,
            intact,
            tuple(cases),
            (*experiment.assumptions, *inputs.assumptions),
            store.folder if store else None,
        )
        if store:
            save_analysis(store, result)
    return result


def _judge(inputs: Inputs, label: str) -> Judge:
    protocol, options = inputs.experiment.protocols[label]
    if protocol in SHORTEST_PATH:
        with located(f"protocols.{label}"):
            return Computed(inputs.setup, inputs.demand, protocol, options)
    options = options.model_copy(update={"split": "packet"})
    where = f"{inputs.experiment.scenario.origin}: protocols.{label}"
    return Simulated(inputs.setup, inputs.demand, protocol, options, where)


def _store(inputs: Inputs, out: Out) -> AbstractContextManager[Store | None]:
    if out is None:
        return nullcontext()
    scenario = inputs.experiment.scenario
    facts = scenario_facts(scenario) | input_facts(inputs.experiment)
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
        size = min(max(_BATCH_ENTRIES // (network.size * network.arcs), 1), 100)
        size = 1 if isinstance(judge, Simulated) else size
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
        execute(tasks, finished, **how)
    except KeyboardInterrupt:
        if store:
            log.info(f"The finished cases are kept; to resume, add --out {store.folder}")
        raise
    return verdicts


def _try(judge: Judge, network: Network, batch: list[Failure], progress: Progress) -> Verdicts:
    return {failure.links: judge(failure.working(network)) for failure in batch}


def _case(
    inputs: Inputs, failure: Failure, names: dict[str, str], verdicts: dict[str, Verdicts]
) -> Case:
    network, demand = inputs.experiment.network, inputs.demand
    capacity = network.capacity * failure.working(network)
    cut_off, total = (
        float((demand - bounds.routable(network, demand, capacity)).sum()),
        demand.sum(),
    )

    def outcome(verdict: Verdict) -> Outcome:
        lost = float(max(round(verdict.loss - cut_off / total, DIGITS), 0) * total)
        arc = verdict.bottleneck
        ends = network.names[network.source[arc]], network.names[network.target[arc]]
        return Outcome(
            verdict.peak_utilisation,
            " → ".join(ends) if verdict.peak_utilisation else None,
            min(float((cut_off + lost) / total), 1.0),
            lost,
            verdict.settled,
            verdict.simulated_s,
        )

    outcomes = {
        label: outcome(Verdict(*verdicts[name][failure.links])) for label, name in names.items()
    }
    return Case(failure, cut_off, verdicts.get(OPTIMUM, {}).get(failure.links), outcomes)
