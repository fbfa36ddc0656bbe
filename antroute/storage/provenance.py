"""What a folder's results depend on, by names that a message can quote."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from antroute.digests import digest, file_digest, plain
from antroute.execution.user_code import class_digest
from antroute.scenario.model import Scenario
from antroute.scenario.reading import assign
from antroute.scenario.resolved import ResolvedScenario
from antroute.storage.folder import slug

Facts = dict[str, Any]


def scenario_facts(scenario: Scenario, varied: Iterable[str] = ()) -> Facts:
    """What a store must agree with in a scenario. Seeds and further protocols may be added."""
    table = _world(scenario) | {"protocols": plain(scenario.protocols)}
    for key in varied:
        assign(table, key, "varied")
    protocols = {f"protocols.{label}": own for label, own in table.pop("protocols").items()}
    return table | protocols


def input_facts(resolved: ResolvedScenario, point: Mapping[str, Any] | None = None) -> Facts:
    """What a store must agree with outside the scenario: files, data in memory, and users' code."""
    facts = {_file_name(resolved, file): file_digest(file) for file in resolved.files}
    for kind in *(protocol for protocol, _ in resolved.protocols.values()), *resolved.observers:
        if not kind.__module__.startswith("antroute."):
            facts[_code_name(kind)] = class_digest(kind)
    where = f" at {dict(sorted(plain(point).items()))}" if point else ""
    return facts | {f"the network or its demands{where}": _inputs(resolved)}


def protocol_fact_names(resolved: ResolvedScenario, label: str) -> set[str]:
    """The facts on which this protocol's runs depend, and no other kind of result."""
    names = {f"protocols.{label}", _code_name(resolved.protocols[label][0])}
    file = resolved.protocol_file(label)
    return names | {_file_name(resolved, file)} if file else names


def protocol_records(resolved: ResolvedScenario) -> dict[str, Any]:
    """By label: its `options` in full, and a name for its `runs` that says what they depend on."""
    world, records = world_digest(resolved), {}
    for label, (protocol, options) in resolved.protocols.items():
        depends = digest([world, label, protocol, class_digest(protocol), options])
        records[label] = {"options": plain(options), "runs": f"{slug(label)}-{depends[:16]}"}
    return records


def world_digest(resolved: ResolvedScenario) -> str:
    """Of everything but the protocols and the seeds."""
    return digest([_world(resolved.scenario), _inputs(resolved)])


def _file_name(resolved: ResolvedScenario, file: Path) -> str:
    base = resolved.scenario.base
    return f"the file {(file.relative_to(base) if file.is_relative_to(base) else file).as_posix()}"


def _code_name(protocol: type) -> str:
    return f"the code of {plain(protocol)}"


def _world(scenario: Scenario) -> dict[str, Any]:
    no_bearing = ("name", "description", "base", "seeds", "protocols")
    return plain({key: value for key, value in scenario if key not in no_bearing})


def _inputs(resolved: ResolvedScenario) -> str:
    return digest([resolved.network, [part.demands for part in resolved.workloads]])
