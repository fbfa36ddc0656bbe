"""What a column or an attribute means, from its name: `capacity_bps`, `Delay (ms)`, `bandwidth`."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from antroute import units
from antroute.errors import InputError
from antroute.network.draft import number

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
    r"(?:(?:link|igp|ospf|propagation|node|router|site)[\s_-]*)?([a-z]+?)"
    r"(?:[\s_-]*(?:node|router|site))?(?:[\s_(\[-]+(?:in )?([^\s_(\[-][^)\]]*)[)\]]?)?",
    re.IGNORECASE,
)


class Attribute(NamedTuple):
    meaning: str
    unit: str  # of values that have none of their own

    def parse(self, value: object) -> float:
        parser = _PARSERS.get(self.meaning, number)
        if self.unit and is_plain(value):
            value = f"{value} {self.unit}"
        return parser(value)


def is_plain(value: object) -> bool:
    """Whether a value is a number without a unit."""
    return bool(re.fullmatch(units.NUMBER, str(value).strip()[:100]))


@lru_cache(maxsize=1024)
def attribute(name: str) -> Attribute | None:
    """The meaning of a name, or None if it is of no concern here."""
    words = re.sub(r"^([A-Za-z][a-z]+)(?=[A-Z])", r"\1 ", name.strip()[:100])  # DelayMs
    match = _NAME.fullmatch(words)
    if not match or not (meaning := _MEANINGS.get(match[1].lower())):
        return None
    unit = (match[2] or "").strip()
    if unit.isupper():  # a header in capitals says nothing about bytes
        unit = unit.lower()
    found = Attribute(meaning, unit)
    try:
        if unit:
            _PARSERS.get(meaning, number)(f"1 {unit}")
    except InputError:
        return None
    return found
