import pickle
from dataclasses import dataclass

import numba
import numpy as np
import pytest

from antroute.jit import no_alloc
from antroute.record import Floats, Ints, Record
from antroute.rules import KernelMethod

compiled_only = pytest.mark.skipif(numba.config.DISABLE_JIT, reason="it is about compiled calls")


@dataclass(frozen=True, eq=False)
class Inner(Record):
    scale: float


@dataclass(frozen=True, eq=False)
class Outer(Record):
    inner: Inner
    grid: np.ndarray
    offset: int
    negate: bool


@no_alloc
def weigh(outer: Outer, rows: Ints, weights: Floats) -> float:
    total = 0.0
    for place in range(len(rows)):
        total += outer.grid[rows[place], 1] * weights[place]
    outer.grid[0, 0] = total
    return (total * outer.inner.scale + outer.offset) * (-1 if outer.negate else 1)


def outer():
    """Its grid is a strided view, whose second column holds 2, 6 and 10."""
    return Outer(Inner(0.5), np.arange(12.0).reshape(3, 4)[:, 1:], -3, True)


ROWS, WEIGHTS = np.array([0, 2]), np.array([1.0, 2.0])


def test_a_kernel_reads_every_kind_of_field_and_writes_through():
    record = outer()
    assert record.bind(weigh)(ROWS, WEIGHTS) == weigh(record, ROWS, WEIGHTS) == -8
    assert record.grid[0, 0] == 22


def test_a_bound_kernel_keeps_its_record_alive_and_sees_updates():
    assert outer().bind(weigh)(ROWS, WEIGHTS) == -8
    record = outer()
    bound = record.bind(weigh)
    record.update(negate=False, grid=np.ones((3, 4))[:, 1:])
    record.inner.update(scale=10.0)
    assert bound(ROWS, WEIGHTS) == 27
    with pytest.raises(TypeError, match="grid: a field of a record cannot change its type"):
        record.update(grid=np.ones(3, int))
    assert bound(ROWS, WEIGHTS) == 27


def test_a_copy_has_its_own_arrays():
    record = Outer(Inner(1.0), np.ones((3, 2)), 0, False)
    copy = pickle.loads(pickle.dumps(record))
    assert copy.bind(weigh)(ROWS, WEIGHTS) == copy.grid[0, 0] == 3
    assert record.grid[0, 0] == 1


@compiled_only
@pytest.mark.parametrize(
    "weights", [np.array([1, 2]), np.ones(2, "f4"), np.ones(4)[::2], np.ones((2, 1)), [1.0, 2.0]]
)
def test_an_array_of_another_kind_is_refused(weights):
    with pytest.raises(TypeError, match="`weights` must be a flat, contiguous array of float64"):
        outer().bind(weigh)(ROWS, weights)


class Scales:
    weigh = KernelMethod(weigh)

    def __init__(self):
        self.table = outer()


class Doubled(Scales):
    def weigh(self, *arguments):
        return 2 * super().weigh(*arguments)


def test_a_compiled_method_can_be_overridden():
    doubled = Doubled()
    assert [doubled.weigh(ROWS, WEIGHTS) for _ in range(2)] == [-16, -16]
    assert Scales().weigh(ROWS, WEIGHTS) == -8
