"""Telling a file's format from its content, since endings such as .txt and .xml say little."""

import json
import re
from pathlib import Path
from xml.etree import ElementTree

from antroute.errors import InputError, located
from antroute.network.draft import Draft
from antroute.network.readers import graphs, markup, repetita, sndlib, tables
from antroute.network.readers.links import Units
from antroute.tabular import Sheets
from antroute.tabular.files import read_text, unpacked

_SIGNS = {
    "xml": r"\A\s*<",
    "json": r'\A\s*\{|"(?:nodes|edges|links)": *\[',
    "repetita": r"\A\s*NODES[ \t]+\d",
    "repetita demands": r"\A\s*DEMANDS[ \t]+\d",
    "sndlib": r"\?SNDlib|^[ \t]*NODES[ \t]*\(",
    "dot": r'(?i)^[ \t]*(?:strict\s+)?(?:di)?graph\b\s*(?:"[^"\n]*"\s*|\w+\s*)?\{',
    "gml": r"\bgraph\s*\[",
    "BRITE": r"\A\s*Topology: \(",
    "pyNTM": r"^INTERFACES_TABLE",
}


def format_of(text: str) -> str:
    found = (name for name, sign in _SIGNS.items() if re.search(sign, text[:10_000], re.MULTILINE))
    return next(found, "table")


def read_topology(path: Path, units: Units) -> tuple[Draft, tuple[Path, ...]]:
    """The topology in a file, and the files that were read for it."""
    sheets, name = Sheets(path), unpacked(path).name
    if format_of(sheets.text) != "repetita demands":
        return _parse(sheets, name, units), (path,)
    beside = path.with_name(re.sub(r"(\.\d+)?\.\w+$", "", name) + ".graph")
    with located(f"these are demands, and their topology should be {beside.name}"):
        draft = repetita.read_graph(read_text(beside))
    draft.demands += repetita.read_demands(sheets.text, len(draft.nodes))
    return draft, (beside, path)


def _parse(sheets: Sheets, name: str, units: Units) -> Draft:
    match format_of(text := sheets.text):
        case "xml":
            root = _xml(text)
            if root.tag.endswith("graphml"):
                return markup.read_graphml(root, units)
            return _sndlib_xml(root).draft
        case "json":
            return graphs.read_node_link(_json(text), units)
        case "sndlib":
            return sndlib.read_native(text).draft
        case "repetita":
            return repetita.read_graph(text)
        case "gml":
            return markup.read_gml(text, units)
        case "dot":
            return markup.read_dot(text, units)
        case "BRITE" | "pyNTM" as kind:
            raise InputError(
                f"it is in {kind}'s format, which is not read; save its links as a table with the "
                "header source,target,capacity_mbps,delay_ms"
            )
    return tables.read_links(sheets, name, units)


def parse_sndlib(text: str) -> sndlib.Instance:
    return _sndlib_xml(_xml(text)) if format_of(text) == "xml" else sndlib.read_native(text)


def _sndlib_xml(root: ElementTree.Element) -> sndlib.Instance:
    if (tag := root.tag.rpartition("}")[2]) != "network":
        raise InputError(f"it is XML of the kind <{tag}>; use SNDlib, or GraphML for a topology")
    return sndlib.read_xml(root)


def _xml(text: str) -> ElementTree.Element:
    try:
        return ElementTree.fromstring(text.lstrip())
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise InputError(
            f"it is not well-formed XML ({error}); mend it or fetch it again"
        ) from None


def _json(text: str) -> object:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"it is not valid JSON ({error}); mend it or fetch it again") from None
