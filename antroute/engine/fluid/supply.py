"""The new traffic of a step: every source's rate, averaged over the time that it is on."""

import math

from antroute.engine.fluid.state import BITS, MAKEUP, PACING, PACKETS, SQUARES, State
from antroute.jit import inline, no_alloc


@no_alloc
def renew_supply(state: State, start: float, end: float) -> None:
    """Fill `fresh` and `offering` for a step, and note until when they will hold."""
    supply, sources = state.supply[0], state.sources
    while supply["opened"] < len(sources) and sources[supply["opened"]]["start"] < end:
        state.active[supply["active"]] = supply["opened"]
        supply["opened"] += 1
        supply["active"] += 1
    for row in range(len(state.ends)):
        for router in range(len(state.offering)):
            state.offering[router, state.ends[row]] = 0.0
            for part in range(MAKEUP):
                state.fresh[row, router, part] = 0.0

    change = sources[supply["opened"]]["start"] if supply["opened"] < len(sources) else math.inf
    remaining = 0
    for index in state.active[: supply["active"]]:
        source = sources[index]
        _add(state, index, (min(source["stop"], end) - max(source["start"], start)) / (end - start))
        change = min(change, source["start"] if source["start"] > start else source["stop"])
        state.active[remaining] = index
        remaining += source["stop"] > end
    supply["active"], supply["valid_until"] = remaining, change


@inline
def _add(state: State, index: int, share: float) -> None:
    source = state.sources[index]
    size = source["bits"]
    for flow in state.flows[source["first_flow"] : source["first_flow"] + source["flows"]]:
        packets = max(share, 0.0) * flow["share"] / source["gap"]
        fresh = state.fresh[state.rows[flow["target"]], flow["source"]]
        fresh[BITS] += packets * size
        fresh[PACKETS] += packets
        fresh[SQUARES] += packets * size * size * (2 - source["fixed_size"])
        fresh[PACING] += packets * size * size / source["gap"] * source["fixed_gap"]
        state.offering[flow["source"], flow["target"]] += packets * size
