"""A scenario on its way into the lab, and back out as a file that repeats what was done."""

from itertools import count
from pathlib import Path
from typing import Any

import tomli_w

from antroute.errors import InputError
from antroute.scenario.keys.common import Link
from antroute.scenario.model import Scenario
from antroute.scenario.reading import copied, load_scenario
from antroute.scenario.resolved import ResolvedScenario
from antroute.scenario.workload import Workload
from antroute.storage.folder import slug

HOUR = 3600.0
MOST_INTERVALS = 100_000


def pinned(whole: ResolvedScenario) -> Scenario:
    """With a long duration, and with fixed values for all that later additions would alter."""
    own, network, table = whole.scenario, whole.network, copied(whole.scenario)

    def named(link: Link) -> Link:
        if link != "busiest":
            return link
        (arc,) = whole.places.arcs(link)
        ends = [network.names[network.source[arc]], network.names[network.target[arc]]]
        return [*ends, str(whole.places.arcs([*ends, "all"]).index(arc) + 1)]

    table["groups"] = {name: list(map(named, links)) for name, links in own.groups.items()}
    for event, settings in zip(table.get("events", ()), own.events, strict=True):
        event["link"] = settings.link and named(settings.link)
        event["links"] = settings.links and list(map(named, settings.links))
    for traffic, workload in zip(table["traffic"], whole.workloads, strict=True):
        if workload.settings.load and workload.settings.load_basis == "after-events":
            one_bit = workload.settings.model_copy(update={"load": None, "rate": 1.0})
            unit = Workload(one_bit, network, own.base, own.duration).shape().sum()
            traffic |= {"load": None, "load_basis": "intact", "rate": workload.shape().sum() / unit}
    for label, (_, options) in whole.protocols.items():
        if getattr(options, "matrix", None) == "mean":  # ospf-tuned may not foresee additions
            table["protocols"][label]["matrix"] = "opening"
    duration = own.duration if own.drift or _laid_out(whole) else max(own.duration, HOUR)
    resolution = max(whole.setup(own.seeds[0]).resolution, duration / MOST_INTERVALS)
    table |= {"duration": duration, "resolution": resolution, "warmup": 0, "seeds": own.seeds[:1]}
    return load_scenario(table | {"base": own.base.resolve(), "watch": None})


def ending(resolved: ResolvedScenario, time: float) -> Scenario:
    """The scenario of a run that stops at a time, and is the same up to then."""
    if _laid_out(resolved):
        return resolved.scenario
    table = copied(resolved.scenario) | {"duration": time}
    for event in table.setdefault("events", []):
        if event.get("at", 0) >= time and event.get("kind") == "open":
            event |= {"kind": "fail", "at": 0.0, "duration": None}
    table["events"] = [event for event in table["events"] if event.get("at", 0) < time]
    for traffic in table["traffic"]:  # each keeps its place, which decides its random numbers
        traffic["start"] = min(traffic.get("start", 0.0), time - 1e-9)
    return load_scenario(table)


def write(scenario: Scenario, folder: Path) -> Path:
    """Save it under the first name of the form NAME-lab-N.toml that is free."""
    try:
        text = tomli_w.dumps(_given(copied(scenario)))
    except TypeError:
        raise InputError(
            "a file cannot hold this scenario's Python objects; run the lab's `scenario` in Python"
        ) from None
    files = (folder / f"{slug(scenario.name)}-lab-{number}.toml" for number in count(1))
    with (free := next(file for file in files if not file.exists())).open("xb") as file:
        file.write(text.encode())
    return free


def _laid_out(resolved: ResolvedScenario) -> bool:
    """Whether bursts or a schedule are laid out beforehand, and so depend on the duration."""
    tables = resolved.scenario.traffic
    bursts = any(own.endless or own.arrivals in ("on-off", "sessions") for own in tables)
    return bursts or resolved.steady.scheduled


def _given(value: Any) -> Any:
    """Without the keys that are None, which TOML cannot write."""
    if isinstance(value, dict):
        return {key: _given(item) for key, item in value.items() if item is not None}
    if isinstance(value, list):
        return list(map(_given, value))
    return str(value) if isinstance(value, Path) else value
