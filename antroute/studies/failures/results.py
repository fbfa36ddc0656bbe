"""What `failures` returns."""

from dataclasses import dataclass, field, fields
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from antroute.errors import InputError, suggest
from antroute.network.model import Network
from antroute.results.comparison import data_frame
from antroute.scenario.model import Scenario
from antroute.shown import Shown
from antroute.studies.failures import tables, upgrades
from antroute.studies.failures.cases import Failure
from antroute.studies.failures.day import Day
from antroute.studies.failures.exposure import Exposure, is_over

if TYPE_CHECKING:
    import pandas as pd

TABLES = ("upgrades", "links", "pairs", "failures")
MOST_PAIRS_SAVED = 100_000


@dataclass(frozen=True)
class Outcome:
    """What one protocol makes of one failure, once it has settled."""

    peak_utilisation: float  # offered, so it can exceed 1
    bottleneck: str | None  # the link and direction that have it
    loss: float  # the share of all demand that does not arrive, cut off or not
    lost_bps: float  # of the demand that still has a path
    settled: bool
    simulated_s: float | None  # after the failure; None if it was computed
    peak_at_s: float | None = None  # when the matrix begins that has the peak
    pairs_hurt: int | None = None  # cut off or congested, those of dead routers aside
    largest_hurt: str | None = None  # the first three of them


@dataclass(frozen=True)
class Case:
    failure: Failure
    disconnected_bps: float
    optimal_peak_utilisation: float | None
    outcomes: dict[str, Outcome]  # by protocol
    dead_router_bps: float | None = None  # the part of `disconnected_bps` to or from dead routers

    @property
    def name(self) -> str:
        return self.failure.name

    @property
    def stranded_bps(self) -> float:
        """The traffic that is cut off although both its routers work."""
        stranded = self.disconnected_bps - (self.dead_router_bps or 0)
        return stranded if stranded > 1e-9 * self.disconnected_bps else 0.0

    @property
    def harm_bps(self) -> float:
        """The harm that could be avoided: traffic stranded, or lost by the worst protocol."""
        return self.stranded_bps + max(own.lost_bps for own in self.outcomes.values())

    @property
    def worst_peak_utilisation(self) -> float:
        return max(own.peak_utilisation for own in self.outcomes.values())


@dataclass(frozen=True, eq=False, repr=False)
class FailureAnalysis(Shown):
    scenario: Scenario
    network: Network
    demand_bps: float
    intact: Case
    cases: tuple[Case, ...]  # the most harmful first
    assumptions: tuple[str, ...]
    folder: Path | None = None  # where it is stored
    target: float = 1.0  # the load that no link should pass
    day: Day | None = None  # results of format 1 have none of these three
    exposures: dict[str, Exposure] = field(default_factory=dict)  # by protocol
    probability_left_out: float | None = None  # of the states that availability does not cover

    def __repr__(self) -> str:
        protocols = ", ".join(self.protocols)
        return f"<{len(self.cases):,} failures of {self.network.name} under {protocols}>"

    @property
    def protocols(self) -> list[str]:
        return list(self.intact.outcomes)

    @property
    def ranked(self) -> tuple[Case, ...]:
        """The intact network, and then the cases."""
        return self.intact, *self.cases

    @property
    def passes(self) -> dict[str, bool]:
        """By protocol, whether every link stays within the target in every case."""
        peaks = {
            k: max(c.outcomes[k].peak_utilisation for c in self.ranked) for k in self.protocols
        }
        return {label: not is_over(peak, self.target) for label, peak in peaks.items()}

    @property
    def availability(self) -> dict[str, float]:
        """By protocol, the share of all traffic that has a path, over a long time."""
        if not (day := self.day):
            return {}
        weights = day.demand.sum(axis=2)[day.pairs]
        return {
            k: float(v.availability @ weights / weights.sum()) for k, v in self.exposures.items()
        }

    def rows(self, kind: str = "failures", most: int | None = None) -> list[dict[str, Any]]:
        """The rows of a `table`. Of the pairs, `most` keeps only so many of the largest."""
        if kind not in TABLES:
            raise InputError(f"there is no table {kind!r}; {suggest(kind, TABLES)}")
        if kind == "failures":
            return [
                {"rank": rank, "failed": case.name, "protocol": label, **_common(case), **vars(own)}
                for rank, case in enumerate(self.ranked)
                for label, own in case.outcomes.items()
            ]
        if not self.exposures:
            raise InputError(
                f"an earlier antroute saved these results without {kind}; run it again"
            )
        make: Any = {
            "links": tables.link_rows,
            "pairs": partial(tables.pair_rows, pairs=slice(most)),
            "upgrades": upgrades.upgrade_rows,
        }[kind]
        return [{"protocol": label} | row for label in self.protocols for row in make(self, label)]

    def table(self, kind: str = "failures") -> "pd.DataFrame":
        """A tidy table of the "failures", "links", "pairs" or "upgrades", as `kind` says."""
        return data_frame(self.rows(kind))

    def crossing(
        self, source: str, target: str, case: int | str | None = None, protocol: str | None = None
    ) -> "pd.DataFrame":
        """The demands that cross the link from `source` to `target`, at its worst hour.

        `case` is a rank or a name, by default the link's worst. `protocol` is by default the first.
        """
        return data_frame(tables.crossing_rows(self, protocol, source, target, case))

    def hurt_by(self, case: int | str, protocol: str | None = None) -> "pd.DataFrame":
        """The demands that `case`, a rank or a name, hurts under `protocol`."""
        return data_frame(tables.harm_rows(self, protocol, case=case))

    def hurting(self, source: str, target: str, protocol: str | None = None) -> "pd.DataFrame":
        """The cases that hurt the traffic from `source` to `target` under `protocol`."""
        return data_frame(tables.harm_rows(self, protocol, pair=(source, target)))

    def to_dict(self) -> dict[str, Any]:
        """As `--json` prints it."""
        return {
            "scenario": self.scenario.name,
            "demand_bps": self.demand_bps,
            "target": self.target,
            "passes": self.passes,
            "availability": self.availability,
            "probability_left_out": self.probability_left_out,
            **{kind: self.rows(kind, MOST_PAIRS_SAVED) for kind in TABLES[:3] if self.exposures},
            "intact": self._plain(self.intact),
            "cases": [self._plain(case) for case in self.cases],
            "assumptions": list(self.assumptions),
            "folder": self.folder and str(self.folder),
        }

    def _plain(self, case: Case) -> dict[str, Any]:
        network, failure = self.network, case.failure
        ends = ((network.source[arc], network.target[arc]) for arc in failure.links)
        by_protocol = {
            key.name: {label: getattr(own, key.name) for label, own in case.outcomes.items()}
            for key in fields(Outcome)
        }
        return {
            "failed": list(failure.names),
            "kinds": list(failure.kinds),
            "links": [[network.names[one], network.names[other]] for one, other in ends],
            **_common(case),
            **by_protocol,
        }


def _common(case: Case) -> dict[str, Any]:
    keys = "disconnected_bps", "dead_router_bps", "optimal_peak_utilisation"
    return {key: getattr(case, key) for key in keys}
