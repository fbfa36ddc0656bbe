"""`run` and `sweep`: every protocol on every seed, at one point of a grid or at many."""

import logging
import math
from collections.abc import Iterable, Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from functools import partial
from itertools import islice, product
from pathlib import Path
from typing import Any

import numpy as np

from antroute.engine.results import Run
from antroute.errors import InputError
from antroute.study import archive
from antroute.study.comparison import Comparison, Sweep
from antroute.study.executor import check_jobs, execute
from antroute.study.experiment import Experiment
from antroute.study.identity import class_digest, digest, file_digest, plain
from antroute.study.scenario import ScenarioLike, assign, load_scenario
from antroute.study.schema import Scenario
from antroute.study.store import Numbered, Store, slug, writing
from antroute.study.worker import Progress

MAX_POINTS = 10_000
MAX_RUNS = 100_000
MAX_UNSAVED_RUNS = 2_000  # whose traces would all stay in memory

Seeds = int | Iterable[int] | None
Out = str | Path | Numbered | None

log = logging.getLogger("antroute")


def run(
    scenario: ScenarioLike,
    *,
    protocols: Iterable[str] | None = None,
    seeds: Seeds = None,
    settings: Mapping[str, Any] | None = None,
    jobs: int | None = None,
    scheduler: Any = None,
    out: Out = None,
    progress: Progress | None = None,
) -> Comparison:
    """Compare a scenario's protocols. It is a file, a ready scenario's name, or a dictionary.

    `seeds` is how many, or which. `settings` replaces values by dotted key. `jobs` limits the
    processes, and `scheduler` is a Dask cluster's address or client. With `out`, each run is
    saved in that folder as it ends, and those already there are not repeated.
    """
    return _Batch(scenario, {}, protocols, seeds, settings, out).run(jobs, scheduler, progress)[0]


def sweep(
    scenario: ScenarioLike,
    vary: Mapping[str, Iterable[Any]],
    *,
    protocols: Iterable[str] | None = None,
    seeds: Seeds = None,
    settings: Mapping[str, Any] | None = None,
    jobs: int | None = None,
    scheduler: Any = None,
    out: Out = None,
    progress: Progress | None = None,
) -> Sweep:
    """`run` for each combination of values in `vary`, such as `{"traffic.load": [0.5, 0.9]}`."""
    if not vary:
        raise InputError("give a key to vary, such as traffic.load, and its values")
    return _Batch(scenario, vary, protocols, seeds, settings, out).run(jobs, scheduler, progress)


class _Batch:
    def __init__(
        self,
        source: ScenarioLike,
        vary: Mapping[str, Iterable[Any]],
        protocols: Iterable[str] | None,
        seeds: Seeds,
        settings: Mapping[str, Any] | None,
        out: Out,
    ) -> None:
        self._out, self._grid = out, _grid(vary)
        fixed = dict(settings or {})
        if seeds is not None:
            fixed["seeds"] = list(seeds) if isinstance(seeds, Iterable) else seeds
        labels = protocols if protocols is None or isinstance(protocols, str) else list(protocols)
        self._scenarios: list[Scenario] = []
        for point in self._grid:
            self._scenarios.append(load_scenario(source, fixed | point, labels))
            self._refuse_too_many(self._scenarios[-1])

    def run(self, jobs: int | None, scheduler: Any, progress: Progress | None) -> Sweep:
        check_jobs(jobs, scheduler)
        experiments = [Experiment(scenario) for scenario in self._scenarios]
        protocols = [_protocols(experiment) for experiment in experiments]
        # Runs that depend on the same things share a key, and are simulated once.
        plans = [
            {
                archive.run_key(own[label]["runs"], seed): (experiment, label, seed)
                for label, seed in product(own, experiment.scenario.seeds)
            }
            for experiment, own in zip(experiments, protocols, strict=True)
        ]
        with self._store(experiments) as store:
            points = list(map(partial(_comparison, store), experiments, self._grid))
            if store:
                known = len(store.keys("points"))
                for order, (point, own) in enumerate(zip(points, protocols, strict=True), known):
                    archive.save_point(store, point, own, order)
            wanted = {key: task for plan in plans for key, task in plan.items()}
            runs = _simulate(wanted, store, jobs=jobs, scheduler=scheduler, progress=progress)
        filled = zip(points, plans, strict=True)
        return Sweep(
            tuple(replace(point, runs=tuple(runs[key] for key in plan)) for point, plan in filled),
            store.folder if store else None,
        )

    def _refuse_too_many(self, scenario: Scenario) -> None:
        runs = len(self._grid) * len(scenario.protocols) * len(scenario.seeds)
        if runs > MAX_RUNS:
            raise InputError(
                f"{runs:,} runs pass the limit of {MAX_RUNS:,}; use fewer seeds or values"
            )
        if runs > MAX_UNSAVED_RUNS and self._out is None:
            raise InputError(f"more than {MAX_UNSAVED_RUNS:,} runs need a folder; give `out`")

    def _store(self, experiments: list[Experiment]) -> AbstractContextManager[Store | None]:
        if self._out is None:
            return nullcontext()
        varied = list(self._grid[0])
        facts: dict[str, Any] = {"the varied keys": sorted(varied)} if varied else {}
        facts |= scenario_facts(experiments[0].scenario, varied)
        for experiment, point in zip(experiments, self._grid, strict=True):
            facts |= input_facts(experiment, point)
        return writing(self._out, "sweep" if varied else "run", facts, experiments[0].scenario.name)


def _grid(vary: Mapping[str, Iterable[Any]]) -> list[dict[str, Any]]:
    axes = {}
    for key, values in vary.items():
        if key.lower() in ("seeds", "protocols"):
            raise InputError(f"every point runs all its {key}; give them as an option of their own")
        if isinstance(values, str | Mapping) or not isinstance(values, Iterable):
            raise InputError(f"{key}: give a list of values, not {values!r:.60}")
        some = islice(values, MAX_POINTS + 1)
        axes[key] = {digest(v): v.item() if isinstance(v, np.generic) else v for v in some}.values()
        if not axes[key]:
            raise InputError(f"{key}: give at least one value")
    if math.prod(map(len, axes.values())) > MAX_POINTS:
        raise InputError(f"the grid passes the limit of {MAX_POINTS:,} points; use fewer values")
    return [dict(zip(axes, values, strict=True)) for values in product(*axes.values())]


def _protocols(experiment: Experiment) -> dict[str, Any]:
    """By label: its options in full, and a name for its runs that says what they depend on."""
    world = _world(experiment.scenario), _inputs(experiment)
    described = {}
    for label, (protocol, options) in experiment.protocols.items():
        depends = digest([world, label, protocol, class_digest(protocol), options])
        described[label] = {"options": plain(options), "runs": f"{slug(label)}-{depends[:16]}"}
    return described


def _comparison(store: Store | None, experiment: Experiment, point: dict[str, Any]) -> Comparison:
    return Comparison(
        experiment.scenario,
        experiment.network,
        (),
        experiment.bounds,
        tuple(experiment.assumptions),
        tuple(experiment.episodes),
        plain(point),
        store.folder if store else None,
    )


def _simulate(
    wanted: dict[str, tuple[Experiment, str, int]], store: Store | None, **how: Any
) -> dict[str, Run]:
    lazily = len(wanted) > archive.MOST_TRACES_HELD
    runs = {k: archive.read_run(store, k, lazily=lazily) for k in wanted if store and k in store}
    if store and runs:
        log.info(f"{len(runs):,} of {len(wanted):,} runs are already in {store.folder}.")
    # Seed by seed, so that an interrupted batch is already a fair comparison.
    missing = sorted((key for key in wanted if key not in runs), key=lambda key: wanted[key][2])
    if missing and (warning := wanted[missing[-1]][0].warning(len(missing))):
        log.warning(warning)

    def finished(index: int, result: Run) -> None:
        runs[key := missing[index]] = result
        if store:
            archive.save_run(store, key, result)
            if lazily:
                runs[key] = archive.read_run(store, key, lazily=True)

    try:
        execute([partial(Experiment.run, *wanted[key]) for key in missing], finished, **how)
    except KeyboardInterrupt:
        if store and runs:
            log.info(f"{len(runs):,} finished runs are kept; resume with --out {store.folder}")
        raise
    if store:
        archive.save_tables(store)
    return runs


def scenario_facts(scenario: Scenario, varied: Iterable[str] = ()) -> dict[str, Any]:
    """What a store must agree with in a scenario. Seeds and further protocols may be added."""
    table = _world(scenario) | {"protocols": plain(scenario.protocols)}
    for key in varied:
        assign(table, key, "varied")
    protocols = {f"protocols.{label}": own for label, own in table.pop("protocols").items()}
    return table | protocols


def input_facts(experiment: Experiment, point: Mapping[str, Any] | None = None) -> dict[str, Any]:
    """What a store must agree with outside the scenario: files, data in memory, and users' code."""
    base, where = experiment.scenario.base, f" at {plain(point)}" if point else ""
    facts = {}
    for file in experiment.files:
        name = file.relative_to(base) if file.is_relative_to(base) else file
        facts[f"the file {name.as_posix()}"] = file_digest(file)
    for protocol, _ in experiment.protocols.values():
        if not protocol.__module__.startswith("antroute."):
            facts[f"the code of {plain(protocol)}"] = class_digest(protocol)
    return facts | {f"the network or its demands{where}": _inputs(experiment)}


def _world(scenario: Scenario) -> dict[str, Any]:
    no_bearing = ("name", "description", "base", "seeds", "protocols")
    return plain({key: value for key, value in scenario if key not in no_bearing})


def _inputs(experiment: Experiment) -> str:
    return digest([experiment.network, [part.demands for part in experiment.workloads]])
