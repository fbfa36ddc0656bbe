"""The sending end: what it makes of acknowledgements and timers, and what it sends next."""

import math

import numpy as np

from antroute.engine.pool import NONE
from antroute.engine.tcp import congestion, rack, recovery, scoreboard
from antroute.engine.tcp.state import INITIAL_WINDOW, OPEN, RECOVERY, Transport
from antroute.jit import inline, no_alloc

FIRST_RTO, LEAST_MARGIN, LONGEST_RTO = 1.0, 0.2, 120.0  # seconds
WORST_ACK_DELAY = 0.2
HYSTART_WINDOW, HYSTART_SAMPLES = 16, 8


@inline
def on_ack(tcp: Transport, connection: np.void, ack: np.void, now: float) -> None:
    connected, delivered = connection["una"] > 0, ack["count"] - connection["reported"]
    for _ in range(delivered):
        slot = connection["first_unreported"]
        segment = tcp.segments[slot]
        segment["acked"], connection["first_unreported"] = True, segment["next_arrival"]
        connection["reported"] += 1
        connection["sacked_out"] += 1
        scoreboard.delist(tcp, connection, slot)
        rack.on_delivery(connection, segment, ack["stamp"], now)
    advanced = scoreboard.advance(tcp, connection)
    if ack["seq"] > 0:
        rack.on_dsack(connection)
        recovery.on_dsack(tcp, connection, ack["seq"])
    if delivered > 0:
        _measure_rtt(connection, now - ack["stamp"])
        connection["timer_started"], connection["backoff"] = now, 1.0
    if not connected:
        connection["window"]["cwnd"] = INITIAL_WINDOW
        connection["phase"], connection["undoable"] = OPEN, False
        connection["window"]["ssthresh"] = math.inf
        return
    reducing = connection["phase"] == RECOVERY
    if advanced and connection["phase"] != OPEN:
        recovery.on_advance(tcp, connection, ack["stamp"])
    _seek_losses(tcp, connection, max(delivered, 0), advanced, now)
    if delivered > 0 and not reducing and connection["phase"] != RECOVERY:
        _watch_slow_start(connection, now - ack["stamp"])
        congestion.grow(connection["window"], delivered, connection["srtt"], now)


@inline
def deadline(connection: np.void) -> float:
    """When the one timer is due: for reordering, for a tail loss probe, or for a time-out."""
    if connection["reorder_due"] < math.inf:
        return connection["reorder_due"]
    return connection["timer_started"] + min(_probe_timeout(connection), _rto(connection))


@no_alloc
def on_timer(tcp: Transport, connection: np.void, now: float) -> None:
    if connection["reorder_due"] < math.inf:
        _seek_losses(tcp, connection, 0, False, now)
    elif _probe_timeout(connection) < math.inf:
        connection["probe_owed"], connection["probe_end"] = True, connection["nxt"]
    else:
        recovery.time_out(tcp, connection, now)
        tcp.counts[0]["timeouts"] += now >= tcp.warmup
    connection["timer_started"] = now


@inline
def next_segment(tcp: Transport, connection: np.void, now: float) -> np.uint32:
    """The segment to send now, or NONE: a lost one, else a new one, else the last as a probe."""
    probe, connection["probe_owed"] = connection["probe_owed"], False
    if not probe and scoreboard.pipe(connection) + 1 > connection["window"]["cwnd"]:
        return np.uint32(NONE)
    if now >= connection["until"]:
        connection["end"] = connection["nxt"]
    if not connection["lost_out"] and connection["nxt"] < connection["end"]:
        slot = scoreboard.add(tcp, connection)
    elif connection["lost_out"] or probe:
        slot = connection["oldest"] if connection["lost_out"] else connection["last"]
        scoreboard.delist(tcp, connection, slot)
        tcp.segments[slot]["resent"] = True
        connection["unexplained"] += 1
    else:
        return np.uint32(NONE)
    connection["transmissions"] += 1
    connection["prr_out"] += 1
    tcp.segments[slot]["sent"], tcp.segments[slot]["order"] = now, connection["transmissions"]
    scoreboard.enlist(tcp, connection, slot)
    return slot


@inline
def describe(tcp: Transport, slot: np.uint32, header: np.void) -> None:
    """Fill in the header of a segment that is being sent, and count it."""
    segment, counts = tcp.segments[slot], tcp.counts[0]
    header["segment"], header["seq"] = slot, segment["seq"]
    header["count"], header["stamp"] = segment["order"], segment["sent"]
    counts["segments"] += segment["sent"] >= tcp.warmup
    counts["resent"] += segment["resent"] and segment["sent"] >= tcp.warmup


@inline
def _seek_losses(
    tcp: Transport, connection: np.void, delivered: int, advanced: bool, now: float
) -> None:
    found = rack.detect_loss(tcp, connection, now)
    if connection["lost_out"] and connection["phase"] == OPEN:
        recovery.begin(connection, now)
    if connection["phase"] == RECOVERY:
        recovery.reduce(connection, delivered, advanced and not found)


@inline
def _measure_rtt(connection: np.void, rtt: float) -> None:
    """RFC 6298 §2."""
    if connection["srtt"] == 0:
        connection["srtt"], connection["rttvar"], connection["min_rtt"] = rtt, rtt / 2, rtt
    else:
        connection["rttvar"] += (abs(connection["srtt"] - rtt) - connection["rttvar"]) / 4
        connection["srtt"] += (rtt - connection["srtt"]) / 8


@inline
def _rto(connection: np.void) -> float:
    usual = connection["srtt"] + max(4 * connection["rttvar"], LEAST_MARGIN)
    return min((usual if connection["srtt"] else FIRST_RTO) * connection["backoff"], LONGEST_RTO)


@inline
def _probe_timeout(connection: np.void) -> float:
    """RFC 8985 §7.2. Infinite while no probe may be sent."""
    troubled = connection["phase"] != OPEN or connection["sacked_out"] > 0
    if troubled or connection["una"] < connection["probe_end"]:
        return math.inf
    return 2 * connection["srtt"] + WORST_ACK_DELAY * (scoreboard.pipe(connection) == 1)


@inline
def _watch_slow_start(connection: np.void, rtt: float) -> None:
    """CUBIC's HyStart: end slow start when a round's first samples all show a queue."""
    window = connection["window"]
    if window["cubic"] and HYSTART_WINDOW <= window["cwnd"] < window["ssthresh"]:
        if connection["una"] > connection["round_end"]:
            connection["round_end"], connection["round_samples"] = connection["nxt"], 0
            connection["round_rtt"] = math.inf
        connection["round_rtt"] = min(connection["round_rtt"], rtt)
        connection["round_samples"] += 1
        queued = connection["round_rtt"] - connection["min_rtt"]
        limit = min(max(connection["min_rtt"] / 8, 0.004), 0.016)
        if connection["round_samples"] >= HYSTART_SAMPLES and queued > limit:
            window["ssthresh"] = window["cwnd_prior"] = window["cwnd"]
