"""Time in the fluid plane: steps are solved as they begin, and read off at any moment within.

Steps lengthen while little changes. None knows what is coming: it is cut short when routes, links
or traffic change. So the steps do not depend on when a run is read, or on what was planned.
"""

import math

from antroute import pheromone
from antroute.engine import plane
from antroute.engine.fluid.ledgers import carry_forward, read, set_rates
from antroute.engine.fluid.pairs import add_to_pairs
from antroute.engine.fluid.parcels import COUNTED, PACKETS
from antroute.engine.fluid.solving import solve
from antroute.engine.fluid.state import State
from antroute.engine.fluid.supply import renew_supply
from antroute.engine.fluid.transport import destroy_cargo, rewind_cargo
from antroute.engine.fluid.waiting import note_waiting
from antroute.engine.forwarding import ways_on
from antroute.jit import inline, no_alloc

CONTROL_MEMORY = 0.5  # seconds over which the rate of messages is smoothed
CONTROL_GRAIN = 5e-4  # of a link's capacity: a smaller change in that rate is ignored
CALM, RESTLESS = 0.01, 0.04  # a step's change to what an arc holds, as a share of all it could
SMALL_SHIFT = 0.01  # a change of routes that moves a smaller share of traffic may wait
PATIENCE, MOST_PATIENCE = 0.25, 2.0  # seconds for which it may, and for which a far smaller one may


@no_alloc
def advance(state: State, until: float) -> None:
    """Bring every meter and total to a time."""
    elapsed = reach(state, until)
    read(state.meters, 0, len(state.meters.flat_now), elapsed)
    read(state.tally, 0, len(state.tally.flat_now), elapsed)
    read(state.dropped, 0, len(state.dropped.flat_now), elapsed)


@inline
def reach(state: State, time: float) -> float:
    """Take steps until one covers a time. Returns how far into it that is."""
    while time > state.step[0]["checked"]:
        _go_on(state, time)
    return time - state.step[0]["start"]


@no_alloc
def interrupt(state: State, now: float, abrupt: bool) -> None:
    """End the present step now, since something is about to change."""
    step = state.step[0]
    _end_step(state, now)
    step["jolted"] = now if abrupt else step["jolted"]


@no_alloc
def lose_cargo(state: State, arc: int, now: float) -> None:
    """A failure destroys all that an arc holds. It follows an interruption."""
    destroy_cargo(state, arc)
    lost = state.fates[plane.FAILURE]
    for counted in range(2):
        packets = lost[COUNTED] if counted else lost[PACKETS] - lost[COUNTED]
        state.tally.at_start[counted]["dropped"][plane.FAILURE] += packets
        state.dropped.at_start[counted, arc] += packets
    meter, port = state.meters.at_start[arc], state.ports[arc]
    meter["accepted"] -= max(meter["busy_until"] - now, 0.0) * state.links[arc]["capacity"]
    meter["busy_until"] = now
    port["held"] = port["queued"] = port["late_on_wire"] = 0.0


@no_alloc
def _go_on(state: State, wanted: float) -> None:
    """Go on from the last check, in this step or a new one, to the check that covers `wanted`."""
    step, now = state.step[0], state.step[0]["checked"]
    if now < step["limit"]:
        shift = math.inf if step["disturbed"] else _route_shift(state)
        if shift > 0:
            patience = min(PATIENCE * SMALL_SHIFT / shift, MOST_PATIENCE) * (shift < SMALL_SHIFT)
            step["limit"] = min(step["limit"], max(step["start"] + patience, now))
            step["growth"] *= shift < SMALL_SHIFT
    if now >= step["limit"]:
        _end_step(state, now)
        _begin_step(state, now)
    checks = math.floor(wanted / state.usual_step)
    checks += checks * state.usual_step < wanted
    step["checked"] = min(max(checks * state.usual_step, wanted), step["limit"])
    _originate(state, step["checked"] - step["start"])


@inline
def _begin_step(state: State, start: float) -> None:
    step, supply, usual = state.step[0], state.senders.place[0], state.usual_step
    while state.turns[step["turn"]] <= start:
        step["turn"] += 1
        step["length"] = usual
    step["limit"] = state.turns[step["turn"]]
    # Routes change fastest just after an event, so steps start short there.
    short = min(max((start - step["jolted"]) / 8, usual / 16), usual)
    soon = min(start + short, step["limit"])
    if soon > supply["steady_until"]:
        renew_supply(state, start, soon)
    changing = max(supply["steady_until"], soon)
    seconds = (
        short if short < usual or supply["steady_until"] < soon else max(step["length"], usual)
    )
    for arc in range(len(state.ports)):
        port = state.ports[arc]
        if abs(port["control"] - port["reserved"]) > CONTROL_GRAIN * state.links[arc]["capacity"]:
            port["reserved"] = port["control"]
    while True:
        step["end"] = start + seconds
        solve(state, seconds)
        unrest = _unrest(state)
        if unrest < RESTLESS or seconds <= usual:
            break
        seconds = max(seconds * min(CALM / unrest, 1 / 16), usual)
    step["growth"] = 2.0 if unrest < CALM else 1.0 if unrest < RESTLESS / 2 else 0.5
    step["limit"], step["disturbed"] = min(step["limit"], step["end"], changing), False
    set_rates(state, seconds)
    for row in range(len(state.ends)):
        routes, solved = state.routes[state.ends[row]], state.solved_routes[row]
        for arc in range(len(solved)):
            solved[arc] = routes[arc]


@no_alloc
def _end_step(state: State, now: float) -> None:
    """Make the state at `now` the one that the next step starts from."""
    step, elapsed = state.step[0], now - state.step[0]["start"]
    if elapsed > 0:
        done = min(elapsed / (step["end"] - step["start"]), 1.0)
        if done < 1 - 1e-12:
            rewind_cargo(state, done)
        step["side"], step["length"] = 1 - step["side"], step["growth"] * elapsed
        kept = pheromone.retention(1 / CONTROL_MEMORY, elapsed)
        for arc in range(len(state.ports)):
            port = state.ports[arc]
            port["held"] += done * (port["will_hold"] - port["held"])
            port["queued"] += done * (port["will_queue"] - port["queued"])
            port["control"] = pheromone.faded(port["control"], kept, port["signalled"] / elapsed)
            port["signalled"], port["late_on_wire"] = 0.0, port["late"]
            port["occupied"] += port["present"] * elapsed
            note_waiting(state, arc, state.meters.rate[arc]["accepted"] * elapsed, now)
        carry_forward(state.meters, elapsed)
        carry_forward(state.tally, elapsed)
        carry_forward(state.dropped, elapsed)
        add_to_pairs(state, elapsed, state.pair_totals, state.end_totals)
        _originate(state, elapsed)
        for source in range(len(state.offering)):
            for target in range(len(state.offering)):
                state.originated_before[source, target] = state.originated[source, target]
    step["start"] = step["end"] = step["limit"] = step["checked"] = now


@no_alloc
def _originate(state: State, elapsed: float) -> None:
    for source in range(len(state.offering)):
        now, before = state.originated[source], state.originated_before[source]
        offering = state.offering[source]
        for target in range(len(now)):
            now[target] = before[target] + offering[target] * elapsed


@inline
def _unrest(state: State) -> float:
    """The most that this step changes what any arc holds, as a share of what it would when busy."""
    most = 0.0
    for arc in range(len(state.ports)):
        port, link = state.ports[arc], state.links[arc]
        if link["up"]:
            change = abs(port["will_hold"] - port["held"])
            most = max(most, change / (link["capacity"] * port["sojourn"]))
    return most


@inline
def _route_shift(state: State) -> float:
    """About the most traffic that changes to the routes would move to or from any one arc.

    It is a share of what that arc or the busiest can carry, and infinite if it is losing traffic.
    """
    busiest = 1e-100
    for port in state.ports:
        port["shift"], busiest = 0.0, max(busiest, port["rate"])
    for row in range(len(state.ends)):
        routes, solved, differences = state.routes[state.ends[row]], state.solved_routes[row], 0
        for arc in range(len(solved)):
            differences += routes[arc] != solved[arc]
        for router in range(len(state.born_at) if differences else 0):
            passing = state.passing[row, router]
            if passing > 0:
                first, last = state.first[router], state.first[router + 1]
                rate = passing / max(ways_on(solved, first, last, -1)[0], 1e-100)
                for arc in range(first, last):
                    state.ports[arc]["shift"] += rate * abs(routes[arc] - solved[arc])
    most = 0.0
    for arc in range(len(state.ports)):
        port, link = state.ports[arc], state.links[arc]
        if port["shift"] > 0:
            losing = port["admitted"] < 0.999 or link["loss"] > 0
            most = math.inf if losing else max(most, port["shift"] / min(link["capacity"], busiest))
    return most
