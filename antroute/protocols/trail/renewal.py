"""What a router does in each round, and when an ant comes back.

Those that return a truth value say whether routes have had to be mended, which others should hear.
"""

import math

from antroute.jit import inline, no_alloc
from antroute.protocols.signalling import TICK
from antroute.protocols.trail.news import recount, take_in
from antroute.protocols.trail.pace import unrest, urge
from antroute.protocols.trail.ports import measure
from antroute.protocols.trail.table import (
    MOST_RISES,
    RESERVE,
    TrailTable,
    cost,
    deposit,
    evaporate,
    publish,
    reinforcement,
)
from antroute.record import Floats, Ints

HOLD_DOWN = 0.15  # seconds without a rise, after which a row's rises are forgotten


@no_alloc
def look_around(table: TrailTable, now: float) -> bool:
    """`measure` the ports, and mend the rows that this or the end of a hold-down calls for."""
    state = table.state[0]
    elapsed = now - state["surveyed"]
    turned, overloaded, changed = measure(table.gauge, now, elapsed)
    state["unrest"] = max(state["unrest"], unrest(table.watch, table.gauge, now, elapsed))
    state["urge"] = urge(state["unrest"], now)
    state["surveyed"], state["trouble"] = now, now if overloaded else state["trouble"]
    table.stirred[0] = now if changed else table.stirred[0]
    mended = turned
    for row in range(len(table.rows)):
        own, was_held = table.rows[row], table.rows[row]["rises"] >= MOST_RISES
        own["rises"] *= now - own["rose"] < HOLD_DOWN
        if turned or (was_held and own["rises"] == 0):
            recount(table, row, now)
            _mend(table, row)
            mended = True
    return mended


@no_alloc
def renew(table: TrailTable, rows: Ints, now: float) -> None:
    """Evaporate the trails to the destinations in `rows`, and lay more where news has come."""
    elapsed = table.elapsed[: len(rows)]
    for index in range(len(rows)):
        own = table.rows[rows[index]]
        elapsed[index], own["faded"] = now - own["faded"], now
    evaporate(table, rows, elapsed)
    reinforcement(table, rows)
    deposit(table, rows, now)


@no_alloc
def lay(table: TrailTable, row: int, port: int, arrived: bool, news: Floats, now: float) -> bool:
    """Unload a backward ant, and renew its destination's row unless that has just been done.

    Only an ant that has `arrived` at the destination can open a port, or draw pheromone to it.
    """
    mended = False
    table.fresh[row, port] |= arrived
    if (arrived or cost(table, row, port) < math.inf) and take_in(table, row, port, news):
        mended = _mend(table, row)
    if now - table.rows[row]["laid"] > TICK:
        if now - table.state[0]["surveyed"] > TICK:
            mended |= look_around(table, now)
        renew(table, table.destinations[row : row + 1], now)
    return mended


@inline
def _mend(table: TrailTable, row: int) -> bool:
    """Returns whether the row is bereft: a port that its data took has closed."""
    own = table.rows[row]
    for port in range(table.routes.shape[1]):
        own["bereft"] |= table.routes[row, port] > RESERVE and cost(table, row, port) == math.inf
    publish(table, row)
    return own["bereft"]
