"""What a folder's results depend on, by names that a message can quote."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from antroute.study.experiment import Experiment
from antroute.study.identity import digest, file_digest, plain
from antroute.study.scenario import assign
from antroute.study.schema import Scenario
from antroute.study.store import slug
from antroute.study.user_code import class_digest

Facts = dict[str, Any]


def scenario_facts(scenario: Scenario, varied: Iterable[str] = ()) -> Facts:
    """What a store must agree with in a scenario. Seeds and further protocols may be added."""
    table = _world(scenario) | {"protocols": plain(scenario.protocols)}
    for key in varied:
        assign(table, key, "varied")
    protocols = {f"protocols.{label}": own for label, own in table.pop("protocols").items()}
    return table | protocols


def input_facts(experiment: Experiment, point: Mapping[str, Any] | None = None) -> Facts:
    """What a store must agree with outside the scenario: files, data in memory, and users' code."""
    facts = {_file_name(experiment, file): file_digest(file) for file in experiment.files}
    for protocol, _ in experiment.protocols.values():
        if not protocol.__module__.startswith("antroute."):
            facts[_code_name(protocol)] = class_digest(protocol)
    where = f" at {dict(sorted(plain(point).items()))}" if point else ""
    return facts | {f"the network or its demands{where}": _inputs(experiment)}


def protocol_fact_names(experiment: Experiment, label: str) -> set[str]:
    """The facts on which this protocol's runs depend, and no other kind of result."""
    names = {f"protocols.{label}", _code_name(experiment.protocols[label][0])}
    file = experiment.protocol_file(label)
    return names | {_file_name(experiment, file)} if file else names


def protocol_records(experiment: Experiment) -> dict[str, Any]:
    """By label: its `options` in full, and a name for its `runs` that says what they depend on."""
    world, records = world_digest(experiment), {}
    for label, (protocol, options) in experiment.protocols.items():
        depends = digest([world, label, protocol, class_digest(protocol), options])
        records[label] = {"options": plain(options), "runs": f"{slug(label)}-{depends[:16]}"}
    return records


def world_digest(experiment: Experiment) -> str:
    """Of everything but the protocols and the seeds."""
    return digest([_world(experiment.scenario), _inputs(experiment)])


def _file_name(experiment: Experiment, file: Path) -> str:
    base = experiment.scenario.base
    return f"the file {(file.relative_to(base) if file.is_relative_to(base) else file).as_posix()}"


def _code_name(protocol: type) -> str:
    return f"the code of {plain(protocol)}"


def _world(scenario: Scenario) -> dict[str, Any]:
    no_bearing = ("name", "description", "base", "seeds", "protocols")
    return plain({key: value for key, value in scenario if key not in no_bearing})


def _inputs(experiment: Experiment) -> str:
    return digest([experiment.network, [part.demands for part in experiment.workloads]])
