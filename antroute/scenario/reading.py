"""Finding, reading and altering scenarios."""

import os
import re
import tomllib
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from antroute.digests import PACKAGE
from antroute.errors import InputError, located, suggest
from antroute.protocols.registry import BUILT_IN
from antroute.scenario.keys.common import listed
from antroute.scenario.model import Scenario, protocol_tables
from antroute.settings import Settings
from antroute.tabular.files import read_text, unpacked
from antroute.tabular.sheets import TABLES

ScenarioLike = str | Path | Mapping[str, Any] | Scenario

DEFAULT_PROTOCOLS: dict[str, Any] = {
    "trail": {},
    "gallager": {},
    "controller": {},
    "antnet-tuned": {"kind": "antnet", "preset": "tuned"},
    "ospf": {},
}
MAX_FILE_BYTES = 10_000_000
_TOPOLOGIES = (*TABLES, ".dot", ".gml", ".graphml", ".graph", ".json", ".xml")
_LISTS = ("traffic", "events", "drift")


def ready_scenarios() -> dict[str, Path]:
    """The scenarios that run by name. A wheel has them inside the package, a clone beside it."""
    folder = PACKAGE / "scenarios"
    folder = folder if folder.is_dir() else PACKAGE.parent / "scenarios"
    return {
        file.relative_to(folder).with_suffix("").as_posix(): file
        for file in sorted(folder.rglob("*.toml"))
    }


def load_scenario(
    source: ScenarioLike,
    settings: Mapping[str, Any] | None = None,
    protocols: Iterable[str] | None = None,
    defaults: Mapping[str, Any] | None = None,
) -> Scenario:
    """Validate a scenario whose `source` is a file, a ready scenario's name, or a dictionary.

    `settings` replaces values by dotted key, such as `{"network.buffer": 50}`. `protocols`
    picks among the scenario's labels; any other built-in name runs with its defaults.
    `defaults` stands in for top-level keys that the scenario leaves out.
    """
    if isinstance(source, Scenario):
        where, table = source.origin, copied(source)
    elif isinstance(source, Mapping):
        where, table = "scenario", _lower_keys(copied(dict(source)))
    else:
        where, file = str(source), _find(source)
        with located(where):
            table = {"name": file.stem, "base": file.parent} | _lower_keys(_read(file))
    with located(where):
        table = copied(dict(defaults or {})) | table
        base = Path(str(table.get("base", "")))
        table |= {key: listed(table[key]) for key in _LISTS if key in table}
        table["protocols"] = protocol_tables(table.get("protocols", copied(DEFAULT_PROTOCOLS)))
        if protocols is not None and isinstance(table["protocols"], dict):
            table["protocols"] = _chosen(table["protocols"], protocols, base)
        labels = copied(table["protocols"])
        for key, value in (settings or {}).items():
            with located(key):
                is_path = key.lower().endswith(("topology", "matrix", "schedule", "flow_size"))
                assign(table, key, _found_from_here(value, base) if is_path else value)
                if protocols is not None and len(table["protocols"]) > len(labels):
                    raise InputError(f"that protocol is not run; {suggest(key, labels)}")
        scenario = Scenario.read(table)
    scenario._origin = where
    return scenario


def parse_value(text: str) -> Any:
    """A value as typed on a command line: TOML if it is that, and otherwise text."""
    text = text.strip()
    with suppress(tomllib.TOMLDecodeError, RecursionError):
        return tomllib.loads(f"value = {text}")["value"]
    if re.fullmatch(r"[-+]?(\.\d+|\d+\.)([eE][-+]?\d+)?", text):  # TOML wants both sides
        return float(text)
    is_list = text.startswith("[") and text.endswith("]") and text.count("[") < 100
    return parse_values(text[1:-1]) if is_list else text  # a shell has taken the quotes out


def parse_values(text: str) -> list[Any]:
    """Values separated by commas. Those inside brackets or quotes do not separate."""
    if slip := re.search(r"(?<![\w.])[1-9]?\d,0\d+(?![\w.])", text):
        raise InputError(f"commas separate values, so write {slip[0]} with a decimal point")
    parts, depth = [""], 0
    for token in re.findall(r""""[^"]*"|'[^']*'|.""", text, re.DOTALL):
        depth += (token in ("[", "{")) - (token in ("]", "}"))
        if token == "," and depth <= 0:
            parts.append("")
        else:
            parts[-1] += token
    return [parse_value(part) for part in parts if part.strip()]


def assign(table: dict[str, Any], key: str, value: Any) -> None:
    """Set a value by its dotted key."""
    _assign(table, key.split("."), value)


def _chosen(tables: dict[str, Any], labels: Iterable[str], base: Path) -> dict[str, Any]:
    chosen = {}
    for given in [labels] if isinstance(labels, str) else map(str, labels):
        module, colon, name = given.rpartition(":")
        if (label := _own_key(tables, given)) in tables:
            chosen[label] = tables[label]
        elif colon:
            file = _found_from_here(f"{module.removesuffix('.py')}.py", base)
            chosen[name] = {"kind": f"{file}:{name}" if Path(file).is_absolute() else given}
        elif (label := _own_key(BUILT_IN, given)) in BUILT_IN:
            chosen[label] = {}
        else:
            raise InputError(
                f"unknown protocol {given!r}; {suggest(given, [*tables, *BUILT_IN])} "
                "(name one of your own as file:Class)"
            )
    return chosen


def _found_from_here(value: Any, base: Path) -> Any:
    """A file named outside the scenario may lie in the current folder rather than beside it."""
    if isinstance(value, str | Path) and Path(value).suffix and not os.path.exists(base / value):
        return os.path.abspath(value) if os.path.exists(value) else value
    return value


def _find(source: str | Path) -> Path:
    if not isinstance(source, str | os.PathLike):
        raise InputError(
            f"a scenario is a file, a ready one's name or a dictionary, not a "
            f'{type(source).__name__}; a network goes in it as {{"network": {{"topology": …}}}}'
        )
    ready = ready_scenarios()
    for file in (Path(source), Path(f"{source}.toml"), ready.get(str(source))):
        if file and file.is_file():
            return file.resolve()
    nearby = [file.name for file in Path().glob("*.toml")]
    raise InputError(f"no scenario {str(source)!r}; {suggest(str(source), [*ready, *nearby])}")


def _read(file: Path) -> dict[str, Any]:
    if unpacked(file).suffix.lower() in _TOPOLOGIES:
        raise InputError(
            "this is a topology, not a scenario; write a TOML file with `duration`, "
            f'[[traffic]], and topology = "{file.name}" under [network]'
        )
    text = read_text(file, MAX_FILE_BYTES)
    try:
        return tomllib.loads(text)
    except RecursionError:
        raise InputError("its brackets are nested too deeply") from None
    except ValueError as error:
        place = re.search(r"at line (\d+)", str(error))
        line = text.split("\n")[int(place[1]) - 1] if place else ""
        shown = f" in {line!r:.80}" if line else ""  # which also spells out invisible characters
        raise InputError(f"not valid TOML: {error}{shown}; {_remedy(str(error), line)}") from None


def _remedy(error: str, line: str) -> str:
    if "twice" in error or "overwrite" in error or "immutable" in error:
        if line.lstrip().lower().startswith("[protocols"):
            return (
                "name each protocol once, by a [protocols.NAME] heading, and drop any list of them"
            )
        return "give each key once, and repeat a heading only in double brackets, as in [[events]]"
    if "\\" in line:
        return "write a path with / in place of \\, or between single quotes"
    return 'text and quantities need straight quotes, as in duration = "60 s"'


def copied(value: Any) -> Any:
    """Fresh tables and lists around the same graphs, arrays and classes."""
    if isinstance(value, Settings):
        value = {key: item for key, item in value if key in value.model_fields_set}
    if isinstance(value, dict):
        return {key: copied(item) for key, item in value.items()}
    return [copied(item) for item in value] if isinstance(value, list) else value


def _own_key(table: Mapping[str, Any], key: str) -> str:
    """The table's spelling of a key, if it has one."""

    def folded(name: object) -> str:
        return str(name).lower().replace("-", "_")

    return key if key in table else next((k for k in table if folded(k) == folded(key)), key)


def _lower_keys(table: dict[str, Any]) -> dict[str, Any]:
    lowered = {str(key).lower(): value for key, value in table.items()}
    if len(lowered) < len(table):
        raise InputError("a key is given twice, in different letter case; keep one")
    return lowered


def _assign(table: Any, keys: list[str], value: Any) -> None:
    """In a list, a number counts from 1, and any other key applies to every entry."""
    key, *rest = keys
    if isinstance(table, list):
        if not table:
            raise InputError("the scenario has no such entries; add one to the file")
        if not key.isdecimal():
            for entry in table:
                _assign(entry, keys, value)
        elif rest and 1 <= int(key) <= len(table):
            _assign(table[int(key) - 1], rest, value)
        else:
            raise InputError(f"give an entry from 1 to {len(table)}, then one of its keys")
    elif not isinstance(table, dict):
        raise InputError(f"{key!r} follows a key that holds a value, not a table")
    elif key == "*" and rest:
        _assign(list(table.values()), rest, value)
    else:
        # A label may have dots of its own.
        size = next((n for n in range(len(keys), 1, -1) if ".".join(keys[:n]) in table), 1)
        key, rest = _own_key(table, ".".join(keys[:size])), keys[size:]
        if rest:
            absent: Any = [] if key == "events" else [{}] if key in _LISTS else {}
            _assign(table.setdefault(key, absent), rest, value)
        else:
            table[key] = copied(value)
