"""`failures`: finds the effect of every case under every protocol, and ranks the cases."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from functools import partial
from typing import Any, Literal

import numpy as np

from antroute.errors import InputError, located
from antroute.execution.executor import check_jobs, portion
from antroute.execution.worker import Progress
from antroute.network import paths
from antroute.scenario.reading import ScenarioLike
from antroute.storage.folder import Store, writing
from antroute.storage.provenance import input_facts, protocol_records, scenario_facts
from antroute.studies.batch import Out
from antroute.studies.failures import availability
from antroute.studies.failures.batches import Batches, Found, Job
from antroute.studies.failures.cases import Failure, list_failures, risks, whole_bundles
from antroute.studies.failures.computed import SHORTEST_PATH, Computed, planned_paths
from antroute.studies.failures.effects import Method, summarise
from antroute.studies.failures.exposure import Exposure, Tally, is_over
from antroute.studies.failures.inputs import Inputs, read_inputs
from antroute.studies.failures.optimum import LeastPeaks
from antroute.studies.failures.ranking import Case, Outcome
from antroute.studies.failures.results import FailureAnalysis
from antroute.studies.failures.simulated import Simulated
from antroute.studies.failures.stored import save_analysis
from antroute.units import share

DIGITS = 7  # of a share of the demand; the rest is rounding error
LOWEST_TARGET, HIGHEST_TARGET = 0.01, 2


def failures(
    scenario: ScenarioLike,
    *,
    target: float | str = 1.0,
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
    """Fail each link in turn, and find which links need more capacity and which demands suffer.

    `target` is the load that no link should pass in any case, as 0.8 or "80%". `links` fails each
    link, bundle and shared risk of the topology. `nodes` and `groups` add each router and each of
    the scenario's groups, and `depth=2` adds all pairs. The best possible routing is found for as
    many of the worst cases as take about a minute; `optimum="all"` finds it for all, and `False`
    for none. `scenario`, `protocols`, `settings`, `jobs`, `scheduler`, `out` and `progress` are
    as for `run`. The folder `out` also gets the workbook and the upgraded network.
    """
    check_jobs(jobs, scheduler)
    target = _target(target)
    inputs = read_inputs(scenario, settings, protocols)
    resolved, day, network = inputs.resolved, inputs.day, inputs.network
    with located(resolved.scenario.origin):
        asked = list_failures(resolved, links=links, nodes=nodes, groups=groups, depth=depth)
        methods = {label: _method(inputs, label) for label in resolved.protocols}
    listed = [Failure(), *asked]
    first = {failure.key: index for index, failure in reversed(list(enumerate(listed)))}
    same = [first[failure.key] for failure in listed]  # by case: the first that is equal to it
    tallies = {label: Tally(network.arcs, target) for label in methods}
    names = {
        k: f"{v['runs']}-{resolved.scenario.seeds[0]}"
        for k, v in protocol_records(resolved).items()
    }
    todo = [Job(names[k], methods[k], partial(summarise, day), tallies[k].add) for k in methods]
    half = 0.5 if optimum else 1
    with _store(inputs, out) as store:
        batches = Batches(listed, store, jobs, scheduler)
        batches.work(todo, sorted(set(same)), "results", portion(progress, 0, half))
        cases = [
            _case(inputs, failure, {label: own.figures[index] for label, own in tallies.items()})
            for failure, index in zip(listed, same, strict=True)
        ]
        order = [0, *sorted(range(1, len(cases)), key=lambda index: _rank(inputs, cases[index]))]
        optima: dict[int, float] = {}
        best = LeastPeaks(network, day)
        if optimum:
            worst = order if optimum == "all" else order[: best.affordable + 1]
            job = Job("optimum", best, _listed, lambda *a: optima.update(zip(*a[:2], strict=True)))
            wanted = sorted({same[index] for index in worst})
            batches.work([job], wanted, "optima", portion(progress, half, 1))
        intact, *ranked = (
            replace(cases[index], optimal_peak_utilisation=optima.get(same[index]))
            for index in order
        )

        shared = [*whole_bundles(network), *risks(network)]
        shared += [failure for failure in asked if failure.kinds == ("group",)]
        causes = availability.outages(network, shared)
        available, left_out = availability.availability(network, causes)
        ranks = np.argsort(order).tolist()
        exposures = {}
        for label, tally in tallies.items():
            fields = tally.fields(ranks) | {
                "remedy": _remedies(best, listed, tally, optima, target)
            }
            exposures[label] = _exposure(methods[label], fields, available, causes)
        result = FailureAnalysis(
            resolved.scenario,
            network,
            float(day.totals.max()),
            intact,
            tuple(ranked),
            (*inputs.assumptions, *availability.on_assumed_times(network)),
            store.folder if store else None,
            target,
            day,
            exposures,
            left_out,
        )
        if store:
            save_analysis(store, result, day)
    return result


def _target(given: float | str) -> float:
    with located("target"):
        if not LOWEST_TARGET <= (target := share(given)) <= HIGHEST_TARGET:
            raise InputError(
                f"give a load from {LOWEST_TARGET:.0%} to {HIGHEST_TARGET:.0%}, "
                f"such as 80% or 0.8, not {given}"
            )
    return target


def _method(inputs: Inputs, label: str) -> Method:
    protocol, options = inputs.resolved.protocols[label]
    if protocol in SHORTEST_PATH:
        with located(f"protocols.{label}"):
            routing = planned_paths(inputs.setup, protocol, options)
        return Computed(routing, inputs.day, inputs.buffers)
    return Simulated.of(inputs.resolved, label, inputs.day)


def _store(inputs: Inputs, out: Out) -> AbstractContextManager[Store | None]:
    if out is None:
        return nullcontext()
    scenario = inputs.resolved.scenario
    facts = scenario_facts(scenario) | input_facts(inputs.resolved)
    return writing(out, "failures", facts, f"{scenario.name}-failures")


def _listed(failures: Sequence[Failure], optima: Iterable[float]) -> Found:
    return list(optima), {}


def _rank(inputs: Inputs, case: Case) -> tuple[float, float]:
    harm = case.harm_bps / inputs.day.totals.max()
    return -round(harm, DIGITS), -round(case.worst_peak_utilisation, DIGITS)


def _case(inputs: Inputs, failure: Failure, figures: dict[str, dict[str, Any]]) -> Case:
    network, day = inputs.network, inputs.day
    cut = day.between(paths.components(network, failure.working(network)))
    dead = np.zeros(network.size, int)
    dead[list(failure.routers)] = 1 + np.arange(len(failure.routers))
    own = day.between(dead)
    worst = int(np.lexsort((cut, ((cut - own) / day.totals.max()).round(DIGITS)))[-1])
    targets, sources = day.pairs

    def outcome(found: dict[str, Any]) -> Outcome:
        arc, total = found["arc"], max(day.totals[found["matrix"]], 1e-300)
        lost = found["lost_bps"] if round(found["lost_bps"] / total, DIGITS) > 0 else 0.0
        ends = network.names[network.source[arc]], network.names[network.target[arc]]
        return Outcome(
            float(found["peak"]),
            " → ".join(ends) if found["peak"] else None,
            min(float((cut[found["matrix"]] + lost) / total), 1.0),
            lost,
            found["settled"],
            found["simulated_s"],
            float(day.times[found["peak_at"]]),
            found["hurt"],
            "; ".join(
                f"{network.names[sources[pair]]} → {network.names[targets[pair]]}"
                for pair in found["largest_hurt"]
            ),
        )

    outcomes = {label: outcome(found) for label, found in figures.items()}
    return Case(failure, float(cut[worst]), None, outcomes, float(own[worst]))


def _remedies(
    best: LeastPeaks, listed: list[Failure], tally: Tally, optima: dict[int, float], target: float
) -> np.ndarray:
    """By arc, what a link past the target needs. It is unknown where a case has no optimum."""
    remedies = np.where(is_over(tally.worst, target), "routing", "")
    for case in tally.over.keys() - optima.keys():
        remedies[tally.over[case]] = ""
    hopeless = sorted((-peak, case) for case, peak in optima.items() if is_over(peak, target))
    overloads = [(listed[case], tally.over[case]) for _, case in hopeless]
    needed = best.unavoidable(overloads, tally.worst, target) & is_over(tally.worst, target)
    return np.where(needed, "capacity", remedies)


def _exposure(
    method: Any, fields: dict[str, Any], available: np.ndarray, causes: list[availability.Outage]
) -> Exposure:
    if isinstance(method, Computed):
        routing, network = method.routing, method.routing.network
        fields |= {key: getattr(routing, key) for key in ("costs", "reroutes", "multipath")}
        if not routing.reroutes:
            hazard = availability.hazard(network, causes)
            available = np.exp(-routing.longest(Failure(), np.arange(network.size), hazard))
    return Exposure(availability=available[method.day.pairs], **fields)
