"""The `[network]` table."""

from contextlib import suppress
from numbers import Real
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from antroute import units
from antroute.errors import InputError
from antroute.network.buffers import USUAL_BUFFER, Buffer
from antroute.scenario.keys.common import Delay, Part
from antroute.settings import BitRate, Bytes, Count, Period, Seconds, Word

MAX_BUFFER = 10**9  # packets


def _buffer(value: Any) -> Any:
    """A number of packets becomes an int. A time or a size stays as it was written."""
    if isinstance(value, str) and value.lower().removesuffix("packets").strip().isdecimal():
        value = int(value.lower().removesuffix("packets"))
    if isinstance(value, Real) and not isinstance(value, bool) and float(value).is_integer():
        value = int(float(value))
    if value is not None:
        _port_buffer(value)
    return value


def _port_buffer(value: Any) -> Buffer:
    if type(value) is int and 1 <= value <= MAX_BUFFER:
        return Buffer(packets=value)
    if isinstance(value, str) and value.strip()[-1:].isalpha():
        for field, read in ("seconds", units.seconds), ("bits", units.size_bits):
            with suppress(InputError):
                if (amount := read(value)) > 0:
                    return Buffer(1, **{field: amount})
    raise InputError(
        f'give from 1 to {MAX_BUFFER:,} packets, a time such as "25 ms", '
        f'or a size such as "10 MB", not {value!r:.60}'
    )


class NetworkSettings(Part):
    place = "under [network]"

    topology: Any
    capacity: BitRate | None = None
    default_capacity: BitRate | None = None
    delay: Delay | None = None
    default_delay: Delay | None = None
    capacity_unit: str | None = None
    delay_unit: str | None = None
    schedule: Any = None
    notice: Seconds | None = None
    buffer: Annotated[int | str | None, BeforeValidator(_buffer)] = None
    router_buffer: Bytes | None = None
    hop_limit: Annotated[Count, Field(le=65_000)] | None = None
    ttl: Period | None = None
    detection: Seconds = 0.03
    engine: Annotated[Literal["packet", "fluid"], Word] = "packet"

    @property
    def port_buffer(self) -> Buffer:
        return USUAL_BUFFER if self.buffer is None else _port_buffer(self.buffer)
