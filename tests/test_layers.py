"""Imports point one way."""

import ast
from graphlib import TopologicalSorter
from pathlib import Path

import antroute

PACKAGE = Path(antroute.__file__).parent
LAYERS = [
    *("tabular", "network", "drawing", "solver", "engine", "protocols", "execution", "scenario"),
    *("simulation", "results", "storage", "studies", "report", "plots", "lab", "cli", "__main__"),
]
ASKS_REPORT = "antroute.shown"  # a result that is asked to show itself


def imports():
    """By module, the package's modules that it imports anywhere, inside functions too."""
    files = {
        ".".join(file.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(
            ".__init__"
        ): file
        for file in PACKAGE.rglob("*.py")
    }
    found = {name: set() for name in files}
    for name, file in files.items():
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.module in files and name != ASKS_REPORT:
                inner = (f"{node.module}.{alias.name}" for alias in node.names)
                found[name] |= {own if own in files else node.module for own in inner}
    return found


def layer(module):
    top = [*module.split("."), ""][1]
    return LAYERS.index(top) if top in LAYERS else -1


def test_no_module_imports_a_later_layer():
    upward = [(a, b) for a, used in imports().items() for b in used if layer(b) > layer(a)]
    assert upward == []


def test_no_modules_import_each_other_in_a_circle():
    graph = imports()
    assert len(list(TopologicalSorter(graph).static_order())) == len(graph)
