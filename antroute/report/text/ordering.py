"""The order of a sweep's values."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from antroute import units
from antroute.errors import InputError
from antroute.results.comparison import Sweep


def quantities(values: list[Any]) -> list[float] | None:
    """The values as quantities of one kind, if they are."""
    for read in units.share, units.seconds, units.bit_rate, units.size_bits:
        with suppress(InputError):
            return [read(value) for value in values]
    return None


def in_order(result: Sweep) -> Sweep:
    """The points with each key's quantities rising, and its words in the order given."""
    places = {
        key: dict(zip(map(repr, values), quantities(values) or range(len(values)), strict=True))
        for key, values in result.vary.items()
    }
    points = sorted(result, key=lambda p: [places[key][repr(p.settings[key])] for key in places])
    return replace(result, comparisons=tuple(points))
