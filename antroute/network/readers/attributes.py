"""What a column or an attribute means, from its name: `capacity_bps`, `Delay (ms)`, `bandwidth`."""

import math
import re
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from antroute import units
from antroute.errors import InputError
from antroute.network.draft import number

ENDS = ("source", "target")

_ALIASES = {
    "source": "source src from origin a",
    "target": "target dst dest destination to b z",
    "capacity": "capacity bandwidth bw speed",
    "delay": "delay latency",
    "weight": "weight cost metric",
    "length": "length distance dist",
    "rate": "rate demand traffic volume",
}
_MEANINGS = {alias: meaning for meaning, names in _ALIASES.items() for alias in names.split()}
_PARSERS: dict[str, Callable[[object], float]] = {
    "capacity": units.bit_rate,
    "rate": units.bit_rate,
    "delay": units.seconds,
    "length": units.kilometres,
}
_NAME = re.compile(
    r"(?:(?:link|igp|ospf|propagation|node|router|site|end)[\s_-]*)?([a-z]+?)"
    r"(?:[\s_-]*(?:node|router|site|end))?(?:[\s_(\[-]+(?:in )?([^\s_(\[-][^)\]]*)[)\]]?)?",
    re.IGNORECASE,
)
_AXIS = re.compile(r"[ _-]*(?:(?P<lat>lat(?:itude)?)|long?(?:itude)?|lng)[ _-]*", re.IGNORECASE)
_PLAIN = re.compile(units.NUMBER)
# Bare numbers outside these ranges, in SI units, were surely meant in Mbit/s, ms or the like.
_PLAUSIBLE = {"capacity": (1000, math.inf), "delay": (0, 0.999)}
_SUFFIXES = {
    "capacity": ("bps", "mbps"),
    "rate": ("bps", "mbps"),
    "delay": ("s", "ms"),
    "length": ("km", "mi"),
}


class Attribute(NamedTuple):
    meaning: str
    unit: str  # of values that have none of their own

    def parse(self, value: object) -> float:
        if self.unit and is_plain(value):
            value = f"{value} {self.unit}"
        return _PARSERS.get(self.meaning, number)(value)

    def parse_typed(self, value: object, notes: list[str]) -> float:
        """Like `parse`, for a file, whose author may have had another unit in mind."""
        parsed = self.parse(value)
        if not self.unit and self.meaning in _SUFFIXES and is_plain(value):
            usual, other = _SUFFIXES[self.meaning]
            least, most = _PLAUSIBLE.get(self.meaning, (0, math.inf))
            if parsed > 0 and not least <= parsed <= most:
                raise InputError(
                    f"{value} has no unit; add one, or put it in the name, as in "
                    f"{self.meaning}_{other} or {self.meaning}_{usual}"
                )
            if (note := f"A {self.meaning} without a unit is read in {usual}.") not in notes:
                notes.append(note)
        return parsed


def is_plain(value: object) -> bool:
    """Whether a value is a number without a unit."""
    return bool(_PLAIN.fullmatch(str(value).strip()[:100]))


@lru_cache(maxsize=1024)
def attribute(name: str) -> Attribute | None:
    """The meaning of a name and its unit, or None unless both are clear."""
    if found := resembles(name):
        with suppress(InputError):
            found.parse(1)
            return found
    return None


def resembles(name: str) -> Attribute | None:
    """The meaning of a name, taking whatever follows it for a unit."""
    words = " ".join(name[:100].split())
    if axis := _AXIS.search(words):  # of a link's end: `source_lat`, `Longitude A`
        end = _NAME.fullmatch(words.replace(axis[0], "", 1))
        if end and not end[2] and (meaning := _MEANINGS.get(end[1].lower())) in ENDS:
            return Attribute(f"{meaning} {'latitude' if axis['lat'] else 'longitude'}", "")
    match = _NAME.fullmatch(re.sub(r"^([A-Za-z][a-z]+)(?=[A-Z])", r"\1 ", words))  # DelayMs
    if not match or not (meaning := _MEANINGS.get(match[1].lower())):
        return None
    unit = (match[2] or "").strip()
    recased = unit.endswith("BPS") or (unit == "Bps" and words.istitle() and words.endswith(unit))
    return Attribute(meaning, unit.lower() if recased else unit)  # those capitals are not bytes
