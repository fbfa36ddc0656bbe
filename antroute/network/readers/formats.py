"""Telling a file's format from its content, since endings such as .txt and .xml say little."""

import json
import re
from pathlib import Path
from xml.etree import ElementTree

from antroute.errors import InputError, located
from antroute.network.draft import Draft
from antroute.network.readers import graphs, markup, repetita, sndlib, tables
from antroute.network.readers.source import decode, read_bytes

_SIGNS = {
    "xml": re.compile(rb"\A[\s\xef\xbb\xbf]*<"),
    "json": re.compile(rb"\A[\s\xef\xbb\xbf]*\{"),
    "repetita": re.compile(rb"\A[\s\xef\xbb\xbf]*NODES[ \t]+\d"),
    "repetita demands": re.compile(rb"\A[\s\xef\xbb\xbf]*DEMANDS[ \t]+\d"),
    "sndlib": re.compile(rb"\?SNDlib|^[ \t]*NODES[ \t]*\(", re.MULTILINE),
    "gml": re.compile(rb"\bgraph\s*\["),
}


def format_of(data: bytes) -> str:
    return next((name for name, sign in _SIGNS.items() if sign.search(data, 0, 10_000)), "csv")


def read_topology(path: Path) -> tuple[Draft, tuple[Path, ...]]:
    """The topology in a file, and the files that were read for it."""
    data = read_bytes(path)
    if format_of(data) != "repetita demands":
        return parse_topology(data), (path,)
    beside = path.with_name(re.sub(r"(\.\d+)?\.\w+$", "", path.name) + ".graph")
    with located(f"these are demands, and their topology should be {beside.name}"):
        draft = repetita.read_graph(decode(read_bytes(beside)))
    draft.demands += repetita.read_demands(decode(data), len(draft.nodes))
    return draft, (beside, path)


def parse_topology(data: bytes) -> Draft:
    match format_of(data):
        case "xml":
            root = _xml(data)
            if root.tag.endswith("graphml"):
                return markup.read_graphml(root)
            return _sndlib_xml(root).draft
        case "json":
            return graphs.read_node_link(_json(decode(data)))
        case "sndlib":
            return parse_sndlib(data).draft
        case "repetita":
            return repetita.read_graph(decode(data))
        case "gml":
            return markup.read_gml(decode(data))
    return tables.read_links(decode(data))


def parse_sndlib(data: bytes) -> sndlib.Instance:
    return _sndlib_xml(_xml(data)) if format_of(data) == "xml" else sndlib.read_native(decode(data))


def _sndlib_xml(root: ElementTree.Element) -> sndlib.Instance:
    if (tag := root.tag.rpartition("}")[2]) != "network":
        raise InputError(f"it is XML of the kind <{tag}>; use SNDlib, or GraphML for a topology")
    return sndlib.read_xml(root)


def _xml(data: bytes) -> ElementTree.Element:
    try:
        return ElementTree.fromstring(data.lstrip())
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise InputError(
            f"it is not well-formed XML ({error}); mend it or fetch it again"
        ) from None


def _json(text: str) -> object:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"it is not valid JSON ({error}); mend it or fetch it again") from None
