"""A parcel is some traffic, as sums over its packets. Parcels split and merge by arithmetic."""

import math

import numpy as np

from antroute.jit import inline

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


@inline
def move(parcel: np.ndarray, share: float, into: np.ndarray, seconds: float, hops: float) -> None:
    """Add a share of a parcel to another, each of its packets older by some seconds and hops."""
    packets = parcel[PACKETS]
    for part in range(PARCEL):
        older = seconds if part == DELAY else -hops if part == HOPS_LEFT else 0.0
        into[part] += share * (parcel[part] + older * packets if older else parcel[part])
