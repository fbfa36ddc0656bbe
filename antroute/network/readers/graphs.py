"""Graphs whose nodes and edges carry attributes: NetworkX, node-link JSON, GML and GraphML."""

import re
from collections.abc import Callable, Hashable, Iterable, Mapping
from functools import partial
from math import nan
from typing import Any

import numpy as np

from antroute.errors import InputError, located
from antroute.network.draft import Draft, Link, Node, check_size, number
from antroute.network.readers.attributes import Attribute, attribute, is_plain
from antroute.network.readers.speeds import labelled_speed
from antroute.units import bit_rate

Attributes = Mapping[Any, Any]

_QUANTITIES = ("capacity", "delay", "weight", "length")
_SILENT_TYPES = ("Seacable Waypoint",)


def read_graph(
    nodes: Iterable[tuple[Hashable, Attributes]],
    edges: Iterable[tuple[Hashable, Hashable, Attributes]],
    *,
    directed: bool,
    geographic: bool = False,
    from_file: bool = True,
) -> Draft:
    """`geographic` says that a node's `pos`, or its `x` and `y`, are longitude and latitude."""
    draft = Draft(geographic=geographic)
    plane = {}
    for key, given in nodes:
        with located(f"node {key}"):
            if key in draft.nodes:
                raise InputError("it is listed twice; give each node its own id")
            data = {str(name).lower(): value for name, value in given.items() if _is_given(value)}
            x, y = _first(data, "longitude", "lon", "lng"), _first(data, "latitude", "lat")
            position = (nan, nan) if x is None or y is None else (number(x), number(y))
            label = " ".join(str(data.get("label", data.get("name", key))).split())
            silent = data.get("hyperedge") in (1, "1") or data.get("internal") in (0, "0")
            silent = silent or data.get("type") in _SILENT_TYPES
            endpoint = str(data.get("endpoint", not silent)).lower() not in ("0", "false")
            draft.nodes[key] = Node(label or str(key), *position, endpoint)
            plane[key] = _plane_position(data)
        check_size(len(draft.nodes), 0)
    if any(not np.isnan(node.x) for node in draft.nodes.values()):
        draft.geographic = True
    else:
        draft.nodes = {k: Node(n.label, *plane[k], n.endpoint) for k, n in draft.nodes.items()}
    parse = (
        partial(Attribute.parse_typed, notes=draft.assumptions) if from_file else Attribute.parse
    )
    for source, target, given in edges:
        ends = (draft.nodes[end].label if end in draft.nodes else end for end in (source, target))
        with located("link {} – {}".format(*ends)):
            draft.links.append(Link(source, target, directed=directed, **_quantities(given, parse)))
        check_size(0, len(draft.links))
    return draft


def read_networkx(graph: Any) -> Draft:
    draft = read_graph(
        graph.nodes(data=True),
        graph.edges(data=True),
        directed=graph.is_directed(),
        geographic=bool(graph.graph.get("geographic")),
        from_file=False,
    )
    _add_demands(draft, graph.graph.get("demands"), 1)
    return draft


def read_node_link(document: Any) -> Draft:
    """NetworkX's node-link layout, which TopoHub uses too."""
    try:
        about = dict(document.get("graph") or {})
        nodes = [(_hashable(node["id"]), dict(node)) for node in document["nodes"]]
        edges = [
            (_hashable(edge["source"]), _hashable(edge["target"]), dict(edge))
            for edge in document["edges" if "edges" in document else "links"]
        ]
        hash(tuple(item[:-1] for item in nodes + edges))
    except (AttributeError, KeyError, TypeError, ValueError):
        raise InputError(
            'node-link JSON needs "nodes", each with an "id", and "edges" or "links", each with '
            'a "source" and a "target"'
        ) from None
    from_topohub = "stats" in about and all("dist" in data for *_, data in edges)
    geographic = bool(about.get("geographic"))
    if from_topohub and _is_drawn_to_scale(nodes, edges):
        edges = [(a, b, data | {"length_km": data["dist"]}) for a, b, data in edges]
    else:
        geographic |= from_topohub
    draft = read_graph(nodes, edges, directed=bool(document.get("directed")), geographic=geographic)
    _add_demands(draft, about.get("demands"), 1e6 if from_topohub else 1)
    draft.two_way_demands = from_topohub and draft.demands_are_one_way()
    return draft


def _quantities(data: Attributes, parse: Callable[[Attribute, object], float]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    names: dict[str, str] = {}
    # The Topology Zoo's LinkSpeed has its unit in another attribute.
    given = {str(n): v for n, v in data.items() if n != "LinkSpeed" and _is_given(v)}
    for name, value in given.items():
        kind = attribute(name)
        if not kind or kind.meaning not in _QUANTITIES:
            continue
        if kind.meaning == "length" and not kind.unit and is_plain(value):
            continue  # it could be in any unit
        with located(name):
            parsed = parse(kind, value)
        other = names.setdefault(kind.meaning, name)
        if found.setdefault(kind.meaning, parsed) != parsed:
            if kind.meaning not in (name, other):
                raise InputError(f"{other!r} and {name!r} disagree; rename or delete one")
            if name == kind.meaning:
                found[name], names[name] = parsed, name
    if "capacity" not in found:
        stated = number(given.get("LinkSpeedRaw", 0))
        # Outside the Zoo, a label such as "E1" is more likely a link's name than its speed.
        caption = re.sub(r"\b[ET]-?\d", "", str(given.get("label", "")))
        labelled = labelled_speed(str(given.get("LinkLabel", caption)))
        if labelled and not np.isclose(labelled, stated):
            found |= {"capacity": labelled, "capacity_origin": "label"}
        elif stated:
            found["capacity"] = stated
    return found


def _add_demands(draft: Draft, demands: Any, unit: float) -> None:
    """Demands are {source: {target: rate}}. JSON has turned their keys into text."""
    if not demands:
        return
    keys = {str(key): key for key in draft.nodes}
    with located("demands"):
        if not isinstance(demands, Mapping) or not all(
            isinstance(row, Mapping) for row in demands.values()
        ):
            raise InputError("write them as {source: {target: bit/s}}")
        for source, row in demands.items():
            for target, rate in row.items():
                start, end = keys.get(str(source), source), keys.get(str(target), target)
                draft.demands.append((start, end, unit * bit_rate(rate)))


def _is_drawn_to_scale(nodes: list[tuple[Any, Any]], edges: list[tuple[Any, Any, Any]]) -> bool:
    """Whether TopoHub's lengths are straight lines on a plane in km, as in its Gabriel graphs."""
    places = {key: complex(*_plane_position(data)) for key, data in nodes}
    return all(
        abs(abs(places.get(a, nan) - places.get(b, nan)) - number(data["dist"])) < 0.05
        for a, b, data in edges
    )


def _plane_position(data: Attributes) -> tuple[float, float]:
    """A position for drawing, if there is a readable one."""
    drawn = data["graphics"] if isinstance(data.get("graphics"), Mapping) else data
    position = data.get("pos", (drawn.get("x"), drawn.get("y")))
    try:
        x, y = (
            re.split(r"[,\s]+", position.strip("()[]! ")) if isinstance(position, str) else position
        )
        return number(x), number(y)
    except (TypeError, ValueError):
        return nan, nan


def _first(data: Attributes, *names: str) -> Any:
    return next((data[name] for name in names if name in data), None)


def _is_given(value: object) -> bool:
    if isinstance(value, str):
        return bool(value.strip())
    return value is not None and not (isinstance(value, float) and np.isnan(value))


def _hashable(key: Any) -> Any:
    return tuple(key) if isinstance(key, list) else key
