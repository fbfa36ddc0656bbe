"""RACK (RFC 8985): a segment is lost once a later one has arrived and time enough has passed."""

import math

import numpy as np

from antroute.engine.pool import NONE
from antroute.engine.tcp import scoreboard
from antroute.engine.tcp.state import OPEN, Transport
from antroute.jit import inline

DUP_THRESH = 3
PERSIST = 16  # recoveries without a DSACK, after which the reordering window is reset
TICK = 1e-7  # seconds; a deadline this near has come


@inline
def on_delivery(connection: np.void, segment: np.void, echo: float, now: float) -> None:
    """Steps 1 to 3: learn from a newly acknowledged segment."""
    rtt = now - segment["sent"]
    if not segment["resent"]:
        connection["min_rtt"] = min(connection["min_rtt"], rtt)
        connection["reordering_seen"] |= segment["seq"] < connection["fack"]
    connection["fack"] = max(connection["fack"], segment["seq"])
    earlier_copy = segment["resent"] and echo < segment["sent"]
    if not earlier_copy and segment["order"] > connection["rack_order"]:
        connection["rack_order"], connection["rack_rtt"] = segment["order"], rtt


@inline
def on_dsack(connection: np.void) -> None:
    """Step 4: widen the reordering window, once in each round trip that shows a mistake."""
    if connection["una"] >= connection["dsack_round"]:
        connection["dsack_round"], connection["reo_wnd_persist"] = connection["nxt"], PERSIST
        connection["reo_wnd_mult"] += 1


@inline
def on_recovered(connection: np.void) -> None:
    connection["reo_wnd_persist"] -= 1
    if connection["reo_wnd_persist"] <= 0:
        connection["reo_wnd_mult"] = 1


@inline
def detect_loss(tcp: Transport, connection: np.void, now: float) -> bool:
    """Step 5: mark what is lost, and note when the next segment would be. True if any was."""
    known, connection["reorder_due"] = connection["lost_out"], math.inf
    while connection["oldest_flying"] != NONE:
        segment = tcp.segments[connection["oldest_flying"]]
        if segment["order"] >= connection["rack_order"]:
            break
        due = segment["sent"] + connection["rack_rtt"] + _reordering_window(connection)
        if due > now + TICK:
            connection["reorder_due"] = due
            break
        scoreboard.lose_oldest(tcp, connection)
    return connection["lost_out"] > known


@inline
def _reordering_window(connection: np.void) -> float:
    sure = connection["phase"] != OPEN or connection["sacked_out"] >= DUP_THRESH
    if sure and not connection["reordering_seen"]:
        return 0.0
    return min(connection["reo_wnd_mult"] * connection["min_rtt"] / 4, connection["srtt"])
