"""Writes the API reference from the docstrings: `python docs/reference.py`."""

import inspect
import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from types import ModuleType
from typing import Any

import antroute
from antroute.solver.colony import Task

PAGE = Path(__file__).parent / "extending" / "api.md"
HEAD = """# API reference

This page lists the names that `import antroute` gives.
It is made from their docstrings by `python docs/reference.py`.
"""


def public() -> Iterator[tuple[str, Any]]:
    """Each public function and class by its name, a class followed by its documented members."""
    for name in sorted(antroute.__all__, key=str.lower):
        value = getattr(antroute, name)
        if isinstance(value, ModuleType):
            yield from ((f"{name}.{own}", getattr(value, own)) for own in value.__all__)
            continue
        yield name, value
        bases = (Task, value) if value is antroute.Problem else (value,) * isinstance(value, type)
        for own, member in (item for base in bases for item in vars(base).items()):
            is_code = inspect.isfunction(member) or isinstance(member, property | cached_property)
            if is_code and member.__doc__ and not own.startswith("_"):
                yield f"{name}.{own}", member


def parameters(value: Any) -> list[inspect.Parameter]:
    """Those that a user passes. Of the classes, users make only a `Simulation` themselves."""
    if not (inspect.isfunction(value) or value is antroute.Simulation):
        return []
    found = inspect.signature(value).parameters.values()
    return [own.replace(annotation=own.empty) for own in found if own.name != "self"]


def section(name: str, value: Any) -> str:
    called = inspect.isfunction(value) or parameters(value)
    call = f"{name}{inspect.Signature(parameters(value)) if called else ''}"
    text = re.sub(r"\n {8}(?=\S)", " ", inspect.cleandoc(value.__doc__))
    text = re.sub(r"^(Args|Attributes|Returns|Raises):\n", "", text, flags=re.MULTILINE)
    text = re.sub(r"^ {4}([*\w, ]+):", r"- `\1`:", text, flags=re.MULTILINE)
    level = "###" if name[0].isupper() and "." in name else "##"
    return f"{level} {name}\n\n" + (f"`{call}`\n\n" if called else "") + f"{text}\n"


def page() -> str:
    return "\n".join([HEAD, *(section(*entry) for entry in public())])


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
