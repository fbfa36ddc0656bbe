"""What became of the TCP flows."""

from dataclasses import replace
from typing import Any

import numpy as np

from antroute.engine.observers.totals import percentile, ratio
from antroute.engine.tcp.measures import SIZE_CLASSES, count_open_flows
from antroute.engine.tcp.state import Transport

SHARES = {"p50": 0.5, "p99": 0.99}


def as_if_ended(tcp: Transport, now: float) -> Transport:
    """A copy whose totals include the open flows, so that those cannot flatter a protocol."""
    totals = "counts", "by_size", "histograms", "stalls"
    ended = replace(tcp, **{name: getattr(tcp, name).copy() for name in totals})
    ended.bind(count_open_flows)(now)
    return ended


def summary(tcp: Transport, measured: float) -> dict[str, Any]:
    """Fields of a `Run`."""
    counts, sized = tcp.counts[0], _figures(tcp.by_size, tcp.histograms)
    return sized | {
        "flows_started": sized["flows_started"] + int(counts["endless"]),
        "unfinished": ratio(
            sized["flows_started"] - sized["flows_finished"], sized["flows_started"]
        ),
        "goodput_bps": float(8 * counts["bytes"] / measured),
        "retransmitted": ratio(counts["resent"], counts["segments"]),
        "spurious": ratio(counts["duplicates"], counts["segments"]),
        "timeouts": int(counts["timeouts"]),
        "fairness": ratio(counts["rates"] ** 2, counts["endless"] * counts["squared_rates"]),
    }


def by_size(tcp: Transport) -> np.ndarray:
    """A row for each class of size that had a flow."""
    rows = [
        {"over_bytes": (0, *SIZE_CLASSES)[kind], "up_to_bytes": SIZE_CLASSES[kind]}
        | {"mean_bytes": tcp.by_size[kind]["bytes"] / max(tcp.by_size[kind]["flows"], 1)}
        | _figures(tcp.by_size[[kind]], tcp.histograms[[kind]])
        for kind in range(len(SIZE_CLASSES))
    ]
    columns = [(name, "i8" if name.startswith("flows") else "f8") for name in rows[0]]
    return np.array([tuple(row.values()) for row in rows if row["flows_started"]], columns)


def _figures(sums: np.ndarray, histograms: np.ndarray) -> dict[str, Any]:
    flows, (times, slowdowns) = sums["flows"].sum(), histograms.sum(axis=0)
    return {
        "flows_started": int(flows),
        "flows_finished": int(sums["finished"].sum()),
        "completion_mean_s": ratio(sums["time"].sum(), flows),
        **{f"completion_{name}_s": percentile(times, share) for name, share in SHARES.items()},
        "slowdown_mean": ratio(sums["slowdown"].sum(), flows),
        **{f"slowdown_{name}": percentile(slowdowns, share) for name, share in SHARES.items()},
    }
