"""What a queue costs at a load, for the protocols that follow marginal delay."""

from antroute.jit import inline

KNEE = 0.88  # beyond this load the cost rises in a straight line; any steeper, and routes oscillate


@inline
def slowdown(load: float, marginal: bool) -> tuple[float, float]:
    """An M/M/1 queue's delay, or its marginal delay, in service times; and the slope of that."""
    idle = 1 - min(load, KNEE)
    delay = 1 / (idle * idle if marginal else idle)
    slope = (1 + marginal) * delay / idle
    return delay + slope * max(load - KNEE, 0.0), slope
