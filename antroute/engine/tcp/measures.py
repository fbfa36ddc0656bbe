"""What TCP's users would notice, counted as it happens. Nothing is kept of a closed connection."""

import math

import numpy as np

from antroute.engine.plane import bin_of
from antroute.engine.tcp.state import INITIAL_WINDOW, Transport
from antroute.jit import inline, no_alloc
from antroute.network.transfers import HEADER_BYTES

SIZE_CLASSES = (1e3, 1e4, 1e5, 1e6, 1e7, math.inf)  # the most bytes in each

# Sums over the flows of one class.
BY_SIZE = np.dtype([(name, "f8") for name in ("flows", "finished", "bytes", "time", "slowdown")])


@inline
def count_progress(tcp: Transport, connection: np.void, passed_on: float, now: float) -> None:
    """The receiver has more of a flow in order."""
    connection["bytes"] += passed_on * (now >= tcp.warmup)
    tcp.counts[0]["bytes"] += passed_on * (now >= tcp.warmup)
    _count_stall(tcp, connection, now)
    if connection["rcv_nxt"] > connection["struck_end"]:
        connection["struck_end"] = -1
    connection["progressed"] = now
    if connection["rcv_nxt"] == connection["end"] and connection["size"] < math.inf:
        count_flow(tcp, connection, now)


@inline
def strike(connection: np.void, now: float) -> None:
    """Routing or a failure has lost one of its packets. Its waits now count as stalls."""
    if connection["struck_end"] < 0:
        connection["struck"] = now
    connection["struck_end"] = connection["nxt"]


@no_alloc
def count_flow(tcp: Transport, connection: np.void, now: float) -> None:
    """Add a flow to the totals. One that has not finished counts as if it did so now."""
    size, counts = connection["size"], tcp.counts[0]
    if size == math.inf and now > tcp.warmup:
        rate = connection["bytes"] / (now - max(connection["started"], tcp.warmup) + 1e-300)
        counts["endless"] += 1
        counts["rates"] += rate
        counts["squared_rates"] += rate**2
    elif connection["started"] >= tcp.warmup:
        kind = 0
        while size > SIZE_CLASSES[kind]:
            kind += 1
        finished = connection["rcv_nxt"] == connection["end"]
        alone = time_alone(tcp.paths[connection["flow"]], size, connection["mss"])
        time = max(now - connection["started"], 0.0 if finished else alone)
        sums = tcp.by_size[kind]
        sums["flows"] += 1
        sums["finished"] += finished
        sums["bytes"] += size
        sums["time"] += time
        sums["slowdown"] += time / alone
        tcp.histograms[kind, 0, bin_of(time)] += 1
        tcp.histograms[kind, 1, bin_of(time / alone)] += 1


@no_alloc
def count_open_flows(tcp: Transport, now: float) -> None:
    for index in range(1, tcp.connection_pool[0]["used"] + 1):
        connection = tcp.connections[index]
        waiting = connection["rcv_nxt"] < connection["end"]
        if connection["serial"] and waiting:
            _count_stall(tcp, connection, now)
        if connection["serial"] and (waiting or connection["size"] == math.inf):
            count_flow(tcp, connection, now)


@inline
def time_alone(path: np.void, size: float, mss: float) -> float:
    """A flow's completion time on an empty path: the handshake, then slow start without loss."""
    header, full = 8 * HEADER_BYTES, 8 * (min(size, mss) + HEADER_BYTES)
    handshake = 2 * (path["delay"] + header * path["bit_time"])
    one_way = path["delay"] + full * (path["bit_time"] - 1 / path["capacity"])
    rtt = one_way + 2 * full / path["capacity"] + handshake / 2
    bits, window, start, sent = 8 * size + header * math.ceil(size / mss), INITIAL_WINDOW, 0.0, 0.0
    while bits > 0:  # whichever round it is from which the slowest link never idles
        sent = max(sent, start + bits / path["capacity"])
        bits, window, start = bits - window * full, 2 * window, start + rtt
    return handshake + sent + one_way


@inline
def _count_stall(tcp: Transport, connection: np.void, now: float) -> None:
    if connection["struck_end"] >= 0:
        interval = min(int(connection["struck"] / tcp.resolution + 1e-6), len(tcp.stalls) - 1)
        waited = now - max(connection["progressed"], connection["struck"])
        tcp.stalls[interval] = max(tcp.stalls[interval], waited)
