"""One router's trails, and the routes that follow from them. Rows are by destination."""

import math
from dataclasses import dataclass

import numpy as np

from antroute import pheromone
from antroute.jit import inline, no_alloc
from antroute.protocols.trail.ports import Gauge, measure, note_scout
from antroute.record import Floats, Record

FAINT = 1e-9  # a weaker trail is gone
RESERVE = 1e-30  # a weight that counts only when data may not take any other port
ALARMING_HOPS = 1.5  # a route in use that grows by more is news that should not wait
REGRET_MEMORY = 5.0  # seconds
USUAL_REGRET = 0.05


@dataclass(frozen=True, eq=False)
class TrailTable(Record):
    gauge: Gauge
    trails: np.ndarray
    cost_beyond: np.ndarray  # the neighbour's cost to go, not counting the way back through here
    hops_beyond: np.ndarray
    shares: np.ndarray  # the trails as shares of their row, followed at a bounded speed
    routes: np.ndarray
    regret: np.ndarray  # by row: how much worse than its best port it has lately been
    refreshed: np.ndarray  # one time
    home: int
    hop_limit: float
    evaporation: float
    bias: float
    adaptive: bool
    beta: float
    max_shift: float
    cutoff: float
    greed: float


@no_alloc
def refresh(table: TrailTable, now: float) -> None:
    """Measure the ports, then evaporate and republish every row, visited or not."""
    elapsed, table.refreshed[0] = now - table.refreshed[0], now
    measure(table.gauge, now, elapsed)
    kept = pheromone.retention(table.evaporation, elapsed)
    for row in range(len(table.trails)):
        if row != table.home:
            best = _cheapest(table, row, -1)
            _evaporate(table, row, best, elapsed, kept)
            _follow(table, row, best, elapsed)
            _publish(table, row, best)


@no_alloc
def next_port(table: TrailTable, row: int, ingress: int, draw: float) -> int:
    """A forward ant takes the cheapest port with probability `greed`, or else goes as data do."""
    if draw < table.greed:
        return _cheapest(table, row, ingress)
    return pheromone.choose(table.routes[row], (draw - table.greed) / (1 - table.greed), ingress)


@no_alloc
def lay(table: TrailTable, row: int, port: int, cost_beyond: float, ingress: int) -> float:
    """A backward ant brings the cost beyond a port, and deposits on the cheapest port.

    Only an ant that reached the destination through a port can open it to data. Returns the cost
    to go from here, for the ant to carry upstream.
    """
    if cost_beyond < math.inf:
        table.cost_beyond[row, port] = cost_beyond
    best = _cheapest(table, row, -1)
    if best == port or (best >= 0 and table.routes[row, best] > RESERVE):
        pheromone.deposit(table.trails[row], best, 1.0)
    return _to_go(table, row, ingress)[0]


@no_alloc
def tell(table: TrailTable, port: int, news: Floats) -> None:
    """Load a scout with each destination's cost and hops, rounded to two bytes and one."""
    for row in range(len(table.trails)):
        cost, hops = _to_go(table, row, port)
        eleven_bits = np.float64(cost).view(np.int64) >> 41 << 41
        news[2 * row], news[2 * row + 1] = np.int64(eleven_bits).view(np.float64), np.rint(hops)


@no_alloc
def hear(table: TrailTable, port: int, number: int, news: Floats, now: float) -> bool:
    """Unload a scout. Returns whether a route has been broken, or a missing one found."""
    note_scout(table.gauge, port, number, now)
    alarming = False
    for row in range(len(table.trails)):
        cost, hops = news[2 * row], news[2 * row + 1]
        growth = hops - table.hops_beyond[row, port]
        if growth > ALARMING_HOPS or cost == math.inf:
            alarming |= table.routes[row, port] > RESERVE
        elif growth < -ALARMING_HOPS and row != table.home:
            alarming |= _cheapest(table, row, -1) < 0
        table.cost_beyond[row, port], table.hops_beyond[row, port] = cost, hops
    return alarming


@inline
def _evaporate(table: TrailTable, row: int, best: int, elapsed: float, usual_kept: float) -> None:
    """Trails fade at the evaporation rate, and faster the worse their ports measure."""
    trails, rate = table.trails[row], table.evaporation
    if table.adaptive:
        rate *= min(max(table.regret[row] / USUAL_REGRET, 0.25), 4.0)
        usual_kept = pheromone.retention(rate, elapsed)
    regret = 0.0
    for port in range(len(trails)):
        cost, kept = _cost(table, row, port), usual_kept
        if cost == math.inf:
            kept = table.shares[row, port] = 0.0
        elif port != best and trails[port] > 0:
            excess = 1 - _cost(table, row, best) / cost
            kept = pheromone.retention(rate * (1 + table.bias * excess), elapsed)
            regret += table.shares[row, port] * excess
        trails[port] = pheromone.faded(trails[port], kept) if trails[port] > FAINT else 0.0
    if table.adaptive:
        kept = pheromone.retention(1 / REGRET_MEMORY, elapsed)
        table.regret[row] = pheromone.faded(table.regret[row], kept, regret)


@inline
def _follow(table: TrailTable, row: int, best: int, elapsed: float) -> None:
    """Move the shares toward the trails, or toward the best port if there are none."""
    if best < 0:
        return
    trails, shares = table.trails[row], table.shares[row]
    laid = shared = 0.0
    for port in range(len(trails)):
        laid, shared = laid + trails[port], shared + shares[port]
    shares[best] += max(1 - shared, 0.0)  # what closed ports have left
    distance = 0.0
    for port in range(len(trails)):
        distance += max(_aim(trails, laid, port, best) - shares[port], 0.0)
    if distance > 0:
        kept = max(1 - table.max_shift * elapsed / distance, 0.0)
        for port in range(len(trails)):
            shares[port] = pheromone.faded(shares[port], kept, _aim(trails, laid, port, best))


@inline
def _aim(trails: np.ndarray, laid: float, port: int, best: int) -> float:
    return trails[port] / laid if laid > 0 else 1.0 * (port == best)


@inline
def _publish(table: TrailTable, row: int, best: int) -> None:
    """Data's weight on a port is its share × cheapness^beta, less a cut-off."""
    routes, total = table.routes[row], 0.0
    for port in range(len(routes)):
        weight = table.shares[row, port]
        if weight > 0 and port != best:
            cheapness = _cost(table, row, best) / _cost(table, row, port)
            weight = pheromone.attraction(weight, cheapness, 1, table.beta)
        routes[port], total = weight, total + weight
    if best >= 0:
        for port in range(len(routes)):
            routes[port] -= table.cutoff * total * (port != best)
        pheromone.bound(routes, 0.0, 1.0)
        if pheromone.normalise(routes) == 0:
            routes[best] = 1.0
        spare = _cheapest(table, row, pheromone.strongest(routes))
        if spare >= 0:
            routes[spare] = max(routes[spare], RESERVE)


@inline
def _to_go(table: TrailTable, row: int, ingress: int) -> tuple[float, float]:
    """The expected cost and hops from here, for a packet that came in on `ingress`."""
    if row == table.home:
        return 0.0, 0.0
    total = cost = hops = 0.0
    for port in range(table.routes.shape[1]):
        weight = table.routes[row, port]
        if weight > 0 and port != ingress and _cost(table, row, port) < math.inf:
            total += weight
            cost += weight * _cost(table, row, port)
            hops += weight * (table.hops_beyond[row, port] + 1)
    if hops >= table.hop_limit * total:  # this ends the count to infinity after a partition
        return math.inf, table.hop_limit
    return cost / total, hops / total


@inline
def _cheapest(table: TrailTable, row: int, barred: int) -> int:
    best, least = -1, math.inf
    for port in range(table.routes.shape[1]):
        cost = _cost(table, row, port)
        if port != barred and cost < least:
            best, least = port, cost
    return best


@inline
def _cost(table: TrailTable, row: int, port: int) -> float:
    return table.gauge.ports[port]["cost"] + table.cost_beyond[row, port]
