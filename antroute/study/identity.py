"""What results depend on, as plain values and digests, so that unlike results never mix."""

import hashlib
import json
import math
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from functools import cache
from pathlib import Path
from types import FunctionType
from typing import Any

import numpy as np
from pydantic import BaseModel

PACKAGE = Path(__file__).parent.parent
_NO_BEARING = ("cli", "report", "solver")  # parts of the package that cannot change a run


def plain(value: Any) -> Any:
    """A value as JSON can hold it. A graph, an array or a class gives way to a description."""
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float):  # 1 and 1.0 are one setting
        whole = value.is_integer() and abs(value) < 1e15
        return int(value) if whole else value if math.isfinite(value) else str(value)
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, BaseModel):
        return plain(dict(value))
    if isinstance(value, Mapping):
        if all(isinstance(key, str) for key in value):
            return {key: plain(item) for key, item in value.items()}
        return f"<mapping {digest(list(value.items()))[:12]}>"
    if isinstance(value, list | tuple | range):
        return [plain(item) for item in value]
    if isinstance(value, Path):
        return value.as_posix()
    if isinstance(value, type | FunctionType):
        return f"{value.__module__}:{value.__qualname__}"
    if hasattr(value, "is_directed"):
        parts = value.graph, list(value.nodes(data=True)), list(value.edges(data=True))
        return f"<graph {digest(parts)[:12]}>"
    if hasattr(value, "__array__"):
        array = np.ascontiguousarray(value)
        data = repr(array.tolist()).encode() if array.dtype.hasobject else array.data
        return f"<array {hashlib.sha256(data).hexdigest()[:12]}>"
    if is_dataclass(value):
        contents = {f.name: getattr(value, f.name) for f in fields(value) if f.name != "files"}
        return f"<{type(value).__name__} {digest(contents)[:12]}>"
    return repr(sorted(map(repr, value)) if isinstance(value, set | frozenset) else value)


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(plain(value), sort_keys=True).encode()).hexdigest()


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@cache
def code_digest() -> str:
    """Of the antroute code that bears on a run's results."""
    files = (file.relative_to(PACKAGE) for file in PACKAGE.rglob("*.py"))
    names = (file.as_posix() for file in files if file.parts[0] not in _NO_BEARING)
    return digest({name: (PACKAGE / name).read_text(encoding="utf-8") for name in names})
