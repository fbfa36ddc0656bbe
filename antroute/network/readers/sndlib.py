"""SNDlib's native and XML formats, for networks and for measured traffic matrices."""

import re
from dataclasses import dataclass
from datetime import datetime, timedelta
from math import nan
from xml.etree.ElementTree import Element

from antroute.errors import InputError, located
from antroute.network.draft import Draft, Link, Node
from antroute.units import number

_UNITS = {f"{prefix}BITPERSEC": 1000.0**n for n, prefix in enumerate(("", "K", "M", "G", "T"))}
_LAYOUTS = {
    "NODES": (re.compile(r"(\S+)(?: \( (?:(\S+) (\S+) )?\))?"), "name ( x y )"),
    "LINKS": (re.compile(r"\S+ \( (\S+) (\S+) \) (\S+).*"), "id ( source target ) capacity …"),
    "DEMANDS": (re.compile(r"\S+ \( (\S+) (\S+) \) \S+ (\S+).*"), "id ( source target ) 1 rate …"),
}

Rows = list[tuple[str, tuple[str | None, ...]]]  # where each stands, and its three fields


@dataclass(frozen=True)
class Instance:
    draft: Draft
    meta: dict[str, str]

    @property
    def time(self) -> datetime:
        """When a measured matrix was taken."""
        text = self.meta.get("time", "")
        if stamp := re.fullmatch(r"(\d{4})-?(\d\d)-?(\d\d)?(?:[-T ](\d\d):?(\d\d))?", text):
            year, month, day, hour, minute = (int(part or 0) for part in stamp.groups())
            if year and 1 <= month <= 12 and hour < 24 and minute < 60:
                return datetime(year, month, 1, hour, minute) + timedelta(days=max(day - 1, 0))
        raise InputError(f"its time is {text!r}; a measured matrix needs one like 20040301-0005")


def read_native(text: str) -> Instance:
    meta = {}
    sections: dict[str, Rows] = {name: [] for name in _LAYOUTS}
    section, depth = "", 0
    for count, line in enumerate(text.splitlines(), 1):
        words = re.findall(r"[()]|[^\s()]+", line.partition("#")[0])
        if not words or words[0].startswith("?"):
            continue
        if not depth:
            section = words[0].upper()
            if words[1:] not in (["("], ["(", ")"]):
                raise InputError(f"line {count}: expected a section, such as `LINKS (`, on its own")
        elif section == "META":
            key, _, value = " ".join(words).partition("=")
            meta[key.strip()] = value.strip()
        elif section in _LAYOUTS and words != [")"]:
            pattern, layout = _LAYOUTS[section]
            if not (match := pattern.fullmatch(" ".join(words))):
                raise InputError(f"line {count}: a line of {section} should read `{layout}`")
            sections[section].append((f"line {count}", match.groups()))
        depth += words.count("(") - words.count(")")
    if depth:
        raise InputError(f"its {section} section is not closed; the file may be cut short")
    return _instance(meta, *sections.values(), geographic=True)


def read_xml(root: Element) -> Instance:
    def rows(tag: str, *paths: str) -> Rows:
        steps = ["{*}" + path.replace("/", "/{*}") for path in paths]
        return [
            (
                f"{tag} {item.get('id')}",
                (item.get("id"),) * (tag == "node")
                + tuple((item.findtext(step) or "").strip() or None for step in steps),
            )
            for item in root.findall(f".//{{*}}{tag}")
        ]

    return _instance(
        {i.tag.rpartition("}")[2]: (i.text or "").strip() for i in root.findall("{*}meta/*")},
        rows("node", "coordinates/x", "coordinates/y"),
        rows("link", "source", "target", "preInstalledModule/capacity"),
        rows("demand", "source", "target", "demandValue"),
        geographic=root.find(".//{*}nodes[@coordinatesType='pixel']") is None,
    )


def _instance(
    meta: dict[str, str], nodes: Rows, links: Rows, demands: Rows, *, geographic: bool
) -> Instance:
    draft = Draft(geographic=geographic)
    if not meta.get("unit"):
        draft.assumptions.append("The file names no unit; its rates are taken as Mbit/s.")
    if not (unit := _UNITS.get((meta.get("unit") or "MBITPERSEC").upper().replace("BITS", "BIT"))):
        raise InputError(f"its unit is {meta['unit']!r}; use one of {', '.join(_UNITS)}")
    for place, (name, x, y) in nodes:
        with located(place):
            if not name or name in draft.nodes:
                raise InputError("each node needs an id of its own")
            draft.nodes[name] = Node(name, number(x), number(y)) if x and y else Node(name)
    for place, (source, target, installed) in links:
        with located(place):
            draft.links.append(Link(source, target, unit * number(installed or 0) or nan))
    for place, (source, target, rate) in demands:
        with located(place):
            draft.demands.append((source, target, unit * number(rate)))

    draft.pair_if_mirrored()
    if any(not link.capacity > 0 for link in draft.links):
        draft.assumptions.append("Only installed capacity counts, not the modules on offer.")
    # A design problem's demands may be undirected; a measurement's never are.
    draft.two_way_demands = bool(links) and draft.demands_are_one_way()
    return Instance(draft, meta)
