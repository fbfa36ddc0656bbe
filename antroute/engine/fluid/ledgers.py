"""The running totals, which move in a straight line through each step."""

from antroute.engine.fluid.parcels import BITS, COUNTED, DELAY, FEWEST_HOPS, HOPS_LEFT, PACKETS
from antroute.engine.fluid.state import BORN, DELIVERED, Ledger, State
from antroute.jit import inline


@inline
def read(ledger: Ledger, first: int, last: int, elapsed: float) -> None:
    """Update a run of a table's numbers."""
    now, start = ledger.flat_now[first:last], ledger.flat_start[first:last]
    rate = ledger.flat_rate[first:last]
    for index in range(len(now)):
        now[index] = start[index] + rate[index] * elapsed


@inline
def carry_forward(ledger: Ledger, elapsed: float) -> None:
    for index in range(len(ledger.flat_start)):
        ledger.flat_start[index] += ledger.flat_rate[index] * elapsed


@inline
def set_rates(state: State, seconds: float) -> None:
    """Spread over a step what it did to the traffic."""
    delivered = state.fates[DELIVERED]
    for counted in range(2):
        tally = state.tally.rate[counted]
        tally["sent"] = _cohort(state, BORN, counted) / seconds
        tally["delivered"] = _cohort(state, DELIVERED, counted) / seconds
        for cause in range(DELIVERED):
            tally["dropped"][cause] = _cohort(state, cause, counted) / seconds
        share = tally["delivered"] / max(delivered[PACKETS], 1e-300)
        tally["bits"], tally["delay"] = share * delivered[BITS], share * delivered[DELAY]
        tally["hops"] = share * (state.hop_limit * delivered[PACKETS] - delivered[HOPS_LEFT])
        tally["fewest_hops"] = share * delivered[FEWEST_HOPS]
    for arc in range(len(state.ports)):
        port = state.ports[arc]
        port["present"] = (port["queued"] + port["will_queue"]) / 2 / port["size"] + port["busy"]
        state.dropped.rate[0, arc] = max(port["dropped"] - port["dropped_counted"], 0.0) / seconds
        state.dropped.rate[1, arc] = port["dropped_counted"] / seconds


@inline
def _cohort(state: State, fate: int, counted: int) -> float:
    """The packets with a fate that were born after the warm-up, or those born in it."""
    parcel = state.fates[fate]
    return parcel[COUNTED] if counted else max(parcel[PACKETS] - parcel[COUNTED], 0.0)
