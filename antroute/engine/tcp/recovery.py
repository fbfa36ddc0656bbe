"""The answer to a loss: proportional rate reduction (RFC 6937), time-outs, and undoing either."""

import math

import numpy as np

from antroute.engine.tcp import congestion, rack, scoreboard
from antroute.engine.tcp.state import OPEN, RECOVERY, TIMED_OUT, Transport
from antroute.jit import inline, no_alloc


@no_alloc
def begin(connection: np.void, now: float) -> None:
    """Start an episode, which ends when all that is now outstanding has been acknowledged."""
    connection["window_before"] = connection["window"]
    congestion.shrink(connection["window"])
    connection["phase"], connection["recovery_started"] = RECOVERY, now
    connection["recovery_start"], connection["recovery_end"] = connection["una"], connection["nxt"]
    connection["recover_fs"] = math.ceil(connection["window"]["cwnd"])
    connection["prr_delivered"] = connection["prr_out"] = 0
    connection["undoable"], connection["unexplained"] = True, 0


@inline
def reduce(connection: np.void, delivered: int, going_well: bool) -> None:
    """Set the window so that the segments in flight reach `ssthresh` within a round trip."""
    pipe, ssthresh = scoreboard.pipe(connection), connection["window"]["ssthresh"]
    connection["prr_delivered"] += delivered
    if pipe > ssthresh:
        due = math.ceil(connection["prr_delivered"] * ssthresh / connection["recover_fs"])
        allowed = due - connection["prr_out"]
    else:
        banked = connection["prr_delivered"] - connection["prr_out"]
        allowed = min(int(ssthresh) - pipe, max(banked, delivered) + going_well)
    connection["window"]["cwnd"] = pipe + max(allowed, int(not (connection["prr_out"] and pipe)))


@inline
def finish(connection: np.void) -> None:
    if connection["phase"] == RECOVERY:
        connection["window"]["cwnd"] = connection["window"]["ssthresh"]
    connection["phase"] = OPEN
    rack.on_recovered(connection)


@no_alloc
def time_out(tcp: Transport, connection: np.void, now: float) -> None:
    """RFC 6298 §5. The threshold falls once for an episode, and once for a series of time-outs."""
    if connection["phase"] != RECOVERY and connection["backoff"] == 1:
        begin(connection, now)
    congestion.restart(connection["window"])
    scoreboard.lose_all(tcp, connection)
    connection["phase"], connection["recovery_end"] = TIMED_OUT, connection["nxt"]
    connection["backoff"] *= 2


@inline
def on_dsack(tcp: Transport, connection: np.void, seq: int) -> None:
    """RFC 3708: undo an episode once every segment that it resent has proved a duplicate."""
    if connection["undoable"] and seq >= connection["recovery_start"]:
        connection["unexplained"] -= 1
        if connection["unexplained"] == 0:
            _undo(tcp, connection)


@inline
def on_advance(tcp: Transport, connection: np.void, echo: float) -> None:
    """RFC 3522: undo an episode if a segment sent before it began has filled the gap."""
    unproven = connection["phase"] == RECOVERY and connection["resent_out"] > 0
    if echo < connection["recovery_started"] and not unproven:
        connection["reordering_seen"] |= connection["phase"] == RECOVERY
        _undo(tcp, connection)
    elif connection["una"] >= connection["recovery_end"]:
        finish(connection)


@no_alloc
def _undo(tcp: Transport, connection: np.void) -> None:
    cwnd = max(connection["window"]["cwnd"], connection["window_before"]["cwnd"])
    connection["window"] = connection["window_before"]
    connection["window"]["cwnd"] = cwnd
    connection["phase"], connection["undoable"] = OPEN, False
    scoreboard.lose_none(tcp, connection)
