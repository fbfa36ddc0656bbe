"""Slots for packets or messages, in an array whose `next` field chains the free ones."""

import numpy as np

from antroute.jit import inline

NONE = 0  # this slot is never given out
POOL = np.dtype([("free", "u4"), ("used", "u4"), ("exhausted", "?")], align=True)


@inline
def allocate(pool: np.ndarray, slots: np.ndarray) -> np.uint32:
    """A free slot, the most recently freed first. NONE if the pool is exhausted."""
    own = pool[0]
    slot = own["free"]
    if slot != NONE:
        own["free"] = slots[slot]["next"]
    elif own["used"] + 1 < len(slots):
        own["used"] += 1
        slot = own["used"]
    else:
        own["exhausted"] = True
    return slot


@inline
def release(pool: np.ndarray, slots: np.ndarray, slot: np.uint32) -> None:
    slots[slot]["next"], pool[0]["free"] = pool[0]["free"], slot
