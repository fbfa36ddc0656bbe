"""The evaporation study: which rate suits which pace of change."""

from collections.abc import Iterable, Mapping
from typing import Any

from antroute import units
from antroute.errors import InputError, located
from antroute.execution.worker import Progress
from antroute.protocols.registry import find_protocol
from antroute.results.comparison import EvaporationStudy as Study
from antroute.scenario.model import Scenario
from antroute.scenario.pace import STILL, Change
from antroute.scenario.reading import ScenarioLike, load_scenario
from antroute.scenario.resolved import ResolvedScenario
from antroute.studies.batch import Batch, Out, Point, Seeds, log

RATES = (0.02, 0.2, 2.0, 20.0)  # per second
PERIODS = (4.0, 16.0, 64.0)  # seconds
RIVALS = ("gallager", "controller", "ospf")
WIDEST = 1_000  # the longest period over the shortest


def evaporation(
    scenario: ScenarioLike,
    *,
    rates: Iterable[float] = RATES,
    periods: Iterable[float | str] = PERIODS,
    protocols: Iterable[str] | None = None,
    rivals: Iterable[str] | None = None,
    seeds: Seeds = None,
    settings: Mapping[str, Any] | None = None,
    jobs: int | None = None,
    scheduler: Any = None,
    out: Out = None,
    progress: Progress | None = None,
) -> Study:
    """Try each rate on a scenario as it is written, at other paces of change, and held still.

    Args:
        rates: Of evaporation, per second. 0 is always added.
        periods: The paces. In each period, all that changes in the scenario goes round once.
        protocols: By default the scenario's that evaporate, or else `trail` and `antnet`.
        rivals: By default the scenario's other protocols, `gallager`, `controller` and `ospf`.
        scenario, seeds, settings, jobs, scheduler, out, progress: As for `run`.
    """
    base = load_scenario(scenario, settings, protocols)
    labels = [label for label in base.protocols if _takes(base, label, "evaporation")]
    if protocols is not None and (others := [p for p in base.protocols if p not in labels]):
        raise InputError(f"{others[0]} has no evaporation to study; name it as a rival")
    with located("periods"):
        seconds = sorted({units.seconds(period) for period in periods})
        if not seconds or seconds[0] <= 0 or seconds[-1] > WIDEST * seconds[0]:
            raise InputError(f"give at least one, each over 0 s and 1/{WIDEST} of the longest")
    shared = {k: v for k, v in (settings or {}).items() if not k.lower().startswith("protocols.")}
    whole = base if protocols is None else load_scenario(scenario, shared)
    if rivals is None:
        rivals = [*(p for p in whole.protocols if not _takes(whole, p, "evaporation")), *RIVALS]
    tables = load_scenario(whole, None, rivals).protocols if rivals else {}
    base = load_scenario(base, None, labels or ["trail", "antnet"])
    against = {label: own for label, own in tables.items() if label not in base.protocols}
    for label in [label for label in base.protocols if _takes(base, label, "adaptive")]:
        switch = f"protocols.{label}.adaptive"
        table = load_scenario(base, {switch: True}).protocols[label]
        against = {f"{label}-adaptive": {"kind": label, **table}} | against
        base = load_scenario(base, {switch: False})
    if not Change(ResolvedScenario(base)).exists:
        log.warning("Nothing changes in the scenario, so its busiest link fails halfway through.")
        failure = {"link": "busiest", "at": (base.warmup + base.duration) / 2}
        base = load_scenario(base, {"events": [*base.events, failure]})
    batch = Batch(base, {Study.RATE: [0, *(r for r in rates if r != 0)]}, None, seeds, None, out)
    batch.facts["the longest period"] = measured = 2 * seconds[-1]

    def at(point: Point, pace: Any) -> Point:
        paced = Change(point.resolved).at_pace(STILL if pace == Study.STILL else pace, measured)
        return Point(paced, point.settings | {Study.PERIOD: pace})

    parts = [[at(p, own) for p in batch.points for own in row] for row in (seconds, [Study.STILL])]
    if against:
        source = load_scenario(batch.points[0].resolved.scenario, {"protocols": against})
        written = Point(ResolvedScenario(source), {Study.PERIOD: Study.WRITTEN})
        parts.append([*(at(written, pace) for pace in (*seconds, Study.STILL)), written])
    beside = dict(zip(Study.SUBFOLDERS, parts, strict=False))
    return Study(*batch.run(jobs, scheduler, progress, beside))


def _takes(scenario: Scenario, label: str, option: str) -> bool:
    with located(f"{scenario.origin}: protocols.{label}"):
        return option in find_protocol(scenario.kind(label), scenario.base).Options.model_fields
