"""From a name, a file, a table or a graph to a `Network` with every capacity and delay known."""

import os
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from antroute.errors import InputError, located, suggest
from antroute.network.catalogue import BUILT_IN, DOUBTFUL_DELAYS, REDUCED_ZOO, catalogue
from antroute.network.draft import FIBRE_KM_PER_S
from antroute.network.generators import GENERATORS, generate
from antroute.network.model import Network
from antroute.network.readers import graphs, links, tables
from antroute.network.readers.formats import read_topology
from antroute.tabular import Sheets, is_table
from antroute.tabular.fields import CAPACITY, DELAY
from antroute.units import bit_rate, seconds, written

if TYPE_CHECKING:
    import networkx as nx
    import pandas as pd

Topology: TypeAlias = "str | Path | nx.Graph | pd.DataFrame | dict[str, Any] | Network"

_UNITS = {"capacity": "bit/s", "delay": "s"}
_READ = {"capacity": bit_rate, "delay": seconds}
_EXAMPLES = {"capacity": "10 Mbit/s", "delay": "2 ms"}


def load_network(
    topology: Topology,
    *,
    base: Path = Path(),
    capacity: str | float | None = None,
    default_capacity: str | float | None = None,
    delay: str | float | None = None,
    default_delay: str | float | None = None,
    capacity_unit: str | None = None,
    delay_unit: str | None = None,
) -> Network:
    """Read a topology, and make sure that every link has a capacity and a delay.

    Args:
        topology: A name, a generator's recipe, a file, a NetworkX graph, or a table of links as a
            DataFrame or a dictionary of columns.
        base: The folder in which a relative path starts.
        capacity: The rate of every link, whatever the topology says, as "10 Mbit/s" or in bit/s.
        default_capacity: The rate of the links that have none.
        delay: The delay of every link, whatever the topology says, as "2 ms" or in seconds.
        default_delay: The delay of the links that have neither a delay nor a length.
        capacity_unit: The unit of capacities that are bare numbers, such as "Mbit/s".
        delay_unit: The unit of delays that are bare numbers, such as "ms".
    """
    network = read_network(  # values that are overridden need no unit
        topology,
        base=base,
        capacity_unit=capacity_unit or (None if capacity is None else "bit/s"),
        delay_unit=delay_unit or (None if delay is None else "s"),
    )
    network = fill(network, "capacity", capacity, default_capacity)
    network = fill(network, "delay", delay, default_delay)
    if missing := gaps(network):
        raise InputError(f"{network.name}: {'. Also, '.join(missing)}")
    return network


def read_network(
    topology: Topology,
    *,
    base: Path = Path(),
    capacity_unit: str | None = None,
    delay_unit: str | None = None,
) -> Network:
    """The network as it is given, with NaN for the capacities and delays that it lacks."""
    given = (CAPACITY, capacity_unit), (DELAY, delay_unit)
    units = {field.name: field.checked_unit(unit) for field, unit in given if unit}
    if isinstance(topology, Network):
        return topology
    if isinstance(topology, str | Path):
        return _read_named(str(topology), base, units)
    if is_table(topology):
        with located("the table of links"):
            return tables.read_links(Sheets(topology), "", units).assemble("the table")
    if not hasattr(topology, "is_directed"):
        raise InputError(
            f"a topology is a name, a file, a table or a NetworkX graph, not {topology!r:.60}"
        )
    graph: Any = topology
    with located(name := str(graph.name or "the graph")):
        return graphs.read_networkx(graph, units).assemble(name)


def fill(network: Network, quantity: str, every: Any, default: Any) -> Network:
    """Set the "capacity" or the "delay" of every link, or of those without one, and say so."""
    with located(quantity):
        every, default = (own if own is None else _READ[quantity](own) for own in (every, default))
    for value in (every, default):
        if value is not None and not (value > 0 or (value == 0 and quantity == "delay")):
            shown = written(value, _UNITS[quantity])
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
        shown = written(default, _UNITS[quantity])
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
    """A `network` as a NetworkX graph, an edge keyed by each arc. It loads back unchanged."""
    import networkx as nx

    names = network.names
    graph = nx.MultiDiGraph(name=network.name, geographic=network.geographic)
    graph.graph |= {"capacity_unit": "bit/s", "delay_unit": "s", "length_unit": "km"}
    graph.graph |= {"mtbf_unit": "s", "mttr_unit": "s"}
    for router, name in enumerate(names):
        graph.add_node(name, endpoint=bool(network.endpoints[router]))
        if network.positions is not None and not np.isnan(network.positions[router, 0]):
            graph.nodes[name]["pos"] = tuple(network.positions[router].tolist())
    columns = {key: getattr(network, key) for key in ("capacity", "delay", "weight")}
    if (network.weight == 1).all():  # which, as a weight alone, would look like a default
        columns["metric"] = network.weight
    for arc in range(network.arcs):
        known = {key: float(v[arc]) for key, v in columns.items() if not np.isnan(v[arc])}
        known |= network.details(arc)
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


def _read_named(text: str, base: Path, units: links.Units) -> Network:
    path = base / os.path.expanduser(text)
    if os.path.isfile(path):
        with located(path):
            draft, files = read_topology(path, units)
            return replace(draft.assemble(path.name), files=files)
    kind, colon, _ = text.strip().lower().partition(":")
    if kind.strip() in GENERATORS:
        with located(text):
            return generate(text).assemble(text)
    names = {name.lower(): name for name in catalogue()}
    if name := names.get(kind + colon):
        network = read_topology(catalogue()[name], {})[0].assemble(name)
        if name.startswith("topozoo/"):
            network = replace(network, assumptions=(REDUCED_ZOO, *network.assumptions))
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
