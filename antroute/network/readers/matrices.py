"""Traffic as a table: a list of pairs, perhaps over time, or a square, with names or without."""

import re
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from antroute.errors import InputError
from antroute.network.model import Network
from antroute.tabular import Sheets, Table
from antroute.tabular.fields import DATE, RATE, SOURCE, TARGET, TIME
from antroute.tabular.numerals import is_bare, is_figure, is_moment
from antroute.tabular.sheets import has_fields
from antroute.tabular.table import TOTALS

UNSTATED_PERIOD = 300.0  # s; the usual interval between measured matrices

_RATE_UNIT = re.compile(r"(?<![a-z])[kmgt]?b(?:it|yte)?s?(?:/s|ps)\b", re.IGNORECASE)
_NEGATIVE = "a rate is negative; make it zero or more"


class Entries(NamedTuple):
    """Demands, as arrays that broadcast to one shape."""

    sources: np.ndarray  # routers
    targets: np.ndarray
    rates: np.ndarray  # bit/s
    times: np.ndarray | float = 0.0  # s


def router_finder(network: Network) -> Callable[[str], int]:
    """A function from a name to its router, which forgives letter case."""
    index = {name.casefold(): router for router, name in enumerate(network.names)}
    index |= {name: router for router, name in enumerate(network.names)}

    def find(name: str) -> int:
        found = index.get(name, index.get(name.casefold()))
        return network.router(name) if found is None else found

    return find


def read_matrix(sheets: Sheets, network: Network, notes: list[str]) -> Entries:
    """The demands in a table. What was assumed is added to `notes`."""
    known = {name.casefold() for name in network.names}

    def names_routers(cells: list[str]) -> bool:
        count = sum(cell.casefold() in known for cell in cells)
        if cells[0].casefold() in known and any(is_bare(c) and c not in known for c in cells):
            return False  # a row of a list
        return count > bool(cells[0]) and 2 * count >= len(list(filter(None, cells)))

    def starts_traffic(cells: list[str]) -> bool:
        return names_routers(cells) or has_fields((SOURCE, TARGET, RATE), cells)

    size = network.size
    table = sheets.bare(lambda cells: len(cells) in (size, size**2) and all(map(is_bare, cells)))
    if table and len(table.header) in (len(table), size**2):
        entries = _unnamed(table, network)
    elif (table := sheets.headed(starts_traffic)) is not None and names_routers(table.header):
        entries = _square(table, router_finder(network), known)
    elif table is not None:
        entries = _pairs(table, router_finder(network))
    elif (table := sheets.headed(lambda cells: has_fields((SOURCE, TARGET), cells))) is not None:
        # A column may be named by its unit alone, such as Mbps.
        table.header = [f"rate {t}" if _RATE_UNIT.fullmatch(t) else t for t in table.header]
        entries = _pairs(table, router_finder(network))
    else:
        raise InputError(
            "found no traffic matrix in it; a table needs the header source,target,rate_bps, or "
            f"this network's router names along its first row and first column, or else just "
            f"{size} × {size} numbers"
        )
    notes += table.assumptions
    return entries


def _pairs(table: Table, find: Callable[[str], int]) -> Entries:
    table.select((SOURCE, TARGET, RATE), (TIME, DATE))
    if RATE not in table:
        raise InputError(
            f"no column of {', '.join(table.header):.100} gives a rate; name one like rate_mbps"
        )
    sources, targets = table.indices(SOURCE, find), table.indices(TARGET, find)
    rates = table.numbers(RATE)
    table.refuse(np.isnan(rates), "no rate; fill that in or delete the row")
    table.refuse(rates < 0, _NEGATIVE)
    if TIME not in table and len(np.unique(sources << 32 | targets)) < len(table):
        for title, cells in table.unread.items():
            timely = re.search("(?i)time|date|epoch|slot|step", title) or is_moment(cells[0])
            if timely and len(set(cells)) > 1:
                raise InputError(
                    f"pairs repeat, and {title!r} may tell periods apart; call it time, with a "
                    "unit as in time_min, or delete it to add the rates up"
                )
    return Entries(sources, targets, rates, table.times())


def _square(table: Table, find: Callable[[str], int], known: set[str]) -> Entries:
    """Rows are sources and columns are targets. The corner or a title may hold the unit."""
    for at, (title, cells) in enumerate(zip(table.header, table.columns, strict=True)):
        if title.casefold() not in known and "".join(cells[:1]).casefold() in known:
            table.move_first(at)
            break
    if table.header[0].casefold() in known:
        raise InputError(
            "a square table needs a corner cell before its router names, and a list needs the "
            "header source,target,rate_bps"
        )
    totals = TOTALS - known
    table.keep(np.array([name.lower() not in totals for name in table.columns[0]], bool))
    titled = [(at, title) for at, title in enumerate(table.header) if title.lower() not in totals]
    columns = {
        at: title
        for at, title in titled[1:]
        if title.casefold() in known or any(map(is_figure, table.columns[at]))
    }
    table.note_unread(title for at, title in titled[1:] if at not in columns)
    unit = _RATE_UNIT.search(f"{table.header[0]} {table.title}".replace("_", " "))
    rates = table.grid(list(columns), RATE, unit[0] if unit else "")
    table.refuse((rates < 0).any(axis=1), _NEGATIVE)
    sources = table.convert(table.columns[0], find).astype(np.int64)[:, None]
    targets = np.array([find(title) for title in columns.values()])
    if blanks := int((np.isnan(rates) & (sources != targets)).sum()):
        table.note(f"Pairs whose cell has no figure ({blanks}) send nothing.")
    return Entries(sources, targets, np.nan_to_num(rates))


def _unnamed(table: Table, network: Network) -> Entries:
    """A square of bare numbers, or a whole matrix on each line."""
    rates = table.grid(range(len(table.header)), RATE)
    table.refuse(np.isnan(rates).any(axis=1), "it is shorter than the first; complete it")
    table.refuse((rates < 0).any(axis=1), _NEGATIVE)
    rates = rates.reshape(-1, network.size, network.size)
    table.note(
        "The matrix names no routers, so they are taken in the topology's order: "
        f"{', '.join(network.names[:5])}{', …' * (network.size > 5)}."
    )
    if len(rates) > 1:
        table.note(f"Each line is a matrix, and is taken to last {UNSTATED_PERIOD / 60:g} min.")
    periods, sources, targets = np.indices(rates.shape, sparse=True)
    return Entries(sources, targets, rates, periods * UNSTATED_PERIOD)
