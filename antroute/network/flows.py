"""A multi-commodity flow that moves toward its cheapest paths as the arcs' prices change.

This is Dial's Algorithm B. Each destination keeps its routers in an order that its flow only
descends, and each router shifts flow from its dearest used path to its cheapest one. An arc's price
is `base + max(0, offset + slope × load)`, which the bounds steer by the method of multipliers.
"""

import numpy as np

from antroute.jit import lean
from antroute.network.model import Network
from antroute.network.paths import distances

_TRACE = 1e-14  # of the total demand: a flow below this is rounding error


class Flow:
    """Carries `demand[source, target]`, routable and summing to 1, over arcs of finite cost."""

    def __init__(self, network: Network, demand: np.ndarray, costs: np.ndarray) -> None:
        self.network = network
        self.ends = np.flatnonzero(demand.any(axis=0))
        self.demand = np.ascontiguousarray(demand.T[self.ends])
        distance = distances(network, costs)[self.ends]
        self.reached = np.isfinite(distance).sum(axis=1)
        self.order = np.argsort(distance, axis=1, kind="stable")
        self.flow = np.zeros((len(self.ends), network.arcs))
        self.load = np.zeros(network.arcs)
        self._waiting = self.demand.copy()
        self.rebalance(costs, np.zeros(network.arcs), np.zeros(network.arcs))

    def cheapest(self, prices: np.ndarray) -> float:
        """What the demand would pay on its shortest paths."""
        distance = distances(self.network, prices)[self.ends]
        return float(np.vdot(np.where(self.demand > 0, distance, 0), self.demand))

    def rebalance(self, base: np.ndarray, offset: np.ndarray, slope: np.ndarray) -> None:
        """One pass over all destinations. `base` is positive, and infinite on dead arcs."""
        network = self.network
        _rebalance(
            network.first,
            network.target,
            self.order,
            self.reached,
            self._waiting,
            self.flow,
            self.load,
            np.stack([base, offset + slope * self.load, slope], axis=1),
            np.empty((3, network.size), np.int64),
            np.empty((2, network.size)),
        )


@lean
def _rebalance(
    first: np.ndarray,
    target: np.ndarray,
    orders: np.ndarray,
    reached: np.ndarray,
    waiting: np.ndarray,
    flows: np.ndarray,
    load: np.ndarray,
    tariff: np.ndarray,  # by arc: base, surcharge at the present load, slope
    marks: np.ndarray,
    labels: np.ndarray,
) -> None:
    rank, cheap_arc, dear_arc = marks[0], marks[1], marks[2]
    cheap, dear = labels[0], labels[1]
    for row in range(len(flows)):
        order, flow = orders[row], flows[row]
        for place in range(len(order)):
            rank[order[place]] = place

        # Find each router's cheapest descending path and its dearest used one.
        end = order[0]
        cheap[end] = dear[end] = 0.0
        for place in range(1, reached[row]):
            router = order[place]
            least, most, best, worst = np.inf, -1.0, -1, -1
            for arc in range(first[router], first[router + 1]):
                onward = target[arc]
                if rank[onward] < place:
                    price = tariff[arc, 0] + (tariff[arc, 1] if tariff[arc, 1] > 0 else 0.0)
                    if cheap[onward] + price < least:
                        least, best = cheap[onward] + price, arc
                    if flow[arc] > _TRACE and dear[onward] + price > most:
                        most, worst = dear[onward] + price, arc
            if worst < 0:
                most, worst = least - cheap[target[best]] + dear[target[best]], best
            if most < dear[target[best]]:  # keep the path about to gain flow descending
                most = dear[target[best]]
            cheap[router], dear[router] = least, most
            cheap_arc[router], dear_arc[router] = best, worst

        for place in range(reached[row] - 1, 0, -1):
            router = order[place]
            if waiting[row, router] > 0:  # the first pass loads the shortest paths
                arc = cheap_arc[router]
                flow[arc] += waiting[row, router]
                load[arc] += waiting[row, router]
                waiting[row, target[arc]] += waiting[row, router]
                waiting[row, router] = 0.0
            if cheap_arc[router] == dear_arc[router]:
                continue
            # Walk the two paths until they meet: once to size a Newton step, once to take it.
            saving, stiffness, shift = 0.0, 1e-300, np.inf
            for moving in range(2):
                gainer = loser = router
                while True:
                    if rank[gainer] > rank[loser]:
                        arc, sign = cheap_arc[gainer], 1.0
                        gainer = target[arc]
                    else:
                        arc, sign = dear_arc[loser], -1.0
                        loser = target[arc]
                    if moving:
                        flow[arc] += sign * shift
                        load[arc] += sign * shift
                        tariff[arc, 1] += sign * shift * tariff[arc, 2]
                    else:
                        saving -= sign * tariff[arc, 0]
                        if tariff[arc, 1] > 0:
                            saving -= sign * tariff[arc, 1]
                            stiffness += tariff[arc, 2]
                        if sign < 0 and flow[arc] < shift:
                            shift = flow[arc]
                    if gainer == loser:
                        break
                if saving / stiffness < shift:
                    shift = saving / stiffness
                if shift <= 0:
                    break

        # Sort by dearest path. That is nearly the present order, and no flow runs against it.
        for place in range(2, reached[row]):
            router = order[place]
            while dear[order[place - 1]] > dear[router]:
                order[place] = order[place - 1]
                place -= 1
            order[place] = router
