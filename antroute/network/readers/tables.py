"""A topology as a table: a list of links, with a header or without, or an adjacency matrix."""

import math
import re
from functools import partial

import numpy as np

from antroute.errors import InputError
from antroute.network.draft import Draft, Node, check_size
from antroute.network.readers import links
from antroute.network.readers.spelling import check_spelling
from antroute.tabular import Field, Sheets, Table
from antroute.tabular.fields import LATITUDE, LONGITUDE, RATE, SOURCE, TARGET
from antroute.tabular.numerals import is_bare, is_figure
from antroute.tabular.sheets import has_fields
from antroute.units import number

_ENDS = (SOURCE, TARGET)
_PLACES = {
    end: [
        Field(
            f"{end.name} {axis.name}",
            f"{end.titles} {axis.titles}|{axis.titles} {end.titles}",
            number,
            thousands=False,
        )
        for axis in (LONGITUDE, LATITUDE)
    ]
    for end in _ENDS
}
_NOT_ZERO = Field("link", "", lambda cell: bool(re.match(r"[^1-9eE]*[1-9]", str(cell))))
_ROCKETFUEL = {"latencies.intra": "delay_ms", "weights.intra": "metric"}
_HEADER = "a header such as source,target,capacity_mbps,delay_ms"


def read_links(sheets: Sheets, name: str, units: links.Units) -> Draft:
    """The topology in the table that is called `name`."""
    third = next((title for ending, title in _ROCKETFUEL.items() if name.endswith(ending)), "")
    if third and (
        table := sheets.bare(lambda cells: len(cells) == 3 and all(cells) and is_bare(cells[2]))
    ):
        table.header = ["source", "target", third]
        return _draft(table, units, directed=True)
    if table := sheets.square():
        return _adjacency(table, units)
    draft = _draft(_link_list(sheets), units)
    draft.pair_if_mirrored()
    rows = {(link.source, link.target) for link in draft.links if not link.directed}
    if both := sum((b, a) in rows for a, b in rows if a != b) // 2:
        draft.assumptions.append(
            f"Each row is a duplex link, so pairs listed both ways ({both}) have parallel links."
        )
    return draft


def _link_list(sheets: Sheets) -> Table:
    has_ends = partial(has_fields, _ENDS)
    # A workbook may hold the traffic too, on a sheet with the same first columns.
    table = sheets.headed(lambda titles: has_ends(titles) and not has_fields([RATE], titles))
    if table is not None or (table := sheets.headed(has_ends)) is not None:
        known = [t for t in table.header if any(has_fields([f], [t]) for f in _ENDS + links.FIELDS)]
        names = {cell for cells in table.columns for cell in cells} | set(table.title.split())
        if any(len(title) > 1 for title in known) or not names & set(known):
            return table
        if table.separator != " ":
            raise InputError(
                f"{table.separator.join(table.header)!r} may be a header or a link between "
                f"{' and '.join(known)}; start the file with {_HEADER}"
            )
    table = sheets.bare(lambda cells: len(cells) == 2 and all(cells))
    # An unknown header would name two routers that occur nowhere else.
    if table and any(c[0] in table.columns[0][1:] + table.columns[1][1:] for c in table.columns):
        table.header = ["source", "target"]
        table.note("There is no header, so each line is read as the two ends of a link.")
        return table
    if sheets.bare(lambda cells: len(cells) > 2 and all(map(is_figure, cells[2:]))):
        raise InputError(f"nothing says what its figures are; start the file with {_HEADER}")
    raise InputError(
        "found no topology in it; use GML, GraphML, DOT, node-link JSON, SNDlib, REPETITA, or a "
        f"table that names each link's ends in {_HEADER}"
    )


def _draft(table: Table, units: links.Units, directed: bool = False) -> Draft:
    check_size(0, len(table) / 2)  # the rows may be directions
    links.select(table, units, _ENDS, [field for axes in _PLACES.values() for field in axes])
    sources, targets = map(table.names, _ENDS)
    draft = Draft(geographic=True)
    places = [np.transpose([table.numbers(axis) for axis in _PLACES[e]]).tolist() for e in _ENDS]
    for row, ends in enumerate(zip(sources, targets, strict=True)):
        for name, place in zip(ends, places, strict=True):  # one row is enough to place a router
            known = draft.nodes.setdefault(name, node := Node(name, *place[row]))
            if math.hypot(known.x - node.x, known.y - node.y) > 0.1:
                raise table.error(
                    row, f"an earlier row puts {name!r} elsewhere; make its coordinates agree"
                )
            if math.isnan(known.x + known.y):
                draft.nodes[name] = node
    check_size(len(draft.nodes), 0)
    draft.links = links.read(table, list(zip(sources, targets, strict=True)), directed)
    draft.assumptions += check_spelling(sources + targets) + table.assumptions
    return draft


def _adjacency(table: Table, units: links.Units) -> Draft:
    """Each figure other than 0 is a link. The corner cell says what the figures are."""
    check_size(len(table), 0)
    corner, *names = table.header
    rows, columns = np.nonzero(table.grid(range(1, len(table.header)), _NOT_ZERO) > 0)
    check_size(0, len(rows) / 2)
    cells = [table.columns[column + 1][row] for row, column in zip(rows, columns, strict=True)]
    header, listed = ["source", "target"], [[names[at] for at in end] for end in (rows, columns)]
    quantities = links.CAPACITY, links.DELAY, links.WEIGHT, links.LENGTH
    if any(has_fields([field], [corner]) for field in quantities):
        header, listed = [*header, corner], [*listed, cells]
    elif not all(re.fullmatch(r"1([.,]0*)?", cell) for cell in cells):
        raise InputError(
            "it is a square table, but nothing says what its figures are; write capacity_mbps, "
            "delay_ms, length_km or metric in its corner cell, or use only 0 and 1"
        )
    lines = [table.lines[row] for row in rows.tolist()]
    draft = _draft(
        Table(header, listed, lines, word=table.word, separator=table.separator), units, True
    )
    draft.nodes = {name: Node(name) for name in names}
    draft.assumptions += table.assumptions
    return draft
