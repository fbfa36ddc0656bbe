"""Single-path routing: which of several equally short next hops is kept."""

import numpy as np

from antroute.jit import inline, no_alloc
from antroute.streams import scramble


@no_alloc
def keep_one(routes: np.ndarray, router: int) -> None:
    """Leave one port in each row."""
    for destination in range(len(routes)):
        keep_one_way(routes, router, destination)


@inline
def keep_one_way(routes: np.ndarray, router: int, destination: int) -> None:
    """Leave one port in a row. A hash picks it, so that no port is favoured for all."""
    ways = 0
    for port in range(routes.shape[1]):
        ways += routes[destination, port] > 0
    if ways > 1:
        skip = int(ways * scramble(np.uint64(router * len(routes) + destination + 1)))
        for port in range(routes.shape[1]):
            if routes[destination, port] > 0:
                routes[destination, port] = skip == 0
                skip -= 1
