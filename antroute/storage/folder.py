"""A folder of results that can be resumed and extended, but never mixed or overwritten.

It holds `manifest.json`, CSV tables, and records: NumPy archives of a JSON document and arrays.
"""

import csv
import io
import json
import os
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from importlib.metadata import distributions
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock, Timeout

from antroute.digests import code_digest
from antroute.errors import InputError

FORMAT = 2
MANIFEST, LOCK, PARTIAL = "manifest.json", ".lock", ".partial"
_PACKAGES = ("antroute", "numba", "numpy", "simpy")


class Occupied(InputError):
    """The folder holds something else, or is in use."""


@dataclass(frozen=True)
class Numbered:
    """The first of `parent`/NAME-1, NAME-2, … that is new or, with `resume`, that agrees."""

    parent: Path
    resume: bool = False


class Store:
    """An existing folder. Only the store that `writing` gives may be written to."""

    def __init__(self, folder: str | Path, brought: Iterable[str] = ()) -> None:
        self.folder, self._brought = Path(folder).resolve(), set(brought)
        if not self.folder.exists():
            raise Occupied(f"there is no folder {folder}; give the one that a command saved")
        try:
            self.manifest: dict[str, Any] = json.loads((self.folder / MANIFEST).read_bytes())
            self.format, self.kind = int(self.manifest["antroute_format"]), self.manifest["kind"]
            if self.format <= FORMAT:
                self.manifest["facts"] = dict(self.manifest["facts"])
        except (FileNotFoundError, NotADirectoryError, ValueError, KeyError, TypeError):
            raise Occupied(
                f"{folder} holds no antroute results, or their {MANIFEST} is damaged; "
                "give the folder that a command saved"
            ) from None
        if self.format > FORMAT:
            raise Occupied(f"{folder} is in format {self.format}, from a later antroute; upgrade")

    def __contains__(self, key: str) -> bool:
        return self._path(key).is_file()

    def keys(self, group: str) -> list[str]:
        """The records whose keys begin with `group/`."""
        return [f"{group}/{file.stem}" for file in sorted((self.folder / group).glob("[!.]*.npz"))]

    def document(self, key: str, *, any_name: bool = False) -> Any:
        """Unless `any_name`, a record that was saved under another key counts as damaged."""
        with self._open(key, any_name) as record:
            return json.loads(record.read("document.json"))

    def arrays(self, key: str, only: str | None = None) -> dict[str, np.ndarray]:
        with self._open(key) as record:
            return {
                name[:-4]: np.load(io.BytesIO(record.read(name)), allow_pickle=False)
                for name in record.namelist()
                if name.endswith(".npy") and only in (None, name[:-4])
            }

    def put(self, key: str, document: Any, arrays: Mapping[str, np.ndarray] | None = None) -> None:
        """Save a record, whole or not at all. Its key is a relative path, such as "runs/1"."""
        data = io.BytesIO()
        with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as record:
            record.comment = key.encode()
            record.writestr("document.json", json.dumps(document))
            for name, array in (arrays or {}).items():
                with record.open(f"{name}.npy", "w", force_zip64=True) as member:
                    np.save(member, array, allow_pickle=False)
        _replace(self._path(key), data.getvalue())

    def put_table(self, name: str, rows: Sequence[Mapping[str, Any]]) -> None:
        """Save `name`.csv, if it has rows."""
        if rows:
            text, columns = io.StringIO(), list({key: None for row in rows for key in row})
            lines: list[list[Any]] = [columns, *([row.get(c) for c in columns] for row in rows)]
            csv.writer(text).writerows(map(_spreadsheet_cell, line) for line in lines)
            _replace(self.folder / f"{name}.csv", text.getvalue().encode("utf-8-sig"))

    def drop_table(self, name: str) -> None:
        (self.folder / f"{name}.csv").unlink(missing_ok=True)

    def damaged(self, key: str) -> InputError:
        return InputError(
            f"{self._path(key)} is damaged or misnamed; "
            "delete it and repeat the command that made it"
        )

    def retract(self, names: Iterable[str]) -> None:
        """Forget the facts among these that this writer brought: no result depends on them."""
        for name in self._brought.intersection(names):
            del self.manifest["facts"][name]
        _write_manifest(self.folder, self.manifest)

    def erase(self, group: str) -> None:
        """Leave no trace of a store that has no records outside this group."""
        for key in self.keys(group):
            self._path(key).unlink()
        for folder in self.folder.iterdir():
            with suppress(OSError):  # only an empty one goes
                folder.rmdir()
        (self.folder / MANIFEST).unlink()

    def _path(self, key: str) -> Path:
        return self.folder / f"{key}.npz"

    @contextmanager
    def _open(self, key: str, any_name: bool = False) -> Iterator[zipfile.ZipFile]:
        try:
            with zipfile.ZipFile(self._path(key)) as record:
                if not any_name and record.comment not in (b"", key.encode()):
                    raise KeyError(key)
                yield record
        except (zipfile.BadZipFile, zlib.error, KeyError, ValueError, EOFError):
            raise self.damaged(key) from None


@contextmanager
def writing(
    out: str | Path | Numbered, kind: str, facts: Mapping[str, Any], name: str = "results"
) -> Iterator[Store]:
    """Open a new folder, or one whose results agree with `facts`, and keep other writers out.

    `facts` is what the results depend on, as JSON values by name. A name that the folder has not
    met extends it; one with another value is refused. The antroute code is always a fact.
    """
    facts = {"antroute's code": code_digest(), **facts}
    with ExitStack() as stack:
        if not isinstance(out, Numbered):
            store = stack.enter_context(_claim(Path(out).expanduser(), kind, facts))
        else:
            for folder in (out.parent / f"{slug(name)}-{number}" for number in count(1)):
                if out.resume or not folder.exists():
                    with suppress(Occupied):
                        store = stack.enter_context(_claim(folder, kind, facts))
                        break
        yield store


@contextmanager
def _claim(folder: Path, kind: str, facts: Mapping[str, Any]) -> Iterator[Store]:
    _merged(folder, kind, facts)  # refuse before anything is written there
    existed = folder.exists()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        held = FileLock(folder / LOCK).acquire(timeout=0)
    except Timeout:
        raise Occupied(f"another antroute is writing to {folder}; wait, or go elsewhere") from None
    except OSError as error:
        raise _unwritable(folder, error) from None
    try:
        with held:
            known = Store(folder).manifest["facts"] if (folder / MANIFEST).exists() else {}
            _write_manifest(folder, _merged(folder, kind, facts))
            yield Store(folder, brought=facts.keys() - known)
    finally:
        if not (folder / MANIFEST).exists():
            with suppress(OSError):
                (folder / LOCK).unlink(missing_ok=True)
                if not existed:
                    folder.rmdir()


def slug(name: str) -> str:
    """A user's text, made fit for a file's name."""
    return re.sub(r"[^\w-]+", "_", name)[:40].strip("_-") or "_"


def _merged(folder: Path, kind: str, facts: Mapping[str, Any]) -> dict[str, Any]:
    """The manifest that the folder should have from now on."""
    if folder.exists() and not folder.is_dir():
        raise Occupied(f"{folder} is a file; give a folder for the results")
    if not (folder / MANIFEST).exists():
        if any(not file.name.startswith(".") for file in folder.glob("*")):
            raise Occupied(f"{folder} holds other files; give a new or empty folder")
        versions = {name: found.version for name in _PACKAGES for found in distributions(name=name)}
        return {"antroute_format": FORMAT, "kind": kind, "versions": versions, "facts": facts}
    store, remedy = Store(folder), "they are left as they are, so give another folder"
    if store.kind != kind:
        raise Occupied(f"{folder} holds the results of `antroute {store.kind}`; {remedy}")
    known = store.manifest["facts"]
    if changed := [name for name, value in facts.items() if known.get(name, value) != value]:
        raise Occupied(f"{folder} holds results from before a change to {changed[0]}; {remedy}")
    return store.manifest | {"facts": known | facts}


def _write_manifest(folder: Path, manifest: Mapping[str, Any]) -> None:
    _replace(folder / MANIFEST, json.dumps(manifest, indent=2, ensure_ascii=False).encode())


def _replace(path: Path, data: bytes) -> None:
    partial = path.with_name(PARTIAL)
    try:
        path.parent.mkdir(exist_ok=True)
        try:
            with partial.open("wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise _unwritable(path, error) from None


def _unwritable(path: Path, error: OSError) -> InputError:
    return InputError(
        f"cannot write {path}: {error.strerror}; mend that and repeat the command, "
        "or give another folder"
    )


def _spreadsheet_cell(value: Any) -> Any:
    """A spreadsheet takes text that starts with a sign for a formula, but not after a quote."""
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False)
    formula = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{value}" if formula else value
