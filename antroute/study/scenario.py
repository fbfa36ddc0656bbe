"""Finding, reading and altering scenarios."""

import tomllib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from antroute.errors import InputError, located, suggest
from antroute.study.schema import Scenario, protocol_tables

ScenarioLike = str | Path | Mapping[str, Any] | Scenario

MAX_FILE_BYTES = 10_000_000
_PACKAGE = Path(__file__).parent.parent


def ready_scenarios() -> dict[str, Path]:
    """The scenarios that run by name. A wheel has them inside the package, a clone beside it."""
    folder = _PACKAGE / "scenarios"
    folder = folder if folder.is_dir() else _PACKAGE.parent / "scenarios"
    return {
        file.relative_to(folder).with_suffix("").as_posix(): file
        for file in sorted(folder.rglob("*.toml"))
    }


def load_scenario(
    source: ScenarioLike,
    settings: Mapping[str, Any] | None = None,
    protocols: Iterable[str] | None = None,
) -> Scenario:
    """Validate a scenario given as a file, a ready scenario's name, or a dictionary.

    `settings` replaces values by dotted key, such as `{"network.buffer": 50}`. `protocols`
    picks among the scenario's labels; any other built-in name runs with its defaults.
    """
    if isinstance(source, Scenario):
        where, table = source.name, source.model_dump(exclude_unset=True)
    elif isinstance(source, Mapping):
        where, table = "scenario", _copied(dict(source))
    else:
        file = _find(source)
        where, table = str(source), {"name": file.stem, "base": file.parent, **_read(file)}
    with located(where):
        table = _lower_keys(table)
        tables = protocol_tables(table.get("protocols", ["trail", "antnet", "ospf"]))
        protocols = protocols if protocols is None or isinstance(protocols, str) else [*protocols]
        if protocols is not None and isinstance(tables, dict):
            tables = {label: tables.get(label, {}) for label in protocol_tables(protocols)}
        table["protocols"] = tables
        for key, value in (settings or {}).items():
            with located(key):
                assign(table, key, value)
        return Scenario.read(table)


def parse_value(text: str) -> Any:
    """A value as typed on a command line: TOML if it is that, and otherwise text."""
    try:
        return tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError:
        return text.strip()


def parse_values(text: str) -> list[Any]:
    """Values separated by commas. Those inside brackets or quotes do not separate."""
    if isinstance(values := parse_value(f"[{text}]"), list):
        return values
    return [parse_value(part) for part in text.split(",") if part.strip()]


def assign(table: dict[str, Any], key: str, value: Any) -> None:
    """Set a value by its dotted key."""
    _assign(table, key.split("."), _copied(value))


def _find(source: str | Path) -> Path:
    ready = ready_scenarios()
    for file in (Path(source), Path(f"{source}.toml"), ready.get(str(source))):
        if file and file.is_file():
            return file.resolve()
    nearby = [file.name for file in Path().glob("*.toml")]
    raise InputError(f"no scenario {str(source)!r}; {suggest(str(source), [*ready, *nearby])}")


def _read(file: Path) -> dict[str, Any]:
    with located(file.name):
        if file.stat().st_size > MAX_FILE_BYTES:
            raise InputError(f"a scenario may have at most {MAX_FILE_BYTES:,} bytes")
        try:
            return tomllib.loads(file.read_text(encoding="utf-8-sig"))
        except UnicodeDecodeError:
            raise InputError("this is not UTF-8 text; save it as UTF-8") from None
        except RecursionError:
            raise InputError("its brackets are nested too deeply") from None
        except tomllib.TOMLDecodeError as error:
            raise InputError(
                f"not valid TOML: {error}; text and quantities need straight quotes, "
                'as in duration = "60 s"'
            ) from None


def _copied(value: Any) -> Any:
    """Fresh tables and lists around the same graphs, arrays and classes."""
    if isinstance(value, dict):
        return {key: _copied(item) for key, item in value.items()}
    return [_copied(item) for item in value] if isinstance(value, list) else value


def _folded(key: object) -> str:
    return str(key).lower().replace("-", "_")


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
        if not key.isdigit():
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
        if key not in table:
            key = next((own for own in table if _folded(own) == _folded(key)), key)
        if rest:
            _assign(table.setdefault(key, [] if key == "events" else {}), rest, value)
        else:
            table[key] = value
