"""Finite-domain constraint problems, by ants with constraint propagation."""

import itertools
import operator
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from antroute.errors import InputError, located, suggest
from antroute.solver.problems.arrays import check_count
from antroute.solver.problems.csp.model import (
    MOST_CONSTRAINTS,
    MOST_LABELS,
    Constraint,
    Domains,
    check_labels,
)
from antroute.solver.problems.csp.problem import Satisfaction
from antroute.solver.problems.csp.repair import Repair
from antroute.solver.problems.csp.xcsp import read_xcsp
from antroute.solver.settings import require_word

_FORM = 'give {"variables": {name: values, …}, "constraints": [(names, test), …]}'


def load(source: Any, *, method: str = "propagate", propagation: bool = True) -> Satisfaction:
    """An XCSP3 file, or a mapping with "variables" and "constraints".

    A constraint's test is a function of the values, the allowed tuples, or "different".
    """
    require_word("method", method, ["propagate", "repair"])
    is_file = isinstance(source, Path)
    with located(source if is_file else "constraints"):
        domains, stated = read_xcsp(source) if is_file else _from_python(source)
        if not domains:
            raise InputError("there are no variables; declare some")
        for name, domain in domains.items():
            if not domain:
                raise InputError(f"variable {name!r} has no values; give it some")
        check_labels(len(domains), max(map(len, domains.values())))
        constraints = list(itertools.islice(stated, MOST_CONSTRAINTS + 1))
        check_count(len(constraints), MOST_CONSTRAINTS, "constraints")
        name = source.stem if is_file else "csp"
        if method == "repair":
            return Repair(name, domains, constraints)
        return Satisfaction(name, domains, constraints, propagation)


def _from_python(source: Any) -> tuple[Domains, Iterator[Constraint]]:
    if not isinstance(source, Mapping) or source.keys() != {"variables", "constraints"}:
        raise InputError(_FORM)
    domains: Domains = {}
    try:
        for name, values in source["variables"].items():
            domains[name] = tuple(dict.fromkeys(itertools.islice(values, MOST_LABELS + 1)))
            check_labels(len(source["variables"]), len(domains[name]))
        stated = [
            ((names,) if isinstance(names, str) and names in domains else tuple(names), test)
            for names, test in source["constraints"]
        ]
    except InputError:
        raise
    except (AttributeError, TypeError, ValueError):
        raise InputError(_FORM) from None
    return domains, (c for at, each in enumerate(stated) for c in _constraints(domains, at, *each))


def _constraints(
    domains: Domains, at: int, scope: tuple[Any, ...], test: Any
) -> Iterator[Constraint]:
    with located(f"constraint {at}"):
        for name in (name for name in scope if name not in domains):
            raise InputError(f"unknown variable {name!r}; {suggest(str(name), map(str, domains))}")
        if not scope or len(set(scope)) < len(scope):
            raise InputError("name each of its variables once")
        if isinstance(test, str) and test == "different":
            yield from (Constraint(pair, operator.ne) for pair in itertools.combinations(scope, 2))
        else:
            yield Constraint(scope, test if callable(test) else _tuples(test, len(scope)))


def _tuples(given: Any, length: int) -> frozenset[tuple[Any, ...]]:
    try:
        tuples = None if isinstance(given, str) else frozenset(map(tuple, given))
    except TypeError:
        tuples = None
    if tuples is None or any(len(row) != length for row in tuples):
        raise InputError(f'give a function, "different", or allowed tuples of {length} values')
    return tuples
