"""The keys of a scenario. docs/scenarios.md describes each."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from antroute import units
from antroute.errors import InputError
from antroute.settings import (
    BitRate,
    Bytes,
    Count,
    Period,
    Positive,
    Seconds,
    Settings,
    Share,
    Word,
)

MAX_DURATION = 1e7  # seconds
MAX_LOAD = 20
MAX_SEEDS = 10_000
MAX_EVENTS = 10_000
MAX_INTERVALS = 1_000_000  # of a time series
CHANGEABLE = ("capacity", "delay", "weight", "loss")


def listed(value: Any) -> Any:
    """One table or name where a list of them is expected."""
    return [value] if isinstance(value, dict | str | Settings) else value


def _routers(value: Any) -> Any:
    if type(value) is int and value >= 1:
        return value
    if not isinstance(names := listed(value), list | tuple) or not names:
        raise InputError("give a list of routers, or how many to draw at random")
    return [str(name) for name in names]


def _link(value: Any) -> Any:
    if isinstance(value, str) and value.lower() == "busiest":
        return "busiest"
    if not isinstance(value, list | tuple) or len(value) not in (2, 3):
        raise InputError(f'give two routers, as in ["a", "b"], or "busiest", not {value!r}')
    return [str(part) for part in value]


def _packets(value: Any) -> Any:
    if isinstance(value, str) and not (value := value.removesuffix("packets").strip()).isdecimal():
        raise InputError(f"give a number of packets, such as 1000, not {value!r:.60}")
    return value


def _load(value: Any) -> Any:
    if (load := units.share(value)) > MAX_LOAD:
        raise InputError(
            f'1 is a full network and the limit is {MAX_LOAD}; for per cent, write "{load:g}%"'
        )
    return load


def _seeds(value: Any) -> Any:
    if isinstance(value, list | tuple | range):
        return value
    if not str(value).strip().isdecimal():
        raise InputError(f"give how many, such as 5, or which, such as [3, 4], not {value!r:.60}")
    value = int(value)
    if not 1 <= value <= MAX_SEEDS:
        raise InputError(f"give from 1 to {MAX_SEEDS:,} replications, not {value:,}")
    return range(1, value + 1)


def protocol_tables(value: Any) -> Any:
    """A list of names stands for those protocols with their defaults."""
    names = listed(value) if not isinstance(value, dict) else None
    return {str(name): {} for name in names} if isinstance(names, list | tuple) else value


Delay = Annotated[Seconds, Field(le=MAX_DURATION)]
Load = Annotated[float, Field(gt=0), BeforeValidator(_load)]
Routers = Annotated[int | list[str], BeforeValidator(_routers)]
Link = Annotated[Literal["busiest"] | list[str], BeforeValidator(_link)]
Links = Annotated[list[Link], Field(min_length=1)]


class _Part(Settings):
    @classmethod
    def _remedy(cls, unknown: str) -> str:
        """In TOML a key belongs to the heading above it, so a good key is easily misplaced."""
        homes: dict[type[Settings], str] = {
            Scenario: "at the top, above the first [heading]",
            NetworkSettings: "under [network]",
            TrafficSettings: "under [[traffic]]",
            EventSettings: "under [[events]]",
        }
        home = next((home for part, home in homes.items() if unknown in part.model_fields), None)
        if not home and (protocol := {"evaporation": "trail", "metric": "ospf"}.get(unknown)):
            home = f"to a protocol, as in protocols.{protocol}.{unknown}"
        return f"it belongs {home}" if home else super()._remedy(unknown)


class NetworkSettings(_Part):
    topology: Any
    capacity: BitRate | None = None
    default_capacity: BitRate | None = None
    delay: Delay | None = None
    default_delay: Delay | None = None
    buffer: Annotated[Count, Field(le=10**9), BeforeValidator(_packets)] = 1000
    router_buffer: Bytes | None = None
    hop_limit: Annotated[Count, Field(le=65_000)] | None = None
    ttl: Period | None = None
    detection: Seconds = 0.03
    engine: Annotated[Literal["packet", "fluid"], Word] = "packet"


class TrafficSettings(_Part):
    matrix: Any = "uniform"
    sources: Routers | None = None
    targets: Routers | None = None
    load: Load | None = None
    load_basis: Annotated[Literal["intact", "after-events"], Word] = "intact"
    rate: BitRate | None = None
    spread: Share = 0.0
    start: Seconds = 0.0
    stop: Period | None = None
    arrivals: Annotated[Literal["poisson", "cbr", "on-off", "sessions"], Word] = "poisson"
    packet_size: Annotated[Bytes, Field(le=1e9)] = 512.0
    sizes: Annotated[Literal["exponential", "fixed"], Word] = "exponential"
    flows: Count = 1
    window: Annotated[Count, Field(le=100_000)] | None = None
    packet_gap: Period | None = None
    session_gap: Period | None = None
    session_packets: Positive = 500.0
    on: Period = 1.0
    off: Period = 1.0
    shape: Annotated[Positive, Field(gt=1)] = 1.5

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        in_sessions = self.arrivals == "sessions"
        scales = ("load", "rate", "session_gap" if in_sessions else "packet_gap")
        if len(given := [key for key in scales if getattr(self, key)]) > 1:
            raise InputError(f"`{given[0]}` and `{given[1]}` both set the amount; keep one")
        if in_sessions and not self.packet_gap:
            raise InputError("sessions need `packet_gap`, the mean time between their packets")
        if self.stop is not None and self.stop <= self.start:
            raise InputError("`stop` must be later than `start`")
        if self.load and self.drawn:
            raise InputError("routers drawn at random need `rate` or `packet_gap`, not `load`")
        for keys, kinds in (
            (("session_gap", "session_packets"), ("sessions",)),
            (("on", "off", "shape"), ("on-off",)),
            (("window",), ("sessions", "cbr", "on-off")),
            (("flows",), ("poisson", "cbr", "on-off")),
        ):
            for key in keys:
                given_value = getattr(self, key) != type(self).model_fields[key].default
                if given_value and self.arrivals not in kinds:
                    raise InputError(f'`{key}` needs arrivals = "{kinds[0]}"')
        return self

    @property
    def drawn(self) -> bool:
        """Whether each seed draws its own sources or targets."""
        return isinstance(self.sources, int) or isinstance(self.targets, int)


class EventSettings(_Part):
    kind: Annotated[Literal["fail", "change", "open", "random", "mark"], Word] = "fail"
    at: Seconds = 0.0
    duration: Period | None = None
    every: Period | None = None
    until: Period | None = None
    name: str | None = None
    link: Link | None = None
    links: Links | None = None
    node: str | None = None
    group: str | None = None
    silent: bool = False
    capacity: BitRate | None = None
    delay: Delay | None = None
    weight: Positive | None = None
    loss: Share | None = None
    mtbf: Period | None = None
    mttr: Period | None = None

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        places = ("link", "links", "node", "group")
        allowed = {
            "fail": (*places, "duration", "every", "until", "silent"),
            "change": (*places, "duration", "every", "until", *CHANGEABLE),
            "open": (*places, "duration"),
            "random": (*places, "until", "silent", "mtbf", "mttr"),
            "mark": ("duration",),
        }[self.kind]
        given = [key for key, value in self if value is not None and value is not False]
        for key in given:
            if key not in ("kind", "at", "name", *allowed):
                raise InputError(f'`{key}` does not go with kind = "{self.kind}"; change one')
        if "at" not in self.model_fields_set and self.kind != "random":
            raise InputError('`at` is missing; add when it happens, as in at = "60 s"')
        chosen = sum(key in given for key in places)
        if chosen > 1 or (chosen == 0 and self.kind not in ("random", "mark")):
            raise InputError("give one of `link`, `links`, `node` and `group`")
        if self.kind == "change" and not self.changes:
            raise InputError("a change needs `delay`, `capacity`, `weight` or `loss`")
        if self.kind == "random" and not (self.mtbf and self.mttr):
            raise InputError("random failures need `mtbf` and `mttr`")
        if self.every and self.duration and self.duration >= self.every:
            raise InputError("`duration` must be shorter than `every`")
        if self.until and not (self.every or self.mtbf):
            raise InputError("`until` ends a series; for a single event give `duration`")
        if self.until and self.until <= self.at:
            raise InputError("`until` must be later than `at`")
        return self

    @property
    def changes(self) -> dict[str, float]:
        return {key: value for key, value in self if key in CHANGEABLE and value is not None}


class Scenario(_Part):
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
    groups: dict[str, Links] = Field(default_factory=dict)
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
        if len(set(self.seeds)) < len(self.seeds):
            raise InputError("seeds: one is listed twice, and would give the same run")
        return self
