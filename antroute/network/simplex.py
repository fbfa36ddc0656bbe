"""The least peak utilisation exactly, as a linear programme over the arcs that matter."""

import highspy
import numpy as np

from antroute.network.flows import Flow
from antroute.network.paths import ecmp_toward

_EXACT = 1e-9


def polish(flow: Flow, room: np.ndarray, lower: float, upper: float) -> tuple[float, float]:
    """Narrow two bounds on the least peak, from a nearly optimal flow. Dead arcs have no room.

    Each destination starts with the arcs that it uses now, and gains those of its shortest paths
    under the dual prices until there are none to gain or the bounds meet. Nothing is taken on the
    solver's word: both bounds are worked out afresh from its flows and prices.
    """
    network, count = flow.network, len(flow.ends)
    alive = room > 0
    # Rows: each arc's utilisation, in units of the upper bound, then each destination's routers.
    scale = 1 / flow.load.max()
    share = 1 / np.where(alive, room * upper * scale, np.inf)
    supply = flow.demand * scale
    least = supply.copy()
    least[np.arange(count), flow.ends] = -np.inf
    solver = highspy.Highs()
    solver.setOptionValue("output_flag", False)
    for option in ("primal_feasibility_tolerance", "dual_feasibility_tolerance"):
        solver.setOptionValue(option, _EXACT)
    least = np.r_[np.full(network.arcs, -np.inf), least.ravel()]
    most = np.r_[np.zeros(network.arcs), supply.ravel()]
    none = np.empty(0, np.int32)
    solver.addRows(len(least), least, most, 0, none, none, np.empty(0))
    solver.addCol(1, 0, np.inf, network.arcs, np.arange(network.arcs), -np.ones(network.arcs))

    known = np.zeros_like(flow.flow, bool)
    fresh = flow.flow > 0
    columns = np.empty((2, 0), int)  # the destination and arc of each
    while fresh.any():
        known |= fresh
        end, arc = np.nonzero(fresh)
        columns = np.c_[columns, [end, arc]]
        start = network.arcs + network.size * end
        rows = np.c_[arc, start + network.source[arc], start + network.target[arc]].ravel()
        zeros = np.zeros(len(arc))
        values = np.c_[share[arc], zeros + 1, zeros - 1].ravel()
        starts = np.arange(0, len(rows), 3)
        solver.addCols(len(arc), zeros, zeros, zeros + np.inf, len(rows), starts, rows, values)
        solver.run()
        if solver.getModelStatus() != highspy.HighsModelStatus.kOptimal:
            break
        solution = solver.getSolution()
        carried = np.maximum(solution.col_value[1:], 0) / scale
        upper = min(upper, _peak(flow, room, columns, carried))
        prices = np.maximum(-np.array(solution.row_dual[: network.arcs]), 0) * share
        lower = max(lower, flow.cheapest(np.where(alive, prices, np.inf)) / (prices @ room))
        if upper <= lower * (1 + _EXACT):
            break
        # The small extra cost breaks ties toward few hops.
        costs = np.where(alive, prices + 1e-10 * prices.max(), np.inf)
        fresh = (ecmp_toward(network, costs, flow.ends)[0] > 0) & ~known
    return lower, upper


def _peak(flow: Flow, room: np.ndarray, columns: np.ndarray, carried: np.ndarray) -> float:
    """The peak of these flows, if whatever they leave behind had to cross every arc."""
    network, left, (end, arc) = flow.network, flow.demand.copy(), columns
    np.add.at(left, (end, network.source[arc]), -carried)
    np.add.at(left, (end, network.target[arc]), carried)
    left[np.arange(len(left)), flow.ends] = 0
    load = np.bincount(arc, carried, network.arcs) + np.maximum(left, 0).sum()
    return float((load[room > 0] / room[room > 0]).max())
