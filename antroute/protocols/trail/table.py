"""One router's trails, and the routes that follow from them. Rows are by destination."""

import math
from dataclasses import dataclass

import numpy as np

from antroute import pheromone
from antroute.jit import inline, no_alloc
from antroute.protocols.trail.pace import Watch
from antroute.protocols.trail.ports import Gauge
from antroute.record import Floats, Ints, Record

FAINT = 1e-9  # a row fades no further, so that it keeps its shares until news comes
RESERVE = 1e-30  # a weight that counts only when data may not take any other port
LEAST_DEPOSIT = 0.05  # a second, however slowly trails evaporate
MOST_RISES = 5  # of a row's fewest hops in quick succession; then it is counting to infinity
MOBILE = 0.2  # the share of a link's traffic that is taken to move at once
INDIFFERENCE = 0.002  # less regret than this moves nothing
WARINESS = 0.012  # of the stiffness, for each hop by which a port leads no nearer
FAR = 3.0  # times cheaper
DIRE = 20.0  # trips of excess cost, for each of which the room beyond counts once more
SWAMPED = 1.5  # a load
SLOWEST, FASTEST = 0.02, 0.5  # adaptive evaporation, in units of `evaporation` × 1 s ÷ the lag
MOST_URGED = 1.0  # likewise the most that outside change can ask for, over a way of one hop
LEAST_LAG = 0.05  # seconds from a move to the news of its effect, beside the round trip
TREND_MEMORY = 20  # lags

# News of the way from a router to a destination. The first three are means over its paths.
# ROOM is the bit/s that they could take, and HOPS the fewest by any path, used or not.
COST, STIFFNESS, LENGTH, ROOM, HOPS, ROW, NEWS = range(7)

ROW_STATE = np.dtype(
    [
        ("faded", "f8"),  # when the trails last evaporated
        ("laid", "f8"),  # when pheromone was last laid
        ("haste", "f8"),  # by which adaptive evaporation multiplies the rate
        ("stirred", "f8"),  # a fading sum of the shares moved, whichever way
        ("fewest", "f8"),  # hops
        ("rises", "f8"),  # of `fewest`, lately
        ("rose", "f8"),  # when it last did
        ("bereft", "?"),  # of a port that its data took, and no ant has yet been sent
    ],
    align=True,
)
ROUTER_STATE = np.dtype(
    [
        ("surveyed", "f8"),  # when the ports were last measured
        ("trouble", "f8"),  # the latest time at which any port is known to have been overloaded
        ("unrest", "f8"),  # see `pace.py`
        ("urge", "f8"),  # the haste that this calls for
    ]
)


@dataclass(frozen=True, eq=False)
class TrailTable(Record):
    gauge: Gauge
    state: np.ndarray
    watch: Watch
    rows: np.ndarray
    trails: np.ndarray
    deposits: np.ndarray  # the proportions in which the next pheromone is laid
    trend: np.ndarray  # a fading sum of the share that each port has gained
    beyond: np.ndarray  # each neighbour's news, not counting the way back through here
    fresh: np.ndarray  # whether that has been confirmed since pheromone was last laid
    told: np.ndarray  # the hops last sent to each neighbour
    scouts_sent: np.ndarray  # by port
    routes: np.ndarray
    destinations: np.ndarray  # 0, 1, 2 and so on
    elapsed: np.ndarray  # scratch
    stirred: np.ndarray  # see `Lull`
    home: int
    hop_limit: float
    evaporation: float
    adaptive: bool
    bias: float
    beta: float
    max_shift: float
    cutoff: float
    greed: float


@no_alloc
def evaporate(table: TrailTable, rows: Ints, elapsed: Floats) -> None:
    """Fade the trails to each destination in `rows`, by the seconds `elapsed` for it."""
    for index in range(len(rows)):
        trails = table.trails[rows[index]]
        kept = pheromone.retention(_rate(table, rows[index]), elapsed[index])
        pheromone.evaporate(trails, max(kept, FAINT / max(_total(trails), FAINT)))


@no_alloc
def reinforcement(table: TrailTable, rows: Ints) -> None:
    """Fill `deposits` for the destinations in `rows`: the shares, moved toward the best port."""
    outflow = _total(table.gauge.ports["sent"])
    for row in rows:
        shares, strength = table.deposits[row], max(_total(table.trails[row]), 1e-300)
        stiff = length = 0.0
        for port in range(len(shares)):
            shares[port] = table.trails[row, port] / strength
            stiff += shares[port] * stiffness(table, row, port)
            length += shares[port] * (table.beyond[row, port, LENGTH] + 1)
        best, least = -1, math.inf
        for port in range(len(shares)):
            price = _wary_cost(table, row, port, stiff, length)
            if table.fresh[row, port] and price < least:
                best, least = port, price
        for port in range(len(shares)):
            if shares[port] == 0 or port == best or best < 0:
                continue
            price = _wary_cost(table, row, port, stiff, length)
            for other in range(len(shares)):
                # The best port may have little room, so any that is far better takes some too.
                offer = _wary_cost(table, row, other, stiff, length)
                better = other == best or (table.fresh[row, other] and FAR * offer < price)
                if better and price < math.inf:
                    moved = _move(table, row, port, other, price - offer, outflow)
                    shares[port], shares[other] = shares[port] - moved, shares[other] + moved


@no_alloc
def deposit(table: TrailTable, rows: Ints, now: float) -> None:
    """Where news has come, replace what has evaporated, in the proportions of `deposits`."""
    for row in rows:
        trails, deposits, own = table.trails[row], table.deposits[row], table.rows[row]
        news, strength = False, _total(trails)
        for port in range(len(trails)):
            news, table.fresh[row, port] = news | table.fresh[row, port], False
            deposits[port] = deposits[port] if cost(table, row, port) < math.inf else 0.0
        if not news or strength == 0 or pheromone.normalise(deposits) == 0:
            continue
        elapsed, own["laid"], distance = now - own["laid"], now, 0.0
        for port in range(len(trails)):
            distance += max(deposits[port] - trails[port] / strength, 0.0)
        amount = 1 - pheromone.retention(max(_rate(table, row), LEAST_DEPOSIT), elapsed)
        most = table.max_shift * elapsed
        if distance > most:
            amount = min(amount, strength * most / (distance - most))
        if table.adaptive:
            _adapt(table, row, strength, distance, elapsed)
        for port in range(len(trails)):
            pheromone.deposit(trails, port, amount * deposits[port])
        publish(table, row)


@no_alloc
def publish(table: TrailTable, row: int) -> None:
    """Data's weight on a port is its share of the trails, less a cut-off, × cheapness^beta."""
    trails, routes, best = table.trails[row], table.routes[row], cheapest(table, row, -1)
    if best < 0 or row == table.home or table.rows[row]["rises"] >= MOST_RISES:
        pheromone.bound(routes, 0.0, 0.0)
        return
    for port in range(len(trails)):
        if trails[port] > 0 and cost(table, row, port) == math.inf:
            abandon(table, row, port)
    if _total(trails) == 0:
        trails[best] = 1.0
    strength, main = _total(trails), pheromone.strongest(trails)
    for port in range(len(trails)):
        weight = max(trails[port] / strength - table.cutoff, FAINT * (port == main))
        if weight > 0 and port != best:
            weight = pheromone.attraction(weight, _cheapness(table, row, port, best), 1, table.beta)
        routes[port] = weight
    pheromone.normalise(routes)
    second = cheapest(table, row, main)
    if second >= 0:
        routes[second] = max(routes[second], RESERVE)


@inline
def abandon(table: TrailTable, row: int, port: int) -> None:
    """Move a port's trail to the cheapest other port, counting a want of room as a cost."""
    crowding = 2 * table.gauge.trip * table.gauge.ports[port]["sent"]
    heir, least = port, math.inf
    for other in range(table.trails.shape[1]):
        price = cost(table, row, other) + crowding / room(table, row, other)
        if other != port and price < least:
            heir, least = other, price
    trail, table.trails[row, port] = table.trails[row, port], 0.0
    table.trails[row, heir] += trail


@inline
def cheapest(table: TrailTable, row: int, barred: int) -> int:
    best, least = -1, math.inf
    for port in range(table.trails.shape[1]):
        if port != barred and cost(table, row, port) < least:
            best, least = port, cost(table, row, port)
    return best


@inline
def cost(table: TrailTable, row: int, port: int) -> float:
    return table.gauge.ports[port]["cost"] + table.beyond[row, port, COST]


@inline
def stiffness(table: TrailTable, row: int, port: int) -> float:
    return table.gauge.ports[port]["stiffness"] + table.beyond[row, port, STIFFNESS]


@inline
def room(table: TrailTable, row: int, port: int) -> float:
    return min(table.gauge.ports[port]["room"], table.beyond[row, port, ROOM])


@inline
def _wary_cost(table: TrailTable, row: int, port: int, stiff: float, length: float) -> float:
    """Every loop has a hop that leads no nearer. Such a hop must be cheaper by more than noise."""
    climb = min(max(table.beyond[row, port, LENGTH] - length + 0.5, 0.0), 2.5)
    return cost(table, row, port) + WARINESS * stiff * climb


@inline
def _regret(table: TrailTable, row: int, port: int, best: int, excess: float) -> float:
    """Newton's step: the share of the traffic whose move to `best` would undo an `excess` cost."""
    stiff = MOBILE * (stiffness(table, row, port) + stiffness(table, row, best))
    return max(excess / (stiff + 0.1 * (abs(excess) + table.gauge.trip)) - INDIFFERENCE, 0.0)


@inline
def _move(
    table: TrailTable, row: int, port: int, best: int, excess: float, outflow: float
) -> float:
    """The share to move from `port` to `best`. It is scaled to the lesser of the two ways, so
    that a thin one is neither swamped nor emptied, and never fills all the room by `best`."""
    own, shares = table.rows[row], table.deposits[row]
    ticks = min(max((own["faded"] - own["laid"]) / table.gauge.tick, 1.0), 4.0)
    giver, taker = table.gauge.ports[port]["sent"], table.gauge.ports[best]["sent"]
    given, held = max(shares[port] - table.cutoff, 0.0), max(shares[best] - table.cutoff, 0.0)
    # The room beyond is that of the tightest branch, which matters less the worse things are.
    further = table.beyond[row, best, ROOM] * (1 + max(excess, 0.0) / (DIRE * table.gauge.trip))
    left = ticks * room(table, row, port)
    spare = ticks * min(table.gauge.ports[best]["room"], further)
    # Data that a swamped port would drop has nothing to lose by moving.
    spare += giver * max(1 - SWAMPED / max(table.gauge.ports[port]["load"], 1.0), 0.0)
    # A router does not count its data by destination, but these shares are at most so many bit/s.
    emptying, filling = (
        left * max(held / taker, 1 / outflow),
        spare * max(given / giver, 1 / outflow),
    )
    scale = min(0.6 * given + 1.5 * emptying, 0.6 * held + 1.5 * filling)
    step = min((1 + table.bias) / 3 * _regret(table, row, port, best, excess), 1.0)
    return min(step * scale, 0.4 * (filling + held * min(spare / taker, 1.0)), shares[port])


@inline
def _cheapness(table: TrailTable, row: int, port: int, best: int) -> float:
    """This acts at once, and so makes up for the time over which loads are smoothed."""
    taker, spare = table.gauge.ports[best], room(table, row, best)
    regret = _regret(table, row, port, best, cost(table, row, port) - cost(table, row, best))
    lead = min(taker["memory"] + 0.1, 1.5)
    return 1 / (1 + min(lead * regret, 0.35 * spare / max(taker["sent"], spare)))


@inline
def _adapt(table: TrailTable, row: int, strength: float, distance: float, elapsed: float) -> None:
    """Forget quickly while deposits keep pulling one way or the network is changing, and slowly
    while they cancel out."""
    own, lag = table.rows[row], max(elapsed, LEAST_LAG + 2 * table.gauge.trip)
    kept, net = 1 - elapsed / (TREND_MEMORY * max(lag, table.gauge.ports[0]["memory"] / 4)), 0.0
    own["stirred"], own["haste"] = own["stirred"] * kept + 2 * distance, FASTEST / lag
    for port in range(table.trails.shape[1]):
        gained = table.deposits[row, port] - table.trails[row, port] / strength
        table.trend[row, port] = table.trend[row, port] * kept + gained
        net += abs(table.trend[row, port])
    if own["stirred"] > FAINT:
        own["haste"] *= (SLOWEST / FASTEST) ** (1 - net / own["stirred"])
    hops = min(max(own["fewest"], 1.0), table.hop_limit)
    own["haste"] = max(own["haste"], min(table.state[0]["urge"], MOST_URGED / (lag * hops)))


@inline
def _rate(table: TrailTable, row: int) -> float:
    return table.evaporation * (table.rows[row]["haste"] if table.adaptive else 1.0)


@inline
def _total(values: np.ndarray) -> float:
    total = 0.0
    for value in values:
        total += value
    return total
