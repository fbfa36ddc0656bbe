"""What results depend on, as plain values and digests, so that unlike results never mix."""

import hashlib
import json
import math
import sys
import sysconfig
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import fields, is_dataclass
from functools import cache
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np
from pydantic import BaseModel

_PACKAGE = Path(__file__).parent.parent
_NO_BEARING = ("cli", "report", "solver")  # parts of the package that cannot change a run
_DATA = (str, bytes, int, float, tuple, list, dict, set, frozenset, np.ndarray)
_LIBRARIES = [sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")]


def plain(value: Any) -> Any:
    """A value as JSON can hold it. A graph, an array or a class gives way to a description."""
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float) and not math.isfinite(value):
        return str(value)
    if value is None or isinstance(value, str | int | float):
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
        contents = value.graph, list(value.nodes(data=True)), list(value.edges(data=True))
        return f"<graph {digest(contents)[:12]}>"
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
    files = (file.relative_to(_PACKAGE) for file in _PACKAGE.rglob("*.py"))
    names = (file.as_posix() for file in files if file.parts[0] not in _NO_BEARING)
    return digest({name: (_PACKAGE / name).read_text(encoding="utf-8") for name in names})


def class_digest(protocol: type) -> str:
    """Of a user's class, with the functions, constants and modules of theirs that it uses.

    It reads the code as loaded, so it serves for a notebook's classes too.
    """
    return digest(list(_parts(protocol, {})))


def _parts(value: Any, seen: dict[int, Any]) -> Iterator[Any]:
    if not isinstance(value, type | FunctionType | ModuleType | CodeType):
        inner = (getattr(value, name, None) for name in ("py_func", "fget", "func", "__wrapped__"))
        if function := next((f for f in inner if isinstance(f, FunctionType)), None):
            yield from _parts(function, seen)
        elif isinstance(value, _DATA):
            yield plain(value)
    elif id(value) not in seen:
        seen[id(value)] = value
        for part in _members(value):
            yield from _parts(part, seen)


def _members(value: type | FunctionType | ModuleType | CodeType) -> Iterable[Any]:
    if isinstance(value, CodeType):
        return value.co_code, value.co_names, *value.co_consts
    module = value if isinstance(value, ModuleType) else sys.modules.get(value.__module__)
    if module and not is_users(module):
        return [value.__name__]
    if isinstance(value, FunctionType):
        used = (value.__globals__.get(name) for name in _names(value.__code__))
        cells = (cell.cell_contents for cell in value.__closure__ or ())
        return value.__code__, value.__defaults__, value.__kwdefaults__, *cells, *used
    own = (item for key, item in vars(value).items() if key[:2] != "__" or key == "__init__")
    return *getattr(value, "__bases__", ()), *own


def is_users(module: ModuleType) -> bool:
    """Whether a module is neither antroute's, nor Python's, nor an installed library's."""
    if not (file := getattr(module, "__file__", None)):
        return module.__name__ == "__main__"
    return not any(Path(file).is_relative_to(folder) for folder in (_PACKAGE, *_LIBRARIES))


def _names(code: CodeType) -> list[str]:
    inner = (name for item in code.co_consts if isinstance(item, CodeType) for name in _names(item))
    return [*code.co_names, *inner]
