"""The part of XCSP3 that tables can express. Anything else is refused by name, never skipped."""

import itertools
import math
import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, ParseError, fromstring

from antroute.errors import InputError, located, suggest
from antroute.solver.problems.arrays import check_count
from antroute.solver.problems.csp.expression import parse
from antroute.solver.problems.csp.model import (
    MOST_CONSTRAINTS,
    MOST_LABELS,
    Constraint,
    Domains,
    Test,
    check_labels,
)
from antroute.tabular.files import read_text

# Each constraint that is understood, with the parts that it may have.
_PARTS = {
    "intension": {"function"},
    "extension": {"list", "supports", "conflicts"},
    "allDifferent": {"list", "matrix"},
    "instantiation": {"list", "values"},
    "sum": {"list", "coeffs", "condition"},
}


def read_xcsp(path: Path) -> tuple[Domains, Iterator[Constraint]]:
    text = read_text(path)
    try:
        root = fromstring(text.lstrip())
    except (ParseError, LookupError, ValueError) as error:
        raise InputError(f"it is not XML ({error}); give an XCSP3 file") from None
    if root.get("format") != "XCSP3":
        raise InputError('it does not start with <instance format="XCSP3">; convert it to XCSP3')
    if root.get("type", "CSP") != "CSP" or root.find("objectives") is not None:
        raise InputError('only type="CSP" is solved; state the objective as a constraint')
    reader = _Reader()
    for element in root.iterfind("variables/*"):
        with located(f"variable {element.get('id')!r}"):
            reader.declare(element)
    return reader.domains, (c for e in root.iterfind("constraints/*") for c in reader.read(e))


class _Reader:
    def __init__(self) -> None:
        self.domains: Domains = {}
        self.shapes: dict[str, list[int]] = {}

    def declare(self, element: Element) -> None:
        name = element.get("id", "")
        if name in self.shapes:
            raise InputError("it is declared twice; keep one")
        self.shapes[name] = shape = _integers(re.sub(r"[][]", " ", element.get("size", "")))
        if min(shape, default=1) < 1:
            raise InputError("give each size as 1 or more")
        count = len(self.domains) + math.prod(shape)
        check_labels(count, 1)
        if (model := element.get("as")) is not None:
            if model not in self.shapes or model == name:
                raise InputError(f"it is declared as {model!r}; declare that before it")
            if shape:
                self._copy(model, name)
                return
        for part in list(element) or [element]:
            domain = self.domains.get(part.get("as")) or tuple(_integers(part.text or ""))
            check_labels(count, len(domain))
            if (whom := part.get("for", "others")) == "others":
                cells = [c for c in self.names(name + "[]" * len(shape)) if c not in self.domains]
            else:
                cells = self.names(whom)
            self.domains |= dict.fromkeys(cells, domain)

    def _copy(self, model: str, name: str) -> None:
        """Give an array another's domains: cell by cell, or the one that they all have."""
        theirs, cells = (self.names(n + "[]" * len(self.shapes[n])) for n in (model, name))
        domains = [self.domains.get(cell, ()) for cell in theirs]
        if self.shapes[model] != self.shapes[name]:
            if len(set(domains)) > 1:
                raise InputError(f"{model!r} has several domains and another size; list its own")
            domains = domains[:1] * len(cells)
        check_labels(len(self.domains) + len(cells), max(map(len, domains)))
        self.domains |= {cell: d for cell, d in zip(cells, domains, strict=True) if d}

    def names(self, text: str) -> list[str]:
        """The terms of a list, with `x[]` and `x[2..5]` spelt out."""
        return _limited(name for word in text.split() for row in self._rows(word) for name in row)

    def _rows(self, word: str) -> list[list[str]]:
        array, indices = word.partition("[")[0], re.findall(r"\[([\d.]*)\]", word)
        if "(" in word or not indices or len(indices) != len(self.shapes.get(array, ())):
            return [[word]]
        axes = [
            _integers(index) if index else range(size)
            for index, size in zip(indices, self.shapes[array], strict=True)
        ]
        if math.prod(map(len, axes)) > math.prod(self.shapes[array]):
            raise InputError(f"{word} reaches outside its array; correct it")
        cells = [array + "".join(f"[{i}]" for i in at) for at in itertools.product(*axes)]
        length = next((len(axis) for axis in reversed(axes) if len(axis) > 1), 1)
        return [cells[at : at + length] for at in range(0, len(cells), length)]

    def read(self, element: Element, depth: int = 0) -> Iterator[Constraint]:
        if element.tag == "block" and depth < 50:
            yield from (each for child in element for each in self.read(child, depth + 1))
            return
        grouped = element.tag == "group" and len(element) > 0
        template = element[0] if grouped else element
        with located(f"<{template.tag}>"):
            if template.tag not in _PARTS:
                raise InputError(f"this constraint is not supported; use {', '.join(_PARTS)}")
            parts = {part.tag: part.text or "" for part in template}
            reified = any(key.startswith(("reified", "hreified")) for key in template.attrib)
            if reified or len(parts) < len(template) or parts.keys() - _PARTS[template.tag]:
                allowed = ", ".join(sorted(_PARTS[template.tag]))
                raise InputError(f"this form is not supported; give at most one each of {allowed}")
            parts = parts or {"list": template.text or ""}
            for row in element[1:] if grouped else [Element("args")]:
                filled = _fill(parts, self.names(row.text or ""))
                for scope, test in self._constraints(template.tag, filled):
                    yield Constraint(self._known(scope), test)

    def _constraints(self, kind: str, parts: dict[str, str]) -> Iterator[tuple[Any, Test]]:
        listed = parts.get("list", "")
        if kind == "intension":
            yield parse(parts.get("function", listed))
        elif kind == "extension":
            scope, allowed = tuple(self.names(listed)), "supports" in parts
            if allowed == ("conflicts" in parts):
                raise InputError("give either <supports> or <conflicts>")
            yield scope, _table(parts["supports" if allowed else "conflicts"], len(scope), allowed)
        elif kind == "allDifferent":
            for line in self._lines(parts["matrix"]) if "matrix" in parts else [self.names(listed)]:
                check_count(math.comb(len(line), 2), MOST_CONSTRAINTS, "constraints")
                if len(line) == 1:  # no pair would show that the name is wrong
                    self._known(parse(line[0])[0])
                yield from (parse(f"ne({a},{b})") for a, b in itertools.combinations(line, 2))
        elif kind == "instantiation":
            yield from map(parse, self._paired("eq", listed, parts.get("values", "")))
        else:
            ones = "1 " * len(self.names(listed))
            terms = ",".join(self._paired("mul", listed, parts.get("coeffs", ones)))
            relation, _, limit = parts.get("condition", "").strip()[1:-1].partition(",")
            if ".." in limit:
                limit = f"set({','.join(map(str, _integers(limit)))})"
            yield parse(f"{relation}(add({terms}),{limit})")

    def _lines(self, text: str) -> list[Any]:
        """A matrix's rows and columns."""
        rows = _tuples(text) or self._rows(text.strip())
        return [*rows, *zip(*rows, strict=False)]

    def _paired(self, operator: str, listed: str, others: str) -> list[str]:
        repeated = (term for word in self.names(others) for term in _run(word))
        lists = self.names(listed), _limited(repeated)
        if len(lists[0]) != len(lists[1]):
            raise InputError(f"give one number for each of its {len(lists[0])} variables")
        return [f"{operator}({one},{other})" for one, other in zip(*lists, strict=True)]

    def _known(self, scope: tuple[str, ...]) -> tuple[str, ...]:
        for name in (name for name in scope if name not in self.domains):
            raise InputError(f"unknown variable {name!r}; {suggest(name, map(str, self.domains))}")
        if not scope or len(set(scope)) < len(scope):
            raise InputError("it must have variables, and list each once")
        return scope


def _fill(parts: dict[str, str], arguments: list[str]) -> dict[str, str]:
    """A group's template with `%0`, `%1` and `%...` replaced."""
    used = max(map(int, re.findall(r"%(\d{1,9})", " ".join(parts.values()))), default=-1) + 1
    if used > len(arguments):
        raise InputError(f"each <args> needs {used} values")
    filled = {}
    for tag, text in parts.items():
        rest = ("," if "(" in text else " ").join(arguments[used:])
        filled[tag] = re.sub(r"%(\d{1,9})", lambda m: arguments[int(m[1])], text).replace(
            "%...", rest
        )
    return filled


@lru_cache(maxsize=100)
def _table(text: str, length: int, allowed: bool) -> Test:
    rows = _tuples(text)
    tuples = frozenset(tuple(None if v == "*" else _integer(v) for v in row) for row in rows)
    tuples = tuples or frozenset(zip(_integers(text)))
    if any(len(row) != length for row in tuples):
        raise InputError(f"each tuple needs {length} values, one for each variable")
    masks = {tuple(value is None for value in row) for row in tuples}
    if any(map(any, masks)):
        return _starred(tuples, masks, allowed)
    return tuples if allowed else lambda *values: values not in tuples


def _tuples(text: str) -> list[list[str]]:
    """The terms of `(1,2)(3,4)`; no tuples if the text has no brackets."""
    pieces = re.split(r"\(([^()]*)\)", "".join(text.split()))
    if len(pieces) > 1 and (stray := "".join(pieces[::2]).replace(",", "")):
        raise InputError(f"{stray[:40]!r} lies outside the tuples; write them like (1,2)(3,4)")
    return [row.split(",") for row in pieces[1::2]]


def _run(word: str) -> Iterable[str]:
    """The terms that a word stands for: `7x3` is three sevens."""
    run = re.fullmatch(r"(-?\d+)x(\d{1,9})", word)
    return itertools.repeat(run[1], int(run[2])) if run else [word]


def _limited(terms: Iterable[str]) -> list[str]:
    listed = list(itertools.islice(terms, MOST_LABELS + 1))
    check_count(len(listed), MOST_LABELS, "terms in a list")
    return listed


def _starred(tuples: frozenset[Any], masks: set[Any], allowed: bool) -> Callable[..., bool]:
    def test(*values: int) -> bool:
        hidden = (tuple(None if s else v for s, v in zip(m, values, strict=True)) for m in masks)
        return any(row in tuples for row in hidden) == allowed

    return test


def _integers(text: str) -> list[int]:
    """Whole numbers, and ranges such as `1..9`."""
    values: list[int] = []
    for word in text.split():
        low, _, high = word.partition("..")
        span = range(_integer(low), _integer(high or low) + 1)
        check_count(len(values) + span.stop - span.start, MOST_LABELS, "values", word)
        values += span
    return values


def _integer(word: str) -> int:
    try:
        return int(word)
    except ValueError:
        raise InputError(f"{word[:40]!r} is not a whole number; correct it") from None
