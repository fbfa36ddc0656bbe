"""The bounds against separate programmes, on small networks with very unequal links.

ANTROUTE_CASES raises the number of networks.
"""

import os
from itertools import compress

import highspy
import networkx as nx
import numpy as np
import pytest
from network.networks import build
from pytest import approx
from scipy.optimize import linprog

import antroute
from antroute.errors import InputError
from antroute.network.bounds import Optimiser, least_peak_utilisation, optimal_delay, routable
from antroute.network.topology import load_network
from antroute.scenario.optimum import worst_peak
from antroute.scenario.resolved import ResolvedScenario

SEEDS = range(int(os.environ.get("ANTROUTE_CASES", 12)))
BITS = 8000


class Case:
    """Capacities up to 1,000:1, with parallel and dead links, and a demand that has a route."""

    def __init__(self, seed):
        self.random = random = np.random.default_rng(seed)
        self.size = size = int(random.integers(2, 8))
        ends = [(router, int(random.integers(router))) for router in range(1, size)]
        ends += [random.choice(size, 2, replace=False).tolist() for _ in range(size)]
        slowest = 10.0 ** random.integers(6, 10)
        self.links = [
            (*pair, slowest * 10.0 ** random.integers(4), random.choice([0, 1e-3, 2e-2]))
            for pair in ends
        ]
        self.network, _ = self.built(range(size))
        self.change()

    def built(self, names, scale=1):
        """The network with router r called `names[r]`, and the place of each router in it."""
        graph = nx.MultiGraph()
        graph.add_nodes_from(sorted(names))
        for a, b, capacity, delay in self.random.permutation(np.array(self.links, object)):
            graph.add_edge(names[a], names[b], capacity=capacity * scale, delay=delay)
        network = load_network(graph)
        return network, [network.router(str(name)) for name in names]

    def change(self):
        network, random, shape = self.network, self.random, (self.size, self.size)
        while True:
            up = random.random(network.arcs) > 0.08
            self.capacity = network.capacity * (up & up[network.reverse])
            demand = random.lognormal(14, 2, shape) * (random.random(shape) < 0.6)
            self.demand = routable(network, demand, self.capacity)
            if self.demand.any():
                break
        self.demand *= random.choice([0.2, 0.6, 0.9, 0.98]) / self.least_peak()

    def constraints(self):
        """Over each destination's utilisation of each arc: arcs' totals, and routers' balance."""
        network, unit = self.network, self.capacity[self.capacity > 0].min()
        routers = np.eye(self.size)
        leaves = (routers[:, network.source] - routers[:, network.target]) * self.capacity / unit
        others = ~np.eye(self.size, dtype=bool).ravel()
        totals = np.tile(np.eye(network.arcs), self.size)
        return totals, np.kron(routers, leaves)[others], self.demand.T.ravel()[others] / unit

    def least_peak(self):
        totals, balance, supply = self.constraints()
        cost, scale = np.r_[np.zeros(totals.shape[1]), 1], 1000 / supply.max()
        under = np.c_[totals, -np.ones(len(totals))], np.zeros(len(totals))
        return linprog(cost, *under, np.c_[balance, 0 * supply], supply * scale).fun / scale

    def least_delay(self, ceiling=0.9999):
        """Lower and upper bounds, by cutting planes under each arc's mean queue."""
        totals, balance, supply = self.constraints()
        arcs, width = totals.shape
        flying = self.network.delay * self.capacity / BITS  # packets, on a full arc
        cost, equal = np.r_[flying @ totals, np.ones(arcs)], np.c_[balance, 0 * balance[:, :arcs]]
        rows, limits = [np.c_[totals, np.zeros((arcs, arcs))]], [np.full(arcs, ceiling)]
        for _ in range(60):
            best = linprog(cost, np.vstack(rows), np.concatenate(limits), equal, supply)
            used = totals @ best.x[:width]
            upper = flying @ used + (used / (1 - used)).sum()
            if upper < best.fun * (1 + 2e-5):
                break
            used = np.minimum(used, 1 - 0.3 ** len(rows))
            rows.append(np.c_[totals / (1 - used[:, None]) ** 2, -np.eye(arcs)])
            limits.append((used / (1 - used)) ** 2)
        return np.array([best.fun, upper]) * BITS / self.demand.sum()

    def follow(self, routes):
        """The utilisation by arc, once the routes are seen to be whole and free of loops."""
        network, load = self.network, 0
        reach = routable(network, np.ones((self.size, self.size)), self.capacity)
        for end, shares in enumerate(routes):
            step = np.zeros((self.size, self.size))
            np.add.at(step, (network.source, network.target), shares)
            assert step.sum(axis=1) == approx(reach[end])
            assert not np.linalg.matrix_power(step, self.size).any()
            through = np.linalg.solve(np.eye(self.size) - step.T, self.demand[:, end])
            load = load + through[network.source] * shares
        assert not routes[:, self.capacity == 0].any()
        return load / network.capacity


@pytest.mark.parametrize("seed", SEEDS)
def test_both_bounds_are_right_whatever_was_solved_before(seed):
    case = Case(seed)
    optimiser = Optimiser(case.network)
    for _ in range(2):
        peak, (lower, upper) = case.least_peak(), case.least_delay()
        assert optimiser.peak(case.demand, case.capacity) == approx((peak, peak), rel=1e-6)
        delay = optimiser.delay(case.demand, BITS, case.capacity)
        assert lower * (1 - 1e-6) <= delay <= upper * 1.0001
        case.change()


@pytest.mark.parametrize("seed", SEEDS)
def test_names_order_and_scale_change_nothing(seed):
    case = Case(seed)
    peak = least_peak_utilisation(case.network, case.demand)
    delay = optimal_delay(case.network, case.demand, BITS)
    network, places = case.built([f"r{n}" for n in case.random.permutation(case.size)], 400)
    demand = np.zeros_like(case.demand)
    demand[np.ix_(places, places)] = 400 * case.demand
    assert least_peak_utilisation(network, demand) == approx(peak, rel=1e-6)
    assert optimal_delay(network, demand, 400 * BITS) == approx(delay, rel=1e-4)


@pytest.mark.parametrize("seed", SEEDS)
def test_routes_are_the_quickest_under_a_ceiling_or_else_have_the_least_peak(seed):
    case = Case(seed)
    optimiser = Optimiser(case.network)
    for overload in (1, 3):
        case.demand *= overload
        used = case.follow(optimiser.routes(case.demand, BITS, case.capacity, ceiling=0.8))
        peak = case.least_peak()
        assert used.max() <= max(0.8, 1.0051 * peak)
        if peak < 0.79:
            bits = used * case.capacity @ case.network.delay + BITS * (used / (1 - used)).sum()
            assert bits / case.demand.sum() <= case.least_delay(0.799)[1] * 1.0002
        case.change()


@pytest.mark.parametrize("seed", SEEDS)
def test_a_run_is_bounded_over_overlapping_events_and_a_surge(seed):
    case = Case(seed)
    network, random, steady = case.network, case.random, case.demand / 3
    surge = steady * random.random(steady.shape)
    spans = [sorted(random.choice(8, 2, replace=False).tolist()) for _ in range(4)]
    arcs, slower = random.choice(network.links, 3), network.capacity.min() / 2
    events = []
    for arc, (start, stop) in zip(arcs, spans, strict=False):
        ends = [end[arc] for end in (network.source, network.target)]
        which = ((network.source == ends[0]) & (network.target == ends[1]))[: arc + 1].sum()
        link = [*(network.names[end] for end in ends), int(which)]
        events.append({"at": start, "duration": stop - start, "link": link})
    events[0] |= {"kind": "change", "capacity": slower}
    traffic = [{"matrix": steady}, {"matrix": surge, "start": spans[3][0], "stop": spans[3][1]}]
    scenario = {"duration": 8, "warmup": 1, "events": events, "network": {"topology": network}}
    scenario["network"]["engine"] = "fluid"
    scenario["traffic"] = [table | {"packet_size": BITS / 8} for table in traffic]
    best = ResolvedScenario(antroute.load_scenario(scenario)).optimum(1).between(1, 8)

    peaks, bits, waits = [0], 0, 0
    for second in range(1, 8):
        on = [start <= second < stop for start, stop in spans]
        case.capacity = network.capacity.copy()
        for arc, capacity in compress(zip(arcs, (slower, 0, 0), strict=True), on):
            case.capacity[[arc, network.reverse[arc]]] = capacity
        case.demand = routable(network, steady + surge * on[3], case.capacity)
        if case.demand.any():
            peaks.append(case.least_peak())
            delays = case.least_delay() if peaks[-1] < 0.999 else np.nan
            bits, waits = bits + case.demand.sum(), waits + delays * case.demand.sum()
    assert best[0] == approx(max(peaks), rel=1e-6)
    if 0 < max(peaks) < 0.999:
        assert waits[0] * (1 - 1e-6) <= best[1] * bits <= waits[1] * 1.0001
    else:
        assert best[1] is None or max(peaks) < 1


def test_a_thin_link_beside_a_thick_one_counts():
    network = build([(0, 1, {"capacity": 1e11}), (0, 1, {"capacity": 1e9})])
    assert least_peak_utilisation(network, 2e11 * (1 - np.eye(2))) == approx(200 / 101)


def test_a_peak_that_is_not_certified_is_refused(monkeypatch):
    monkeypatch.setattr(highspy.Highs, "run", lambda self: None)
    network = load_network("sndlib/geant", capacity=1e7)
    with pytest.raises(InputError, match="lies between"):
        least_peak_utilisation(network, network.demands)


def test_the_worst_of_a_long_series_is_found_without_solving_each_closely():
    case = Case(3)
    demands = case.demand * case.random.lognormal(0, 0.5, (100, case.size, case.size))
    peaks = [least_peak_utilisation(case.network, demand, case.capacity) for demand in demands]
    ordered = demands[np.argsort(peaks)[np.r_[:70, 99, 70:99]]]
    assert worst_peak(case.network, [case.capacity], ordered) == approx(max(peaks), rel=1e-6)
