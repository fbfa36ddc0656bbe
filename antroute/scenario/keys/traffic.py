"""A `[[traffic]]` table."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from antroute import units
from antroute.errors import InputError
from antroute.network.transfers import HEADER_BYTES
from antroute.scenario.keys.common import Part, listed
from antroute.settings import BitRate, Bytes, Count, Period, Positive, Seconds, Share, Word

MAX_LOAD = 20


def _routers(value: Any) -> Any:
    if type(value) is int and value >= 1:
        return value
    if not isinstance(names := listed(value), list | tuple) or not names:
        raise InputError("give a list of routers, or how many to draw at random")
    return [str(name) for name in names]


def _load(value: Any) -> Any:
    if (load := units.share(value)) > MAX_LOAD:
        raise InputError(
            f'1 is a full network and the limit is {MAX_LOAD}; for per cent, write "{load:g}%"'
        )
    return load


Load = Annotated[float, Field(gt=0), BeforeValidator(_load)]
Routers = Annotated[int | list[str], BeforeValidator(_routers)]


class TrafficSettings(Part):
    place = "under [[traffic]]"

    matrix: Any = "uniform"
    sources: Routers | None = None
    targets: Routers | None = None
    load: Load | None = None
    load_basis: Annotated[Literal["intact", "after-events"], Word] = "intact"
    rate: BitRate | None = None
    scale: Positive | None = None
    spread: Share = 0.0
    start: Seconds = 0.0
    stop: Period | None = None
    arrivals: Annotated[Literal["poisson", "cbr", "on-off", "sessions", "tcp"], Word] = "poisson"
    packet_size: Annotated[Bytes, Field(le=1e9)] = Field(
        default_factory=lambda keys: 1500.0 if keys.get("arrivals") == "tcp" else 512.0
    )
    sizes: Annotated[Literal["exponential", "fixed"], Word] = "exponential"
    flows: Count | None = None
    window: Annotated[Count, Field(le=100_000)] | None = None
    packet_gap: Period | None = None
    session_gap: Period | None = None
    session_packets: Positive = 500.0
    on: Period = 1.0
    off: Period = 1.0
    shape: Annotated[Positive, Field(gt=1)] = 1.5
    congestion: Annotated[Literal["cubic", "reno"], Word] = "cubic"
    flow_size: Any = "wan"

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        in_sessions = self.arrivals == "sessions"
        scales = ("load", "rate", "scale", "session_gap" if in_sessions else "packet_gap")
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
            (("flows",), ("poisson", "cbr", "on-off", "tcp")),
            (("congestion", "flow_size"), ("tcp",)),
        ):
            for key in keys:
                given_value = str(getattr(self, key)) != str(type(self).model_fields[key].default)
                if given_value and self.arrivals not in kinds:
                    raise InputError(f'`{key}` needs arrivals = "{kinds[0]}"')
        if self.arrivals == "tcp":
            self._check_tcp(given)
        return self

    def _check_tcp(self, amounts: list[str]) -> None:
        if self.packet_size <= HEADER_BYTES:
            raise InputError(f"`packet_size` includes TCP's {HEADER_BYTES} B of headers; raise it")
        if self.packet_gap:
            raise InputError("TCP times its own packets; give `load` or `rate`, not `packet_gap`")
        if self.endless and amounts:
            raise InputError(f"unlimited flows send as fast as they can; leave out `{amounts[0]}`")
        if self.flows and not self.endless:
            raise InputError('`flows` needs flow_size = "unlimited"; other TCP flows come and go')

    @property
    def endless(self) -> bool:
        """Whether it is a fixed number of TCP flows that never end."""
        return str(self.flow_size).strip().lower() == "unlimited"

    @property
    def drawn(self) -> bool:
        """Whether each seed draws its own sources or targets."""
        return isinstance(self.sources, int) or isinstance(self.targets, int)
