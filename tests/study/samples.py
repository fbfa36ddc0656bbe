"""Small scenarios, networks and protocols that the study tests share."""

import networkx as nx

NET_CSV = "source,target,capacity_bps,delay_s\na,b,1e6,0.001\nb,c,1e6,0.001\na,c,1e6,0.001\n"

SCENARIO = """
duration = "2 s"
seeds = 2

[network]
topology = "net.csv"

[[traffic]]
rate = "1 Mbit/s"

[[events]]
at = "1 s"
link = ["a", "b"]

[protocols.ospf]

[protocols.static]
"""

PROTOCOL = """
import antroute

class Mine(antroute.Protocol):
    class Options(antroute.Protocol.Options):
        metric: str = "hops"

    def start(self):
        router = self.router
        router.routes[:] = router.plan.routes(self.options.metric)[:, router.arcs]
"""


def graph(edges=("ab", "bc", "ac")):
    """Links of 1 Mbit/s and 1 ms."""
    network = nx.MultiGraph()
    network.add_edges_from(map(tuple, edges), capacity=1e6, delay=1e-3)
    return network


def triangle(**changes):
    table = {"duration": 10, "network": {"topology": graph()}, "traffic": {"rate": 6e5}}
    return table | {"protocols": ["static"]} | changes


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}
