"""The arithmetic of one router's AntNet table, in the paper's symbols."""

import math
from dataclasses import dataclass

import numpy as np

from antroute import pheromone
from antroute.jit import inline, no_alloc
from antroute.record import Floats, Ints, Record

# The trip times seen to one destination. `samples` counts those in the present window.
MODEL = np.dtype([("mean", "f8"), ("variance", "f8"), ("best", "f8"), ("samples", "f8")])
INSTANT = 1e-15  # the shortest trip: on a fast enough link the clock does not move


@dataclass(frozen=True, eq=False)
class AntNetTable(Record):
    trails: np.ndarray  # probabilities by destination and port
    aged: np.ndarray  # by destination, when its row last evaporated
    models: np.ndarray
    routes: np.ndarray
    links: np.ndarray
    meters: np.ndarray
    neighbours: np.ndarray  # by port
    weights: np.ndarray  # scratch, by port
    alpha: float
    eta: float
    window: float
    c1: float
    c2: float
    z: float
    squash: float
    data_exponent: float
    max_reinforcement: float
    evaporation: float


@no_alloc
def next_port(table: AntNetTable, destination: int, visited: Ints, now: float, draw: float) -> int:
    """A forward ant's choice, by trail and queue, among unvisited neighbours if there are any."""
    ports, queued, unvisited = _live_ports(table), 0.0, False
    for port in range(len(table.weights)):
        if table.links[port]["up"]:
            queued += queued_bits(table, port, now)
            unvisited |= not visited[table.neighbours[port]]
    for port in range(len(table.weights)):
        share = queued_bits(table, port, now) / queued if queued > 0 else 1 / ports
        allowed = table.links[port]["up"] and not (unvisited and visited[table.neighbours[port]])
        # The last term keeps a port open whose trail is 0 and which holds the only queue.
        weight = table.trails[destination, port] + table.alpha * (1 - share) + 1e-12
        table.weights[port] = weight if allowed else 0.0
    return pheromone.choose(table.weights, draw)


@no_alloc
def learn(table: AntNetTable, path: Ints, times: Floats, here: int, port: int, now: float) -> None:
    """A backward ant's update at `path[here]`, for its destination and for good sub-paths."""
    if not table.links[port]["up"]:
        return
    for there in range(here + 1, len(path)):
        destination, trip = path[there], max(times[there] - times[here], INSTANT)
        model = table.models[destination]
        if there == len(path) - 1 or model["samples"] == 0 or trip < _upper_limit(table, model):
            _observe(table, model, trip)
            r = min(max(reinforcement(table, destination, trip), 0.0), table.max_reinforcement)
            evaporate(table, destination, _age(table, destination, now))
            pheromone.evaporate(table.trails[destination], 1 - r)
            pheromone.deposit(table.trails[destination], port, r)
            _publish(table, destination)


@no_alloc
def refresh(table: AntNetTable, now: float) -> None:
    """Bring every row up to date with evaporation and with the ports that are up."""
    for destination in range(len(table.trails)):
        row = table.trails[destination]
        for port in range(len(row)):
            row[port] *= table.links[port]["up"]
        if pheromone.normalise(row) == 0:
            _spread(table, row, 0.0)
        evaporate(table, destination, _age(table, destination, now))
        _publish(table, destination)


@inline
def reinforcement(table: AntNetTable, destination: int, trip: float) -> float:
    """How good a trip time is, squashed into (0, 1]: the share of the row that its port takes."""
    model = table.models[destination]
    width = max(_upper_limit(table, model) - model["best"], 0.0)
    spread = width + trip - model["best"]
    r = table.c1 * model["best"] / trip + table.c2 * (width / spread if spread > 0 else 1.0)
    return squashed(min(r, 1.0), table.squash / _live_ports(table))


@inline
def evaporate(table: AntNetTable, destination: int, elapsed: float) -> None:
    """Fade a row for the time that has passed since it last faded."""
    if table.evaporation > 0:
        _spread(table, table.trails[destination], pheromone.retention(table.evaporation, elapsed))


@inline
def squashed(r: float, steepness: float) -> float:
    return (1 + math.exp(steepness)) / (1 + math.exp(min(steepness / r, 700.0)))


@inline
def _upper_limit(table: AntNetTable, model: np.void) -> float:
    return model["mean"] + table.z * math.sqrt(model["variance"] / model["samples"])


@inline
def _observe(table: AntNetTable, model: np.void, trip: float) -> None:
    if model["samples"] == 0:
        model["mean"] = trip
    if model["samples"] == 0 or model["samples"] >= table.window:
        model["best"], model["samples"] = trip, 0
    model["mean"] += table.eta * (trip - model["mean"])
    model["variance"] += table.eta * ((trip - model["mean"]) ** 2 - model["variance"])
    model["best"] = min(model["best"], trip)
    model["samples"] += 1


@inline
def _age(table: AntNetTable, destination: int, now: float) -> float:
    elapsed, table.aged[destination] = now - table.aged[destination], now
    return elapsed


@no_alloc
def _spread(table: AntNetTable, row: np.ndarray, kept: float) -> None:
    """Let a row fade toward an even split over the live ports."""
    even = 1 / max(_live_ports(table), 1)
    for port in range(len(row)):
        row[port] = pheromone.faded(row[port], kept, even * table.links[port]["up"])


@inline
def _publish(table: AntNetTable, destination: int) -> None:
    for port in range(len(table.weights)):
        trail = table.trails[destination, port] * table.links[port]["up"]
        table.routes[destination, port] = pheromone.attraction(trail, 1, table.data_exponent, 1)


@inline
def _live_ports(table: AntNetTable) -> int:
    ports = 0
    for link in table.links:
        ports += link["up"]
    return ports


@inline
def queued_bits(table: AntNetTable, port: int, now: float) -> float:
    return max(table.meters[port]["busy_until"] - now, 0.0) * table.links[port]["capacity"]
