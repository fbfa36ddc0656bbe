"""Traffic matrices: who sends how much to whom."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

import numpy as np

from antroute.errors import InputError, suggest
from antroute.network.model import Network
from antroute.network.readers import tables
from antroute.network.readers.source import at, decode, read_bytes
from antroute.units import bit_rate

Matrix: TypeAlias = str | Path | np.ndarray | Mapping[tuple[str, str], float]
Entry: TypeAlias = tuple[str, str, str, float]  # where it stands, source, target, bit/s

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
        path = base / Path(matrix).expanduser()
        if not path.exists():
            remedy = "check the path" if path.suffix else suggest(str(matrix), _KINDS)
            raise InputError(f"there is no matrix or file {str(path)!r}; {remedy}")
        with at(path):
            return _read(path, network)
    with at("the traffic matrix"):
        notes: list[str] = []
        if isinstance(matrix, Mapping):
            if not all(isinstance(pair, tuple) and len(pair) == 2 for pair in matrix):
                raise InputError("write it as {(source, target): bit/s}")
            entries = ((f"{a} to {b}", str(a), str(b), bit_rate(v)) for (a, b), v in matrix.items())
            return _single(_dense(entries, network, notes), notes)
        return _single(_array(matrix, network), notes)


def _own(network: Network) -> Demands:
    if network.demands is None or not network.demands.any():
        raise InputError(
            f'{network.name} has no demands; set matrix to "uniform", "gravity" or a file'
        )
    with at(network.name):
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
    notes: list[str] = []
    names = {name.casefold() for name in network.names}
    entries = tables.read_matrix(decode(read_bytes(path)), lambda n: n.casefold() in names, notes)
    return _single(_dense(entries, network, notes), notes, files=(path,))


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


def _array(matrix: object, network: Network) -> np.ndarray:
    try:
        return np.array(matrix, float).reshape(network.size, network.size)
    except (TypeError, ValueError):
        size = network.size
        raise InputError(f"give {size} × {size} numbers, in bit/s by source and target") from None


def _dense(entries: Iterable[Entry], network: Network, notes: list[str]) -> np.ndarray:
    index = {name.casefold(): router for router, name in enumerate(network.names)}
    index |= {name: router for router, name in enumerate(network.names)}

    def router(name: str) -> int:
        found = index.get(name, index.get(name.casefold()))
        return network.router(name) if found is None else found

    matrix = np.zeros((network.size, network.size))
    repeats = 0
    for place, source, target, rate in entries:
        with at(place):
            pair = router(source), router(target)
            if rate < 0:
                raise InputError(f"the rate is {rate:g}; it cannot be negative")
        repeats += bool(matrix[pair] and rate)
        matrix[pair] += rate
    if repeats:
        notes.append(f"Demands that repeat a pair ({repeats}) are added up.")
    return matrix
