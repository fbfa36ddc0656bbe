"""Small networks for the tests."""

import networkx as nx
import numpy as np

from antroute.network.topology import load_network


def build(edges, **defaults):
    """Edges are (source, target) or (source, target, attributes); repeats are parallel links."""
    defaults = {"default_capacity": 1e6, "default_delay": 1e-3} | defaults
    defaults |= {"capacity_unit": "bit/s", "delay_unit": "s"}
    return load_network(nx.MultiGraph(edges), **defaults)


def tangle(seed, size=9, links=16):
    """A random network, perhaps in pieces and with parallel links, and a sparse uneven demand."""
    random = np.random.default_rng(seed)
    graph = nx.MultiDiGraph()
    graph.add_nodes_from(range(size))
    for _ in range(links):
        a, b = random.choice(size, 2, replace=False).tolist()
        for ends in (a, b), (b, a):
            capacity, delay = 10 ** random.uniform(6, 7), random.choice([0, 1e-3, 5e-3])
            graph.add_edge(*ends, capacity=capacity, delay=delay, weight=random.integers(1, 4))
    demand = random.lognormal(11, 1, (size, size)) * (random.random((size, size)) < 0.6)
    np.fill_diagonal(demand, 0)
    return load_network(graph), demand


def links_of(network):
    """Each link's ends, capacity and delay, in an order that does not depend on the file."""
    return sorted(
        (
            *sorted(network.names[end[arc]] for end in (network.source, network.target)),
            network.capacity[arc],
            network.delay[arc],
        )
        for arc in network.links
    )
