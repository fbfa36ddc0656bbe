"""Option types that several protocols share."""

from typing import Annotated, Literal

from antroute.settings import Word

Metric = Annotated[Literal["auto", "hops", "delay", "time", "capacity", "weight"], Word]
Start = Annotated[Literal["shortest", "cold"], Word]
