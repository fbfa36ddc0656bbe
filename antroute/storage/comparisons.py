"""Comparisons as a store's records, and back. docs/using/results.md describes the format."""

import logging
import re
from collections.abc import Mapping
from dataclasses import MISSING, asdict, fields
from functools import partial
from itertools import accumulate
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from antroute.digests import digest, plain
from antroute.engine.results import Incident, Run, Trace
from antroute.engine.setup import Episode
from antroute.network.model import Network
from antroute.results.comparison import TABLES, Bounds, Comparison, Sweep
from antroute.results.details import DETAILS
from antroute.scenario.model import Scenario
from antroute.storage.folder import Store, slug

MOST_TRACES_HELD = 100  # with more runs, a trace is read from its file whenever it is used
MOST_ROWS_SAVED = 100_000  # in a table that has several rows for each run

log = logging.getLogger("antroute")

Record = TypeVar("Record")


def save_point(store: Store, point: Comparison, protocols: dict[str, Any], order: int) -> None:
    """Save all but the runs. `protocols` has each label's `options`, and its `runs`' common key."""
    key = _point_key(point.settings)
    scenario = plain(point.scenario)
    if key in store:
        before = store.document(key)
        protocols, order = before["protocols"] | protocols, before["order"]
        scenario["protocols"] = before["scenario"]["protocols"] | scenario["protocols"]
        scenario["seeds"] = list(dict.fromkeys(before["scenario"]["seeds"] + scenario["seeds"]))
    arrays, network = split(point.network)
    document = {
        "order": order,
        "settings": point.settings,
        "scenario": scenario,
        "protocols": protocols,
        "network": network,
        "assumptions": point.assumptions,
        "episodes": [asdict(episode) for episode in point.episodes],
    }
    store.put(key, document, arrays)


def _point_key(settings: dict[str, Any]) -> str:
    return f"points/{digest(settings)[:16]}"


def run_key(common: str, seed: int) -> str:
    return f"runs/{common}-seed{seed}"


def save_run(store: Store, key: str, run: Run) -> None:
    store.put(key, run.to_dict(), split(run.trace)[0])


def read_run(store: Store, key: str, *, lazily: bool) -> Run:
    document = store.document(key)
    if not re.fullmatch(run_key(f"{slug(document['protocol'])}-\\w+", document["seed"]), key):
        raise store.damaged(key)
    incidents = tuple(_built(Incident, incident) for incident in document["incidents"])
    trace = _StoredTrace(store, key) if lazily else _built(Trace, store.arrays(key))
    return _built(Run, document | {"incidents": incidents, "trace": trace})


def read_network(store: Store, key: str, stored: dict[str, Any]) -> Network:
    """The network whose arrays are this record's, and whose other fields are `stored`."""
    network = {name: tuple(v) if type(v) is list else v for name, v in stored.items()}
    network["files"] = tuple(map(Path, network["files"]))
    return _built(Network, network | store.arrays(key))


def save_tables(store: Store) -> None:
    """Write the CSV tables, of everything in the folder."""
    everything = Sweep(tuple(read_comparisons(store, most_held=0)))
    for kind in TABLES:
        store.put_table(kind, everything.rows(kind))
    for kind in DETAILS:
        sizes = (len(own.details(kind, own.runs[0])["seed"]) * len(own.runs) for own in everything)
        if all(total <= MOST_ROWS_SAVED for total in accumulate(sizes)):
            store.put_table(kind, everything.rows(kind))
        else:
            store.drop_table(kind)
            log.info(
                f'{kind}.csv would be very long; antroute.load(folder).table("{kind}") has it.'
            )


class _StoredTrace(Trace):
    def __init__(self, store: Store, key: str) -> None:
        vars(self)["_read"] = partial(store.arrays, key)

    def __getattribute__(self, name: str) -> Any:
        if name not in Trace.__dataclass_fields__:
            return super().__getattribute__(name)
        return vars(self)["_read"](name).get(name)


def read_comparisons(store: Store, most_held: int = MOST_TRACES_HELD) -> list[Comparison]:
    lazily = len(store.keys("runs")) > most_held
    documents = {key: store.document(key, any_name=True) for key in store.keys("points")}
    own = (key for key, point in documents.items() if key == _point_key(point["settings"]))
    in_order = sorted(own, key=lambda key: documents[key]["order"])  # without stray copies
    points = (_comparison(store, key, documents[key], lazily) for key in in_order)
    return [own if store.format == 1 else own.with_bounds() for own in points if own.runs]


def _comparison(store: Store, key: str, document: dict[str, Any], lazily: bool) -> Comparison:
    scenario = Scenario.read(document["scenario"])
    commons = (protocol["runs"] for protocol in document["protocols"].values())
    keys = (run_key(common, seed) for common in commons for seed in scenario.seeds)
    return Comparison(
        scenario,
        read_network(store, key, document["network"]),
        tuple(read_run(store, key, lazily=lazily) for key in keys if key in store),
        _built(Bounds, document.get("bounds", {})),
        tuple(document["assumptions"]),
        tuple(_built(Episode, episode) for episode in document["episodes"]),
        document["settings"],
        store.folder,
        store.format,
    )


def _built(kind: type[Record], stored: Mapping[str, Any]) -> Record:
    """A dataclass from its stored fields. One that an earlier release lacked is None."""
    known = fields(kind)  # type: ignore[arg-type]
    needed = (f.name for f in known if f.name in stored or f.default is MISSING)
    return kind(**{name: stored.get(name) for name in needed})


def split(record: Any) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
    """A dataclass's arrays, and its other fields."""
    values = {field.name: getattr(record, field.name) for field in fields(record)}
    arrays = {name: value for name, value in values.items() if isinstance(value, np.ndarray)}
    return arrays, plain({name: value for name, value in values.items() if name not in arrays})
