"""Shortest paths, equal-cost forwarding tables, and the load that they put on each arc.

Costs are positive and by arc; an infinite cost means that the arc cannot be used. A table of
routes is [destination, arc]: the share of a router's traffic for that destination sent on that arc.
"""

import numpy as np

from antroute.errors import InputError
from antroute.jit import no_alloc
from antroute.network.heap import pop, push
from antroute.network.model import Network

_TIE = 1 + 1e-9


def distances(network: Network, costs: np.ndarray, ends: np.ndarray | None = None) -> np.ndarray:
    """The least cost as [destination, router], to all or to `ends`; infinite with no path."""
    return _search_toward(network, costs, np.arange(network.size) if ends is None else ends)[0]


def fewest_hops(network: Network, ends: np.ndarray | None = None) -> np.ndarray:
    """Like `distances` by hops, but 0 where there is no path."""
    return np.nan_to_num(distances(network, np.ones(network.arcs), ends), posinf=0)


def ecmp_routes(network: Network, costs: np.ndarray) -> np.ndarray:
    """Routes that split evenly over the links that begin a shortest path."""
    return ecmp_toward(network, costs, np.arange(network.size))[0]


def ecmp_toward(
    network: Network, costs: np.ndarray, ends: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The rows of `ecmp_routes` for some destinations, and for each the routers, nearest first.

    The destination stands in again for each router that cannot reach it.
    """
    found, orders = _search_toward(network, costs, ends)
    routes = np.zeros((len(ends), network.arcs))
    _split_evenly(network.first, network.target, np.ascontiguousarray(costs, float), found, routes)
    return routes, orders


def fill_routes(
    network: Network, routes: np.ndarray, orders: np.ndarray, supply: np.ndarray
) -> np.ndarray:
    """Turn routes that descend `orders` into flows, in place. `supply` is by row and router."""
    _fill(network.first, network.target, orders, np.array(supply, float, order="C"), routes)
    return routes


def ecmp_load(network: Network, costs: np.ndarray, demand: np.ndarray) -> np.ndarray:
    """Bit/s by arc when `demand[source, target]` follows `ecmp_routes` without loss."""
    ends = np.flatnonzero(demand.any(axis=0))
    return fill_routes(network, *ecmp_toward(network, costs, ends), demand.T[ends]).sum(axis=0)


def router_routes(network: Network, costs: np.ndarray, router: int, out: np.ndarray) -> np.ndarray:
    """Set `out[destination, port]` to 1 where the port begins a shortest path, and to 0 elsewhere.

    Returns the router's distance to every router.
    """
    distance = np.empty(network.size)
    order, keys, items = search_space(network)
    reached = search(network.first, network.target, costs, router, distance, order, keys, items)
    out[:] = 0
    _mark_first_hops(network.first, network.target, costs, distance, order[:reached], out)
    return distance


def components(network: Network, alive: np.ndarray | None = None) -> np.ndarray:
    """Each router's component, numbered from 0. `alive` marks the arcs that count."""
    arcs = slice(None) if alive is None else np.asarray(alive, bool)
    source, target = network.source[arcs], network.target[arcs]
    label = np.arange(network.size)
    while (label[source] != label[target]).any():
        ends = label[source], label[target]
        np.minimum.at(label, np.maximum(*ends), np.minimum(*ends))
        while (label != label[label]).any():
            label = label[label]
    return np.unique(label, return_inverse=True)[1]


def bridges(network: Network) -> np.ndarray:
    """The links whose loss splits a component, each as its arc in `network.links`."""
    return network.links[cycle_marks(network)[network.links] == 0]


def cycle_marks(network: Network) -> np.ndarray:
    """By arc, random bits whose exclusive or over a set of links is 0 just if the set is a cut."""
    marks = np.random.default_rng(0).integers(1, 2**62, network.arcs)
    marks = np.minimum(marks, marks[network.reverse])
    first, target = network.first.tolist(), network.target.tolist()
    entry: dict[int, int] = {}  # the arc by which a depth-first search came to each router
    stack = [(router, -1) for router in range(network.size)]
    while stack:
        router, arc = stack.pop()
        if router not in entry:
            entry[router] = arc
            stack += [(target[out], out) for out in range(first[router], first[router + 1])]
    for router, arc in reversed(entry.items()):
        if arc >= 0:
            ports = marks[first[router] : first[router + 1]]
            marks[[arc, network.reverse[arc]]] ^= np.bitwise_xor.reduce(ports)
    return marks


def busiest_link(network: Network, demand: np.ndarray) -> int:
    """The arc, bridges aside, with the highest offered utilisation under min-hop ECMP."""
    utilisation = ecmp_load(network, np.ones(network.arcs), demand) / network.capacity
    cut = bridges(network)
    utilisation[cut] = utilisation[network.reverse[cut]] = -1
    if utilisation.max() < 0:
        raise InputError(f"every link of {network.name} is a bridge; name the link by its two ends")
    return int(np.argmax(utilisation * _TIE >= utilisation.max()))


def search_space(network: Network) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The `order`, `keys` and `items` that `search` works in."""
    room = network.arcs + 1
    return np.empty(network.size, np.int64), np.empty(room), np.empty(room, np.int64)


def _search_toward(
    network: Network, costs: np.ndarray, ends: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    found = np.empty((len(ends), network.size))
    orders = np.repeat(ends[:, None], network.size, axis=1)
    inward = np.asarray(costs, float)[network.reverse]
    _search_each(network.first, network.target, inward, found, orders, *search_space(network)[1:])
    return found, orders


@no_alloc
def search(
    first: np.ndarray,
    target: np.ndarray,
    costs: np.ndarray,
    origin: int,
    distance: np.ndarray,
    order: np.ndarray,
    keys: np.ndarray,
    items: np.ndarray,
) -> int:
    """Dijkstra's search. Lists the routers reached in `order`, nearest first, and counts them."""
    for router in range(len(distance)):
        distance[router] = np.inf
    distance[origin] = keys[0] = 0.0
    items[0] = origin
    size, reached = 1, 0
    while size:
        key, router = keys[0], items[0]
        size = pop(keys, items, size)
        if key > distance[router]:
            continue
        order[reached] = router
        reached += 1
        for arc in range(first[router], first[router + 1]):
            through = key + costs[arc]
            if through < distance[target[arc]]:
                distance[target[arc]] = through
                size = push(keys, items, size, through, target[arc])
    return reached


@no_alloc
def _search_each(
    first: np.ndarray,
    target: np.ndarray,
    costs: np.ndarray,
    found: np.ndarray,
    orders: np.ndarray,
    keys: np.ndarray,
    items: np.ndarray,
) -> None:
    for row in range(len(found)):
        search(first, target, costs, orders[row, 0], found[row], orders[row], keys, items)


@no_alloc
def _is_shortest(near: float, cost: float, far: float) -> bool:
    return (near < far) & (near + cost <= far * _TIE)


@no_alloc
def _split_evenly(
    first: np.ndarray, target: np.ndarray, costs: np.ndarray, found: np.ndarray, routes: np.ndarray
) -> None:
    for end in range(len(found)):
        for router in range(found.shape[1]):
            far, ways = found[end, router], 0
            if far == np.inf:
                continue
            for arc in range(first[router], first[router + 1]):
                shortest = _is_shortest(found[end, target[arc]], costs[arc], far)
                routes[end, arc] = shortest
                ways += shortest
            if ways > 1:
                for arc in range(first[router], first[router + 1]):
                    routes[end, arc] /= ways


@no_alloc
def _mark_first_hops(
    first: np.ndarray,
    target: np.ndarray,
    costs: np.ndarray,
    distance: np.ndarray,
    order: np.ndarray,
    out: np.ndarray,
) -> None:
    origin = order[0]
    for router in order:
        for arc in range(first[router], first[router + 1]):
            onward = target[arc]
            if costs[arc] < np.inf and _is_shortest(distance[router], costs[arc], distance[onward]):
                if router == origin:
                    out[onward, arc - first[origin]] = 1.0
                for port in range(out.shape[1]):
                    if out[router, port]:
                        out[onward, port] = 1.0


@no_alloc
def _fill(
    first: np.ndarray,
    target: np.ndarray,
    orders: np.ndarray,
    through: np.ndarray,
    flows: np.ndarray,
) -> None:
    for row in range(len(flows)):
        for place in range(orders.shape[1] - 1, 0, -1):
            router = orders[row, place]
            for arc in range(first[router], first[router + 1]):
                flows[row, arc] *= through[row, router]
                through[row, target[arc]] += flows[row, arc]
