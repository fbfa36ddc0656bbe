"""Variables and constraints as the user states them, and their translation into bit sets."""

import itertools
import math
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from antroute.errors import InputError
from antroute.record import Record
from antroute.solver.problems.arrays import check_count

BITS = 63  # values in each word of a set; the sign bit stays clear
UNASSIGNED = -1
MOST_LABELS = 2_000_000  # variables × the largest domain
MOST_COMBINATIONS = 2_000_000  # of values, for one constraint that is given as a test
MOST_CONSTRAINTS = 1_000_000
_MOST_TESTS = 200_000_000  # those combinations, summed over all tables
_MOST_WORDS = 50_000_000

Domains = dict[Hashable, tuple[Hashable, ...]]
Test = Callable[..., Any] | frozenset[tuple[Any, ...]]


class Constraint(NamedTuple):
    """Some distinct variables, and a function of their values or the set of allowed tuples."""

    scope: tuple[Hashable, ...]
    test: Test

    def holds(self, values: tuple[Any, ...]) -> bool:
        return bool(self.test(*values)) if callable(self.test) else values in self.test


@dataclass(frozen=True, eq=False)
class Network(Record):
    """Constraints as links between two sets of values.

    A constraint on any number of variables but two gets a set of its own, whose values are its
    allowed tuples, and a link from each of its variables. These sets follow the variables'.
    """

    variables: int
    sizes: np.ndarray  # by set
    words: np.ndarray  # set s lies in live[words[s] : words[s + 1]]
    full: np.ndarray  # `live` before any value is struck out
    starts: np.ndarray  # set s is touched by links[starts[s] : starts[s + 1]]
    links: np.ndarray  # rows of: a variable, the far set, and where their supports begin
    supports: np.ndarray  # for each word of the far set, for each value: what goes with it


def check_labels(variables: int, values: int) -> None:
    check_count(variables * values, MOST_LABELS, "variables × values")


def network(domains: Domains, constraints: Sequence[Constraint]) -> Network:
    """Tabulate the constraints. Those that differ only in their variables share one table."""
    index = {name: at for at, name in enumerate(domains)}
    sizes = [len(domain) for domain in domains.values()]
    kind_of: dict[tuple[Hashable, ...], int] = {}
    kinds = [kind_of.setdefault(domain, len(kind_of)) for domain in domains.values()]
    distinct, supports, used = list(kind_of), [np.empty(0, np.int64)], 0
    scopes = [[index[name] for name in scope] for scope, _ in constraints]
    forms = [
        (constraint.test, tuple(kinds[member] for member in members))
        for constraint, members in zip(constraints, scopes, strict=True)
    ]
    _check_tests(
        [len(distinct[kind]) for kind in form[1]] for form in set(forms) if callable(form[0])
    )

    def store(near: np.ndarray, far: np.ndarray, near_size: int, far_size: int) -> int:
        nonlocal used
        words = -(-far_size // BITS)
        if (used := used + words * near_size) > _MOST_WORDS:
            raise InputError("the constraints' tables need over 400 MB; use smaller domains")
        table = np.zeros((words, near_size), np.int64)
        np.bitwise_or.at(table, (far // BITS, near), 1 << far % BITS)
        supports.append(table.ravel())
        return used - table.size

    @cache
    def tabulate(test: Test, signature: tuple[int, ...]) -> tuple[int, list[int]]:
        scope = [distinct[kind] for kind in signature]
        columns = _allowed(test, scope).T
        count = columns.shape[1]
        pair = len(scope) == 2
        fars = columns[::-1] if pair else [np.arange(count)] * len(scope)
        return count, [
            store(columns[at], fars[at], len(domain), len(scope[1 - at]) if pair else count)
            for at, domain in enumerate(scope)
        ]

    touching: list[list[tuple[int, int, int]]] = [[] for _ in sizes]
    for members, form in zip(scopes, forms, strict=True):
        count, tables = tabulate(*form)
        fars = members[::-1] if len(members) == 2 else [len(sizes)] * len(members)
        links = list(zip(members, fars, tables, strict=True))
        for link in links:
            touching[link[0]].append(link)
        if len(members) != 2:
            sizes.append(count)
            touching.append(links)
    if sum(sizes) > BITS * _MOST_WORDS:
        raise InputError("the constraints' tuples need over 400 MB; use smaller domains")
    full = [(1 << min(BITS, size - at)) - 1 for size in sizes for at in range(0, size, BITS)]
    return Network(
        len(domains),
        np.array(sizes, np.int64),
        np.cumsum([0, *(-(-size // BITS) for size in sizes)]),
        np.array(full, np.int64),
        np.cumsum([0, *map(len, touching)]),
        np.array([link for links in touching for link in links], np.int64).reshape(-1, 3),
        np.concatenate(supports),
    )


def _check_tests(shapes: Iterable[list[int]]) -> None:
    """Refuse, before any is tried, tests that have too many combinations of values."""
    total = 0
    for shape in shapes:
        total += (combinations := math.prod(shape))
        if combinations > MOST_COMBINATIONS:
            raise InputError(
                f"a constraint on {len(shape)} variables has more than {MOST_COMBINATIONS:,} "
                "combinations of values; split it with extra variables, or list its allowed tuples"
            )
    if total > _MOST_TESTS:
        raise InputError(
            f"the constraints have more than {_MOST_TESTS:,} combinations of values in all; "
            "use smaller domains"
        )


def _allowed(test: Test, scope: list[tuple[Hashable, ...]]) -> np.ndarray:
    """The allowed tuples, as rows of positions in the domains."""
    shape = [len(domain) for domain in scope]
    if not callable(test):
        places = [{value: at for at, value in enumerate(domain)} for domain in scope]
        rows = [[place.get(v, -1) for place, v in zip(places, row, strict=True)] for row in test]
        return np.array(sorted(r for r in rows if -1 not in r), np.int64).reshape(-1, len(scope))
    verdicts = map(bool, itertools.starmap(test, itertools.product(*scope)))
    strides = math.prod(shape) // np.cumprod(shape)
    return np.flatnonzero(np.fromiter(verdicts, bool))[:, None] // strides % shape
