"""What was read from a topology, and what was assumed."""

from collections import Counter
from typing import Any

import numpy as np

from antroute.network.catalogue import BUILT_IN, catalogue
from antroute.network.demand import Matrix, load_demands
from antroute.network.generators import GENERATORS, usage
from antroute.network.model import Network
from antroute.network.paths import bridges, components
from antroute.network.topology import Topology, fill, gaps, read_network

_SUFFIXES = {"mtbf": "_s", "mttr": "_s", "length": "_km"}


def describe_topology(
    topology: "Topology | None" = None,
    *,
    default_capacity: str | float | None = None,
    default_delay: str | float | None = None,
    capacity_unit: str | None = None,
    delay_unit: str | None = None,
    matrix: Matrix | None = None,
) -> dict[str, Any]:
    """Describe a topology, even one that lacks capacities or delays. With none, list the names."""
    if topology is None:
        return {
            "built_in": list(BUILT_IN),
            "generators": [usage(kind) for kind in GENERATORS],
            "topohub": sorted(catalogue().keys() - set(BUILT_IN)),
        }
    network = read_network(topology, capacity_unit=capacity_unit, delay_unit=delay_unit)
    network = fill(network, "capacity", None, default_capacity)
    network = fill(network, "delay", None, default_delay)
    links, names = network.links, network.names
    ends = list(zip(network.source[links].tolist(), network.target[links].tolist(), strict=True))
    cut = set(bridges(network).tolist())
    demand, notes = _demand(network, matrix)
    return {
        "name": network.name,
        "nodes": network.size,
        "links": len(links) + network.self_loops,
        "arcs": network.arcs,
        "parallel_links": len(ends) - len(set(ends)),
        "self_loops": network.self_loops,
        "components": int(components(network).max()) + 1,
        "bridges": len(cut),
        "endpoints": int(network.endpoints.sum()),
        "capacity_bps": _spread(network, "capacity"),
        "delay_s": _spread(network, "delay"),
        **demand,
        "assumptions": [*network.assumptions, *notes],
        "gaps": gaps(network),
        "routers": list(names),
        "link_table": [
            {"source": names[source], "target": names[target], "bridge": arc in cut}
            | _link(network, arc)
            for arc, (source, target) in zip(links.tolist(), ends, strict=True)
        ],
    }


def _spread(network: Network, quantity: str) -> dict[str, Any]:
    values = getattr(network, quantity)
    origins = getattr(network, f"{quantity}_origin")
    return {
        "least": _known(np.fmin.reduce(values)),
        "most": _known(np.fmax.reduce(values)),
        "origins": dict(Counter(origins[arc] for arc in network.links)),
    }


def _link(network: Network, arc: int) -> dict[str, Any]:
    row: dict[str, Any] = {}
    for key, values in (
        ("capacity_bps", network.capacity),
        ("delay_s", network.delay),
        ("weight", network.weight),
    ):
        row[key], row[f"reverse_{key}"] = map(_known, values[[arc, network.reverse[arc]]])
    row["capacity_origin"] = network.capacity_origin[arc]
    row["delay_origin"] = network.delay_origin[arc]
    for key, value in network.details(arc).items():
        row[key + _SUFFIXES.get(key, "")] = list(value) if key == "risks" else value
    return row


def _demand(network: Network, matrix: Matrix | None) -> tuple[dict[str, Any], tuple[str, ...]]:
    """The topology's own demands as it lists them, or the first of the given matrices."""
    if matrix is None and (network.demands is None or not network.demands.any()):
        return {"demands": 0, "demand_bps": 0.0, "matrices": 0}, ()
    demands = load_demands("topology" if matrix is None else matrix, network)
    listed: Any = network.demands if matrix is None else demands.matrices[0]
    return {
        "demands": network.listed_demands if matrix is None else int(np.count_nonzero(listed)),
        "demand_bps": float(listed.sum()) if demands.absolute else None,
        "matrices": len(demands.matrices),
    }, demands.assumptions


def _known(value: float) -> float | None:
    return None if np.isnan(value) else float(value)
