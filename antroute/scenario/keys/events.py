"""An `[[events]]` table."""

import math
from typing import Annotated, Any, Literal, Self

from pydantic import model_validator

from antroute.errors import InputError
from antroute.scenario.keys.common import Delay, Link, Links, Part
from antroute.settings import BitRate, Period, Positive, Seconds, Share, Word

CHANGEABLE = ("capacity", "delay", "weight", "loss")


class EventSettings(Part):
    place = "under [[events]]"

    kind: Annotated[Literal["fail", "change", "repair", "open", "random", "set", "mark"], Word] = (
        "fail"
    )
    at: Seconds = 0.0
    duration: Period | None = None
    every: Period | None = None
    until: Period | None = None
    name: str | None = None
    link: Link | None = None
    links: Links | None = None
    node: str | None = None
    group: str | None = None
    silent: bool = False
    capacity: BitRate | None = None
    delay: Delay | None = None
    weight: Positive | None = None
    loss: Share | None = None
    mtbf: Period | None = None
    mttr: Period | None = None
    protocol: str | None = None
    options: dict[str, Any] | None = None

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        places = ("link", "links", "node", "group")
        allowed = {
            "fail": (*places, "duration", "every", "until", "silent"),
            "change": (*places, "duration", "every", "until", *CHANGEABLE),
            "repair": places,
            "set": ("protocol", "options"),
            "open": (*places, "duration"),
            "random": (*places, "until", "silent", "mtbf", "mttr"),
            "mark": ("duration",),
        }[self.kind]
        given = [key for key, value in self if value is not None and value is not False]
        for key in given:
            if key not in ("kind", "at", "name", *allowed):
                raise InputError(f'`{key}` does not go with kind = "{self.kind}"; change one')
        if "at" not in self.model_fields_set and self.kind != "random":
            raise InputError('`at` is missing; add when it happens, as in at = "60 s"')
        chosen = sum(key in given for key in places)
        if chosen > 1 or (chosen == 0 and self.kind not in ("random", "set", "mark")):
            raise InputError("give one of `link`, `links`, `node` and `group`")
        if self.kind == "change" and not self.changes:
            raise InputError("a change needs `delay`, `capacity`, `weight` or `loss`")
        if self.kind == "set" and not self.options:
            raise InputError("give the new `options`, as in options = { evaporation = 0.5 }")
        if self.kind == "random" and not (self.mtbf and self.mttr):
            raise InputError("random failures need `mtbf` and `mttr`")
        if self.every and self.duration and self.duration >= self.every:
            raise InputError("`duration` must be shorter than `every`")
        if self.until and not (self.every or self.mtbf):
            raise InputError("`until` ends a series; for a single event give `duration`")
        if self.until and self.until <= self.at:
            raise InputError("`until` must be later than `at`")
        return self

    @property
    def end(self) -> float:
        """When it is over, which may be never."""
        single = self.at + self.duration if self.duration and not self.every else math.inf
        return min(single, self.until or math.inf)

    @property
    def changes(self) -> dict[str, float]:
        return {key: value for key, value in self if key in CHANGEABLE and value is not None}
