"""Graphviz's DOT language."""

import io
from contextlib import redirect_stdout
from itertools import product
from typing import Any

from antroute.errors import InputError
from antroute.network.draft import Draft
from antroute.network.readers.graphs import read_graph
from antroute.network.readers.links import Units

MOST_CHARACTERS = 500_000  # pydot's parser is slow


def read_dot(text: str, units: Units) -> Draft:
    import pydot

    if len(text) > MOST_CHARACTERS:
        raise InputError(f"DOT is limited to {MOST_CHARACTERS:,} characters; save it as GraphML")
    try:
        with redirect_stdout(complaint := io.StringIO()):  # pydot prints its errors
            graphs = pydot.graph_from_dot_data(text) or []
    except RecursionError:
        raise InputError("its braces are nested too deeply; flatten them") from None
    if len(graphs) != 1:
        cause = complaint.getvalue().strip().rpartition("\n")[2] or "there are several"
        raise InputError(f"it is not one graph in DOT ({cause:.200}); mend it")
    nodes: dict[str, dict[str, str]] = {}
    edges: list[tuple[str, str, dict[str, str]]] = []

    def routers(end: Any, defaults: dict[str, Any]) -> list[str]:
        """An edge's end is a node, perhaps with a port, or a subgraph of several."""
        if not isinstance(end, str):
            return walk(end, defaults)
        name = end.split('"')[1] if end.startswith('"') else end.partition(":")[0]
        nodes.setdefault(name, dict(defaults["node"]))
        return [name]

    def walk(graph: Any, defaults: dict[str, Any]) -> list[str]:
        """Take a graph's statements in order, since defaults hold from where they stand."""
        defaults, named = dict(defaults), []
        groups = (
            items for kind in ("nodes", "edges", "subgraphs") for items in graph[kind].values()
        )
        for item in sorted((i for items in groups for i in items), key=lambda i: i["sequence"]):
            given = _unquoted(item["attributes"])
            if item["type"] == "edge":
                sources, targets = (routers(end, defaults) for end in item["points"])
                edges.extend(
                    (*pair, defaults["edge"] | given) for pair in product(sources, targets)
                )
                named += sources + targets
            elif item["type"] != "node":
                named += walk(item, defaults)
            elif item["name"] in defaults:
                defaults[item["name"]] = defaults[item["name"]] | given
            else:
                named += routers(item["name"], defaults)
                nodes[named[-1]] |= given
        about.update(defaults["graph"])
        return list(dict.fromkeys(named))

    about = _unquoted(graphs[0].get_attributes())
    walk(graphs[0].obj_dict, {"graph": {}, "node": {}, "edge": {}})
    directed = graphs[0].get_type() == "digraph"
    return read_graph(nodes.items(), edges, about | {"directed": directed}, units)


def _unquoted(attributes: dict[str, Any]) -> dict[str, Any]:
    values = {name.strip('"'): str(value).strip('"') for name, value in attributes.items()}
    return {name: value for name, value in values.items() if value != r"\N"}  # "the node's name"
