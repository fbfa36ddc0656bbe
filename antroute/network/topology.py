"""From a name, a file or a NetworkX graph to a `Network` with every capacity and delay known."""

import os
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from antroute.errors import InputError, located, suggest
from antroute.network.catalogue import BUILT_IN, DOUBTFUL_DELAYS, catalogue
from antroute.network.draft import FIBRE_KM_PER_S
from antroute.network.generators import GENERATORS, generate
from antroute.network.model import Network
from antroute.network.readers import graphs
from antroute.network.readers.formats import parse_topology, read_topology
from antroute.units import show

if TYPE_CHECKING:
    import networkx as nx

Topology: TypeAlias = "str | Path | nx.Graph | Network"

_UNITS = {"capacity": "bit/s", "delay": "s"}
_EXAMPLES = {"capacity": "10 Mbit/s", "delay": "2 ms"}


def load_network(
    topology: Topology,
    *,
    base: Path = Path(),
    capacity: float | None = None,
    default_capacity: float | None = None,
    delay: float | None = None,
    default_delay: float | None = None,
) -> Network:
    """`capacity` and `delay` set every link; the defaults only fill gaps."""
    network = read_network(topology, base=base)
    network = fill(network, "capacity", capacity, default_capacity)
    network = fill(network, "delay", delay, default_delay)
    if missing := gaps(network):
        raise InputError(f"{network.name}: {'. Also, '.join(missing)}")
    return network


def read_network(topology: Topology, *, base: Path = Path()) -> Network:
    """The network as it is given, with NaN for the capacities and delays that it lacks."""
    if isinstance(topology, Network):
        return topology
    if isinstance(topology, str | Path):
        return _read_named(str(topology), base)
    if not hasattr(topology, "is_directed"):
        raise InputError(f"a topology is a name, a file or a NetworkX graph, not {topology!r:.60}")
    name = str(topology.name or "the graph")
    with located(name):
        return graphs.read_networkx(topology).assemble(name)


def fill(network: Network, quantity: str, every: float | None, default: float | None) -> Network:
    """Set the "capacity" or the "delay" of every link, or of those without one, and say so."""
    for value in (every, default):
        if value is not None and not (0 < value < np.inf or (value == 0 and quantity == "delay")):
            shown = show(value, _UNITS[quantity])
            raise InputError(f"a link's {quantity} cannot be {shown}; give a positive one")
    values = getattr(network, quantity).copy()
    origins = np.array(getattr(network, f"{quantity}_origin") or ["read"] * network.arcs, object)
    notes = list(network.assumptions)
    if every is not None:
        values[:], origins[:] = every, "set"
        if quantity == "delay":
            notes = [note for note in notes if note not in DOUBTFUL_DELAYS.values()]
    elif default is not None and (lacking := np.isnan(values)).any():
        values[lacking], origins[lacking] = default, "assumed"
        shown = show(default, _UNITS[quantity])
        notes.append(f"The {quantity} of {_some(network, lacking)} is the default, {shown}.")
    for origin, source in (
        ("label", "comes from their labels"),
        ("distance", f"comes from distance, at {FIBRE_KM_PER_S:,} km/s"),
    ):
        if (derived := origins == origin).any():
            notes.append(f"The {quantity} of {_some(network, derived)} {source}.")
    changes: dict[str, Any] = {quantity: values, f"{quantity}_origin": tuple(origins)}
    return replace(network, assumptions=tuple(dict.fromkeys(notes)), **changes)


def gaps(network: Network) -> list[str]:
    """What the network lacks for a simulation, with the remedy."""
    return [
        f"the {quantity} of {_some(network, lacking)} is unknown, starting with "
        f"{network.link_name(int(lacking.argmax()))}; under [network], set default_{quantity} = "
        f'"{example}" to fill the gaps, or {quantity} to set every link'
        for quantity, example in _EXAMPLES.items()
        if (lacking := np.isnan(getattr(network, quantity))).any()
    ]


def to_graph(network: Network) -> "nx.MultiDiGraph":
    """A NetworkX graph with an edge for each arc, keyed by its index. It loads back unchanged."""
    import networkx as nx

    names = network.names
    graph = nx.MultiDiGraph(name=network.name, geographic=network.geographic)
    for router, name in enumerate(names):
        graph.add_node(name, endpoint=bool(network.endpoints[router]))
        if network.positions is not None and not np.isnan(network.positions[router, 0]):
            graph.nodes[name]["pos"] = tuple(network.positions[router].tolist())
    for arc in range(network.arcs):
        values = {key: float(getattr(network, key)[arc]) for key in ("capacity", "delay", "weight")}
        known = {key: value for key, value in values.items() if not np.isnan(value)}
        graph.add_edge(names[network.source[arc]], names[network.target[arc]], arc, **known)
    if (demands := network.demands) is not None:
        graph.graph["demands"] = {
            name: {names[target]: float(row[target]) for target in np.flatnonzero(row)}
            for name, row in zip(names, demands + network.two_way_demands * demands.T, strict=True)
        }
    return graph


def _some(network: Network, arcs: np.ndarray) -> str:
    count = int((arcs | arcs[network.reverse]).sum()) // 2
    return "every link" if count == len(network.links) else f"{count} of {len(network.links)} links"


def _read_named(text: str, base: Path) -> Network:
    path = base / os.path.expanduser(text)
    if os.path.isfile(path):
        with located(path):
            draft, files = read_topology(path)
            return replace(draft.assemble(path.name), files=files)
    kind, colon, _ = text.strip().lower().partition(":")
    if kind.strip() in GENERATORS:
        with located(text):
            return generate(text).assemble(text)
    names = {name.lower(): name for name in catalogue()}
    if name := names.get(kind + colon):
        network = parse_topology(catalogue()[name].read_bytes()).assemble(name)
        if caveat := DOUBTFUL_DELAYS.get(name):
            network = replace(network, assumptions=(caveat,))
            if name in BUILT_IN:
                network = replace(network, delay_origin=("assumed",) * network.arcs)
        return network
    if colon and "=" in text:
        raise InputError(f"there is no generator {kind!r}; {suggest(kind, GENERATORS)}")
    if path.suffix or os.path.isdir(path):
        raise InputError(f"there is no topology file {path}; check the path")
    endings = [known for lower, known in names.items() if lower.endswith(f"/{kind}")]
    remedy = f"did you mean {endings[0]!r}?" if endings else suggest(text, names.values())
    raise InputError(f"there is no topology or file {text!r}; {remedy}")
