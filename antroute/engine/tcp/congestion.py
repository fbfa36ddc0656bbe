"""Congestion control: Reno (RFC 5681) and CUBIC (RFC 9438), behind `grow` and `shrink`."""

import math

import numpy as np

from antroute.jit import inline

C, BETA = 0.4, 0.7
ALPHA = 3 * (1 - BETA) / (1 + BETA)  # with this, CUBIC's mean window is Reno's


@inline
def grow(window: np.void, acked: int, srtt: float, now: float) -> None:
    """Open the window for some newly acknowledged segments."""
    if window["cwnd"] < window["ssthresh"]:
        window["cwnd"] = min(window["cwnd"] + acked, window["ssthresh"])
    elif window["cubic"]:
        _follow_curve(window, acked, srtt, now)
    else:
        window["cwnd"] += acked / window["cwnd"]


@inline
def shrink(window: np.void) -> None:
    """Set `ssthresh` after a loss. Recovery then brings the window down to it."""
    cwnd = window["cwnd"]
    window["ssthresh"] = max(cwnd * (BETA if window["cubic"] else 0.5), 2.0)
    window["w_max"] = cwnd * (1 + BETA) / 2 if cwnd < window["w_max"] else cwnd  # fast convergence
    window["cwnd_prior"], window["epoch"] = cwnd, math.inf


@inline
def restart(window: np.void) -> None:
    """Go back to slow start after a time-out."""
    window["cwnd"], window["w_max"], window["epoch"] = 1.0, 0.0, math.inf


@inline
def _follow_curve(window: np.void, acked: int, srtt: float, now: float) -> None:
    cwnd = window["cwnd"]
    if window["epoch"] == math.inf:
        window["epoch"], window["w_est"], window["w_max"] = now, cwnd, max(window["w_max"], cwnd)
        window["k"] = ((window["w_max"] - cwnd) / C) ** (1 / 3)
    share = acked / cwnd
    window["w_est"] += share * (ALPHA if window["w_est"] < window["cwnd_prior"] else 1.0)
    if _curve(window, now) < window["w_est"]:  # Reno would do better
        window["cwnd"] = max(cwnd, window["w_est"])
    else:
        target = min(max(_curve(window, now + srtt), cwnd), 1.5 * cwnd)
        window["cwnd"] += (target - cwnd) * min(share, 1.0)


@inline
def _curve(window: np.void, time: float) -> float:
    return C * (time - window["epoch"] - window["k"]) ** 3 + window["w_max"]
