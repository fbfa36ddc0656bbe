"""The evaporation study: what the rate does on a scenario, with 0 as the control."""

from collections.abc import Iterable, Mapping
from typing import Any

from antroute import units
from antroute.errors import InputError, located
from antroute.execution.worker import Progress
from antroute.protocols.registry import find_protocol
from antroute.results.comparison import EvaporationStudy
from antroute.scenario.model import Scenario
from antroute.scenario.reading import ScenarioLike, load_scenario
from antroute.studies.batch import Out, Seeds, log, sweep

RATES = (0.005, 0.015, 0.05, 0.15, 0.5, 5.0)  # per second
PERIODS = (4.0, 16.0, 64.0)  # seconds
_BUSIEST_FAILS = {"kind": "fail", "link": "busiest"}


def evaporation(
    scenario: ScenarioLike,
    *,
    rates: Iterable[float] = RATES,
    periods: Iterable[float | str] = PERIODS,
    protocols: Iterable[str] | None = None,
    seeds: Seeds = None,
    settings: Mapping[str, Any] | None = None,
    jobs: int | None = None,
    scheduler: Any = None,
    out: Out = None,
    progress: Progress | None = None,
) -> EvaporationStudy:
    """Run a scenario at each rate; then again with its first event recurring at each period.

    It studies the scenario's protocols that evaporate, or `trail` and `antnet` if none does.
    The other arguments are those of `run`.
    """
    base = load_scenario(scenario, settings, protocols)
    labels = [label for label in base.protocols if _evaporates(base, label)]
    if protocols is not None and (others := [p for p in base.protocols if p not in labels]):
        raise InputError(f"{others[0]} has no evaporation to study; leave it out")
    with located("periods"):
        seconds = sorted({units.seconds(period) for period in periods})
        if not seconds or seconds[0] <= 0:
            raise InputError("give at least one, each longer than 0 s")
    once: dict[str, Any] = {}
    if not base.events:
        log.warning("The scenario has no events, so its busiest link fails halfway through.")
        once["events"] = [_BUSIEST_FAILS | {"at": (base.warmup + base.duration) / 2}]
    latest_start = max(part.start for part in base.traffic)
    again = {
        "events": [_recurring(base)],
        "duration": max(base.warmup, latest_start) + 2 * seconds[-1],
    }

    def half(done: float) -> Progress | None:
        return progress and (lambda share: progress(done + share / 2))

    how: dict[str, Any] = {"seeds": seeds, "jobs": jobs, "scheduler": scheduler}
    how["protocols"] = labels or ["trail", "antnet"]
    vary = {EvaporationStudy.RATE: [0, *(rate for rate in rates if rate != 0)]}
    by_rate = sweep(base, vary, settings=once, out=out, progress=half(0), **how)
    by_period = sweep(
        load_scenario(base, again),
        vary | {EvaporationStudy.PERIOD: seconds},
        out=by_rate.folder and by_rate.folder / EvaporationStudy.SUBFOLDER,
        progress=half(0.5),
        **how,
    )
    return EvaporationStudy(by_rate, by_period)


def _evaporates(scenario: Scenario, label: str) -> bool:
    with located(f"{scenario.origin}: protocols.{label}"):
        protocol = find_protocol(scenario.kind(label), scenario.base)
    return "evaporation" in protocol.Options.model_fields


def _recurring(scenario: Scenario) -> dict[str, Any]:
    """The first event on given links, as one that starts after the warm-up and can repeat."""
    for event in scenario.events:
        place = {key: value for key, value in event if key in ("link", "links", "node", "group")}
        if any(value is not None for value in place.values()):
            kind = "change" if event.changes else "fail"
            return (
                place
                | event.changes
                | {"kind": kind, "silent": event.silent, "at": scenario.warmup}
            )
    return _BUSIEST_FAILS | {"at": scenario.warmup}
