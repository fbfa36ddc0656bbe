"""Link speeds in free text, such as the Topology Zoo's `OC-192c`, `STM-64x2` and `10GEx24`."""

import math
import re

from antroute.units import bit_rate

_OC1 = 51.84e6
_LINES = {"T1": 1.544e6, "DS1": 1.544e6, "E1": 2.048e6, "E3": 34.368e6, "T3": 44.736e6}
_LINES["DS3"] = _LINES["T3"]
_SPEED = re.compile(
    r"(?<![\w.,])(?:(?P<before>\d{1,3}) ?[x×*] ?)?"
    r"(?:OC[- ]?(?P<oc>\d{1,4})c?|STM[- ]?(?P<stm>\d{1,3})c?|(?P<line>(?-i:T|E|DS)-?[13])"
    r"|(?P<figure>\d{1,6}(?:\.\d{1,6})?) ?(?P<prefix>[kGT]|m(?=b)|(?-i:M))"
    r"(?:(?-i:b)(?:ps|/s)?|bits?(?:/s)?|b?E)?)"
    r"(?: ?[x×*] ?(?P<after>\d{1,3}))?(?![\w])",
    re.IGNORECASE,
)
_VAGUE = re.compile(
    r"(?<![\w-])[\d.]{1,12} ?(?:[-–/]|to) ?\d|[<>≤≥]|(?<![\w-])\d{1,3} (?:OC|STM|DS|[TE]\d)"
    r"|\b(?:below|above|under|over|less|more|up to)\b",
    re.IGNORECASE,
)


def link_speed(value: object) -> float:
    """Bit/s, from a rate with its unit or from the name of a line, such as `2x100GE`."""
    if re.search(r"[x×*]|\d ?Gb?E|^[A-Z]", text := str(value)) and _SPEED.fullmatch(text):
        return labelled_speed(text) or bit_rate(value)
    return bit_rate(value)


def labelled_speed(label: str) -> float | None:
    """Bit/s, if the label names one speed. A range or a limit is not a speed."""
    label = " ".join(label.split())
    speeds = [_speed(match) for match in _SPEED.finditer(label)]
    if speeds and not _VAGUE.search(label) and math.isclose(min(speeds), max(speeds), rel_tol=0.05):
        return speeds[0] or None
    return None


def _speed(match: re.Match[str]) -> float:
    if match["figure"]:
        speed = float(match["figure"]) * 1000 ** ("kmgt".index(match["prefix"].casefold()) + 1)
    elif match["line"]:
        speed = _LINES[match["line"].replace("-", "")]
    else:
        speed = _OC1 * (int(match["oc"]) if match["oc"] else 3 * int(match["stm"]))
    return speed * int(match["before"] or 1) * int(match["after"] or 1)
