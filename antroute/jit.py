"""The compile decorators, with a disk cache that notices an edit to any imported kernel."""

import hashlib
import os
import pickle
import re
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import event, serialize
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from platformdirs import user_cache_dir

from antroute.callees import split_off_callee

Function = TypeVar("Function", bound=Callable[..., Any])

_PACKAGE = Path(__file__).parent
_IMPORT = re.compile(r"^from (antroute[\w.]*) import (\([^)]*|.*)", re.MULTILINE)


def kernel(function: Function) -> Function:
    """Compile a function on first use."""
    return _compile(function, _nrt=True, forceinline=False)


def no_alloc(function: Function) -> Function:
    """Compile a hot function without reference counts. It cannot create or return arrays."""
    return _compile(function, _nrt=False, forceinline=False)


def inline(function: Function) -> Function:
    """Like `no_alloc`, for a small function that should melt into its callers."""
    return _compile(function, _nrt=False, forceinline=True)


@contextmanager
def on_compile(notify: Callable[[], None]) -> Iterator[None]:
    """Call `notify` once, if anything inside the block has to be compiled."""
    once = cache(notify)

    class Listener(event.Listener):
        def on_start(self, _: event.Event) -> None:
            once()

        def on_end(self, _: event.Event) -> None:
            pass

    with event.install_listener("numba:compile", Listener()):
        yield


def _compile(function: Function, **options: bool) -> Function:
    common = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    compiled = cast(Any, numba.njit)(**common, **options)(function)
    file = Path(function.__code__.co_filename)
    if compiled is not function and file.is_relative_to(_PACKAGE):
        _sources_digest(file)  # now, while the files are as they were imported
        compiled._cache = _DiskCache(function)
        split_off_callee(compiled)
    return cast(Function, compiled)


class _DiskCache(NullCache):
    """A file for each compiled signature, in a folder named by all the sources involved.

    Numba's own cache looks at the function's file alone, so a caller would keep a stale callee.
    A file that cannot be read or written costs only a compilation.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh()
        with suppress(OSError, zlib.error):
            saved = zlib.decompress(self._file(signature, context.codegen()).read_bytes())
            return CompileResult._rebuild(context, *pickle.loads(saved))
        return None

    def save_overload(self, signature: Any, result: Any) -> None:
        if result.library.has_dynamic_globals:  # it holds addresses in this process
            return
        file = self._file(signature, result.codegen)
        partial = file.with_suffix(f".{os.getpid()}")
        with suppress(OSError):
            file.parent.mkdir(parents=True, exist_ok=True)
            partial.write_bytes(zlib.compress(serialize.dumps(result._reduce()), 1))
            partial.replace(file)

    def _file(self, signature: Any, codegen: Any) -> Path:
        code = self._function.__code__
        root = cast(Any, numba.config).CACHE_DIR or user_cache_dir("antroute")
        tools = sys.version, numba.__version__, np.__version__, codegen.magic_tuple()
        place = self._function.__module__, code.co_firstlineno
        variant = hashlib.sha256(repr((place, signature, tools)).encode()).hexdigest()
        return Path(root, _sources_digest(Path(code.co_filename)), f"{code.co_name}-{variant[:16]}")


@cache
def _sources_digest(file: Path) -> str:
    """Of a file, and of all the files of this package that it imports, directly or not."""
    sources = [file]
    for source in sources:
        sources += [path for path in _imports(source) if path not in sources]
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()[:16]


@cache
def _imports(file: Path) -> list[Path]:
    """The files of this package that `file` imports at its top level."""
    files = []
    for module, names in _IMPORT.findall(file.read_text(encoding="utf-8")):
        base = _PACKAGE.parent.joinpath(*module.split("."))
        files += [base.with_suffix(".py"), *(base / f"{n}.py" for n in re.findall(r"\w+", names))]
    return [path for path in files if path.is_file()]
