"""The `[network]` table."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from antroute.errors import InputError
from antroute.scenario.keys.common import Delay, Part
from antroute.settings import (
    BitRate,
    Bytes,
    Count,
    Period,
    Seconds,
    Word,
)


def _packets(value: Any) -> Any:
    if isinstance(value, str) and not (value := value.removesuffix("packets").strip()).isdecimal():
        raise InputError(f"give a number of packets, such as 1000, not {value!r:.60}")
    return value


class NetworkSettings(Part):
    place = "under [network]"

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
