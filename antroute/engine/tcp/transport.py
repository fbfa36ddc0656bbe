"""Building a run's transport, and giving it more traffic."""

import numpy as np

from antroute.engine.plane import BINS
from antroute.engine.pool import POOL
from antroute.engine.setup import Setup
from antroute.engine.tcp.measures import BY_SIZE, SIZE_CLASSES
from antroute.engine.tcp.state import CONNECTION, COUNTS, HEADER, PATH, SEGMENT, Transport
from antroute.errors import InputError
from antroute.network.paths import ecmp_routes

# Reserved; only what is really used is ever touched.
MOST_CONNECTIONS = 2**20
MOST_SEGMENTS = 2**23


def new_transport(setup: Setup) -> Transport:
    return Transport(
        connections=np.zeros(MOST_CONNECTIONS, CONNECTION),
        connection_pool=np.zeros(1, POOL),
        segments=np.zeros(MOST_SEGMENTS, SEGMENT),
        segment_pool=np.zeros(1, POOL),
        headers=np.zeros(0, HEADER),
        alarm_times=np.zeros(MOST_SEGMENTS),
        alarm_owners=np.zeros(MOST_SEGMENTS, np.int64),
        counts=np.zeros(1, COUNTS),
        by_size=np.zeros(len(SIZE_CLASSES), BY_SIZE),
        histograms=np.zeros((len(SIZE_CLASSES), 2, BINS)),
        stalls=np.zeros(len(setup.grid) - 1),
        warmup=setup.warmup,
        resolution=setup.resolution,
        **traffic_fields(setup),
    )


def traffic_fields(setup: Setup) -> dict[str, np.ndarray]:
    """The fields of a `Transport` that describe its traffic."""
    kinds = setup.traffic.sizes
    return {
        "sources": setup.traffic.sources,
        "sizes": np.concatenate([kind.sizes for kind in kinds]),
        "shares": np.concatenate([number + kind.below for number, kind in enumerate(kinds)]),
        "paths": _quickest_paths(setup),
    }


def check(tcp: Transport) -> None:
    if tcp.connection_pool["exhausted"][0] or tcp.segment_pool["exhausted"][0]:
        raise InputError(
            f"more than {MOST_CONNECTIONS:,} TCP flows, or {MOST_SEGMENTS:,} of their segments, "
            "are unfinished at once; lower the load or the buffer, or shorten the run"
        )


def _quickest_paths(setup: Setup) -> np.ndarray:
    """By flow. With no path, a flow has the network's best link as its yardstick."""
    network, traffic = setup.network, setup.traffic
    costs = network.delay + 8 * 1500 / network.capacity
    ends, arcs = np.nonzero(ecmp_routes(network, costs))
    onward = np.full((network.size, network.size), -1)
    onward[ends, network.source[arcs]] = arcs
    paths = np.zeros(len(traffic.flows), PATH)
    paths["capacity"] = network.capacity.max()
    flows, at = np.arange(len(paths)), traffic.flows["source"]
    while len(flows):
        arcs = onward[traffic.flows["target"][flows], at]
        flows, arcs = flows[arcs >= 0], arcs[arcs >= 0]
        paths["delay"][flows] += network.delay[arcs]
        paths["bit_time"][flows] += 1 / network.capacity[arcs]
        paths["capacity"][flows] = np.minimum(paths["capacity"][flows], network.capacity[arcs])
        at = network.target[arcs]
    paths["bit_time"] = np.maximum(paths["bit_time"], 1 / paths["capacity"])
    return paths
