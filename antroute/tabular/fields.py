"""What a column means, from its title: `capacity_bps`, `Delay (ms)`, `bandwidth`."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from antroute import units
from antroute.errors import InputError

_QUALIFIERS = "(?:(?:link|igp|ospf|is is|propagation|one way) ){0,3}"


@dataclass(frozen=True, eq=False)
class Field:
    """Something that a column may hold.

    `titles` is a regular expression, in any letter case, where a space stands for any separator
    or none. `parse` reads one value with its unit, and is None for text. `units` names the unit
    of a bare number and then a likely other one. `doubtful` marks the bare numbers that were
    probably meant in another unit, which are refused.
    """

    name: str
    titles: str
    parse: Callable[[object], float] | None = None
    units: tuple[str, ...] = ()
    doubtful: Callable[[np.ndarray], np.ndarray] | None = None
    remedy: str = ""  # a further one, for a number that is refused
    thousands: bool = True  # whether a value can be so large that its digits are grouped

    @property
    def bare_note(self) -> str:
        """What the user is told of numbers without a unit."""
        return f"A {self.name} without a unit is read in {self.units[0]}."

    def unit_in(self, title: str) -> str | None:
        """The unit that a title gives, which may be "". None if it is not this field's title."""
        unit = self.ending_of(title)
        return unit if not unit or self.knows(unit) else None

    def ending_of(self, title: str) -> str | None:
        """What follows this field's name in a title, be it a unit or not."""
        if not (match := self._pattern.fullmatch(title[:100])):
            return None
        unit = match["unit"].strip()
        if unit and not match["gap"]:  # igraph drops the underscore from delay_ms
            if self.units and unit.lower() == "s":  # or else it is a plural
                return ""
            if not (unit[0].isupper() or self.knows(unit.replace("BPS", "bps"))):
                return None
        recased = unit.endswith("BPS") or (unit == "Bps" and title.istitle() and title[-1] == "s")
        return unit.lower() if recased else unit  # those capitals are not bytes

    def knows(self, unit: str) -> bool:
        """Whether this is a unit of the field."""
        try:
            return bool(self.parse and not unit[:1].isdigit() and self.parse(f"1 {unit}"))
        except InputError:
            return False

    def checked_unit(self, unit: str) -> str:
        """The unit, provided that it is one of this field."""
        if not self.knows(unit := unit.strip()):
            examples = " or ".join(self.units)
            raise InputError(f"{unit!r:.60} is not a unit of {self.name}; use one like {examples}")
        return unit

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        name = f"{_QUALIFIERS}(?:{self.titles})".replace(" ", r"[\s_.-]*")
        return re.compile(rf"(?i){name}(?P<gap>[\s_(\[-]*)(?:in[ _])?(?P<unit>[^)\]]*)[)\]]?")


def _too_slow(rates: np.ndarray) -> np.ndarray:
    """In Mbit/s, links run from under 1 to 800,000. In bit/s, a few are under 56,000."""
    return (rates > 0) & (rates < (50_000 if rates.max() < 1e6 else 1000))


def _serial_dates(times: np.ndarray) -> np.ndarray:
    """A spreadsheet's dates are days since 1900, with the time of day as a fraction."""
    return (times % 1 > 0) & (30_000 < times.min() <= times.max() < 60_000)


def _end(number: int, words: str) -> str:
    kind = "(?:node|router|site|end|device|pop)"
    return f"(?:(?:{kind} )?(?:{words})(?: {kind})?|{kind} {number})"


SOURCE = Field("source", _end(1, "source|src|from|origin|a"))
TARGET = Field("target", _end(2, "target|destination|dest|dst|to|b|z"))
CAPACITY = Field(
    "capacity",
    "(?:total )?(?:capacity|bandwidth|bw|speed)",
    units.bit_rate,
    ("bps", "mbps"),
    _too_slow,
)
DELAY = Field("delay", "delay|latency", units.seconds, ("s", "ms"), lambda delays: delays >= 1)
RATE = Field("rate", "rate|demand|traffic|volume", units.bit_rate, ("bps", "mbps"))
TIME = Field(
    "time",
    r"(?:time stamp|date time|time|period|interval)(?: \(?utc\)?)?|(?=hour|minute)",
    units.seconds,
    ("s", "days"),
    _serial_dates,
)
DATE = Field("date", "date|day")
_DEGREES = r"(?: [(\[]?(?:deg|degrees|°)[NE]?[)\]]?)?"
LATITUDE = Field("latitude", f"(?:latitude|lat){_DEGREES}", units.number, thousands=False)
LONGITUDE = Field("longitude", f"(?:longitude|long?|lng){_DEGREES}", units.number, thousands=False)
