"""What ants and scouts carry from one router's table to another's."""

import math

import numpy as np

from antroute import pheromone
from antroute.jit import inline, no_alloc
from antroute.protocols.signalling import note_vector
from antroute.protocols.trail.table import (
    COST,
    HOPS,
    LENGTH,
    MOST_RISES,
    NEWS,
    ROOM,
    ROW,
    STIFFNESS,
    TrailTable,
    abandon,
    cheapest,
    cost,
    publish,
    room,
    stiffness,
)
from antroute.record import Floats


@no_alloc
def tell(table: TrailTable, port: int, urgent: bool, news: Floats) -> int:
    """Load a scout, and count its rows. An urgent one takes only those whose hops have changed."""
    count = 0
    for row in range(len(table.rows)):
        hops = _fewest(table, row, port)
        if hops >= table.hop_limit or table.rows[row]["rises"] >= MOST_RISES:
            hops = math.inf
        if not urgent or hops != table.told[row, port]:
            entry = news[NEWS * count : NEWS * (count + 1)]
            report(table, row, port, entry)
            entry[COST] = entry[COST] if hops < math.inf else math.inf
            entry[HOPS], entry[ROW], table.told[row, port] = hops, row, hops
            count += 1
    return count


@no_alloc
def hear(table: TrailTable, port: int, number: int, urgent: bool, news: Floats, now: float) -> bool:
    """Unload a scout. Returns whether it has news of a failure or repair to pass on at once."""
    note_vector(table.gauge.hearing[port], number, now)
    alarming = False
    for first in range(0, len(news), NEWS):
        row, entry = int(news[first + ROW]), news[first : first + NEWS]
        hops, table.beyond[row, port, HOPS] = table.beyond[row, port, HOPS], entry[HOPS]
        table.fresh[row, port] = True
        if take_in(table, row, port, entry) or entry[HOPS] != hops:
            alarming |= recount(table, row, now) or urgent
            if urgent and entry[HOPS] > max(hops, table.rows[row]["fewest"]):
                abandon(table, row, port)  # it now leads away, and perhaps round a loop
            publish(table, row)
    return alarming


@no_alloc
def next_port(table: TrailTable, row: int, ingress: int, draw: float) -> int:
    """A forward ant takes the cheapest port with probability `greed`, or else goes as data do."""
    if draw < table.greed:
        return cheapest(table, row, ingress)
    return pheromone.choose(table.routes[row], (draw - table.greed) / (1 - table.greed), ingress)


@inline
def report(table: TrailTable, row: int, ingress: int, news: Floats) -> None:
    """Fill in the news of the way on from here, for data that came in on `ingress`."""
    weights = mean = stiff = length = tightness = 0.0
    for port in range(table.routes.shape[1]):
        weight = table.routes[row, port]
        if weight > 0 and port != ingress and cost(table, row, port) < math.inf:
            weights += weight
            mean += weight * cost(table, row, port)
            stiff += weight * stiffness(table, row, port)
            length += weight * (table.beyond[row, port, LENGTH] + 1)
            tightness = max(tightness, weight / room(table, row, port))
    if weights == 0:
        news[COST] = 0.0 if row == table.home else math.inf
        news[STIFFNESS], news[LENGTH], news[ROOM] = 0.0, 0.0, math.inf
        return
    mean, back = mean / weights, table.routes[row, ingress]
    if back > 0 and mean < cost(table, row, ingress) < math.inf:
        # Offering less than it pays itself would draw traffic both ways over the one link.
        mean += back * (cost(table, row, ingress) - mean)
    news[COST], news[STIFFNESS] = _rounded(mean, 11), _rounded(stiff / weights, 2)
    news[LENGTH], news[ROOM] = _rounded(length / weights, 6), _rounded(weights / tightness, 1)


@inline
def _rounded(value: float, digits: int) -> float:
    """To so many binary digits after the first, as a message would hold it."""
    cut = 52 - digits
    bits = np.float64(value).view(np.int64) + (1 << (cut - 1))
    return np.int64(bits >> cut << cut).view(np.float64)


@inline
def take_in(table: TrailTable, row: int, port: int, news: np.ndarray) -> bool:
    """Returns whether the news opens or closes the way."""
    turned = (news[COST] < math.inf) != (table.beyond[row, port, COST] < math.inf)
    for field in range(HOPS):
        table.beyond[row, port, field] = news[field]
    return turned


@inline
def recount(table: TrailTable, row: int, now: float) -> bool:
    """Returns whether the fewest hops have changed."""
    own, fewest = table.rows[row], _fewest(table, row, -1)
    if fewest > own["fewest"]:
        own["rises"], own["rose"] = own["rises"] + 1, now
    changed, own["fewest"] = fewest != own["fewest"], fewest
    return changed


@inline
def _fewest(table: TrailTable, row: int, barred: int) -> float:
    fewest = 0.0 if row == table.home else math.inf
    for port in range(table.routes.shape[1]):
        if port != barred and cost(table, row, port) < math.inf:
            fewest = min(fewest, table.beyond[row, port, HOPS] + 1)
    return fewest
