"""Graphs whose nodes and edges carry attributes, from NetworkX or from any kind of file."""

import re
from collections.abc import Hashable, Iterable, Mapping
from math import nan
from typing import Any

import numpy as np

from antroute.errors import InputError, located
from antroute.network.draft import Draft, Node, check_size
from antroute.network.readers import links
from antroute.tabular import Table
from antroute.tabular.fields import CAPACITY, DELAY
from antroute.tabular.numerals import BLANKS, truth
from antroute.tabular.sheets import cell_text
from antroute.units import bit_rate, number

Attributes = Mapping[Any, Any]
Edge = tuple[Hashable, Hashable, Attributes]

_SILENT_TYPES = ("Seacable Waypoint",)
_STRUCTURE = {"source", "target", "id", "key", "graphics"}  # of a file, and not facts of a link
_NODE_LINK_KEYS = {"directed", "multigraph", "graph", "nodes", "edges", "links"}
_DECLARED_UNIT = re.compile(r"(\w+?)_?units?", re.IGNORECASE)


def read_graph(
    nodes: Iterable[tuple[Hashable, Attributes]],
    edges: Iterable[Edge],
    about: Attributes,
    units: links.Units,
) -> Draft:
    """`about` holds the graph's own attributes, such as `directed` and `capacity_unit`.

    Among them, `geographic` says that a node's `pos`, or its `x` and `y`, are in degrees.
    """
    draft = Draft(geographic=_is_true(about, "geographic"))
    plane = {}
    for key, given in nodes:
        with located(f"node {key}"):
            if key in draft.nodes:
                raise InputError("it is listed twice; give each node its own id")
            data = {str(name).lower(): value for name, value in given.items() if cell_text(value)}
            x, y = _first(data, "longitude", "lon", "lng"), _first(data, "latitude", "lat")
            position = (nan, nan) if x is None or y is None else (number(x), number(y))
            label = cell_text(str(data.get("label", data.get("name", key))))
            silent = _is_true(data, "hyperedge") or not _is_true(data, "internal", True)
            silent = silent or data.get("type") in _SILENT_TYPES
            endpoint = _is_true(data, "endpoint", not silent)
            draft.nodes[key] = Node(label or str(key), *position, endpoint)
            plane[key] = _plane_position(data)
        check_size(len(draft.nodes), 0)
    if any(not np.isnan(node.x) for node in draft.nodes.values()):
        draft.geographic = True
    else:
        draft.nodes = {k: Node(n.label, *plane[k], n.endpoint) for k, n in draft.nodes.items()}
    check_size(0, len(edges := list(edges)))
    table = _edge_table(edges, {key: node.label for key, node in draft.nodes.items()})
    links.select(table, {**units, **_declared_units(about)}, (), ())
    draft.links = links.read(table, [edge[:2] for edge in edges], _is_true(about, "directed"))
    draft.assumptions += table.assumptions
    return draft


def read_networkx(graph: Any, units: links.Units) -> Draft:
    about = graph.graph | {"directed": graph.is_directed()}
    draft = read_graph(graph.nodes(data=True), graph.edges(data=True), about, units)
    usual = (CAPACITY.bare_note, DELAY.bare_note)  # in Python, SI units go without saying
    draft.assumptions = [note for note in draft.assumptions if note not in usual]
    _add_demands(draft, about.get("demands"), 1)
    return draft


def read_node_link(document: Any, units: links.Units) -> Draft:
    """NetworkX's node-link layout, which TopoHub uses too."""
    try:
        about = dict(document.get("graph") or {}) | {"directed": bool(document.get("directed"))}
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
    if from_topohub := "stats" in about and all("dist" in data for *_, data in edges):
        # Its `dist` is a great circle even between positions that are not degrees.
        about["geographic"] = not (to_scale := _is_drawn_to_scale(nodes, edges))
        for *_, data in edges:
            data |= {"length_km": data["dist"]} if to_scale else {}
            for key in [key for key in data if key == "dist" or key.startswith("ecmp_")]:
                del data[key]
    draft = read_graph(nodes, edges, about, units)
    _add_demands(draft, about.get("demands"), 1e6 if from_topohub else 1)
    draft.two_way_demands = from_topohub and draft.demands_are_one_way()
    if unread := [key for key in document if key not in _NODE_LINK_KEYS]:
        hint = ' Demands belong under "graph", as {source: {target: bit/s}}.'
        draft.assumptions.append(
            f"These keys are not read: {', '.join(unread)}.{hint * ('demands' in unread)}"
        )
    return draft


def _edge_table(edges: list[Edge], labels: Mapping[Hashable, str]) -> Table:
    """The edges' attributes as the columns that a list of links would have."""
    given = (name for *_, data in edges for name, value in data.items() if value is not None)
    names = {name: str(name) for name in given if name not in _STRUCTURE}
    if "LinkSpeedUnits" in names or "LinkSpeedRaw" in names:  # the Zoo says each speed three times
        names = {n: title for n, title in names.items() if n not in ("LinkSpeed", "LinkSpeedUnits")}
    unread = [""] * len(edges)
    columns = [
        [cell_text(data.get(name)) for *_, data in edges]
        if any(field.unit_in(title) is not None for field in links.FIELDS)
        else unread
        for name, title in names.items()
    ]
    places = [f"{labels.get(a, a)} – {labels.get(b, b)}" for a, b, _ in edges]
    return Table(list(names.values()), columns, places, word="link")


def _declared_units(about: Attributes) -> dict[str, str]:
    """The units in attributes such as `capacity_unit`, as FNSS writes them."""
    units = {}
    for key, unit in about.items():
        for field in links.FIELDS if (match := _DECLARED_UNIT.fullmatch(str(key))) else ():
            if match and field.units and field.unit_in(match[1]) == "":
                with located(key):
                    units[field.name] = field.checked_unit(str(unit))
    return units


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
    values = (data[name] for name in names if name in data)
    return next((value for value in values if str(value).strip().lower() not in BLANKS), None)


def _is_true(data: Attributes, name: str, default: bool = False) -> bool:
    with located(name):
        value = truth(cell_text(data.get(name)))
    return default if np.isnan(value) else bool(value)


def _hashable(key: Any) -> Any:
    return tuple(key) if isinstance(key, list) else key
