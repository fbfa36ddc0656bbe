"""From a name, a file or a NetworkX graph to a `Network` with every capacity and delay known."""

import json
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from antroute.errors import InputError, suggest
from antroute.network.catalogue import BUILT_IN, catalogue
from antroute.network.draft import FIBRE_KM_PER_S, Draft
from antroute.network.model import Network
from antroute.network.readers import graphs, tables
from antroute.network.readers.source import at, decode, read_bytes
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
    with at(name):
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
        f"no {quantity} is known for {_some(network, lacking)}, such as "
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
    path = base / Path(text).expanduser()
    if path.is_file():
        with at(path):
            return replace(_parse(read_bytes(path)).assemble(path.name), files=(path,))
    names = {name.lower(): name for name in catalogue()}
    if not (name := names.get(text.strip().lower())):
        if path.suffix or path.is_dir():
            raise InputError(f"there is no topology file {path}; check the path")
        endings = [known for lower, known in names.items() if lower.endswith(f"/{text.lower()}")]
        remedy = f"did you mean {endings[0]!r}?" if endings else suggest(text, catalogue())
        raise InputError(f"there is no topology or file {text!r}; {remedy}")
    draft = _parse(catalogue()[name].read_bytes())
    if not (caveat := BUILT_IN.get(name)):
        return draft.assemble(name)
    network = draft.assemble(name)
    return replace(network, assumptions=(caveat,), delay_origin=("assumed",) * network.arcs)


def _parse(data: bytes) -> Draft:
    text = decode(data)
    if text.lstrip().startswith("{"):
        return graphs.read_node_link(json.loads(text))
    return tables.read_links(text)
