"""DIMACS graph files, as text (.col) and in the binary form (.col.b)."""

import re
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from antroute.errors import InputError, located
from antroute.solver.problems.graphs import GivenGraph, check_size, cut_short
from antroute.solver.problems.reading import MOST_BYTES, Line, numbers, read_lines
from antroute.tabular.files import read_bytes, unpacked

_HEADER = re.compile(r"p\s+[a-z]+\s+(\d{1,18})\s+(\d{1,18})", re.IGNORECASE)
_EDGE = re.compile(r"e\s+(\d+\s+\d+)(\s+\S+)?", re.IGNORECASE)  # a weight is ignored
_REMARKS = "cndvxCNDVX"  # comments, vertex weights and geometry


def read_dimacs(path: Path) -> GivenGraph:
    with located(path):
        data = read_bytes(path, MOST_BYTES)
    if binary := re.match(rb"\d{1,6}\n", data):
        end = binary.end() + int(binary[0])
        preamble = data[binary.end() : end].decode(errors="replace")
        size, *_ = _preamble(path, enumerate(map(str.strip, preamble.splitlines()), 2))
        edges = _unpack(path, size, np.frombuffer(data[end:], np.uint8))
    else:
        size, promised, lines = _preamble(path, read_lines(path))
        edges = _edges(path, size, lines)
        # Some headers count each edge in both directions, though it is listed in one.
        doubled = 2 * len(edges) == promised and len(np.unique(np.sort(edges), axis=0)) == len(
            edges
        )
        if len(edges) < promised and not doubled:
            raise cut_short(path, promised, len(edges), "edges")
    name = unpacked(path).name.removesuffix(".b").removesuffix(".col")
    return GivenGraph(name, edges, np.ones(len(edges)), np.ones(size))


def _preamble(path: Path, lines: Iterable[Line]) -> tuple[int, int, list[Line]]:
    """The numbers of vertices and edges, and the lines after them that are not remarks."""
    meant = ((number, text) for number, text in lines if text[:1] not in _REMARKS)
    number, text = next(meant, (0, ""))
    if not (header := _HEADER.fullmatch(text)):
        where = f"{path}, line {number}" if number else path
        raise InputError(f"{where}: expected 'p edge VERTICES EDGES', as in a DIMACS graph file")
    size, promised = int(header[1]), int(header[2])
    check_size(path, size, promised)
    return size, promised, list(meant)


def _edges(path: Path, size: int, lines: list[Line]) -> np.ndarray:
    for at, (number, text) in enumerate(lines):
        if not (edge := _EDGE.fullmatch(text)):
            raise InputError(
                f"{path}, line {number}: expected 'e VERTEX VERTEX', not {text[:40]!r}"
            )
        lines[at] = number, edge[1]
    ends = numbers(path, lines)
    for at in np.flatnonzero((ends < 1) | (ends > size)).tolist():
        raise InputError(
            f"{path}, line {lines[at // 2][0]}: there is no vertex {ends[at]:.0f}; "
            f"number them from 1 to {size}"
        )
    return ends.astype(np.int64).reshape(-1, 2) - 1


def _unpack(path: Path, size: int, data: np.ndarray) -> np.ndarray:
    """The edges of a lower triangle of bits, each row of which is padded to whole bytes."""
    starts = np.r_[0, np.cumsum(np.arange(size) // 8 + 1)]
    if len(data) != starts[-1]:
        raise InputError(
            f"{path}: {size} vertices need {starts[-1]:,} bytes of edges but {len(data):,} follow; "
            "fetch the file again, as binary"
        )
    bits = np.flatnonzero(np.unpackbits(data))
    rows = np.searchsorted(starts * 8, bits, side="right") - 1
    edges = np.column_stack([rows, bits - starts[rows] * 8])
    return edges[edges[:, 1] <= rows]
