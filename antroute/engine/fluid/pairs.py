"""Loss and delay by pair of routers.

Traffic merges on its way, so only each destination's totals are known exactly. They are shared
among its sources by what a packet from each could expect, step by step.
"""

import numpy as np

from antroute.engine.fluid.parcels import BITS, PACKETS
from antroute.engine.fluid.state import State
from antroute.engine.plane import PAIR
from antroute.engine.ways import reached
from antroute.jit import inline, no_alloc

EFFORT = 1500  # visits to places, after which loops are followed round no further


@inline
def look_ahead(state: State, row: int, laps: int) -> None:
    """Set each source's `outlook`: a packet's chance to arrive, and its delay times that chance."""
    ways, prospects = state.ways, state.prospects
    for here in ways.order[: reached(ways)]:
        prospects[here, 0] = prospects[here, 1] = 0.0
    for _ in range(min(laps, 1 + EFFORT // (reached(ways) + 1))):
        for here in ways.order[: reached(ways)]:
            chance, delay = 1.0 * (here == state.ends[row]), 0.0
            for index in range(ways.places[here]["first"], ways.places[here]["last"]):
                leg = ways.legs[index]
                port, beyond = state.ports[leg["arc"]], prospects[leg["there"]]
                weight = leg["share"] * port["admitted"] * (1 - state.links[leg["arc"]]["loss"])
                chance += weight * beyond[0]
                delay += weight * (beyond[1] + (port["charged"] + port["late"]) * beyond[0])
            prospects[here, 0], prospects[here, 1] = chance, delay
    for router in range(len(state.born_at)):
        state.outlook[row, router, 0] = prospects[router, 0]
        state.outlook[row, router, 1] = prospects[router, 1]


@no_alloc
def add_to_pairs(state: State, elapsed: float, pairs: np.ndarray, ends: np.ndarray) -> None:
    """Add the first part of the present step to totals like `pair_totals` and `end_totals`."""
    step = state.step[0]
    if step["start"] < state.warmup or not elapsed > 0:
        return
    for row in range(len(state.ends)):
        fresh, outlook, part = (
            state.fresh[row],
            state.outlook[row],
            elapsed / (step["end"] - step["start"]),
        )
        for total in range(ends.shape[1]):
            ends[row, total] += state.end_fates[row, total] * part
        expected = 1e-300
        for router in range(len(fresh)):
            expected += fresh[router, PACKETS] * elapsed * max(1 - outlook[router, 0], 0.0)
        borne_out = min(state.end_fates[row, 1] * part / expected, 1.0)
        for router in range(len(fresh)):
            packets, own, chance = (
                fresh[router, PACKETS] * elapsed,
                pairs[row, router],
                outlook[router, 0],
            )
            lost = packets * max(1 - chance, 0.0) * borne_out
            own[0] += packets
            own[1] += fresh[router, BITS] * elapsed
            own[2] += lost
            own[3] += (packets - lost) * outlook[router, 1] / max(chance, 1e-300)


def pair_rows(state: State, now: float, delay: float) -> np.ndarray:
    """`PAIR` rows up to now. `delay` is that of all counted packets together."""
    totals, ends = state.pair_totals.copy(), state.end_totals.copy()
    add_to_pairs(state, now - float(state.step["start"][0]), totals, ends)
    sent, bits, lost, waited = np.moveaxis(totals, 2, 0)
    pairs = np.zeros(sent.shape, PAIR)
    pairs["source"], pairs["target"] = np.arange(sent.shape[1]), state.ends[:, None]
    pairs["sent"], pairs["bits"] = sent, bits
    pairs["dropped"] = _shared(ends[:, 1], lost + 1e-12 * sent)
    arrivals = np.maximum(sent - lost, 1e-12 * sent)
    pairs["delivered"] = _shared(ends[:, 0], arrivals)
    mean = np.divide(waited, arrivals, out=np.zeros_like(waited), where=arrivals > 0)
    pairs["delay"] = _shared(ends[:, 2], pairs["delivered"] * (mean + 1e-15))
    pairs["delay"] *= delay / (pairs["delay"].sum() or 1)
    return pairs.ravel()


def _shared(totals: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Each row's total, divided in proportion to its weights."""
    sums = weights.sum(axis=1, keepdims=True)
    return totals[:, None] * weights / np.where(sums > 0, sums, 1)
