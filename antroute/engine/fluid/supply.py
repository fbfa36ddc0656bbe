"""The new traffic of a step: every source's rate, averaged over the time that it is on."""

from antroute.engine.fluid.parcels import BITS, MAKEUP, PACING, PACKETS, SQUARES
from antroute.engine.fluid.state import State
from antroute.engine.senders import gather, packet_rate
from antroute.jit import inline, no_alloc


@no_alloc
def renew_supply(state: State, start: float, end: float) -> None:
    """Fill `fresh` and `offering` for a step."""
    for row in range(len(state.ends)):
        for router in range(len(state.offering)):
            state.offering[router, state.ends[row]] = 0.0
            for part in range(MAKEUP):
                state.fresh[row, router, part] = 0.0

    for index in state.senders.active[: gather(state.senders, start, end)]:
        _add(state, index, start, end)


@inline
def _add(state: State, index: int, start: float, end: float) -> None:
    senders = state.senders
    source = senders.sources[index]
    size, rate = source["bits"], packet_rate(senders, source, start, end)
    for flow in senders.flows[source["first_flow"] : source["first_flow"] + source["flows"]]:
        packets = rate * flow["share"]
        fresh = state.fresh[state.rows[flow["target"]], flow["source"]]
        fresh[BITS] += packets * size
        fresh[PACKETS] += packets
        fresh[SQUARES] += packets * size * size * (2 - source["fixed_size"])
        fresh[PACING] += packets * size * size / source["gap"] * source["fixed_gap"]
        state.offering[flow["source"], flow["target"]] += packets * size
