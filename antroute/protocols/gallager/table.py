"""One router's shares, and the step that moves them toward the least marginal delay."""

import math
from dataclasses import dataclass

import numpy as np

from antroute import pheromone
from antroute.jit import inline, no_alloc
from antroute.protocols.gallager.prices import Prices, measure
from antroute.protocols.signalling import note_vector
from antroute.record import Floats, Record

# What a vector says of one destination: the marginal delay, the mean hops, the bit/s that the
# routes have room for, and whether the receiver may begin to use them.
COST, HOPS, ROOM, STATE = range(4)
OFFER = 4
# An IMPROPER route somewhere leads to a dearer router, and so may come back. An UPSTREAM
# neighbour sends through the receiver, and offers what it would do without it.
OPEN, IMPROPER, UPSTREAM = range(3)

ROW = np.dtype(
    [
        ("gain", "f8"),
        ("leader", "i8"),  # the port that last took share from the others
        ("spare", "i8"),  # the cheapest port not in use, or -1
        ("feasible", "f8"),  # the least cost that the neighbours may still believe this router has
    ]
)

BOOST = 10.0  # the most by which the gain multiplies the step
IDLE_LOAD = 0.05  # a port counts as carrying at least this share of the room on offer
BELIEVED = 6.0  # for so many vectors' time, an old cost may still be going round
RESERVE = 1e-30  # a weight that counts only for data that may not turn back
ALARMING_HOPS = 1.5  # a route in use that grows by more is news that should not wait


@dataclass(frozen=True, eq=False)
class Table(Record):
    prices: Prices
    heard: np.ndarray  # by destination, port and field of an offer
    shares: np.ndarray
    last_costs: np.ndarray
    routes: np.ndarray
    rows: np.ndarray
    stepped: np.ndarray  # one time
    home: int
    hop_limit: float
    vector_gap: float
    step: float
    max_shift: float
    damping: float
    blocking: bool


@no_alloc
def step(table: Table, now: float) -> None:
    """Measure the ports, and move every destination's shares."""
    elapsed, table.stepped[0] = now - table.stepped[0], now
    measure(table.prices, now, elapsed)
    kept = pheromone.retention(1 / (BELIEVED * table.vector_gap), elapsed)
    for row in range(len(table.rows)):
        if row != table.home:
            best = _repair(table, row)
            _damp(table, row)
            if best >= 0:
                _shift(table, row, best, elapsed)
            for port in range(table.routes.shape[1]):
                spare = port == table.rows[row]["spare"]
                table.routes[row, port] = max(table.shares[row, port], RESERVE * spare)
            own, cost = table.rows[row], _offer(table, row, -1)[COST]
            if cost < math.inf:
                own["feasible"] = min(cost, pheromone.faded(own["feasible"], kept, cost))


@no_alloc
def tell(table: Table, port: int, vector: Floats) -> None:
    """Fill a vector, rounded to what four bytes a destination can hold."""
    for row in range(len(table.rows)):
        cost, hops, room, state = _offer(table, row, port)
        vector[OFFER * row + COST] = _rounded(cost, 11)
        vector[OFFER * row + HOPS] = np.rint(hops)
        vector[OFFER * row + ROOM] = _rounded(room, 1)
        vector[OFFER * row + STATE] = state


@no_alloc
def hear(table: Table, port: int, number: int, vector: Floats, now: float) -> bool:
    """Take in a vector. Returns whether a route has been broken, or a missing one found."""
    note_vector(table.prices.hearing[port], number, now)
    alarming = False
    for row in range(len(table.rows)):
        heard = table.heard[row, port]
        growth = vector[OFFER * row + HOPS] - heard[HOPS]
        if growth > ALARMING_HOPS or vector[OFFER * row + COST] == math.inf:
            alarming |= table.shares[row, port] > 0
        elif growth < -ALARMING_HOPS and row != table.home:
            alarming |= pheromone.strongest(table.shares[row]) < 0
        for field in range(OFFER):
            heard[field] = vector[OFFER * row + field]
    return alarming


@inline
def _repair(table: Table, row: int) -> int:
    """Share out what closed ports carried. Returns the cheapest port that is not blocked."""
    shares, best, spare, last_resort = table.shares[row], -1, -1, -1
    for port in range(len(shares)):
        cost, heard = _cost(table, row, port), table.heard[row, port]
        if cost == math.inf:
            shares[port] = 0
            continue
        blocked = heard[STATE] != OPEN or heard[COST] >= table.rows[row]["feasible"]
        if shares[port] > 0 or not (blocked and table.blocking):
            best = _cheaper(table, row, best, port)
        if heard[STATE] == UPSTREAM:
            last_resort = _cheaper(table, row, last_resort, port)
        elif shares[port] == 0:
            spare = _cheaper(table, row, spare, port)
    table.rows[row]["spare"] = spare
    if pheromone.normalise(shares) == 0:
        best = best if best >= 0 else spare if spare >= 0 else last_resort
        if best >= 0:
            shares[best] = 1
    return best


@inline
def _shift(table: Table, row: int, best: int, elapsed: float) -> None:
    """Move share to the best port from each of the others, in proportion to its excess cost.

    The step scales itself in three ways. It is slower where news takes longer to come. Its gain
    grows while one port stays the best, and halves whenever another takes over. And it follows the
    room on the best port's routes, so that a fat link cannot flood a thin one.
    """
    shares, own, ports = table.shares[row], table.rows[row], table.prices.ports
    if shares[best] == 1:
        own["gain"], own["leader"] = 1.0, best
        return
    elapsed /= table.prices.smoothing + table.vector_gap * table.heard[row, best, HOPS] / 4
    gain = own["gain"] * (1 + elapsed if best == own["leader"] else 0.5)
    own["gain"], own["leader"] = min(max(gain, 1.0), BOOST), best
    least, room = _cost(table, row, best), min(ports[best]["room"], table.heard[row, best, ROOM])
    traffic = math.inf  # no meter counts by destination, but every port's load bounds this one's
    for port in range(len(shares)):
        if table.routes[row, port] > RESERVE:
            traffic = min(traffic, ports[port]["load"] / table.routes[row, port])
    for port in range(len(shares)):
        if port != best and shares[port] > 0:
            flow = min(room, max(ports[port]["load"], table.prices.links[port]["capacity"]))
            speed = table.step * own["gain"] * (1 - least / _cost(table, row, port))
            speed = min(speed, table.max_shift) * flow / max(traffic, IDLE_LOAD * flow)
            moved = min(shares[port], speed * elapsed)
            shares[port] -= moved
            shares[best] += moved


@inline
def _damp(table: Table, row: int) -> None:
    """A share falls at once as its port's cost rises, and the reverse, which damps swings."""
    shares, costs = table.shares[row], table.last_costs[row]
    for port in range(len(shares)):
        cost = table.prices.typical_trip + _cost(table, row, port)  # short paths swing no harder
        if shares[port] > 0 and costs[port] < math.inf:
            shares[port] = pheromone.attraction(shares[port], costs[port] / cost, 1, table.damping)
        costs[port] = cost
    pheromone.normalise(shares)


@inline
def _offer(table: Table, row: int, without: int) -> tuple[float, float, float, float]:
    """What this router offers the neighbour on port `without`, leaving out the way back."""
    if row == table.home:
        return 0.0, 0.0, math.inf, float(OPEN)
    total = cost = hops = dearest = 0.0
    room, state = math.inf, OPEN
    for port in range(table.routes.shape[1]):
        weight, heard = table.routes[row, port], table.heard[row, port]
        if weight > 0 and port != without and _cost(table, row, port) < math.inf:
            total += weight
            cost += weight * _cost(table, row, port)
            hops += weight * (heard[HOPS] + 1)
            room = min(room, min(table.prices.ports[port]["room"], heard[ROOM]) / weight)
            if weight > RESERVE:
                dearest = max(dearest, heard[COST] if heard[STATE] == OPEN else math.inf)
    if hops >= table.hop_limit * total:  # this ends the count to infinity after a partition
        return math.inf, table.hop_limit, 0.0, float(UPSTREAM)
    if without >= 0 and table.shares[row, without] > 0:
        state = UPSTREAM
    elif dearest >= cost / total:
        state = IMPROPER
    return cost / total, hops / total, room * total, float(state)


@inline
def _cheaper(table: Table, row: int, one: int, other: int) -> int:
    return one if one >= 0 and _cost(table, row, one) <= _cost(table, row, other) else other


@inline
def _cost(table: Table, row: int, port: int) -> float:
    return table.prices.ports[port]["price"] + table.heard[row, port, COST]


@inline
def _rounded(value: float, bits: int) -> float:
    """With only so many bits after the leading one."""
    return np.int64(np.float64(value).view(np.int64) >> 52 - bits << 52 - bits).view(np.float64)
