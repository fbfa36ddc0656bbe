"""Kernels as methods, which a subclass may override one at a time."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial
from types import FunctionType
from typing import Any

import numba

from antroute.record import Record


class KernelMethod:
    """A kernel as a method: `learn = KernelMethod(kernel)` calls `kernel(self.table, ...)`.

    A subclass may override it, and reach it by `super()`. Where none does, a call costs no more
    than a bound kernel's. `rules` names the other such methods whose kernels this one calls by the
    same names, so that it obeys a subclass that overrides them.
    """

    def __init__(self, function: Any, rules: Sequence[str] = ()) -> None:
        self.function, self.rules, self.__doc__ = function, rules, function.__doc__

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, instance: Any, owner: type) -> Any:
        if instance is None:
            return self
        bound = vars(instance).setdefault("_bound_kernels", {})
        if self not in bound:
            bound[self] = self._bind(instance, owner)
            if getattr(owner, self._name) is self:
                vars(instance)[self._name] = bound[self]
        return bound[self]

    def _bind(self, instance: Any, owner: type) -> Callable[..., Any]:
        table = instance.table
        if kernel := compiled_for(owner, self.function, self.rules):
            return table.bind(kernel, checked=not owner.__module__.startswith("antroute."))
        return partial(interpreted(self.function, self.rules, {id(table): instance}), table)


def compiled_for(owner: type, kernel: Any, rules: Sequence[str]) -> Any:
    """A kernel that calls a class's own `rules`, or None if any of them is plain Python."""
    if not hasattr(kernel, "py_func"):  # compilation is switched off
        return None
    replaced = []
    for name in rules:
        rule = getattr(owner, name)
        own = isinstance(rule, KernelMethod) and compiled_for(owner, rule.function, rule.rules)
        if not own:
            return None
        if own is not kernel.py_func.__globals__[name]:
            replaced.append((name, own))
    return _compiled_with(kernel, *replaced) if replaced else kernel


def interpreted(kernel: Any, rules: Sequence[str], owners: Mapping[int, Any]) -> Any:
    """A kernel as plain Python, whose `rules` are the methods of the `owners`, by table's id."""

    def as_method(name: str, table: Record, *arguments: Any) -> Any:
        return getattr(owners[id(table)], name)(*arguments)

    return _calling(kernel, {name: partial(as_method, name) for name in rules})


def _calling(kernel: Any, callees: dict[str, Any]) -> Any:
    """A kernel as plain Python, which calls these functions in place of those of the same names."""
    source = getattr(kernel, "py_func", kernel)
    function = FunctionType(source.__code__, source.__globals__ | callees)
    function.__annotations__ = source.__annotations__
    return function


@cache
def _compiled_with(kernel: Any, *callees: tuple[str, Any]) -> Any:
    return numba.njit(error_model="numpy")(_calling(kernel, dict(callees)))
