"""Quantities as people type them, to plain SI numbers and back."""

import math
import re
from collections.abc import Callable
from decimal import Context, Decimal
from functools import lru_cache
from numbers import Real

from antroute.errors import InputError

NUMBER = r"[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d{1,4})?"
LEAST_SHARE = 1e-6  # a smaller one is written as <0.0001%

_QUANTITY = re.compile(rf"({NUMBER})\s*([^\d\s.,].*)?")
_EXACT = Context()  # so that "1.1 ms" is 0.0011 to the last digit
_SECONDS = {
    name: factor
    for factor, names in {
        1e-9: "ns nsec nanosecond",
        1e-6: "us µs μs usec microsecond",
        1e-3: "ms msec millisecond",
        1: "s sec second",
        60: "min minute",
        3600: "h hr hrs hour",
        86400: "d day",
        7 * 86400: "wk week",
        365 * 86400: "y yr yrs year",
    }.items()
    for name in names.split()
}
_PREFIXES = {"": 1, "k": 1e3, "m": 1e6, "g": 1e9, "t": 1e12}
_PREFIXES |= {"kilo": 1e3, "mega": 1e6, "giga": 1e9, "tera": 1e12}
_PREFIXES |= {"ki": 2**10, "mi": 2**20, "gi": 2**30, "ti": 2**40}
_DATA = re.compile(rf"({'|'.join(_PREFIXES)})(bits?|bytes?|b)", re.IGNORECASE)
_PER_SECOND = re.compile(r"(\w+?) ?(?:ps|[/_] ?s(?:ec(?:ond)?)?|per ?sec(?:ond)?)", re.IGNORECASE)

PACKETS = "packets"  # the unit of a count, which is not written
LONG = 1000.0  # seconds, past which a time is given in minutes or hours
DAYS = 3 * 86400  # seconds, from which it is given in days

# For each unit: the least value that is written in a multiple of it, that multiple, and its name.
_MULTIPLES: dict[str, list[tuple[float, float, str]]] = {
    "%": [(0, 0.01, "%")],
    "s": [
        *((0, 1e-9, " ns"), (1e-6, 1e-6, " µs"), (1e-3, 1e-3, " ms"), (1, 1, " s")),
        *((LONG, 60, " min"), (7200, 3600, " h"), (DAYS, 86400, " days")),
    ],
    PACKETS: [
        (0, 1, ""),
        (1e6, 1e6, " million"),
        (1e9, 1e9, " billion"),
        (1e12, 1e12, " trillion"),
    ],
    "": [(0, 1, "")],
}
_SI = ((0, 1, ""), (1e3, 1e3, "k"), (1e6, 1e6, "M"), (1e9, 1e9, "G"), (1e12, 1e12, "T"))


def number(value: object) -> float:
    """A finite number without a unit."""
    try:
        if not isinstance(value, bool) and math.isfinite(parsed := float(value)):  # type: ignore[arg-type]
            return parsed
    except (TypeError, ValueError, OverflowError):
        pass
    raise InputError(f"{value!r:.60} is not a number; write it like 12.5")


def seconds(value: object) -> float:
    """A time in seconds."""
    return _read(value, _time_factor, "a time", '"1.5 ms", "5 min" or a number of seconds')


def bit_rate(value: object) -> float:
    """A rate in bit/s."""
    return _read(value, _rate_factor, "a rate", '"10 Mbit/s", "2 Mbyte/s" or a number of bit/s')


def size_bits(value: object) -> float:
    """An amount of data in bits. A plain number is bytes."""
    return _read(value, _size_factor, "a size", '"512 B", "1 Gbit" or a number of bytes')


def share(value: object) -> float:
    """A fraction, where 1 is the whole."""
    return _read(value, {"": 1, "%": 0.01}.get, "a share", '"5%" or 0.05')


def kilometres(value: object) -> float:
    """A length in km."""
    factors = {"": 1, "km": 1, "m": 1e-3, "mi": 1.609344, "miles": 1.609344}
    return _read(value, lambda unit: factors.get(unit.lower()), "a length", '"120 km"')


def written(value: float | None, unit: str, digits: int = 3) -> str:
    """Such as 12.3 ms, 2.5 h, 0.08% or 309 billion. The unit "%" is for a share of 1."""
    if value is None or math.isnan(value):
        return "–"
    if unit == "%" and 0 < abs(value) < LEAST_SHARE:
        return f"<{100 * LEAST_SHARE:.4f}%"
    size, name = multiple(value, unit, digits)
    number = value / size
    whole = abs(number) >= (10 if unit == PACKETS and size == 1 else 10**digits - 0.5)
    return (f"{number:,.0f}" if whole else f"{float(f'{number:.{digits}g}'):z,g}") + name


def multiple(value: float, unit: str, digits: int = 3) -> tuple[float, str]:
    """The multiple of a unit in which a value is written, and what follows the number."""
    known = _MULTIPLES.get(unit) or [(least, size, f" {p}{unit}") for least, size, p in _SI]
    rounded = float(f"{abs(value):.{digits}g}") or 1
    return [(size, name) for least, size, name in known if rounded >= least][-1]


def _read(value: object, factor_of: Callable[[str], float | None], what: str, hint: str) -> float:
    text = str(value).strip() if isinstance(value, str | Real) else ""
    match = _QUANTITY.fullmatch(text) if len(text) < 400 else None
    if match and (factor := factor_of(match[2] or "")):
        number = float(_EXACT.multiply(Decimal(match[1]), Decimal(str(factor))))
        if math.isfinite(number):
            return number
    comma = ", with a decimal point and no commas" if "," in text else ""
    raise InputError(f"{value!r:.60} is not {what}; write it like {hint}{comma}")


def _time_factor(unit: str) -> float | None:
    unit = unit.lower() or "s"
    return _SECONDS.get(unit) or (_SECONDS.get(unit.removesuffix("s")) if len(unit) > 3 else None)


def _size_factor(unit: str) -> float | None:
    if not (match := _DATA.fullmatch(unit or "B")) or match[2] == "b":  # "512 b" may mean either
        return None
    return _PREFIXES[match[1].lower()] * (1 if match[2].lower().startswith("bit") else 8)


@lru_cache(maxsize=256)  # a matrix asks a million times
def _rate_factor(unit: str) -> float | None:
    if unit.lower() in _PREFIXES:  # "10G"
        return _PREFIXES[unit.lower()]
    per_second = _PER_SECOND.fullmatch(unit)
    data = _DATA.fullmatch(per_second[1] if per_second else unit)
    if not data or unit.endswith(("BPS", "Bps", "B/S")):  # people mean bits or bytes by these
        return None
    in_bits = data[2].lower().startswith("bit")
    if not (per_second or in_bits):  # "10 Gbit" is a usual way to name a link's rate
        return None
    return _PREFIXES[data[1].lower()] * (1 if in_bits or data[2] == "b" else 8)
