"""Time in the fluid plane: steps are solved as they begin, and read off at any moment within."""

import math

from antroute.engine import plane
from antroute.engine.fluid.solving import solve
from antroute.engine.fluid.state import (
    BITS,
    BORN,
    COUNTED,
    DELAY,
    DELIVERED,
    FATES,
    FEWEST_HOPS,
    HOPS_LEFT,
    PACKETS,
    PARCEL,
    Ledger,
    State,
)
from antroute.engine.fluid.supply import renew_supply
from antroute.engine.fluid.transport import destroy_cargo
from antroute.jit import inline, no_alloc

CONTROL_MEMORY = 0.5  # seconds over which the rate of messages is smoothed
CONTROL_GRAIN = 5e-4  # of a link's capacity: a smaller change in that rate is ignored
STEADY = 1e-10


@no_alloc
def advance(state: State, until: float) -> None:
    """Bring every meter and total to a time."""
    elapsed = reach(state, until)
    read(state.meters, 0, len(state.meters.flat_now), elapsed)
    read(state.tally, 0, len(state.tally.flat_now), elapsed)


@inline
def reach(state: State, time: float) -> float:
    """Take steps until one covers a time. Returns how far into it that is."""
    while time > state.step[0]["end"]:
        _begin_step(state, time)
    return time - state.step[0]["start"]


@inline
def read(ledger: Ledger, first: int, last: int, elapsed: float) -> None:
    """Update a run of a table's numbers."""
    now, start = ledger.flat_now[first:last], ledger.flat_start[first:last]
    rate = ledger.flat_rate[first:last]
    for index in range(len(now)):
        now[index] = start[index] + rate[index] * elapsed


@no_alloc
def lose_cargo(state: State, arc: int, now: float) -> None:
    """A failure destroys all that an arc holds. It comes at the end of a step."""
    _close_step(state)
    destroy_cargo(state, arc)
    lost = state.fates[plane.FAILURE]
    state.tally.at_start[0]["dropped"][plane.FAILURE] += lost[PACKETS] - lost[COUNTED]
    state.tally.at_start[1]["dropped"][plane.FAILURE] += lost[COUNTED]
    meter, port = state.meters.at_start[arc], state.ports[arc]
    meter["accepted"] -= max(meter["busy_until"] - now, 0.0) * state.links[arc]["capacity"]
    meter["busy_until"] = now
    port["held"] = port["queued"] = 0.0


@no_alloc
def _close_step(state: State) -> None:
    step = state.step[0]
    _carry_forward(state.meters, step["end"] - step["start"])
    _carry_forward(state.tally, step["end"] - step["start"])
    step["start"] = step["end"]


@inline
def _carry_forward(ledger: Ledger, elapsed: float) -> None:
    for index in range(len(ledger.flat_start)):
        ledger.flat_start[index] += ledger.flat_rate[index] * elapsed


@no_alloc
def _begin_step(state: State, wanted: float) -> None:
    _close_step(state)
    step, supply = state.step[0], state.senders.place[0]
    start = step["start"]
    turned = start >= state.turns[step["turn"] + 1]
    step["turn"] += turned
    # Routes change fastest just after an event, so steps start short there and then lengthen.
    since, next_turn = start - state.jolts[step["turn"]], state.turns[step["turn"] + 1]
    seconds = min(max(since / 8, state.longest_step / 16), state.longest_step)
    end = start + seconds if start + 1.5 * seconds < next_turn else next_turn

    steady = step["steady"] and not turned and end <= supply["steady_until"]
    if steady and _same_routes(state) and not _control_moved(state):
        end = max(end, min(wanted, next_turn, supply["steady_until"]))
    else:
        if end > supply["steady_until"]:
            renew_supply(state, start, end)
        _take_step(state, end - start)
    step["end"] = end
    kept = math.exp((start - end) / CONTROL_MEMORY)
    for port in state.ports:
        port["control"] *= kept
    for source in range(len(state.offering)):
        for target in range(len(state.offering)):
            state.originated[source, target] += state.offering[source, target] * (end - start)


@inline
def _same_routes(state: State) -> bool:
    differences = 0
    for end in state.ends:
        for arc in range(len(state.ports)):
            differences += state.routes[end, arc] != state.steady_routes[state.rows[end], arc]
    return differences == 0


@inline
def _control_moved(state: State) -> bool:
    """Reserve capacity for the present rate of messages. Says whether any arc's has changed."""
    moved = False
    for arc in range(len(state.ports)):
        port = state.ports[arc]
        if abs(port["control"] - port["reserved"]) > CONTROL_GRAIN * state.links[arc]["capacity"]:
            port["reserved"], moved = port["control"], True
    return moved


@inline
def _take_step(state: State, seconds: float) -> None:
    step = state.step[0]
    _control_moved(state)
    solve(state, seconds)
    _set_tally_rates(state, seconds)
    step["steady"] = _same_fates(state, seconds)
    for port in state.ports:
        change = abs(port["will_hold"] - port["held"]) + abs(port["will_queue"] - port["queued"])
        step["steady"] &= change <= STEADY * state.fates[BORN, BITS] + 1e-9
        port["held"], port["queued"] = port["will_hold"], port["will_queue"]
    step["side"] = 1 - step["side"]
    if step["steady"]:
        for row in range(len(state.ends)):
            for arc in range(len(state.ports)):
                state.steady_routes[row, arc] = state.routes[state.ends[row], arc]
        for meter in state.meters.rate:
            meter["busy_until"] = 1.0


@inline
def _set_tally_rates(state: State, seconds: float) -> None:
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


@inline
def _cohort(state: State, fate: int, counted: int) -> float:
    """The packets with a fate that were born after the warm-up, or those born in it."""
    parcel = state.fates[fate]
    return parcel[COUNTED] if counted else max(parcel[PACKETS] - parcel[COUNTED], 0.0)


@inline
def _same_fates(state: State, seconds: float) -> bool:
    """Whether the fates are the last step's, and as many counted packets end as are born."""
    born, ended = state.fates[BORN, COUNTED], 0.0
    for fate in range(BORN):
        ended += state.fates[fate, COUNTED]
    same = abs(born - ended) <= STEADY * born
    for part in range(PARCEL):
        change = total = 0.0
        for fate in range(FATES):
            rate = state.fates[fate, part] / seconds
            change, total = change + abs(rate - state.last_fates[fate, part]), total + rate
            state.last_fates[fate, part] = rate
        same &= change <= STEADY * total
    return same
