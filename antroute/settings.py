"""The base of every validated table of settings, and the types of its quantities."""

from typing import Annotated, Any, Self, get_args

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from antroute import units
from antroute.errors import InputError, suggest

_OFF = ("off", "none", "false")  # TOML has no null


def _not_boolean(value: Any) -> Any:
    if isinstance(value, bool):
        raise InputError(f"expected a number, not {str(value).lower()}")
    return value


Seconds = Annotated[float, Field(ge=0), BeforeValidator(units.seconds)]
Period = Annotated[float, Field(gt=0), BeforeValidator(units.seconds)]
# Each tick is a SimPy event, so a timer has a floor.
Timer = Annotated[float, Field(ge=1e-4), BeforeValidator(units.seconds)]
BitRate = Annotated[float, Field(gt=0), BeforeValidator(units.bit_rate)]
Share = Annotated[float, Field(ge=0, le=1), BeforeValidator(units.share)]
Bytes = Annotated[float, Field(ge=1), BeforeValidator(lambda size: units.size_bits(size) / 8)]
Positive = Annotated[float, Field(gt=0), BeforeValidator(_not_boolean)]
NonNegative = Annotated[float, Field(ge=0), BeforeValidator(_not_boolean)]
Count = Annotated[int, Field(ge=1), BeforeValidator(_not_boolean)]
Word = BeforeValidator(lambda word: word.strip().lower() if isinstance(word, str) else word)


class Settings(BaseModel):
    """Frozen and self-validating. A key may be in any letter case; a misspelt one is an error."""

    model_config = ConfigDict(
        frozen=True,
        allow_inf_nan=False,
        arbitrary_types_allowed=True,
        coerce_numbers_to_str=True,
        defer_build=True,
    )

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, table: Any) -> Any:
        if not isinstance(table, dict):
            return table
        tidy = {}
        for key, value in table.items():
            name = str(key).lower().replace("-", "_")
            if name not in cls.model_fields:
                raise InputError(f"unknown key {key!r}; {cls._remedy(name)}")
            if name in tidy:
                raise InputError(f"{name!r} is given twice; keep one")
            types = get_args(cls.model_fields[name].annotation)
            optional = type(None) in types and str not in types  # a router may be called "off"
            switched_off = isinstance(value, str | bool) and str(value).lower() in _OFF
            tidy[name] = None if optional and switched_off else value
        return tidy

    @classmethod
    def _remedy(cls, unknown: str) -> str:
        return suggest(unknown, cls.model_fields)

    @classmethod
    def read(cls, table: Any, *where: str) -> Self:
        """Validate a table. An error names the key, after the keys `where` that lead to it."""
        try:
            return cls.model_validate(table)
        except ValidationError as invalid:
            error = invalid.errors()[0]
        keys = "".join(
            f"[{key + 1}]" if isinstance(key, int) else f".{key}" for key in (*where, *error["loc"])
        )
        if error["type"] == "value_error":
            problem = str(error["ctx"]["error"])
        elif error["type"] == "missing":
            problem = "is missing; add it"
        elif error["type"] in ("model_type", "dict_type"):
            problem = f"should be a table of keys, not {error['input']!r:.60}"
        else:
            problem = f"{error['msg'].removeprefix('Input ')}, not {error['input']!r:.60}"
        raise InputError(f"{keys[1:]}: {problem}" if keys else problem)
