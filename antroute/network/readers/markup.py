"""GML, GraphML and DOT, the Topology Zoo's files included.

NetworkX's parsers do not serve here. One refuses most Zoo files and reads `1e9` as 1; the other
merges parallel links that share an id and skips the defaults of attributes.
"""

import html
import re
from collections import Counter
from typing import Any
from xml.etree.ElementTree import Element

from antroute.errors import InputError
from antroute.network.draft import Draft
from antroute.network.readers.graphs import read_graph
from antroute.network.readers.links import RISKS, Units

_TOKEN = re.compile(r'#[^\r\n]*|"[^"]*"|[\[\]]|[^\s\[\]]+')
_KEY = re.compile(r"[A-Za-z_]\w*")


def read_gml(text: str, units: Units) -> Draft:
    graphs = [value for key, value in _gml_entries(text) if key == "graph"]
    if len(graphs) != 1 or not isinstance(graphs[0], list):
        raise InputError("a GML file needs exactly one `graph [ … ]`")
    nodes: list[Any] = []
    edges: list[Any] = []
    for key, value in graphs[0]:
        if key in ("node", "edge"):
            data = _gml_attributes(value)
            needs = ("id",) if key == "node" else ("source", "target")
            if not all(isinstance(data.get(name), str) for name in needs):
                count = len(nodes if key == "node" else edges) + 1
                raise InputError(f"{key} number {count} needs its {' and '.join(needs)}")
            if key == "node":
                nodes.append((data["id"], data))
            else:
                edges.append((data["source"], data["target"], data))
    return read_graph(nodes, edges, dict(graphs[0]), units)


def read_graphml(root: Element, units: Units) -> Draft:
    if len(graphs := root.findall("{*}graph")) != 1:
        raise InputError("a GraphML file needs exactly one <graph>")
    graph = graphs[0]
    if graph.find(".//{*}hyperedge") is not None:
        raise InputError("it has a <hyperedge>; replace that with a node and its links")
    keys = root.findall("{*}key")
    names = {key.get("id"): key.get("attr.name", key.get("id")) for key in keys}
    defaults = {
        kind: {
            names[key.get("id")]: key.findtext("{*}default")
            for key in keys
            if key.get("for", "all") in (kind, "all") and key.findtext("{*}default")
        }
        for kind in ("graph", "node", "edge")
    }

    def attributes(element: Element, kind: str) -> dict[Any, Any]:
        data: dict[Any, Any] = defaults[kind] | {"directed": element.get("directed")}
        if label := element.findtext(f"{{*}}data/*/{{*}}{kind.title()}Label"):  # yEd
            data["label"] = label
        if (box := element.find("{*}data/*/{*}Geometry")) is not None:
            data["graphics"] = box.attrib
        for item in element.findall("{*}data"):
            data[names.get(item.get("key"), item.get("key"))] = item.text
        return data

    nodes = [
        (node.get("id"), attributes(node, "node"))
        for node in graph.findall(".//{*}node")
        if node.find("{*}graph") is None  # a group of nodes is no router
    ]
    edges = [
        (edge.get("source"), edge.get("target"), attributes(edge, "edge"))
        for edge in graph.findall(".//{*}edge")
    ]
    about = attributes(graph, "graph") | {"directed": graph.get("edgedefault") == "directed"}
    return read_graph(nodes, edges, about, units)


def read_dot(text: str, units: Units) -> Draft:
    from pygraphviz import AGraph

    try:
        graph = AGraph(string=text)
    except (ValueError, LookupError):
        raise InputError("it is not valid DOT; check its quotes and braces") from None

    def given(item: Any, defaults: Any) -> dict[str, str]:
        values = {key: item.attr[key] for key in (*defaults, *item.attr)}
        return {key: value for key, value in values.items() if value != r"\N"}  # "the node's name"

    nodes = [(str(node), given(node, graph.node_attr)) for node in graph.nodes()]
    edges = [(str(edge[0]), str(edge[1]), given(edge, graph.edge_attr)) for edge in graph.edges()]
    return read_graph(nodes, edges, {**graph.graph_attr, "directed": graph.is_directed()}, units)


def _gml_entries(text: str) -> list[tuple[str, Any]]:
    """Keys with their values, each a text or a further list of entries."""
    lists: list[list[tuple[str, Any]]] = [[]]
    key = ""
    for match in _TOKEN.finditer(text):
        token = match[0]
        if token.startswith("#"):
            continue
        if not key and _KEY.fullmatch(token):
            key = token
        elif not key and token == "]" and len(lists) > 1:
            lists.pop()
        elif key and token != "]":
            value: Any = [] if token == "[" else html.unescape(token.strip('"'))
            lists[-1].append((key, value))
            if token == "[":
                lists.append(value)
            key = ""
            if len(lists) > 50:
                raise InputError("its lists are nested more than 50 deep; is it a GML graph?")
        else:
            line = text.count("\n", 0, match.start()) + 1
            raise InputError(
                f"line {line}: {token!r:.40} is out of place; check quotes and brackets"
            )
    if key or len(lists) > 1:
        raise InputError("it ends before its last `]`; the file may be cut short")
    return lists[0]


def _gml_attributes(entries: Any) -> dict[str, Any]:
    if not isinstance(entries, list):
        return {}
    data = {key: dict(value) if isinstance(value, list) else value for key, value in entries}
    for key, count in Counter(key for key, _ in entries).items():
        if count > 1 and (key == "pos" or RISKS.unit_in(key) == ""):
            listed = (value for name, value in entries if name == key)  # as NetworkX writes lists
            data[key] = [value for value in listed if value != "_networkx_list_start"]
    return data
