"""Show what was read from a topology or instance and what was assumed, or list names."""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import Any

from antroute.errors import InputError
from antroute.units import written

_ORIGINS = {
    "read": "read",
    "label": "from a label",
    "distance": "from distance",
    "set": "set",
    "assumed": "assumed",
    "missing": "missing",
}
_EXTRAS: dict[str, tuple[str, Callable[[Any], str]]] = {
    "circuit": ("Circuit", str),
    "bundle": ("Bundle", str),
    "members": ("Members", "{:g}".format),
    "risks": ("Risks", ", ".join),
}


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", nargs="?", metavar="FILE_OR_NAME", help="a topology or instance; or list names")
    add("--problem", help="read it as this problem of `antroute solve`, whatever its suffix")
    add("--default-capacity", metavar="RATE", help='for links without one, such as "10 Gbit/s"')
    add("--default-delay", metavar="TIME", help='for links without one, such as "2 ms"')
    add("--capacity-unit", metavar="UNIT", help="of capacities that are bare numbers, as Mbit/s")
    add("--delay-unit", metavar="UNIT", help="of delays that are bare numbers, such as ms")
    add("--matrix", metavar="FILE", help="check a traffic matrix, or a folder of them, against it")
    add("--links", action="store_true", help="list every link, with the origin of its values")
    add("--map", type=Path, metavar="FILE", help="draw the network in a PNG, SVG or PDF file")


def execute(options: argparse.Namespace) -> dict[str, Any]:
    from antroute.studies.describe import info

    given = {key: getattr(options, key) for key in ("default_capacity", "default_delay", "matrix")}
    units = {key: getattr(options, key) for key in ("capacity_unit", "delay_unit")}
    found = info(options.file, options.problem, **given, **units)
    if options.map:
        if "link_table" not in found:
            raise InputError("--map draws a topology; give one, or leave it out")
        _save_map(options.file, units, options.map)
    if options.json:
        return found
    if options.file is None:
        _print_names(found)
    elif "problem" in found:
        _print_instance(found)
    else:
        _print_topology(found)
        if options.links:
            _print_links(found["link_table"])
    return found


def _save_map(topology: str, units: dict[str, Any], path: Path) -> None:
    from antroute.cli.terminal import note
    from antroute.network.topology import read_network
    from antroute.report.figures.maps import network_map

    if path.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise InputError(f"--map {path}: end the name with .png, .svg or .pdf")
    path.parent.mkdir(parents=True, exist_ok=True)
    network_map(read_network(topology, **units)).savefig(path)
    note(f"Saved {path}")


def _print_instance(found: dict[str, Any]) -> None:
    from antroute.cli.terminal import say

    for key, value in found.items():
        text = "; ".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
        say(f"{key.replace('_', ' ').capitalize() + ':':<19} {text or 'none'}")


def _print_names(names: dict[str, list[str]]) -> None:
    from antroute.cli.terminal import say

    say(f"Built in: {', '.join(names['built_in'])}\n")
    say("Generators, with their defaults:\n  " + "\n  ".join(names["generators"]))
    folders: dict[str, list[str]] = {}
    for name in names["topohub"]:
        folder, _, last = name.rpartition("/")
        if folder.startswith("gabriel/"):
            folder, last = "gabriel", folder.partition("/")[2]
        if last not in folders.setdefault(folder, []):
            folders[folder].append(last)
    for folder, members in sorted(folders.items()):
        pattern = "SIZE/0 to 9, with a SIZE of" if folder == "gabriel" else "NAME, with a NAME of"
        members.sort(key=lambda name: int(name) if name.isdigit() else 0)
        say(f"\n{folder}/{pattern}: {', '.join(members)}")


def _print_topology(found: dict[str, Any]) -> None:
    from antroute.cli.terminal import say

    def count(key: str, remarks: dict[str, int]) -> str:
        extra = ", ".join(f"{number:,} {what}" for what, number in remarks.items() if number)
        return f"{found[key]:,}" + (f" ({extra})" if extra else "")

    demand = "none"
    if found["matrices"]:
        demand = f"{written(found['demand_bps'], 'bit/s')} listed for {found['demands']:,} pairs"
        demand += f", in the first of {found['matrices']:,} matrices" * (found["matrices"] > 1)
    loops = found["self_loops"]
    rows = {
        "Routers": count("nodes", {"transit only": found["nodes"] - found["endpoints"]}),
        "Links": count("links", {"parallel": found["parallel_links"], "self-loops": loops}),
        "Components": count("components", {}),
        "Bridges": count("bridges", {}),
        "Capacity": _range(found["capacity_bps"], "bit/s"),
        "Delay": _range(found["delay_s"], "s"),
        "Demand": demand,
    }
    say("\n  ".join([found["name"], *(f"{title:<12}{text}" for title, text in rows.items())]))
    for title, key in ("Assumed", "assumptions"), ("Needed before it can run", "gaps"):
        if found[key]:
            say("\n  ".join([f"\n{title}", *(text[0].upper() + text[1:] for text in found[key])]))


def _range(spread: dict[str, Any], unit: str) -> str:
    origins = ", ".join(f"{count:,} {_ORIGINS[key]}" for key, count in spread["origins"].items())
    return f"{_either(spread['least'], spread['most'], unit, ' to ')} ({origins})"


def _print_links(links: list[dict[str, Any]]) -> None:
    from antroute.cli.terminal import say, table

    def cells(link: dict[str, Any]) -> list[str]:
        capacity, delay, weight = (
            _either(link[key], link[f"reverse_{key}"], unit, " / ")
            for key, unit in (("capacity_bps", "bit/s"), ("delay_s", "s"), ("weight", None))
        )
        origins = _ORIGINS[link["capacity_origin"]], _ORIGINS[link["delay_origin"]]
        ends = link["source"], link["target"]
        known = [capacity, origins[0], delay, origins[1], weight, "yes" * link["bridge"]]
        return [
            *ends,
            *known,
            *(_EXTRAS[key][1](link[key]) if key in link else "" for key in extras),
        ]

    extras = [key for key in _EXTRAS if any(key in link for link in links)]
    say("")
    header = "Source", "Target", "Capacity", "", "Delay", "", "Weight", "Bridge"
    table([*header, *(_EXTRAS[key][0] for key in extras)], map(cells, links), labels=2)


def _either(one: float | None, other: float | None, unit: str | None, between: str) -> str:
    """Both values, or one if they read alike."""
    texts = (f"{v:,.10g}" if v and not unit else written(v, unit or "") for v in (one, other))
    return between.join(dict.fromkeys(texts))
