"""Users' own code: telling it from libraries, digesting it, sending it, and placing its faults."""

import pickle
import sys
import sysconfig
import threading
import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import cloudpickle
import numpy as np

from antroute.digests import PACKAGE, digest, plain
from antroute.errors import InputError

_CODE = (type, FunctionType, ModuleType, CodeType)
_WRAPPED = ("py_func", "fget", "func", "__wrapped__")  # where decorators keep their function
_packing = threading.Lock()


class ProtocolError(InputError):
    """A user's protocol raised an exception, which is this one's `__cause__`."""


@contextmanager
def naming_user_faults(where: str, protocol: type | None = None) -> Iterator[None]:
    """Turn an exception that passed through a user's code into one that names its line.

    A user's `protocol` is also to blame for those that it sets off from afar, as by a bad `yield`.
    """
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception as error:
        what = traceback.format_exception_only(error)[-1].strip()
        if not (frames := _users_frames(error)):
            if protocol is None or protocol.__module__.startswith("antroute."):
                raise
            raise ProtocolError(f"{where}: while running {plain(protocol)}: {what}") from error
        frame = frames[-1]
        place = f"{frame.filename}, line {frame.lineno}, in {frame.name}"
        raise ProtocolError(f"{where}: {place}: {what}\n    {frame.line or ''}".strip()) from error


def pack(value: Any) -> bytes:
    """A pickle that carries users' modules with it, so that a worker needs none of their files."""
    with _packing:
        registered = cloudpickle.list_registry_pickle_by_value()
        modules = [
            module
            for name, module in list(sys.modules.items())
            if _is_users(module)
            and getattr(module, "__name__", "") == name
            and name not in registered
        ]
        for module in modules:
            cloudpickle.register_pickle_by_value(module)
        try:
            return cloudpickle.dumps(value)
        except Exception as error:
            raise pickle.PicklingError(f"this cannot be sent to a worker: {error}") from error
        finally:
            for module in modules:
                cloudpickle.unregister_pickle_by_value(module)


def class_digest(protocol: type) -> str:
    """Of a user's class, with the functions, values and modules of theirs that it uses.

    It reads the code as loaded, so it serves for a notebook's classes too.
    """
    return digest(list(_parts(protocol, {})))


def _parts(value: Any, seen: dict[int, Any]) -> Iterator[Any]:
    if value is None or isinstance(value, str | bytes | int | float | np.ndarray | np.generic):
        yield plain(value)
    elif id(value) not in seen:
        seen[id(value)] = value
        for part in _code_members(value) if isinstance(value, _CODE) else _data_members(value):
            yield from _parts(part, seen)


def _data_members(value: Any) -> Iterable[Any]:
    if isinstance(value, dict):
        return [*value, *value.values()]
    if isinstance(value, list | tuple):
        return value
    if isinstance(value, set | frozenset):
        return sorted(value, key=repr)
    if _is_users(sys.modules.get(type(value).__module__)):
        return type(value), getattr(value, "__dict__", None)
    if type(value).__name__.endswith("Namespace"):
        return [getattr(value, "__dict__", None)]
    return [inner for name in _WRAPPED if callable(inner := getattr(value, name, None))]


def _code_members(value: type | FunctionType | ModuleType | CodeType) -> Iterable[Any]:
    if isinstance(value, CodeType):
        return value.co_code, value.co_names, *value.co_consts
    if isinstance(value, FunctionType):
        if not _is_users_file(value.__code__.co_filename):
            return value.__name__, getattr(value, "__wrapped__", None)
        used = (value.__globals__.get(name) for name in _names(value.__code__))
        cells = (cell.cell_contents for cell in value.__closure__ or ())
        return value.__code__, value.__defaults__, value.__kwdefaults__, *cells, *used
    module = value if isinstance(value, ModuleType) else sys.modules.get(value.__module__)
    if not _is_users(module):
        package = sys.modules.get(getattr(module, "__name__", "").partition(".")[0])
        return value.__name__, getattr(package, "__version__", None)
    own = {key: item for key, item in vars(value).items() if key[:2] != "__" or key == "__init__"}
    return *getattr(value, "__bases__", ()), own


def _names(code: CodeType) -> list[str]:
    inner = (name for item in code.co_consts if isinstance(item, CodeType) for name in _names(item))
    return [*code.co_names, *inner]


def _users_frames(error: BaseException) -> list[traceback.FrameSummary]:
    if isinstance(error, SyntaxError) and error.filename:
        return [traceback.FrameSummary(error.filename, error.lineno, "<module>")]
    # SimPy raises a copy of a process's exception, with the original as its cause.
    if error.__cause__ and (frames := _users_frames(error.__cause__)):
        return frames
    frames = []
    for frame, line in traceback.walk_tb(error.__traceback__):
        code = frame.f_code
        # Code that was pickled or generated has a made-up file name, but its module's globals.
        made_up = code.co_filename.startswith("<")
        file = (made_up and frame.f_globals.get("__file__")) or code.co_filename
        if _is_users_file(file) and not (made_up and code.co_name.startswith("__")):
            frames.append(traceback.FrameSummary(file, line, code.co_name))
    return frames


def _is_users(module: Any) -> bool:
    """A file beside a scenario is run rather than imported, so its module is None."""
    if not isinstance(module, ModuleType):
        return module is None
    file = vars(module).get("__file__")
    return _is_users_file(file) if file else module.__name__ == "__main__"


@cache
def _is_users_file(file: str) -> bool:
    """Whether a file is neither antroute's, nor Python's, nor an installed library's."""
    path = Path(file)
    return not (
        file.startswith("<frozen")
        or path.suffix in (".pyx", ".so", ".pyd")
        or {"site-packages", "dist-packages"} & set(path.parts)
        or path.is_relative_to(PACKAGE)
        or path.is_relative_to(sysconfig.get_path("stdlib"))
    )
