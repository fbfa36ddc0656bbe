"""Moves a step's traffic through the tables, one destination at a time and upstream first.

Each arc admits, holds and passes on the shares that were planned for it, so traffic may cross many
arcs in one step. Nothing is created or lost, whatever those shares are.
"""

import numpy as np

from antroute.engine import plane
from antroute.engine.fluid.pairs import look_ahead
from antroute.engine.fluid.state import (
    BITS,
    BORN,
    COUNTED,
    DELAY,
    DELIVERED,
    FATES,
    FEWEST_HOPS,
    HOPS_LEFT,
    MAKEUP,
    PACKETS,
    PARCEL,
    State,
)
from antroute.engine.forwarding import sort_upstream_first, ways_on
from antroute.jit import inline, no_alloc

NEGLIGIBLE = 1e-18  # packets
UNFINISHED = 1e-3  # the share of a step's traffic whose next lap of a loop may wait for the next
MOST_LAPS = 32


@no_alloc
def transport(state: State, seconds: float) -> None:
    """Fill the other side of `cargo`, `offered`, `born_at`, `fates` and each port's `will_hold`."""
    for fate in range(FATES):
        _clear(state.fates[fate])
    for arc in range(len(state.ports)):
        port = state.ports[arc]
        port["will_hold"] = port["held"] * (1 - port["released"])
        port["dropped"] = port["dropped_counted"] = 0.0
        for part in range(MAKEUP):
            state.offered[arc, part] = 0.0
    for router in range(len(state.born_at)):
        state.born_at[router] = 0.0
    for row in range(len(state.ends)):
        dropped = _counted_drops(state)
        sort_upstream_first(state.ordering, state.routes[state.ends[row]], state.ends[row])
        _release(state, row)
        _originate(state, row, seconds)
        total = left = _take_stock(state, row)
        laps = 0
        while left > 0:
            laps += 1
            onward = 1.0 if left > UNFINISHED * total and laps < MOST_LAPS else 0.0
            _lap(state, row, onward, seconds)
            left = _take_stock(state, row)
        _deliver(state, row)
        state.end_fates[row, 1] = _counted_drops(state) - dropped
        if state.step[0]["start"] >= state.warmup:
            look_ahead(state, row, max(laps - 1, 1))


@no_alloc
def destroy_cargo(state: State, arc: int) -> None:
    """Make all that an arc holds the only one of the `fates`."""
    side = state.step[0]["side"]
    for fate in range(FATES):
        _clear(state.fates[fate])
    for row in range(len(state.ends)):
        if state.laden[side, row, arc]:
            _move(state.cargo[side, row, arc], 1.0, state.fates[plane.FAILURE])
            state.end_totals[row, 1] += state.cargo[side, row, arc, COUNTED]
            state.laden[side, row, arc] = False


@no_alloc
def rewind_cargo(state: State, done: float) -> None:
    """Make the other side of `cargo` what it is when only the share `done` of the step is over."""
    side = state.step[0]["side"]
    for row in range(len(state.ends)):
        for arc in range(len(state.ports)):
            if state.laden[1 - side, row, arc]:
                for part in range(PARCEL):
                    state.cargo[1 - side, row, arc, part] *= done
            if state.laden[side, row, arc]:
                _hold(state, row, arc, state.cargo[side, row, arc], 1 - done)


@inline
def _release(state: State, row: int) -> None:
    """Let each arc's cargo arrive or stay."""
    side = state.step[0]["side"]
    for arc in range(len(state.ports)):
        state.laden[1 - side, row, arc] = False
        if state.laden[side, row, arc]:
            cargo, released = state.cargo[side, row, arc], state.ports[arc]["released"]
            _hold(state, row, arc, cargo, 1 - released)
            _arrive(state, arc, cargo, released)


@inline
def _originate(state: State, row: int, seconds: float) -> None:
    counted, parcel = state.step[0]["start"] >= state.warmup, state.parcel
    parcel[DELAY] = 0.0
    for router in range(len(state.ordering.order)):
        for part in range(MAKEUP):
            parcel[part] = state.fresh[row, router, part] * seconds
        parcel[COUNTED] = parcel[PACKETS] * counted
        parcel[HOPS_LEFT] = parcel[PACKETS] * state.hop_limit
        parcel[FEWEST_HOPS] = parcel[PACKETS] * state.fewest_hops[row, router]
        _move(parcel, 1.0, state.waiting[router])
        state.pending[router] += parcel[PACKETS]
        state.born_at[router] += parcel[BITS]
        state.passing[row, router] = 0.0
        state.fates[BORN, BITS] += parcel[BITS]
        state.fates[BORN, PACKETS] += parcel[PACKETS]
        state.fates[BORN, COUNTED] += parcel[COUNTED]


@inline
def _take_stock(state: State, row: int) -> float:
    """Count the packets that wait anywhere but at their destination."""
    state.pending[state.ends[row]] = packets = 0.0
    for own in state.pending:
        packets += own
    return packets


@inline
def _deliver(state: State, row: int) -> None:
    arrived = state.waiting[state.ends[row]]
    state.end_fates[row, 0] = arrived[COUNTED]
    state.end_fates[row, 2] = arrived[DELAY] * arrived[COUNTED] / max(arrived[PACKETS], 1e-300)
    _move(arrived, 1.0, state.fates[DELIVERED])
    _clear(arrived)


@inline
def _counted_drops(state: State) -> float:
    packets = 0.0
    for cause in range(DELIVERED):
        packets += state.fates[cause, COUNTED]
    return packets


@inline
def _lap(state: State, row: int, onward: float, seconds: float) -> None:
    """Forward what waits at each router in turn. With `onward` 0, it stays on its next arc."""
    routers = len(state.ordering.order)
    for router in state.ordering.order:
        if router == state.ends[row] or not state.pending[router]:
            continue
        state.pending[router] = 0.0
        first, last = state.first[router], state.first[router + 1]
        for back in range(first - 1, first if state.u_turns else last):
            parcel = state.waiting[router if back < first else routers + back]
            if parcel[PACKETS] > 0:
                state.passing[row, router] += parcel[BITS] / seconds
                _forward(state, row, parcel, first, last, -1 if back < first else back, onward)
                _clear(parcel)


@inline
def _forward(
    state: State, row: int, parcel: np.ndarray, first: int, last: int, back: int, onward: float
) -> None:
    routes = state.routes[state.ends[row]]
    total, barred = ways_on(routes, first, last, back)
    if not total > 0:
        _move(parcel, 1.0, state.fates[plane.NO_ROUTE])
        return
    alive = 1.0
    if parcel[HOPS_LEFT] < parcel[PACKETS]:  # the packets pool their hops, and these have none
        alive = max(parcel[HOPS_LEFT], 0.0) / parcel[PACKETS]
        for arc in range(first, last):
            share = (1 - alive) * (routes[arc] / total) * (arc != barred)
            _drop(state, arc, parcel, share, plane.HOP_LIMIT)
    parcel[HOPS_LEFT] = max(parcel[HOPS_LEFT] - parcel[PACKETS], 0.0)
    delay = parcel[DELAY]
    for arc in range(first, last):
        port, share = state.ports[arc], alive * (routes[arc] / total)
        if share * parcel[PACKETS] > NEGLIGIBLE and arc != barred:
            for part in range(MAKEUP):
                state.offered[arc, part] += share * parcel[part]
            if port["admitted"] < 1:
                _drop(state, arc, parcel, share * (1 - port["admitted"]), _refusal(state, arc))
            share *= port["admitted"]
            through = share * port["through"] * onward
            parcel[DELAY] = delay + parcel[PACKETS] * port["charged"]
            port["will_hold"] += (share - through) * parcel[BITS]
            _hold(state, row, arc, parcel, share - through)
            _arrive(state, arc, parcel, through)


@inline
def _refusal(state: State, arc: int) -> int:
    if state.links[arc]["up"]:
        return plane.QUEUE
    return plane.FAILURE if state.known[arc]["up"] else plane.PORT_DOWN


@inline
def _hold(state: State, row: int, arc: int, parcel: np.ndarray, share: float) -> None:
    if share * parcel[PACKETS] > NEGLIGIBLE:
        side = 1 - state.step[0]["side"]
        cargo = state.cargo[side, row, arc]
        if not state.laden[side, row, arc]:
            state.laden[side, row, arc] = True
            _clear(cargo)
        _move(parcel, share, cargo)


@inline
def _arrive(state: State, arc: int, parcel: np.ndarray, share: float) -> None:
    if share * parcel[PACKETS] > NEGLIGIBLE:
        loss, place, back = state.links[arc]["loss"], state.target[arc], state.reverse[arc]
        if loss > 0:
            _drop(state, arc, parcel, share * loss, plane.LINK_LOSS)
        state.pending[place] += share * (1 - loss) * parcel[PACKETS]
        if not state.u_turns and state.ordering.feeds[back]:
            place = len(state.ordering.order) + back
        _move(parcel, share * (1 - loss), state.waiting[place])
        state.waiting[place, DELAY] += (
            share * (1 - loss) * parcel[PACKETS] * state.ports[arc]["late"]
        )


@inline
def _drop(state: State, arc: int, parcel: np.ndarray, share: float, cause: int) -> None:
    _move(parcel, share, state.fates[cause])
    state.ports[arc]["dropped"] += share * parcel[PACKETS]
    state.ports[arc]["dropped_counted"] += share * parcel[COUNTED]


@inline
def _move(parcel: np.ndarray, share: float, into: np.ndarray) -> None:
    for part in range(PARCEL):
        into[part] += share * parcel[part]


@inline
def _clear(parcel: np.ndarray) -> None:
    for part in range(PARCEL):
        parcel[part] = 0.0
