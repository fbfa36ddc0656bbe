"""Numbers, times and lists as people write them."""

import json
import math
from collections.abc import Iterable, Mapping
from typing import Any

from antroute.results.statistics import Estimate
from antroute.units import DAYS, LEAST_SHARE, LONG, PACKETS, multiple, written

_CLOCK = {"d": 86400, "h": 3600, "min": 60}


def distinct(values: Iterable[float], unit: str) -> list[str]:
    """Values written with three digits, or with four if three would make unequal ones alike."""
    values = list(values)
    three, four = ([written(value, unit, digits) for value in values] for digits in (3, 4))
    return four if len(set(four)) > len(set(three)) else three


def interval(value: Estimate, unit: str, *, signed: bool = False) -> str:
    """A mean and its interval, such as "12.3 ± 0.4 ms".

    Unless the quantity is `signed`, an interval that would pass below zero is written out from
    zero: "187 ms (0 to 861)".
    """
    mean, half = value.mean, value.half_width or 0
    if mean is None or half <= 1e-5 * abs(mean) or (unit == "%" and abs(mean) + half < LEAST_SHARE):
        return written(mean, unit)
    if half > mean >= 0 and not signed:
        size, _ = multiple(mean, unit)
        return f"{written(mean, unit)} (0 to {written((mean + half) / size, '', 2)})"
    # The larger of the two picks the multiple. The half width gets two digits, the mean 3 to 5.
    size, name = multiple(largest := max(abs(mean), half), unit)
    leading, wanted = math.floor(math.log10(largest / size)), -math.floor(math.log10(half / size))
    places = max(0, min(wanted + 1, max(2 - leading, wanted), 4 - leading))
    if unit == PACKETS and size == 1:
        places = 0
    return f"{mean / size:z,.{places}f} ± {max(half / size, 10.0**-places):,.{places}f}{name}"


def moment(seconds: float) -> str:
    """A time on a run's clock, in full: "62.5 s", or "1 h 30 min"."""
    parts, rest = [], round(seconds, 6)
    for name, size in _CLOCK.items() if seconds > LONG else ():
        whole, rest = divmod(rest, size) if name != "d" or seconds >= DAYS else (0, rest)
        parts += [f"{whole:,.0f} {name}"] * bool(whole)
    return " ".join(parts + [f"{round(rest, 6):,.10g} s"] * bool(rest or not parts))


def span(start: float, stop: float) -> str:
    first = moment(start).removesuffix(" s") if stop <= LONG or not start else moment(start)
    return f"{first} to {moment(stop)}"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def listed(items: Iterable[str], joint: str = "and") -> str:
    """Such as "a, b and c"."""
    *most, last = items
    return f"{', '.join(most)} {joint} {last}" if most else last


def setting(value: Any) -> str:
    """A varied key's value as a user would type it."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def settings_text(settings: Mapping[str, Any]) -> str:
    return ", ".join(f"{key} = {setting(value)}" for key, value in settings.items())


def nines(share: float) -> str:
    """An availability, with two digits of what it lacks. None is ever certain."""
    places = next((n for n in range(1, 8) if (1 - share) * 10 ** (n + 1) >= 1), 8)
    return "≈100%" if share == 1 else f"{share:.{places}%}"
