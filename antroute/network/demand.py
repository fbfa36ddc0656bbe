"""Traffic matrices: who sends how much to whom."""

import math
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import product
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from antroute.errors import InputError, located, suggest
from antroute.network.model import Network
from antroute.network.readers import repetita, tables
from antroute.network.readers.formats import format_of, parse_sndlib
from antroute.network.readers.source import decode, read_bytes
from antroute.units import bit_rate, seconds

Matrix: TypeAlias = str | Path | np.ndarray | Mapping[tuple[str, str], float]
Entry: TypeAlias = tuple[str, str, str, float]  # where it stands, source, target, bit/s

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
            return _series(path, network) if path.is_dir() else _read(path, network)
    with located("the traffic matrix"):
        notes: list[str] = []
        if isinstance(matrix, Mapping):
            if not all(isinstance(pair, tuple) and len(pair) == 2 for pair in matrix):
                raise InputError("write it as {(source, target): bit/s}")
            entries = _named((a, b, bit_rate(rate)) for (a, b), rate in matrix.items())
            return _single(_dense(entries, network, notes), notes)
        return _single(_array(matrix, network, notes), notes)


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


def _read(path: Path, network: Network) -> Demands:
    data = read_bytes(path)
    notes: list[str] = []
    two_way = False
    entries: Iterable[Entry]
    match format_of(data):
        case "xml" | "sndlib":
            draft = parse_sndlib(data).draft
            entries, two_way = _named(draft.demands), draft.two_way_demands
        case "repetita demands":
            rows = repetita.read_demands(decode(data), network.size)
            entries = _named((network.names[a], network.names[b], rate) for a, b, rate in rows)
        case _:
            known = {name.casefold() for name in network.names}
            entries = tables.read_matrix(decode(data), lambda name: name.casefold() in known, notes)
    return _single(_dense(entries, network, notes), notes, two_way=two_way, files=(path,))


def _series(folder: Path, network: Network) -> Demands:
    """SNDlib's measured matrices, one file for each interval."""
    files = sorted(p for p in folder.glob("[!.]*") if p.suffix.lower() in (".xml", ".txt"))
    if len(files) * network.size**2 > MOST_SERIES_ENTRIES:
        most = MOST_SERIES_ENTRIES // network.size**2
        raise InputError(f"the limit for this network is {most:,} matrices; use a shorter period")
    notes: list[str] = []
    series: dict[datetime, tuple[Path, np.ndarray, str]] = {}
    for path in files:
        with located(path.name):
            if format_of(data := read_bytes(path)) == "csv" and "readme" in path.name.lower():
                continue
            instance = parse_sndlib(data)
            if instance.time in series:
                raise InputError(f"{series[instance.time][0].name} has the same time; remove one")
            matrix = _dense(_named(instance.draft.demands), network, notes)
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
    steps = np.diff(starts)
    try:
        interval = seconds(granularities[-1])
    except InputError:  # none is stated, or it is a month or a year
        interval = min(steps, default=math.inf)
    if gaps := int((steps > 1.5 * interval).sum()):
        notes.append(f"Across gaps in the measurements ({gaps}), the matrix before them holds.")
    return Demands(
        matrices, starts, starts[-1] + interval, True, tuple(dict.fromkeys(notes)), paths
    )


def _named(demands: Iterable[tuple[object, object, float]]) -> Iterator[Entry]:
    return ((f"{a} to {b}", str(a), str(b), rate) for a, b, rate in demands)


def _single(
    matrix: np.ndarray, notes: list[str], *, two_way: bool = False, files: tuple[Path, ...] = ()
) -> Demands:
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
    return Demands([matrix], assumptions=tuple(notes), files=files)


def _array(matrix: Any, network: Network, notes: list[str]) -> np.ndarray:
    """A pandas table is read by its labels, unless those merely count its rows and columns."""
    size = network.size
    try:
        array = np.array(matrix, float)
    except (TypeError, ValueError):
        array = np.empty(0)
    axes = [list(axis) for axis in getattr(matrix, "axes", ())]
    if array.ndim == 2 and any(axis != list(range(size)) for axis in axes):
        cells = zip(product(*axes), array.ravel().tolist(), strict=True)
        return _dense(_named((*pair, rate) for pair, rate in cells), network, notes)
    if array.shape != (size, size):
        raise InputError(f"give {size} × {size} numbers, in bit/s by source and target")
    return array


def _dense(entries: Iterable[Entry], network: Network, notes: list[str]) -> np.ndarray:
    index = {name.casefold(): router for router, name in enumerate(network.names)}
    index |= {name: router for router, name in enumerate(network.names)}
    matrix = np.zeros((network.size, network.size))
    repeats = 0
    for place, source, target, rate in entries:
        if not (source in index and target in index and 0 <= rate < math.inf):
            with located(place):
                for name in source, target:
                    found = index.get(name, index.get(name.casefold()))
                    index[name] = network.router(name) if found is None else found
                if not 0 <= rate < math.inf:
                    raise InputError(f"the rate is {rate:g}; make it zero or more")
        pair = index[source], index[target]
        repeats += bool(matrix[pair] and rate)
        matrix[pair] += rate
    if repeats:
        notes.append(f"Demands that repeat a pair ({repeats}) are added up.")
    return matrix
