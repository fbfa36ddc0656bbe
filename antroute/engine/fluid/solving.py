"""One step's fixed point: what each arc passes on depends on what the others pass to it."""

from antroute.engine.fluid.parcels import BITS, PACING, PACKETS, SQUARES
from antroute.engine.fluid.queueing import plan_arc
from antroute.engine.fluid.state import BORN, DELIVERED, State
from antroute.engine.fluid.transport import transport
from antroute.jit import inline, no_alloc

MOST_ATTEMPTS = 8
MOST_ROUNDS = 40


@inline
def solve(state: State, seconds: float) -> None:
    """Plan each arc for the traffic expected, move the traffic, and repeat if that was far off."""
    for _ in range(MOST_ATTEMPTS):
        for arc in range(len(state.ports)):
            plan_arc(state, arc, seconds)
        transport(state, seconds)
        misplaced = 0.0
        for arc in range(len(state.ports)):
            misplaced += _revise(state, arc, seconds)
        allowed = state.tolerance * max(state.fates[BORN, BITS], state.fates[DELIVERED, BITS])
        _foresee(state, seconds, allowed / 100)
        if misplaced <= allowed:
            break
    _note_smoothing(state)


@inline
def _revise(state: State, arc: int, seconds: float) -> float:
    """Meter what an arc was offered, and plan for that. Returns the bits that this would move."""
    port, offered, meter = state.ports[arc], state.offered[arc], state.meters.rate[arc]
    bits, admitted, passed = offered[BITS], port["admitted"], _passed(state, arc)
    port["rate"] = bits / seconds
    if offered[PACKETS] > 1e-12:
        port["size"] = bits / offered[PACKETS]
        port["scatter"] = offered[SQUARES] / bits / port["size"] - 1
        port["regularity"] = min(offered[PACING] * seconds / bits / bits, 1.0)
    plan_arc(state, arc, seconds)
    port["passed"], port["owed"] = passed, _passed(state, arc) - passed

    meter["accepted"] = bits * admitted / seconds
    meter["refused"] = bits * (1 - admitted) / seconds * state.links[arc]["up"]
    meter["packets"] = offered[PACKETS] * admitted / seconds
    meter["waited"] = meter["packets"] * (port["sojourn"] - state.links[arc]["delay"])
    backlog = port["busy"] * (port["wait"] + port["quantum"]) if port["busy"] > 1e-9 else 0.0
    until = state.step[0]["start"] + seconds + backlog
    meter["busy_until"] = (until - state.meters.at_start[arc]["busy_until"]) / seconds
    return max(bits * abs(port["admitted"] - admitted), abs(port["owed"]))


@inline
def _passed(state: State, arc: int) -> float:
    """The bits that reach an arc's far end, by its present plan."""
    port = state.ports[arc]
    fresh = state.offered[arc, BITS] * port["admitted"] * port["through"]
    return (port["held"] * port["released"] + fresh) * (1 - state.links[arc]["loss"])


@no_alloc
def _foresee(state: State, seconds: float, enough: float) -> None:
    """Correct each arc's expected rate for what the revised arcs upstream will pass on.

    Otherwise every arc of a full chain would drop the same excess. This ignores destinations:
    an arc's traffic changes in proportion to all that reaches its router by other links.
    """
    for port in state.ports:
        port["change"] = port["owed"]
    for _ in range(MOST_ROUNDS):
        moved = 0.0
        for router in range(len(state.born_at)):
            arriving, change = state.born_at[router], 0.0
            for arc in range(state.first[router], state.first[router + 1]):
                inward = state.ports[state.reverse[arc]]
                arriving, change = arriving + inward["passed"], change + inward["change"]
            for arc in range(state.first[router], state.first[router + 1]):
                back = state.ports[state.reverse[arc]]
                others = max(arriving - back["passed"], state.offered[arc, BITS], 1e-300)
                extra = state.offered[arc, BITS] * max((change - back["change"]) / others, -1.0)
                moved += _expect(state, arc, seconds, extra)
        if moved <= enough:
            break


@inline
def _expect(state: State, arc: int, seconds: float, extra: float) -> float:
    """Expect `extra` bits more than were offered. Returns how far that moves the arc's output."""
    port, link = state.ports[arc], state.links[arc]
    port["rate"] = (state.offered[arc, BITS] + extra) / seconds
    spare = link["capacity"] * seconds - state.offered[arc, BITS] - port["queued"]
    prompt = max(1 - (port["sojourn"] - port["wait"]) / seconds, 0.0) * link["up"]
    change = port["owed"] + prompt * (1 - link["loss"]) * (min(extra, spare) - min(0.0, spare))
    moved, port["change"] = abs(change - port["change"]), change
    return moved


@no_alloc
def _note_smoothing(state: State) -> None:
    """Packets of one size that come by one link have already waited for each other.

    Where links merge, the queue is shorter by what each stream would have queued alone. As in
    `_foresee`, an arc is taken to draw on the other links in proportion to what they bring.
    """
    for router in range(len(state.born_at)):
        arcs, arriving = range(state.first[router], state.first[router + 1]), state.born_at[router]
        for arc in arcs:
            arriving += state.ports[state.reverse[arc]]["passed"]
        for arc in arcs:
            port, spared = state.ports[arc], 0.0
            others = max(arriving - state.ports[state.reverse[arc]]["passed"], 1e-300)
            alike, load = 1 - port["scatter"], min(port["load"], 0.999)
            if alike > 1e-6:
                for other in arcs:
                    inward = state.reverse[other]
                    pace = min(state.links[arc]["capacity"] / state.links[inward]["capacity"], 1.0)
                    share = min(state.ports[inward]["passed"] / others, 1.0) * pace * (other != arc)
                    spared += alike * share**2 * (1 - load) / (1 - share * load)
            port["smoothed"] = min(spared, 1.0)
