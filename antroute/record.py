"""A bundle of arrays and constants that kernels receive as one pointer.

SimPy calls a kernel several times for each hop of an ant. Unpacking a tuple of arrays would cost
more than the work done; a `Record` is laid out once, and a bound call skips type checks.
"""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields, replace
from functools import cache, partial
from types import FunctionType
from typing import Any
from zlib import crc32

import numba
import numpy as np
from llvmlite import ir
from numba.core import types
from numba.core.typing.templates import AttributeTemplate
from numba.extending import (
    NativeValue,
    infer_getattr,
    lower_getattr_generic,
    models,
    register_model,
    unbox,
)
from numba.np.arrayobj import populate_array
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]

_SCALARS: dict[Any, Any] = {float: types.float64, int: types.int64, bool: types.boolean}
_ARGUMENTS = _SCALARS | {Floats: types.float64[::1], Ints: types.int64[::1]}
_ELEMENTS: dict[Any, np.dtype] = {Floats: np.dtype(np.float64), Ints: np.dtype(np.int64)}
_WORD = ir.IntType(64)


@dataclass(frozen=True, eq=False)
class Record:
    """Subclass as a frozen dataclass of arrays, floats, ints, bools and other records.

    Kernels read its fields by name and may change the arrays' contents, but must not return them.
    """

    def __post_init__(self) -> None:
        table, own = self._laid_out()
        vars(self).update(_table=table, _address=table.ctypes.data, _numba_type_=own)

    def update(self, **values: Any) -> None:
        """Replace fields by `values` of the same types. Kernels that are bound see them too."""
        table, own = replace(self, **values)._laid_out()
        if own is not vars(self)["_numba_type_"]:
            raise TypeError(f"{', '.join(values)}: a field of a record cannot change its type")
        vars(self).update(values)
        vars(self)["_table"][:] = table

    def _laid_out(self) -> tuple[np.ndarray, "_RecordType"]:
        words: list[int] = []
        layout = []
        for field in fields(self):
            value, first = getattr(self, field.name), len(words)
            if isinstance(value, np.ndarray):
                kind = _array_type(value.dtype, value.ndim, value.flags.c_contiguous)
                words += [value.ctypes.data, *value.shape, *value.strides]
            else:
                kind = _SCALARS.get(field.type) or value._numba_type_
                words.append(
                    int(np.float64(value).view(np.int64) if field.type is float else value)
                )
            layout.append((field.name, kind, first))
        return np.array(words, np.int64), _record_type(type(self).__name__, tuple(layout))

    def __int__(self) -> int:
        """The pointer that kernels receive."""
        return vars(self)["_address"]

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), tuple(getattr(self, field.name) for field in fields(self))

    def bind(self, function: Any, *, checked: bool = True) -> Callable[..., Any]:
        """`function` with this record as its first argument, compiled now and cheap to call.

        Its other arguments are passed by position, and must be what their annotations say:
        `float`, `int`, `bool`, or a flat contiguous array of `Floats` or `Ints`. Any other array
        is a TypeError. `checked=False` skips that test, and such an array is then misread.
        """
        if not hasattr(function, "py_func"):  # compilation is switched off
            return partial(function, self)
        bound = partial(_entry_point(function, vars(self)["_numba_type_"]), int(self))
        vars(bound)["record"] = self  # keeps its arrays alive
        arrays = _array_parameters(function) if checked else []
        return partial(_call_checked, bound, arrays) if arrays else bound


class KernelMethod:
    """A kernel as a method: `learn = KernelMethod(kernel)` calls `kernel(self.table, ...)`.

    A subclass may override it, and reach it by `super()`. Where none does, a call costs no more
    than a bound kernel's. `rules` names the other such methods whose kernels this one calls by the
    same names, so that it obeys a subclass that overrides them.
    """

    def __init__(self, function: Any, record: str = "table", rules: Sequence[str] = ()) -> None:
        self._function, self._record, self._rules = function, record, rules
        self.__doc__ = function.__doc__

    def __set_name__(self, owner: type, name: str) -> None:
        self._name, self._home = name, owner

    def __get__(self, instance: Any, owner: type) -> Any:
        if instance is None:
            return self
        bound = vars(instance).setdefault("_bound_kernels", {})
        if self._name not in bound:
            bound[self._name] = self._bind(instance, owner)
            if getattr(owner, self._name) is self:
                vars(instance)[self._name] = bound[self._name]
        return bound[self._name]

    def _bind(self, instance: Any, owner: type) -> Callable[..., Any]:
        record, function = getattr(instance, self._record), self._function
        rules = {name: getattr(owner, name) for name in self._rules}
        if not all(isinstance(rule, KernelMethod) for rule in rules.values()):
            methods = {name: partial(_as_method, instance, name) for name in rules}
            return partial(_calling(function, methods), record)
        if any(rule is not getattr(self._home, name) for name, rule in rules.items()):
            function = _compiled_with(function, *((n, rule._function) for n, rule in rules.items()))
        return record.bind(function, checked=not owner.__module__.startswith("antroute."))


def _calling(kernel: Any, callees: dict[str, Any]) -> Any:
    """A kernel as plain Python, which calls these functions in place of those of the same names."""
    source = getattr(kernel, "py_func", kernel)
    function = FunctionType(source.__code__, source.__globals__ | callees)
    function.__annotations__ = source.__annotations__
    return function


@cache
def _compiled_with(kernel: Any, *callees: tuple[str, Any]) -> Any:
    return numba.njit(error_model="numpy")(_calling(kernel, dict(callees)))


def _as_method(instance: Any, name: str, _: Record, *arguments: Any) -> Any:
    return getattr(instance, name)(*arguments)


def _call_checked(
    bound: Callable[..., Any], arrays: list[tuple[int, str, np.dtype]], *arguments: Any
) -> Any:
    for place, name, dtype in arrays:
        given = arguments[place]
        is_array = isinstance(given, np.ndarray)
        if not (is_array and given.dtype == dtype and given.ndim == 1 and given.flags.forc):
            raise TypeError(f"`{name}` must be a flat, contiguous array of {dtype}: {given!r:.80}")
    return bound(*arguments)


@cache
def _array_parameters(function: Any) -> list[tuple[int, str, np.dtype]]:
    """The place after the record, the name and the element type of each."""
    _, *others = inspect.signature(function.py_func).parameters.values()
    return [
        (place, other.name, _ELEMENTS[other.annotation])
        for place, other in enumerate(others)
        if other.annotation in _ELEMENTS
    ]


class _RecordType(types.Type):
    def __init__(self, name: str, layout: tuple[tuple[str, types.Type, int], ...]) -> None:
        self.layout = layout
        self.fields = {field: (kind, word) for field, kind, word in layout}
        super().__init__(f"{name}{crc32(repr(layout).encode())}")  # compiled symbols use this name

    @property
    def key(self) -> Any:
        return self.name, self.layout

    def __hash__(self) -> int:
        return hash(self.name)


_record_type = cache(_RecordType)


@cache
def _array_type(dtype: np.dtype, ndim: int, contiguous: bool) -> types.Array:
    return types.Array(numba.from_dtype(dtype), ndim, "C" if contiguous else "A")


@cache
def _entry_point(function: Any, record: _RecordType) -> Callable[..., Any]:
    _, *others = inspect.signature(function.py_func).parameters.values()
    return function.compile((record, *(_ARGUMENTS[other.annotation] for other in others)))


@register_model(_RecordType)
class _RecordModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _RecordType) -> None:
        super().__init__(manager, kind, _WORD.as_pointer())


@infer_getattr
class _FieldTypes(AttributeTemplate):
    key = _RecordType

    def generic_resolve(self, record: Any, name: str) -> Any:  # type: ignore[override]
        return record.fields[name][0] if name in record.fields else None


@unbox(_RecordType)
def _unbox(_: _RecordType, record: Any, call: Any) -> NativeValue:
    address = call.pyapi.number_long(record)
    pointer = call.builder.bitcast(call.pyapi.long_as_voidptr(address), _WORD.as_pointer())
    call.pyapi.decref(address)
    return NativeValue(pointer)


@lower_getattr_generic(_RecordType)
def _read_field(context: Any, builder: Any, record: _RecordType, table: Any, name: str) -> Any:
    kind, first = record.fields[name]

    def word(offset: int) -> Any:
        value = builder.load(builder.gep(table, [_WORD(first + offset)]))
        value.set_metadata("invariant.load", builder.module.add_metadata([]))
        return value

    if isinstance(kind, _RecordType):
        return builder.inttoptr(word(0), _WORD.as_pointer())
    if kind == types.float64:
        return builder.bitcast(word(0), ir.DoubleType())
    if not isinstance(kind, types.Array):
        return context.cast(builder, word(0), types.int64, kind)
    array = context.make_array(kind)(context, builder)
    populate_array(
        array,
        data=builder.inttoptr(word(0), array.data.type),
        shape=[word(1 + axis) for axis in range(kind.ndim)],
        strides=[word(1 + kind.ndim + axis) for axis in range(kind.ndim)],
        itemsize=context.get_abi_sizeof(context.get_data_type(kind.dtype)),
        meminfo=None,
    )
    return array._getvalue()
