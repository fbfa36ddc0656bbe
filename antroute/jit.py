"""The compile decorators, with a disk cache that notices an edit to any imported kernel."""

import hashlib
import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from platformdirs import user_cache_dir

Function = TypeVar("Function", bound=Callable[..., Any])

_PACKAGE = Path(__file__).parent
_IMPORT = re.compile(r"^from (antroute[\w.]*) import (\([^)]*|.*)", re.MULTILINE)


def kernel(function: Function) -> Function:
    """Compile a function on first use."""
    return _compile(function, _nrt=True, forceinline=False)


def lean(function: Function) -> Function:
    """Compile a hot function without reference counts. It cannot create or return arrays."""
    return _compile(function, _nrt=False, forceinline=False)


def inline(function: Function) -> Function:
    """Like `lean`, for a small function that should melt into its callers."""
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
    # Numba stamps a cached function with its own file alone, so a caller would keep a stale
    # callee. A folder for each digest of all the sources involved prevents that.
    config: Any = numba.config
    usual = config.CACHE_DIR
    config.CACHE_DIR = folder = _cache_folder(Path(function.__code__.co_filename), usual)
    try:
        decorate = cast(Any, numba.njit)(
            cache=bool(folder), nogil=True, error_model="numpy", no_cfunc_wrapper=True, **options
        )
        return cast(Function, decorate(function))
    finally:
        config.CACHE_DIR = usual


@cache
def _cache_folder(file: Path, root: str) -> str:
    """Where this file's kernels are cached; empty for users' code, or if nothing is writable."""
    if not file.is_relative_to(_PACKAGE):
        return ""
    sources = [file]
    for source in sources:
        sources += [path for path in _imports(source) if path not in sources]
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()
    folder = Path(root or user_cache_dir("antroute"), digest[:16])
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    return str(folder) if os.access(folder, os.W_OK) else ""


@cache
def _imports(file: Path) -> list[Path]:
    """The files of this package that `file` imports at its top level."""
    files = []
    for module, names in _IMPORT.findall(file.read_text(encoding="utf-8")):
        base = _PACKAGE.parent.joinpath(*module.split("."))
        files += [base.with_suffix(".py"), *(base / f"{n}.py" for n in re.findall(r"\w+", names))]
    return [path for path in files if path.is_file()]
