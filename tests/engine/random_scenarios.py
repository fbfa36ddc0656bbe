"""Small seeded scenarios: mixed rates, parallel links, changing traffic, overlapping events."""

import os

import networkx as nx
import numpy as np


def cases(usual):
    """The seeds of a property test. ANTROUTE_CASES asks for another number of them."""
    return range(int(os.environ.get("ANTROUTE_CASES", usual)))


def random_scenario(seed, protocol="static", engine="packet", duration=12):
    random = np.random.default_rng(seed)
    size = int(random.integers(3, 8))
    ends = [(int(random.integers(n)), n) for n in range(1, size)]
    ends += [random.choice(size, 2, replace=False).tolist() for _ in range(size)]
    graph, spread = nx.MultiGraph(), random.choice([1, 10, 1000])
    for one, other in ends:
        capacity, delay = 1e6 * spread ** random.random(), random.uniform(0.001, 0.02)
        graph.add_edge(f"r{one}", f"r{other}", capacity=capacity, delay=delay)

    def time():
        return round(float(random.uniform(0.1, 0.85) * duration), 2)

    def traffic():
        matrix = random.random((size, size)) ** 4 * (1 - np.eye(size))
        return {"matrix": matrix, "rate": float(random.uniform(0.3e6, 3e6))}

    def event():
        one, other = ends[random.integers(len(ends))]
        place = {"node": f"r{one}"} if random.random() < 0.2 else {"link": [f"r{one}", f"r{other}"]}
        change = {"kind": "change", "capacity": float(random.uniform(2e5, 2e6))}
        what = [{}, {}, {"silent": True}, change][random.integers(4)]
        return {"at": time(), "duration": time(), **place, **what}

    surge = time()
    return {
        "duration": duration,
        "warmup": 1,
        "seeds": [seed],
        "network": {"topology": graph, "engine": engine},
        "traffic": [traffic(), traffic() | {"start": surge, "stop": surge + time()}],
        "events": sorted((event() for _ in range(random.integers(4))), key=lambda own: own["at"]),
        "protocols": [protocol],
    }
