"""A hint to the processor's cache, which Numba does not offer."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import lower_builtin, type_callable


def prefetch(array: np.ndarray, index: Any) -> None:
    """Start loading `array[index]`, without waiting for it. It has no other effect."""


@type_callable(prefetch)
def _signature(_: Any) -> Any:
    return lambda array, index: types.none


@lower_builtin(prefetch, types.Array, types.Integer)
def _lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    index = context.cast(builder, arguments[1], signature.args[1], types.intp)
    address = builder.bitcast(builder.gep(array.data, [index]), cgutils.voidptr_t)
    flags = [cgutils.int32_t(flag) for flag in (0, 3, 1)]  # to read, soon, data
    kind = ir.FunctionType(ir.VoidType(), [address.type, *(flag.type for flag in flags)])
    hint = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    builder.call(hint, [address, *flags])
    return context.get_dummy_value()
