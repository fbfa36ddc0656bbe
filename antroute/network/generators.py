"""Synthetic topologies, named like "regular:nodes=500,degree=4,seed=1"."""

import inspect
from collections.abc import Callable
from itertools import product
from typing import Any

import numpy as np

from antroute.errors import InputError, suggest
from antroute.network.constellation import Constellation
from antroute.network.draft import Draft, Link, Node, check_size
from antroute.units import number


def generate(recipe: str) -> Draft:
    """The topology that `kind:key=value,…` describes. The kind is one of `GENERATORS`."""
    made = _generator(recipe)(**read_recipe(recipe))
    return made.draft() if isinstance(made, Constellation) else made


def read_recipe(recipe: str) -> dict[str, Any]:
    """The values that it gives its generator."""
    listed, parameters = recipe.partition(":")[2], inspect.signature(_generator(recipe)).parameters
    settings = {}
    for setting in filter(str.strip, listed.split(",")):
        key, equals, text = (part.strip() for part in setting.partition("="))
        if key not in parameters or not equals:
            raise InputError(f"{setting!r} is not a known key=value; {suggest(key, parameters)}")
        value, cast = number(text), parameters[key].annotation
        if value < 0 or (value == 0 and key != "seed") or cast(value) != value:
            raise InputError(f"{key} is {text}; give a positive{' whole' * (cast is int)} number")
        settings[key] = cast(value)
    return settings


def usage(kind: str) -> str:
    """The recipe that spells out a generator's defaults."""
    parameters = inspect.signature(GENERATORS[kind]).parameters.values()
    return f"{kind}:" + ",".join(f"{each.name}={each.default}" for each in parameters)


def _generator(recipe: str) -> Callable[..., Draft | Constellation]:
    return GENERATORS[recipe.partition(":")[0].strip().lower()]


def _waxman(
    nodes: int = 50, degree: int = 4, alpha: float = 0.15, km: float = 3000, seed: int = 1
) -> Draft:
    """Routers at random on a square. Each joins earlier ones, so the network is connected."""
    if degree % 2:
        raise InputError(f"the mean degree is {degree}; give an even one")
    check_size(nodes, nodes * degree / 2)
    random = np.random.default_rng(seed)
    places = random.random((nodes, 2))
    draft = Draft({index: Node(str(index), *km * place) for index, place in enumerate(places)})
    for new in range(1, nodes):
        lengths = np.hypot(*(places[:new] - places[new]).T)
        # Gumbel noise draws distinct routers in proportion to exp(−length / (alpha × diagonal)).
        handicap = lengths / np.sqrt(2) - alpha * random.gumbel(size=new)
        nearest = np.argsort(handicap)[: degree // 2].tolist()
        draft.links += [Link(old, new, length=km * lengths[old]) for old in nearest]
    draft.assumptions.append(f"The routers lie on a square with sides of {km:g} km.")
    return draft


def _grid(rows: int = 5, columns: int = 5) -> Draft:
    check_size(rows * columns, 0)
    cells = list(product(range(rows), range(columns)))
    draft = Draft({(r, c): Node(f"r{r}c{c}", c, -r) for r, c in cells})
    draft.links += [Link((r, c - 1), (r, c)) for r, c in cells if c]
    draft.links += [Link((r - 1, c), (r, c)) for r, c in cells if r]
    return draft


def _regular(nodes: int = 50, degree: int = 4, seed: int = 1) -> Draft:
    import networkx as nx

    if degree >= nodes or nodes * degree % 2:
        raise InputError("the degree must be below the number of nodes, and their product even")
    check_size(nodes, nodes * degree / 2)
    # Pairing at random seldom succeeds in a dense graph, so draw the sparser complement then.
    graph = nx.random_regular_graph(min(degree, nodes - 1 - degree), nodes, seed)
    edges = graph.edges if degree <= nodes - 1 - degree else nx.non_edges(graph)
    links = [Link(*ends) for ends in sorted(map(sorted, edges))]
    return Draft({index: Node(str(index)) for index in range(nodes)}, links)


def _fat_tree(k: int = 4) -> Draft:
    """The switches of a k-ary fat tree. Its edge switches stand in for their hosts."""
    if k % 2:
        raise InputError(f"k is {k}; give an even number of ports")
    check_size(5 * k * k // 4, k**3 // 2)
    half = k // 2
    nodes = [Node(f"core{i}", (i + 0.5) * 2, half**2, False) for i in range(half**2)]
    links = []
    for pod, index in product(range(k), range(half)):
        x, upper = pod * half + index + 0.5, f"agg{pod}.{index}"
        nodes += [Node(upper, x, half**2 / 2, False), Node(f"edge{pod}.{index}", x, 0)]
        links += [Link(upper, f"core{index * half + other}") for other in range(half)]
        links += [Link(upper, f"edge{pod}.{other}") for other in range(half)]
    return Draft({node.label: node for node in nodes}, links)


GENERATORS: dict[str, Callable[..., Draft | Constellation]] = {
    "waxman": _waxman,
    "grid": _grid,
    "regular": _regular,
    "fat-tree": _fat_tree,
    "constellation": Constellation,
}
