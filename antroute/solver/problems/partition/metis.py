"""METIS graph files: a header, then each vertex's neighbours on a line of its own."""

import re
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array

from antroute.errors import InputError
from antroute.solver.problems.graphs import GivenGraph, check_size, cut_short
from antroute.solver.problems.reading import Line, numbers, read_lines

_HEADER = re.compile(r"(\d{1,18})\s+(\d{1,18})(?:\s+([01]{1,3})(?:\s+(\d{1,9}))?)?")


def read_metis(path: Path) -> GivenGraph:
    meant = (line for line in read_lines(path) if not line[1].startswith("%"))
    number, text = next((line for line in meant if line[1]), (0, ""))
    if not (header := _HEADER.fullmatch(text)):
        where = f"{path}, line {number}" if number else path
        raise InputError(f"{where}: expected 'VERTICES EDGES [FORMAT]', as in a METIS graph file")
    size, promised = int(header[1]), int(header[2])
    check_size(path, size, promised)
    if int(header[4] or 1) > 1:
        raise InputError(f"{path}: each vertex has {header[4]} weights; keep only one")
    # A blank line is a vertex without neighbours, unless there are enough vertices without it.
    lines = list(meant)
    filled = [line for line in lines if line[1]]
    lines = filled if len(filled) >= size else lines[:size]
    if len(lines) > size or (len(lines) < size and promised):
        raise cut_short(path, size, len(lines), "vertices")
    lines += [(number, "")] * (size - len(lines))
    arcs, weights, vertex_weights = _arcs(path, lines, (header[3] or "").zfill(3))
    _check_both_ways(path, lines, arcs, weights)
    once = arcs[:, 0] <= arcs[:, 1]
    if once.sum() < promised:
        raise cut_short(path, promised, int(once.sum()), "edges")
    return GivenGraph(path.stem, arcs[once], weights[once], vertex_weights)


def _arcs(path: Path, lines: list[Line], form: str) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Rows of a vertex and its neighbour, their weights, and the vertices' weights."""

    def refuse(vertices: np.ndarray, reason: str) -> None:
        for vertex in vertices:
            raise InputError(f"{path}, line {lines[vertex][0]}: {reason}")

    sized, weighed, stride = int(form[0]), int(form[1]), 1 + int(form[2])
    values, size, lead = numbers(path, lines), len(lines), sized + weighed
    counts = np.array([len(text.split()) for _, text in lines], np.int64)
    firsts, owners = np.cumsum(counts) - counts, np.repeat(np.arange(size), counts)
    short = (counts < lead) | ((counts - lead) % stride > 0)
    refuse(np.flatnonzero(short), f"a weight is missing; add it, or correct the format {form}")
    refuse(owners[values < 0], "a number is negative; give weights of 0 or more")
    places = np.arange(len(values)) - firsts[owners] - lead
    at = np.flatnonzero((places >= 0) & (places % stride == 0))
    tails, heads = owners[at], values[at]
    unknown = (heads < 1) | (heads > size) | (heads % 1 > 0)
    refuse(tails[unknown], f"a neighbour does not exist; number the vertices from 1 to {size}")
    weights = values[at + 1] if stride == 2 else np.ones(len(at))
    vertex_weights = values[firsts + sized] if weighed else np.ones(size)
    return np.column_stack([tails, heads.astype(np.int64) - 1]), weights, vertex_weights


def _check_both_ways(path: Path, lines: list[Line], arcs: np.ndarray, weights: np.ndarray) -> None:
    listed = csr_array((weights + 1, tuple(arcs.T)), shape=(len(lines), len(lines)))
    for vertex, other in zip(*(listed > listed.T).nonzero(), strict=True):
        raise InputError(
            f"{path}, line {lines[vertex][0]}: vertex {other + 1} does not list vertex "
            f"{vertex + 1} alike; list each edge at both ends, with one weight"
        )
