"""A validated scenario: its top-level keys, and the tables below them."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from antroute.errors import InputError
from antroute.scenario.keys.common import MAX_DURATION, Links, Part, listed
from antroute.scenario.keys.drift import DriftSettings
from antroute.scenario.keys.events import EventSettings
from antroute.scenario.keys.network import NetworkSettings
from antroute.scenario.keys.traffic import TrafficSettings
from antroute.settings import Period, Seconds

MAX_SEEDS = 10_000
MAX_EVENTS = 10_000
MAX_DRIFTS = 20
MAX_INTERVALS = 1_000_000  # of a time series


def _seeds(value: Any) -> Any:
    if isinstance(value, list | tuple | range):
        return value
    if not str(value).strip().isdecimal():
        raise InputError(f"give how many, such as 5, or which, such as [3, 4], not {value!r:.60}")
    value = int(value)
    if not 1 <= value <= MAX_SEEDS:
        raise InputError(f"give from 1 to {MAX_SEEDS:,} replications, not {value:,}")
    return range(1, value + 1)


def _watched(value: Any) -> Any:
    """One link stands for a list of it."""
    if isinstance(value, str):
        return "all" if value.lower() == "all" else [value]
    is_link = isinstance(value, list | tuple) and not any(
        isinstance(v, list | tuple) for v in value
    )
    return [value] if is_link and value and list(value) != ["busiest"] else value


def _observers(value: Any) -> Any:
    return [value] if isinstance(value, str | type) else value


def protocol_tables(value: Any) -> Any:
    """A list of names stands for those protocols with their defaults."""
    names = listed(value) if not isinstance(value, dict) else None
    return {str(name): {} for name in names} if isinstance(names, list | tuple) else value


class Scenario(Part):
    place = "at the top, above the first [heading]"

    name: str = "scenario"
    description: str = ""
    base: Path = Path()  # the folder in which its files are found
    duration: Annotated[Period, Field(le=MAX_DURATION)]
    warmup: Seconds = 0.0
    seeds: Annotated[
        tuple[Annotated[int, Field(ge=0, lt=2**32)], ...],
        Field(min_length=1, max_length=MAX_SEEDS),
        BeforeValidator(_seeds),
    ] = (1,)
    resolution: Period | None = None
    network: NetworkSettings
    traffic: Annotated[list[TrafficSettings], Field(min_length=1), BeforeValidator(listed)]
    events: Annotated[
        list[EventSettings], Field(max_length=MAX_EVENTS), BeforeValidator(listed)
    ] = Field(default_factory=list)
    drift: Annotated[list[DriftSettings], Field(max_length=MAX_DRIFTS), BeforeValidator(listed)] = (
        Field(default_factory=list)
    )
    groups: dict[str, Links] = Field(default_factory=dict)
    watch: Annotated[Literal["all"] | Links | None, BeforeValidator(_watched)] = None
    observers: Annotated[list[Any], BeforeValidator(_observers)] = Field(default_factory=list)
    protocols: Annotated[
        dict[str, dict[str, Any]], Field(min_length=1), BeforeValidator(protocol_tables)
    ]
    _origin: str = ""

    @property
    def origin(self) -> str:
        """What a message calls it: its file, if it has one."""
        return self._origin or self.name

    def kind(self, label: str) -> Any:
        """The name or class of the protocol with this label."""
        table = self.protocols[label]
        kind = next((value for key, value in table.items() if key.lower() == "kind"), label)
        if not isinstance(kind, str | type):
            raise InputError(f"`kind` names a protocol, such as ospf; {kind!r:.60} does not")
        return kind

    @model_validator(mode="after")
    def _in_time(self) -> Self:
        starts = [("warmup", self.warmup)]
        starts += [(f"events[{n}].at", event.at) for n, event in enumerate(self.events, 1)]
        starts += [(f"traffic[{n}].start", part.start) for n, part in enumerate(self.traffic, 1)]
        for key, time in starts:
            if time >= self.duration:
                raise InputError(
                    f"{key}: {time:g} s is not before the end of the run, at {self.duration:g} s; "
                    "make it earlier or lengthen `duration`"
                )
        if self.resolution and self.duration / self.resolution > MAX_INTERVALS:
            raise InputError(f"resolution: more than {MAX_INTERVALS:,} intervals; lengthen it")
        if self.network.engine == "fluid" and any(own.arrivals == "tcp" for own in self.traffic):
            raise InputError('the fluid engine has no TCP; set network.engine = "packet"')
        if len(set(self.seeds)) < len(self.seeds):
            raise InputError("seeds: one is listed twice, and would give the same run")
        return self
