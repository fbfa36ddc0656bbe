"""DIMACS graph files, as text (.col) and in the binary form (.col.b)."""

import re
from pathlib import Path

import numpy as np

from antroute.errors import InputError
from antroute.solver.problems.graphs import GivenGraph, check_size
from antroute.solver.problems.tokens import Line, lines_of, numbers

_HEADER = re.compile(r"p\s+[a-z]+\s+(\d{1,18})\s+(\d{1,18})", re.IGNORECASE)
_EDGE = re.compile(r"e\s+(\d+\s+\d+)(\s+\S+)?", re.IGNORECASE)  # a weight is ignored
_REMARKS = "cndvxCNDVX"  # comments, vertex weights and geometry


def read_dimacs(path: Path) -> GivenGraph:
    data = path.read_bytes()
    if binary := re.match(rb"(\d{1,9})\n", data):
        start = binary.end() + int(binary[1])
        size, promised, _ = _preamble(path, lines_of(data[binary.end() : start]))
        edges = _unpack(path, size, np.frombuffer(data[start:], np.uint8))
    else:
        size, promised, lines = _preamble(path, lines_of(data))
        edges = _edges(path, size, lines)
        if len(edges) < promised:
            raise InputError(
                f"{path}: the 'p' line promises {promised:,} edges but {len(edges):,} follow; "
                "the file is cut short, or that line needs correcting"
            )
    name = path.name.removesuffix(".b").removesuffix(".col")
    return GivenGraph(name, edges, np.ones(len(edges)), np.ones(size))


def _preamble(path: Path, lines: list[Line]) -> tuple[int, int, list[Line]]:
    """The numbers of vertices and edges, and the lines after them that are not remarks."""
    stripped = ((number, text.strip()) for number, text in lines)
    lines = [(number, text) for number, text in stripped if text[:1] not in _REMARKS]
    header = _HEADER.fullmatch(lines[0][1]) if lines else None
    if not header:
        where = f"{path}, line {lines[0][0]}" if lines else path
        raise InputError(f"{where}: expected 'p edge VERTICES EDGES', as in a DIMACS graph file")
    check_size(int(header[1]), str(path))
    return int(header[1]), int(header[2]), lines[1:]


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
