"""Traffic matrices: who sends how much to whom."""

import math
import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from antroute.errors import InputError, located, suggest
from antroute.network.model import Network
from antroute.network.readers import repetita
from antroute.network.readers.formats import format_of, parse_sndlib
from antroute.network.readers.matrices import Entries, read_matrix, router_finder
from antroute.tabular import Sheets, is_table
from antroute.tabular.files import read_text, unpacked
from antroute.units import bit_rate, seconds, written

Matrix: TypeAlias = str | Path | np.ndarray | Mapping[Any, Any]  # or a DataFrame

MOST_SERIES_ENTRIES = 100_000_000

_KINDS = ("uniform", "gravity", "topology")


@dataclass(frozen=True, eq=False)
class Demands:
    """One traffic matrix, or a measured series of them."""

    matrices: Sequence[np.ndarray]  # bit/s by source and target
    starts: tuple[float, ...] = (0.0,)  # s from the first
    end: float = math.inf  # s
    absolute: bool = True  # if not, the matrix is a shape that sums to 1
    assumptions: tuple[str, ...] = ()
    files: tuple[Path, ...] = ()


def load_demands(matrix: Matrix, network: Network, *, base: Path = Path()) -> Demands:
    """Read "uniform", "gravity", "topology", a file or folder under `base`, or Python data."""
    if isinstance(matrix, str) and (kind := matrix.strip().lower()) in _KINDS:
        return _own(network) if kind == "topology" else _shape(network, kind)
    if isinstance(matrix, str | Path):
        path = base / os.path.expanduser(matrix)
        if not os.path.exists(path):
            remedy = "check the path" if path.suffix else suggest(str(matrix), _KINDS)
            raise InputError(f"there is no matrix or file {str(path)!r}; {remedy}")
        with located(path):
            if path.is_dir():
                return _series(path, network)
            return replace(_read(Sheets(path), network), files=(path,))
    with located("the traffic matrix"):
        if is_table(matrix) and not _is_unlabelled(matrix, network.size):
            return _read(Sheets(matrix), network)
        if not isinstance(matrix, Mapping):
            return _single(_array(matrix, network.size), [])
        if not all(isinstance(pair, tuple) and len(pair) == 2 for pair in matrix):
            raise InputError("write it as {(source, target): bit/s}")
        listed = ((a, b, bit_rate(rate)) for (a, b), rate in matrix.items())
        return _demands(_named(listed, network), network.size, [])


def _own(network: Network) -> Demands:
    if network.demands is None or not network.demands.any():
        raise InputError(
            f'{network.name} has no demands; set matrix to "uniform", "gravity" or a file'
        )
    with located(network.name):
        return _single(network.demands.copy(), [], two_way=network.two_way_demands)


def _shape(network: Network, kind: str) -> Demands:
    mass = network.endpoints.astype(float)
    notes = []
    if kind == "gravity":
        mass *= np.bincount(network.source, network.capacity, network.size)
        notes.append("In the gravity matrix a router's mass is the total capacity of its links.")
    if silent := int((~network.endpoints).sum()):
        notes.append(f"Junctions and other transit-only nodes ({silent}) send and receive nothing.")
    matrix = np.outer(mass, mass)
    np.fill_diagonal(matrix, 0)
    if not matrix.any():
        raise InputError(f"{network.name} has no two routers that send traffic; give a matrix file")
    return Demands([matrix / matrix.sum()], absolute=False, assumptions=tuple(notes))


def _read(sheets: Sheets, network: Network) -> Demands:
    notes: list[str] = []
    match format_of(sheets.text):
        case "xml" | "sndlib":
            draft = parse_sndlib(sheets.text).draft
            entries = _named(draft.demands, network)
            return _demands(entries, network.size, notes, two_way=draft.two_way_demands)
        case "repetita demands":
            rows = repetita.read_demands(sheets.text, network.size)
            entries = _named(((network.names[a], network.names[b], r) for a, b, r in rows), network)
        case _:
            entries = read_matrix(sheets, network, notes)
    return _demands(entries, network.size, notes)


def _series(folder: Path, network: Network) -> Demands:
    """SNDlib's measured matrices, one file for each interval."""
    files = [p for p in folder.glob("[!.]*") if unpacked(p).suffix.lower() in (".xml", ".txt")]
    _check_length(len(files), network.size)
    notes: list[str] = []
    series: dict[datetime, tuple[Path, np.ndarray, str]] = {}
    for path in sorted(files):
        with located(path.name):
            if format_of(text := read_text(path)) == "table" and "readme" in path.name.lower():
                continue
            instance = parse_sndlib(text)
            if instance.time in series:
                raise InputError(f"{series[instance.time][0].name} has the same time; remove one")
            [matrix] = _dense(_named(instance.draft.demands, network), network.size, notes)
            np.fill_diagonal(matrix, 0)
            series[instance.time] = path, matrix, instance.meta.get("granularity", "")
            notes += instance.draft.assumptions
    if not any(matrix.any() for _, matrix, _ in series.values()):
        raise InputError(
            "it holds no measured traffic; fill it with SNDlib matrices (.xml or .txt)"
        )
    times = sorted(series)
    paths, matrices, granularities = zip(*map(series.get, times), strict=True)
    starts = tuple((time - times[0]).total_seconds() for time in times)
    try:
        interval = seconds(granularities[-1])
    except InputError:  # none is stated, or it is a month or a year
        interval = min(np.diff(starts), default=math.inf)
    return replace(_over_time(matrices, starts, interval, notes), files=paths)


def _over_time(
    matrices: Sequence[np.ndarray], starts: tuple[float, ...], interval: float, notes: list[str]
) -> Demands:
    if gaps := int((np.diff(starts) > 1.5 * interval).sum()):
        notes.append(f"Across gaps in the measurements ({gaps}), the matrix before them holds.")
    return Demands(matrices, starts, starts[-1] + interval, True, tuple(dict.fromkeys(notes)))


def _check_length(periods: int, size: int) -> None:
    if periods > (most := MOST_SERIES_ENTRIES // size**2):
        raise InputError(f"the limit for this network is {most:,} matrices; use a shorter period")


def _named(demands: Iterable[tuple[object, object, float]], network: Network) -> Entries:
    find, rows = router_finder(network), []
    for source, target, rate in demands:
        try:
            if not 0 <= rate < math.inf:
                raise InputError(f"the rate is {rate:g}; make it zero or more")
            rows.append((find(str(source)), find(str(target)), rate))
        except InputError as error:
            raise InputError(f"{source} to {target}: {error}") from None
    sources, targets, rates = np.reshape(rows, (-1, 3)).T
    return Entries(sources.astype(np.int64), targets.astype(np.int64), rates)


def _demands(entries: Entries, size: int, notes: list[str], *, two_way: bool = False) -> Demands:
    matrices = _dense(entries, size, notes)
    single = _single(matrices.sum(axis=0), notes, two_way=two_way)
    if len(matrices) == 1:
        return single
    matrices[:, range(size), range(size)] = 0
    starts = np.unique(entries.times) - np.min(entries.times)
    interval = float(np.diff(starts).min())
    notes.append(
        f"The {len(starts):,} matrices start with the earliest, and the traffic ends "
        f"{written(interval, 's')} after the last one starts."
    )
    return _over_time(list(matrices), tuple(starts.tolist()), interval, notes)


def _single(matrix: np.ndarray, notes: list[str], *, two_way: bool = False) -> Demands:
    if (matrix < 0).any() or not np.isfinite(matrix).all():
        raise InputError("a rate is negative or not finite; make each one zero or more")
    if matrix.trace():
        notes.append("Traffic from a router to itself crosses no link and is left out.")
        np.fill_diagonal(matrix, 0)
    if not matrix.any():
        raise InputError("it holds no traffic; give a positive rate between two routers")
    if two_way:
        matrix = matrix + matrix.T
        notes.append("SNDlib lists each of these demands one way only; it is sent both ways.")
    return Demands([matrix], assumptions=tuple(notes))


def _is_unlabelled(table: Any, size: int) -> bool:
    """Whether a DataFrame's labels merely count its rows and columns."""
    return all(list(axis) == list(range(size)) for axis in getattr(table, "axes", [()]))


def _array(matrix: Any, size: int) -> np.ndarray:
    with suppress(TypeError, ValueError):
        if (array := np.array(matrix, float)).shape == (size, size):
            return array
    raise InputError(f"give {size} × {size} numbers, in bit/s by source and target")


def _dense(entries: Entries, size: int, notes: list[str]) -> np.ndarray:
    """A matrix for each of the entries' times, in order."""
    times = np.unique(entries.times)
    _check_length(periods := max(len(times), 1), size)
    period = np.searchsorted(times, entries.times)
    places = ((period * size + entries.sources) * size + entries.targets).ravel()
    matrices = np.bincount(places, entries.rates.ravel(), periods * size**2).astype(float)
    if repeats := np.count_nonzero(entries.rates) - np.count_nonzero(matrices):
        notes.append(f"Demands that repeat a pair ({repeats}) are added up.")
    return matrices.reshape(periods, size, size)
