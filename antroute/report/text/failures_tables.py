"""A failure analysis as tables of plain text."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from antroute.report.text.numbers import moment, nines
from antroute.report.text.tables import BEST, TextTable
from antroute.studies.failures.results import FailureAnalysis
from antroute.studies.failures.tables import Row, pair_rows
from antroute.units import written

UNSETTLED = "~"

_rate, _share, _time = (partial(written, unit=unit) for unit in ("bit/s", "%", "s"))
_REMEDIES = {"routing": "enough", "capacity": "not enough"}

# For each field of a row: its heading, how it is written, and what the heading means.
_COLUMNS: dict[str, tuple[str, Callable[[Any], str], str]] = {
    "capacity_bps": ("capacity", _rate, ""),
    "utilisation": ("intact load", _share, "With nothing failed, in the link’s busiest matrix."),
    "worst_utilisation": ("worst load", _share, "The most that it is offered in any case."),
    "worst_case": ("worst case", str, "The failure that gives the worst figure."),
    "worst_at_s": ("worst at", moment, "When the worst matrix begins, counted from the first."),
    "capacity_needed_bps": ("needs", _rate, "The capacity at which its worst load is the target."),
    "upgrade_to_bps": ("upgrade to", _rate, "The need, rounded up to whole circuits of its rate."),
    "remedy": (
        "better routing",
        _REMEDIES.__getitem__,
        "Whether the best routing could keep this link within the target without its upgrade, "
        "once the links for which that is not enough have had theirs.",
    ),
    "offered_bps": ("demand", _rate, ""),
    "on_link_bps": ("on the link", _rate, ""),
    "intact_delay_s": ("intact delay", _time, ""),
    "delay_s": ("delay", _time, "Propagation along the slowest path in use."),
    "worst_delay_s": ("worst delay", _time, "The longest in any case that leaves it a path."),
    "availability": ("availability", nines, "The share of the time for which it has a path."),
    "downtime_s_a_year": ("down a year", _time, "The mean time in a year without a path."),
    "cut_off_by": ("cut off by", str, "The cases that leave it no path, its own routers aside."),
    "congested_by": ("congested by", str, "The cases that send it over a link loaded past 100%."),
    "worst_path": ("worst path", str, ""),
    "stranded_bps": ("cut off", _rate, "Traffic between working routers that has no path left."),
    "dead_router_bps": ("dead router’s", _rate, "Traffic to or from a failed router itself."),
    "lost_bps": ("lost", _rate, "Traffic that has a path, but does not arrive."),
    "peak_utilisation": ("peak load", _share, "The highest load on any link, in its worst matrix."),
    "optimal_peak_utilisation": (BEST, _share, "The least peak load that any routing could reach."),
    "largest_hurt": ("demands hurt", str, "Those cut off or congested, the largest first."),
}


def upgrade_table(result: FailureAnalysis, top: int | None = None) -> TextTable:
    """The links past the target, numbered for each protocol from the worst."""
    rows, counts = [], dict.fromkeys(result.protocols, 0)
    for row in result.rows("upgrades"):
        counts[row["protocol"]] += 1
        rows.append(row | {"#": counts[row["protocol"]]})
    keys = "capacity_bps upgrade_to_bps capacity_needed_bps worst_utilisation remedy worst_case"
    shown = [row for row in rows if row["#"] <= (top or len(rows))]
    notes = [f"{len(rows) - len(shown):,} more are in upgrades.csv."] * (len(shown) < len(rows))
    return _table(result, "Upgrades", shown, "# link protocol", keys + _at(result), notes)


def link_table(result: FailureAnalysis) -> TextTable:
    rows = sorted(result.rows("links"), key=lambda row: -row["worst_utilisation"])
    keys = "capacity_bps utilisation worst_utilisation capacity_needed_bps worst_case"
    return _table(result, "Links", _joined(rows, "link"), "link protocol", keys + _at(result))


def pair_table(result: FailureAnalysis, top: int) -> TextTable:
    """The pairs that are cut off, then those congested, then those whose delay grows most."""
    rows: list[Row] = []
    for label, own in result.exposures.items():
        growth = own.worst_delay - np.where(np.isinf(own.delay), 0, own.delay)
        worst = np.lexsort((-growth, own.congestions == 0, own.cuts == 0))[:top]
        rows += [{"protocol": label} | row for row in pair_rows(result, label, worst)]
    for row in rows:
        row["cut_off_by"] = _and_more(row["cut_off_by"], row["cases_cut_off"] - 1)
        row["congested_by"] = _and_more(row["congested_by"], row["cases_congested"] - 1)
    keys = "offered_bps delay_s worst_delay_s worst_case availability downtime_s_a_year"
    keys += " cut_off_by congested_by path worst_path"
    notes = [f"These are the worst {top:,}; pairs.csv has more."] * (len(own.delay) > top)
    return _table(result, "Demands", _joined(rows, "pair"), "pair protocol", keys, notes)


def ranking_table(
    result: FailureAnalysis, ranks: Sequence[int], title: str = "Failures", *, full: bool = True
) -> TextTable:
    """These cases, with a row for each protocol."""
    ranked, rows = result.ranked, []
    for rank, case in ((rank, ranked[rank]) for rank in ranks):
        for label, own in case.outcomes.items():
            hurt = _and_more(own.largest_hurt, (own.pairs_hurt or 0) - 3)
            rows.append(
                {"#": rank, "failed": case.name, "protocol": label, **vars(case), **vars(own)}
                | {"stranded_bps": case.stranded_bps or None, "largest_hurt": hurt}
                | {"dead_router_bps": case.dead_router_bps or None}
            )
    keys = "peak_utilisation optimal_peak_utilisation lost_bps stranded_bps dead_router_bps"
    keys += " bottleneck" + " largest_hurt" * full
    notes = [f"{UNSETTLED} The protocol had not settled, so the figures are a snapshot."]
    notes *= not all(row["settled"] for row in rows)
    if not result.exposures:
        notes.append(
            "An earlier antroute saved these results. What is cut off includes a dead router’s own "
            "traffic, and so may the loads of a simulated protocol."
        )
    return _table(result, title, rows, "# failed protocol", keys, notes)


def demand_table(result: FailureAnalysis, title: str, rows: Iterable[Row], first: str) -> TextTable:
    """The rows behind one link, pair or case, under the `first` columns."""
    keys = "harm offered_bps on_link_bps intact_delay_s delay_s path"
    return _table(result, title, _joined(rows, "pair"), first, keys)


def _table(
    result: FailureAnalysis,
    title: str,
    rows: Sequence[Mapping[str, Any]],
    labels: str,
    figures: str,
    notes: Sequence[str] = (),
) -> TextTable:
    """The fields that some row has. The protocol is named only if there are several."""
    first = [key for key in labels.split() if key != "protocol" or len(result.protocols) > 1]
    keys = first + [k for k in figures.split() if any(row.get(k) is not None for row in rows)]
    columns = {key: _COLUMNS.get(key, (key, str, "")) for key in keys}

    def cell(row: Mapping[str, Any], key: str) -> str:
        restless = key in ("peak_utilisation", "lost_bps") and not row["settled"]
        return "–" if row[key] in (None, "") else UNSETTLED * restless + columns[key][1](row[key])

    return TextTable(
        title,
        [heading for heading, _, _ in columns.values()],
        [[cell(row, key) for key in keys] for row in rows],
        list(notes),
        len(first),
        {heading: meaning for heading, _, meaning in columns.values() if meaning},
    )


def _joined(rows: Iterable[Row], key: str) -> list[Row]:
    def name(row: Row) -> str:
        circuit = row.get("circuit")
        return f"{row['source']} → {row['target']}" + f" ({circuit})" * bool(circuit)

    return [row | {key: name(row)} for row in rows]


def _and_more(names: str | None, more: int) -> str | None:
    return f"{names} and {more:,} more" if more > 0 else names or None


def _at(result: FailureAnalysis) -> str:
    return " worst_at_s" if result.day and len(result.day.times) > 1 else ""
