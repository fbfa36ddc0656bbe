"""REPETITA's graphs and demands: directed arcs, kbit/s, microseconds, and nodes by position."""

from antroute.errors import InputError, located
from antroute.network.draft import Draft, Link, Node
from antroute.units import number

_COLUMNS = {
    "NODES": "label x y",
    "EDGES": "label src dest weight bw delay",
    "DEMANDS": "label src dest bw",
}

Rows = list[tuple[str, list[str]]]  # where each stands, and its words


def read_graph(text: str) -> Draft:
    sections = _sections(text)
    draft = Draft(geographic=True)
    nodes = sections.get("NODES", [])
    placed = len({tuple(words[1:]) for _, words in nodes}) > 1
    for index, (place, (label, x, y)) in enumerate(nodes):
        with located(place):
            draft.nodes[index] = Node(label, number(x), number(y)) if placed else Node(label)
    for place, (_, source, target, weight, rate, delay) in sections.get("EDGES", []):
        with located(place):
            ends = _position(source, len(nodes)), _position(target, len(nodes))
            values = number(rate) * 1e3, number(delay) / 1e6, number(weight)
            draft.links.append(Link(*ends, *values, directed=True))
    return draft


def read_demands(text: str, routers: int) -> list[tuple[int, int, float]]:
    """Source, target and bit/s."""
    demands = []
    for place, (_, source, target, rate) in _sections(text).get("DEMANDS", []):
        with located(place):
            ends = _position(source, routers), _position(target, routers)
            demands.append((*ends, number(rate) * 1e3))
    return demands


def _sections(text: str) -> dict[str, Rows]:
    sections: dict[str, Rows] = {}
    promised = {}
    name = ""
    for count, line in enumerate(text.splitlines(), 1):
        words = line.split()
        with located(f"line {count}"):
            if len(words) == 2 and words[0] in _COLUMNS and words[0] not in sections:
                name = words[0]
                sections[name], promised[name] = [], number(words[1])
            elif words and words != (columns := _COLUMNS.get(name, "NODES count").split()):
                if not name or len(words) != len(columns):
                    raise InputError(f"expected `{' '.join(columns)}`")
                sections[name].append((f"line {count}", words))
    for name, rows in sections.items():
        if len(rows) != promised[name]:
            raise InputError(
                f"it announces {promised[name]:g} {name} but lists {len(rows)}; correct the count, "
                "unless the file is cut short"
            )
    return sections


def _position(word: str, routers: int) -> int:
    if (position := number(word)) % 1 or not 0 <= position < routers:
        raise InputError(f"there is no node {word}; the topology's are numbered 0 to {routers - 1}")
    return int(position)
