"""Where in the network a comparison's load and loss were, as tables. Format 1 stored none of it."""

from collections.abc import Sequence

import numpy as np

from antroute.engine.results import Run
from antroute.report.text.numbers import moment
from antroute.report.text.tables import TextTable
from antroute.results.comparison import Comparison
from antroute.units import PACKETS, written

MOST_LISTED = 10  # for each protocol
TERMS = {
    "time": "When the peak load was first reached.",
    "capacity": "The link’s rate in this direction, before any event.",
    "mean load": "The traffic that the link carried after the warm-up, as a share of its capacity.",
    "longest queue": "The longest wait that was seen at the link’s port.",
    "dropped": "The packets lost after the warm-up.",
    "offered": "The traffic that the first router sent to the second.",
}


def peak_table(result: Comparison) -> TextTable:
    """Where and when each protocol had its peak load, on the seed for which that was highest."""
    rows = [
        [label, run.peak_link, peak_time(run), str(run.seed), written(run.peak_utilisation, "%")]
        for label in result.protocols
        if (run := highest_peak(result.runs_of(label))).peak_link
    ]
    header = ["protocol", "link", "time", "seed", "peak load"]
    return TextTable("Where the load peaked, on the worst seed", header, rows, [], 2, TERMS)


def link_table(result: Comparison) -> TextTable:
    """Each protocol's link directions with the highest peak load."""
    network, rows = result.network, []
    units = {"link_peak": "%", "utilisation": "%", "link_longest_queue_s": "s"}
    units["link_dropped"] = PACKETS
    for label in result.protocols:
        means = {field: by_link(result.runs_of(label), field) for field in units}
        for arc in np.argsort(-means["link_peak"], kind="stable")[:MOST_LISTED]:
            cells = (written(means[field][arc], unit) for field, unit in units.items())
            capacity = written(network.capacity[arc], "bit/s")
            rows.append([label, network.arc_name(arc), *cells, capacity])
    header = ["protocol", "link", "peak load", "mean load", "longest queue", "dropped", "capacity"]
    return TextTable("Busiest links", header, rows, ["Means over the seeds."], 2, TERMS)


def pair_table(result: Comparison) -> TextTable:
    """Each protocol's pairs of routers that lost most packets, or else waited longest."""
    names, rows = result.network.names, []
    size, measured = len(names), result.scenario.duration - result.scenario.warmup
    for label in result.protocols:
        seeds = [own for run in result.runs_of(label) if (own := run.trace.pairs) is not None]
        if not seeds:
            continue
        pairs = np.concatenate(seeds)
        pairs = pairs[(pairs["source"] >= 0) & (pairs["sent"] > 0)]  # not the rest, lumped together
        keys, place = np.unique(
            size * pairs["source"].astype(int) + pairs["target"], return_inverse=True
        )
        dropped, sent, waited, delivered, bits = (
            np.bincount(place, pairs[field]) / len(seeds)
            for field in ("dropped", "sent", "delay", "delivered", "bits")
        )
        delay = waited / np.where(delivered > 0, delivered, np.nan)
        for at in np.lexsort((-delay, -dropped.round(1)))[:MOST_LISTED]:
            pair = " → ".join(names[end] for end in divmod(keys[at], size))
            values = dropped[at], dropped[at] / sent[at], delay[at], bits[at] / measured
            rows.append([label, pair, *map(written, values, (PACKETS, "%", "s", "bit/s"))])
    header = ["protocol", "pair", "dropped", "loss", "mean delay", "offered"]
    return TextTable("Worst pairs", header, rows, ["Means over the seeds."], 2, TERMS)


def by_link(runs: Sequence[Run], field: str) -> np.ndarray:
    """The mean over some runs of a trace's array by arc. It is empty if they lack it."""
    arrays = [own for run in runs if (own := getattr(run.trace, field)) is not None]
    return np.mean(arrays, axis=0) if arrays else np.empty(0)


def highest_peak(runs: Sequence[Run]) -> Run:
    return min(runs, key=lambda run: (-run.peak_utilisation, run.seed))


def peak_time(run: Run) -> str:
    return moment(round(run.peak_at_s or 0, 2))
