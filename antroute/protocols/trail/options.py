"""The keys of `[protocols.trail]`."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from antroute.engine.router import Protocol
from antroute.errors import InputError
from antroute.protocols.options import Start
from antroute.settings import NonNegative, Period, Positive, Share, Timer


class TrailOptions(Protocol.Options):
    evaporation: NonNegative = 2.0
    adaptive: bool = True
    ceiling: Annotated[Share, Field(gt=0)] = 0.8
    ants: bool = True
    scouts: bool = True
    budget: Annotated[Share, Field(ge=1e-6, le=0.1)] = 0.0025
    bias: NonNegative = 2.0
    beta: Annotated[NonNegative, Field(le=50)] = 2.0
    max_shift: Positive = 20.0
    cutoff: Annotated[Share, Field(le=0.5)] = 0.01
    marginal: bool = True
    smoothing: Period = 3.0
    queue_weight: NonNegative = 0.1
    greed: Annotated[Share, Field(lt=1)] = 0.3
    exploration: Share = 0.3
    tick: Timer | None = None
    ant_interval: Timer | None = None
    start: Start = "shortest"
    skip_lulls: bool = True
    u_turns: bool = False

    @model_validator(mode="after")
    def _reconcile(self) -> Self:
        if not (self.ants or self.scouts):
            raise InputError("with neither `ants` nor `scouts` no news travels; turn one on")
        if self.model_fields_set & {"evaporation", "adaptive"} == {"evaporation"}:
            vars(self)["adaptive"] = False  # a rate that the user sets stays fixed
        return self
