"""What is known of each link, from the columns of a table or the attributes of a graph's edges."""

import re
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from antroute.errors import located
from antroute.network.draft import Link
from antroute.network.readers.speeds import labelled_speed, link_speed
from antroute.tabular import Field, Table, fields
from antroute.tabular.numerals import BLANKS
from antroute.units import kilometres, number, seconds

Units = Mapping[str, str]  # of bare numbers, by the name of their field

_SPEED = "(?:capacity|bandwidth|bw|speed)"
_ID = "(?: id| name)?"

CAPACITY = replace(fields.CAPACITY, parse=link_speed, remedy=", or set capacity_unit")
DELAY = replace(fields.DELAY, remedy=", or set delay_unit")
MEMBER_CAPACITY = replace(
    CAPACITY, name="member_capacity", titles=f"member {_SPEED}|{_SPEED} per member"
)
WEIGHT = Field("weight", "weight|cost|metric|igp", number)
LENGTH = Field("length", "(?:fib(?:re|er) )?(?:length|distance|dist)", kilometres, ("km", "mi"))
# Operators count these in hours and programs in seconds, so no bare number can be trusted.
MTBF = Field("mtbf", "mtbf|mean time between failures", seconds, ("s", "h"), lambda t: t > 0)
MTTR = replace(MTBF, name="mttr", titles="mttr|mean time to repair|repair time")
MEMBERS = Field("members", "(?:lag |bundle )?members|member count|(?:lag|bundle) size", number)
CIRCUIT = Field("circuit", f"circuit{_ID}|link (?:id|name)")
BUNDLE = Field("bundle", f"(?:bundle|lag){_ID}")
RISKS = Field("risks", rf"(?:srlg|srg|(?:shared )?risk(?: link)?(?: group)?)s?{_ID}(?: \d+)?")
DIRECTED = Field("directed", "directed")
LABEL = Field("label", "(?:edge )?label")
ZOO_SPEED = Field("raw speed", "speed raw", number)

_QUANTITIES = (DELAY, WEIGHT, LENGTH, MTBF, MTTR)
FIELDS = (
    *(CAPACITY, MEMBER_CAPACITY, *_QUANTITIES, MEMBERS),
    *(CIRCUIT, BUNDLE, RISKS, DIRECTED, LABEL, ZOO_SPEED),
)


def select(table: Table, units: Units, needs: Sequence[Field], takes: Sequence[Field]) -> None:
    """Find the columns that describe links, and any others that the caller wants."""
    for at, title in enumerate(table.header):
        if title.lower() == "weight" and set(table.columns[at]) == {"1.0"}:
            table.header[at] = ""
            if not any(WEIGHT.unit_in(other) == "" for other in table.header):
                table.note(
                    "A weight of 1.0 on every link is taken for an exporter's default and is not "
                    "read; to route by hops, call it metric."
                )
    if "capacity" in units:
        units = {**units, MEMBER_CAPACITY.name: units["capacity"]}
    table.select(needs, (*FIELDS, *takes), units)


def read(table: Table, ends: list[tuple[Hashable, Hashable]], directed: bool) -> list[Link]:
    """A link for each row. `directed` holds for the rows that do not say."""
    members = table.numbers(MEMBERS)
    odd = (members < 1) | (members > 1000) | (members % 1 > 0)
    table.refuse(odd, "give members as a whole number from 1 to 1,000")
    capacity, origins = _capacities(table, members)
    own = table.truths(DIRECTED)
    columns: dict[str, Any] = {field.name: table.numbers(field).tolist() for field in _QUANTITIES}
    columns |= {
        "capacity": capacity.tolist(),
        "capacity_origin": origins,
        "members": members.tolist(),
        "directed": np.where(np.isnan(own), directed, own == 1).tolist(),
        "circuit": list(map(_name, table.names(CIRCUIT, needed=False))),
        "bundle": list(map(_name, table.names(BUNDLE, needed=False))),
        "risks": [_risks(row) for row in zip([""] * len(table), *table.cells(RISKS), strict=True)],
    }
    links = []
    for row, pair in enumerate(ends):
        with located(table.place(row)):
            links.append(Link(*pair, **{name: values[row] for name, values in columns.items()}))
    return links


def _capacities(table: Table, members: np.ndarray) -> tuple[np.ndarray, list[str]]:
    """Each row's whole capacity, and where it came from."""
    total, each = table.numbers(CAPACITY), table.numbers(MEMBER_CAPACITY)
    table.refuse((each > 0) & np.isnan(members), "it gives a member's capacity; add `members`")
    table.refuse(
        np.abs(each * members - total) > 1e-6 * total,
        "the capacity is not that of its members together; correct one or leave it out",
    )
    if ((members > 1) & np.isnan(each) & (total > 0)).any():
        table.note("A bundle's capacity is that of all its members; member_capacity gives one's.")
    total = np.where(np.isnan(total), each * members, total)
    origins = ["read"] * len(table)
    stated = np.nan_to_num(table.numbers(ZOO_SPEED))
    labels = [at for at, title in enumerate(table.header) if LABEL.unit_in(title) == ""]
    if "LinkLabel" in table.header:
        labels = [table.header.index("LinkLabel")]
    for row in np.flatnonzero(np.isnan(total)) if labels or stated.any() else ():
        label = " ".join(table.columns[at][row] for at in labels)
        if "LinkLabel" not in table.header:  # outside the Zoo, "E1" is more likely a link's name
            label = re.sub(r"\b[ET]-?\d", "", label)
        if (speed := labelled_speed(label)) and not np.isclose(speed, stated[row]):
            total[row], origins[row] = speed, "label"
        elif stated[row]:
            total[row] = stated[row]
    return total, origins


def _name(cell: str) -> str:
    return "" if cell.lower() in BLANKS else cell


def _risks(cells: Sequence[str]) -> tuple[str, ...]:
    """Names may hold spaces, so a space separates only numbers."""
    names: list[str] = []
    for part in re.split(r"[;,|]", ";".join(map(_name, cells))):
        names += part.split() if part.replace(" ", "").isdecimal() else [part.strip(" []'\"")]
    return tuple(sorted(set(filter(None, names))))
