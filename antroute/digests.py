"""What results depend on, as plain values and digests, so that unlike results never mix."""

import hashlib
import json
import math
import re
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from functools import cache
from pathlib import Path
from types import FunctionType
from typing import Any

import numpy as np
from pydantic import BaseModel

PACKAGE = Path(__file__).parent
# The parts of the package that can change a stored result. Readers of files are not among them,
# since what they read is compared directly.
_BEARING = ("engine/", "network/", "protocols/", "scenario/", "studies/failures/")
_BEARING_CORE = ("pheromone.py", "simulation.py", "streams.py")
_NO_BEARING = (
    *("network/readers/", "network/catalogue.py", "network/summary.py"),
    *("scenario/reading.py", "scenario/remarks.py"),
)
_PROSE = re.compile(r'""".*?"""|("[^"\n]*")|#[^\n]*', re.DOTALL)  # the group is any other string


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
        hashed = hashlib.sha256(data)
        for labels in getattr(value, "axes", ()):  # a DataFrame's name its units and its routers
            hashed.update(repr(labels.tolist()).encode())
        return f"<array {hashed.hexdigest()[:12]}>"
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
    """Of the antroute code that can change a result, without its comments and docstrings."""
    names = (file.relative_to(PACKAGE).as_posix() for file in PACKAGE.rglob("*.py"))
    bearing = (name for name in names if name.startswith(_BEARING + _BEARING_CORE))
    return digest({name: _code(name) for name in bearing if not name.startswith(_NO_BEARING)})


def _code(name: str) -> str:
    lines = _PROSE.sub(r"\1", (PACKAGE / name).read_text(encoding="utf-8")).splitlines()
    return "\n".join(line.rstrip() for line in lines if line.strip())
