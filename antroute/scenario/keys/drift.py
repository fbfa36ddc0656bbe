"""A `[[drift]]` table."""

from typing import Annotated, Literal, Self

from pydantic import model_validator

from antroute.errors import InputError
from antroute.scenario.keys.common import Part
from antroute.settings import Period, Share, Word


class DriftSettings(Part):
    place = "under [[drift]]"

    of: Annotated[Literal["demand", "delay", "capacity"], Word]
    amount: Share = 0.5
    period: Period = 60.0
    shape: Annotated[Literal["sine", "random"], Word] = "sine"
    stagger: Share = 1.0

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.of == "capacity" and self.amount == 1:
            raise InputError("a capacity cannot swing down to 0; make `amount` less than 1")
        if self.shape == "random" and self.stagger != 1:
            raise InputError('`stagger` needs shape = "sine"')
        return self
