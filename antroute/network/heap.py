"""A binary min-heap in two arrays, for kernels. Its size is the caller's to keep."""

import numpy as np

from antroute.jit import inline


@inline
def push(keys: np.ndarray, items: np.ndarray, size: int, key: float, item: int) -> int:
    """Returns the new size."""
    hole = size
    while hole and keys[(hole - 1) >> 1] > key:
        parent = (hole - 1) >> 1
        keys[hole], items[hole] = keys[parent], items[parent]
        hole = parent
    keys[hole], items[hole] = key, item
    return size + 1


@inline
def pop(keys: np.ndarray, items: np.ndarray, size: int) -> int:
    """Remove the least entry, which is at index 0. Returns the new size."""
    size -= 1
    hole, child = 0, 1
    while child < size:
        child += keys[child + 1] < keys[child]
        if keys[child] >= keys[size]:
            break
        keys[hole], items[hole] = keys[child], items[child]
        hole, child = child, 2 * child + 1
    keys[hole], items[hole] = keys[size], items[size]
    return size
