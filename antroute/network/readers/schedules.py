"""A table of the values that links take over time."""

from collections import defaultdict
from typing import Any

import numpy as np

from antroute import units
from antroute.errors import InputError
from antroute.network.model import Network
from antroute.network.schedule import ROW
from antroute.tabular import Field, Table, read_table
from antroute.tabular.fields import CAPACITY, DATE, DELAY, SOURCE, TARGET, TIME

UP = Field("up", "(?:is )?up|state|status")
PARALLEL = Field("parallel", "parallel", units.share)


def read_schedule(source: Any, network: Network) -> tuple[np.ndarray, list[str]]:
    """The `ROW`s of a file, a DataFrame or a dictionary of arrays, and what was assumed of it."""
    table = read_table(
        source, needs=(TIME, SOURCE, TARGET), takes=(DATE, DELAY, CAPACITY, UP, PARALLEL)
    )
    if not any(field in table for field in (DELAY, CAPACITY, UP)):
        raise InputError("it changes nothing; add a column named delay, capacity or up")
    if not len(table):
        raise InputError("it has no rows; add some, or leave the schedule out")
    rows = np.zeros(len(table), ROW)
    rows["time"], rows["link"], rows["up"] = table.times(), _links(table, network), table.truths(UP)
    rows["capacity"], rows["delay"] = table.numbers(CAPACITY), table.numbers(DELAY)
    for field in "time", "capacity", "delay":
        wrong = (rows[field] < 0) | np.isinf(rows[field])
        table.refuse(wrong, f"the {field} is negative or infinite; correct it")
    rows["capacity"][(rows["capacity"] == 0) & (rows["up"] == 0)] = np.nan
    table.refuse(rows["capacity"] == 0, "the capacity is 0; to close a link, set `up` to false")
    _refuse_clashes(table, rows)
    return rows, table.assumptions


def _links(table: Table, network: Network) -> np.ndarray:
    """Each row's place in `Network.links`."""
    parallels = defaultdict(list)
    for link, arc in enumerate(network.links.tolist()):
        low, high = sorted([network.source[arc], network.target[arc]])
        parallels[low * network.size + high].append(link)
    ends = [table.indices(field, network.router) for field in (SOURCE, TARGET)]
    pairs, places = np.unique(
        np.minimum(*ends) * network.size + np.maximum(*ends), return_inverse=True
    )
    named = [parallels[pair] for pair in pairs.tolist()]
    counts = np.array(list(map(len, named)), int)
    table.refuse(counts[places] == 0, "no link joins these routers; add it to the topology")
    which = table.numbers(PARALLEL)
    if (np.isnan(which) & (counts[places] > 1)).any():
        table.note("Of parallel links, a schedule means the first; its `parallel` names others.")
    which = np.nan_to_num(which, nan=1)
    wrong = (which < 1) | (which > counts[places]) | (which % 1 > 0)
    table.refuse(wrong, "these routers have no such parallel link; count them from 1")
    links = np.array([link for own in named for link in own], int)
    return links[(np.cumsum(counts) - counts)[places] + which.astype(int) - 1]


def _refuse_clashes(table: Table, rows: np.ndarray) -> None:
    for field in "up", "capacity", "delay":
        given = np.flatnonzero(~np.isnan(rows[field]))
        given = given[np.lexsort((rows["time"][given], rows["link"][given]))]
        these, those = rows[given[1:]], rows[given[:-1]]
        clash = (these["link"] == those["link"]) & (these["time"] == those["time"])
        if (clash := clash & (these[field] != those[field])).any():
            earlier, later = given[clash.argmax() :][:2]
            raise table.error(
                later,
                f"{table.place(earlier)} gives this link another {field} at the same time, and a "
                "row sets both directions; keep one",
            )
