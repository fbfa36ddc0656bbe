"""How much a port can queue."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Buffer:
    """A port is full once it holds this many packets, seconds of sending and bits: all three.

    The packet being sent is included, and seconds are at the port's present rate.
    """

    packets: int = 1
    seconds: float = 0.0
    bits: float = 0.0

    def room(self, capacity: np.ndarray | float, packet_bits: float) -> np.ndarray:
        """How many packets of this size fit, at ports of these capacities."""
        return np.maximum(
            self.packets, np.maximum(self.seconds * capacity, self.bits) / packet_bits
        )


USUAL_BUFFER = Buffer(packets=1000, seconds=0.025)
