"""The fluid plane's arrays."""

from dataclasses import dataclass

import numpy as np

from antroute.engine.plane import CAUSES
from antroute.engine.senders import Senders
from antroute.engine.ways import Ways
from antroute.record import Record

# What becomes of a parcel in a step: a cause of dropping, or one of these.
DELIVERED, BORN, FATES = range(len(CAUSES), len(CAUSES) + 3)

PORT = np.dtype(
    [
        # When the step begins.
        ("held", "f8"),  # bits queued or in flight
        ("queued", "f8"),  # bits waiting, on average over the queue's random states
        ("control", "f8"),  # bit/s of messages, smoothed
        ("reserved", "f8"),  # the capacity set aside for them
        ("late_on_wire", "f8"),  # the `late` of what is in flight
        ("occupied", "f8"),  # the seconds that packets have spent here so far, added up
        # The traffic expected during the step.
        ("rate", "f8"),  # bit/s offered
        ("size", "f8"),  # bits in a mean packet
        ("scatter", "f8"),  # the squared coefficient of variation of the sizes
        ("regularity", "f8"),  # 1/n for n evenly spaced streams, 0 for Poisson traffic
        ("smoothed", "f8"),  # the share of their wait that earlier queues have spared its packets
        # What the arc then does.
        ("load", "f8"),  # that rate, as a share of the capacity left to data
        ("admitted", "f8"),  # the share of the offered traffic that finds room
        ("released", "f8"),  # the share of what it held that reaches the far end within the step
        ("through", "f8"),  # likewise, of what it admits
        ("busy", "f8"),  # the share of the time that it transmits
        ("quantum", "f8"),  # seconds: what is left, on average, of a packet being sent
        ("wait", "f8"),  # seconds in the queue
        ("sojourn", "f8"),  # seconds to the far end
        ("charged", "f8"),  # as many of those as are added to the delay of what it admits
        ("late", "f8"),  # seconds that are added to the delay of what reaches the far end
        # After an attempt at the step, in bits at the far end.
        ("passed", "f8"),
        ("owed", "f8"),  # how many more there should have been
        ("change", "f8"),  # and how many more there will be, once the other arcs are corrected
        # During the step.
        ("dropped", "f8"),  # packets
        ("dropped_counted", "f8"),
        ("present", "f8"),  # the mean number of packets waiting or being sent
        ("signalled", "f8"),  # bits of messages so far
        ("shift", "f8"),  # bit/s that newer routes would move
        # When the step ends.
        ("will_hold", "f8"),
        ("will_queue", "f8"),
    ]
)

STEP = np.dtype(
    [
        ("start", "f8"),
        ("end", "f8"),  # of the time for which it was solved
        ("limit", "f8"),  # when it will be cut short at the latest
        ("checked", "f8"),  # until when its routes are taken to hold
        ("growth", "f8"),  # how much longer the next may be
        ("length", "f8"),  # that the next will try
        ("jolted", "f8"),  # when the last abrupt change came
        ("turn", "i8"),  # the next of the `turns`
        ("side", "i8"),  # which half of `cargo` it starts from
        ("disturbed", "?"),  # by far more messages than it expected
    ],
    align=True,
)

# A queue's contents as batches in order of arrival. The first began to arrive at `since`.
LINE = np.dtype([("since", "f8"), ("batches", "i8"), ("bits", "f8", 32), ("until", "f8", 32)])

MESSAGE = np.dtype([("due", "f8"), ("arc", "i4"), ("next", "u4")])
DESTROYED = -1  # in place of a message's arc

# By arc and class of message, when the latest one leaves and when it arrives.
LANE = np.dtype([("sent", "f8"), ("due", "f8")])


@dataclass(frozen=True, eq=False)
class Ledger(Record):
    """A table of running totals, each of which moves in a straight line through a step."""

    at_start: np.ndarray
    rate: np.ndarray
    flat_start: np.ndarray  # the same as plain numbers, and the table itself
    flat_rate: np.ndarray
    flat_now: np.ndarray

    @classmethod
    def over(cls, table: np.ndarray) -> "Ledger":
        at_start, rate = table.copy(), np.zeros_like(table)
        return cls(
            at_start, rate, *(part.reshape(-1).view(np.float64) for part in (at_start, rate, table))
        )


@dataclass(frozen=True, eq=False)
class State(Record):
    first: np.ndarray
    target: np.ndarray
    reverse: np.ndarray
    links: np.ndarray
    known: np.ndarray
    routes: np.ndarray
    originated: np.ndarray
    originated_before: np.ndarray  # when the step began
    control_bits: np.ndarray

    # Sources.
    senders: Senders
    offering: np.ndarray  # bit/s by source and target

    # By row, of which each destination with traffic has one.
    ends: np.ndarray  # the destination
    rows: np.ndarray  # by router, its row
    fewest_hops: np.ndarray  # by row and router
    fresh: np.ndarray  # by row and router, the `MAKEUP` of a second's new traffic
    cargo: np.ndarray  # by side and row, a list of the parcels queued or in flight
    carriers: np.ndarray  # the arc that holds each
    items: np.ndarray  # the length of that list
    solved_routes: np.ndarray  # by row, as they were when the step began
    passing: np.ndarray  # by row and router, the bit/s that it forwards
    outlook: np.ndarray  # likewise; see `pairs.py`
    pair_totals: np.ndarray  # likewise: packets and bits sent, packets lost, seconds of delay
    end_fates: np.ndarray  # by row, the step's counted packets delivered and dropped, and delay
    end_totals: np.ndarray  # the same for all earlier steps

    # One destination's scratch.
    ways: Ways
    waiting: np.ndarray  # by place, a parcel
    prospects: np.ndarray  # by place, its `outlook`
    held: np.ndarray  # by arc, the parcel that it will hold

    # The present step.
    step: np.ndarray
    turns: np.ndarray  # the times at which a step must end
    ports: np.ndarray
    lines: np.ndarray
    offered: np.ndarray  # by arc, a parcel
    born_at: np.ndarray  # bits by router
    fates: np.ndarray  # a parcel for each of `FATES`
    meters: Ledger
    tally: Ledger
    dropped: Ledger

    # Control messages.
    messages: np.ndarray
    pool: np.ndarray
    lanes: np.ndarray
    chance: np.ndarray

    usual_step: float
    tolerance: float  # with more of its traffic off plan than this, a step is solved again
    warmup: float
    buffer_packets: int
    buffer_seconds: float
    buffer_bits: float
    hop_limit: int
