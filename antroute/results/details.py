"""A run's tidy tables: a row for each link direction, each pair of routers, or each interval."""

from collections.abc import Callable
from typing import Any

import numpy as np

from antroute.engine.results import Trace
from antroute.network.model import Network

Columns = dict[str, Any]  # arrays of one length, by name
OTHER_PAIRS = "(other pairs)"


def links(trace: Trace, network: Network, measured: float) -> Columns:
    return _ends(network, np.arange(network.arcs)) | {
        "capacity_bps": network.capacity,
        "delay_s": network.delay,
        "utilisation": trace.utilisation,
        "peak_utilisation": trace.link_peak,
        "throughput_bps": trace.link_throughput_bps,
        "queue_mean_packets": trace.link_queue_packets,
        "queue_longest_s": trace.link_longest_queue_s,
        "dropped": trace.link_dropped,
    }


def pairs(trace: Trace, network: Network, measured: float) -> Columns:
    if (totals := trace.pairs) is None:
        return {}
    names = np.array([*network.names, OTHER_PAIRS], object)
    return {
        "source": names[totals["source"]],
        "target": names[totals["target"]],
        "offered_bps": totals["bits"] / measured,
        **{total: totals[total] for total in ("sent", "delivered", "dropped")},
        "loss": totals["dropped"] / totals["sent"],
        "delay_mean_s": totals["delay"]
        / np.where(totals["delivered"], totals["delivered"], np.nan),
    }


def flows(trace: Trace, network: Network, measured: float) -> Columns:
    rows = trace.flows
    return {} if rows is None else {name: rows[name] for name in rows.dtype.names or ()}


def series(trace: Trace, network: Network, measured: float) -> Columns:
    return {
        "time_s": trace.time[:-1],
        "until_s": trace.time[1:],
        "sent": trace.sent,
        "delivered": trace.delivered,
        "dropped": trace.dropped,
        "loss": trace.loss,
        "delay_mean_s": trace.delay_mean_s,
        "throughput_bps": trace.throughput_bps,
        "peak_utilisation": trace.peak_utilisation,
        "optimal_delay_s": trace.optimal_delay_s,
        "optimal_peak_utilisation": trace.optimal_peak_utilisation,
    }


def link_series(trace: Trace, network: Network, measured: float) -> Columns:
    if (values := trace.link_series) is None or (arcs := trace.series_arcs) is None:
        return {}
    utilisation, dropped, backlog = values.reshape(-1, 3).T
    return {
        "time_s": np.repeat(trace.time[:-1], len(arcs)),
        **_ends(network, np.tile(arcs, len(values))),
        "utilisation": utilisation,
        "dropped": dropped,
        "queue_s": backlog,
    }


def observed(trace: Trace, network: Network, measured: float) -> Columns:
    if (rows := trace.observed) is None or (names := trace.observed_names) is None:
        return {}
    times, row = np.unique(rows[:, 0], return_inverse=True)
    values = np.full((len(names), len(times)), np.nan)
    values[rows[:, 1].astype(int), row] = rows[:, 2]
    return {"time_s": times} | dict(zip(names.tolist(), values, strict=True))


# Each takes a trace, its network and the seconds measured. A column that was not stored is None.
DETAILS: dict[str, Callable[[Trace, Network, float], Columns]] = {
    table.__name__: table for table in (links, pairs, flows, series, link_series, observed)
}


def _ends(network: Network, arcs: np.ndarray) -> Columns:
    names = np.array(network.names, object)
    return {
        "arc": arcs,
        "source": names[network.source[arcs]],
        "target": names[network.target[arcs]],
    }
