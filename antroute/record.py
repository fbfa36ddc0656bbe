"""A bundle of arrays and constants that kernels receive as one pointer.

SimPy calls a kernel several times for each hop of an ant. Unpacking a tuple of arrays would cost
more than the work done; a `Record` is laid out once, and a bound call skips type checks.
"""

import inspect
import operator
from collections.abc import Callable, Iterable
from dataclasses import dataclass, fields, replace
from functools import cache, partial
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
    lower_builtin,
    lower_getattr_generic,
    models,
    register_model,
    type_callable,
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
        overload = compiled(function, self)
        bound = partial(overload.entry_point, int(self))
        vars(bound).update(record=self, overload=overload)  # the record keeps its arrays alive
        arrays = _array_parameters(function) if checked else []
        return partial(_call_checked, bound, arrays) if arrays else bound


class Records(tuple[Any, ...]):
    """Records of one class, which a kernel can index. It may be a field of another record."""

    def __init__(self, _: Iterable[Record]) -> None:
        self._addresses = np.array([int(record) for record in self], np.int64)
        # An empty slice counts as contiguous, which its fellows may not be.
        kinds = (record._numba_type_ for record in self)
        self._numba_type_ = _RecordsType(max(kinds, key=lambda kind: kind.strided))

    def __int__(self) -> int:
        return self._addresses.ctypes.data


def compiled(kernel: Any, record: Record) -> Any:
    """Numba's result of compiling a kernel for a record, and for its annotated arguments."""
    return _compiled(kernel, vars(record)["_numba_type_"])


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
        self.strided = sum(getattr(kind, "layout", "") == "A" for _, kind, _ in layout)
        super().__init__(f"{name}{crc32(repr(layout).encode())}")  # compiled symbols use this name

    @property
    def key(self) -> Any:
        return self.name, self.layout

    def __hash__(self) -> int:
        return hash(self.name)


class _RecordsType(types.Type):
    def __init__(self, item: _RecordType) -> None:
        self.item = item
        super().__init__(f"{item.name}s")


_record_type = cache(_RecordType)


@cache
def _array_type(dtype: np.dtype, ndim: int, contiguous: bool) -> types.Array:
    return types.Array(numba.from_dtype(dtype), ndim, "C" if contiguous else "A")


@cache
def _compiled(kernel: Any, record: _RecordType) -> Any:
    _, *others = inspect.signature(kernel.py_func).parameters.values()
    arguments = record, *(_ARGUMENTS[other.annotation] for other in others)
    kernel.compile(arguments)
    return kernel.overloads[arguments]


@register_model(_RecordType)
@register_model(_RecordsType)
class _RecordModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _RecordType) -> None:
        super().__init__(manager, kind, _WORD.as_pointer())


@infer_getattr
class _FieldTypes(AttributeTemplate):
    key = _RecordType

    def generic_resolve(self, record: Any, name: str) -> Any:  # type: ignore[override]
        return record.fields[name][0] if name in record.fields else None


@type_callable(operator.getitem)
def _item_type(_: Any) -> Any:
    return lambda records, index: records.item if isinstance(records, _RecordsType) else None


@lower_builtin(operator.getitem, _RecordsType, types.Integer)
def _read_item(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    index = context.cast(builder, values[1], signature.args[1], types.int64)
    return builder.inttoptr(builder.load(builder.gep(values[0], [index])), _WORD.as_pointer())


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

    if isinstance(kind, _RecordType | _RecordsType):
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
