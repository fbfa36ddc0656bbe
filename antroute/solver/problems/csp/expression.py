"""XCSP3's expressions, such as `ne(dist(x,y),3)`, as Python functions. Nothing is executed."""

import ast
import math
import operator
import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from antroute.errors import InputError
from antroute.solver.settings import require_word

_WORD = re.compile(r"([A-Za-z_]\w*(?:\[\d+\])*)(\(?)")
_MOST_DEPTH = 50

_Term = Callable[[tuple[int, ...]], Any]  # of the variables' values


def _quotient(one: int, other: int) -> int:
    """Rounded toward zero, as in C."""
    return one // other if one * other >= 0 else -(-one // other)


def _square(number: int) -> int:
    if abs(number) > 10**100:  # each nested square doubles the digits
        raise InputError("sqr is given a number beyond 1e100; use smaller values")
    return number * number


_COMPARISONS = {"lt", "le", "gt", "ge", "eq", "ne", "in", "notin"}
_OPERATORS: dict[str, Callable[..., Any]] = {
    **{name: getattr(operator, name) for name in ("neg", "abs", "sub", "lt", "le", "gt", "ge")},
    "add": lambda *terms: sum(terms),
    "mul": lambda *terms: math.prod(terms),
    "div": _quotient,
    "mod": lambda one, other: one - other * _quotient(one, other),
    "sqr": _square,
    "dist": lambda one, other: abs(one - other),
    "min": lambda *terms: min(terms),
    "max": lambda *terms: max(terms),
    "eq": lambda *terms: len(set(terms)) == 1,
    "ne": lambda *terms: len(set(terms)) == len(terms),
    "not": operator.not_,
    "and": lambda *terms: all(terms),
    "or": lambda *terms: any(terms),
    "xor": lambda *terms: sum(map(bool, terms)) % 2,
    "iff": lambda *terms: len(set(map(bool, terms))) == 1,
    "imp": lambda one, other: not one or bool(other),
    "if": lambda condition, one, other: one if condition else other,
    "in": lambda one, *others: one in others,
    "notin": lambda one, *others: one not in others,
}


def parse(text: str) -> tuple[tuple[str, ...], Callable[..., Any]]:
    """An expression's variables, and a function of their values. Alike expressions share one."""
    places: dict[str, int] = {}

    def rename(word: re.Match[str]) -> str:
        name, call = word.groups()
        return f"_{name}(" if call else f"v{places.setdefault(name, len(places))}"

    renamed = _WORD.sub(rename, "".join(text.split()))
    try:
        return tuple(places), _function(renamed)
    except InputError:
        raise
    except (SyntaxError, TypeError, ValueError, RecursionError, MemoryError):
        raise InputError(
            f"cannot read {text.strip()[:60]!r}; write it like eq(add(x,1),y)"
        ) from None


@lru_cache(maxsize=10_000)
def _function(text: str) -> Callable[..., Any]:
    if not text.isascii():
        raise SyntaxError
    evaluate = _false_if_undefined(_compile(ast.parse(text, mode="eval").body, 0))
    return lambda *values: evaluate(values)


def _false_if_undefined(evaluate: _Term) -> _Term:
    def guarded(values: tuple[int, ...]) -> Any:
        try:
            return evaluate(values)
        except ZeroDivisionError:
            return False

    return guarded


def _compile(node: ast.expr, depth: int) -> _Term:
    if depth > _MOST_DEPTH:
        raise InputError(f"an expression is nested more than {_MOST_DEPTH} deep; split it")
    match node:
        case ast.Name(name):
            return operator.itemgetter(int(name[1:]))
        case ast.Constant(int(number)):
            return lambda _: number
        case ast.UnaryOp(ast.USub(), ast.Constant(int(number))):
            return lambda _: -number
        case ast.Call(ast.Name("_in" | "_notin" as name), arguments, []):
            match arguments:
                case [one, ast.Call(ast.Name("_set"), others, [])]:
                    return _call(name[1:], [one, *others], depth)
        case ast.Call(ast.Name(name), arguments, []) if name != "_set":
            return _call(name[1:], arguments, depth)
    raise SyntaxError


def _call(name: str, arguments: list[ast.expr], depth: int) -> _Term:
    """A division by zero makes the nearest comparison false, so a guard beside it still counts."""
    require_word("operator", name, _OPERATORS)
    apply, operands = _OPERATORS[name], [_compile(argument, depth + 1) for argument in arguments]
    apply(*[1] * len(operands))  # shows up a wrong number of operands
    if name == "if":
        return lambda values: apply(operands[0](values), *operands[1:])(values)

    def call(values: tuple[int, ...]) -> Any:
        return apply(*[operand(values) for operand in operands])

    return _false_if_undefined(call) if name in _COMPARISONS else call
