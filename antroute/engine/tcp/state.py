"""What TCP remembers. Windows and sequence numbers count segments, and segment 0 is the SYN."""

from dataclasses import dataclass

import numpy as np

from antroute.jit import inline
from antroute.record import Record

OPEN, RECOVERY, TIMED_OUT = range(3)  # a sender's phases

INITIAL_WINDOW = 10  # RFC 6928
ENDLESS = 2**62  # segments


def _fields(kind: str, names: str) -> list[tuple[str, str]]:
    return [(name, kind) for name in names.split()]


# All that congestion control knows, so that a copy can undo a mistake. See congestion.py.
WINDOW = np.dtype(
    _fields("f8", "cwnd ssthresh w_max w_est cwnd_prior k epoch") + _fields("?", "cubic"),
    align=True,
)

# A segment is kept from its first transmission until it and all before it are acknowledged.
SEGMENT = np.dtype(
    [
        ("sent", "f8"),  # when it last was
        ("order", "i8"),  # of that transmission, among its connection's
        ("seq", "i8"),
        ("next", "u4"),  # in sequence, or in the list of free slots
        *_fields("u4", "earlier later"),  # among the unacknowledged, by `order`
        ("next_arrival", "u4"),  # at the receiver
        *_fields("?", "received acked lost resent"),
    ],
    align=True,
)

# Both ends of a connection.
CONNECTION = np.dtype(
    [
        ("serial", "i8"),  # counts connections from 1, and is 0 once this one has closed
        ("size", "f8"),  # bytes; infinite for an endless flow
        ("mss", "f8"),  # bytes of data in a full segment
        *_fields("f8", "started until alarm"),
        *_fields("u4", "flow next"),
        # The scoreboard: the first unacknowledged number, the next new one, and one past the last.
        *_fields("i8", "una nxt end"),
        *_fields("i8", "transmissions reported sacked_out lost_out resent_out"),
        *_fields("u4", "first last"),  # segments, in sequence
        *_fields("u4", "oldest oldest_flying newest"),  # by `order`; the lost ones come first
        # The sender.
        ("window", WINDOW),
        *_fields("f8", "srtt rttvar min_rtt backoff timer_started"),
        *_fields("u1", "phase probe_owed"),
        *_fields("i8", "probe_end round_end round_samples"),
        ("round_rtt", "f8"),
        # RACK.
        *_fields("f8", "rack_rtt reorder_due"),
        *_fields("i8", "rack_order fack dsack_round reo_wnd_mult reo_wnd_persist"),
        *_fields("?", "reordering_seen undoable"),
        # Recovery.
        ("window_before", WINDOW),
        ("recovery_started", "f8"),
        *_fields("i8", "recovery_start recovery_end recover_fs prr_delivered prr_out unexplained"),
        # The receiver.
        *_fields("i8", "rcv_nxt arrivals latest_order duplicate"),
        *_fields("u4", "first_unreported last_arrival"),
        *_fields("f8", "ack_due echo"),
        # For measurement.
        *_fields("f8", "bytes progressed struck"),
        ("struck_end", "i8"),
    ],
    align=True,
)

# What a packet carries, beside the plane's own fields.
HEADER = np.dtype(
    [
        ("serial", "i8"),
        ("seq", "i8"),  # in an acknowledgement, of a duplicate that it reports (DSACK), or -1
        ("count", "i8"),  # a segment's `order`, or the `arrivals` that an acknowledgement reports
        ("stamp", "f8"),  # when a segment was sent; an acknowledgement echoes it
        *_fields("u4", "connection segment"),
    ],
    align=True,
)

# The quickest path of the empty network: its propagation delay, the time that all its links
# together take to send a bit, and the capacity of the slowest.
PATH = np.dtype(_fields("f8", "delay bit_time capacity"))

COUNTS = np.dtype(
    _fields("i8", "opened alarms")
    + _fields("f8", "bytes segments resent duplicates timeouts")  # from here on, after the warm-up
    + _fields("f8", "endless rates squared_rates")
)


@dataclass(frozen=True, eq=False)
class Transport(Record):
    connections: np.ndarray
    connection_pool: np.ndarray
    segments: np.ndarray
    segment_pool: np.ndarray
    headers: np.ndarray  # by the plane's slot for a packet
    alarm_times: np.ndarray  # a heap
    alarm_owners: np.ndarray
    sources: np.ndarray
    sizes: np.ndarray  # of all the distributions of flow size, one after another
    shares: np.ndarray  # cumulative, and added to the distribution's number
    paths: np.ndarray  # by the plane's flow
    counts: np.ndarray
    by_size: np.ndarray
    histograms: np.ndarray  # by class of size: completion times, then slowdowns
    stalls: np.ndarray  # the longest, by the interval of the series in which its loss fell
    warmup: float
    resolution: float


@inline
def payload(connection: np.void, seq: int) -> float:
    """The bytes of data in a segment."""
    return min(connection["mss"], connection["size"] - (seq - 1) * connection["mss"]) * (seq > 0)
