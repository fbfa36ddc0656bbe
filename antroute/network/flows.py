"""A multi-commodity flow that moves toward its cheapest paths as the arcs' prices change.

This is Dial's Algorithm B. Each destination keeps its routers in an order that its flow only
descends, and each router shifts flow from a dear path to its cheapest one. An arc's price
is a base plus a toll, which is the highest of zero and up to two straight lines in the arc's load.
"""

from itertools import chain

import numpy as np

from antroute.jit import inline, no_alloc
from antroute.network.model import Network
from antroute.network.paths import distances, ecmp_routes, ecmp_toward, fill_routes

_TRACE = 1e-14  # of the total demand: a flow below this is rounding error
_MOST_WALKS = 8

Line = tuple[np.ndarray, np.ndarray]  # by arc: the height at no load, and the slope


class Flow:
    """Carries `demand[source, target]`, routable and summing to 1, over arcs of finite cost.

    It starts on the shortest paths, or splits as an `earlier` flow did wherever it still can.
    """

    def __init__(
        self, network: Network, demand: np.ndarray, costs: np.ndarray, earlier: "Flow | None" = None
    ) -> None:
        self.network = network
        self.ends = np.flatnonzero(demand.any(axis=0))
        self.demand = np.ascontiguousarray(demand.T[self.ends])
        distance = distances(network, costs, self.ends)
        self.reached = np.isfinite(distance).sum(axis=1)
        routes, _ = ecmp_toward(network, costs, self.ends)
        if earlier:
            _, rows, old = np.intersect1d(self.ends, earlier.ends, return_indices=True)
            shares, carries = earlier._shares(np.isfinite(costs))
            routes[rows] = np.where(carries[old][:, network.source], shares[old], routes[rows])
            places = np.argsort(earlier.order[old], axis=1) - network.size
            distance[rows] = np.where(carries[old], places, distance[rows])
        self.order: np.ndarray = np.argsort(distance, axis=1, kind="stable")
        self.flow = fill_routes(network, routes, self.order, self.demand)
        self.load = self.flow.sum(axis=0)

    def routes(self, prices: np.ndarray) -> np.ndarray:
        """Shares as [destination, arc]. A router that carries nothing takes its cheapest paths."""
        routes = ecmp_routes(self.network, prices)
        shares, carries = self._shares(np.isfinite(prices))
        routes[self.ends] = np.where(carries[:, self.network.source], shares, routes[self.ends])
        return routes

    def _shares(self, alive: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """How routers split the flow that can still arrive, and by router whether it has any.

        Such routers send only to each other, so no loop forms whatever paths lead to them.
        """
        network = self.network
        shares, carries = self.flow * alive, np.zeros(self.order.shape, bool)
        _share_out(network.first, network.target, self.order, shares, carries)
        return shares, carries

    def cheapest(self, prices: np.ndarray) -> float:
        """What the demand would pay on its shortest paths."""
        distance = distances(self.network, prices, self.ends)
        return float(np.vdot(np.where(self.demand > 0, distance, 0), self.demand))

    def rebalance(self, base: np.ndarray, *lines: Line) -> None:
        """One pass over all destinations. `base` is positive, and infinite on dead arcs."""
        network = self.network
        tariff = np.zeros((network.arcs, 5))
        tariff[:, : 1 + 2 * len(lines)] = np.column_stack([base, *chain(*lines)])
        _rebalance(
            network.first,
            network.target,
            self.order,
            self.reached,
            self.flow,
            self.load,
            tariff,
            np.empty(network.arcs),
            np.empty((4, network.size), np.int64),
            np.empty((3, network.size)),
        )


@no_alloc
def _share_out(
    first: np.ndarray, target: np.ndarray, orders: np.ndarray, flows: np.ndarray, marks: np.ndarray
) -> None:
    for row in range(len(flows)):
        flow, carries = flows[row], marks[row]
        carries[orders[row, 0]] = True
        for router in orders[row, 1:]:
            total = 0.0
            for arc in range(first[router], first[router + 1]):
                flow[arc] *= flow[arc] > _TRACE and carries[target[arc]]
                total += flow[arc]
            carries[router] = total > 0
            for arc in range(first[router], first[router + 1]):
                flow[arc] /= total or 1.0


@no_alloc
def _rebalance(
    first: np.ndarray,
    target: np.ndarray,
    orders: np.ndarray,
    reached: np.ndarray,
    flows: np.ndarray,
    load: np.ndarray,
    tariff: np.ndarray,  # by arc: the base, then the two lines
    prices: np.ndarray,
    marks: np.ndarray,
    labels: np.ndarray,
) -> None:
    rank, cheap_arc, dear_arc, carries = marks[0], marks[1], marks[2], marks[3]
    cheap, mean, dear = labels[0], labels[1], labels[2]  # the least, mean and most paid onward
    for arc in range(len(load)):
        prices[arc] = _price(tariff, arc, load[arc])[0]
    for row in range(len(flows)):
        order, flow = orders[row], flows[row]
        for place in range(len(order)):
            rank[order[place]] = place

        # Find each router's cheapest descending arc, and the used one that overpays the most.
        end = order[0]
        cheap[end] = mean[end] = dear[end] = 0.0
        carries[end] = True
        for place in range(1, reached[row]):
            router = order[place]
            least, best = np.inf, -1
            for arc in range(first[router], first[router + 1]):
                if rank[target[arc]] < place and cheap[target[arc]] + prices[arc] < least:
                    least, best = cheap[target[arc]] + prices[arc], arc
            waste, worst, carried, paid, most = -np.inf, best, 0.0, 0.0, dear[target[best]]
            for arc in range(first[router], first[router + 1]):
                onward = target[arc]
                if flow[arc] > _TRACE and rank[onward] < place and carries[onward]:
                    cost = prices[arc] + mean[onward]
                    carried += flow[arc]
                    paid += flow[arc] * cost
                    if flow[arc] * (cost - least) > waste:
                        waste, worst = flow[arc] * (cost - least), arc
                    if dear[onward] + prices[arc] > most:
                        most = dear[onward] + prices[arc]
            carries[router] = carried > 0
            cheap[router], cheap_arc[router], dear_arc[router] = least, best, worst
            mean[router] = paid / carried if carried else least
            dear[router] = most if carried else most + prices[best]

        for place in range(reached[row] - 1, 0, -1):
            router = order[place]
            if cheap_arc[router] == dear_arc[router]:
                continue
            # Walk the two paths until they meet, shifting flow and sizing the next Newton step.
            # After the first step, only go back if it went too far.
            shift = shifted = slack = 0.0
            for walk in range(_MOST_WALKS):
                saving, stiffness, spare = 0.0, 1e-300, np.inf
                gainer = loser = router
                while True:
                    if rank[gainer] > rank[loser]:
                        arc, sign = cheap_arc[gainer], 1.0
                        gainer = target[arc]
                    else:
                        arc, sign = dear_arc[loser], -1.0
                        loser = target[arc]
                        spare = flow[arc] if flow[arc] < spare else spare
                    flow[arc] += sign * shift
                    load[arc] += sign * shift
                    price, slope = _price(tariff, arc, load[arc])
                    prices[arc] = price
                    saving -= sign * price
                    stiffness += slope
                    if gainer == loser:
                        break
                shifted += shift
                shift = saving / stiffness
                if not walk and shift > 0 and spare > 0:
                    shift, slack = spare if spare < shift else shift, saving / 2
                elif shifted > 0 and saving < -slack and shift < -_TRACE:
                    shift = shift if shift > -shifted else -shifted / 2
                else:
                    break

        # Routers that carry nothing may turn round, a whole chain of them in one pass.
        for place in range(reached[row] - 1, 0, -1):
            router = order[place]
            if not carries[router]:
                idle, least = True, dear[router]
                for arc in range(first[router], first[router + 1]):
                    idle &= flow[arc] <= _TRACE
                    least = min(least, dear[target[arc]] + prices[arc])
                dear[router] = least if idle else dear[router]

        # Sort by dearest path. That is nearly the present order, and no flow runs against it.
        for place in range(2, reached[row]):
            router = order[place]
            while dear[order[place - 1]] > dear[router]:
                order[place] = order[place - 1]
                place -= 1
            order[place] = router


@inline
def _price(tariff: np.ndarray, arc: int, load: float) -> tuple[float, float]:
    """An arc's price at this load, and its slope."""
    toll = slope = 0.0
    for line in range(1, 5, 2):
        height = tariff[arc, line] + tariff[arc, line + 1] * load
        if height > toll:
            toll, slope = height, tariff[arc, line + 1]
    return tariff[arc, 0] + toll, slope
