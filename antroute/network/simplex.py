"""The least peak utilisation exactly, as a linear programme over the arcs that matter."""

import highspy
import numpy as np

from antroute.network.flows import Flow
from antroute.network.paths import ecmp_toward

_EXACT = 1e-9


def polish(flow: Flow, room: np.ndarray, lower: float) -> float:
    """The least peak, given a nearly optimal flow and a lower bound. Dead arcs have no room.

    Each destination starts with the arcs that it uses now, and gains those of its shortest paths
    under the dual prices until there are none to gain or the bounds meet.
    """
    network, count = flow.network, len(flow.ends)
    alive = room > 0
    # Rows: each arc's utilisation, in units of the lower bound, then each destination's routers.
    scale = 1 / flow.load.max()
    share = 1 / np.where(alive, room * lower * scale, np.inf)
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
    peak, bound = np.inf, lower
    while fresh.any():
        known |= fresh
        end, arc = np.nonzero(fresh)
        start = network.arcs + network.size * end
        rows = np.c_[arc, start + network.source[arc], start + network.target[arc]].ravel()
        zeros = np.zeros(len(arc))
        values = np.c_[share[arc], zeros + 1, zeros - 1].ravel()
        starts = np.arange(0, len(rows), 3)
        solver.addCols(len(arc), zeros, zeros, zeros + np.inf, len(rows), starts, rows, values)
        solver.run()
        if solver.getModelStatus() != highspy.HighsModelStatus.kOptimal:
            return bound  # the solver gave up, but this bound holds
        peak = solver.getObjectiveValue() * lower
        prices = np.maximum(-np.array(solver.getSolution().row_dual[: network.arcs]), 0) * share
        bound = max(bound, flow.cheapest(np.where(alive, prices, np.inf)) / (prices @ room))
        if peak <= bound * (1 + _EXACT):
            break
        # The small extra cost breaks ties toward few hops.
        costs = np.where(alive, prices + 1e-10 * prices.max(), np.inf)
        fresh = (ecmp_toward(network, costs, flow.ends)[0] > 0) & ~known
    return peak
