"""What the tables of a scenario share."""

from typing import Annotated, Any, ClassVar, Literal

from pydantic import BeforeValidator, Field

from antroute.errors import InputError
from antroute.settings import Seconds, Settings

MAX_DURATION = 1e7  # seconds


def listed(value: Any) -> Any:
    """One table or name where a list of them is expected."""
    return [value] if isinstance(value, dict | str | Settings) else value


def _link(value: Any) -> Any:
    if isinstance(value, str) and value.lower() == "busiest":
        return "busiest"
    if not isinstance(value, list | tuple) or len(value) not in (2, 3):
        raise InputError(f'give two routers, as in ["a", "b"], or "busiest", not {value!r}')
    return [str(part) for part in value]


Delay = Annotated[Seconds, Field(le=MAX_DURATION)]
Link = Annotated[Literal["busiest"] | list[str], BeforeValidator(_link)]
Links = Annotated[list[Link], Field(min_length=1)]


class Part(Settings):
    """One of a scenario's tables."""

    place: ClassVar[str]  # where its keys go in a file

    @classmethod
    def _remedy(cls, unknown: str) -> str:
        """In TOML a key belongs to the heading above it, so a good key is easily misplaced."""
        parts = sorted(Part.__subclasses__(), key=lambda part: part.place.count("["))
        home = next((part.place for part in parts if unknown in part.model_fields), None)
        if home and home.startswith("under"):
            home += f", and its path is {home.removeprefix('under').strip(' []')}.{unknown}"
        if not home and (protocol := {"evaporation": "trail", "metric": "ospf"}.get(unknown)):
            home = f"to a protocol, as in protocols.{protocol}.{unknown}"
        return f"it belongs {home}" if home else super()._remedy(unknown)
