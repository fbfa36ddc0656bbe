"""What `run` and `sweep` return: the runs, and the statistics over their seeds."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from antroute.engine.results import Run
from antroute.engine.setup import Episode
from antroute.errors import InputError, suggest
from antroute.network.model import Network
from antroute.results.bounds import Bounds, with_optima
from antroute.results.details import DETAILS, Columns
from antroute.results.statistics import Estimate, estimate
from antroute.scenario.model import Scenario
from antroute.shown import Shown

if TYPE_CHECKING:
    import pandas as pd

# The fields of a run, and of an incident, that are averaged over seeds.
METRICS = (
    *("loss", "throughput_bps", "delay_mean_s", "delay_p50_s", "delay_p90_s", "delay_p99_s"),
    *("peak_utilisation", "overhead", "hops_mean", "stretch", "looped", "reordered"),
    *("churn", "excess_delay"),
)
TCP_METRICS = (
    *("goodput_bps", "unfinished", "completion_mean_s", "completion_p50_s", "completion_p99_s"),
    *("slowdown_mean", "slowdown_p50", "slowdown_p99", "retransmitted", "spurious", "timeouts"),
    "fairness",
)
INCIDENT_METRICS = (
    "lost",
    "lost_unnoticed",
    "recovery_s",
    "adaptation_s",
    "delay_mean_s",
    "delay_before_s",
    "peak_utilisation",
    "stall_s",
)
TABLES = ("runs", "incidents", "summary", "differences")

Estimates = dict[str, dict[str, Estimate]]  # by protocol and metric
Row = dict[str, Any]


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Shown):
    """Protocols on one scenario. For each seed they all met the same packets and failures."""

    scenario: Scenario
    network: Network
    runs: tuple[Run, ...]  # by protocol, then seed
    bounds: Bounds
    assumptions: tuple[str, ...]
    episodes: tuple[Episode, ...]  # one for each event, in the order of a run's `incidents`
    settings: dict[str, Any] = field(default_factory=dict)  # in a sweep, this point's values
    folder: Path | None = None  # where it is stored
    # In format 1, peak load and the bounds cover only the time until the network first changes.
    stored_format: int | None = None

    @property
    def protocols(self) -> list[str]:
        return list(dict.fromkeys(run.protocol for run in self.runs))

    def with_bounds(self) -> "Comparison":
        """The same, with the bounds that its runs carry."""
        bounds = Bounds.of(self.runs, self.scenario.warmup, self.scenario.duration)
        return replace(self, bounds=bounds, episodes=with_optima(self.episodes, self.runs))

    @property
    def metrics(self) -> tuple[str, ...]:
        """The fields of its runs that are averaged over seeds."""
        return METRICS + TCP_METRICS * any(run.goodput_bps is not None for run in self.runs)

    def runs_of(self, protocol: str) -> list[Run]:
        if not (runs := [run for run in self.runs if run.protocol == protocol]):
            raise InputError(f"no protocol {protocol!r} ran; {suggest(protocol, self.protocols)}")
        return runs

    def summary(self) -> Estimates:
        """Means with 95% intervals: `summary()["ospf"]["loss"].mean`."""
        return {label: _means(self.runs_of(label), self.metrics) for label in self.protocols}

    def incident_summary(self) -> list[Estimates]:
        """The same for each event. A time to recover is the mean of the runs that did."""
        runs = {label: self.runs_of(label) for label in self.protocols}
        return [
            {
                label: _means([run.incidents[event] for run in own], INCIDENT_METRICS)
                for label, own in runs.items()
            }
            for event in range(len(self.episodes))
        ]

    def differences(self, reference: str | None = None) -> Estimates:
        """Each other protocol minus `reference`, by default the first, paired by seed."""
        return self._paired(reference, self.metrics, lambda run: run)

    def incident_differences(self, event: int = 0, reference: str | None = None) -> Estimates:
        """Each other protocol minus `reference`, after one `event`, counted from 0."""
        return self._paired(reference, INCIDENT_METRICS, lambda run: run.incidents[event])

    def _paired(
        self, reference: str | None, metrics: Sequence[str], record: Callable[[Run], object]
    ) -> Estimates:
        reference = reference or self.protocols[0]
        rivals = {run.seed: record(run) for run in self.runs_of(reference)}

        def paired(label: str, metric: str) -> Estimate:
            runs = (run for run in self.runs_of(label) if run.seed in rivals)
            pairs = ((getattr(record(r), metric), getattr(rivals[r.seed], metric)) for r in runs)
            return estimate(own - other for own, other in pairs if None not in (own, other))

        others = (label for label in self.protocols if label != reference)
        return {label: {metric: paired(label, metric) for metric in metrics} for label in others}

    def rows(self, kind: str = "runs") -> list[Row]:
        """The `table` of this `kind`, as a dictionary for each row."""
        if kind == "runs":
            rows = [_flat(run, self.bounds) for run in self.runs]
        elif kind == "incidents":
            rows = [
                {"protocol": run.protocol, "seed": run.seed, **asdict(incident)}
                for run in self.runs
                for incident in run.incidents
            ]
        elif kind == "summary":
            rows = _tidy(self.summary())
        elif kind == "differences":
            rows = _tidy(self.differences(), reference=self.protocols[0])
        elif kind in DETAILS:
            rows = [row for run in self.runs for row in rows_of(**self.details(kind, run))]
        else:
            raise InputError(f"no table {kind!r}; {suggest(kind, [*TABLES, *DETAILS])}")
        return [self.settings | row for row in rows]

    def table(self, kind: str = "runs") -> "pd.DataFrame":
        """A tidy table. Its `kind` is "runs", "incidents", "summary", "differences", "links",
        "pairs", "flows", "series", "link_series" or "observed"."""
        if kind not in DETAILS:
            return data_frame(self.rows(kind))
        frames = [data_frame(self.details(kind, run)) for run in self.runs]
        settings = data_frame([self.settings] * sum(map(len, frames)))
        return _joined([settings, _joined(frames, "index")], "columns")

    def details(self, kind: str, run: Run) -> Columns:
        """One `run`'s part of a `kind` of table that has several rows for it, as columns."""
        measured = self.scenario.duration - self.scenario.warmup
        columns = DETAILS[kind](run.trace, self.network, measured)
        length = len(next(iter(columns.values()), ()))
        columns = {"protocol": run.protocol, "seed": run.seed, **columns}
        return {
            name: np.broadcast_to(np.nan if values is None else values, length)
            for name, values in columns.items()
        }

    def to_dict(self) -> dict[str, Any]:
        """Everything but the arrays, as JSON would hold it."""
        return {
            "scenario": self.scenario.name,
            "runs": [run.to_dict() for run in self.runs],
            "bounds": self.bounds.to_dict(),
            "summary": _tidy(self.summary()),
            "differences": _tidy(self.differences(), reference=self.protocols[0]),
            "assumptions": list(self.assumptions),
            "folder": self.folder and str(self.folder),
        }

    def __repr__(self) -> str:
        return f"<Comparison of {', '.join(self.protocols)} on {self.scenario.name}>"


@dataclass(frozen=True, eq=False, repr=False)
class Sweep(Shown):
    """A comparison for each point of a grid, the last key changing fastest."""

    comparisons: tuple[Comparison, ...]
    folder: Path | None = None

    @property
    def vary(self) -> dict[str, list[Any]]:
        """The values that each key took."""
        return {
            key: list({repr(point.settings[key]): point.settings[key] for point in self}.values())
            for key in self[0].settings
        }

    @property
    def protocols(self) -> list[str]:
        return list(dict.fromkeys(label for point in self for label in point.protocols))

    @property
    def assumptions(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(text for point in self for text in point.assumptions))

    def rows(self, kind: str = "runs") -> list[Row]:
        return [row for point in self for row in point.rows(kind)]

    def table(self, kind: str = "runs") -> "pd.DataFrame":
        """A comparison's table of this `kind`, with a column for each varied key."""
        if kind in DETAILS:
            return _joined([point.table(kind) for point in self], "index")
        return data_frame(self.rows(kind))

    def to_dict(self) -> dict[str, Any]:
        points = [(point.settings, point.to_dict()) for point in self]
        return {
            "scenario": self[0].scenario.name,
            "vary": self.vary,
            **{
                kind: [{"settings": settings} | row for settings, at in points for row in at[kind]]
                for kind in ("runs", "summary", "differences")
            },
            "bounds": [{"settings": settings} | at["bounds"] for settings, at in points],
            "assumptions": list(self.assumptions),
            "folder": self.folder and str(self.folder),
        }

    def __iter__(self) -> Iterator[Comparison]:
        return iter(self.comparisons)

    def __len__(self) -> int:
        return len(self.comparisons)

    def __getitem__(self, index: int) -> Comparison:
        return self.comparisons[index]

    def __repr__(self) -> str:
        return f"<Sweep of {', '.join(self.vary)} on {self[0].scenario.name}: {len(self)} points>"


@dataclass(frozen=True, eq=False)
class EvaporationStudy(Shown):
    """Sweeps of the rate, on the scenario as written, at each period of change and held still;
    and one of the protocols that need no rate. Results in format 1 have only the first two."""

    RATE: ClassVar[str] = "protocols.*.evaporation"
    PERIOD: ClassVar[str] = "events.every"  # seconds, or one of the next two
    STILL: ClassVar[str] = "held still"
    WRITTEN: ClassVar[str] = "as written"
    SUBFOLDERS: ClassVar[tuple[str, ...]] = ("by-period", "still", "rivals")  # inside the first's

    by_rate: Sweep
    by_period: Sweep
    still: Sweep = Sweep(())
    rivals: Sweep = Sweep(())

    @property
    def folder(self) -> Path | None:
        return self.by_rate.folder

    @property
    def assumptions(self) -> tuple[str, ...]:
        return self.by_rate.assumptions

    def to_dict(self) -> dict[str, Any]:
        others = {name: part.to_dict() for name, part in list(vars(self).items())[1:] if part}
        return self.by_rate.to_dict() | others


def _means(records: Sequence[object], metrics: Iterable[str]) -> dict[str, Estimate]:
    return {metric: estimate(getattr(record, metric) for record in records) for metric in metrics}


def _tidy(estimates: Estimates, **more: str) -> list[Row]:
    return [
        {"protocol": label, **more, "metric": metric}
        | {"mean": value.mean, "low": value.low, "high": value.high, "n": value.n}
        for label, metrics in estimates.items()
        for metric, value in metrics.items()
    ]


def _flat(run: Run, bounds: Bounds) -> Row:
    row = run.to_dict() | {"dropped": sum(run.dropped.values())}
    del row["incidents"]
    row |= {f"dropped_{cause}": count for cause, count in run.dropped.items()}
    if run.optimum_tolerance is None:  # in format 1 only the comparison has bounds
        row["optimal_peak_utilisation"] = bounds.peak_utilisation
        row["optimal_delay_s"] = bounds.delay_mean_s
    return row


def rows_of(**columns: Any) -> list[Row]:
    """Of arrays or lists, with None for NaN, as JSON and spreadsheets want."""
    plain = (own.tolist() if isinstance(own, np.ndarray) else own for own in columns.values())
    lists = ([value if value == value else None for value in column] for column in plain)
    return [dict(zip(columns, row, strict=True)) for row in zip(*lists, strict=True)]


def _joined(frames: "list[pd.DataFrame]", axis: str) -> "pd.DataFrame":
    import pandas as pd

    return pd.concat(frames, axis=axis, ignore_index=axis == "index")


def data_frame(rows: list[Row] | Columns) -> "pd.DataFrame":
    """A column of nothing but None becomes one of NaN."""
    import pandas as pd

    frame = pd.DataFrame(rows)
    return frame.astype(
        {column: float for column in frame if len(frame) and frame[column].isna().all()}
    )
