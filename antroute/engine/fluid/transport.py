"""Moves a step's traffic through the tables, one destination at a time and upstream first.

Each arc admits, holds and passes on the shares that were planned for it, so traffic may cross many
arcs in one step. Nothing is created or lost, whatever those shares are.
"""

import numpy as np

from antroute.engine import plane
from antroute.engine.fluid.pairs import look_ahead
from antroute.engine.fluid.parcels import (
    BITS,
    COUNTED,
    DELAY,
    FEWEST_HOPS,
    HOPS_LEFT,
    MAKEUP,
    PACKETS,
    PARCEL,
    move,
)
from antroute.engine.fluid.state import BORN, DELIVERED, FATES, State
from antroute.engine.ways import begin, entrance, reached, visit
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
        _clear(state.offered[arc])
    for router in range(len(state.born_at)):
        state.born_at[router] = 0.0
    for row in range(len(state.ends)):
        dropped = _counted_drops(state)
        begin(state.ways, state.routes[state.ends[row]], state.ends[row])
        _originate(state, row, seconds)
        _release(state, row)
        total = left = _take_stock(state, row)
        laps = 0
        while left > 0:
            laps += 1
            onward = 1.0 if left > UNFINISHED * total and laps < MOST_LAPS else 0.0
            # What trickles out of a loop may gather for some laps.
            least = left / (2 * reached(state.ways)) * onward * (laps > 1)
            _lap(state, row, least, onward, seconds)
            left = _take_stock(state, row)
        _deliver(state, row)
        _stow(state, row)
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
        for item in range(state.items[side, row]):
            if state.carriers[side, row, item] == arc:
                _add(state.cargo[side, row, item], 1.0, state.fates[plane.FAILURE])
                state.end_totals[row, 1] += state.cargo[side, row, item, COUNTED]
                _clear(state.cargo[side, row, item])


@no_alloc
def rewind_cargo(state: State, done: float) -> None:
    """Make the other side of `cargo` what it is when only the share `done` of the step is over."""
    for row in range(len(state.ends)):
        for side in range(2):
            share = 1 - done if side == state.step[0]["side"] else done
            for item in range(state.items[side, row]):
                _add(
                    state.cargo[side, row, item], share, state.held[state.carriers[side, row, item]]
                )
        _stow(state, row)


@inline
def _originate(state: State, row: int, seconds: float) -> None:
    counted, routes = state.step[0]["start"] >= state.warmup, state.routes[state.ends[row]]
    bits = packets = 0.0
    for router in range(len(state.born_at)):
        fresh, parcel = state.fresh[row, router], state.waiting[router]
        state.passing[row, router] = 0.0
        if fresh[PACKETS] > 0:
            for part in range(MAKEUP):
                parcel[part] = fresh[part] * seconds
            parcel[COUNTED] = parcel[PACKETS] * counted
            parcel[HOPS_LEFT] = parcel[PACKETS] * state.hop_limit
            parcel[FEWEST_HOPS] = parcel[PACKETS] * state.fewest_hops[row, router]
            state.born_at[router] += parcel[BITS]
            bits, packets = bits + parcel[BITS], packets + parcel[PACKETS]
            visit(state.ways, routes, router)
    born = state.fates[BORN]
    born[BITS], born[PACKETS] = born[BITS] + bits, born[PACKETS] + packets
    born[COUNTED] = born[PACKETS] * counted


@inline
def _release(state: State, row: int) -> None:
    """Let each arc's cargo arrive or stay."""
    side, routes = state.step[0]["side"], state.routes[state.ends[row]]
    for item in range(state.items[side, row]):
        cargo, arc = state.cargo[side, row, item], state.carriers[side, row, item]
        released, there = state.ports[arc]["released"], entrance(state.ways, arc)
        if released < 1:
            _add(cargo, 1 - released, state.held[arc])
        _arrive(state, arc, there, cargo, released, 0.0, 0.0)
        visit(state.ways, routes, there)


@inline
def _take_stock(state: State, row: int) -> float:
    """Count the packets that wait anywhere but at their destination."""
    packets = 0.0
    for place in state.ways.order[: reached(state.ways)]:
        packets += state.waiting[place, PACKETS] * (place != state.ends[row])
    return packets


@inline
def _deliver(state: State, row: int) -> None:
    arrived = state.waiting[state.ends[row]]
    state.end_fates[row, 0] = arrived[COUNTED]
    state.end_fates[row, 2] = arrived[DELAY] * arrived[COUNTED] / max(arrived[PACKETS], 1e-300)
    _add(arrived, 1.0, state.fates[DELIVERED])
    _clear(arrived)


@no_alloc
def _stow(state: State, row: int) -> None:
    """Empty `held` into a row of the other side of `cargo`."""
    side, items = 1 - state.step[0]["side"], 0
    cargo, carriers = state.cargo[side, row], state.carriers[side, row]
    for arc in range(len(carriers)):
        carriers[np.uint32(items)] = arc
        items += state.held[arc, PACKETS] > 0
    state.items[side, row] = 0
    for arc in carriers[:items]:
        if state.held[arc, PACKETS] > NEGLIGIBLE:
            item = state.items[side, row]
            carriers[item], state.items[side, row] = arc, item + 1
            _clear(cargo[item])
            _add(state.held[arc], 1.0, cargo[item])
        _clear(state.held[arc])


@inline
def _counted_drops(state: State) -> float:
    packets = 0.0
    for cause in range(DELIVERED):
        packets += state.fates[cause, COUNTED]
    return packets


@inline
def _lap(state: State, row: int, least: float, onward: float, seconds: float) -> None:
    """Forward what waits at each place in turn. With `onward` 0, it stays on its next arc."""
    for here in state.ways.order[: reached(state.ways)][::-1]:
        parcel, place = state.waiting[here], state.ways.places[here]
        if parcel[PACKETS] > least and here != state.ends[row]:
            state.passing[row, place["router"]] += parcel[BITS] * (1 / seconds)
            if place["first"] == place["last"]:
                _add(parcel, 1.0, state.fates[plane.NO_ROUTE])
            alive = 1.0
            if parcel[HOPS_LEFT] < parcel[PACKETS]:  # they pool their hops, and some have none
                alive = max(parcel[HOPS_LEFT], 0.0) / parcel[PACKETS]
                parcel[HOPS_LEFT] = parcel[PACKETS]
            for leg in range(place["first"], place["last"]):
                _forward(state, parcel, state.ways.legs[leg], alive, onward)
            _clear(parcel)


@inline
def _forward(state: State, parcel: np.ndarray, leg: np.void, alive: float, onward: float) -> None:
    arc, share = leg["arc"], alive * leg["share"]
    port = state.ports[arc]
    if alive < 1:
        _drop(state, arc, parcel, (1 - alive) * leg["share"], plane.HOP_LIMIT)
    _add(parcel, share, state.offered[arc])
    if port["admitted"] < 1:
        _drop(state, arc, parcel, share * (1 - port["admitted"]), _refusal(state, arc))
        share *= port["admitted"]
    through = share * port["through"] * onward
    port["will_hold"] += (share - through) * parcel[BITS]
    move(parcel, share - through, state.held[arc], port["charged"], 1.0)
    _arrive(state, arc, leg["there"], parcel, through, port["charged"], 1.0)


@inline
def _refusal(state: State, arc: int) -> int:
    if state.links[arc]["up"]:
        return plane.QUEUE
    return plane.FAILURE if state.known[arc]["up"] else plane.PORT_DOWN


@inline
def _arrive(
    state: State, arc: int, there: int, parcel: np.ndarray, share: float, delay: float, hops: float
) -> None:
    loss = state.links[arc]["loss"]
    if loss > 0:
        _drop(state, arc, parcel, share * loss, plane.LINK_LOSS)
    move(parcel, share * (1 - loss), state.waiting[there], delay + state.ports[arc]["late"], hops)


@inline
def _drop(state: State, arc: int, parcel: np.ndarray, share: float, cause: int) -> None:
    _add(parcel, share, state.fates[cause])
    state.ports[arc]["dropped"] += share * parcel[PACKETS]
    state.ports[arc]["dropped_counted"] += share * parcel[COUNTED]


@inline
def _add(parcel: np.ndarray, share: float, into: np.ndarray) -> None:
    move(parcel, share, into, 0.0, 0.0)


@inline
def _clear(parcel: np.ndarray) -> None:
    for part in range(PARCEL):
        parcel[part] = 0.0
