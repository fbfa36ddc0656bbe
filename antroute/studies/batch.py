"""`run` and `sweep`: every protocol on every seed, at one point of a grid or at many."""

import logging
import math
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import cache, partial
from itertools import islice, product
from pathlib import Path
from typing import Any

import numpy as np

from antroute.digests import digest, plain
from antroute.engine.results import Run
from antroute.errors import InputError
from antroute.execution.executor import check_jobs, execute
from antroute.execution.worker import Progress
from antroute.results.comparison import Bounds, Comparison, Sweep
from antroute.scenario.memory import SLOW_TO_FILL
from antroute.scenario.model import Scenario
from antroute.scenario.optimum import Optimum
from antroute.scenario.reading import ScenarioLike, load_scenario
from antroute.scenario.resolved import ResolvedScenario
from antroute.simulation import simulate, warm_up
from antroute.storage import comparisons as stored
from antroute.storage.folder import Numbered, Store, writing
from antroute.storage.provenance import (
    Facts,
    input_facts,
    protocol_fact_names,
    protocol_records,
    scenario_facts,
    world_digest,
)

MAX_POINTS = 10_000
MAX_RUNS = 100_000
MAX_UNSAVED_RUNS = 2_000  # whose traces would all stay in memory

Seeds = int | Iterable[int] | None
Out = str | Path | Numbered | None
Job = tuple[ResolvedScenario, str, int]  # with a label and a seed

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
    """Compare a scenario's protocols.

    Args:
        scenario: A file, a ready scenario's name, a dictionary, or a loaded scenario.
        protocols: Which to run: the scenario's labels, or built-in names. By default all its own.
        seeds: How many, or which. By default the scenario's.
        settings: Values that replace the scenario's, by dotted key, such as "network.buffer".
        jobs: The most processes to use. By default one for each core, if the work is long.
        scheduler: A Dask cluster's address or client, to run there instead.
        out: A folder in which each run is saved as it ends. Runs already there are not repeated.
        progress: A function that is told the share of the work that is done.
    """
    return Batch(scenario, {}, protocols, seeds, settings, out).run(jobs, scheduler, progress)[0][0]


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
    """Compare a scenario's protocols for each combination of some values.

    Args:
        vary: The values of each dotted key, such as `{"traffic.load": [0.5, 0.9]}`.
        scenario, protocols, seeds, settings, jobs, scheduler, out, progress: As for `run`.
    """
    if not vary:
        raise InputError("give a key to vary, such as traffic.load, and its values")
    return Batch(scenario, vary, protocols, seeds, settings, out).run(jobs, scheduler, progress)[0]


class Point:
    """One point of the grid."""

    def __init__(self, resolved: ResolvedScenario, settings: dict[str, Any]) -> None:
        self.resolved, self.settings = resolved, plain(settings)
        self.protocols = protocol_records(self.resolved)
        self.jobs: dict[str, Job] = {
            stored.run_key(self.protocols[label]["runs"], seed): (self.resolved, label, seed)
            for label, seed in product(self.protocols, resolved.scenario.seeds)
        }

    def comparison(
        self, runs: Mapping[str, Run] | None = None, folder: Path | None = None
    ) -> Comparison:
        resolved = self.resolved
        return Comparison(
            resolved.scenario,
            resolved.network,
            tuple(runs[key] for key in self.jobs) if runs else (),
            Bounds(),
            tuple(resolved.assumptions),
            tuple(resolved.timetable.episodes()),
            self.settings,
            folder,
        ).with_bounds()


class Batch:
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
        if both := [key for key in vary if key in fixed]:
            raise InputError(f"{both[0]} is both set and varied; keep one")
        if seeds is not None:
            fixed["seeds"] = list(seeds) if isinstance(seeds, Iterable) else seeds
        labels = protocols if protocols is None or isinstance(protocols, str) else list(protocols)
        scenarios: list[Scenario] = []
        for point in self._grid:
            scenarios.append(load_scenario(source, fixed | point, labels))
            self._refuse_too_many(scenarios[-1])
        self.points = list(map(Point, map(ResolvedScenario, scenarios), self._grid))
        self.facts: Facts = {"the varied keys": sorted(vary)} if vary else {}

    def run(
        self,
        jobs: int | None,
        scheduler: Any,
        progress: Progress | None,
        beside: Mapping[str, list[Point]] | None = None,
    ) -> list[Sweep]:
        """Its own sweep, and then those `beside` it, each in the subfolder that its key names."""
        check_jobs(jobs, scheduler)
        parts = {"": self.points, **(beside or {})}
        # Runs that depend on the same things share a key, and are simulated once.
        wanted = {key: job for part in parts.values() for p in part for key, job in p.jobs.items()}
        with ExitStack() as stack:
            stores = {} if self._out is None else self._stores(self._out, parts, stack)
            stack.enter_context(_tidied_on_error(list(stores.values()), wanted))
            for name, store in stores.items():
                for order, point in enumerate(parts[name], len(store.keys("points"))):
                    stored.save_point(store, point.comparison(), point.protocols, order)
            homes = {key: stores[name] for name in stores for p in parts[name] for key in p.jobs}
            runs = _simulate(wanted, homes, jobs=jobs, scheduler=scheduler, progress=progress)
        folders = {name: stores[name].folder if stores else None for name in parts}.items()
        return [Sweep(tuple(p.comparison(runs, f) for p in parts[name]), f) for name, f in folders]

    def _refuse_too_many(self, scenario: Scenario) -> None:
        runs = len(self._grid) * len(scenario.protocols) * len(scenario.seeds)
        if runs > MAX_RUNS:
            raise InputError(
                f"{runs:,} runs pass the limit of {MAX_RUNS:,}; use fewer seeds or values"
            )
        if runs > MAX_UNSAVED_RUNS and self._out is None:
            raise InputError(f"more than {MAX_UNSAVED_RUNS:,} runs need a folder; give `out`")

    def _stores(self, out: Any, parts: dict[str, list[Point]], held: ExitStack) -> dict[str, Store]:
        scenario, varied = self.points[0].resolved.scenario, list(self._grid[0])
        facts = self.facts | scenario_facts(scenario, varied)
        for point in self.points:
            facts |= input_facts(point.resolved, point.settings)
        outer = held.enter_context(writing(out, "sweep" if varied else "run", facts, scenario.name))
        return {"": outer} | {
            name: held.enter_context(writing(outer.folder / name, "sweep", {"the varied keys": []}))
            for name in list(parts)[1:]
        }


def _with_optima(wanted: list[Job], **how: Any) -> list[Job]:
    """Protocols share an optimum. On a large network it takes as long as a run, so the processes
    work those out first."""
    named = cache(world_digest)
    worlds = [(named(resolved), resolved.world(seed)) for resolved, _, seed in wanted]
    distinct = dict(zip(worlds, wanted, strict=True))
    found: dict[int, Optimum] = {}
    execute([partial(_optimum, *job) for job in distinct.values()], found.__setitem__, **how)
    optima = {world: found[index] for index, world in enumerate(distinct)}
    return [
        (resolved.knowing(seed, optima[world]), label, seed)
        for world, (resolved, label, seed) in zip(worlds, wanted, strict=True)
    ]


def _optimum(resolved: ResolvedScenario, label: str, seed: int, progress: Progress) -> Optimum:
    return resolved.optimum(seed, progress)


@contextmanager
def _tidied_on_error(stores: list[Store], wanted: dict[str, Job]) -> Iterator[None]:
    """A protocol that never finished a run may be mended, and then run into the same folder."""
    try:
        yield
    except BaseException as error:
        if not (kept := {key for store in stores for key in store.keys("runs")}):
            for store in stores:
                store.erase("points")
        else:
            names: dict[bool, set[str]] = {True: set(), False: set()}
            for resolved, label, done in {(*job[:2], k in kept) for k, job in wanted.items()}:
                names[done] |= protocol_fact_names(resolved, label)
            stores[0].retract(names[False] - names[True])
            if isinstance(error, KeyboardInterrupt):
                log.info(f"The finished runs are kept; to resume, add --out {stores[0].folder}")
        raise


def _grid(vary: Mapping[str, Iterable[Any]]) -> list[dict[str, Any]]:
    axes = {}
    for key, values in vary.items():
        if (own := key.lower()) in ("seeds", "protocols"):
            option = "--seeds" if own == "seeds" else "--protocol"
            raise InputError(f"{key} cannot be varied, as every point runs them all; use {option}")
        if isinstance(values, str | Mapping) or not isinstance(values, Iterable):
            raise InputError(f"{key}: give a list of values, not {values!r:.60}")
        some = islice(values, MAX_POINTS + 1)
        axes[key] = {digest(v): v.item() if isinstance(v, np.generic) else v for v in some}.values()
        if not axes[key]:
            raise InputError(f"{key}: give at least one value")
    if math.prod(map(len, axes.values())) > MAX_POINTS:
        raise InputError(f"the grid passes the limit of {MAX_POINTS:,} points; use fewer values")
    return [dict(zip(axes, values, strict=True)) for values in product(*axes.values())]


def _simulate(wanted: dict[str, Job], homes: dict[str, Store], **how: Any) -> dict[str, Run]:
    lazily = len(wanted) > stored.MOST_TRACES_HELD
    runs = {k: stored.read_run(store, k, lazily=lazily) for k, store in homes.items() if k in store}
    stores = list(dict.fromkeys(homes.values()))
    if runs:
        log.info(f"{len(runs):,} of {len(wanted):,} runs are already in {stores[0].folder}.")
    # Seed by seed, so that an interrupted batch is already a fair comparison.
    missing = sorted((key for key in wanted if key not in runs), key=lambda key: wanted[key][2])

    def finished(index: int, result: Run) -> None:
        runs[key := missing[index]] = result
        if store := homes.get(key):
            stored.save_run(store, key, result)
            if lazily:
                runs[key] = stored.read_run(store, key, lazily=True)

    if (memory := max((wanted[key][0].memory for key in missing), default=1.0)) > SLOW_TO_FILL:
        log.warning(f"Each run takes about {memory / 1e9:.0f} GB, and a minute or more to set up.")
    local = {"prepare": warm_up, "memory": memory, "jobs": how["jobs"]}
    jobs = _with_optima([wanted[key] for key in missing], **local)
    execute([partial(simulate, *job) for job in jobs], finished, **how | local)
    for store in stores:
        stored.save_tables(store)
    return runs
