"""A parcel is some traffic, as sums over its packets. Parcels split and merge by arithmetic."""

import math
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import types
from numba.extending import lower_builtin, type_callable

(
    BITS,
    PACKETS,
    SQUARES,  # of the packets' sizes
    PACING,  # for evenly spaced packets, their bits times the bit rate of their own stream
    COUNTED,  # packets born after the warm-up
    DELAY,  # seconds, up to the far end of the present arc
    HOPS_LEFT,
    FEWEST_HOPS,
    PARCEL,
) = range(9)
MAKEUP = 4  # the leading sums, which say what the packets are like


def empty_parcels(*shape: int) -> np.ndarray:
    """Each lies in one line of the processor's cache."""
    numbers = np.zeros((math.prod(shape) + 1) * PARCEL)
    skipped = -numbers.ctypes.data // numbers.itemsize % PARCEL
    return numbers[skipped : skipped - PARCEL].reshape(*shape, PARCEL)


def move(parcel: np.ndarray, share: float, into: np.ndarray, seconds: float, hops: float) -> None:
    """Add a share of a parcel to another, each of its packets older by some seconds and hops."""
    moved = parcel.copy()
    moved[DELAY] += seconds * parcel[PACKETS]
    moved[HOPS_LEFT] -= hops * parcel[PACKETS]
    into += share * moved


@type_callable(move)
def _signature(_: Any) -> Any:
    number = types.float64
    return lambda parcel, share, into, seconds, hops: types.none(
        parcel, number, into, *[number] * 2
    )


@lower_builtin(move, types.Array, types.float64, types.Array, types.float64, types.float64)
def _lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """The same on all the sums at once. Numba would take them one by one."""
    vector, index = ir.VectorType(ir.DoubleType(), PARCEL), ir.IntType(32)

    def address(place: int) -> Any:
        array = context.make_array(signature.args[place])(context, builder, arguments[place])
        return builder.bitcast(array.data, vector.as_pointer())

    def every(values: Any, part: int) -> Any:
        return builder.shuffle_vector(values, values, ir.VectorType(index, PARCEL)([part] * PARCEL))

    _, share, _, seconds, hops = arguments
    parcel, into, nothing = builder.load(address(0), align=8), address(2), vector([0.0] * PARCEL)
    older = builder.insert_element(nothing, seconds, index(DELAY))
    older = builder.insert_element(older, builder.fneg(hops), index(HOPS_LEFT))
    moved = builder.fadd(parcel, builder.fmul(older, every(parcel, PACKETS)))
    moved = builder.fmul(moved, every(builder.insert_element(nothing, share, index(0)), 0))
    builder.store(builder.fadd(builder.load(into, align=8), moved), into, align=8)
    return context.get_dummy_value()
