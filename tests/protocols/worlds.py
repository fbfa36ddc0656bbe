"""Small scenarios, and ways to look inside their runs."""

import networkx as nx
import numpy as np

from antroute.engine.simulator import Simulator
from antroute.protocols.registry import BUILT_IN
from antroute.scenario.reading import load_scenario
from antroute.scenario.resolved import ResolvedScenario

ALL = [name for name in BUILT_IN if name != "trail"]
ADAPTIVE = [name for name in ALL if name != "static"]
INSTANT = {"installation_delay": 0, "up_hold": 0}
TRICKLE = {"matrix": "uniform", "rate": "200 kbit/s"}


def experiment(topology, protocols, *, duration=10, traffic=TRICKLE, network=(), **more):
    links = {"topology": topology, "default_capacity": "10 Mbit/s", "default_delay": "1 ms"}
    table = {"duration": duration, "network": links | dict(network), "traffic": traffic}
    return ResolvedScenario(load_scenario(table | {"protocols": protocols, **more}))


def simulation(topology, protocol, options=(), seed=1, **more):
    world = experiment(topology, {protocol: dict(options)}, **more)
    return Simulator(world.setup(seed), *world.protocols[protocol])


def stream(source, target, rate="200 kbit/s"):
    return {"sources": [str(source)], "targets": [str(target)], "rate": rate}


def fail(one, other, at, **more):
    return {"at": at, "link": [one, other], **more}


def weighted(edges):
    graph = nx.Graph()
    graph.add_weighted_edges_from(edges)
    return graph


def router(sim, name):
    return sim.routers[sim.setup.network.router(str(name))]


def next_hops(sim, name, destination):
    """The share of a router's data for a destination that goes to each neighbour."""
    own = router(sim, name)
    row = own.routes[router(sim, destination).index]
    return {
        port.neighbour.name: row[port.index] / row.sum() for port in own.ports if row[port.index]
    }


def working_graph(sim, costs):
    """The links that work now, as NetworkX sees them."""
    network, links = sim.setup.network, sim.plane.links
    graph = nx.MultiDiGraph()
    graph.add_nodes_from(range(network.size))
    for arc in np.flatnonzero(links["up"] & (links["loss"] < 1)):
        graph.add_edge(int(network.source[arc]), int(network.target[arc]), arc, weight=costs[arc])
    return graph


def shortest_arcs(sim, costs):
    """By destination and arc, whether NetworkX puts the arc on a shortest path."""
    graph = working_graph(sim, costs)
    distance = dict(nx.all_pairs_dijkstra_path_length(graph))
    shortest = np.zeros(sim.plane.routes.shape, bool)
    for near, far, arc in graph.edges:
        for end in distance[far]:
            shortest[end, arc] = np.isclose(costs[arc] + distance[far][end], distance[near][end])
    return shortest
