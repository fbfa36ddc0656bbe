"""Dynamic network routing by ants, and a static ant colony solver on the same pheromone core."""

from importlib import import_module
from typing import Any

# Each name is imported on first use, so that `import antroute` costs nothing.
_HOMES = {
    "InputError": "errors",
    "info": "study.describe",
    "load_network": "network.topology",
    "to_graph": "network.topology",
    "Port": "engine.router",
    "Protocol": "engine.router",
    "Router": "engine.router",
    "Run": "engine.results",
    "Comparison": "study.comparison",
    "Sweep": "study.comparison",
    "load": "study.loading",
    "run": "study.batch",
    "sweep": "study.batch",
    "failures": "study.failures.analysis",
    "evaporation": "study.evaporation",
    "load_scenario": "study.scenario",
    "reproduce_paper": "study.paper",
    "Problem": "solver.problem",
    "SolveResult": "solver.api",
    "minimize": "solver.optimize",
    "pick": "solver.ant",
    "solve": "solver.api",
}

_MODULES = {"plots": "report.plots", "report": "report"}

__all__ = [*_HOMES, *_MODULES]


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return import_module(f"antroute.{_MODULES[name]}")
    if name not in _HOMES:
        raise AttributeError(f"module 'antroute' has no attribute {name!r}")
    return getattr(import_module(f"antroute.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
